//! Changes one intent by its id, in whichever file holds it.

use super::folder::{IntentStore, StoreFile};
use super::intent_file::IntentEdit;
use crate::disk::Error;
use crate::intents::intent::{Intent, IntentPatch, MAX_ID, Status};
use crate::util::text;
use crate::util::time::Clock;

#[derive(Debug, thiserror::Error)]
pub enum Declined {
    #[error("no intent has the id {0}")]
    NotFound(String),
    #[error("{id} is {status}, and {rule}")]
    Status {
        id: String,
        status: Status,
        rule: &'static str,
    },
    #[error(transparent)]
    Disk(#[from] Error),
}

/// Changes the first record with this id that `is_visible` and that `change` accepts. `change`
/// gives the patch, or the rule that the record's status breaks.
pub fn update<'a>(
    store: &IntentStore,
    id: &str,
    clock: &Clock,
    is_visible: impl Fn(&Intent) -> bool,
    change: impl Fn(&Intent) -> Result<IntentPatch<'a>, &'static str>,
) -> Result<(), Declined> {
    let is_wanted = |intent: &Intent| intent.id == id && is_visible(intent);
    let mut declined = None;
    for file in StoreFile::BOTH {
        if !store.read(file, clock)?.intents().any(is_wanted) {
            continue;
        }
        let is_changed = store.lock()?.change(file, clock, |old| {
            let mut is_changed = false;
            let new = old.edited(clock, |intent| {
                if is_changed || !is_wanted(intent) {
                    return IntentEdit::Keep;
                }
                match change(intent) {
                    Ok(patch) => {
                        is_changed = true;
                        IntentEdit::Replace(intent.with(&patch))
                    }
                    Err(rule) => {
                        let id = intent.label();
                        let status = intent.status_at(clock.now);
                        declined.get_or_insert(Declined::Status { id, status, rule });
                        IntentEdit::Keep
                    }
                }
            });
            (new, is_changed)
        })?;
        if is_changed {
            return Ok(());
        }
    }
    Err(declined.unwrap_or_else(|| Declined::NotFound(text::snippet(id, MAX_ID))))
}
