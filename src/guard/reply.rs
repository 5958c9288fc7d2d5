//! The `MEDIA:` lines of a reply, each of which has the host attach files. The host puts a tool's
//! arguments through the same filter, so a line that names no file must stay as it is.

use super::check::{Check, Reach};
use super::files::Reading;
use super::refusal::{Stop, settled};
use crate::host::tool_paths;
use crate::util::event_loop::WouldBlock;
use crate::util::text;

const DIRECTIVE: &str = "MEDIA:";
const WITHHELD: &str = "(I am not allowed to attach that file here.)";
/// What the host takes off either end of a name.
const WRAPPING: [char; 10] = ['"', '\'', '`', '[', ']', '{', '}', '(', ')', ','];
/// More than any reply attaches.
const MAX_FILES: usize = 32;

impl Check<'_> {
    /// `text` with each attachment pointed at what the reader may have of it, or withheld.
    pub fn checked_reply(&self, text: &str) -> Result<String, WouldBlock> {
        let mut checked = String::with_capacity(text.len());
        for line in text.split_inclusive('\n') {
            let content = line.trim_end_matches(['\r', '\n']);
            match directive_in(content) {
                Some(start) => {
                    checked.extend([&self.checked_line(content, start)?, &line[content.len()..]])
                }
                None => checked.push_str(line),
            }
        }
        Ok(checked)
    }

    fn checked_line(&self, line: &str, start: usize) -> Result<String, WouldBlock> {
        if let Some(known) = self.run.notes.lock().attachments.get(line) {
            return Ok(known.clone());
        }
        let (before, rest) = line.split_at(start);
        let named = rest[DIRECTIVE.len()..].trim();
        let parts = named
            .split_whitespace()
            .map(|part| part.trim_matches(WRAPPING));
        let whole = named.trim_matches(WRAPPING);
        let sources: Vec<_> = if self.is_file(whole)? {
            vec![whole]
        } else {
            parts.collect()
        };
        let (addresses, local): (Vec<_>, Vec<_>) = sources
            .into_iter()
            .partition(|source| tool_paths::is_address(source));
        if !local.iter().any(|source| could_be_path(source)) || is_media_reference(line) {
            return Ok(line.to_owned());
        }
        let mut files = Vec::new();
        for source in local.iter().take(MAX_FILES) {
            files.extend(self.is_file(source)?.then_some(*source));
        }
        if files.is_empty() && is_prose(before) {
            return Ok(line.to_owned());
        }
        if self.reach() != Reach::OwnThings && local.len() <= MAX_FILES && self.are_whole(&files)? {
            return Ok(line.to_owned());
        }
        // The host takes tags, thoughts and marks off a reply, after which this may start its line.
        let starts_line = before.trim().is_empty() || before.trim_end().ends_with("]]");
        if files.is_empty() || !starts_line {
            return Ok(text::inert(line));
        }
        let mut lines: Vec<_> = addresses
            .iter()
            .map(|address| format!("{DIRECTIVE}{address}"))
            .collect();
        for file in files {
            lines.push(self.attachment(file)?);
        }
        let checked = format!("{before}{}", lines.join("\n"));
        self.run
            .notes
            .lock()
            .attachments
            .insert(line.to_owned(), checked.clone());
        Ok(checked)
    }

    fn is_file(&self, typed: &str) -> Result<bool, WouldBlock> {
        // The files of a sandbox that is apart are not where we could see them.
        let may_be_in_sandbox = || self.is_in_sandbox_apart() && could_be_path(typed);
        let target = settled(self.target(typed))?;
        Ok(target.is_ok_and(|target| target.real().is_file() || may_be_in_sandbox()))
    }

    fn are_whole(&self, files: &[&str]) -> Result<bool, WouldBlock> {
        for file in files {
            let reading = self.target(file).and_then(|target| self.reading(&target));
            if settled(reading)? != Ok(Reading::Whole) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn attachment(&self, typed: &str) -> Result<String, WouldBlock> {
        match self.path_to_read(typed) {
            Ok(path) => {
                let path = path.as_deref().unwrap_or(typed);
                // The host would read more into these than a name.
                let is_plain = !path.contains(['"', '`']) && directive_in(path).is_none();
                Ok(if is_plain {
                    format!("{DIRECTIVE}\"{path}\"")
                } else {
                    WITHHELD.to_owned()
                })
            }
            Err(Stop::Refused(refusal)) => {
                self.log_refusal("an attachment", &refusal);
                // A streamed path is refused anew with each piece of it.
                if !std::mem::replace(&mut self.run.notes.lock().has_refused_attachment, true) {
                    self.record_refusal("an attachment", &refusal, None);
                }
                Ok(WITHHELD.to_owned())
            }
            Err(Stop::WouldBlock) => Err(WouldBlock),
        }
    }
}

/// Where the first `MEDIA:` starts, in any case.
fn directive_in(line: &str) -> Option<usize> {
    let colons = memchr::memchr_iter(b':', line.as_bytes());
    let mut starts = colons.filter_map(|colon| (colon + 1).checked_sub(DIRECTIVE.len()));
    starts.find(|start| {
        line.get(*start..)
            .is_some_and(|rest| text::strip_prefix_any_case(rest, DIRECTIVE).is_some())
    })
}

/// Words with no tag or mark among them, which the host leaves in a reply: "Social media: …".
fn is_prose(text: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || " -*,.'".contains(c);
    text.contains(char::is_alphabetic) && text.chars().all(is_plain)
}

/// The host attaches only what has a folder or an ending.
fn could_be_path(word: &str) -> bool {
    word.contains(['/', '\\']) || word.trim_end_matches('.').contains('.')
}

/// The host's name for a file that was sent, as a tool's whole argument.
fn is_media_reference(line: &str) -> bool {
    let id = line.strip_prefix("media://inbound/");
    id.is_some_and(|id| !id.contains(|c: char| c.is_whitespace() || "/\\:".contains(c)))
}
