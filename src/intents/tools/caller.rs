//! Who is calling a tool, and which intents they may see and trigger.

use std::sync::Arc;

use jiff::tz::TimeZone;

use super::refusal::ToolRefusal;
use crate::disk;
use crate::host::PLUGIN_SETTINGS;
use crate::intents::chat_ids::ChatIds;
use crate::intents::event_access::EventAccess;
use crate::intents::events::Events;
use crate::intents::intent::{Intent, NewParties, Status};
use crate::intents::notify::Notifier;
use crate::intents::settings::{self, AgentSettings, Settings};
use crate::intents::store::{IntentFile, IntentStore, StoreFile};
use crate::turn::{Audience, Authority, Context};

/// The host's own address of the chat that a tool is called from.
#[derive(Clone, Debug, Default)]
pub struct ReplyTo {
    pub to: Option<String>,
    pub account: Option<String>,
}

pub struct Caller<'a> {
    pub(super) store: &'a IntentStore,
    notifier: &'a Notifier,
    pub(super) context: Context<'a>,
    pub(super) settings: &'a Settings,
    pub(super) reply_to: &'a ReplyTo,
    /// `None` for the operator.
    pub(super) origin: Option<String>,
    pub(super) chat: ChatIds,
    /// The one that the speaker's profile names.
    pub zone: Option<TimeZone>,
    agent: AgentSettings,
}

impl<'a> Caller<'a> {
    pub fn new(
        notifier: &'a Notifier,
        context: Context<'a>,
        settings: &'a Settings,
        reply_to: &'a ReplyTo,
        chat: ChatIds,
    ) -> Self {
        let agent = settings.agent(&context.turn.agent).unwrap_or_default();
        Self {
            store: &notifier.store,
            notifier,
            context,
            settings,
            reply_to,
            origin: settings::origin(&context.turn.audience),
            chat,
            zone: None,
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

    /// Whether an owner is asking, in any chat.
    pub(super) fn is_owner(&self) -> bool {
        self.is_operator() || self.context.turn.authority == Authority::Owner
    }

    /// Whether the caller may wait for events of the type `kind`, and so be told of that type.
    pub(super) fn may_use(&self, kind: &str) -> bool {
        let agent = &self.context.turn.agent;
        self.is_owner() || self.access().is_shared(kind, agent, &self.chat)
    }

    fn access(&self) -> EventAccess<'a> {
        EventAccess {
            store: self.store,
            settings: self.settings,
            config: self.context.config,
        }
    }

    /// What a new intent records of the caller.
    pub(super) fn as_maker(&self) -> NewParties {
        let turn = self.context.turn;
        let other_ids = self.chat.ids.get(1..).filter(|ids| !ids.is_empty());
        NewParties {
            maker: turn.speaker.clone(),
            made_by_owner: (self.is_owner() && !self.is_operator()).then_some(true),
            created_from_ids: other_ids.filter(|_| !self.is_operator()).map(Vec::from),
            ..NewParties::default()
        }
    }

    pub(super) fn events(&self) -> Events<'_> {
        let context = self.context;
        Events::new(self.notifier, self.settings, context.config, context.clock)
            .asked_by(self.person())
    }

    /// Who is asking, unless `origin` says so. `forget` finds their words by it.
    pub(super) fn person(&self) -> Option<&str> {
        let turn = self.context.turn;
        let person = match &turn.authority {
            Authority::Person(person) => Some(person),
            _ => turn.speaker.as_ref(),
        };
        let person = person.map(|person| person.as_str());
        person.filter(|_| person != self.origin.as_deref())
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
             `openclaw brief doctor`"
                .to_owned()
        })
    }
}
