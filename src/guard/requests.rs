//! Messages on which the host would open a file without any tool, where no other check sees it.

use super::check::{Check, Reach};
use super::files::Target;
use super::layout::Place;
use super::refusal::settled;
use crate::util::event_loop::{self, WouldBlock};

/// The host's filters are not run on the answer to these, which could attach any file.
const SIDE_QUESTIONS: [&str; 2] = ["/btw", "/side"];
const IMAGE_ENDINGS: [&str; 10] = [
    ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tiff", ".tif", ".heic", ".heif",
];

const ASK_PLAINLY: &str = "I can't take side questions here. Please ask in an ordinary message.";
const SEND_IMAGE: &str =
    "I am not allowed to open that image here. You can send it to me as an attachment.";

impl Check<'_> {
    /// What to answer in the model's place, if `message` must not reach it.
    pub fn refusal_of_message(&self, message: &str) -> Result<Option<&'static str>, WouldBlock> {
        if self.reach() == Reach::OwnThings && is_side_question(message) {
            return Ok(Some(ASK_PLAINLY));
        }
        self.refusal_of_images(message, |_| true)
    }

    /// The same for a run's whole prompt, which also holds the text of attached documents. The
    /// host itself names attachments there, so those are left alone.
    pub fn refusal_of_prompt(&self, prompt: &str) -> Result<Option<&'static str>, WouldBlock> {
        self.refusal_of_images(prompt, |target| target.place != Place::Media)
    }

    fn refusal_of_images(
        &self,
        text: &str,
        counts: impl Fn(&Target) -> bool,
    ) -> Result<Option<&'static str>, WouldBlock> {
        let is_boundary = |c: char| c.is_whitespace() || "\"'`()[]".contains(c);
        for typed in text.split(is_boundary).filter_map(image_path) {
            event_loop::may_block()?;
            let Ok(target) = settled(self.target(typed))? else {
                continue;
            };
            let is_opened = counts(&target) && target.real().is_file();
            if is_opened && settled(self.reading(&target))?.is_err() {
                return Ok(Some(SEND_IMAGE));
            }
        }
        Ok(None)
    }
}

fn is_side_question(message: &str) -> bool {
    let ends_command = |c: char| c.is_whitespace() || "@:".contains(c);
    let command = message.trim_start().split(ends_command).next();
    let command = command.unwrap_or_default();
    SIDE_QUESTIONS
        .iter()
        .any(|known| command.eq_ignore_ascii_case(known))
}

/// The image in `word` that the host would show to the model.
fn image_path(word: &str) -> Option<&str> {
    if !word.contains(['/', '\\']) {
        return None;
    }
    let lower = word.to_ascii_lowercase();
    let start = lower.find("file://").unwrap_or(0);
    let ends = IMAGE_ENDINGS
        .iter()
        .filter_map(|ending| Some(lower.rfind(ending)? + ending.len()));
    word.get(start..ends.max()?)
}
