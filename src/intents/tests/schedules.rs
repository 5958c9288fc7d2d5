//! Repeats, hours and deadlines on a clock that the test sets. In Stockholm the clock goes forward
//! at 02:00 on 28 March 2027, and back at 03:00 on 31 October 2027. Both are Sundays.

use jiff::SignedDuration;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::TestStore;
use crate::intents::notify::{SendOutcome, SenderPresence};
use crate::intents::store::tidy;
use crate::intents::tools::IntentTool;

const NOTHING: [&str; 0] = [];

struct Gateway {
    store: TestStore,
    presence: Option<SenderPresence>,
    id: String,
}

impl Gateway {
    /// A running gateway on which an intent with these `args` is made at the time `now`.
    fn with_intent(now: &str, mut args: Value) -> Self {
        let mut store = TestStore::new("activity", &["telegram:5"]);
        store.clock.zone = TimeZone::get("Europe/Stockholm").ok();
        store.clock.now = store.clock.parse(now).unwrap();
        args["trigger_type"] = json!("door");
        args["description"] = json!("The door");
        args["action_message_template"] = json!("Door");
        let answer = store.call(IntentTool::Create, &args);
        let mut gateway = Self {
            id: answer["id"].as_str().unwrap().to_owned(),
            store,
            presence: None,
        };
        gateway.start();
        gateway
    }

    fn start(&mut self) {
        let open = self.store.intents.open(&self.store.settings);
        self.presence = Some(open.notifier.announce_sender(self.store.clock.now));
    }

    fn set_clock(&mut self, now: &str) {
        self.store.clock.now = self.store.clock.parse(now).unwrap();
    }

    /// The texts that leave at the time `now`.
    fn at(&mut self, now: &str) -> Vec<String> {
        self.set_clock(now);
        self.sent()
    }

    fn event_at(&mut self, now: &str) -> Vec<String> {
        self.set_clock(now);
        self.event()
    }

    fn event(&self) -> Vec<String> {
        self.store.log(json!({ "text": "x", "type": "door" }));
        self.sent()
    }

    fn sent(&self) -> Vec<String> {
        let text = |line: String| line.splitn(3, ' ').nth(2).unwrap().to_owned();
        let sent = self.store.send(&SendOutcome::Sent);
        sent.into_iter().map(text).collect()
    }

    fn status(&self) -> String {
        let summary = self.store.admin().find(&self.id);
        summary.unwrap().status.to_string()
    }
}

#[test]
fn hours_keep_to_the_wall_clock_and_to_the_day_on_which_they_begin() {
    let args = json!({ "repeat": true, "between": "22:00-06:00", "days": ["Saturday"] });
    let mut gateway = Gateway::with_intent("2027-03-26 12:00", args);
    for (moment, fires) in [
        ("2027-03-26 23:00", false),
        ("2027-03-27 02:00", false),
        ("2027-03-27 21:59:59", false),
        ("2027-03-27 22:00", true),
        ("2027-03-28T05:59:59+02:00", true),
        ("2027-03-28T06:00+02:00", false),
        ("2027-03-28 22:30", false),
        ("2027-10-30T21:30+02:00", false),
        ("2027-10-31T02:30+02:00", true),
        ("2027-10-31T02:30+01:00", true),
        ("2027-10-31T05:59+01:00", true),
        ("2027-10-31T06:00+01:00", false),
    ] {
        assert_eq!(
            gateway.event_at(moment).len(),
            usize::from(fires),
            "{moment}"
        );
    }
    assert_eq!(gateway.status(), "pending");
}

#[test]
fn a_cooldown_is_elapsed_time_and_the_next_message_counts_what_it_held_back() {
    let args = json!({ "repeat": true, "cooldown": "90m" });
    let mut gateway = Gateway::with_intent("2027-03-28 01:00", args);
    assert_eq!(gateway.event_at("2027-03-28 01:30"), ["Door"]);
    for moment in ["2027-03-28 01:31", "2027-03-28 03:30", "2027-03-28 03:59"] {
        assert_eq!(gateway.event_at(moment), NOTHING);
    }
    assert_eq!(
        gateway.event_at("2027-03-28 04:00"),
        ["Door\n(3 more events were held back since the last message.)"]
    );
    assert_eq!(gateway.event_at("2027-03-28 06:00"), ["Door"]);
    // The clock is set back by a day, which must not silence it for that long.
    assert_eq!(gateway.event_at("2027-03-27 06:00"), ["Door"]);
}

#[test]
fn no_hour_holds_more_than_twenty_messages_and_no_event_goes_uncounted() {
    let mut gateway = Gateway::with_intent("2027-10-31T02:00+02:00", json!({ "repeat": true }));
    let mut sent = Vec::new();
    for minute in 0..=60 {
        sent.extend(gateway.event().into_iter().map(|text| (minute, text)));
        gateway.store.clock.now += SignedDuration::from_mins(1);
    }
    let minutes: Vec<_> = sent.iter().map(|(minute, _)| *minute).collect();
    assert_eq!(minutes, (0..20).chain([60]).collect::<Vec<_>>());
    assert_eq!(sent[18].1, "Door");
    assert_eq!(
        sent[19].1,
        "Door\n(This has reached its limit of 20 an hour, so until 2027-10-31 02:00 CET more events \
         are only counted.)"
    );
    assert!(sent[20].1.contains("40 more events were held back"));
}

#[test]
fn a_deadline_is_met_by_an_event_or_else_sent_once() {
    let args = || json!({ "if_not_by": "18:00" });
    let mut met = Gateway::with_intent("2027-03-27 19:00", args());
    assert_eq!(met.event_at("2027-03-28 17:59"), NOTHING);
    assert_eq!(met.at("2027-03-28 18:00"), NOTHING);
    assert_eq!(met.status(), "completed");

    let mut missed = Gateway::with_intent("2027-03-27 19:00", args());
    assert_eq!(missed.at("2027-03-28T17:59:59+02:00"), NOTHING);
    // An event that is just too late comes before the sender has looked.
    assert_eq!(missed.event_at("2027-03-28T18:00+02:00"), ["Door"]);
    assert_eq!(missed.at("2027-03-29 18:00"), NOTHING);
}

#[test]
fn a_daily_deadline_comes_once_on_the_days_when_the_clock_changes() {
    for (start, expected) in [
        (
            "2027-03-26 12:00",
            ["27 02:30 CET", "28 03:30 CEST", "29 02:30 CEST"],
        ),
        (
            "2027-10-29 12:00",
            ["30 02:30 CEST", "31 02:30 CEST", "01 02:30 CET"],
        ),
    ] {
        let args = json!({ "repeat": true, "if_not_by": "02:30" });
        let mut gateway = Gateway::with_intent(start, args);
        let mut times = Vec::new();
        for _ in 0..3 * 48 {
            gateway.store.clock.now += SignedDuration::from_mins(30);
            let clock = &gateway.store.clock;
            for text in gateway.sent() {
                assert_eq!(text, "Door");
                times.push(clock.show(clock.now)["2027-03-".len()..].to_owned());
            }
        }
        assert_eq!(times, expected);
    }
}

#[test]
fn an_event_meets_only_the_deadline_of_its_own_day() {
    let args = json!({ "repeat": true, "if_not_by": "9:00", "days": "sat-mon" });
    let mut gateway = Gateway::with_intent("2027-03-26 08:00", args);
    assert_eq!(gateway.at("2027-03-26 09:00"), NOTHING);
    assert_eq!(gateway.at("2027-03-27 09:00"), ["Door"]);
    assert_eq!(gateway.event_at("2027-03-27 09:30"), NOTHING);
    assert_eq!(gateway.at("2027-03-28 09:00"), ["Door"]);
    for moment in ["2027-03-29 07:00", "2027-03-29 08:00"] {
        assert_eq!(gateway.event_at(moment), NOTHING);
    }
    assert_eq!(gateway.at("2027-04-03 08:59"), NOTHING);
    assert_eq!(gateway.at("2027-04-03 09:00"), ["Door"]);

    let args = json!({ "repeat": true, "if_not_by": "01:00" });
    let mut night = Gateway::with_intent("2027-03-26 08:00", args);
    night.event_at("2027-03-26 23:00");
    assert_eq!(night.at("2027-03-27 01:00"), NOTHING);
    night.event_at("2027-03-27 08:00");
    assert_eq!(night.at("2027-03-28 01:00"), ["Door"]);
}

#[test]
fn a_deadline_at_midnight_ends_its_day() {
    for midnight in ["24:00", "00:00"] {
        let args = json!({ "repeat": true, "if_not_by": midnight, "days": "fri" });
        let mut gateway = Gateway::with_intent("2027-03-25 08:00", args);
        assert_eq!(gateway.at("2027-03-26 23:59"), NOTHING);
        assert_eq!(gateway.at("2027-03-27 00:00"), ["Door"]);
        gateway.event_at("2027-04-02 08:00");
        assert_eq!(gateway.at("2027-04-03 00:00"), NOTHING);
    }
}

#[test]
fn a_deadline_that_passed_while_the_gateway_was_down_is_sent_late_even_after_its_expiry() {
    for (repeat, status) in [(false, "completed"), (true, "expired")] {
        let args = json!({ "repeat": repeat, "if_not_by": "18:00", "expires_at": "2027-03-28" });
        let mut gateway = Gateway::with_intent("2027-03-27 12:00", args);
        gateway.presence = None;
        gateway.set_clock("2027-03-30 08:00");
        let store = &gateway.store;
        let open = store.intents.open(&store.settings);
        tidy(&open.store, &store.settings, &store.clock);
        gateway.start();
        assert_eq!(
            gateway.sent(),
            [
                "Door\n(This is late: nothing was reported by 2027-03-27 18:00 CET, but the gateway \
              was not running then.)"
            ]
        );
        assert_eq!(gateway.at("2027-03-30 18:00"), NOTHING);
        assert_eq!(gateway.status(), status);
    }
}

#[test]
fn an_intent_lasts_thirty_days_and_a_repeating_one_until_it_is_cancelled() {
    let once = || Gateway::with_intent("2027-01-01 12:00", json!({}));
    assert_eq!(once().event_at("2027-01-31 11:59"), ["Door"]);
    assert_eq!(once().event_at("2027-01-31 12:00"), NOTHING);
    let mut repeating = Gateway::with_intent("2027-01-01 12:00", json!({ "repeat": true }));
    assert_eq!(repeating.event_at("2037-01-01 12:00"), ["Door"]);
    repeating.store.admin().cancel(&repeating.id).unwrap();
    assert_eq!(repeating.event(), NOTHING);
}
