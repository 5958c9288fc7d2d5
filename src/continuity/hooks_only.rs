//! Delivery by hooks alone, where the plugin is missing or may not see turns. Hooks see only
//! messages come and go, so the briefing goes into bootstrap files, and a reply stands for the end
//! of a run.

use std::path::PathBuf;

use parking_lot::Mutex;

use super::brief::{self, BriefedTurn, Recipient};
use super::context::ContinuityContext;
use super::conversation::{ConversationId, Party, Reset, Role, StoredMessage};
use super::event::{Details, ResetCause};
use crate::briefing::Briefing;
use crate::host::{Config, HostPaths};
use crate::identity::Identity;
use crate::turn::HOOKS_ALONE;
use crate::util::event_loop::WouldBlock;
use crate::util::recent::Recent;
use crate::vault::checkpoint::Flag;

#[derive(Default)]
pub struct HooksOnly(Mutex<HookHistory>);

#[derive(Default)]
struct HookHistory {
    unanswered: Recent<ConversationId, UnansweredMessage>,
    /// What bootstraps carried, by session key.
    briefed: Recent<String, BriefedTurn>,
    /// Whether the config let the plugin see turns, when it last saw one.
    plugin_saw: Option<bool>,
}

/// A message that hooks saw arrive.
#[derive(Clone)]
pub struct UnansweredMessage {
    /// Stands for the run's id, which hooks are not told.
    id: String,
    /// What recall searches with.
    pub question: String,
    chat: Option<String>,
    person: Option<Identity>,
}

impl HooksOnly {
    /// Whether hooks must do the plugin's work. A plugin can go on seeing turns under a config that
    /// forbids it, until the host reloads.
    pub fn is_active(&self, config: &Config, has_plugin: bool) -> bool {
        let may_brief = config.plugin_may_brief();
        !(has_plugin && may_brief) && self.0.lock().plugin_saw != Some(may_brief)
    }

    pub(super) fn note_plugin_turn(&self, config: &Config) {
        self.0.lock().plugin_saw = Some(config.plugin_may_brief());
    }

    /// `message:received`.
    pub(super) fn received(
        &self,
        context: ContinuityContext,
        details: &Details,
        question: &str,
    ) -> Result<(), WouldBlock> {
        let turn = context.turn;
        let now = context.clock.now;
        let id = ConversationId::new(turn, Party::of(turn, context.config));
        if is_command(&details.text) || id.party == Party::Anyone {
            return Ok(());
        }
        // This comes before anything that can wait, because the host does not wait for us before it
        // bootstraps. A second run on a worker only puts the same in its place.
        let message = UnansweredMessage {
            id: now.as_nanosecond().to_string(),
            question: question.to_owned(),
            chat: details.chat.clone(),
            person: turn.speaker.clone(),
        };
        self.0.lock().unanswered.insert(id.clone(), message);

        let speaker = turn.speaker.as_ref();
        let request =
            StoredMessage::new(now, Role::Request, speaker, &details.text, context.settings);
        let Some(request) = request.filter(|_| context.may_write()) else {
            return Ok(());
        };
        context.crash_state.look_once(context.call)?;
        let is_direct = turn.room().is_none();
        context.change(&id, context.interruptions()?, move |conversation| {
            conversation.ask(request, None);
            conversation.set_running(None, is_direct);
        });
        Ok(())
    }

    /// The message that a bootstrap is for. Heartbeats have a bootstrap too, and no message.
    pub fn unanswered(&self, context: ContinuityContext) -> Option<UnansweredMessage> {
        self.0.lock().unanswered.get(&proven_id(context)).cloned()
    }

    /// Adds continuity's sections of a bootstrap. It changes nothing, so it can run again.
    pub fn gather_bootstrap(
        context: ContinuityContext,
        message: Option<&UnansweredMessage>,
        vault: Option<PathBuf>,
        briefing: &mut Briefing,
    ) -> Result<Option<BriefedTurn>, WouldBlock> {
        let mut recipient = recipient(context, vault);
        if let Some(message) = message {
            recipient.run_id = Some(&message.id);
        }
        brief::gather(context, recipient, briefing)
    }

    /// A bootstrap has been given its files.
    pub fn note_bootstrap(
        &self,
        context: ContinuityContext,
        briefed: BriefedTurn,
        message: Option<UnansweredMessage>,
    ) {
        if !context.may_write() {
            return;
        }
        if let Some(message) = message {
            let recap_turns = context.settings.recap_turns;
            context.change(
                &briefed.id,
                briefed.interruptions.clone(),
                move |conversation| {
                    conversation.count_turn(Some(&message.id), recap_turns);
                    conversation.set_running(None, true);
                },
            );
        }
        self.0
            .lock()
            .briefed
            .insert(briefed.id.key.clone(), briefed);
    }

    /// `message:sent`. Returns the flag that is now to be lowered.
    pub(super) fn sent(
        &self,
        context: ContinuityContext,
        details: &Details,
    ) -> Result<Option<Flag>, WouldBlock> {
        let interruptions = context.interruptions()?;
        let own = proven_id(context);
        let mut seen = self.0.lock();
        let in_chat = seen
            .unanswered
            .latest(|id, message| id.key == own.key && message.chat == details.chat);
        let (id, words) = match in_chat {
            Some(id) => (id.clone(), details.text.as_str()),
            // A message to another chat ends the wait, but is no part of this conversation.
            None => (own, ""),
        };
        let answered = seen.unanswered.remove(&id);
        let briefed = seen.briefed.remove(&id.key);
        drop(seen);

        if let Some(message) = answered.filter(|_| context.may_write()) {
            let person = message.person.as_ref();
            let reply = StoredMessage::new(
                context.clock.now,
                Role::Reply,
                person,
                words,
                context.settings,
            );
            context.change(&id, interruptions.clone(), |conversation| {
                conversation.answer(None, Vec::from_iter(reply))
            });
        }
        Ok(briefed.and_then(|briefed| briefed.finish(context, interruptions, |_| {})))
    }

    /// Adds continuity's sections for ClawVault's `session:start`. No run follows that we could see
    /// finish, so it is never noted.
    pub fn gather_session_start(
        context: ContinuityContext,
        vault: Option<PathBuf>,
        briefing: &mut Briefing,
    ) -> Result<Option<BriefedTurn>, WouldBlock> {
        let mut recipient = recipient(context, vault);
        recipient.unstored_reset = Some(Reset {
            at: context.clock.now,
            cause: ResetCause::SessionStart,
        });
        brief::gather(context, recipient, briefing)
    }

    /// Makes each section a bootstrap file. The host drops a file that has no path of its own, but
    /// none of these is on disk.
    pub fn make_files(briefing: &mut Briefing, places: &HostPaths) {
        for section in &mut briefing.sections {
            let name = section.title.to_uppercase().replace(' ', "_");
            section.title = format!("CLAWVAULT_{name}.md");
            section.file = Some(places.own().join(&section.title).into());
        }
    }
}

/// Of the hooks' events, only `message:received` names a sender.
fn proven_id(context: ContinuityContext) -> ConversationId {
    ConversationId::new(context.turn, Party::proven(context.turn, context.config))
}

fn recipient(context: ContinuityContext<'_>, vault: Option<PathBuf>) -> Recipient<'_> {
    Recipient {
        party: Party::proven(context.turn, context.config),
        run_id: context.call.turn.run_id.as_deref(),
        vault,
        unstored_reset: None,
        why_unproven: &HOOKS_ALONE,
    }
}

/// `/new` or `/status@bot`, but not a path.
fn is_command(words: &str) -> bool {
    let name = words
        .split_whitespace()
        .next()
        .and_then(|word| word.strip_prefix('/'));
    name.is_some_and(|name| name.starts_with(char::is_alphabetic) && !name.contains('/'))
}
