//! An id reads back as itself, and its file name stays in the folder.
#![no_main]

use clawbrief::identity::{Identity, Kind};
use clawbrief::profiles::file_name;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for kind in [Kind::Person, Kind::Room] {
        let _ = file_name::identity(text, kind);
        let Ok(id) = Identity::parse(kind, text) else {
            continue;
        };
        assert_eq!(Identity::parse(kind, id.as_str()).as_ref(), Ok(&id));
        let name = file_name::of(&id);
        assert!(!name.contains(['/', '\\', '\0']) && file_name::matches(&name, &name, &id, kind));
    }
});
