//! The bounds of the files.

use jiff::{SignedDuration, Timestamp};

use super::{Entry, HistoryFolder, Reader};
use crate::host::HostPaths;

fn folder_in(state: &tempfile::TempDir) -> HistoryFolder {
    let state = state.path().to_str().map(str::to_owned);
    let variable = |name: &str| state.clone().filter(|_| name == "OPENCLAW_STATE_DIR");
    HistoryFolder::new(&HostPaths::from_env(variable))
}

fn refusal(at: Timestamp, tool: &str, reason: &str) -> Entry {
    let line = serde_json::json!({
        "version": 1, "at": at, "agent": "main", "audience": "person", "authority": "person",
        "kind": "refusal", "tool": tool, "reason": reason,
    });
    Entry::parse(&line.to_string()).unwrap()
}

#[test]
fn an_entry_is_shown_for_14_days_and_its_file_goes_within_one_more() {
    let state = tempfile::tempdir().unwrap();
    let folder = folder_in(&state);
    let at: Timestamp = "2027-01-04T12:00:00Z".parse().unwrap();
    folder.append(vec![refusal(at, "exec", "no")], at).unwrap();
    for (hours, shown, files) in [(335, 1, 1), (337, 0, 1), (349, 0, 0)] {
        let now = at + SignedDuration::from_hours(hours);
        folder.tidy(now).unwrap();
        let lines = Reader::default().read(&folder, now).unwrap();
        assert_eq!(lines.newest_first().count(), shown, "after {hours} h");
        assert_eq!(folder.stamps().len(), files, "after {hours} h");
    }
}

#[test]
fn past_16_mib_the_oldest_go_and_a_long_text_is_cut() {
    let state = tempfile::tempdir().unwrap();
    let folder = folder_in(&state);
    let now = Timestamp::now();
    let mut entries = vec![refusal(now, "first", "no")];
    entries.extend(vec![
        refusal(now, &"t".repeat(400), &"r".repeat(400));
        20_000
    ]);
    entries.push(refusal(now, "last", &"r".repeat(5_000)));
    folder.append(entries, now).unwrap();

    let total: u64 = folder.stamps().iter().map(|stamp| stamp.size).sum();
    assert!((15 << 20..=16 << 20).contains(&total), "{total}");
    let lines = Reader::default().read(&folder, now).unwrap();
    let newest = lines.newest_first().next().unwrap().json;
    assert!(newest.contains("\"last\"") && newest.len() < 700);
    assert!(!lines.newest_first().any(|line| line.json.contains("first")));
}
