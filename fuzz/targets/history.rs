//! A line of the history that is read is written as one line, which reads back the same.
#![no_main]

use clawbrief::HistoryEntry;

/// Few inputs would have every field by themselves.
const HEAD: &str = r#"{"version":1,"at":"2027-01-04T12:00:00Z","agent":"main","audience":"room","authority":"owner","#;

fn written(entry: &HistoryEntry) -> String {
    let mut bytes = Vec::new();
    entry.write_line(&mut bytes);
    String::from_utf8(bytes).unwrap()
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let lines = [
        input.to_owned(),
        format!(r#"{HEAD}"kind":"refusal","tool":"read","reason":"{input}"}}"#),
        format!(r#"{HEAD}"kind":"turn","leftOut":[],"sections":[{input}]}}"#),
    ];
    for entry in lines.iter().filter_map(|line| HistoryEntry::parse(line)) {
        let line = written(&entry);
        assert_eq!(line.matches('\n').count(), 1);
        let again = HistoryEntry::parse(&line).expect("what we write, we read");
        assert_eq!(written(&again), line);
    }
});
