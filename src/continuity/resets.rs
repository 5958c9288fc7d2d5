//! `/new`, `/reset`, automatic resets and compaction: arms the recaps of a session key, and writes
//! a checkpoint.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use super::context::ContinuityContext;
use super::conversation::{Conversation, ConversationId, KEEP, Party, Reset, Role, StoredMessage};
use super::event::{Details, ResetCause, ResetSource};
use super::{forgotten, transcript};
use crate::disk;
use crate::util::event_loop;
use crate::vault::NoVault;
use crate::vault::checkpoint::{self, NewCheckpoint};

/// The host's two events for one reset are no further apart than this.
const MAX_GAP: SignedDuration = SignedDuration::from_secs(30);
const REQUESTS_IN_CHECKPOINT: usize = 3;

/// For each session key, the reset whose second event is still to come.
#[derive(Default)]
pub struct ResetDedup(Mutex<HashMap<String, (ResetSource, PendingReset)>>);

/// A reset that has been noted, and whose checkpoint is still to be written.
#[derive(Clone)]
pub struct PendingReset {
    reset: Reset,
    /// When the session that it ends began. It is set once the last reset's file has been read.
    since: Arc<OnceLock<Timestamp>>,
    is_second_event: bool,
}

impl ResetDedup {
    /// Takes effect at once, because the turn after an automatic reset does not wait for us.
    pub fn note(
        &self,
        context: ContinuityContext,
        cause: ResetCause,
        source: ResetSource,
    ) -> PendingReset {
        let key = &context.turn.key;
        let now = context.clock.now;
        let mut waiting = self.0.lock();
        waiting.retain(|_, (_, first)| now.duration_since(first.reset.at).abs() < MAX_GAP);
        if let Some((first_source, first)) = waiting.remove(key)
            && first_source != source
            && first.reset.cause == cause
        {
            return PendingReset {
                is_second_event: true,
                ..first
            };
        }
        let pending = PendingReset {
            reset: Reset { at: now, cause },
            since: Arc::default(),
            is_second_event: false,
        };
        let PendingReset { reset, since, .. } = pending.clone();
        context
            .store
            .resets
            .update(&context.dir.reset_path(key), move |last| {
                // A reset that lies ahead means that the clock has moved back, and would hide all
                // that was said since.
                if let Some(last) = last.filter(|last| last.at <= now) {
                    since.get_or_init(|| last.at);
                }
                Some(reset)
            });
        waiting.insert(key.clone(), (source, pending.clone()));
        pending
    }
}

impl PendingReset {
    /// It waits for the disk.
    pub fn save(
        &self,
        context: ContinuityContext,
        details: &Details,
        vault: &Result<PathBuf, NoVault>,
    ) {
        let store = context.store;
        // Reading the record sets `since`, if the event loop could not.
        event_loop::never(|| store.resets.get(&context.dir.reset_path(&context.turn.key)));
        let since = self.since.get().copied();
        let known = operators_requests(context, since);
        adopt(context, details);
        store.flush();
        let requests = operators_requests(context, since);
        let has_learned_requests = known.is_empty() && !requests.is_empty();
        if self.is_second_event && !has_learned_requests {
            return;
        }
        match vault {
            Ok(vault) => write_checkpoint(context, vault, self.reset.cause, requests, details),
            // Most households have no use for a vault.
            Err(NoVault::NotFound { .. }) => {}
            Err(why) => store.log.warn_once(why),
        }
    }
}

fn write_checkpoint(
    context: ContinuityContext,
    vault: &Path,
    cause: ResetCause,
    requests: Vec<StoredMessage>,
    details: &Details,
) {
    let settings = context.settings;
    let log = &context.store.log;
    let asked_by = requests.last().and_then(|request| request.person.clone());
    let mut requests = Vec::from_iter(requests.into_iter().map(|request| request.text));
    // Small talk is left out, unless it is all that there was.
    let has_substance = requests.iter().any(|request| says_something(request));
    requests.retain(|request| !has_substance || says_something(request));
    requests.drain(..requests.len().saturating_sub(REQUESTS_IN_CHECKPOINT));
    let new = NewCheckpoint {
        working_on: (!requests.is_empty()).then(|| requests.join(" | ")),
        asked_by,
        session_id: details.session_id.as_deref(),
        session_key: &context.turn.key,
        model: details.model.as_deref().or(settings.model.as_deref()),
        token_estimate: details.token_estimate.or(settings.token_estimate),
        reason: serde_json::json!(cause),
        source: details.source.as_deref().unwrap_or("gateway"),
        has_substance,
    };
    match checkpoint::write(vault, &new, context.clock, log) {
        Ok(()) => log.info(format_args!("Auto-checkpoint created on {cause}")),
        Err(error) => log.warn_once(format_args!("Auto-checkpoint failed: {error}")),
    }
}

/// What one operator asked for in the session that ended: the one who reset it, or else the latest
/// to write.
fn operators_requests(context: ContinuityContext, since: Option<Timestamp>) -> Vec<StoredMessage> {
    let turn = context.turn;
    let mut requests = match turn.speaker.as_ref().filter(|_| turn.is_operator()) {
        Some(speaker) => requests_of(context, Party::person(speaker), since),
        None => Vec::new(),
    };
    if requests.is_empty() {
        let owners = context.owner_ids();
        let parties = owners.iter().map(Party::person).chain([Party::Operator]);
        requests = parties
            .map(|party| requests_of(context, party, since))
            .max_by_key(|requests| requests.last().map(|request| request.at))
            .unwrap_or_default();
    }
    requests
}

fn requests_of(
    context: ContinuityContext,
    party: Party,
    since: Option<Timestamp>,
) -> Vec<StoredMessage> {
    let id = ConversationId::new(context.turn, party);
    let mut conversation = event_loop::never(|| context.conversation(&id));
    conversation.trim(context.clock.now, context.settings.max_messages);
    let lines = conversation.lines.iter().chain(conversation.pending_line());
    lines
        .filter(|line| line.role != Role::Reply && Some(line.at) > since)
        .cloned()
        .collect()
}

/// Takes from the host's transcript the conversations that we never saw, such as those from before
/// we were installed.
fn adopt(context: ContinuityContext, details: &Details) {
    let now = context.clock.now;
    let max_messages = context.settings.max_messages;
    let all_forgotten = disk::modified(&context.dir.all_forgotten);
    let mut messages = details.messages.clone();
    if let Some(excerpt) = &details.excerpt
        && messages.is_empty()
        && all_forgotten.is_none_or(|at| now.duration_since(at) > KEEP)
        // With no senders in it, only a room's or a lone person's key can say whose it is.
        && Party::proven(context.turn, context.config) != Party::Anyone
    {
        messages = transcript::read_excerpt(excerpt);
    }
    let mut parties: HashMap<Party, Vec<StoredMessage>> = HashMap::default();
    for (party, line) in transcript::of_session(context.call, context.settings, &messages) {
        if Some(line.at) > all_forgotten {
            parties.entry(party).or_default().push(line);
        }
    }
    for (party, mut lines) in parties {
        let id = ConversationId::new(context.turn, party);
        // The transcript still holds the words of whoever was forgotten.
        let gone = forgotten::lines(&context.dir.folder, &id, lines.iter(), Some(now));
        lines.retain(|line| !gone.contains(line));
        let path = id.path(&context.dir.recaps);
        context.store.conversations.update(&path, move |stored| {
            let known = Conversation::of(&id, stored);
            let is_new = known.all_lines().next().is_none();
            let mut conversation = Conversation {
                lines,
                recap: None,
                ..known
            };
            conversation.trim(now, max_messages);
            (is_new && !conversation.lines.is_empty()).then_some(conversation)
        });
    }
}

/// More than "hi" or "ok, thanks". Chinese and Japanese have no spaces, and take three bytes a
/// character.
fn says_something(request: &str) -> bool {
    request.split(' ').count() >= 3 || request.len() >= 16
}
