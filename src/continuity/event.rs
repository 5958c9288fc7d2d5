//! The host's events that concern continuity, under every spelling of their names.

use std::fmt;

use serde::Serialize;

use crate::host::silence;
use crate::identity::Identity;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Startup,
    Shutdown,
    Bootstrap,
    /// ClawVault's own event, which today's host never sends.
    SessionStart,
    Chat(ChatEvent),
}

/// An event that changes a conversation. It is noted in memory, and then saved on a worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChatEvent {
    Received,
    Sent,
    /// The plugin's event for a message that was sent, which also comes where no session sent it.
    Delivered,
    RunEnded,
    Reset(ResetCause, ResetSource),
}

/// Why the agent lost a conversation's context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ResetCause {
    New,
    Reset,
    AutoReset,
    Compaction,
    /// Never stored: the event is answered at once.
    SessionStart,
}

/// The host tells of each reset twice: in a hook event, and in a typed event for plugins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResetSource {
    Hook,
    Typed,
}

impl Event {
    /// Case does not matter, and `.`, `:` and `/` are alike. `reason` is the event's own.
    pub fn named(name: &str, reason: Option<&str>) -> Option<Self> {
        let name = name.trim().to_ascii_lowercase().replace(['.', '/'], ":");
        let hook = |cause| Self::Chat(ChatEvent::Reset(cause, ResetSource::Hook));
        let typed = |cause| Self::Chat(ChatEvent::Reset(cause, ResetSource::Typed));
        Some(match (name.as_str(), reason) {
            ("gateway:startup" | "gateway_start", _) => Self::Startup,
            // The plugin is being reloaded or turned off, and the gateway runs on.
            ("gateway_stop", Some("plugin replacement")) => return None,
            ("gateway:shutdown" | "gateway_stop", _) => Self::Shutdown,
            ("agent:bootstrap", _) => Self::Bootstrap,
            ("session:start", _) => Self::SessionStart,
            ("message:received", _) => Self::Chat(ChatEvent::Received),
            ("message:sent", _) => Self::Chat(ChatEvent::Sent),
            ("message_sent", _) => Self::Chat(ChatEvent::Delivered),
            ("agent_end", _) => Self::Chat(ChatEvent::RunEnded),
            ("command:new", _) => hook(ResetCause::New),
            ("command:reset", _) => hook(ResetCause::Reset),
            ("session:auto-reset", _) => hook(ResetCause::AutoReset),
            ("session:compact:after", _) => hook(ResetCause::Compaction),
            ("before_reset", Some("new")) => typed(ResetCause::New),
            ("before_reset", Some("idle" | "daily")) | ("session_end", Some("idle" | "daily")) => {
                typed(ResetCause::AutoReset)
            }
            ("before_reset", _) => typed(ResetCause::Reset),
            ("after_compaction", _) => typed(ResetCause::Compaction),
            _ => return None,
        })
    }
}

impl fmt::Display for ResetCause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::New => "/new",
            Self::Reset => "/reset",
            Self::AutoReset => "an automatic reset",
            Self::Compaction => "compaction",
            Self::SessionStart => "this session",
        })
    }
}

/// What an event says besides the facts of its turn.
#[derive(Clone, Debug, Default)]
pub struct Details {
    /// The words of a message.
    pub text: String,
    /// The chat that a message came from or went to.
    pub chat: Option<String>,
    /// The person or the room that a delivered message went to.
    pub recipient: Option<Identity>,
    /// The run failed, or the message was not delivered.
    pub failed: bool,
    /// Where a command came from.
    pub source: Option<String>,
    pub session_id: Option<String>,
    pub model: Option<String>,
    pub token_estimate: Option<u64>,
    /// A run's own messages, or the end of the transcript that a reset closed.
    pub messages: Vec<Message>,
    /// The arguments of each call of the host's `message` tool that worked during those messages.
    pub message_calls: Vec<serde_json::Value>,
    /// The host's `previousSessionMemory`, which names no senders.
    pub excerpt: Option<String>,
    /// Whether the plugin is loaded in this process.
    pub has_plugin: bool,
}

impl Details {
    /// Whether a run has failed or given an empty reply, after which the host may try it again.
    pub fn may_be_retried(&self) -> bool {
        let last = self.messages.last();
        self.failed || last.is_some_and(|last| last.is_reply && last.text.trim().is_empty())
    }

    /// Whether a run has said something to its chat. One that answers through the `message` tool
    /// may end without words.
    pub fn has_spoken(&self, speaks_here: impl Fn(&serde_json::Value) -> bool) -> bool {
        let is_silent = self.messages.last().is_some_and(Message::is_silence);
        let has_sent = !self.failed && self.message_calls.iter().any(speaks_here);
        has_sent || (self.is_answered() && !is_silent)
    }

    /// Whether a run has ended with a reply, after which the host does not try it again.
    pub fn is_answered(&self) -> bool {
        let last = self.messages.last();
        !self.failed && last.is_some_and(|last| last.is_reply && !last.text.trim().is_empty())
    }
}

/// A user's message or a final reply, from the host's transcript.
#[derive(Clone, Debug, Default)]
pub struct Message {
    pub is_reply: bool,
    pub text: String,
    pub at: Option<jiff::Timestamp>,
    pub channel: Option<String>,
    pub sender_id: Option<String>,
    pub provenance: Option<String>,
    pub run_id: Option<String>,
}

impl Message {
    /// Whether it is what the host has an agent say when it has nothing to say.
    pub fn is_silence(&self) -> bool {
        self.is_reply && silence::is_silent(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_names_in_any_case_and_with_any_separator() {
        for name in ["gateway:startup", "Gateway.Startup", " GATEWAY/startup"] {
            assert_eq!(Event::named(name, None), Some(Event::Startup), "{name}");
        }
        assert_eq!(
            Event::named("session/compact.after", None),
            Some(Event::Chat(ChatEvent::Reset(
                ResetCause::Compaction,
                ResetSource::Hook
            )))
        );
        assert_eq!(Event::named("command:stop", None), None);
    }

    #[test]
    fn a_reload_is_not_a_stop_and_a_stop_is_not_a_reset() {
        assert_eq!(
            Event::named("gateway_stop", Some("plugin replacement")),
            None
        );
        assert_eq!(
            Event::named("gateway_stop", Some("gateway stopping")),
            Some(Event::Shutdown)
        );
        assert_eq!(Event::named("session_end", Some("shutdown")), None);
    }
}
