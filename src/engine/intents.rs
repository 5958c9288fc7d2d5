//! What the plugin's tools and the operator's commands ask about intents.

use jiff::tz::TimeZone;
use serde_json::Value;

use super::address_book::TurnsAddressBook;
use super::{Engine, FACT_TOOLS, Request, Setup};
use crate::frontmatter::Frontmatter;
use crate::identity::{Identity, Kind};
use crate::intents::ChatIds;
use crate::intents::admin::IntentAdmin;
use crate::intents::store::mark_expiries_told;
use crate::intents::tools::{Caller, IntentTool, ReplyTo, ToolRefusal};
use crate::profiles::index::Lookup;
use crate::turn::Context;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::time::Clock;

impl Engine {
    /// Runs the tool `name` with the arguments in `json`. It may wait.
    pub fn call_tool(
        &self,
        request: &Request,
        reply_to: &ReplyTo,
        name: &str,
        json: &str,
    ) -> Result<Value, ToolRefusal> {
        if FACT_TOOLS.contains(&name) {
            return self.call_fact_tool(request, name, json);
        }
        let settings = &request.setup.intents;
        let open = self.intents.open(settings);
        let chat = event_loop::never(|| self.ids_of_chat(request));
        let book = TurnsAddressBook::new(self, request, chat.clone());
        let caller = Caller::new(&open.notifier, request.context(), settings, reply_to, chat);
        let mut caller = caller.with_address_book(&book);
        let tool = IntentTool::named(name)?;
        if tool == IntentTool::Create {
            caller.zone = self.zone_of_maker(request);
        }
        tool.run(&caller, json)
    }

    /// The `timezone` in the profile of the person who is asking. It may wait.
    fn zone_of_maker(&self, request: &Request) -> Option<TimeZone> {
        let context = Context {
            dry_run: true,
            ..request.context()
        };
        let asker = request.turn.asker().cloned();
        let maker = asker.or_else(|| request.turn.sole_owner(context.config))?;
        let store = &self.profiles.store;
        let look_up = || store.resolve(context, &request.setup.profiles, Kind::Person, &maker);
        let Lookup::Found(profile) = event_loop::never(look_up) else {
            return None;
        };
        let name = Frontmatter::parse(profile.whole.as_str()).text("timezone")?;
        let zone = TimeZone::get(name.trim()).ok();
        if zone.is_none() {
            let log = &self.intents.open(&request.setup.intents).store.log;
            log.warn_once(format_args!(
                "the timezone in {} is not a name such as Europe/Stockholm, so it is not used",
                profile.path.display()
            ));
        }
        zone
    }

    pub(super) fn note_expiries_given(&self, request: &Request, ids: Vec<String>) {
        let open = self.intents.open(&request.setup.intents);
        open.told_expiries.note_given(request.context(), ids);
    }

    /// Returns whether there is anything for `save_told_expiries`.
    pub(super) fn note_expiries_told(&self, request: &Request, has_replied: bool) -> bool {
        let open = self.intents.open(&request.setup.intents);
        open.told_expiries.note_end(&request.turn, has_replied)
    }

    pub(super) fn save_told_expiries(&self, request: &Request) {
        let open = self.intents.open(&request.setup.intents);
        let write = |ids: &[String]| mark_expiries_told(&open.store, ids, &request.clock);
        if let Err(error) = open.told_expiries.save(write) {
            open.store.log.warn_once(format_args!(
                "after a restart, expired intents may be told again: {error}"
            ));
        }
    }

    /// The turn's room or else its person, under all the ids in their file.
    pub(super) fn ids_of_chat(&self, request: &Request) -> Result<ChatIds, WouldBlock> {
        let chat = ChatIds::one_of(&request.turn);
        match chat.ids.first() {
            Some(own) => self.ids_of(request, chat.kind, own),
            None => Ok(chat),
        }
    }

    pub(super) fn ids_of(
        &self,
        request: &Request,
        kind: Kind,
        own: &Identity,
    ) -> Result<ChatIds, WouldBlock> {
        let store = &self.profiles.store;
        let ids = store.ids_of(request.context(), &request.setup.profiles, kind, own)?;
        Ok(ChatIds { kind, ids })
    }

    pub fn intent_admin<'a>(&self, setup: &'a Setup, clock: &'a Clock) -> IntentAdmin<'a> {
        self.intents.admin(&setup.intents, &setup.config, clock)
    }
}
