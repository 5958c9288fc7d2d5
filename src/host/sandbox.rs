//! Whether the host runs a session's shell and file tools in a sandbox, and what that can reach.

use super::{Config, agents};
use crate::util::json::{items, non_blank};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sandbox {
    /// Whether it has none of the gateway's files mounted.
    pub is_apart: bool,
    /// The paths under which the workspace can appear in it.
    pub mounts: [String; 2],
}

impl Config {
    pub(super) fn main_key(&self, agent: &str) -> String {
        let main = non_blank(&self.json["session"]["mainKey"]).unwrap_or("main");
        format!("agent:{agent}:{main}")
    }

    pub fn sandbox(&self, agent: &str, session_key: &str) -> Option<Sandbox> {
        let entries = [
            agents::entry(&self.json, agent),
            &self.json["agents"]["defaults"],
        ];
        let values = |pointer| {
            entries
                .iter()
                .filter_map(move |entry| entry.pointer(pointer))
        };
        let text = |pointer| values(pointer).find_map(non_blank);
        match text("/sandbox/mode")? {
            "all" => {}
            "non-main" if !session_key.eq_ignore_ascii_case(&self.main_key(agent)) => {}
            _ => return None,
        }
        Some(Sandbox {
            is_apart: text("/sandbox/workspaceAccess").is_none_or(|access| access == "none")
                && values("/sandbox/docker/binds").all(|binds| items(binds).is_empty()),
            mounts: [
                text("/sandbox/docker/workdir").unwrap_or("/workspace"),
                "/agent",
            ]
            .map(String::from),
        })
    }
}
