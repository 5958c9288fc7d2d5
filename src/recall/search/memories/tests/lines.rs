//! Which lines a message gets, and where each begins and ends.

use super::*;

fn passages(vault: &Vault, message: &str) -> Vec<String> {
    let memories = ask(vault, message).into_iter();
    memories.map(|memory| memory.passage).collect()
}

#[test]
fn the_sentence_that_answers_is_whole_wherever_it_stands() {
    const ANSWER: &str = "The stopcock is behind the blue shelf.";
    let others: Vec<_> = (1..12)
        .map(|n| format!("Room {n} was painted {}long ago.", "very ".repeat(n % 5)))
        .collect();
    for label in ["", "Ann: "] {
        for at in 0..=others.len() {
            let text = [&others[..at], &[ANSWER.to_owned()], &others[at..]]
                .concat()
                .join(" ");
            let text = format!("{label}{text}");
            let quote = passages(&index(&[("a.md", &text)]), "Where is our stopcock?").remove(0);
            assert!(quote.contains(ANSWER), "{quote}");
            assert!(
                quote.ends_with('.') && quote.starts_with(char::is_uppercase),
                "{quote}"
            );
        }
    }
}

#[test]
fn a_sentence_too_long_for_a_line_is_cut_around_the_match_and_marked() {
    let text = format!("{0}the valve came from Osei {0}", "and so on ".repeat(20));
    let quote = passages(&index(&[("a.md", &text)]), "valve").remove(0);
    assert!(quote.contains("on the valve came from Osei and"), "{quote}");
    assert!(quote.starts_with('…') && quote.ends_with('…'), "{quote}");
}

#[test]
fn one_note_can_give_every_line() {
    let filler = "Nothing much else went on around the place that afternoon. ".repeat(8);
    let facts = ["is red", "weighs 20 kg", "came from Oslo", "has two seats"];
    let text = facts
        .map(|fact| format!("The kayak {fact}.\n\n{filler}\n\n"))
        .concat();
    let quotes = passages(&index(&[("a.md", &text)]), "What do we know of our kayak?");
    assert!(
        facts.iter().all(|fact| quotes.concat().contains(fact)),
        "{quotes:?}"
    );
}

#[test]
fn a_repeated_line_is_shown_once_from_its_newest_day() {
    let line = "Choir is on Monday.";
    let vault = index(&[
        ("2024-01-05.md", line),
        ("2024-02-05.md", &format!("Rain all day.\n\n{line}")),
        ("2023/01/05.md", line),
    ]);
    assert_eq!(paths(&vault, "When is our choir?"), ["2024-02-05.md"]);
}

#[test]
fn the_same_line_about_two_subjects_is_no_repeat() {
    for folder in ["", "backup 2024-01-05/"] {
        let [fiat, skoda] = ["fiat.md", "skoda.md"].map(|name| format!("{folder}{name}"));
        let line = "The MOT is in March.";
        let vault = index(&[(&skoda, line), (&fiat, line)]);
        assert_eq!(paths(&vault, "When is our MOT?"), [fiat, skoda]);
    }
}

#[test]
fn the_newest_statement_is_shown_however_many_older_ones_rank_above_it() {
    let mut vault = Vault::default();
    for n in 0..60 {
        vault.add(
            &format!("{n}/2023-05-05.md"),
            &format!("Choir practice in room {n}."),
        );
    }
    let news =
        "After long talks with the vicar and the council, choir practice moves to St Chad's.";
    vault.add("2024-02-05.md", news);
    vault.add("2024-03-05.md", "Piano practice went well.");
    let quotes = passages(&vault, "Where is our choir practice?");
    assert_eq!(quotes.len(), LIMITS.results);
    assert!(quotes.contains(&news.to_owned()), "{quotes:?}");
}
