//! The text that the model reads for each passage of a note, and the key of its vector.

use sha2::{Digest, Sha256};

use crate::recall::language::dates;
use crate::recall::notes::note::Note;

pub const KEY_BYTES: usize = 16;

/// Stands for an embedded text. The hash is a strong one, because strangers write saved chats, and
/// must not be able to choose the vector of somebody else's passage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub [u8; KEY_BYTES]);

impl Key {
    pub fn of(text: &str) -> Self {
        let hash = Sha256::digest(text);
        Self(std::array::from_fn(|at| hash[at]))
    }
}

/// `title: heading: passage` for each passage. Nothing but this version of the note goes in, so
/// what is hidden from its readers cannot move their results.
pub fn embedded_texts(note: &Note) -> Vec<String> {
    // A date says nothing of a passage's subject, and makes all daily notes alike.
    let title = Some(note.title.as_str()).filter(|title| !dates::is_only_a_date(title));
    let mut heading = None;
    let texts = note.body.passages.iter().map(|passage| {
        // The body ends each passage with one of these, to part it from the next.
        let text = note.body.of(passage).trim_end_matches([' ', ';', ':']);
        if passage.heading {
            heading = Some(text);
        }
        let mut parts = Vec::from_iter([title, heading, Some(text)].into_iter().flatten());
        parts.dedup();
        parts.join(": ")
    });
    texts.collect()
}

pub fn keys(note: &Note) -> Vec<Key> {
    let texts = embedded_texts(note);
    texts.iter().map(|text| Key::of(text)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(path: &str, source: &str) -> Vec<String> {
        embedded_texts(&Note::of(path, source))
    }

    #[test]
    fn a_passage_comes_after_its_title_and_its_heading() {
        let source = "# House\nIt is old.\n## Boiler\n- Due in May\n- Ask Raj\n## Roof\nIt leaks.";
        let expected = [
            "House: It is old.",
            "House: Boiler",
            "House: Boiler: Due in May",
            "House: Boiler: Ask Raj",
            "House: Roof",
            "House: Roof: It leaks.",
        ];
        assert_eq!(texts("a.md", source), expected);
        assert_eq!(texts("Boiler.md", ""), ["Boiler"]);
    }

    #[test]
    fn a_title_that_is_only_a_date_is_left_out() {
        let text = |title| texts("a.md", &format!("# {title}\nIt leaks.")).remove(0);
        for title in [
            "2026-07-26",
            "2026-07-26-1345",
            "Sunday, 26th of July 2026",
            "2026年7月26日",
        ] {
            assert_eq!(text(title), "It leaks.", "{title}");
        }
        for title in ["2026-07-26 roof", "May", "1984"] {
            assert_eq!(text(title), format!("{title}: It leaks."));
        }
    }

    #[test]
    fn hidden_text_is_in_no_text_of_the_others_version() {
        let source = "---\naudience: all\n---\n# Party <!-- for Zoe -->\n## Food %%and ring%%\n\
            Cake.\n## Private\nThe ring is in the shed.\n## Music\nJazz.";
        let [whole, shown] = Note::versions("a.md", source).try_into().unwrap();
        let plain = "# Party\n## Food\nCake.\n## Music\nJazz.";
        assert_eq!(embedded_texts(&shown), texts("a.md", plain));
        assert!(embedded_texts(&whole).concat().contains("shed"));
    }
}
