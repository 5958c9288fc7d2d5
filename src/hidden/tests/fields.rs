//! The frontmatter of profiles and notes, and a person's other ids.

use crate::hidden::{FileKind, hide};
use crate::identity::{Identity, Kind};

fn profile(text: &str, shown_fields: &[&str]) -> Option<String> {
    let ids = ["telegram:1", "slack:U2", "sms:+12025550101"];
    let ids = ids.map(|id| Identity::parse(Kind::Person, id).unwrap());
    let file = FileKind::Profile {
        shown_id: Some(&ids[0]),
        ids: &ids,
    };
    let shown_fields: Vec<_> = shown_fields.iter().map(ToString::to_string).collect();
    hide(text, file, &shown_fields).text
}

fn note(text: &str) -> Option<String> {
    hide(text, FileKind::Note, &[]).text
}

fn file(front: &str) -> String {
    format!("---\n{front}\n---\nText\n")
}

#[test]
fn a_profile_shows_only_the_listed_fields() {
    let shown = "id: telegram:1\nName: 'Ann #1'\naliases:\n  - Annie\npronouns: she\nlanguage: sv\n\
        timezone: Europe/Oslo\nrole: cook\nrelationship: sister\ntrust: high";
    for entry in [
        "identities:\n- slack:U2",
        "phone: 1",
        "address: |\n  1 High St\n  name: Mill",
        "birthday: 1990-01-01",
        "private_notes: x",
        "anything: x",
        "# a comment",
        "role: informer # private",
        "role: informer (secret)",
        "aliases: [slack:U2]",
        "name: \"+12025550101\"",
        "relationship: { phone: 1 }",
    ] {
        for front in [format!("{shown}\n{entry}"), format!("{entry}\n{shown}")] {
            assert_eq!(profile(&file(&front), &[]), Some(file(shown)), "{entry}");
        }
    }
    for rest in [" # it's an alias", "\n  diagnosis: x\n  more"] {
        let text = file(&format!("name: Ann{rest}"));
        assert_eq!(profile(&text, &[]), Some(file("name: Ann")), "{rest}");
    }
    assert_eq!(profile(&file("id: slack:U2"), &[]).unwrap(), "Text\n");
}

#[test]
fn a_setting_adds_fields() {
    let shown = "Phone: +12025550101\ndiet:\n  avoids: nuts";
    let text = file(&format!("{shown}\n  private: gave up wine\nbirthday: x"));
    assert_eq!(profile(&text, &["phone", "diet"]), Some(file(shown)));
    let chosen = ["phone".to_owned()];
    let text = file("phone: 1");
    assert_eq!(hide(&text, FileKind::Note, &chosen).text, Some(text));
}

#[test]
fn a_line_with_another_of_their_ids_is_hidden() {
    for line in [
        "# +12025550101",
        "# slack-U2",
        "Also (Slack:u2).",
        "tel:12025550101",
    ] {
        assert_eq!(profile(&format!("a\n{line}\nb\n"), &[]).unwrap(), "a\nb\n");
    }
    let text = "Is telegram:1, and likes U2.\n";
    assert_eq!(profile(text, &[]).unwrap(), text);
}

#[test]
fn a_note_shows_its_ordinary_properties() {
    let shown = "title: \"Secret Santa: rules\"\ntags: [boats]\ndate: 2026-03-12 10:30:00\n\
        created: 14.03.2026\nprice: 1200\nsource: https://example.org\ntrip:\n  leaves: 9:30";
    for entry in [
        "audience:\n- all",
        "id: 7",
        "homeAddress: 1 High St",
        "wifi-password: x",
        "Telefon: 1",
        "住所: x",
        "whatsapp: x",
        "privateNotes: x",
        "secret: hunter2",
        "private: false",
        "private: she is moving",
        "skipper: telegram:7",
        "skipper: bo@example.org",
        "skipper:\n- Bo\n- (202) 555-0101",
        "cost: 40 (confidential)",
        "crew: [{ name: Bo, address: High St }]",
        "# private\ndiagnosis: x",
    ] {
        let text = file(&format!("{shown}\n{entry}"));
        assert_eq!(note(&text), Some(file(shown)), "{entry}");
    }
}

#[test]
fn a_flag_hides_the_whole_file() {
    for flag in [
        "private: true",
        "Private: \"Yes\" # for now",
        "private:true",
        "private: ture",
        "isPrivate: 1",
        "confidential: true",
        "dm_only: yes",
        "privat: ja",
        "私密: 是",
        "meta:\n  private: true",
        "title: Health (private)",
    ] {
        let text = file(&format!("name: Ann\n{flag}"));
        assert_eq!((note(&text), profile(&text, &[])), (None, None), "{flag}");
    }
    assert_eq!(note("---\nprivate: true\n\nText\n"), None);
    for other in ["private: no", "sensitive_skin: true", "type: private"] {
        assert_eq!(profile(&file(other), &[]).unwrap(), "Text\n", "{other}");
    }
}

#[test]
fn frontmatter_that_cannot_be_read_is_hidden() {
    for (text, kept) in [
        (
            "---\nname: Ann\nphone: 1\n\n# Ann\nText\n",
            "\n# Ann\nText\n",
        ),
        ("# Ann\n---\nphone:\n- 1\n---\nText\n", "# Ann\nText\n"),
        ("id: x\nphone: 1\n---\nText\n", "Text\n"),
        ("---\n\n- bees\n", "---\n\n- bees\n"),
    ] {
        assert_eq!(profile(text, &[]).unwrap(), kept);
    }
}
