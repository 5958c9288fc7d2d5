//! A gateway and a command line on one state folder.

use std::fs;

use proptest::prelude::*;
use serde_json::json;

use super::event::{Cause, Details, Message, Route};
use super::*;
use crate::briefing::Briefing;
use crate::disk;
use crate::host::Config;
use crate::identity::Identity;
use crate::turn::{Facts, Turn};
use crate::util::time::Clock;

struct NoProfiles;

impl Surroundings for NoProfiles {
    fn profile_paths(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn audience_ids(&self) -> Vec<Identity> {
        Vec::new()
    }
}

struct World {
    _folder: tempfile::TempDir,
    config: Config,
    settings: Settings,
    gateway: Continuity,
}

/// A sender, and the room that they write in.
type Who = (u8, Option<u8>);

impl World {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let places = HostPaths::from_env(|name| {
            (name == "HOME").then(|| folder.path().display().to_string())
        });
        let config = Config::new(
            json!({ "commands": { "ownerAllowFrom": ["1", "2"] } }),
            places,
        );
        Self {
            settings: Settings::read(&config),
            gateway: Continuity::new(&Log::default(), true),
            config,
            _folder: folder,
        }
    }

    fn with<T>(&self, (sender, room): Who, dry_run: bool, work: impl FnOnce(Context) -> T) -> T {
        let key = room.map_or("agent:main:main".into(), |room| {
            format!("agent:main:telegram:group:-{room}")
        });
        let channel = Some("telegram".into());
        let sender_id = Some(sender.to_string());
        let turn = Turn::new(
            &Facts {
                session_key: Some(key),
                channel,
                sender_id,
                ..Facts::default()
            },
            &self.config,
        );
        work(Context {
            turn: &turn,
            config: &self.config,
            clock: &Clock::system(),
            dry_run,
        })
    }

    fn ask(&self, part: &Continuity, who: Who, words: &str, dry_run: bool) -> String {
        let mut briefing = Briefing::default();
        let ask = |call: Context| {
            part.brief(
                call,
                &self.settings,
                Carrier::Prompt,
                Some(words),
                &NoProfiles,
                &mut briefing,
            )
        };
        self.with(who, dry_run, ask).unwrap();
        assert!(
            briefing
                .sections
                .iter()
                .all(|section| Some(section.text.length()) <= section.budget)
        );
        briefing.prompt().unwrap_or_default()
    }

    /// A whole turn, which another sender may join. Each message names its author, and the reply
    /// all who asked.
    fn turn(&self, who: Who, joiner: Option<u8>) -> String {
        let words = |sender: u8| {
            format!(
                "<{}>",
                who.1
                    .map_or(format!("person {sender}"), |room| format!("room {room}"))
            )
        };
        let told = self.ask(&self.gateway, who, &words(who.0), false);
        let mut messages = vec![Message {
            text: words(who.0),
            ..Message::default()
        }];
        messages.extend(joiner.map(|sender| Message {
            text: words(sender),
            channel: Some("telegram".into()),
            sender_id: Some(sender.to_string()),
            ..Message::default()
        }));
        let text = messages
            .iter()
            .map(|message| message.text.as_str())
            .collect();
        messages.push(Message {
            is_reply: true,
            text,
            ..Message::default()
        });
        self.with(who, false, |call| {
            self.gateway.run_ended(
                call,
                &self.settings,
                &Details {
                    messages,
                    ..Details::default()
                },
            )
        });
        told
    }

    fn reset(&self, who: Who) {
        self.with(who, false, |call| {
            self.gateway.note_reset(call, Cause::New, Route::Hook)
        });
    }

    fn explain(&self, who: Who) -> String {
        self.gateway.flush();
        self.ask(&Continuity::new(&Log::default(), false), who, "hi", true)
    }

    fn crash(&mut self) {
        self.with((1, None), false, |call| {
            self.gateway.start(call, &self.settings, &NoProfiles)
        })
        .unwrap();
        self.gateway.flush();
        self.gateway = Continuity::new(&Log::default(), true);
        self.with((1, None), false, |call| {
            self.gateway.start(call, &self.settings, &NoProfiles)
        })
        .unwrap();
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.gateway.flush();
    }
}

#[test]
fn forgetting_somebody_beside_a_gateway_shows_in_its_next_turn() {
    let world = World::new();
    let places = &world.config.places;
    let ids = [Identity::person("telegram", "3").unwrap()];
    for who in [(3, None), (1, None), (3, Some(5)), (1, Some(5))] {
        world.turn(who, None);
    }
    world.ask(&world.gateway, (3, None), "still running", false);
    [(1, None), (1, Some(5))]
        .into_iter()
        .for_each(|who| world.reset(who));
    assert!(world.turn((1, Some(5)), None).contains("telegram:3"));
    world.gateway.flush();

    let held = retention::list(places, &ids, None);
    let mut counts: Vec<_> = held
        .iter()
        .map(|one| (one.room.as_deref(), one.messages, one.unanswered))
        .collect();
    counts.sort();
    assert_eq!(counts, [(None, 3, 1), (Some("telegram:-5"), 2, 0)]);
    retention::remove(places, &ids, None).unwrap();
    assert_eq!(retention::list(places, &ids, None), []);

    // The host's transcript still has their words.
    let channel = Some("telegram".into());
    let sender_id = Some("3".into());
    let at = Some(Clock::system().now - KEEP / 2);
    let messages = vec![Message {
        text: "old".into(),
        channel,
        sender_id,
        at,
        ..Message::default()
    }];
    world.with((1, None), false, |call| {
        let noted = world.gateway.note_reset(call, Cause::New, Route::Typed);
        world.gateway.save_reset(
            call,
            &world.settings,
            &noted,
            &Details {
                messages,
                ..Details::default()
            },
        );
    });
    assert_eq!(world.turn((3, None), None), "");
    let room = world.turn((1, Some(5)), None);
    assert!(
        room.contains("telegram:1") && !room.contains("telegram:3"),
        "{room}"
    );
    assert!(world.turn((1, None), None).contains("<person 1>"));
}

#[test]
fn a_dry_run_writes_nothing_and_an_unreadable_record_is_named() {
    let world = World::new();
    let places = &world.config.places;
    assert_eq!(world.explain((1, None)), "");
    assert!(!places.state.exists());
    world.turn((1, None), None);
    world.gateway.flush();
    assert!(retention::unreadable(places, None, &Clock::system()).is_empty());
    let path = disk::files_in(&Site::new(places).recaps, "json").remove(0);
    fs::write(&path, "[").unwrap();
    assert_eq!(
        retention::unreadable(places, None, &Clock::system())[0].path,
        path
    );
    assert_eq!(
        retention::list(places, &[Identity::person("telegram", "1").unwrap()], None)[0].path,
        path
    );
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 25, ..crate::seeded() })]
    #[test]
    fn words_return_only_to_their_party_and_a_dry_run_foretells_each_turn(
        steps in prop::collection::vec((0..10, 1..4u8, prop::option::weighted(0.3, 5..7u8), prop::option::of(1..4u8)), 40),
    ) {
        let mut world = World::new();
        let mut recaps = 0;
        for (action, sender, room, joiner) in steps.into_iter().chain([(9, 1, None, None), (0, 1, None, None), (9, 1, None, None)]) {
            match action {
                0 | 1 => world.reset((sender, room)),
                2 => world.crash(),
                _ => {
                    let foretold = world.explain((sender, room));
                    let told = world.turn((sender, room), joiner);
                    prop_assert_eq!(&foretold, &told);
                    let own = room.map_or(format!("<person {sender}>"), |room| format!("<room {room}>"));
                    recaps += usize::from(told.contains(&own));
                    let others = told.replace(&own, "");
                    prop_assert!(!others.contains("<person") && !others.contains("<room"), "{told}");
                }
            }
        }
        prop_assert!(recaps > 0);
    }
}
