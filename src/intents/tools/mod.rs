//! The tools, a file for each. What a caller may do follows from its turn's audience, and
//! never from its arguments. `plugin/tools.js` describes them to the model.

mod args;
mod caller;
mod create;
mod list;
mod log_activity;
mod message_leave;
mod refusal;
mod trigger_types;
mod unseen_fields;
mod update;

use serde_json::Value;

pub use self::args::ToolArgs;
pub use self::caller::{Caller, ReplyTo};
pub use self::refusal::ToolRefusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntentTool {
    LogActivity,
    Create,
    Update,
    List,
    TriggerTypes,
    MessageLeave,
}

impl IntentTool {
    /// Each under the name by which the model calls it.
    pub const NAMED: [(&str, Self); 6] = [
        ("log_activity", Self::LogActivity),
        ("intent_create", Self::Create),
        ("intent_update", Self::Update),
        ("intent_list", Self::List),
        ("message_leave", Self::MessageLeave),
        ("list_trigger_types", Self::TriggerTypes),
    ];

    pub fn named(name: &str) -> Result<Self, ToolRefusal> {
        let found = Self::NAMED.into_iter().find(|(own, _)| *own == name);
        let (_, tool) = found.ok_or_else(|| ToolRefusal::input("there is no such tool"))?;
        Ok(tool)
    }

    /// Whether it can leave something on disk.
    pub fn writes(self) -> bool {
        match self {
            Self::LogActivity | Self::Create | Self::Update | Self::MessageLeave => true,
            Self::List | Self::TriggerTypes => false,
        }
    }

    /// Runs the tool with the arguments in `json`. It may wait.
    pub fn run(self, caller: &Caller, json: &str) -> Result<Value, ToolRefusal> {
        // Anybody may log plain activity. That tool admits the caller itself for an event.
        if self != Self::LogActivity {
            caller.admit()?;
        }
        if self.writes() && !caller.context.may_write() {
            return Err(ToolRefusal::Forbidden(
                "an incognito conversation leaves nothing on disk; use an ordinary one".into(),
            ));
        }
        let args = |known| ToolArgs::parse(json, known);
        match self {
            Self::LogActivity => log_activity::run(caller, &args(log_activity::ARGUMENTS)?),
            Self::Create => create::run(caller, &args(create::ARGUMENTS)?),
            Self::Update => update::run(caller, &args(update::ARGUMENTS)?),
            Self::List => list::run(caller, &args(list::ARGUMENTS)?),
            Self::MessageLeave => message_leave::run(caller, &args(message_leave::ARGUMENTS)?),
            Self::TriggerTypes => args(&[]).map(|_| trigger_types::run(caller)),
        }
    }
}
