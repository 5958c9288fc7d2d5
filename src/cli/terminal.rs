//! Output for a terminal. All of it passes through here, so that no file can send the terminal a
//! control character.

use std::fmt::{Display, Write};
use std::io::IsTerminal;

use serde::Serialize;

pub use crate::util::text::counted;
use crate::util::{command_name, text};

#[derive(Clone, Copy)]
pub enum Style {
    Bold = 1,
    Faint = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
}

pub struct Page {
    text: String,
    colour: bool,
}

impl Page {
    pub fn for_stdout() -> Self {
        let wants_none = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Self {
            text: String::new(),
            colour: std::io::stdout().is_terminal() && !wants_none,
        }
    }

    pub fn plain() -> Self {
        Self {
            text: String::new(),
            colour: false,
        }
    }

    /// A line in our own words, whose commands are written as they must be typed here.
    pub fn line(&mut self, line: impl Display) {
        self.quote(&command_name::respell(&line.to_string()));
    }

    /// Somebody else's text, as it stands.
    pub fn quote(&mut self, text: &str) {
        self.text.push_str(&text::printable(text));
        self.text.push('\n');
    }

    /// `label` in `style`, and then `rest`.
    pub fn labelled(&mut self, style: Style, label: impl Display, rest: impl Display) {
        self.label(style, label);
        self.line(rest);
    }

    /// Starts a line.
    pub fn label(&mut self, style: Style, label: impl Display) {
        let label = label.to_string();
        let label = text::printable(&label);
        let _ = if self.colour {
            write!(self.text, "\x1b[{}m{label}\x1b[0m", style as u8)
        } else {
            write!(self.text, "{label}")
        };
    }

    pub fn heading(&mut self, title: impl Display) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.labelled(Style::Bold, title, "");
    }

    /// A heading and one indented line for each item, or nothing if there is no item.
    pub fn list(&mut self, title: impl Display, items: impl IntoIterator<Item = impl Display>) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_some() {
            self.heading(title);
        }
        items.for_each(|item| self.line(format_args!("  {item}")));
    }
}

impl From<Page> for String {
    fn from(page: Page) -> Self {
        page.text
    }
}

pub fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

/// JSON escapes only the first 32 controls by itself.
pub fn json(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value)
        .unwrap_or_else(|error| serde_json::json!({ "error": error.to_string() }).to_string());
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars().chain(['\n']) {
        let _ = if c != '\n' && text::is_control(c) {
            write!(safe, "\\u{:04x}", c as u32)
        } else {
            safe.write_char(c)
        };
    }
    safe
}
