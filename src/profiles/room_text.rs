//! A contact or room file as a room sees it: without hidden text, and with one id at most.

use std::path::Path;

use parking_lot::Mutex;

use super::claims::Claims;
use super::facts::{OlderFacts, shared};
use super::file_name;
use super::roster::{Roster, short_name};
use crate::briefing::Escaped;
use crate::frontmatter::scalar::{self, QuoteStyle};
use crate::frontmatter::{Frontmatter, Warning, edit};
use crate::hidden::{self, FileKind, Stretch};
use crate::identity::{Identity, Kind};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::text;

/// All that the text depends on, besides the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Viewing {
    pub kind: Kind,
    /// The id by which the file was found.
    pub found_by: Identity,
    /// The room's.
    pub channel: String,
    pub shown_fields: Vec<String>,
}

#[derive(Debug)]
pub struct RoomText {
    /// `None` if the whole file is private.
    pub text: Option<Escaped>,
    /// The shared facts that the room may see, and that `text` has no room for.
    pub older_facts: Option<OlderFacts>,
    /// Empty if the room may read the file as it is.
    pub hidden: Vec<Stretch>,
    /// Why more may be hidden than was meant.
    pub doubt: Option<Warning>,
    /// Its id on the room's channel.
    pub id: Option<Identity>,
    /// What `text` calls it.
    pub name: Option<String>,
    /// Whether the file's name gives another id away.
    pub hides_path: bool,
    /// The last answer of `with_members`, after the names that it was for.
    with_members: Mutex<Option<(String, Escaped)>>,
}

impl RoomText {
    pub(super) fn read(path: &Path, whole: &str, viewing: &Viewing) -> Self {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let claims = Claims::read(&Frontmatter::parse(whole), viewing.kind);
        let named = claims.id_in_name(&file, viewing.kind);
        let mut ids = vec![viewing.found_by.clone()];
        ids.extend(claims.ids.into_iter().chain(named.clone()));
        let id = ids.iter().find(|id| id.channel() == viewing.channel);
        let profile = FileKind::Profile {
            shown_id: id,
            ids: &ids,
        };
        let shown = hidden::hide(whole, profile, &viewing.shown_fields);
        let stem = file_name::stem(&file).unwrap_or(&file);
        let label = id.filter(|_| viewing.kind == Kind::Person);
        let of_person = shown
            .text
            .as_deref()
            .filter(|_| viewing.kind == Kind::Person);
        let (briefed, older_facts) = of_person.and_then(shared::with_newest).unzip();
        let text = briefed.or(shown.text);
        Self {
            name: text.as_deref().and_then(name_in),
            text: text.map(|text| Escaped::new(&labelled(text, label))),
            older_facts,
            hidden: shown.hidden,
            doubt: shown.doubt,
            hides_path: named.is_some_and(|named| Some(&named) != id)
                || hidden::holds_other_id(stem, id, &ids),
            id: id.cloned(),
            with_members: Mutex::default(),
        }
    }

    /// A room's `text`, with `names` as its members.
    pub(super) fn with_members(&self, names: String) -> Result<Escaped, WouldBlock> {
        let mut held = event_loop::lock(&self.with_members)?;
        if let Some((_, text)) = held.as_ref().filter(|(known, _)| *known == names) {
            return Ok(text.clone());
        }
        event_loop::may_block()?;
        let text = self.text.as_ref().map_or("", Escaped::as_str);
        let value = scalar::write(&names, QuoteStyle::Double);
        let text = Escaped::new(&edit::set(text, Roster::KEY, &value));
        *held = Some((names, text.clone()));
        Ok(text)
    }
}

fn labelled(text: String, id: Option<&Identity>) -> String {
    match id.filter(|_| !Frontmatter::parse(&text).has("id")) {
        Some(id) => edit::set(&text, "id", &scalar::write(id.as_str(), QuoteStyle::Double)),
        None => text,
    }
}

/// Its `name`, or else the title that it opens with.
pub(super) fn name_in(text: &str) -> Option<String> {
    let front = Frontmatter::parse(text);
    let title = || {
        let first = text::lines(text[front.body_start()..].trim_start()).next()?;
        first.text.strip_prefix("# ").map(str::to_owned)
    };
    front
        .text("name")
        .and_then(|name| short_name(&name))
        .or_else(|| short_name(&title()?))
}
