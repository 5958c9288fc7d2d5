//! `/new`, `/reset`, automatic resets and compaction: arms the recaps of a session key, and writes
//! a checkpoint.

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::checkpoint::{self, Fresh};
use super::conversation::{Conversation, KEEP, Line, Party, Reset, Role, Scope, Sight};
use super::event::{Cause, Details, Route};
use super::{Continuity, Settings, Site, transcript, vault};
use crate::disk;
use crate::turn::{Audience, Context};

/// The host's two events for one reset are no further apart than this.
const ECHO: SignedDuration = SignedDuration::from_secs(30);
const REQUESTS_IN_CHECKPOINT: usize = 3;

/// For each session key, the reset whose second event is still to come, and the time of the reset
/// before it.
pub(super) type Echoes = HashMap<String, (Route, Reset, Option<Timestamp>)>;

/// A reset that has been noted, and whose checkpoint is still to be written.
pub struct Noted {
    cause: Cause,
    /// Messages up to this time belong to an earlier session.
    since: Option<Timestamp>,
    is_echo: bool,
}

impl Continuity {
    /// Takes effect at once, because the turn after an automatic reset does not wait for us.
    pub fn note_reset(&self, call: Context, cause: Cause, route: Route) -> Noted {
        let site = self.site(&call.config.places);
        let key = &call.turn.key;
        let now = call.clock.now;
        let mut echoes = site.echoes.lock();
        echoes.retain(|_, (_, reset, _)| now.duration_since(reset.at).abs() < ECHO);
        let echoed = echoes
            .remove(key)
            .filter(|(first, reset, _)| *first != route && reset.cause == cause);
        if let Some((.., since)) = echoed {
            return Noted {
                cause,
                since,
                is_echo: true,
            };
        }
        let reset = Reset { at: now, cause };
        let mut since = None;
        self.resets.update(&site.reset_path(key), |last| {
            // A reset that lies ahead means that the clock has moved back, and would hide all that
            // was said since.
            since = last.map(|last| last.at).filter(|at| *at <= now);
            Some(reset.clone())
        });
        echoes.insert(key.clone(), (route, reset, since));
        Noted {
            cause,
            since,
            is_echo: false,
        }
    }

    /// It waits for the disk.
    pub fn save_reset(&self, call: Context, settings: &Settings, noted: &Noted, details: &Details) {
        let site = self.site(&call.config.places);
        let known = self.operators_requests(&site, call, settings, noted.since);
        self.adopt(&site, call, settings, details);
        self.flush();
        let requests = self.operators_requests(&site, call, settings, noted.since);
        if noted.is_echo && (requests.is_empty() || !known.is_empty()) {
            return;
        }
        let vault = match vault::find(settings, &call.turn.workspace) {
            Ok(vault) => vault,
            Err(why) => return self.log.warn_once(why),
        };
        // Small talk is left out, unless it is all that there was.
        let has_substance = requests.iter().any(|request| says_something(request));
        let mut kept: Vec<_> = requests
            .into_iter()
            .filter(|request| !has_substance || says_something(request))
            .collect();
        kept.drain(..kept.len().saturating_sub(REQUESTS_IN_CHECKPOINT));
        let fresh = Fresh {
            working_on: (!kept.is_empty()).then(|| kept.join(" | ")),
            session_id: details.session_id.as_deref(),
            session_key: &call.turn.key,
            model: details.model.as_deref().or(settings.model.as_deref()),
            token_estimate: details.token_estimate.or(settings.token_estimate),
            reason: noted.cause,
            source: details.source.as_deref().unwrap_or("gateway"),
            has_substance,
        };
        match checkpoint::write(&vault, &fresh, call.clock, &self.log) {
            Ok(()) => self
                .log
                .info(format_args!("Auto-checkpoint created on {}", noted.cause)),
            Err(error) => self
                .log
                .warn_once(format_args!("Auto-checkpoint failed: {error}")),
        }
    }

    /// What one operator asked for in the session that ended: the one who reset it, or else the
    /// latest to write.
    fn operators_requests(
        &self,
        site: &Site,
        call: Context,
        settings: &Settings,
        since: Option<Timestamp>,
    ) -> Vec<String> {
        let requests = |party: Party| {
            let scope = Scope {
                key: call.turn.key.clone(),
                party,
            };
            let stored = self.conversations.get(&scope.path(&site.recaps));
            let mut conversation = Conversation::of(&scope, stored.as_deref());
            conversation.trim(call.clock.now, settings);
            let lines = conversation.lines.iter().chain(conversation.pending_line());
            let lines: Vec<Line> = lines
                .filter(|line| line.role != Role::Reply && Some(line.at) > since)
                .cloned()
                .collect();
            (!lines.is_empty()).then_some(lines)
        };
        let own = call
            .turn
            .speaker
            .as_ref()
            .filter(|_| call.turn.audience == Audience::Operator)
            .map(Party::person);
        let latest = || {
            let owners = call.config.household.owners().concat();
            let parties = owners.iter().map(Party::person).chain([Party::Operator]);
            parties
                .filter_map(requests)
                .max_by_key(|lines| lines.last().map(|line| line.at))
        };
        own.and_then(requests)
            .or_else(latest)
            .into_iter()
            .flatten()
            .map(|line| line.text)
            .collect()
    }

    /// Takes from the host's transcript the conversations that we never saw, such as those from
    /// before we were installed.
    fn adopt(&self, site: &Site, call: Context, settings: &Settings, details: &Details) {
        // The transcript still holds the words of whoever was forgotten.
        let forgotten = disk::modified(&site.forgotten);
        let mut messages = details.messages.clone();
        if messages.is_empty()
            && forgotten.is_none_or(|at| call.clock.now.duration_since(at) > KEEP)
        {
            // With no senders in it, only a room's or a lone person's key can say whose it is.
            let is_one_party = Party::of(call.turn, call.config, Sight::Blind) != Party::Anyone;
            messages.extend(
                details
                    .excerpt
                    .iter()
                    .filter(|_| is_one_party)
                    .flat_map(|text| transcript::read_excerpt(text)),
            );
        }
        let mut parties: HashMap<Party, Vec<Line>> = HashMap::default();
        for (party, line) in transcript::of_session(call, settings, &messages) {
            parties
                .entry(party)
                .or_default()
                .extend((Some(line.at) > forgotten).then_some(line));
        }
        for (party, lines) in parties {
            let scope = Scope {
                key: call.turn.key.clone(),
                party,
            };
            self.conversations
                .update(&scope.path(&site.recaps), |stored| {
                    let known = Conversation::of(&scope, stored);
                    let is_new = known.all_lines().next().is_none();
                    let mut conversation = Conversation {
                        lines,
                        recap: None,
                        ..known
                    };
                    conversation.trim(call.clock.now, settings);
                    (is_new && !conversation.lines.is_empty()).then_some(conversation)
                });
        }
    }
}

/// More than "hi" or "ok, thanks". Chinese and Japanese have no spaces, and take three bytes a
/// character.
fn says_something(request: &str) -> bool {
    request.split(' ').count() >= 3 || request.len() >= 16
}
