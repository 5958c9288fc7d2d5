mod gate;
mod lines;
mod meaning;
mod property_tests;

use super::*;
use crate::identity::Identity;

const LIMITS: Limits = Limits {
    results: 4,
    snippet_chars: 220,
};
const TODAY: Date = Date::constant(2024, 3, 13);

const HOME: [(&str, &str); 3] = [
    (
        "wifi.md",
        "# Wi-Fi\n\nNetwork: Larkspur\nPassword: maple*otter*42",
    ),
    (
        "dentist.md",
        "The next appointment is on 4 February with Dr Whitlock. Good morning slots are rare.",
    ),
    (
        "allergies.md",
        "---\ntags: [medical]\n---\n- Mina: peanuts\n- Theo: penicillin",
    ),
];

/// An index, with the files that it was made from.
#[derive(Default)]
struct Vault {
    index: NoteIndex,
    files: std::collections::HashMap<String, String>,
}

impl Vault {
    fn add(&mut self, path: &str, text: &str) {
        for version in Note::versions(path, text) {
            self.index.insert(version);
        }
        self.files.insert(path.to_owned(), text.to_owned());
    }

    fn read(&self, entry: &IndexedNote) -> Option<Note> {
        let versions = Note::versions(&entry.path, &self.files[&*entry.path]);
        versions.into_iter().find(|note| entry.is(note))
    }

    fn search(&self, message: &str, reader: Reader, limits: Limits) -> Vec<Memory> {
        search(&self.index, typed(message), reader, limits, |entry| {
            self.read(entry)
        })
    }
}

fn typed(text: &str) -> Message<'_> {
    Message {
        text,
        meaning: None,
        today: TODAY,
    }
}

fn index(notes: &[(&str, &str)]) -> Vault {
    let mut vault = Vault::default();
    notes.iter().for_each(|(path, text)| vault.add(path, text));
    vault
}

fn ask(vault: &Vault, message: &str) -> Vec<Memory> {
    vault.search(message, Reader::Operator, LIMITS)
}

fn paths(index: &Vault, message: &str) -> Vec<String> {
    ask(index, message)
        .into_iter()
        .map(|memory| memory.path)
        .collect()
}

#[test]
fn a_memory_is_one_line() {
    let lines: Vec<_> = ask(&index(&HOME), "what's the wifi password?")
        .iter()
        .map(Memory::line)
        .collect();
    assert_eq!(
        lines,
        ["- Wi-Fi (wifi.md, 1970-01-01): Network: Larkspur; Password: maple*otter*42"]
    );
}

#[test]
fn a_tiny_vault_answers_its_questions_and_nothing_else() {
    let index = index(&HOME);
    for (message, path) in [
        ("When is the dentist?", "dentist.md"),
        ("what is mina allergic to", "allergies.md"),
        ("Do we have any medical notes?", "allergies.md"),
        ("Hi! Hope all is well. When is my apointment?", "dentist.md"),
        ("password AND (wifi OR \"", "wifi.md"),
        ("+wifi -password title:* ^2~", "wifi.md"),
    ] {
        assert_eq!(paths(&index, message), [path], "{message}");
    }
    for message in [
        "",
        "hi",
        "thanks!",
        "good morning",
        "How do neural networks learn?",
        "Where is my umbrella?",
        "*",
    ] {
        assert_eq!(paths(&index, message), [""; 0], "{message}");
    }
    assert_eq!(
        paths(&self::index(&HOME[..1]), "wifi password"),
        ["wifi.md"]
    );
    assert_eq!(
        paths(&Vault::default(), "What did I do yesterday?"),
        [""; 0]
    );
}

#[test]
fn remarks_fragments_and_compounds_find_their_note() {
    let mut notes = HOME.to_vec();
    notes.push(("termine.md", "Der Zahnarzt erwartet uns am Montag."));
    let index = index(&notes);
    for (message, path) in [
        ("heading to the dentist now", "dentist.md"),
        ("can theo safely swallow penicillin", "allergies.md"),
        ("wann ist mein Zahnarzttermin", "termine.md"),
    ] {
        assert_eq!(paths(&index, message), [path], "{message}");
    }
}

#[test]
fn one_telling_word_is_enough_in_a_large_vault() {
    let filler = "Another line.\n\n".repeat(20_000);
    let index = index(&[
        ("a.md", &filler),
        ("b.md", &format!("{filler}We saw a quokka.")),
    ]);
    for message in [
        "quokka",
        "Tell me about the quokka",
        "What does the vault say about quokkas?",
    ] {
        assert_eq!(paths(&index, message), ["b.md"], "{message}");
    }
}

#[test]
fn a_word_is_not_taken_for_one_that_it_only_resembles() {
    let index = index(&[
        ("a.md", "Tyres: 33 psi."),
        ("b.md", "The kids plan a place for Halvorsen."),
        ("c.md", "Mortgage: 4%."),
    ]);
    for (message, path) in [
        ("where are the tyres", "a.md"),
        ("where are the kids", "b.md"),
        ("who is halvorson", "b.md"),
        ("when can we remortgage", "c.md"),
    ] {
        assert_eq!(paths(&index, message), [path], "{message}");
    }
    for message in [
        "so tired",
        "are you kidding?",
        "Where is my placebo?",
        "Where is our planet?",
    ] {
        assert_eq!(paths(&index, message), [""; 0], "{message}");
    }
}

#[test]
fn a_note_that_is_named_for_the_subject_comes_first() {
    let index = index(&[
        ("boiler.md", "Osei came in March."),
        ("door-code-of-boiler-room.md", "The boiler."),
        ("c.md", "Other."),
    ]);
    assert_eq!(paths(&index, "boiler")[0], "boiler.md");
}

#[test]
fn a_day_that_most_notes_share_does_not_crowd_out_the_answer() {
    let names: Vec<String> = (0..40).map(|n| format!("{n}/2024-03-13.md")).collect();
    let mut notes: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), name.as_str()))
        .collect();
    notes.push(("2024-01-05.md", "Choir has moved to St Chad's."));
    assert_eq!(
        paths(&index(&notes), "where is choir today"),
        ["2024-01-05.md"]
    );
    assert_eq!(
        paths(&index(&notes), "What did I do today?").len(),
        LIMITS.results
    );
}

#[test]
fn finds_chinese_and_japanese_inside_a_sentence() {
    let index = index(&[
        (
            "a.md",
            "今天下午去了银行。护照放在书房的第二个抽屉里，明年三月到期。",
        ),
        ("b.md", "我们家的猫叫团子，很喜欢吃鱼。"),
        (
            "c.md",
            "来週の火曜日に歯医者の予約があります。保険証を忘れないでください。",
        ),
        (
            "d.md",
            "今日はいい天気でした。ルーターのパスワードは冷蔵庫に貼ってあります。",
        ),
        ("e.md", "여권은 서재 서랍에 있습니다."),
    ]);
    for (message, path) in [
        ("我的护照放在哪里？", "a.md"),
        ("护照什么时候到期", "a.md"),
        ("护照", "a.md"),
        ("我的猫叫什么名字？", "b.md"),
        ("歯医者はいつですか", "c.md"),
        ("パスワードを教えて", "d.md"),
        ("保険証", "c.md"),
        ("여권 어디 있어?", "e.md"),
    ] {
        assert_eq!(paths(&index, message), [path], "{message}");
    }
    for message in [
        "你好",
        "谢谢你！",
        "今天天气不错",
        "法国的首都是哪里？",
        "ありがとうございます",
        "富士山の高さは？",
    ] {
        assert_eq!(paths(&index, message), [""; 0], "{message}");
    }
}

#[test]
fn a_date_in_the_question_picks_the_note() {
    let index = index(&[
        ("2024-01-05.md", "Baked a lemon cake."),
        ("2024-03-12.md", "Baked a ginger cake."),
    ]);
    assert_eq!(
        paths(&index, "Which cake did I bake on 5 January 2024?")[0],
        "2024-01-05.md"
    );
    assert_eq!(paths(&index, "Which cake did I bake?")[0], "2024-03-12.md");
    assert_eq!(paths(&index, "What did I do yesterday?"), ["2024-03-12.md"]);
    assert_eq!(paths(&index, "Yesterday was awful"), [""; 0]);
}

#[test]
fn quotes_the_passage_that_answers() {
    let filler = "Nothing much else went on around the place that afternoon. ".repeat(6);
    let prose = format!(
        "The boiler is old. {filler}{filler}The boiler valve was replaced by Osei. {filler}"
    );
    let faq =
        format!("{filler}\n\nWho services the heating?\n\nOsei does, each March.\n\n{filler}");
    let run_on = format!(
        "{} the valve came from Osei {}",
        "and so on ".repeat(35),
        "and so on ".repeat(5)
    );
    for (text, message) in [
        (prose, "Who replaced the boiler valve?"),
        (faq, "Who services our heating?"),
        (run_on, "valve"),
    ] {
        let passage = ask(&index(&[("a.md", &text)]), message).remove(0).passage;
        assert!(passage.contains("Osei"), "{passage}");
    }
}

#[test]
fn a_refused_note_gives_way_to_the_next() {
    let index = index(&[
        ("a.md", "The kayak is red."),
        ("b.md", "The kayak is in the shed, behind the mower."),
    ]);
    let limits = Limits {
        results: 1,
        ..LIMITS
    };
    let found = search(
        &index.index,
        typed("kayak"),
        Reader::Operator,
        limits,
        |entry| index.read(entry).filter(|note| &*note.path != "a.md"),
    );
    assert_eq!(found[0].path, "b.md");
}

#[test]
fn hidden_notes_change_nothing_for_a_reader() {
    let shared = (
        "shared.md",
        "---\naudience: telegram:1\n---\nThe kayak is in the shed.",
    );
    let names: Vec<String> = (0..40).map(|n| format!("kayak-{n}.md")).collect();
    let mut notes: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), "Kayak, kayaker, kayak shed!"))
        .collect();
    notes.push(shared);
    let ann = [Identity::person("telegram", "1").unwrap()];
    let ask = |index: &Vault, reader| index.search("Where is the kayak?", reader, LIMITS);
    assert_eq!(ask(&index(&notes), Reader::Person(&ann)).len(), 1);
    assert_eq!(
        ask(&index(&notes), Reader::Person(&ann)),
        ask(&index(&[shared]), Reader::Person(&ann))
    );
    assert_eq!(ask(&index(&notes), Reader::Room(&[])), []);
}

#[test]
fn deleted_notes_take_no_place() {
    let names: Vec<String> = (0..40).map(|n| format!("{n}/2024-03-12.md")).collect();
    let mut notes: Vec<_> = names.iter().map(|name| (name.as_str(), "Gone.")).collect();
    notes.push(("2024-01-05.md", "Baked a lemon cake."));
    let mut index = index(&notes);
    index.index.remove(names.iter().map(String::as_str));
    assert_eq!(
        paths(&index, "Which cake did I bake yesterday?"),
        ["2024-01-05.md"]
    );
}

#[test]
fn hidden_notes_use_none_of_the_postings_budget() {
    let mut index = index(&[(
        "shared.md",
        "---\naudience: all\n---\nThe kayak is in the shed.",
    )]);
    let ask = |index: &Vault| index.search("my kayak shed?", Reader::Room(&[]), LIMITS);
    let alone = ask(&index);
    for n in 0..=super::super::shortlist::POSTINGS_BUDGET {
        index.add(
            &format!("{n}.md"),
            "---\naudience: telegram:2\n---\nkayak shed",
        );
    }
    assert_eq!(alone.len(), 1);
    assert_eq!(ask(&index), alone);
}
