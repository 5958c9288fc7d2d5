//! One turn or one refusal, and the line of JSON that holds it.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::briefing::{Briefing, Section};
use crate::identity::Identity;
use crate::turn::{Audience, Authority, Context};
use crate::util::log::Part;
use crate::util::text;

const VERSION: u32 = 1;
/// Of sections, of one section's files, and of what was left out.
const MAX_ITEMS: usize = 100;
const MAX_CHARS: usize = 400;

#[derive(Clone, Debug)]
pub struct Entry {
    pub head: Head,
    pub event: Event,
}

/// When, and for whom. A reader parses this much of every line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    version: u32,
    pub at: Timestamp,
    pub agent: String,
    /// Who wrote or, where nobody did, whom the run is for.
    pub speaker: Option<String>,
    pub room: Option<String>,
    pub audience: String,
    pub authority: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Event {
    #[serde(rename_all = "camelCase")]
    Turn {
        sections: Vec<Told>,
        left_out: Vec<LeftOut>,
    },
    Refusal {
        tool: String,
        reason: String,
        grant: Option<Grant>,
    },
}

/// One section of a briefing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Told {
    pub part: Part,
    pub title: String,
    pub files: Vec<String>,
    pub chars: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub part: Part,
    pub what: String,
    pub reason: String,
}

/// What an owner could allow, to end a refusal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub who: String,
    pub tool: String,
}

#[derive(Serialize)]
struct Written<'a> {
    #[serde(flatten)]
    head: &'a Head,
    #[serde(flatten)]
    event: &'a Event,
}

impl Head {
    /// `None` for a line that was cut off, or that another version wrote.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let head: Self = serde_json::from_str(line).ok()?;
        (head.version == VERSION).then_some(head)
    }

    /// Whether it is about the person or the room with these ids.
    pub fn is_about(&self, ids: &[Identity]) -> bool {
        let mut own = self.speaker.iter().chain(&self.room);
        own.any(|own| ids.iter().any(|id| id.as_str() == own))
    }
}

impl Entry {
    pub(super) fn new(call: Context, event: Event) -> Self {
        let turn = call.turn;
        let person = match (&turn.speaker, &turn.authority, &turn.audience) {
            (Some(person), ..) | (_, Authority::Person(person), _) => Some(person.clone()),
            (.., Audience::Person(person)) => Some(person.clone()),
            _ => turn.sole_owner(call.config),
        };
        let head = Head {
            version: VERSION,
            at: call.clock.now,
            agent: turn.agent.clone(),
            speaker: person.map(|id| id.as_str().to_owned()),
            room: turn.room().map(|id| id.as_str().to_owned()),
            audience: turn.audience.name().to_owned(),
            authority: turn.authority.name().to_owned(),
            refused: matches!(event, Event::Refusal { .. }),
        };
        Self { head, event }
    }

    pub fn parse(line: &str) -> Option<Self> {
        Some(Self {
            head: Head::parse(line)?,
            event: serde_json::from_str(line).ok()?,
        })
    }

    /// The line feed comes first, so that it also ends a line that a crash has cut off.
    pub fn write_line(&self, bytes: &mut Vec<u8>) {
        let written = Written {
            head: &self.head,
            event: &self.event,
        };
        bytes.push(b'\n');
        serde_json::to_writer(bytes, &written).expect("it holds only strings and numbers");
    }
}

impl Event {
    pub(super) fn told(briefing: &Briefing) -> Self {
        let sections = briefing.standing.iter().chain(&briefing.sections);
        Self::Turn {
            sections: sections.map(Told::of).collect(),
            left_out: LeftOut::all(briefing),
        }
    }

    /// Adds what another hook told the same turn.
    pub(super) fn extend(&mut self, other: Self) {
        if let (
            Self::Turn { sections, left_out },
            Self::Turn {
                sections: more_sections,
                left_out: mut more_left_out,
            },
        ) = (self, other)
        {
            sections.extend(more_sections);
            more_left_out.retain(|more| !left_out.contains(more));
            left_out.extend(more_left_out);
        }
    }

    pub(super) fn cut_to_limits(&mut self) {
        let cut = |text: &mut String| *text = text::snippet(text, MAX_CHARS);
        match self {
            Self::Refusal { tool, reason, .. } => [tool, reason].into_iter().for_each(cut),
            Self::Turn { sections, left_out } => {
                sections.truncate(MAX_ITEMS);
                left_out.truncate(MAX_ITEMS);
                for section in sections {
                    section.files.truncate(MAX_ITEMS);
                    cut(&mut section.title);
                }
                for omission in left_out {
                    cut(&mut omission.what);
                    cut(&mut omission.reason);
                }
            }
        }
    }

    /// Takes out of somebody else's turn whatever `names_them`. Returns whether there was any.
    pub(super) fn remove_mentions(&mut self, names_them: &dyn Fn(&str) -> bool) -> bool {
        let Self::Turn { sections, left_out } = self else {
            return false;
        };
        let before = sections.len() + left_out.len();
        // A recalled note is not theirs, and `forget` names it as kept.
        let is_theirs = |told: &Told| {
            let mut texts = told.files.iter().chain([&told.title]);
            told.part == Part::Profiles && texts.any(|text| names_them(text))
        };
        sections.retain(|told| !is_theirs(told));
        left_out.retain(|it| !names_them(&it.what) && !names_them(&it.reason));
        sections.len() + left_out.len() < before
    }
}

impl Told {
    fn of(section: &Section) -> Self {
        let name = |path: &Arc<Path>| path.to_string_lossy().into_owned();
        Self {
            part: section.part,
            title: section.title.clone(),
            files: section.sources.iter().map(name).collect(),
            chars: section.text.length(),
        }
    }
}

impl LeftOut {
    /// Each once. The bootstrap and the prompt can both come upon the same thing.
    pub fn all(briefing: &Briefing) -> Vec<Self> {
        let mut all = Vec::new();
        for omission in &briefing.omissions {
            let entry = Self {
                part: omission.part,
                what: omission.what.clone(),
                reason: omission.reason.clone(),
            };
            if !all.contains(&entry) {
                all.push(entry);
            }
        }
        all
    }
}
