//! What the model is shown of a tool's result.

use super::calls::ToolCall;
use super::check::{Check, Reach};
use crate::host::tools::Tool;
use crate::util::event_loop::{self, WouldBlock};

const CHANGED: &str = "The call has run. The file is private, so its result is not shown here.";
const FAILED: &str = "The change failed. The file is private, so the cause is not shown here.";

pub enum Screened {
    Whole,
    /// In place of those that were given, in their order.
    Texts(Vec<String>),
    /// In place of the whole result.
    Replaced(&'static str),
}

impl Check<'_> {
    /// Whether the result of `call` could hold what the reader may not see. The host shows only the
    /// result of a wrapper, and not of the calls inside it.
    fn screens(&self, call: &ToolCall) -> bool {
        match call.tool() {
            // A subagent can be given another folder, from which the host takes a plain path.
            Tool::Reads | Tool::Wrapper | Tool::Writes | Tool::Patches
                if self.call.turn.is_side_run =>
            {
                true
            }
            Tool::Harmless | Tool::Reads | Tool::Lists => false,
            Tool::MemorySearch | Tool::MemoryGet => self.reach() == Reach::AllButProfiles,
            Tool::Wrapper | Tool::Writes | Tool::Patches => {
                self.run.notes.lock().screens != Some(false)
            }
            _ => true,
        }
    }

    /// `texts` are all the strings in the result of `call`. They are taken once it can answer.
    pub fn screened(
        &self,
        call: &ToolCall,
        is_error: bool,
        texts: &mut Vec<String>,
    ) -> Result<Screened, WouldBlock> {
        if !self.screens(call) {
            return Ok(Screened::Whole);
        }
        if self.takes_silence(call) {
            // A wrapper succeeds, and gives the status of the call inside it.
            let has_failed = is_error || texts.iter().any(|text| text == "error");
            return Ok(Screened::Replaced(if has_failed {
                FAILED
            } else {
                CHANGED
            }));
        }
        event_loop::may_block()?;
        Ok(match self.screen_texts(texts)? {
            true => Screened::Texts(std::mem::take(texts)),
            false => Screened::Whole,
        })
    }

    /// The id of a call inside a wrapper holds the wrapper's.
    fn takes_silence(&self, call: &ToolCall) -> bool {
        let Some(id) = &call.id else { return false };
        let inner = format!(":{id}:");
        let silenced = &mut self.run.notes.lock().silenced;
        // Some providers give every call the same id, so each is used up.
        let own = silenced.extract_if(.., |own| own == id || own.contains(&inner));
        own.count() > 0
    }
}
