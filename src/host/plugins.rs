//! Which plugins and hooks the host's config lets run, and what it lets ours do.

use super::config::{Config, PLUGIN};
use crate::util::json::items;

/// When one of these plugin hooks runs out of time, the host goes on without its answer. Each has
/// the host's own limit beside it, in milliseconds.
pub const HOOKS_THAT_FAIL_OPEN: [(&str, u64); 7] = [
    ("before_agent_finalize", 15_000),
    ("before_agent_reply", u64::MAX),
    ("before_dispatch", u64::MAX),
    ("before_model_resolve", u64::MAX),
    ("before_prompt_build", 15_000),
    ("message_sending", 15_000),
    ("reply_payload_sending", 15_000),
];

/// A setting that keeps the plugin from briefing turns. The host says nothing of it.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum PluginBlock {
    #[error("plugins.enabled is false")]
    AllOff,
    #[error("plugins.entries.intent-context.enabled is false")]
    Off,
    #[error("plugins.allow does not list intent-context")]
    NotAllowed,
    #[error("plugins.deny lists intent-context")]
    Denied,
    #[error("plugins.entries.intent-context.hooks.allowConversationAccess is not true")]
    NoAccess,
    #[error("plugins.entries.intent-context.hooks.allowPromptInjection is false")]
    NoInjection,
}

impl Config {
    /// Whether the host tells the plugin of runs at all.
    pub fn plugin_sees_runs(&self) -> bool {
        !self
            .plugin_blocks()
            .any(|block| matches!(block, PluginBlock::NoAccess))
    }

    /// Whether the host fires hook events such as `agent:bootstrap` at all.
    pub fn hooks_fire(&self) -> bool {
        self.json["hooks"]["internal"]["enabled"] != false
    }

    /// Whether the host would let an installed plugin see turns.
    pub fn plugin_may_brief(&self) -> bool {
        self.plugin_blocks().next().is_none()
    }

    pub fn plugin_blocks(&self) -> impl Iterator<Item = PluginBlock> {
        let plugins = &self.json["plugins"];
        let entry = &plugins["entries"][PLUGIN];
        let allowed = items(&plugins["allow"]);
        let blocks = [
            (plugins["enabled"] == false, PluginBlock::AllOff),
            (entry["enabled"] == false, PluginBlock::Off),
            (
                !allowed.is_empty() && allowed.iter().all(|id| id != PLUGIN),
                PluginBlock::NotAllowed,
            ),
            (
                items(&plugins["deny"]).iter().any(|id| id == PLUGIN),
                PluginBlock::Denied,
            ),
            (
                entry["hooks"]["allowConversationAccess"] != true,
                PluginBlock::NoAccess,
            ),
            (
                entry["hooks"]["allowPromptInjection"] == false,
                PluginBlock::NoInjection,
            ),
        ];
        blocks
            .into_iter()
            .filter_map(|(holds, block)| holds.then_some(block))
    }

    /// `plugins.allow` is left out, because a plugin that a slot names needs no entry there.
    pub fn allows_plugin(&self, id: &str) -> bool {
        let plugins = &self.json["plugins"];
        plugins["enabled"] != false
            && plugins["entries"][id]["enabled"] != false
            && items(&plugins["deny"]).iter().all(|denied| denied != id)
    }
}
