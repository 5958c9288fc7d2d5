//! What a turn is told: a crash, an unfinished checkpoint, a recap, and the memories that its
//! message calls up.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;

use super::checkpoint::Flag;
use super::conversation::{Conversation, Line, Party, Reset, Role, Scope, Sight};
use super::event::Cause;
use super::render::Writer;
use super::runs::Run;
use super::vault::{self, NoVault};
use super::{Continuity, Settings, Site, handoff};
use crate::briefing::{self, Briefing};
use crate::identity::Identity;
use crate::recall::{Limits, Memory, Reader, SearchOutcome, VaultIndex};
use crate::turn::{Audience, Context, Doubt, HOOKS_ALONE};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Part;
use crate::{disk, hidden};

const INDEX_WAIT: Duration = Duration::from_millis(500);
/// Enough for a built index to take in an edit.
const LEAST_INDEX_WAIT: Duration = Duration::from_millis(20);
/// A model that has asked for a search is waiting for nothing else.
const ASKED_INDEX_WAIT: Duration = Duration::from_secs(10);
/// A dry run names what is hidden in this many notes, and counts the others.
const MAX_EXPLAINED_NOTES: usize = 20;
/// A dry run stands for a gateway whose index is long since built.
const DRY_INDEX_WAIT: Duration = Duration::from_secs(600);
/// For how long a crash is news to somebody who was not talking to the agent before it.
const NEWS: SignedDuration = SignedDuration::from_hours(24);
const PART: Part = Part::Continuity;

/// What continuity needs to know of profiles. Only `profile_paths` is ever asked on the event loop.
pub trait Surroundings {
    /// The contact and room folders and their templates, which are never recalled.
    fn profile_paths(&self) -> Vec<PathBuf>;
    /// Every id of the person or the room that is the turn's audience, the turn's own first.
    fn audience_ids(&self) -> Vec<Identity>;
}

/// What takes the text to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    Prompt,
    /// Only where the plugin does not see turns.
    Bootstrap,
    /// ClawVault's `session:start`. No run follows that we could see finish, so it uses nothing up.
    SessionStart,
}

impl Continuity {
    pub fn brief(
        &self,
        call: Context,
        settings: &Settings,
        carrier: Carrier,
        message: Option<&str>,
        around: &dyn Surroundings,
        briefing: &mut Briefing,
    ) -> Result<(), WouldBlock> {
        if !settings.enabled || settings.max_results == 0 {
            self.indexes.close(&call.config.places.state, &[]);
        }
        if !settings.enabled {
            briefing.skip(
                PART,
                "recaps, notices and memories",
                "hooks.internal.entries.clawvault.enabled is false",
            );
            return Ok(());
        }
        let site = self.site(&call.config.places);
        let sight = if carrier == Carrier::Prompt {
            Sight::Full
        } else {
            Sight::Blind
        };
        let scope = Scope {
            key: call.turn.key.clone(),
            party: Party::of(call.turn, call.config, sight),
        };
        let heard = (carrier == Carrier::Bootstrap)
            .then(|| site.runs.lock().heard(&scope))
            .flatten();
        let message = message.or(heard.as_ref().map(|heard| heard.question.as_str()));
        let vault = vault::find(settings, &call.turn.workspace);
        if carrier == Carrier::SessionStart {
            event_loop::may_block()?;
            self.log
                .info("Fetching session recap for context restoration");
            message.inspect(|_| {
                self.log
                    .info("Fetching vault memories for session start prompt")
            });
        }
        let memories = self.memories(call, settings, &vault, message, around, briefing)?;
        let mut run = Run::new(scope, vault.ok());
        let recapped = self.past(&site, call, settings, carrier, &mut run, briefing)?;
        if !memories.is_empty() {
            briefing.add(
                Writer {
                    settings,
                    clock: call.clock,
                }
                .memories(&memories),
            );
        }
        if recapped > 0 || (carrier == Carrier::SessionStart && !memories.is_empty()) {
            self.log.info(format_args!(
                "Injected session context ({recapped} recap, {} memories)",
                memories.len()
            ));
        }
        if !call.may_write() || !call.turn.attended {
            return Ok(());
        }
        match carrier {
            Carrier::Prompt => {
                let id = call.turn.run_id.as_deref();
                let speaker = call.turn.speaker.as_ref();
                run.request = message.and_then(|words| {
                    Line::new(call.clock.now, Role::Request, speaker, words, settings)
                });
                self.change(&site, call, settings, &run.scope, |conversation| {
                    conversation.count_turn(id, settings);
                    run.request
                        .iter()
                        .for_each(|line| conversation.ask(line.clone(), id));
                });
                site.runs.lock().begin(call, run);
            }
            Carrier::Bootstrap => {
                // Heartbeats have a bootstrap too, so it is a person's message that makes one a
                // turn.
                if let Some(heard) = heard {
                    self.change(&site, call, settings, &run.scope, |conversation| {
                        conversation.count_turn(Some(&heard.id), settings);
                        conversation.set_running(None, true);
                    });
                }
                site.runs.lock().begin_unseen(run);
            }
            Carrier::SessionStart => {}
        }
        Ok(())
    }

    /// Searches the turn's vault for its audience. `None` if the audience is unknown or the index
    /// is not ready.
    pub fn search(
        &self,
        call: Context,
        settings: &Settings,
        vault: &Path,
        message: &str,
        around: &dyn Surroundings,
    ) -> Option<Vec<Memory>> {
        let limits = Limits {
            results: settings.max_results,
            snippet_chars: settings.snippet_chars,
        };
        // Time spent queued behind other turns counts, or each would wait for all before it.
        let wait = INDEX_WAIT
            .saturating_sub(call.clock.age())
            .max(LEAST_INDEX_WAIT);
        self.search_within(call, vault, message, limits, wait, around)
    }

    /// Searches any folder of notes for the turn's audience, whatever continuity's settings say.
    /// It blocks, so it belongs on a worker. `None` if the audience is unknown, or if the folder's
    /// index is still not ready after a long wait.
    pub fn search_folder(
        &self,
        call: Context,
        folder: &Path,
        question: &str,
        limits: Limits,
        around: &dyn Surroundings,
    ) -> Option<Vec<Memory>> {
        self.search_within(call, folder, question, limits, ASKED_INDEX_WAIT, around)
    }

    fn search_within(
        &self,
        call: Context,
        folder: &Path,
        message: &str,
        limits: Limits,
        wait: Duration,
        around: &dyn Surroundings,
    ) -> Option<Vec<Memory>> {
        let ids = around.audience_ids();
        let reader = Reader::of(&call.turn.audience, &ids)?;
        let recall = self.index(call, folder, around);
        let question = briefing::without_blocks(message);
        let wait = if call.dry_run { DRY_INDEX_WAIT } else { wait };
        match recall.search(question.trim_start(), reader, limits, call.clock, wait) {
            SearchOutcome::Found(memories) => Some(memories),
            SearchOutcome::NotReady => None,
        }
    }

    /// The index of `folder`, which is begun if there is none.
    pub(super) fn index(
        &self,
        call: Context,
        folder: &Path,
        around: &dyn Surroundings,
    ) -> Arc<VaultIndex> {
        self.indexes
            .get(call.config, folder, around.profile_paths(), &self.log)
    }

    /// Says what is hidden in the notes that are shared with the turn's audience.
    fn explain_hidden(
        &self,
        call: Context,
        vault: &Path,
        around: &dyn Surroundings,
        briefing: &mut Briefing,
    ) {
        let ids = around.audience_ids();
        let reader = Reader::of(&call.turn.audience, &ids);
        let notes = reader.map(|reader| self.index(call, vault, around).hidden_from(reader));
        let notes = notes.unwrap_or_default();
        for (name, stretches) in notes.iter().take(MAX_EXPLAINED_NOTES) {
            for (what, reason) in hidden::describe(disk::join(vault, name).display(), stretches) {
                briefing.skip(PART, what, reason);
            }
        }
        if notes.len() > MAX_EXPLAINED_NOTES {
            let rest = notes.len() - MAX_EXPLAINED_NOTES;
            let what = format_args!("hidden text in {rest} more shared notes");
            briefing.skip(PART, what, "only the operator sees it");
        }
    }

    fn memories(
        &self,
        call: Context,
        settings: &Settings,
        vault: &Result<PathBuf, NoVault>,
        message: Option<&str>,
        around: &dyn Surroundings,
        briefing: &mut Briefing,
    ) -> Result<Vec<Memory>, WouldBlock> {
        const WHAT: &str = "vault notes";
        match (
            vault,
            &call.turn.audience,
            message.filter(|message| !message.trim().is_empty()),
        ) {
            (Err(why), ..) => {
                self.log.warn_once(why);
                briefing.skip(PART, WHAT, why);
            }
            _ if settings.max_results == 0 => briefing.skip(PART, WHAT, "maxContextResults is 0"),
            (_, Audience::Unknown(doubt @ Doubt::Subagent), _) => briefing.skip(PART, WHAT, doubt),
            (_, Audience::Unknown(doubt), _) => briefing.withhold(PART, WHAT, doubt),
            (Ok(vault), _, None) => {
                if !call.dry_run {
                    self.index(call, vault, around);
                }
                briefing.skip(PART, WHAT, "there is no message to search with");
            }
            (Ok(vault), audience, Some(message)) => {
                event_loop::may_block()?;
                if *audience != Audience::Operator {
                    let reason = "people other than owners, and rooms, get only notes whose `audience:` names them or \
                        is `all`; commands.ownerAllowFrom lists the owners";
                    briefing.withhold(PART, "the operator's notes and checkpoints", reason);
                }
                let found = self.search(call, settings, vault, message, around);
                if call.dry_run && *audience != Audience::Operator {
                    self.explain_hidden(call, vault, around, briefing);
                }
                match found {
                    Some(memories) if memories.is_empty() => {
                        briefing.skip(PART, WHAT, "none bears on the message")
                    }
                    Some(memories) => return Ok(memories),
                    None => briefing.withhold(
                        PART,
                        WHAT,
                        "the vault was still being indexed; later turns have them",
                    ),
                }
            }
        }
        Ok(Vec::new())
    }

    /// Adds the notices and the recap, and notes in `run` what it carries. Returns how many
    /// messages are recapped.
    fn past(
        &self,
        site: &Site,
        call: Context,
        settings: &Settings,
        carrier: Carrier,
        run: &mut Run,
        briefing: &mut Briefing,
    ) -> Result<usize, WouldBlock> {
        if call.turn.incognito || !call.turn.attended {
            let reason = if call.turn.incognito {
                "the thread is incognito"
            } else {
                "they wait for a person's turn"
            };
            briefing.skip(PART, "the recap and notices", reason);
            return Ok(0);
        }
        let Scope { key, party } = &run.scope;
        let crash = self.find_crash(site, call)?;
        let reset = self.resets.get(&site.reset_path(key));
        let stored = self.conversations.get(&run.scope.path(&site.recaps));
        let mut conversation = Conversation::of(&run.scope, stored.as_deref());
        conversation.catch_up(crash.as_deref(), reset.as_deref());
        let heard = (carrier == Carrier::Bootstrap)
            .then(|| site.runs.lock().heard(&run.scope))
            .flatten();
        if carrier == Carrier::SessionStart {
            conversation.catch_up(
                None,
                Some(&Reset {
                    at: call.clock.now,
                    cause: Cause::SessionStart,
                }),
            );
        }
        conversation.trim(call.clock.now, settings);

        let is_operator = call.turn.audience == Audience::Operator;
        let crash = crash.filter(|crash| {
            let is_news = call.clock.now.duration_since(crash.before) < NEWS;
            let was_active = conversation
                .lines
                .iter()
                .any(|line| line.at <= crash.before);
            conversation.crash_told != Some(crash.before) && (is_news || is_operator || was_active)
        });
        run.flag = run
            .vault
            .as_deref()
            .filter(|_| is_operator)
            .and_then(Flag::of);
        let flag = run
            .flag
            .as_ref()
            .filter(|flag| conversation.flag_known != Some(flag.raised()));
        let id = heard
            .as_ref()
            .map(|heard| heard.id.as_str())
            .or(call.turn.run_id.as_deref());
        let recap = conversation.recap_for(id, settings);
        if crash.is_some() || flag.is_some() || recap.is_some() {
            // Files are read below, and so is the time zone.
            event_loop::may_block()?;
        }

        let writer = Writer {
            settings,
            clock: call.clock,
        };
        let noticed: &[Line] = if crash.is_some() {
            &conversation.lines
        } else {
            &[]
        };
        briefing.sections.extend(
            crash
                .as_ref()
                .map(|crash| writer.crash(crash, party, noticed)),
        );
        if let Some(vault) = run.vault.as_deref().filter(|_| is_operator) {
            self.recovery(call, settings, vault, flag, crash.is_some(), briefing);
        }
        (run.crash, run.carries_flag) = (crash.map(|crash| crash.before), flag.is_some());
        let Some(recap) = recap else {
            no_recap(
                call,
                settings,
                carrier,
                reset.is_some() && *party == Party::Anyone,
                briefing,
            );
            return Ok(0);
        };
        let unsaid = recap
            .lines
            .iter()
            .filter(|line| !noticed.iter().any(|said| said.is_same(line)));
        let lines: Vec<_> = unsaid.cloned().collect();
        briefing
            .sections
            .extend((!lines.is_empty()).then(|| writer.recap(&recap.reset, party, &lines)));
        Ok(lines.len())
    }

    /// What ClawVault itself kept, which is for the operator alone.
    pub(super) fn recovery(
        &self,
        call: Context,
        settings: &Settings,
        vault: &Path,
        flag: Option<&Flag>,
        has_crashed: bool,
        briefing: &mut Briefing,
    ) {
        if flag.is_none() && !has_crashed {
            return;
        }
        let writer = Writer {
            settings,
            clock: call.clock,
        };
        briefing.sections.extend(
            flag.map(|flag| writer.checkpoint(flag.checkpoint(call.clock, &self.log).as_ref())),
        );
        briefing
            .sections
            .extend(handoff::newest(vault, &self.log).map(|handoff| writer.handoff(&handoff)));
        briefing
            .sections
            .extend(settings.has_cli().then(|| writer.wake()));
    }
}

/// `is_withheld` is set if the conversation was reset and nobody in it is proven.
fn no_recap(
    call: Context,
    settings: &Settings,
    carrier: Carrier,
    is_withheld: bool,
    briefing: &mut Briefing,
) {
    const WHAT: &str = "the recap";
    match (is_withheld, carrier) {
        _ if settings.max_messages == 0 => briefing.skip(PART, WHAT, "maxRecapMessages is 0"),
        (false, _) => briefing.skip(
            PART,
            WHAT,
            "none is due: it follows a reset or compaction, for recapTurns turns",
        ),
        (true, Carrier::Prompt) => briefing.withhold(
            PART,
            WHAT,
            format_args!("the audience is {}", call.turn.audience),
        ),
        (true, _) => briefing.withhold(PART, WHAT, HOOKS_ALONE),
    }
}
