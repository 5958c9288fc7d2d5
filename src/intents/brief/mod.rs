//! The block that a turn is given: what is waiting for its agent, if its audience may know.

mod budget;
mod layout;
mod lines;
mod recent_activity;
mod selection;

use std::borrow::Cow;
use std::sync::Arc;

use self::budget::note_left_out;
use self::recent_activity::RecentActivity;
use self::selection::LeftOutIntents;
pub use self::selection::Selections;
use super::activity;
use super::settings::{AgentSettings, Settings, origin};
use super::store::{IntentFile, IntentStore, StoreFile};
use crate::briefing::{Briefing, Section};
use crate::disk::Stamp;
use crate::host::PLUGIN_SETTINGS;
use crate::turn::{Audience, Context, Turn};
use crate::util::event_loop::WouldBlock;
use crate::util::log::Part;

const TITLE: &str = "intents";
/// The block's start and end lines.
const FRAME: usize = "<clawbrief section=\"intents\">\n</clawbrief>".len();
const EVERYTHING: &str = "intents and activity";

pub fn offer(
    store: &IntentStore,
    selections: &Selections,
    context: Context,
    settings: &Settings,
    briefing: &mut Briefing,
) -> Result<(), WouldBlock> {
    let agent = match admit(context.turn, settings) {
        Ok(agent) => agent,
        Err(reason) => {
            note_not_admitted(store, &context.turn.audience, reason, briefing);
            return Ok(());
        }
    };
    let pending = read(store, StoreFile::Pending, context, briefing)?;
    let archive = read(store, StoreFile::Archive, context, briefing)?;
    let selection = selections.get(context, settings, &agent, [&pending, &archive])?;
    note_unselected(&selection.left_out, &context.turn.agent, briefing);
    let activity = RecentActivity::read(store, context, settings, &agent, briefing)?;

    let room = settings.max_chars.saturating_sub(FRAME);
    let text = layout::lay_out(&selection, &activity, room, briefing);
    if !text.is_empty() {
        let budget = Some(settings.max_chars);
        briefing.add(Section::block(Part::Intents, TITLE, &text, budget));
    }
    Ok(())
}

/// The agent's settings, or else why this turn is told nothing.
fn admit<'a>(turn: &Turn, settings: &'a Settings) -> Result<Cow<'a, AgentSettings>, String> {
    let id = &turn.agent;
    let agents = || format!("{}.agents", PLUGIN_SETTINGS.join("."));
    let Some(agent) = settings.agent(id) else {
        return Err(format!("the agent {id} has no entry in {}", agents()));
    };
    if agent.allows(origin(&turn.audience).as_deref()) {
        return Ok(agent);
    }
    let setting = format!("{}.{id}.audiences", agents());
    Err(match &turn.audience {
        Audience::Unknown(doubt) => format!("{doubt}, and {setting} is not \"all\""),
        Audience::Room(_) => format!("a room sees them only if {setting} names it"),
        _ => format!("a person who is not an owner sees them only if {setting} names them"),
    })
}

/// It is logged only if there may be something to miss. The engine logs an unknown audience.
fn note_not_admitted(
    store: &IntentStore,
    audience: &Audience,
    reason: String,
    briefing: &mut Briefing,
) {
    let exists = |name| Stamp::of(&store.folder.join(name)).is_some();
    let has_any = exists(StoreFile::Pending.name()) || exists(activity::NAME);
    if has_any && !matches!(audience, Audience::Unknown(_)) {
        briefing.withhold(Part::Intents, EVERYTHING, reason);
    } else {
        briefing.skip(Part::Intents, EVERYTHING, reason);
    }
}

/// A file that cannot be read counts as empty. `briefing` is told of each fault.
fn read(
    store: &IntentStore,
    file: StoreFile,
    context: Context,
    briefing: &mut Briefing,
) -> Result<Arc<IntentFile>, WouldBlock> {
    let name = file.name();
    match store.get(file, context.clock)? {
        Ok(current) => {
            for fault in &current.faults {
                briefing.skip(Part::Intents, format_args!("part of {name}"), fault);
            }
            Ok(current)
        }
        Err(error) => {
            briefing.withhold(Part::Intents, name, error);
            Ok(Arc::default())
        }
    }
}

fn note_unselected(left_out: &LeftOutIntents, agent_id: &str, briefing: &mut Briefing) {
    let reason = format_args!("their notify_agent is not in agents.{agent_id}.actorFor");
    note_left_out(briefing, left_out.for_others, "triggered intents", reason);
    let reason = format_args!("their type is not in agents.{agent_id}.watchedTriggerTypes");
    note_left_out(briefing, left_out.unwatched, "pending intents", reason);
    note_left_out(briefing, left_out.expired, "intents", "they have expired");
}
