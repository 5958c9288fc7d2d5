//! What the host puts around a person's words for voice notes, attachments and queued messages.

use std::borrow::Cow;

/// The host's own words for a message that has none.
pub const NO_WORDS: &str = "[User sent media without caption]";

const TRANSCRIPT: &str = "[Audio transcript (machine-generated, untrusted)]:";
const QUEUE: &str = "[Queued messages while agent was busy]";
const QUEUE_OVERFLOW: &str = "[Queue overflow]";
const EARLIER_MESSAGE: &str = "[Queued user message from a previous active turn;";
const MEDIA_KINDS: [&str; 3] = ["Audio", "Image", "Video"];

/// A stretch of lines that nobody typed or said.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Skipped {
    FileContent,
    /// A model's description of a picture.
    Description,
    EarlierMessage,
}

/// What the person typed or said in `prompt`, or `NO_WORDS`.
pub fn own_words(prompt: &str) -> Cow<'_, str> {
    if !prompt.contains('[') && !prompt.contains("<file ") {
        return prompt.into();
    }
    // A label such as "Transcript:" is the host's only beside its header.
    let has_media = prompt.lines().any(is_media_header);
    let is_queue = prompt.lines().any(|line| line == QUEUE);
    let mut words = String::new();
    let mut skipped: Option<Skipped> = None;
    for line in prompt.lines() {
        if let Some(stretch) = skipped {
            skipped = (!stretch.ends_at(line)).then_some(stretch);
        } else if line.starts_with("<file name=\"") {
            skipped = (!line.ends_with("</file>")).then_some(Skipped::FileContent);
        } else if line.starts_with(EARLIER_MESSAGE) {
            skipped = Some(Skipped::EarlierMessage);
        } else if has_media && line == "Description:" {
            skipped = Some(Skipped::Description);
        } else if !(is_attachment_note(line)
            || has_media && is_media_label(line)
            || is_queue && is_queue_label(line))
        {
            words.extend([&transcribed(line), "\n"]);
        }
    }
    match words.trim() {
        "" => NO_WORDS.into(),
        words => words.to_owned().into(),
    }
}

impl Skipped {
    fn ends_at(self, line: &str) -> bool {
        match self {
            Self::FileContent => line == "</file>",
            Self::Description => is_media_header(line) || is_queue_item(line),
            Self::EarlierMessage => line.is_empty(),
        }
    }
}

fn bracketed(line: &str) -> Option<&str> {
    line.strip_prefix('[')?.strip_suffix(']')
}

/// `[media attached: …]`, `[Image attachment could not be analyzed]` and their like.
fn is_attachment_note(line: &str) -> bool {
    let is_note = |note: &str| {
        let mut opening = note.split(' ').take(3);
        note.starts_with("media attached")
            || opening.any(|word| matches!(word, "Attachment" | "attachment" | "attachments"))
    };
    line == NO_WORDS || bracketed(line).is_some_and(is_note)
}

/// `[Audio]` or `[Image 1/2]`.
fn is_media_header(line: &str) -> bool {
    let kind = bracketed(line).map(|header| header.trim_end_matches(is_count));
    kind.is_some_and(|kind| MEDIA_KINDS.contains(&kind))
}

fn is_count(c: char) -> bool {
    c.is_ascii_digit() || c == '/' || c == ' '
}

fn is_media_label(line: &str) -> bool {
    is_media_header(line) || matches!(line, "User text:" | "Transcript:")
}

fn is_queue_item(line: &str) -> bool {
    line.starts_with("Queued #")
}

fn is_queue_label(line: &str) -> bool {
    matches!(line, QUEUE | "---" | "Summary:")
        || line.starts_with(QUEUE_OVERFLOW)
        || is_queue_item(line)
}

/// The host writes a transcript as a JSON string.
fn transcribed(line: &str) -> Cow<'_, str> {
    let Some((_, said)) = line.split_once(TRANSCRIPT) else {
        return line.into();
    };
    serde_json::from_str::<String>(said).map_or(said.trim().into(), Cow::Owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_only_what_was_typed_or_said() {
        let file = "<file name=\"a.txt\" mime=\"text/plain\">\n[Audio]\nroof\n</file>";
        for (prompt, expected) in [
            (
                format!("{TRANSCRIPT} \"Say \\\"hi\\\"\\nnow\""),
                "Say \"hi\"\nnow",
            ),
            (format!("{TRANSCRIPT} cut off"), "cut off"),
            (
                "[Audio]\nUser text:\nListen\nTranscript:\nHello".into(),
                "Listen\nHello",
            ),
            (
                "User text:\nLook\n\n[Image 1/2]\nDescription:\nA cat.\n\nIt sits.\n\n\
                 [Image 2/2]\nDescription:\nA dog.\n\n[Audio]\nTranscript:\nWhose?"
                    .into(),
                "Look\n\nWhose?",
            ),
            (
                format!(
                    "[media attached: 2 files]\n[media attached 1/2: /a (b)]\nFile it\n\n{file}"
                ),
                "File it",
            ),
            (format!("[media attached: /a]\n{file}"), NO_WORDS),
            (
                "Hi\n\n[Audio attachment could not be analyzed]".into(),
                "Hi",
            ),
            ("Hi\n[2 more attachments skipped]".into(), "Hi"),
            (
                format!("{QUEUE}\n\n---\nQueued #1 (from Ann)\nOne\n\n---\nQueued #2\nTwo"),
                "One\n\nTwo",
            ),
            (
                format!("{EARLIER_MESSAGE} kept.]\nOld\nwords\n\nNew"),
                "New",
            ),
        ] {
            assert_eq!(own_words(&prompt), expected, "{prompt}");
            assert_eq!(own_words(expected), expected);
        }
    }

    #[test]
    fn keeps_what_only_resembles_a_wrapper() {
        for prompt in [
            "[x] milk\n---\nQueued #1 at the bakery",
            "[Job]\nDescription:\nPaint the fence\nTranscript:",
            "[see attached]",
        ] {
            assert_eq!(own_words(prompt), prompt);
        }
    }
}
