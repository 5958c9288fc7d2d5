//! What the model is shown of a tool's result.

use serde_json::{Value, json};

use super::calls::ToolCall;
use super::check::{Check, Reach};
use super::refusal::Refusal;
use super::tools::Tool;
use crate::disk::Slow;

const CHANGED: &str = "The call has run. The file is private, so its result is not shown here.";
const FAILED: &str = "The change failed. The file is private, so the cause is not shown here.";
const UNCHECKED: &str = "The result could not be checked, so it is not shown here.";
/// A longer result is screened on a worker.
const QUICK_BYTES: usize = 256 << 10;

impl Check<'_> {
    /// Whether the result of `call` could hold what the reader may not see. The host shows only the
    /// result of a wrapper, and not of the calls inside it.
    fn screens(&self, call: &ToolCall) -> bool {
        let is_bounded = match call.tool() {
            Tool::Harmless | Tool::Reads | Tool::Lists => true,
            Tool::MemorySearch | Tool::MemoryGet => self.reach() != Reach::AllButProfiles,
            _ => false,
        };
        !is_bounded && self.run.notes.lock().screens
    }

    /// The result of `call`, as JSON, where the model may not see all of `json`.
    pub fn screened(
        &self,
        call: &ToolCall,
        is_error: bool,
        json: &str,
    ) -> Result<Option<String>, Slow> {
        if !self.screens(call) {
            return Ok(None);
        }
        if self.is_silenced(call) {
            let has_failed = is_error || json.contains(r#""status":"error""#);
            return Ok(Some(saying(if has_failed { FAILED } else { CHANGED })));
        }
        if json.len() > QUICK_BYTES {
            self.call.pace.may_wait()?;
        }
        let Ok(mut result) = serde_json::from_str::<Value>(json) else {
            self.log_refusal(
                &call.name,
                &Refusal::Fault("its result is nested too deeply".into()),
            );
            return Ok(Some(saying(UNCHECKED)));
        };
        Ok(self.screen_texts(&mut result)?.then(|| result.to_string()))
    }

    /// The id of a call inside a wrapper holds the wrapper's.
    fn is_silenced(&self, call: &ToolCall) -> bool {
        let Some(id) = &call.id else { return false };
        let inner = format!(":{id}:");
        let notes = self.run.notes.lock();
        notes
            .silenced
            .iter()
            .any(|own| own == id || own.contains(&inner))
    }
}

fn saying(text: &str) -> String {
    json!({ "content": [{ "type": "text", "text": text }], "details": {} }).to_string()
}
