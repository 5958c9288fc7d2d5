//! What a turn is told: a crash, an unfinished checkpoint and a recap. Gathering that uses nothing
//! up. The notices are cleared only once the turn has finished.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::context::{ContinuityContext, Interruptions};
use super::conversation::{Conversation, ConversationId, Party, Reset, StoredMessage};
use super::crash::Crash;
use super::render::Renderer;
use crate::briefing::{Briefing, Section};
use crate::turn::{Audience, Doubt};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::Part;
use crate::vault::checkpoint::Flag;
use crate::vault::handoff;

/// For how long a crash is news to somebody who was not talking to the agent before it.
const NEWS: SignedDuration = SignedDuration::from_hours(24);
const PART: Part = Part::Continuity;

/// Whom a briefing is for, as far as the event that asks for it can tell.
pub struct Recipient<'a> {
    pub party: Party,
    /// The host can build one run's prompt more than once.
    pub run_id: Option<&'a str>,
    pub vault: Option<PathBuf>,
    /// A reset that counts for this briefing alone.
    pub unstored_reset: Option<Reset>,
    /// Why a recap is withheld if `party` proves nobody.
    pub why_unproven: &'a dyn Display,
}

/// What a turn was told.
pub struct BriefedTurn {
    pub(super) id: ConversationId,
    /// As they were when it was briefed.
    pub(super) interruptions: Interruptions,
    vault: Option<PathBuf>,
    /// The crash that it tells of.
    crash: Option<Timestamp>,
    /// ClawVault's flag as the operator's turn found it.
    flag: Option<Flag>,
    carries_flag: bool,
    /// How many messages its recap has.
    pub recapped: usize,
}

/// Adds the notices and the recap. `None` for a turn that gets neither, and is not followed.
pub fn gather(
    context: ContinuityContext,
    recipient: Recipient,
    briefing: &mut Briefing,
) -> Result<Option<BriefedTurn>, WouldBlock> {
    let turn = context.turn;
    if turn.incognito || !turn.attended {
        let reason = if turn.incognito {
            "the thread is incognito"
        } else {
            "they wait for a person's turn"
        };
        briefing.skip(PART, "the recap and notices", reason);
        return Ok(None);
    }
    let unrecorded_crash = context.crash_state.look_once(context.call)?;
    let mut interruptions = context.interruptions()?;
    interruptions.crash = unrecorded_crash.map(Arc::new).or(interruptions.crash);
    let Interruptions { crash, reset } = &interruptions;

    let id = ConversationId::new(turn, recipient.party);
    let mut conversation = context.conversation(&id)?;
    conversation.catch_up(crash.as_deref(), reset.as_deref());
    conversation.catch_up(None, recipient.unstored_reset.as_ref());
    conversation.trim(context.clock.now, context.settings.max_messages);

    let crash = crash
        .as_deref()
        .filter(|crash| is_owed(context, &conversation, crash));
    let operators_vault = recipient.vault.as_deref().filter(|_| turn.is_operator());
    let flag = operators_vault.and_then(Flag::of);
    let new_flag = flag
        .as_ref()
        .filter(|flag| conversation.flag_known != Some(flag.raised()));
    let recap = conversation.recap_for(recipient.run_id, context.settings);
    if crash.is_some() || new_flag.is_some() || recap.is_some() {
        // Files are read below, and so is the time zone.
        event_loop::may_block()?;
    }

    let renderer = Renderer::new(context.settings, context.clock);
    let mut in_notice: &[StoredMessage] = &[];
    if let Some(crash) = crash {
        in_notice = &conversation.lines;
        briefing.add(renderer.crash(crash, &id.party, in_notice));
    }
    if let Some(vault) = operators_vault {
        briefing
            .sections
            .extend(recovery(context, vault, new_flag, crash.is_some()));
    }
    let mut recapped = Vec::new();
    if let Some(recap) = recap {
        recapped.clone_from(&recap.lines);
        recapped.retain(|line| !in_notice.iter().any(|said| said.is_same(line)));
        if !recapped.is_empty() {
            briefing.add(renderer.recap(&recap.reset, &id.party, &recapped));
        }
    } else if context.settings.max_messages == 0 {
        briefing.skip(PART, "the recap", "maxRecapMessages is 0");
    } else if reset.is_some() && id.party == Party::Anyone {
        match context.turn.audience {
            // The engine logs the doubt. Hooks never have a sender, which has advice of its own.
            Audience::Unknown(doubt) if doubt != Doubt::NoSender => {
                briefing.skip(PART, "the recap", doubt);
            }
            _ => briefing.withhold(PART, "the recap", recipient.why_unproven),
        }
    } else {
        let reason = "none is due: it follows a reset or compaction, for recapTurns turns";
        briefing.skip(PART, "the recap", reason);
    }
    Ok(Some(BriefedTurn {
        crash: crash.map(|crash| crash.before),
        carries_flag: new_flag.is_some(),
        recapped: recapped.len(),
        vault: recipient.vault,
        id,
        interruptions,
        flag,
    }))
}

/// Whether the conversation has yet to be told of `crash`, and would care.
fn is_owed(context: ContinuityContext, conversation: &Conversation, crash: &Crash) -> bool {
    let is_news = context.clock.now.duration_since(crash.before) < NEWS;
    let was_active = conversation
        .lines
        .iter()
        .any(|line| line.at <= crash.before);
    conversation.crash_told != Some(crash.before)
        && (is_news || context.turn.is_operator() || was_active)
}

/// What ClawVault itself kept, which is for the operator alone.
pub fn recovery(
    context: ContinuityContext,
    vault: &Path,
    flag: Option<&Flag>,
    has_crashed: bool,
) -> Vec<Section> {
    let mut sections = Vec::new();
    if flag.is_none() && !has_crashed {
        return sections;
    }
    let log = &context.store.log;
    let renderer = Renderer::new(context.settings, context.clock);
    if let Some(flag) = flag {
        sections.push(renderer.checkpoint(flag.checkpoint(context.clock, log).as_ref()));
    }
    if let Some(handoff) = handoff::newest(vault, log) {
        sections.push(renderer.handoff(&handoff));
    }
    if context.settings.has_cli() {
        sections.push(renderer.wake());
    }
    sections
}

impl BriefedTurn {
    /// Notes that its notices have been told, in one change with `answer`. Returns the flag whose
    /// checkpoint it has picked up, which is still to be lowered.
    pub(super) fn finish(
        self,
        context: ContinuityContext,
        interruptions: Interruptions,
        answer: impl FnOnce(&mut Conversation) + Send + 'static,
    ) -> Option<Flag> {
        // A checkpoint that the agent made in this very run is no news to it, and must stay up in
        // case of a crash.
        let is_known = |flag: &Flag| self.carries_flag || self.flag.as_ref() != Some(flag);
        let flag_now = self.vault.as_deref().and_then(Flag::of);
        let flag_known = flag_now.filter(is_known).map(|flag| flag.raised());
        let crash_told = self.crash;
        context.change(&self.id, interruptions, move |conversation| {
            answer(conversation);
            conversation.crash_told = crash_told.or(conversation.crash_told);
            conversation.flag_known = flag_known.or(conversation.flag_known);
        });
        self.flag.filter(|_| self.carries_flag)
    }
}
