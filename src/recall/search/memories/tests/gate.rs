//! What makes the gate more and less willing. Where it opens is fitted, and is measured in `bench/`.

use super::*;
use crate::recall::search::{gate, rank};

/// By the test that turns away idle prompts.
fn log_odds(vault: &Vault, message: &str) -> f32 {
    let view = vault.index.view(Reader::Operator);
    let query = Query::read(typed(message), &view, &FITTED);
    let candidates = rank::rank(&query, &view, LIMITS.results);
    let pairings = gate::pairings(&query, &view, &candidates);
    let each = pairings
        .iter()
        .map(|pairing| pairing.signals.weighed_by(&FITTED.by_words.wanted));
    each.reduce(f32::max).unwrap()
}

/// `notes`, in a vault large enough for words to meet by chance.
fn crowded(notes: &[(&str, &str)]) -> Vault {
    let filler = "Another line.\n\n".repeat(2_000);
    index(&[notes, &[("filler.md", &filler)]].concat())
}

#[test]
fn a_question_about_ones_own_affairs_needs_less_than_a_general_one() {
    let vault = crowded(&[
        ("a.md", "The shed opens with 7291."),
        ("b.md", "We switched energy in March."),
        ("c.md", "A flamingo stood there."),
        ("d.md", "Der Schuppen ist blau."),
    ]);
    for (own, general) in [
        ("How do I unlock the shed?", "How do I insulate a shed?"),
        (
            "which energy plan are we on",
            "Which energy plan is cheapest?",
        ),
        (
            "Where did we photograph flamingos?",
            "Why do flamingos migrate?",
        ),
        (
            "Wann streichen wir den Schuppen?",
            "Wie baut man einen Schuppen?",
        ),
    ] {
        assert!(log_odds(&vault, own) > log_odds(&vault, general), "{own}");
    }
}

#[test]
fn a_question_about_ones_own_affairs_is_answered_in_a_large_vault() {
    let vault = crowded(&[
        ("a.md", "The shed opens with 7291."),
        ("b.md", "The nap is at noon."),
        ("c.md", "The surprise is on Sunday."),
        ("d.md", "Mina is 140 cm."),
    ]);
    for (message, path) in [
        ("How do I unlock the shed?", "a.md"),
        ("When is the nap?", "b.md"),
        ("When is the surprise?", "c.md"),
        ("How tall is Mina?", "d.md"),
    ] {
        assert_eq!(paths(&vault, message), [path], "{message}");
    }
}

#[test]
fn words_count_for_more_in_one_passage_and_among_fewer_notes() {
    let message = "How do I sharpen a knife?";
    let together = [("a.md", "Sharpen the knife.")];
    let apart = [("a.md", "Sharpen the pencils.\n\nReturn the knife.")];
    assert!(log_odds(&crowded(&together), message) > log_odds(&crowded(&apart), message));
    assert!(log_odds(&index(&together), message) > log_odds(&crowded(&together), message));
}

#[test]
fn a_name_that_the_note_lacks_counts_against_it() {
    let vault = index(&HOME);
    assert!(
        log_odds(&vault, "Did Fleming take penicillin?")
            < log_odds(&vault, "Did Theo take penicillin?")
    );
}
