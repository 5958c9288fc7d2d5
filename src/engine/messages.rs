//! Messages that were left: the turn that is told them, and the notifications on IRC that become
//! one.

use std::sync::Arc;

use super::{Engine, Request, Setup};
use crate::briefing::Briefing;
use crate::host::channel::{self, IRC};
use crate::identity::{Identity, Kind};
use crate::intents::ChatIds;
use crate::intents::messages::{LeftMessage, SentFor, Standing, direct_reader, nick_of};
use crate::intents::notify::{ClaimedSend, PassResult, SendOutcome};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::time::Clock;

impl Engine {
    /// Adds the messages for the turn's person, and gives their ids. It changes nothing.
    pub(super) fn gather_messages(
        &self,
        request: &Request,
        briefing: &mut Briefing,
    ) -> Result<Vec<String>, WouldBlock> {
        let context = request.context();
        let Some(person) = direct_reader(context) else {
            return Ok(Vec::new());
        };
        let open = self.intents.open(&request.setup.intents);
        let reader = || self.ids_of(request, Kind::Person, &person);
        open.telling
            .gather(&open.store.messages, context, reader, briefing)
    }

    pub(super) fn note_messages_given(&self, request: &Request, ids: Vec<String>) {
        self.note_speaker(request);
        if !ids.is_empty() {
            let open = self.intents.open(&request.setup.intents);
            open.telling.once.note_given(request.context(), ids);
        }
    }

    pub(super) fn note_speaker(&self, request: &Request) {
        let turn = &request.turn;
        if let Some(speaker) = turn.speaker.as_ref()
            && turn.attended
            && !request.dry_run
        {
            self.intents.nicks.note(speaker, request.clock.now);
        }
    }

    /// Returns whether there is anything for `save_told_messages`.
    pub(super) fn note_messages_told(&self, request: &Request, has_replied: bool) -> bool {
        let open = self.intents.open(&request.setup.intents);
        open.telling.once.note_end(&request.turn, has_replied)
    }

    pub(super) fn save_told_messages(&self, request: &Request) {
        let open = self.intents.open(&request.setup.intents);
        let store = &open.store;
        open.telling
            .save(&store.messages, request.clock.now, &store.log);
    }

    /// Takes out of `result` each send to a nick whose person has not just spoken, and leaves it
    /// for their next direct turn.
    pub fn hold_sends_to_nicks(&self, setup: &Arc<Setup>, clock: &Clock, result: &mut PassResult) {
        let notifier = &self.intents.open(&setup.intents).notifier;
        for send in std::mem::take(&mut result.sends) {
            match self.hold(setup, clock, &send) {
                Some(outcome) => notifier.report(&send.token, outcome, result),
                None => result.sends.push(send),
            }
        }
    }

    /// `None` for a send that may go.
    fn hold(&self, setup: &Arc<Setup>, clock: &Clock, send: &ClaimedSend) -> Option<SendOutcome> {
        let notification = &send.notification;
        let route = &notification.route;
        let target = channel::bare_chat(IRC, &route.target).unwrap_or(&route.target);
        if route.channel != IRC || channel::is_room(IRC, target) {
            return None;
        }
        let addressed = Identity::person(IRC, target).ok()?;
        let open = self.intents.open(&setup.intents);
        let parties = SentFor::intent(&open.store, &notification.id, clock);
        let Some(person) = self.holder(setup, addressed, &parties.ids) else {
            let why = "several people have that nick; write its target as nick!user@host";
            return Some(SendOutcome::Refused(why.to_owned()));
        };
        if self.intents.nicks.has_just_spoken(&person, clock.now) {
            return None;
        }
        let message = LeftMessage {
            id: send.token.clone(),
            to: person.ids[0].to_string(),
            to_name: route.target.clone(),
            text: notification.text.clone(),
            from: parties.maker.map(|maker| maker.to_string()),
            from_name: None,
            left_in: parties.origin,
            agent: parties.agent,
            standing: Standing::Notification,
            left_at: clock.now,
            told_at: None,
        };
        Some(match open.store.messages.leave(&mut [message]) {
            Ok(()) => SendOutcome::Left,
            Err(why) => SendOutcome::Refused(why.to_string()),
        })
    }

    /// Whom a nick stands for: one of the intent's `parties`, an owner, or the one person whose
    /// profile has it. `None` if several have.
    fn holder(
        &self,
        setup: &Arc<Setup>,
        addressed: Identity,
        parties: &[Identity],
    ) -> Option<ChatIds> {
        let nick = nick_of(&addressed);
        let has_nick = |id: &&Identity| nick_of(id) == nick;
        let request = Request::operators_dry_run(setup.clone(), &setup.config.agent_ids()[0]);
        let with_linked =
            |id: &Identity| event_loop::never(|| self.ids_of(&request, Kind::Person, id));
        if addressed.value().contains(['!', '@']) {
            return Some(with_linked(&addressed));
        }
        let owners = request.context().owner_ids();
        if let Some(known) = parties.iter().chain(&owners).find(has_nick) {
            return Some(with_linked(known));
        }
        let admin = self.profile_admin(setup, &request.turn.workspace);
        let files = admin.files(Kind::Person);
        let mut holders = files.values().filter_map(|ids| ids.iter().find(has_nick));
        match (holders.next(), holders.next()) {
            (None, _) => Some(ChatIds::one(Kind::Person, addressed)),
            (Some(only), None) => Some(with_linked(only)),
            (Some(_), Some(_)) => None,
        }
    }
}
