//! Delivery by the plugin, which sees each run begin and end: briefs a run, and follows its request
//! to its reply.

use std::path::PathBuf;

use parking_lot::Mutex;

use super::brief::{self, BriefedTurn, Recipient};
use super::context::ContinuityContext;
use super::conversation::{Party, Role, StoredMessage};
use super::event::Details;
use super::transcript;
use crate::briefing::Briefing;
use crate::util::event_loop::WouldBlock;
use crate::util::recent::Recent;
use crate::vault::checkpoint::Flag;

/// By session key and run id.
#[derive(Default)]
pub struct PluginRuns(Mutex<Recent<(String, Option<String>), PluginRun>>);

struct PluginRun {
    /// `None` once it has ended. The host may then still try it again.
    briefed: Option<BriefedTurn>,
    request: Option<StoredMessage>,
    is_retry: bool,
}

/// Adds continuity's sections of a prompt. It changes nothing, so it can run again.
pub fn gather_prompt(
    context: ContinuityContext,
    vault: Option<PathBuf>,
    briefing: &mut Briefing,
) -> Result<Option<BriefedTurn>, WouldBlock> {
    let recipient = Recipient {
        party: Party::of(context.turn, context.config),
        run_id: context.turn.run_id.as_deref(),
        vault,
        unstored_reset: None,
        why_unproven: &format_args!("the audience is {}", context.turn.audience),
    };
    brief::gather(context, recipient, briefing)
}

impl PluginRuns {
    /// A run has been given its prompt.
    pub fn begin(&self, context: ContinuityContext, briefed: BriefedTurn, message: Option<&str>) {
        let turn = context.turn;
        let key = (turn.key.clone(), turn.run_id.clone());
        let earlier_try = self.0.lock().remove(&key).filter(|_| turn.run_id.is_some());
        let is_retry = earlier_try.is_some();
        let request = earlier_try.and_then(|run| run.request).or_else(|| {
            let words = message?;
            let speaker = turn.speaker.as_ref();
            StoredMessage::new(
                context.clock.now,
                Role::Request,
                speaker,
                words,
                context.settings,
            )
        });
        let asked = request.clone();
        let run_id = turn.run_id.clone();
        let recap_turns = context.settings.recap_turns;
        context.change(
            &briefed.id,
            briefed.interruptions.clone(),
            move |conversation| {
                conversation.count_turn(run_id.as_deref(), recap_turns);
                if let Some(asked) = asked {
                    conversation.ask(asked, run_id.as_deref());
                }
            },
        );
        let briefed = Some(briefed);
        self.0.lock().insert(
            key,
            PluginRun {
                briefed,
                request,
                is_retry,
            },
        );
    }

    /// `agent_end`. Returns the flag that is now to be lowered.
    pub fn end(
        &self,
        context: ContinuityContext,
        details: &Details,
    ) -> Result<Option<Flag>, WouldBlock> {
        let interruptions = context.interruptions()?;
        let run_id = context.turn.run_id.clone();
        let key = (context.turn.key.clone(), run_id.clone());
        let take =
            |run: &mut PluginRun| Some((run.briefed.take()?, run.request.clone(), run.is_retry));
        let Some((briefed, request, is_retry)) = self.0.lock().get(&key).and_then(take) else {
            return Ok(None);
        };
        // Every request from a paired device has its session's id as the run's.
        if details.is_answered() {
            self.0.lock().remove(&key);
        }
        // The host tries again after an empty reply, and that try must get the same notices.
        if details.may_be_retried() {
            context.change(&briefed.id, interruptions, move |conversation| {
                conversation.set_running(run_id.as_deref(), false);
            });
            return Ok(None);
        }
        let messages = if is_retry {
            transcript::without_first_tries(&details.messages)
        } else {
            &details.messages
        };
        let rest = request.map(|request| {
            let party = &briefed.id.party;
            transcript::rest_of_run(context.call, context.settings, party, &request, messages)
        });
        Ok(briefed.finish(context, interruptions, move |conversation| {
            if let Some(rest) = rest {
                conversation.answer(run_id.as_deref(), rest);
            }
        }))
    }
}
