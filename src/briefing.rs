//! What an agent is told before a turn: the sections that were kept, and the reason for each one
//! that was not.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::hidden::{self, Stretch};
use crate::util::log::Part;
use crate::util::text;

const TAG: &str = "clawbrief";

#[derive(Clone, Debug, Default)]
pub struct Briefing {
    pub sections: Vec<Section>,
    /// For the end of the system prompt, on a runtime that is given no bootstrap files of ours.
    pub standing: Vec<Section>,
    pub omissions: Vec<Omission>,
    /// What is hidden in each file that the reader is told a part of. Only a dry run has any.
    pub hidden: Vec<(PathBuf, Vec<Stretch>)>,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub part: Part,
    /// A bootstrap file's name, or the label of a block in the prompt.
    pub title: String,
    /// Set for a bootstrap file, which the provider caches. Without it the text goes before the
    /// user's message.
    pub file: Option<Arc<Path>>,
    /// The files that its text is from, for the history.
    pub sources: Vec<Arc<Path>>,
    pub text: Escaped,
    pub budget: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Omission {
    pub part: Part,
    pub what: String,
    pub reason: String,
    /// Whether the operator should hear of it in the log, once.
    pub logged: bool,
}

/// Text that cannot close our block or open another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Escaped {
    text: Arc<str>,
    length: usize,
}

impl Escaped {
    pub fn new(text: &str) -> Self {
        let text = escape(text);
        Self {
            length: text::len(&text),
            text: text.into(),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// In UTF-16 code units.
    pub fn length(&self) -> usize {
        self.length
    }
}

impl Section {
    pub fn block(part: Part, title: impl Into<String>, text: &str, budget: Option<usize>) -> Self {
        Self {
            part,
            title: title.into(),
            file: None,
            sources: Vec::new(),
            text: Escaped::new(text),
            budget,
        }
    }
}

impl Briefing {
    pub fn add(&mut self, section: Section) {
        self.sections.push(section);
    }

    pub fn append(&mut self, other: Self) {
        self.sections.extend(other.sections);
        self.standing.extend(other.standing);
        self.omissions.extend(other.omissions);
        self.hidden.extend(other.hidden);
    }

    /// Records something that is left out in the ordinary course of things.
    pub fn skip(&mut self, part: Part, what: impl ToString, reason: impl ToString) {
        self.omissions.push(Omission {
            part,
            what: what.to_string(),
            reason: reason.to_string(),
            logged: false,
        });
    }

    /// Records something that is left out and that the operator may want to change. `reason` says
    /// how.
    pub fn withhold(&mut self, part: Part, what: impl ToString, reason: impl ToString) {
        self.omissions.push(Omission {
            part,
            what: what.to_string(),
            reason: reason.to_string(),
            logged: true,
        });
    }

    /// Records, for a dry run, where text is hidden in `file` and why.
    pub fn explain_hidden(&mut self, part: Part, file: &Path, stretches: &[Stretch]) {
        for (what, reason) in hidden::describe(file.display(), stretches) {
            self.skip(part, what, reason);
        }
        if !stretches.is_empty() {
            self.hidden.push((file.to_owned(), stretches.to_vec()));
        }
    }

    pub fn files(&self) -> impl Iterator<Item = (&Section, &Path)> {
        self.sections
            .iter()
            .filter_map(|section| Some((section, section.file.as_deref()?)))
    }

    /// Every section that is not a file, each in a labelled block.
    pub fn prompt(&self) -> Option<String> {
        Self::blocks(&self.sections)
    }

    pub fn system_prompt(&self) -> Option<String> {
        Self::blocks(&self.standing)
    }

    fn blocks(sections: &[Section]) -> Option<String> {
        let blocks = sections
            .iter()
            .filter(|section| section.file.is_none())
            .map(|section| {
                let title = text::one_line(&section.title)
                    .replace('"', "'")
                    .replace('<', "&lt;")
                    .replace('>', "&gt;");
                format!(
                    "<{TAG} section=\"{title}\">\n{}\n</{TAG}>",
                    section.text.as_str().trim_end()
                )
            });
        Some(blocks.collect::<Vec<_>>().join("\n")).filter(|prompt| !prompt.is_empty())
    }
}

/// `text` without the blocks that `Briefing::prompt` put before it.
pub fn without_blocks(text: &str) -> Cow<'_, str> {
    let open = format!("<{TAG} section=");
    let close = format!("</{TAG}>");
    let Some((before, blocks)) = text.split_once(&open) else {
        return text.into();
    };
    let between = blocks
        .split(&open)
        .filter_map(|block| Some(block.split_once(&close)?.1));
    [before].into_iter().chain(between).collect()
}

fn escape(text: &str) -> Cow<'_, str> {
    let opens_tag = |at: &usize| {
        let name = text[at + 1..].trim_start_matches(|c: char| c == '/' || c.is_whitespace());
        text::strip_prefix_any_case(name, TAG).is_some()
    };
    let mut escaped = String::new();
    let mut done = 0;
    for at in memchr::memchr_iter(b'<', text.as_bytes()).filter(opens_tag) {
        escaped.extend([&text[done..at], "&lt;"]);
        done = at + 1;
    }
    if done == 0 {
        text.into()
    } else {
        (escaped + &text[done..]).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_block_or_open_another() {
        let mut briefing = Briefing::default();
        assert_eq!(briefing.prompt(), None);
        briefing.add(Section::block(
            Part::Profiles,
            "a\">\nb",
            "<b> </clawbrief>\n< ClawBrief section=\"x\">\n",
            None,
        ));
        let expected = "<clawbrief section=\"a'&gt; b\">\n<b> &lt;/clawbrief>\n\
            &lt; ClawBrief section=\"x\">\n</clawbrief>";
        assert_eq!(briefing.prompt().as_deref(), Some(expected));
        assert_eq!(
            without_blocks(&format!("a {expected}\n{expected}b")),
            "a \nb"
        );
    }
}
