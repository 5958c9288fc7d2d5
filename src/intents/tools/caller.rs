//! Who is calling a tool, and which intents they may see and trigger.

use std::sync::Arc;

use jiff::tz::TimeZone;

use super::refusal::ToolRefusal;
use crate::disk;
use crate::host::PLUGIN_SETTINGS;
use crate::identity::{Identity, Kind};
use crate::intents::address_book::{AddressBook, NotAddressed};
use crate::intents::chat_ids::ChatIds;
use crate::intents::event_access::EventAccess;
use crate::intents::events::Events;
use crate::intents::intent::{Intent, NewParties, Status};
use crate::intents::messages::{LeftMessage, Standing};
use crate::intents::notify::Notifier;
use crate::intents::reader::Reader;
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
    pub(super) reader: Reader,
    address_book: Option<&'a dyn AddressBook>,
    /// The one that the caller's profile names.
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
        let mut reader = Reader::new(context.turn, chat, &agent);
        if let Ok(sources) = notifier.store.sources.read() {
            reader.note_sources(&sources, &context.config.sharing.circles);
        }
        Self {
            store: &notifier.store,
            notifier,
            context,
            settings,
            reply_to,
            origin: settings::origin(&context.turn.audience),
            reader,
            address_book: None,
            zone: None,
            agent: agent.into_owned(),
        }
    }

    pub fn with_address_book(self, book: &'a dyn AddressBook) -> Self {
        Self {
            address_book: Some(book),
            ..self
        }
    }

    pub(super) fn address_book(&self) -> Result<&'a dyn AddressBook, ToolRefusal> {
        let book = self.address_book;
        book.ok_or_else(|| ToolRefusal::input("no names are known here"))
    }

    /// What an addressee is told of who the caller is.
    pub(super) fn name(&self) -> String {
        let book = self.address_book;
        book.map(AddressBook::callers_name).unwrap_or_default()
    }

    pub(super) fn refusal_of(&self, why: NotAddressed) -> ToolRefusal {
        match why {
            NotAddressed::Unknown(why) if !self.is_owner() => ToolRefusal::Forbidden(why),
            NotAddressed::Unknown(why) | NotAddressed::Unclear(why) => ToolRefusal::Input(why),
        }
    }

    pub(super) fn is_operator(&self) -> bool {
        self.origin.is_none()
    }

    pub(super) fn chat(&self) -> &ChatIds {
        &self.reader.chat
    }

    pub(super) fn asker(&self) -> Option<&'a Identity> {
        self.context.turn.asker()
    }

    /// Refuses a chat that is not known, since nothing could be kept apart for it.
    pub(super) fn admit(&self) -> Result<(), ToolRefusal> {
        if self.chat().ids.is_empty() {
            return self.require_audiences("intents and messages are");
        }
        Ok(())
    }

    /// Refuses an audience that the agent's `audiences` does not allow. `subject` ends in its verb.
    pub(super) fn require_audiences(&self, subject: &str) -> Result<(), ToolRefusal> {
        if self.reader.is_admitted {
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
            "{subject} not available to {who}. Do not try again here: an owner can ask in a \
             direct chat, or allow this chat in {setting}. log_activity with only a text works \
             anywhere"
        )))
    }

    /// Whether it is this chat's or, in a direct chat, one that its person made in a room.
    pub(super) fn owns(&self, intent: &Intent) -> bool {
        let is_maker = |maker| self.chat().kind == Kind::Person && self.chat().ids.contains(maker);
        self.is_operator()
            || self.reader.has_made(intent)
            || intent.parties.maker.as_ref().is_some_and(is_maker)
    }

    /// In a room, an intent is changed only by its maker or an owner.
    pub(super) fn controls(&self, intent: &Intent) -> bool {
        let maker = intent.parties.maker.as_ref();
        let is_anothers =
            self.chat().kind == Kind::Room && maker.is_some() && maker != self.asker();
        self.owns(intent) && (self.is_owner() || !is_anothers)
    }

    pub(super) fn sees(&self, intent: &Intent) -> bool {
        self.owns(intent) || self.reader.is_addressee(intent) || self.works_on(intent)
    }

    /// Whether an event that the caller reports, or their word, can trigger it.
    pub(super) fn reaches(&self, intent: &Intent) -> bool {
        self.controls(intent) || self.works_on(intent)
    }

    /// Whether the briefing shows it to a chat in `audiences`, to be watched for or acted on.
    fn works_on(&self, intent: &Intent) -> bool {
        let is_for_agent = match intent.status_at(self.context.clock.now) {
            Status::Pending => self.agent.watches.contains(&intent.kind),
            Status::Triggered | Status::Sending => self.agent.acts_for.contains(&intent.agent),
            _ => false,
        };
        is_for_agent && self.reader.is_admitted && self.reader.may_work_on(intent, self.settings)
    }

    /// Whether `message` was left in this chat, or by the person whose direct chat this is. Not even
    /// an owner sees what others have left for each other.
    pub(super) fn has_left(&self, message: &LeftMessage) -> bool {
        let left_in = message.left_in.as_deref().map(ChatIds::parse);
        let is_operators =
            left_in.is_none() && (message.from.is_none() || self.chat().ids.is_empty());
        message.standing != Standing::Notification
            && (message.is_from(self.chat())
                || left_in.is_some_and(|chat| chat.is_same(self.chat()))
                || (is_operators && self.is_operator()))
    }

    /// Whether an owner is asking, in any chat.
    pub(super) fn is_owner(&self) -> bool {
        self.is_operator() || self.context.turn.authority == Authority::Owner
    }

    /// Whether the caller may wait for events of the type `kind`, and so be told of that type.
    pub(super) fn may_use(&self, kind: &str) -> bool {
        let agent = &self.context.turn.agent;
        self.is_owner() || self.access().is_shared(kind, agent, self.chat())
    }

    /// Refuses a type that the caller may not use.
    pub(super) fn require_type(&self, kind: &str) -> Result<(), ToolRefusal> {
        if self.may_use(kind) {
            return Ok(());
        }
        Err(ToolRefusal::Forbidden(
            "that event type is not shared with this chat; list_trigger_types shows those that are"
                .into(),
        ))
    }

    pub(super) fn standing(&self) -> Standing {
        if self.is_owner() {
            Standing::Owner
        } else if self
            .address_book
            .is_some_and(AddressBook::is_caller_in_circle)
        {
            Standing::Member
        } else {
            Standing::Stranger
        }
    }

    pub(super) fn access(&self) -> EventAccess<'a> {
        EventAccess {
            store: self.store,
            settings: self.settings,
            config: self.context.config,
        }
    }

    /// What a new intent records of the caller.
    pub(super) fn as_maker(&self) -> NewParties {
        let turn = self.context.turn;
        let is_client = turn.speaker.is_none() && turn.attended && turn.run_id.is_some();
        let other_ids = self.chat().ids.get(1..).filter(|ids| !ids.is_empty());
        NewParties {
            maker: self.asker().cloned(),
            made_by_owner: (self.is_owner() && (!self.is_operator() || is_client)).then_some(true),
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
        let person = self.asker().map(Identity::as_str);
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
