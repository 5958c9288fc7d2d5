//! Searches with the model.

use super::*;
use crate::recall::meaning::embedded_text::embedded_texts;
use crate::recall::meaning::model::{self, Model};
use crate::recall::meaning::vector::DIMENSIONS;

const NOTES: [(&str, &str); 3] = [
    ("violin.md", "The violin is kept on top of the wardrobe."),
    ("tax.md", "The accountant sends our tax return in April."),
    ("soup.md", "Lentil soup needs cumin and a whole lemon."),
];

fn model() -> Option<Model> {
    model::folder_for_tests().map(|folder| Model::load(&folder).unwrap())
}

fn embedded(notes: &[(&str, &str)], model: &Model) -> Vault {
    let mut vault = index(notes);
    for note in notes
        .iter()
        .flat_map(|(path, text)| Note::versions(path, text))
    {
        let vector = |text: String| model.embed(&[&text]).unwrap().remove(0);
        let vectors = embedded_texts(&note).into_iter().map(vector).collect();
        vault.index.set_vectors(&note, vectors);
    }
    vault
}

fn found(vault: &Vault, text: &str, reader: Reader, model: &Model) -> Vec<Memory> {
    let meaning = model.embed(&[text]).unwrap().remove(0);
    let message = Message {
        meaning: Some(&meaning),
        ..typed(text)
    };
    search(&vault.index, message, reader, LIMITS, |entry| {
        vault.read(entry)
    })
}

#[test]
fn there_is_a_weight_for_each_dimension() {
    assert_eq!(FITTED.affairs.len(), DIMENSIONS);
}

#[test]
fn other_words_and_other_languages_find_a_note_and_small_talk_does_not() {
    let Some(model) = model() else { return };
    let vault = embedded(&NOTES, &model);
    for message in [
        "Where do we store the fiddle?",
        "Где лежит наша скрипка?",
        "我的小提琴在哪里？",
    ] {
        assert_eq!(paths(&vault, message), [""; 0], "{message}");
        let memories = found(&vault, message, Reader::Operator, &model);
        let first = memories.first().map(|memory| memory.path.as_str());
        assert_eq!(first, Some("violin.md"), "{message}");
    }
    for message in [
        "thanks!",
        "good morning",
        "Who composed the Four Seasons?",
        "write a haiku",
    ] {
        assert_eq!(
            found(&vault, message, Reader::Operator, &model),
            [],
            "{message}"
        );
    }
}

#[test]
fn until_a_note_has_vectors_words_find_it() {
    let Some(model) = model() else { return };
    let mut vault = embedded(&NOTES, &model);
    vault.add("kayak.md", "The kayak is in the shed.");
    for message in ["Where is the kayak?", "kayak"] {
        assert_eq!(
            found(&vault, message, Reader::Operator, &model)[0].path,
            "kayak.md"
        );
    }
}

#[test]
fn the_vectors_of_hidden_notes_change_nothing_for_a_reader() {
    let Some(model) = model() else { return };
    let shared = (
        "cello.md",
        "---\naudience: all\n---\nThe cello stands in the hall.",
    );
    let names: Vec<String> = (0..20).map(|n| format!("cello-{n}.md")).collect();
    let hidden = names
        .iter()
        .map(|name| (name.as_str(), "Our cello is in the attic."));
    let all: Vec<_> = hidden.chain([shared]).collect();
    let ask = |notes| {
        found(
            &embedded(notes, &model),
            "Wo ist unser Cello?",
            Reader::Room(&[]),
            &model,
        )
    };
    let alone = [shared];
    assert_eq!(ask(&alone).len(), 1);
    assert_eq!(ask(&all), ask(&alone));
}
