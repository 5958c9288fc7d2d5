//! What each reader may have of one file. The index and `view` both follow from it.

use std::path::Path;

use super::formats::NoteFormat;
use super::saved_chat::SavedChat;
use super::shares::Shares;
use super::visibility::{Others, Reader, Visibility};
use crate::frontmatter::{Frontmatter, Warning};
use crate::hidden::{self, FileKind, Stretch};
use crate::host::Config;

const ALL_HIDDEN: &str = "all of its text is hidden, so the note is recalled for the operator only";

pub enum NoteAccess<'a> {
    /// Only the operator may see it. The warning says why, if it was meant for others too.
    Operator(Option<Warning>),
    /// The operator may see all of it, and `others` may see `text`.
    Shared {
        others: Others,
        text: String,
        hidden: Vec<Stretch>,
        doubt: Option<Warning>,
    },
    /// Its party may see all of it, since they were there.
    Chat {
        party: Visibility,
        chat: SavedChat<'a>,
    },
}

impl<'a> NoteAccess<'a> {
    /// `folder` is whom the file's folder shares it with, unless the file says otherwise.
    pub fn of(
        source: &'a str,
        frontmatter: &Frontmatter,
        folder: &Others,
        config: &Config,
    ) -> Self {
        let body = &source[frontmatter.body_start()..];
        match NoteFormat::of(body) {
            NoteFormat::Markdown => Self::of_markdown(source, frontmatter, folder, config),
            NoteFormat::SavedChat(chat) => {
                let party = chat.visibility(config);
                Self::Chat { party, chat }
            }
        }
    }

    fn of_markdown(
        source: &str,
        frontmatter: &Frontmatter,
        folder: &Others,
        config: &Config,
    ) -> Self {
        let body = &source[frontmatter.body_start()..];
        let circles = &config.sharing.circles;
        let others = if *folder == Others::Nobody || SavedChat::may_be_in(source) {
            Others::read(frontmatter, source, circles)
        } else {
            Others::read_or(folder, frontmatter, source, circles)
        };
        let others = match others {
            Ok(Others::Nobody) => return Self::Operator(None),
            Ok(others) => others,
            Err(Warning { line, cause }) => {
                let cause =
                    format!("audience: {cause}; the note is recalled for the operator only");
                return Self::Operator(Some(Warning::new(line, cause)));
            }
        };
        let shown = hidden::hide(source, FileKind::Note, &config.sharing.shown_fields);
        // A note that never had more than a title is still shared.
        let has_text = |text: &String| {
            let shown_body = &text[Frontmatter::parse(text).body_start()..];
            !shown_body.trim().is_empty() || body.trim().is_empty()
        };
        let Some(text) = shown.text.filter(has_text) else {
            let last = shown.hidden.last();
            let cause = last.map(|last| {
                Warning::new(last.first_line, format!("{}; {ALL_HIDDEN}", last.reason))
            });
            return Self::Operator(cause);
        };
        Self::Shared {
            others,
            text,
            hidden: shown.hidden,
            doubt: shown.doubt,
        }
    }
}

/// What `reader` may have of the note or saved chat at the real path `file`, whose whole text is
/// `source`: `None` if they may not see it, and otherwise its text without what is hidden from them.
/// It reads no file.
pub fn view(
    file: &Path,
    source: &str,
    reader: Reader,
    shares: &Shares,
    config: &Config,
) -> Option<String> {
    let Some((visibility, text)) = shared_part(file, source, shares, config) else {
        return matches!(reader, Reader::Operator).then(|| source.to_owned());
    };
    let text = if matches!(reader, Reader::Operator) {
        source.to_owned()
    } else {
        text
    };
    visibility.admits(reader).then_some(text)
}

/// Who may see `source`, and what all but the operator get of it. `None` if it is the operator's.
pub fn shared_part(
    file: &Path,
    source: &str,
    shares: &Shares,
    config: &Config,
) -> Option<(Visibility, String)> {
    if shares.excludes(file) {
        return None;
    }
    let folder = shares.audience(file, source);
    match NoteAccess::of(source, &Frontmatter::parse(source), folder, config) {
        NoteAccess::Chat { party, .. } => Some((party, source.to_owned())),
        NoteAccess::Shared { others, text, .. } => Some((
            Visibility {
                operator: true,
                others,
            },
            text,
        )),
        NoteAccess::Operator(_) => None,
    }
}

/// Whether every file has the same access under both configs.
pub fn is_same(one: &Config, other: &Config) -> bool {
    one.sharing.circles == other.sharing.circles
        && one.sharing.owner_rooms == other.sharing.owner_rooms
        && one.sharing.shown_fields == other.sharing.shown_fields
        && one.household == other.household
        && one.identity_links() == other.identity_links()
}
