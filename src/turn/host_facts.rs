//! What the host said about a turn, before anything is concluded from it.

use super::audience::Origin;
use crate::host::Runtime;
pub use crate::host::channel::GATEWAY_CLIENT;
use crate::host::session_key::Shape;
use crate::identity::Identity;

/// What the host said about a turn or a tool call. None of it comes from the model.
#[derive(Clone, Debug, Default)]
pub struct HostFacts {
    pub session_key: Option<String>,
    pub agent_id: Option<String>,
    pub workspace_dir: Option<String>,
    pub channel: Option<String>,
    pub sender_id: Option<String>,
    /// Whether they come with a command such as `/new`, for which the host respells the sender.
    pub is_command: bool,
    /// Whether a caller who is no admin named the session, which then says nothing of who reads the
    /// answer.
    pub chose_key: bool,
    pub sender_name: Option<String>,
    pub chat_id: Option<String>,
    /// `user`, `heartbeat`, `cron` and so on.
    pub trigger: Option<String>,
    /// `external_user`, or how the host itself came to start the run.
    pub provenance: Option<String>,
    /// The session whose run started this one, and the tool by which it did.
    pub source_key: Option<String>,
    pub source_tool: Option<String>,
    /// The host's trace, which a message shares with every run that comes of it.
    pub trace: Option<String>,
    /// Set by `Runs`, for a run that it could trace to another.
    pub origin: Option<Origin>,
    pub run_id: Option<String>,
    /// The host's `senderIsOwner`, which only tools and `before_agent_run` are given.
    pub sender_is_owner: Option<bool>,
    /// Where a cron run's job delivers.
    pub delivery: Option<Delivery>,
    /// Only `before_prompt_build` shows it.
    pub runtime: Runtime,
}

#[derive(Clone, Debug, Default)]
pub struct Delivery {
    pub mode: Option<String>,
    pub channel: Option<String>,
    pub to: Option<String>,
    /// The key of the conversation that gets the result of a job whose session is `current`.
    pub session: Option<String>,
}

impl HostFacts {
    /// The sender as the host names them, which does not prove that they are the speaker.
    pub fn sender(&self) -> Option<Identity> {
        Identity::person(given(&self.channel)?, given(&self.sender_id)?).ok()
    }

    /// Whether a person started it, and not a schedule, a subagent or another session.
    pub(super) fn is_attended(&self, shape: Option<Shape>) -> bool {
        given(&self.trigger).is_none_or(|trigger| trigger == "user")
            && self.origin.is_none()
            && !matches!(
                given(&self.provenance),
                Some("internal_system" | "inter_session")
            )
            && !matches!(shape, Some(Shape::Cron { .. } | Shape::Subagent))
    }

    pub(super) fn is_scheduled(&self, shape: Option<Shape>) -> bool {
        matches!(given(&self.trigger), Some("cron" | "heartbeat"))
            || matches!(shape, Some(Shape::Cron { .. }))
    }

    pub(super) fn is_skill_review(&self) -> bool {
        given(&self.run_id).is_some_and(|id| id.starts_with("skill-workshop-review"))
    }

    /// Whether another session sent the message, and gets the reply. The end of a subagent or of a
    /// tool's background work comes from another session too, but is answered where it arrives.
    pub(super) fn is_relayed(&self) -> bool {
        given(&self.provenance) == Some("inter_session")
            && given(&self.source_tool).is_none_or(|tool| tool == "sessions_send")
    }
}

pub(super) fn given(fact: &Option<String>) -> Option<&str> {
    fact.as_deref()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}
