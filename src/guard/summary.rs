//! What a turn may do with each kind of tool, for `explain`. It asks the rules that real calls
//! meet.

use serde::Serialize;
use serde_json::json;

use super::calls::ToolCall;
use super::check::{Check, Reach};
use super::refusal::settled;
use crate::util::event_loop::WouldBlock;

#[derive(Debug, Serialize)]
pub struct ToolRule {
    pub tools: String,
    pub allowed: bool,
    pub detail: String,
}

impl Check<'_> {
    pub fn tool_rules(&self) -> Result<Vec<ToolRule>, WouldBlock> {
        let shared = format!("{}/", self.settings.shared_dir.display());
        let (readable, writable, memory) = match self.reach() {
            Reach::AllButProfiles => (
                "anything but other people's profiles".into(),
                "anything but other people's profiles".into(),
                "screened",
            ),
            Reach::AllButGuarded => (
                "anything, but of guarded files only this reader's view".into(),
                match self.cannot_screen() {
                    true => "anything but guarded files".into(),
                    false => "anything, without quoting a guarded file".into(),
                },
                "answered from this reader's view",
            ),
            Reach::OwnThings => (
                format!("this reader's view, skills, {shared} and this chat's attachments"),
                format!("only in {shared}"),
                "answered from this reader's view",
            ),
        };
        let note = format!("{shared}note.md");
        let mut samples = vec![
            (
                "read, ls and attachments",
                "read",
                json!({ "path": note }),
                &*readable,
            ),
            (
                "write, edit, apply_patch",
                "write",
                json!({ "path": note }),
                &*writable,
            ),
            (
                "memory_search, memory_get",
                "memory_search",
                json!({ "query": "a" }),
                memory,
            ),
            ("other sessions", "sessions_history", json!({}), "screened"),
            ("the web, speech and images", "web_search", json!({}), ""),
            (
                "messages to this chat",
                "message",
                json!({ "action": "send" }),
                "",
            ),
            (
                "messages to other chats",
                "message",
                json!({ "action": "broadcast" }),
                "",
            ),
        ];
        let mut unbounded = vec!["exec", "browser", "sessions_spawn"];
        unbounded.extend(self.settings.granted_tools());
        unbounded.sort_unstable();
        unbounded.dedup();
        unbounded.retain(|tool| *tool != "message");
        samples.extend(
            unbounded
                .into_iter()
                .map(|tool| (tool, tool, json!({}), "screened")),
        );
        samples.push(("any other tool", "any other tool", json!({}), "screened"));

        let rule = |(tools, name, arguments, detail): (&str, &str, _, &str)| {
            let call = ToolCall {
                name: name.into(),
                kind: None,
                id: None,
                arguments,
            };
            let refusal = settled(self.check_call(&call))?.err();
            let detail = match detail {
                "screened" if !self.call.turn.runtime.lets_us_screen() => "not screened",
                _ => detail,
            };
            Ok(ToolRule {
                tools: tools.to_owned(),
                allowed: refusal.is_none(),
                detail: refusal.map_or_else(|| detail.to_owned(), |refusal| refusal.to_string()),
            })
        };
        samples.into_iter().map(rule).collect()
    }
}
