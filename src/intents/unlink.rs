//! What becomes of the waiting intents when an id has left a profile. A record keeps ids as they
//! were when it was made, and would go on treating the two as one person.

use super::chat_ids::ChatIds;
use super::firing::expire_with_note;
use super::intent::{Intent, IntentPatch, Status};
use super::notify::goes_to;
use super::store::{IntentEdit, IntentStore, StoreFile};
use crate::disk;
use crate::identity::{Identity, Kind};
use crate::util::time::Clock;

const NOTE: &str = "This has ended, because the id that it went to has been unlinked from its \
                    person. Make it again if it is still wanted.";

pub fn apply(store: &IntentStore, gone: &Identity, clock: &Clock) -> disk::Result<()> {
    let edit = |intent: &Intent| edit(intent, gone, clock);
    let is_kept = |intent| matches!(edit(intent), IntentEdit::Keep);
    let pending = store.read(StoreFile::Pending, clock)?;
    if pending.intents().all(is_kept) {
        return Ok(());
    }
    let locked = store.lock()?;
    locked.change(StoreFile::Pending, clock, |old| {
        (old.edited(clock, edit), ())
    })
}

fn edit(intent: &Intent, gone: &Identity, clock: &Clock) -> IntentEdit {
    if intent.status_at(clock.now) != Status::Pending {
        return IntentEdit::Keep;
    }
    if goes_to_as_other_id(intent, gone) {
        return expire_with_note(intent, NOTE);
    }
    let made_in = &intent.parties.made_in;
    match made_in.ids.split_first() {
        Some((own, others)) if !others.is_empty() && is_id_of(made_in, gone) => {
            let staying = others.iter().filter(|id| own != gone && *id != gone);
            let staying = Vec::from_iter(staying.cloned());
            IntentEdit::Replace(intent.with(&IntentPatch::OtherIds {
                created_from_ids: (!staying.is_empty()).then_some(staying),
            }))
        }
        _ => IntentEdit::Keep,
    }
}

/// Whether it goes to `gone` only because that was one of a person's ids.
fn goes_to_as_other_id(intent: &Intent, gone: &Identity) -> bool {
    let parties = &intent.parties;
    let fields = intent.fields();
    let is_gone = |chat: &ChatIds| is_id_of(chat, gone);
    if let Some(addressee) = &parties.addressee {
        let is_listed = parties.circle.as_ref().is_some_and(|(_, it)| is_gone(it));
        return is_gone(addressee) && !fields.addressee_name.is_absent() && !is_listed;
    }
    is_gone(&parties.made_in)
        && parties.made_in.ids.first() != Some(gone)
        && goes_to(&fields.action, gone)
}

fn is_id_of(chat: &ChatIds, person: &Identity) -> bool {
    chat.kind == Kind::Person && chat.ids.contains(person)
}
