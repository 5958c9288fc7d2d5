//! Who has just spoken under each nick. On IRC a message goes to a nick, which anybody can take
//! once its holder has left.

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use crate::host::channel::{self, IRC};
use crate::identity::Identity;
use crate::intents::chat_ids::ChatIds;
use crate::util::recent::Recent;

const JUST_NOW: SignedDuration = SignedDuration::from_mins(2);

/// By nick, in lower case.
#[derive(Default)]
pub struct Nicks(Mutex<Recent<String, (Identity, Timestamp)>>);

impl Nicks {
    pub fn note(&self, speaker: &Identity, now: Timestamp) {
        if let Some(nick) = nick_of(speaker) {
            self.0.lock().insert(nick, (speaker.clone(), now));
        }
    }

    /// Whether the last to speak under the nick of `person` was they, and just now.
    pub fn has_just_spoken(&self, person: &ChatIds, now: Timestamp) -> bool {
        let Some(nick) = person.ids.first().and_then(nick_of) else {
            return false;
        };
        let mut nicks = self.0.lock();
        nicks.get(&nick).is_some_and(|(speaker, at)| {
            let speaker = with_bare_nick(ChatIds::one(person.kind, speaker.clone()));
            speaker.is_same(person) && now.duration_since(*at).abs() < JUST_NOW
        })
    }
}

/// In lower case. `None` on any other channel.
pub fn nick_of(id: &Identity) -> Option<String> {
    (id.channel() == IRC).then(|| channel::nick(id).to_lowercase())
}

/// What was addressed to nothing but a nick is for whoever speaks under it.
pub(super) fn with_bare_nick(mut person: ChatIds) -> ChatIds {
    let nick = person.ids.first().and_then(nick_of);
    let bare = nick.and_then(|nick| Identity::person(IRC, &nick).ok());
    person.ids.extend(bare);
    person
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nick_is_its_last_speakers_for_two_minutes() {
        let fen = ChatIds::parse("irc:Fen!f@home");
        let nicks = Nicks::default();
        let at = |seconds| Timestamp::from_second(seconds).unwrap();
        nicks.note(&fen.ids[0], at(0));
        assert!(nicks.has_just_spoken(&fen, at(119)));
        assert!(!nicks.has_just_spoken(&fen, at(120)));
        nicks.note(&Identity::person(IRC, "fen!x@elsewhere").unwrap(), at(1));
        assert!(!nicks.has_just_spoken(&fen, at(2)));
        assert!(nicks.has_just_spoken(&ChatIds::parse("irc:fen"), at(2)));
    }
}
