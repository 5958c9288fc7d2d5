//! Whatever the template and the display name, a new file claims its own id and no other.
#![no_main]

use clawbrief::frontmatter::Frontmatter;
use clawbrief::identity::{Identity, Kind};
use clawbrief::profiles::claims::Claims;
use clawbrief::profiles::template::{self, Values};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (name, template) = input.split_once('\0').unwrap_or((input, template::MINIMAL));
    for kind in [Kind::Person, Kind::Room] {
        let identity = Identity::new(kind, "telegram", "7").unwrap();
        match template::render(
            template,
            &Values {
                identity: &identity,
                kind,
                name: Some(name),
                date: "2026-07-26",
            },
        ) {
            Ok(text) => assert_eq!(
                Claims::read(&Frontmatter::parse(&text), kind).ids,
                [identity]
            ),
            Err(_) => assert_ne!(template, template::MINIMAL),
        }
    }
});
