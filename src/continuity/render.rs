//! The words that the model reads. Whatever comes from a person or a file stands on one line, after
//! a label.

use std::fmt::Write;

use jiff::Timestamp;

use super::Settings;
use super::conversation::{Party, Reset, Role, StoredMessage};
use super::crash::Crash;
use crate::briefing::Section;
use crate::util::log::Part;
use crate::util::text;
use crate::util::time::Clock;
use crate::vault::checkpoint::Checkpoint;
use crate::vault::handoff::Handoff;

/// Room for a section's own words.
const FRAME_CHARS: usize = 400;
/// Room for what stands before a message: its date and who wrote it.
const LABEL_CHARS: usize = 160;
const MAX_ID_CHARS: usize = 80;
const MAX_FIELD_CHARS: usize = 1_000;
const MAX_ITEMS: usize = 5;

pub const RECAP_TITLE: &str = "recap";

pub struct Renderer<'a> {
    settings: &'a Settings,
    clock: &'a Clock,
}

impl<'a> Renderer<'a> {
    pub fn new(settings: &'a Settings, clock: &'a Clock) -> Self {
        Self { settings, clock }
    }

    pub fn crash(&self, crash: &Crash, party: &Party, lines: &[StoredMessage]) -> Section {
        let mut words = match (self.clock.show(crash.after), self.clock.show(crash.before)) {
            (after, before) if after == before => {
                format!("The gateway crashed at {before}, and has been restarted.")
            }
            (after, before) => {
                format!("The gateway crashed between {after} and {before}, and has been restarted.")
            }
        };
        if !lines.is_empty() {
            words += " This conversation's last messages follow, as background. Work may have \
                been left half done or resumed since, so check before you repeat any of it.";
            self.messages(&mut words, party, lines);
        }
        section("crash notice", &words, self.messages_budget())
    }

    pub fn recap(&self, reset: &Reset, party: &Party, lines: &[StoredMessage]) -> Section {
        let mut words = format!(
            "The last messages of this conversation before {} at {}. They are background only: \
            do not resume that work unless asked.",
            reset.cause,
            self.clock.show(reset.at)
        );
        self.messages(&mut words, party, lines);
        section(RECAP_TITLE, &words, self.messages_budget())
    }

    /// Each of `messages` is its time and its text, which is one short line.
    pub fn outside_messages(&self, messages: &[(Timestamp, String)]) -> Section {
        let mut words = String::from(
            "A scheduled job or another conversation sent this here in your name. \
            The new message may be an answer to it.",
        );
        for (at, text) in messages {
            let _ = write!(words, "\n- {}: {text}", self.clock.show(*at));
        }
        Section::block(Part::Continuity, "sent to this chat", &words, None)
    }

    /// `checkpoint` is `None` if none could be read.
    pub fn checkpoint(&self, checkpoint: Option<&Checkpoint>) -> Section {
        let mut words = String::from("ClawVault has an unfinished checkpoint");
        if let Some(at) = checkpoint.and_then(|checkpoint| checkpoint.at) {
            let _ = write!(words, " from {}", self.clock.show(at));
        }
        match checkpoint {
            None => words += ", which cannot be read.",
            Some(Checkpoint {
                working_on,
                focus,
                blocked,
                urgent,
                ..
            }) => {
                words += if *urgent { ", marked urgent." } else { "." };
                words += " It is background only: do not resume that work unless asked.";
                for (label, value) in [
                    ("Working on", working_on),
                    ("Focus", focus),
                    ("Blocked", blocked),
                ] {
                    words.extend(value.iter().map(|value| {
                        format!("\n- {label}: {}", text::snippet(value, MAX_FIELD_CHARS))
                    }));
                }
            }
        }
        section("checkpoint", &words, FRAME_CHARS + 3 * MAX_FIELD_CHARS)
    }

    pub fn handoff(&self, handoff: &Handoff) -> Section {
        let Handoff {
            path,
            at,
            working_on,
            blocked,
            next_steps,
        } = handoff;
        let mut words = format!(
            "The newest handoff is {}, from {}.",
            text::one_line(path),
            self.clock.show(*at)
        );
        for (label, items) in [
            ("Working on", working_on),
            ("Blocked", blocked),
            ("Next steps", next_steps),
        ] {
            let shown = items
                .iter()
                .take(MAX_ITEMS)
                .map(|item| text::snippet(item, self.settings.snippet_chars));
            let more =
                (items.len() > MAX_ITEMS).then(|| format!("and {} more", items.len() - MAX_ITEMS));
            if !items.is_empty() {
                let _ = write!(
                    words,
                    "\n- {label}: {}",
                    shown.chain(more).collect::<Vec<_>>().join("; ")
                );
            }
        }
        section(
            "handoff",
            &words,
            FRAME_CHARS + 3 * MAX_ITEMS * (self.settings.snippet_chars + 2),
        )
    }

    pub fn wake(&self) -> Section {
        section(
            "recovery",
            "Run `clawvault wake` for the full recovery context.",
            FRAME_CHARS,
        )
    }

    fn messages(&self, words: &mut String, party: &Party, lines: &[StoredMessage]) {
        for line in lines {
            let who = match (line.role, &line.person, party) {
                (Role::Reply, ..) => "you".into(),
                (_, Some(person), _) => text::snippet(person, MAX_ID_CHARS),
                (_, None, Party::Room(_)) => "somebody".into(),
                (_, None, _) => "the operator".into(),
            };
            let fate = if line.role == Role::CutOff {
                " (cut off by the crash)"
            } else {
                ""
            };
            let said = text::snippet_of_ends(&line.text, self.settings.snippet_chars);
            let _ = write!(
                words,
                "\n- {}, {who}{fate}: {said}",
                self.clock.show(line.at)
            );
        }
    }

    fn messages_budget(&self) -> usize {
        FRAME_CHARS + self.settings.max_messages * (self.settings.snippet_chars + LABEL_CHARS)
    }
}

fn section(title: &str, words: &str, budget: usize) -> Section {
    Section::block(Part::Continuity, title, words, Some(budget))
}
