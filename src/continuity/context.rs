//! What continuity works with during one call from the host, and how that call reads and changes
//! conversations.

use std::ops::Deref;
use std::sync::Arc;

use super::conversation::{Conversation, ConversationId, KEEP, Reset};
use super::crash::Crash;
use super::crash_state::CrashState;
use super::settings::Settings;
use super::state_dir::StateDir;
use super::store::RecordStore;
use crate::turn::Context;
use crate::util::event_loop::WouldBlock;

#[derive(Clone, Copy)]
pub struct ContinuityContext<'a> {
    pub(super) call: Context<'a>,
    pub(super) settings: &'a Settings,
    pub(super) dir: &'a StateDir,
    pub(super) store: &'a RecordStore,
    pub(super) crash_state: &'a CrashState,
}

/// The latest crash and reset, which a conversation catches up with before it is used.
#[derive(Clone)]
pub struct Interruptions {
    pub crash: Option<Arc<Crash>>,
    pub reset: Option<Arc<Reset>>,
}

impl<'a> Deref for ContinuityContext<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.call
    }
}

impl ContinuityContext<'_> {
    /// Those of the turn's session key. An event asks for them before it changes anything, so that
    /// it can run again on a worker.
    pub(super) fn interruptions(&self) -> Result<Interruptions, WouldBlock> {
        let is_worth_telling =
            |crash: &Arc<Crash>| self.clock.now.duration_since(crash.before) < KEEP;
        let crash = self
            .store
            .crashes
            .get(&self.dir.crash)?
            .filter(is_worth_telling);
        let reset = self
            .store
            .resets
            .get(&self.dir.reset_path(&self.turn.key))?;
        Ok(Interruptions { crash, reset })
    }

    /// As it is stored.
    pub(super) fn conversation(&self, id: &ConversationId) -> Result<Conversation, WouldBlock> {
        let stored = self.store.conversations.get(&id.path(&self.dir.recaps))?;
        Ok(Conversation::of(id, stored.as_deref()))
    }

    /// Changes a conversation in memory, once it has caught up with `interruptions`.
    pub(super) fn change(
        &self,
        id: &ConversationId,
        interruptions: Interruptions,
        edit: impl FnOnce(&mut Conversation) + Send + 'static,
    ) {
        let Interruptions { crash, reset } = interruptions;
        let path = id.path(&self.dir.recaps);
        let id = id.clone();
        let now = self.clock.now;
        let max_messages = self.settings.max_messages;
        self.store.conversations.update(&path, move |stored| {
            let mut conversation = Conversation::of(&id, stored);
            conversation.catch_up(crash.as_deref(), reset.as_deref());
            edit(&mut conversation);
            conversation.trim(now, max_messages);
            let is_worth_a_file = stored.is_some() || conversation != Conversation::of(&id, None);
            is_worth_a_file.then_some(conversation)
        });
    }
}
