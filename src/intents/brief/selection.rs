//! The intents that concern one agent and chat, as lines. They are kept until a file, a setting or
//! the time changes them.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use parking_lot::Mutex;

use super::budget::LineList;
use super::expiries::ExpiryNotices;
use super::lines;
use crate::intents::intent::{Expiry, Intent, Status};
use crate::intents::notify::is_chat;
use crate::intents::reader::Reader;
use crate::intents::settings::{AgentSettings, Settings};
use crate::intents::store::IntentFile;
use crate::turn::Context;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::recent::Recent;

pub struct Selection {
    pub actions: LineList,
    pub failures: LineList,
    pub sent: LineList,
    pub watches: LineList,
    pub expired: ExpiryNotices,
    pub left_out: LeftOutIntents,
    /// Of the settings and the two files that it was made from.
    serials: [u64; 3],
    valid: Range<Timestamp>,
}

/// How many in `pending.json` do not concern the agent, for each reason.
#[derive(Default)]
pub struct LeftOutIntents {
    /// Triggered intents that other agents act on.
    pub for_others: usize,
    pub unwatched: usize,
    pub expired: usize,
    pub of_other_chats: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct SelectionKey {
    agent: String,
    reader: Reader,
}

#[derive(Default)]
pub struct Selections(Mutex<Recent<SelectionKey, Arc<Selection>>>);

impl Selections {
    /// `files` are `pending.json` and `archive.json`.
    pub fn get(
        &self,
        context: Context,
        settings: &Settings,
        agent: &AgentSettings,
        reader: &Reader,
        files: [&IntentFile; 2],
    ) -> Result<Arc<Selection>, WouldBlock> {
        let key = SelectionKey {
            agent: context.turn.agent.clone(),
            reader: reader.clone(),
        };
        let serials = [settings.serial, files[0].serial, files[1].serial];
        if let Some(kept) = self.0.lock().get(&key)
            && kept.serials == serials
            && kept.valid.contains(&context.clock.now)
        {
            return Ok(kept.clone());
        }
        // Without either file, as for most users, there is nothing to go through.
        if files.iter().any(|file| !file.text.is_empty()) {
            event_loop::may_block()?;
        }
        let selection = Arc::new(select(context, settings, agent, reader, files, serials));
        self.0.lock().insert(key, selection.clone());
        Ok(selection)
    }
}

fn select(
    context: Context,
    settings: &Settings,
    agent: &AgentSettings,
    reader: &Reader,
    files: [&IntentFile; 2],
    serials: [u64; 3],
) -> Selection {
    let now = context.clock.now;
    let all = || files.into_iter().flat_map(IntentFile::intents);
    let (actions, watches, left_out) = for_agent(files[0], agent, reader, settings, now);
    let mut sent = sent_to_chat(all(), context, settings);
    let undelivered = all().filter(|intent| intent.is_undelivered());
    let mut failures =
        Vec::from_iter(undelivered.filter(|it| reader.is_operator() || reader.has_made(it)));
    // The newest come first where a cut would otherwise hide what just happened.
    for intents in [&mut failures, &mut sent] {
        intents.sort_by_key(|intent| Reverse(intent.changed_at));
    }

    let expiries = watches.iter().filter_map(|intent| match intent.expiry {
        Expiry::At(end) => Some(end),
        _ => None,
    });
    let window_ends = sent
        .iter()
        .filter_map(|intent| shown_until(intent, settings));
    let expired = ExpiryNotices::new(all(), reader, context.clock);
    let next_change = expiries
        .chain(window_ends)
        .chain(expired.next_at)
        .min()
        .unwrap_or(Timestamp::MAX);

    let list = |intents: &[&Intent], line: &dyn Fn(&Intent) -> String| {
        let lines = intents
            .iter()
            .map(|intent| format!("- [{}] {}", intent.label(), line(intent)));
        LineList::new(intents.len(), lines, settings.max_chars)
    };
    Selection {
        actions: list(&actions, &|intent| lines::action(intent, reader)),
        failures: list(&failures, &|intent| lines::failure(intent, reader)),
        sent: list(&sent, &|intent| lines::sent(intent, reader, context.clock)),
        watches: list(&watches, &|intent| {
            lines::watch(intent, reader, context.clock)
        }),
        expired,
        left_out,
        serials,
        valid: now..next_change,
    }
}

/// The intents that `agent` acts on, those that it watches for, and a count of the rest.
fn for_agent<'a>(
    pending: &'a IntentFile,
    agent: &AgentSettings,
    reader: &Reader,
    settings: &Settings,
    now: Timestamp,
) -> (Vec<&'a Intent>, Vec<&'a Intent>, LeftOutIntents) {
    let mut actions = Vec::new();
    let mut watches = Vec::new();
    let mut left_out = LeftOutIntents::default();
    for intent in pending.intents() {
        let is_task_for_chat =
            intent.status == Status::Triggered && !intent.notifies && reader.is_addressee(intent);
        if !reader.may_work_on(intent, settings) && !is_task_for_chat {
            left_out.of_other_chats += usize::from(!intent.status.is_closed());
            continue;
        }
        match intent.status_at(now) {
            Status::Triggered if intent.notifies && intent.is_undelivered() => {}
            Status::Triggered | Status::Sending if agent.acts_for.contains(&intent.agent) => {
                actions.push(intent);
            }
            Status::Triggered if !intent.notifies => left_out.for_others += 1,
            Status::Pending if agent.watches.contains(&intent.kind) => watches.push(intent),
            Status::Pending => left_out.unwatched += 1,
            Status::Expired => left_out.expired += 1,
            _ => {}
        }
    }
    (actions, watches, left_out)
}

/// The notifications that the turn's chat has lately been sent.
fn sent_to_chat<'a>(
    intents: impl Iterator<Item = &'a Intent>,
    context: Context,
    settings: &Settings,
) -> Vec<&'a Intent> {
    let Some(chat) = context.turn.chat() else {
        return Vec::new();
    };
    let is_recent =
        |intent| shown_until(intent, settings).is_some_and(|end| end > context.clock.now);
    // A busy chat has the same few ids over and over, and parsing each again would be most of the
    // work.
    let mut is_this_chat = HashMap::default();
    let mut sent = Vec::new();
    for intent in intents {
        if let Some(to) = &intent.sent_to
            && intent.status == Status::Completed
            && is_recent(intent)
            && *is_this_chat.entry(to).or_insert_with(|| is_chat(to, chat))
        {
            sent.push(intent);
        }
    }
    sent
}

/// When a sent notification leaves `recentActivityWindowMs`.
fn shown_until(intent: &Intent, settings: &Settings) -> Option<Timestamp> {
    intent.changed_at?.checked_add(settings.window).ok()
}
