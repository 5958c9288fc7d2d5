//! What is searched and quoted of notes as Obsidian and the host write them.

use proptest::prelude::*;

use super::Note;
use crate::hidden::Reason;
use crate::recall::language::stem::stem;
use crate::recall::language::words;
use crate::recall::notes::formats::is_boilerplate;

fn quoted(source: &str) -> String {
    let text = Note::of("a.md", source).body.text;
    text.trim_end_matches([' ', ';']).to_owned()
}

#[test]
fn markup_is_quoted_as_it_is_shown() {
    for (written, shown) in [
        ("Ask [[People/Ann Lee]].", "Ask Ann Lee."),
        ("See [[Boiler#Reset|how]] ^a1b2-c", "See how"),
        (
            "[[Boiler#Reset]], [[Car#^x1]], [[#Top]]",
            "Boiler > Reset, Car, Top",
        ),
        (
            "![[a.PNG|300]] ![[Manual.pdf]] ![[Soup#Stock]]",
            "Manual.pdf Soup > Stock",
        ),
        ("|a|b|\n|-|-|\n|[[Ann\\|her]]|x|", "a|b; her|x"),
        ("[Shed](Places/The%20shed.md) ![map](a.png)", "Shed map"),
        (
            "[Shop](https://x.example/a_(b))",
            "Shop (https://x.example/a_(b))",
        ),
        (
            "> [!warning]- Gas\n> Turn it ==off [[Tap]]==.",
            "Gas; Turn it off Tap.",
        ),
        ("> [!tip]\n> Push.\n\n^quote", "Push."),
        ("Due <% tp.date.now() %> {{date:YYYY}} soon", "Due soon"),
        ("<%*\nlet a = 1;\n\nlet b;\n-%>\nText", "Text"),
        (
            "A\n```dataview\nLIST\n```\n> ```tasks\n> not done\n> ```\n\nB",
            "A; B",
        ),
        ("Age `= this.age` `$= dv.x`.", "Age ."),
        ("Plumber:: [[Ravi]]\nrate:: 40", "Plumber: Ravi; rate: 40"),
        (
            "- Pay [due:: 3 May] (to:: [[Ann]])",
            "Pay (due: 3 May) (to: Ann)",
        ),
    ] {
        assert_eq!(quoted(written), shown, "{written}");
    }
}

#[test]
fn what_only_looks_like_markup_stays_as_typed() {
    for written in [
        "a*b*c and _x_y_",
        "Key: ^abc123",
        "x^2 a==b==c YQ== or Yg== if a == b == c",
        "pw a[[b]]c[d](e.f) [g](h) x<%y%> <%z%> {{amount}}",
        "`[[a]] ==b==` `=SUM(A1)` [[ -f x ]] [[1,2],[3]]",
        "std::vec and fe80:: or ::1",
    ] {
        assert_eq!(quoted(written), written);
    }
    assert_eq!(quoted("```sh\n[[a]] ==b== ^c\n```"), "[[a]] ==b== ^c");
}

#[test]
fn a_link_under_another_name_keeps_its_target_for_its_passage() {
    let body = Note::of(
        "a.md",
        "---\nvet: '[[Dr Ito|him]]'\n---\n# a\nOne\nK: [[Ann Lee|a]]",
    )
    .body;
    let targets = body
        .passages
        .iter()
        .map(|one| body.targets_of(one).collect());
    assert_eq!(targets.collect::<Vec<String>>(), ["Dr Ito", "", "Ann Lee"]);
}

#[test]
fn properties_are_passages_but_bookkeeping_is_not() {
    let source = "---\nid: 7\ncssclasses: [wide]\nDate-Modified: 2026-01-01\nempty:\nnone: []\n\
        birthday: 1958-04-09 # a remark\npin: 0042\npassword: *a*b\nspouse: [[Tom]]\n\
        kids:\n  - \"[[Ann]]\"\n  - Bo\nlikes: [tea, \"[[Jam|jam]]\"]\n\
        car:\n  make: Saab\n  plate: 'AB 1'\nstory: >\n  One\n  two.\n---\n# a\nText";
    assert_eq!(
        quoted(source),
        "birthday: 1958-04-09; pin: 0042; password: *a*b; spouse: Tom; kids: Ann, Bo; \
        likes: tea, jam; car: make: Saab, plate: AB 1; story: One two. Text"
    );
}

#[test]
fn aliases_and_tags_are_keywords() {
    let source = "---\naliases:\n- Peggy\ntags: [home/garden]\n---\n#plant/rose #red\n\nA #b";
    let keywords = Note::of("a.md", source).keywords;
    assert_eq!(keywords, "a Peggy home/garden #plant/rose #red");
}

#[test]
fn others_get_only_the_shown_properties_and_are_told_of_the_rest() {
    let source = "---\naudience: all\ncolour: red\nphone: CANARY\nprivate_notes:\n  - CANARY\n\
        vet: '[[CANARY|Ito]] #private'\naliases: [CANARY] # private\ndog:\n  pin: CANARY\n---\nText";
    let [whole, shown] = &Note::versions("a.md", source)[..] else {
        panic!("there are two versions");
    };
    assert_eq!(whole.body.text.matches("CANARY").count(), 4);
    assert!(!format!("{shown:?}").contains("CANARY"), "{shown:?}");
    assert_eq!(shown.body.text, "colour: red; Text; ");
    let lines = shown
        .hidden
        .iter()
        .flat_map(|one| one.first_line..=one.last_line);
    assert_eq!(Vec::from_iter(lines), [4, 5, 6, 7, 8, 10]);

    let plain = Note::versions("a.md", "---\naudience: all\nid: 7\n---\nText");
    assert!(matches!(&plain[..], [only] if only.hidden.is_empty()));
}

#[test]
fn dreaming_reports_are_left_out_wherever_they_stand() {
    let report = "# Light Sleep\n\n- Candidate: a";
    assert!(is_boilerplate("dreaming/rem/2026-05-03.md", "- a"));
    assert!(is_boilerplate("old/2026-05-03.md", report));
    assert!(!is_boilerplate("baby/Light Sleep.md", report));

    let start = "## Light Sleep\n<!-- openclaw:dreaming:light:start -->\n- CANARY\n";
    for end in ["### CANARY\n<!-- openclaw:dreaming:light:end -->\n", ""] {
        let daily = format!("---\naudience: all\n---\nBefore.\n\n{start}{end}## After\nx");
        let [note] = &Note::versions("a.md", &daily)[..] else {
            panic!("all readers have one version");
        };
        assert_eq!(note.body.text, "Before. After: x; ");
        assert_eq!(note.hidden[0].reason, Reason::Dreaming);
    }
}

#[test]
fn a_chats_header_is_left_out_of_a_daily_note() {
    let daily = "Before.\n\n# Session: 2026-05-02 14:30:00 UTC\n\n\
        - **Session Key**: agent:main:main\n- **Session ID**: 1\n- **Source**: telegram\n\n\
        ## Conversation Summary\n\nuser: \"Hi.\"\n\n- **Source**: the paper";
    assert_eq!(quoted(daily), "Before. They: Hi. **Source**: the paper");
}

#[test]
fn properties_and_markup_have_limits() {
    let keys: String = (1..=257).map(|n| format!("key{n}: a\n")).collect();
    assert!(quoted(&format!("---\n{keys}---\n")).ends_with("key256: a"));
    let link = |bytes: usize| quoted(&format!("[[{}]]", "a".repeat(bytes - 4)));
    assert!(!link(512).contains('['));
    assert!(link(513).contains('['));
}

const MARKUP: &str = "(\\[\\[|\\]\\]|[\\[\\]()!|#^`'\"{}>:,-]|==|:: |<%\\*?|%>|\\[!a\\]|```query\n| |\n|\n\n|\r\
    |k: |  - |a|l’|e-|é|会|の|ﾞ|ال|ה|\u{64B}|ที่|약|ι|\n- \\*\\*Session Key\\*\\*: agent:a:main\n\
    |\n<!-- openclaw:dreaming:rem:(start|end) -->\n){0,60}";

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn any_markup_gives_passages_that_make_up_one_line(front in MARKUP, text in MARKUP) {
        for note in Note::versions("a.md", &format!("---\naudience: all\nk: {front}\n---\n{text}")) {
            let body = note.body;
            let joined: String = body.passages.iter().map(|one| body.of(one)).collect();
            prop_assert_eq!(&joined, &body.text);
            prop_assert!(!joined.contains(char::is_control));
            let targets = body.passages.iter().flat_map(|one| body.targets_of(one));
            prop_assert_eq!(targets.count(), body.link_targets.len());
        }
        let check = |word: words::FoldedWord| {
            assert!(text.is_char_boundary(word.at));
            stem(word.text);
        };
        words::searched(&text, check);
        words::all(&text, check);
    }
}
