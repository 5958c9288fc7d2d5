//! The block that a turn is given: what is waiting for its agent, if its audience may know.

mod budget;
mod expiries;
mod layout;
mod lines;
mod recent_activity;
mod selection;

use std::sync::Arc;

use self::budget::note_left_out;
use self::recent_activity::RecentActivity;
use self::selection::LeftOutIntents;
pub use self::selection::Selections;
use super::activity;
use super::chat_ids::ChatIds;
use super::reader::Reader;
use super::settings::Settings;
use super::store::{IntentFile, IntentStore, StoreFile};
use super::told_once::ToldOnce;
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
const OF_OTHERS: &str = "the agent's own intents and activity";

/// Gives the ids of the expired intents that it tells of.
pub fn offer(
    store: &IntentStore,
    selections: &Selections,
    told_expiries: &ToldOnce,
    context: Context,
    settings: &Settings,
    chat: impl FnOnce() -> Result<ChatIds, WouldBlock>,
    briefing: &mut Briefing,
) -> Result<Vec<String>, WouldBlock> {
    let turn = context.turn;
    let Some(agent) = settings.agent(&turn.agent) else {
        let reason = format!("the agent {} has no entry in {}", turn.agent, agents());
        note_not_admitted(store, &turn.audience, reason, briefing);
        return Ok(Vec::new());
    };
    // Most households have nothing here, and so need no look at a profile.
    let has_any = has_files(store);
    let chat = if has_any {
        chat()?
    } else {
        ChatIds::one_of(turn)
    };
    let mut reader = Reader::new(turn, chat, &agent);
    if !reader.is_admitted {
        briefing.skip(Part::Intents, OF_OTHERS, why_not_admitted(turn));
    }
    if !reader.is_admitted && (reader.chat.ids.is_empty() || !has_any) {
        return Ok(Vec::new());
    }
    if has_any
        && !reader.is_operator()
        && let Ok(sources) = store.sources.get()?
    {
        reader.note_sources(&sources, &context.config.sharing.circles);
    }
    // This comes before the files, which may be replaced at any moment.
    let taken = told_expiries.taken(context);
    let pending = read(store, StoreFile::Pending, context, briefing)?;
    let archive = read(store, StoreFile::Archive, context, briefing)?;
    let selection = selections.get(context, settings, &agent, &reader, [&pending, &archive])?;
    note_unselected(&selection.left_out, &turn.agent, briefing);
    let activity = match reader.is_admitted {
        true => RecentActivity::read(store, context, settings, &agent, briefing)?,
        false => RecentActivity::default(),
    };

    let room = settings.max_chars.saturating_sub(FRAME);
    let text = layout::lay_out(&selection, &activity, room, briefing);
    if !text.is_empty() {
        let budget = Some(settings.max_chars);
        briefing.add(Section::block(Part::Intents, TITLE, &text, budget));
    }
    // A schedule would use the notice up with nobody there to hear it.
    if !turn.attended || turn.incognito {
        return Ok(Vec::new());
    }
    Ok(selection.expired.offer(&taken, briefing))
}

fn agents() -> String {
    format!("{}.agents", PLUGIN_SETTINGS.join("."))
}

fn why_not_admitted(turn: &Turn) -> String {
    let setting = format!("{}.{}.audiences", agents(), turn.agent);
    match &turn.audience {
        Audience::Unknown(doubt) => format!("{doubt}, and {setting} is not \"all\""),
        Audience::Room(_) => format!("a room sees them only if {setting} names it"),
        _ => format!("a person who is not an owner sees them only if {setting} names them"),
    }
}

fn has_files(store: &IntentStore) -> bool {
    let names = StoreFile::BOTH.map(StoreFile::name).into_iter();
    let mut paths = names
        .chain([activity::NAME])
        .map(|name| store.folder.join(name));
    paths.any(|path| Stamp::of(&path).is_some())
}

/// It is logged only if there may be something to miss. The engine logs an unknown audience.
fn note_not_admitted(
    store: &IntentStore,
    audience: &Audience,
    reason: String,
    briefing: &mut Briefing,
) {
    if has_files(store) && !matches!(audience, Audience::Unknown(_)) {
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
    let reason = "they were made in other chats";
    note_left_out(briefing, left_out.of_other_chats, "intents", reason);
    note_left_out(briefing, left_out.expired, "intents", "they have expired");
}
