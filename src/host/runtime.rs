//! The program that runs a turn's model loop. All but the embedded one keep a transcript of their
//! own, and have file and shell tools of their own.

use std::fmt;

use serde_json::Value;

use super::{Config, agents};
use crate::identity::Identity;
use crate::util::json::{id_text, items, non_blank};

const CLAUDE_CLI: &str = "claude-cli";
const CODEX: &str = "codex";
const OPENAI: &str = "openai";
const OPENAI_ADDRESSES: [&str; 2] = ["https://api.openai.com", "https://chatgpt.com"];

/// Claude Code puts a file's path in place of more than 10,000 characters before a message. The
/// host adds up to 2,000 of its own there.
const CLAUDE_MAX_CHARS: usize = 7_500;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Runtime {
    #[default]
    Embedded,
    /// It keeps the system prompt of a session's first turn. No hook can change a tool's result.
    ClaudeCli,
    /// It has no `before_agent_run` and no text filters. It renews bootstrap files by itself.
    Codex,
    /// Another command-line program or harness, whose own tools may pass no hook.
    Other,
    /// It calls no hook at all.
    Acp,
}

/// What `before_prompt_build` shows of the runtime, which the host does not name.
#[derive(Clone, Copy, Default)]
pub struct RuntimeSigns<'a> {
    /// A command-line program stands here in place of the model's provider.
    pub provider: Option<&'a str>,
    /// Only the embedded runtime gives `activeProjectKeys`.
    pub has_project_keys: bool,
    /// Neither Codex nor a command-line program gives a `trace`.
    pub has_trace: bool,
    /// Only a harness gives `currentUserMessage`.
    pub has_current_message: bool,
}

impl Runtime {
    pub fn shown_by(signs: RuntimeSigns) -> Self {
        match signs.provider {
            Some(CLAUDE_CLI) => Self::ClaudeCli,
            _ if signs.has_project_keys => Self::Embedded,
            None | Some(OPENAI | CODEX) if signs.has_current_message && !signs.has_trace => {
                Self::Codex
            }
            Some(_) if signs.has_current_message || !signs.has_trace => Self::Other,
            _ => Self::Embedded,
        }
    }

    /// Also the name under which somebody is granted what the guard cannot see on it.
    pub fn id(self) -> &'static str {
        match self {
            Self::Embedded => "embedded",
            Self::ClaudeCli => CLAUDE_CLI,
            Self::Codex => CODEX,
            Self::Other => "other-runtime",
            Self::Acp => "acp",
        }
    }

    /// Whether the text before a message stays in the transcript, for whoever speaks next.
    pub fn keeps_text(self) -> bool {
        self != Self::Embedded
    }

    /// Whether a hook can change the result of every tool.
    pub fn lets_us_screen(self) -> bool {
        self == Self::Embedded
    }

    /// Whether every tool call and every attachment of a reply passes a hook.
    pub fn can_be_guarded(self) -> bool {
        matches!(self, Self::Embedded | Self::ClaudeCli)
    }

    /// Whether its file and shell tools run in the host's sandbox, where one is set.
    pub fn uses_sandbox(self) -> bool {
        matches!(self, Self::Embedded | Self::Codex)
    }

    /// Whether a bootstrap file that has changed reaches a session that has begun.
    pub fn renews_bootstrap(self) -> bool {
        matches!(self, Self::Embedded | Self::Codex)
    }

    /// The most that may go before a message.
    pub fn max_chars(self) -> Option<usize> {
        (self == Self::ClaudeCli).then_some(CLAUDE_MAX_CHARS)
    }

    /// The host's tool whose rule holds for `name`, which may be one of the runtime's own.
    pub fn host_tool(self, name: &str) -> &str {
        match (self, name) {
            (Self::Embedded, _) => name,
            (_, "grep" | "glob" | "lsp" | "notebook_edit") => "exec",
            (_, "power_shell" | "monitor" | "write_stdin") => "exec",
            // Their prompts pass no filter, and can name files with an `@`.
            (Self::ClaudeCli, "agent" | "workflow") => "exec",
            (_, "todo_write" | "update_plan") => "progress_card",
            _ => name,
        }
    }

    /// `None` where the setting leaves the choice to the host.
    fn set_in(entry: &Value) -> Option<Self> {
        let id = non_blank(&entry["agentRuntime"]["id"])?;
        match id.trim().to_lowercase().as_str() {
            "auto" | "default" => None,
            "openclaw" | "pi" => Some(Self::Embedded),
            CLAUDE_CLI => Some(Self::ClaudeCli),
            CODEX | "codex-app-server" => Some(Self::Codex),
            _ => Some(Self::Other),
        }
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Codex => "Codex",
            Self::Other => "a runtime that clawbrief does not know",
            Self::Acp => "ACP, which calls no hook",
            Self::Embedded | Self::ClaudeCli => self.id(),
        })
    }
}

impl Config {
    /// `provider/model`, or an alias.
    pub fn primary_model(&self, agent: &str) -> Option<&str> {
        let entries = self.entry_and_defaults(agent);
        let named = entries.iter().find_map(|entry| {
            non_blank(&entry["model"]).or_else(|| non_blank(&entry["model"]["primary"]))
        })?;
        let models = entries.map(|entry| entry["models"].as_object());
        let mut models = models.into_iter().flatten().flatten();
        let aliased = models.find(|(_, model)| model["alias"] == named);
        Some(aliased.map_or(named, |(name, _)| name))
    }

    /// The runtime of `agent`'s primary model. `/model`, a fallback or a sign-in can give a run
    /// another, which only that run shows.
    pub fn runtime(&self, agent: &str) -> Runtime {
        let name = self.primary_model(agent).unwrap_or_default();
        let Some((provider, model)) = name.split_once('/') else {
            return Runtime::Embedded;
        };
        let entries = self.entry_and_defaults(agent);
        let set_for = |name: &str| {
            let mut models = entries.iter().map(|entry| &entry["models"][name]);
            models.find_map(Runtime::set_in)
        };
        let settings = &self.json["models"]["providers"][provider];
        let mut listed = items(&settings["models"]).iter();
        let set = set_for(name)
            .or_else(|| Runtime::set_in(listed.find(|entry| entry["id"] == model)?))
            .or_else(|| set_for(&format!("{provider}/*")))
            .or_else(|| Runtime::set_in(settings));
        match provider {
            CLAUDE_CLI => Runtime::ClaudeCli,
            "google-gemini-cli" => Runtime::Other,
            OPENAI if set.is_none() && self.defaults_to_codex(settings) => Runtime::Codex,
            _ => set.unwrap_or_default(),
        }
    }

    /// The places of the bindings that hand a chat to an ACP harness.
    pub fn acp_bindings(&self) -> impl Iterator<Item = usize> {
        let bindings = self.bindings().iter().enumerate();
        bindings.filter_map(|(place, binding)| (binding["type"] == "acp").then_some(place))
    }

    /// Whether one of them names `chat`, which is a person or a room.
    pub fn hands_to_acp(&self, chat: &Identity) -> bool {
        self.acp_bindings().any(|place| {
            let matched = &self.bindings()[place]["match"];
            matched["channel"] == chat.channel()
                && id_text(&matched["peer"]["id"])
                    .is_some_and(|id| id.eq_ignore_ascii_case(chat.value()))
        })
    }

    fn defaults_to_codex(&self, provider: &Value) -> bool {
        let is_official = |address: &str| OPENAI_ADDRESSES.iter().any(|it| address.starts_with(it));
        self.json["plugins"]["entries"][CODEX]["enabled"] == true
            && self.allows_plugin(CODEX)
            && provider["api"] != "openai-completions"
            && non_blank(&provider["baseUrl"]).is_none_or(is_official)
    }

    fn entry_and_defaults(&self, agent: &str) -> [&Value; 2] {
        [
            agents::entry(&self.json, agent),
            &self.json["agents"]["defaults"],
        ]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_the_runtime_of_the_primary_model() {
        let on = |id: &str| json!({ "agentRuntime": { "id": id } });
        let aliased = json!({ "alias": "s", "agentRuntime": { "id": "claude-cli" } });
        let local = json!({ "openai": { "baseUrl": "http://127.0.0.1/v1" } });
        let listed = json!({ "a": { "models": [{ "id": "b", "agentRuntime": { "id": "x" } }] } });
        let none = || json!({});
        for (model, models, providers, expected) in [
            ("anthropic/b", none(), none(), Runtime::Embedded),
            ("claude-cli/b", none(), none(), Runtime::ClaudeCli),
            ("s", json!({ "a/b": aliased }), none(), Runtime::ClaudeCli),
            (
                "a/b",
                json!({ "a/*": on("claude-cli") }),
                json!({ "a": on("openclaw") }),
                Runtime::ClaudeCli,
            ),
            ("a/b", none(), json!({ "a": on("copilot") }), Runtime::Other),
            ("a/b", json!({ "a/*": on("pi") }), listed, Runtime::Other),
            ("openai/b", none(), none(), Runtime::Codex),
            ("openai/b", none(), local, Runtime::Embedded),
            (
                "openai/b",
                json!({ "openai/b": on("openclaw") }),
                none(),
                Runtime::Embedded,
            ),
        ] {
            let config = Config::of(json!({
                "agents": { "defaults": { "model": { "primary": model }, "models": models } },
                "models": { "providers": providers },
                "plugins": { "entries": { "codex": { "enabled": true } } },
            }));
            assert_eq!(config.runtime("main"), expected, "{}", config.json);
        }
    }

    #[test]
    fn openai_is_embedded_without_the_codex_plugin() {
        let config = Config::of(json!({ "agents": { "defaults": { "model": "openai/b" } } }));
        assert_eq!(config.runtime("main"), Runtime::Embedded);
    }
}
