//! Headings, marked lines and markup. `HUSH` stands for what must be hidden.

use unicode_normalization::UnicodeNormalization;

use crate::hidden::{FileKind, Reason, describe, doubt, hide};

/// What is kept of `text`, which is the same for every line ending.
#[track_caller]
fn kept(text: &str) -> String {
    let [unix, windows, old] = ["\n", "\r\n", "\r"].map(|eol| {
        let shown = hide(&text.replace('\n', eol), FileKind::Note, &[]);
        shown.text.unwrap().replace(eol, "\n")
    });
    assert_eq!([&windows, &old], [&unix, &unix], "{text}");
    unix
}

#[test]
fn a_heading_that_holds_the_word_hides_its_section() {
    let titles = "Notes (private), My private notes, Strictly private, Health [PRIVATE], \
        Health #private, Health <!-- private -->, Confidential, Secrets, Sensitive topics, \
        DM only, \
        DM-only, Don’t share, Personal, Personal details, Health (personal), 🔒 Health, Health 🔐, \
        :lock: Health, Ｐｒｉｖａｔｅ, 𝐏𝐫𝐢𝐯𝐚𝐭𝐞, Pri\u{AD}vate, Privat, Meine privaten Sachen, Privato, \
        Vie privée, Cosas privadas, Prywatne, Soukromé, GİZLİ, Özel notlar, Thông tin riêng tư, \
        Личное, Секретные планы, Особисте, Ιδιωτικές σημειώσεις, 私密, 我的私人计划, ㊙ 計画, \
        プライベートな話, ﾌﾟﾗｲﾍﾞｰﾄ, 비공개입니다, ملاحظات خاصة, الأمور السريّة, خصوصی, פְּרָטִי, \
        הערות פרטיות, निजी बातें, ব্যক্তিগত, இரகசியம், เรื่องส่วนตัวของฉัน, ลับ";
    for title in titles.split(", ") {
        for title in [title.nfd().collect(), title.to_uppercase(), title.into()] {
            let text = format!("a\n\n## {title}\nHUSH\n### Deeper\nHUSH\n## End\n");
            assert_eq!(kept(&text), "a\n\n## End\n", "{title}");
        }
    }
}

#[test]
fn a_label_that_holds_the_word_hides_up_to_the_next_heading() {
    for label in [
        "🔒 Health",
        "**🔒 Health**",
        "**My secret plans**",
        "<b>Health (private)</b>",
        "<details><summary>Some secret plans</summary>",
        "Health (private)",
        "What the doctor said on 3 May (confidential):",
        "My private notes:",
        "Notas privadas:",
        "Личное:",
        "私人笔记：",
        "<!-- private -->",
        "%% private %%",
        "(private)",
        "> [!secret] Money",
        "> [!note] Some private plans",
        "Some private plans\n---",
    ] {
        let text = format!("a.\n\n{label}\n\nHUSH\n\n## End\n");
        assert_eq!(kept(&text), "a.\n\n## End\n", "{label}");
    }
}

#[test]
fn a_marked_item_goes_with_all_that_belongs_to_it() {
    for item in [
        "- owes 40 #private",
        "- owes 40 #health/private",
        "- owes 40 @private",
        "- owes 40 (private)",
        "- (Private) owes 40",
        "- owes 40 [confidential, ask first]",
        "- owes 40 (keep this secret)",
        "- owes 40 - private",
        "- Owes 40. Do not share.",
        "- owes 40 *private*",
        "- owes 40 PRIVATE",
        "- owes 40 🔒",
        "- 🔒 owes 40",
        "- owes 40 <!-- private -->",
        "- **His secret debt:** 40",
        "- Money, private: owes 40",
        "- 欠40（私密）",
        "- 欠40#私密",
        "1. должен 40 (секретно)",
        "- [ ] pay 40 #private",
        "- owes 40 #private\n  HUSH\n  - HUSH\n\n    HUSH\n\n\t- HUSH",
        "- owes 40 #private\nHUSH",
        "- HUSH\n  owes 40 #private\n  - HUSH",
        "- private\n  - HUSH",
    ] {
        assert_eq!(kept(&format!("- a\n{item}\n- b\n")), "- a\n- b\n", "{item}");
    }
    let nested = "- a\n  - owes 40 #private\n    - HUSH\n  - b\n";
    assert_eq!(kept(nested), "- a\n  - b\n");
}

#[test]
fn a_marked_line_goes_with_the_rest_of_its_sentence() {
    for line in [
        "Owes 40 (private)",
        "Owes HUSH to\nher brother, 40 #private",
        "Owes 40 #private to\nher brother HUSH",
        "> Owes 40 #private",
    ] {
        let text = format!("Keeps bees\n{line}\nLikes tea\n");
        assert_eq!(kept(&text), "Keeps bees\nLikes tea\n", "{line}");
    }
    assert_eq!(kept("Debts of 2024 #private\n- HUSH\n\nb\n"), "\nb\n");
}

#[test]
fn a_marked_row_goes_and_a_marked_header_takes_its_table() {
    let head = "| What | Note |\n|---|:-:|\n";
    for row in ["| Private | 40 |", "| 40 | **Secret** |", "| 40 🔒 | x |"] {
        let text = format!("{head}{row}\n| Ferry | 9 |\n");
        assert_eq!(kept(&text), format!("{head}| Ferry | 9 |\n"), "{row}");
    }
    let column = "| Who | Private notes |\n|-|-|\n| Bo | HUSH |\n\nb\n";
    assert_eq!(kept(column), "\nb\n");
}

#[test]
fn markup_goes_and_the_text_around_it_stays() {
    for markup in [
        "<!-- HUSH -->",
        "<!--\nHUSH\n\n## HUSH\n-->",
        "<!— HUSH —>",
        "%% HUSH %%",
        "%%\nHUSH %% HUSH %%\n\nHUSH%%",
        "<private>HUSH</private>",
        "<Private why=\"x\">\nHUSH <private>HUSH</PRIVATE> HUSH\n</private >",
        "<privé>HUSH</privé>",
    ] {
        let text = format!("a {markup} b\n");
        assert_eq!((&*kept(&text), doubt(&text)), ("a  b\n", None), "{markup}");
        assert_eq!(kept(&format!("a\n{markup}\nb\n")), "a\nb\n", "{markup}");
    }
    assert_eq!(kept("a\n[//]: # (HUSH)\nb\n"), "a\nb\n");
    assert_eq!(kept("```\n%% HUSH\nb\n```\nc\n"), "```\nb\n```\nc\n");
}

#[test]
fn markup_without_its_other_half_hides_all_that_it_may_cover_and_is_reported() {
    for open in [
        "<!-- HUSH",
        "%% HUSH",
        "<private>HUSH",
        "<private HUSH",
        "<private>HUSH<private>HUSH</private>",
        "%% stray\nb\n%%\nHUSH\n%%",
    ] {
        let text = format!("a\nb {open}\n\n# End\nHUSH\n");
        assert_eq!(kept(&text), "a\nb ", "{open}");
        assert_eq!(doubt(&text).unwrap().line, 2, "{open}");
    }
    let misspelt = "<pivate>HUSH</private> b\n";
    assert_eq!(
        (&*kept(misspelt), doubt(misspelt).unwrap().line),
        (" b\n", 1)
    );
}

#[test]
fn a_heading_inside_markup_ends_no_section() {
    for inside in ["%%\n## a\n%%", "<private>\n\n## a\n\n</private>\n"] {
        let text = format!("## Private\n{inside}\nHUSH\n## End\n");
        assert_eq!(kept(&text), "## End\n", "{inside}");
    }
}

#[test]
fn ordinary_prose_stays() {
    for line in [
        "Private school fees are due",
        "- Private school fees are due",
        "Fees (private school) are due in May",
        "She is quiet, private, and kind.",
        "She is a very **private** person.",
        "*She went to a private school.*",
        "The secret is more butter.",
        "Has sensitive skin.\n---",
        "## Secretary",
        "## Privateers",
        "## Privatisation",
        "## Personal best",
        "## Personality",
        "## Секретарь",
        "## 秘书",
        "## 一个人",
        "## 준비 밀가루",
        "## กลับบ้าน",
        "## سريع",
        "私人学校的学费到期了",
        "| Private school | 400 |",
        "See https://example.org/faq#private",
        "Use API_SECRET and <private-key>, if 1 < 2 and 50% > 3%",
        "🔓 Open",
    ] {
        let text = format!("a\n\n{line}\nb\n");
        assert_eq!(kept(&text), text);
    }
}

#[test]
fn a_label_for_what_somebody_reacts_to_is_no_mark() {
    for line in [
        "**Sensitive to:** dust",
        "- **Sensitive to**: dust",
        "1. __sensitive towards:__ noise",
        "<b>Sensitive to:</b> dust",
        "SENSITIVE TO: dust",
        "**Sensitive to:**\n- dust",
    ] {
        let text = format!("a\n\n{line}\nb\n");
        assert_eq!(kept(&text), text);
    }
}

#[test]
fn a_label_that_is_like_it_and_may_be_a_mark_still_hides() {
    for label in [
        "**Sensitive:** HUSH",
        "**Sensitive to share:** HUSH",
        "**Sensitive about:** HUSH",
        "**Sensitive topics:** HUSH",
        "**Private to:** HUSH",
        "**Sensitive to:** HUSH (private)",
        "**Sensitive to:** HUSH :lock:",
        "**🔒 Sensitive to:** HUSH",
        "## Sensitive to:",
    ] {
        let text = format!("a\n\n{label}\n\nHUSH\n\n## End\n");
        assert_eq!(kept(&text), "a\n\n## End\n", "{label}");
    }
    assert_eq!(kept("## Private\n**Sensitive to:** HUSH\n"), "");
}

#[test]
fn each_stretch_has_its_lines_and_its_reason() {
    let text = "---\nphone: 1\n---\na <!-- b\nc -->\n- d #private\n  e\n\n## Private\nf\n# g\n";
    let hidden = hide(text, FileKind::Note, &[]).hidden;
    let found = hidden
        .iter()
        .map(|one| (one.first_line, one.last_line, one.reason));
    assert_eq!(
        found.collect::<Vec<_>>(),
        [
            (1, 3, Reason::Field),
            (4, 5, Reason::Comment),
            (6, 7, Reason::Marked),
            (9, 10, Reason::Section),
        ]
    );
    let many = hide(&"a <!-- b -->\n".repeat(25), FileKind::Note, &[]).hidden;
    let described = describe("x.md", &many);
    assert_eq!(described[0].0, "hidden text on line 1 of x.md");
    assert_eq!(described[20..].len(), 1);
    assert_eq!(described[20].1, "it is in 5 more places");
}
