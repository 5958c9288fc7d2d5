//! Who is calling a tool, and which intents they may see and trigger.

use std::sync::Arc;

use serde_json::Value;

use super::refusal::ToolRefusal;
use crate::disk;
use crate::host::PLUGIN_SETTINGS;
use crate::intents::intent::{Intent, IntentFields, IntentPatch, Status};
use crate::intents::settings::{self, AgentSettings, Settings};
use crate::intents::store::{IntentFile, IntentStore, StoreFile};
use crate::turn::{Audience, Context};

/// The host's own address of the chat that a tool is called from.
#[derive(Clone, Debug, Default)]
pub struct ReplyTo {
    pub to: Option<String>,
    pub account: Option<String>,
}

pub struct Caller<'a> {
    pub(super) store: &'a IntentStore,
    pub(super) context: Context<'a>,
    pub(super) settings: &'a Settings,
    pub(super) reply_to: &'a ReplyTo,
    /// `None` for the operator.
    pub(super) origin: Option<String>,
    agent: AgentSettings,
}

impl<'a> Caller<'a> {
    pub fn new(
        store: &'a IntentStore,
        context: Context<'a>,
        settings: &'a Settings,
        reply_to: &'a ReplyTo,
    ) -> Self {
        let agent = settings.agent(&context.turn.agent).unwrap_or_default();
        Self {
            store,
            context,
            settings,
            reply_to,
            origin: settings::origin(&context.turn.audience),
            agent: agent.into_owned(),
        }
    }

    pub(super) fn is_operator(&self) -> bool {
        self.origin.is_none()
    }

    /// Refuses an audience that the agent's `audiences` does not allow.
    pub(super) fn admit(&self) -> Result<(), ToolRefusal> {
        if self.agent.allows(self.origin.as_deref()) {
            return Ok(());
        }
        let turn = self.context.turn;
        let setting = format!(
            "{}.agents.{}.audiences",
            PLUGIN_SETTINGS.join("."),
            turn.agent
        );
        let who = match &turn.audience {
            Audience::Unknown(doubt) => format!("an unknown audience ({doubt})"),
            Audience::Room(_) => "a room".to_owned(),
            _ => "a person who is not an owner".to_owned(),
        };
        self.store.log.warn_once(format_args!(
            "refused a tool call for {who}; {setting} can allow it"
        ));
        Err(ToolRefusal::Forbidden(format!(
            "intents are not available to {who}. Do not try again here: an owner can ask in a \
             direct chat, or allow this chat in {setting}. log_activity with only a text works \
             anywhere"
        )))
    }

    pub(super) fn owns(&self, intent: &Intent) -> bool {
        self.is_operator() || intent.origin == self.origin
    }

    /// Anybody but the operator knows only the intents that they made, and those that their
    /// briefing shows.
    pub(super) fn sees(&self, intent: &Intent) -> bool {
        if self.owns(intent) {
            return true;
        }
        match intent.status_at(self.context.clock.now) {
            Status::Pending => self.agent.watches.contains(&intent.kind),
            Status::Triggered | Status::Sending => self.agent.acts_for.contains(&intent.agent),
            _ => false,
        }
    }

    /// A chat that has lost its place in `audiences` is told of no more events.
    pub(super) fn may_trigger(&self, intent: &Intent, fields: &IntentFields) -> bool {
        let Some(origin) = &intent.origin else {
            return true;
        };
        let maker = fields
            .created_by
            .string()
            .and_then(|id| self.settings.agent(id));
        maker.is_some_and(|agent| agent.allows(Some(origin)))
    }

    /// The change to an intent that this caller triggers in the name of `agent`.
    pub(super) fn trigger<'p>(
        &'p self,
        agent: &'p str,
        message: Option<&'p str>,
        data: &'p Value,
    ) -> IntentPatch<'p> {
        IntentPatch::Trigger {
            trigger_data: data,
            trigger_message: message,
            triggered_at: self.context.clock.now,
            triggered_by: agent,
            triggered_from: self.origin.as_deref(),
        }
    }

    pub(super) fn read(&self, file: StoreFile) -> Result<Arc<IntentFile>, ToolRefusal> {
        let read = self.store.read(file, self.context.clock);
        read.map_err(|error| self.store_fault(error))
    }

    /// Only the operator is told where the store is and what is wrong with it.
    pub(super) fn store_fault(&self, error: disk::Error) -> ToolRefusal {
        self.store
            .log
            .warn_once(format_args!("a tool call failed: {error}"));
        ToolRefusal::Store(if self.is_operator() {
            format!("the intents store cannot be used: {error}")
        } else {
            "the intents store cannot be used just now; an owner can see why with \
             `clawbrief doctor`"
                .to_owned()
        })
    }
}
