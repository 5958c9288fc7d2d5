//! The formats that a note can have, and how each is recognised. A new format gets a variant here,
//! and a file beside `saved_chat` that reads it. `access` must then say who may see it.

use super::dreaming;
use super::saved_chat::SavedChat;

pub enum NoteFormat<'a> {
    /// Its frontmatter says who may see it.
    Markdown,
    SavedChat(SavedChat<'a>),
}

impl<'a> NoteFormat<'a> {
    /// `body` is a file's text after any frontmatter.
    pub fn of(body: &'a str) -> Self {
        SavedChat::parse(body).map_or(Self::Markdown, Self::SavedChat)
    }
}

/// Whether a file is read at all. `name` is in lower case.
pub fn is_note_name(name: &str) -> bool {
    name.ends_with(".md") && !name.starts_with("_example-")
}

/// Whether `clawvault init` or the host's dreaming wrote this. A README of the user's own is a note.
pub fn is_boilerplate(path: &str, text: &str) -> bool {
    match path {
        "README.md" => {
            text.contains("An elephant never forgets") || text.contains("Managed by [ClawVault]")
        }
        "inbox/welcome.md" => text.contains("Your vault is ready"),
        _ => dreaming::is_report(path, text),
    }
}
