//! What other sessions have just sent to a chat, so that the answer to it has a meaning. The host
//! shows a session only what was sent under its own key. These are kept in memory alone.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use super::context::ContinuityContext;
use super::event::Details;
use super::forgotten;
use super::render::Renderer;
use crate::briefing::{self, Briefing};
use crate::identity::Identity;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::recent::Recent;
use crate::util::text;

const KEEP: SignedDuration = SignedDuration::from_hours(24);
const MAX_MESSAGES: usize = 3;
const MAX_CHARS: usize = 600;

#[derive(Default)]
pub struct OutsideMessages {
    /// By the person or the room that they went to.
    by_chat: Mutex<Recent<Identity, Vec<OutsideMessage>>>,
    /// Each chat, with the key of a session that has had a turn in it. What such a session sends
    /// there is its own conversation, which another agent or session is not told.
    talking: Mutex<Recent<(Identity, String), ()>>,
    /// A hash of each line of the latest answers to `/brief`. The host reports those as sent too,
    /// perhaps late, in parts or with a prefix.
    answered_lines: Mutex<Recent<u64, ()>>,
}

struct OutsideMessage {
    at: Timestamp,
    text: String,
    /// The session that sent it, if any did.
    key: String,
    /// The run that was told of it, which the host may try again.
    told_to: Option<String>,
}

impl OutsideMessages {
    /// The turn of `context` has only the sender's session key.
    pub(super) fn note(&self, context: ContinuityContext, details: &Details) {
        let turn = context.turn;
        let is_own_chat = |chat: &&Identity| {
            let pair = ((*chat).clone(), turn.key.clone());
            turn.chat() == Some(chat) || self.talking.lock().get(&pair).is_some()
        };
        let Some(chat) = details.recipient.as_ref().filter(|chat| !is_own_chat(chat)) else {
            return;
        };
        let text = text::snippet_of_ends(&briefing::without_blocks(&details.text), MAX_CHARS);
        if details.failed || text.is_empty() || context.settings.max_messages == 0 {
            return;
        }
        if line_hashes(&details.text).any(|line| self.answered_lines.lock().get(&line).is_some()) {
            return;
        }
        let mut chats = self.by_chat.lock();
        let mut messages = chats.remove(chat).unwrap_or_default();
        messages.retain(|message| message.told_to.is_none());
        messages.push(OutsideMessage {
            at: context.clock.now,
            text,
            key: context.turn.key.clone(),
            told_to: None,
        });
        messages.drain(..messages.len().saturating_sub(MAX_MESSAGES));
        chats.insert(chat.clone(), messages);
    }

    /// `answer` is about to be sent, and is not for the model: it can hold private facts, one that
    /// has just been forgotten, or a link code.
    pub fn keep_out(&self, answer: &str) {
        let mut lines = self.answered_lines.lock();
        line_hashes(answer).for_each(|line| lines.insert(line, ()));
    }

    /// Adds what went to one of `chats`, which are the ids of the turn's chat. It changes nothing.
    pub fn gather(
        &self,
        context: ContinuityContext,
        chats: &[Identity],
        briefing: &mut Briefing,
    ) -> Result<(), WouldBlock> {
        let turn = context.turn;
        let forgotten_at =
            |chat: &Identity| forgotten::last_time(&context.dir.folder, chat.as_str(), &turn.agent);
        let is_due = |message: &&OutsideMessage| {
            message.key != turn.key
                && (message.told_to.is_none() || message.told_to == turn.run_id)
                && context.clock.now.duration_since(message.at) < KEEP
                && chats
                    .iter()
                    .all(|chat| forgotten_at(chat) < Some(message.at))
        };
        let mut due = Vec::new();
        for chat in chats {
            if let Some(messages) = self.by_chat.lock().get(chat) {
                let messages = messages.iter().filter(is_due);
                due.extend(messages.map(|message| (message.at, message.text.clone())));
            }
        }
        if !due.is_empty() {
            // The time zone is read below.
            event_loop::may_block()?;
            due.sort();
            let newest = &due[due.len().saturating_sub(MAX_MESSAGES)..];
            briefing.add(Renderer::new(context.settings, context.clock).outside_messages(newest));
        }
        Ok(())
    }

    /// A person has written to the session `key` in the chat with the ids `chats`.
    pub fn note_talking(&self, key: &str, chats: impl Iterator<Item = Identity>) {
        let mut talking = self.talking.lock();
        for chat in chats {
            talking.insert((chat, key.to_owned()), ());
        }
    }

    /// The turn has been given what `gather` added.
    pub fn note_told(&self, context: ContinuityContext, chats: &[Identity]) {
        let run_id = context.turn.run_id.clone().unwrap_or_default();
        let mut all = self.by_chat.lock();
        for chat in chats {
            for message in all.get(chat).into_iter().flatten() {
                if message.at <= context.clock.now {
                    message.told_to.get_or_insert_with(|| run_id.clone());
                }
            }
        }
    }
}

fn line_hashes(text: &str) -> impl Iterator<Item = u64> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.map(|line| FixedState::default().hash_one(line))
}
