//! A gateway and a command line on one state folder.

use std::fs;

use proptest::prelude::*;
use serde_json::json;

use super::context::ContinuityContext;
use super::conversation::KEEP;
use super::event::{ChatEvent, Details, Message, ResetCause, ResetSource};
use super::*;
use crate::briefing::Briefing;
use crate::host::Config;
use crate::identity::Identity;
use crate::turn::{Context, HostFacts, Turn};
use crate::util::event_loop::{self, WouldBlock};
use crate::util::time::Clock;
use crate::{disk, vault};

struct TestGateway {
    _folder: tempfile::TempDir,
    config: Config,
    settings: Settings,
    part: Continuity,
}

/// A sender, and the room that they write in.
type Who = (u8, Option<u8>);

impl TestGateway {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let places = HostPaths::from_env(|name| {
            (name == "HOME").then(|| folder.path().display().to_string())
        });
        let config = Config::new(
            json!({ "commands": { "ownerAllowFrom": ["1", "2"] } }),
            places,
        );
        let entry = config.hook_settings(Part::Continuity);
        let shared = vault::Settings::read(&entry, &config.places);
        Self {
            settings: Settings::read(&entry, &shared),
            part: Continuity::new(&Log::default()),
            config,
            _folder: folder,
        }
    }

    fn with<T>(
        &self,
        part: &Continuity,
        (sender, room): Who,
        dry_run: bool,
        work: impl FnOnce(&Gateway, ContinuityContext) -> T,
    ) -> T {
        let key = room.map_or("agent:main:main".into(), |room| {
            format!("agent:main:telegram:group:-{room}")
        });
        let channel = Some("telegram".into());
        let sender_id = Some(sender.to_string());
        let turn = Turn::new(
            &HostFacts {
                session_key: Some(key),
                channel,
                sender_id,
                ..HostFacts::default()
            },
            &self.config,
        );
        let call = Context {
            turn: &turn,
            config: &self.config,
            clock: &Clock::system(),
            dry_run,
        };
        let gateway = part.gateway(&self.config.places);
        work(&gateway, gateway.context(call, &self.settings))
    }

    fn ask(&self, part: &Continuity, who: Who, words: &str, dry_run: bool) -> String {
        let briefing = self.with(part, who, dry_run, |gateway, context| {
            as_the_binding_does(|| {
                let mut briefing = Briefing::default();
                let briefed = gather_prompt(context, None, &mut briefing)?;
                gateway.note_prompt(context, briefed.unwrap(), Some(words));
                Ok(briefing)
            })
        });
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
        let told = self.ask(&self.part, who, &words(who.0), false);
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
        self.note(
            who,
            ChatEvent::RunEnded,
            &Details {
                messages,
                ..Details::default()
            },
        );
        told
    }

    fn note(&self, who: Who, event: ChatEvent, details: &Details) -> Option<NotedEvent> {
        self.with(&self.part, who, false, |gateway, context| {
            as_the_binding_does(|| gateway.note(context, event, details, ""))
        })
    }

    fn save(
        &self,
        who: Who,
        noted: NotedEvent,
        details: &Details,
        vault: &Result<PathBuf, vault::NoVault>,
    ) {
        self.with(&self.part, who, false, |gateway, context| {
            gateway.save(context, noted, details, vault)
        });
    }

    fn reset(&self, who: Who) -> NotedEvent {
        let event = ChatEvent::Reset(ResetCause::New, ResetSource::Hook);
        self.note(who, event, &Details::default()).unwrap()
    }

    fn explain(&self, who: Who) -> String {
        self.part.flush();
        self.ask(&Continuity::new(&Log::default()), who, "hi", true)
    }

    fn crash(&mut self) {
        self.start();
        self.restart_process();
        self.start();
    }

    fn start(&self) {
        self.with(&self.part, (1, None), false, |gateway, context| {
            gateway.start(context, None)
        });
    }

    /// The new process has read no record yet.
    fn restart_process(&mut self) {
        self.part.flush();
        self.part = Continuity::new(&Log::default());
    }
}

/// Tries `work` as on the event loop, where any I/O fails the test, and then as on a worker.
fn as_the_binding_does<T>(mut work: impl FnMut() -> Result<T, WouldBlock>) -> T {
    event_loop::attempt(&mut work).unwrap_or_else(|WouldBlock| event_loop::never(work))
}

impl Drop for TestGateway {
    fn drop(&mut self) {
        self.part.flush();
    }
}

#[test]
fn forgetting_somebody_beside_a_gateway_shows_in_its_next_turn() {
    let world = TestGateway::new();
    let places = &world.config.places;
    let ids = [Identity::person("telegram", "3").unwrap()];
    for who in [(3, None), (1, None), (3, Some(5)), (1, Some(5))] {
        world.turn(who, None);
    }
    world.ask(&world.part, (3, None), "still running", false);
    for who in [(1, None), (1, Some(5))] {
        world.reset(who);
    }
    assert!(world.turn((1, Some(5)), None).contains("telegram:3"));
    world.part.flush();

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
    let details = Details {
        messages,
        ..Details::default()
    };
    let event = ChatEvent::Reset(ResetCause::New, ResetSource::Typed);
    let noted = world.note((1, None), event, &details).unwrap();
    let workspace = places.state.clone();
    world.save(
        (1, None),
        noted,
        &details,
        &Err(vault::NoVault::NotFound { workspace }),
    );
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
    let world = TestGateway::new();
    let places = &world.config.places;
    assert_eq!(world.explain((1, None)), "");
    assert!(!places.state.exists());
    world.turn((1, None), None);
    world.part.flush();
    assert!(retention::unreadable(places, None, &Clock::system()).is_empty());
    let path = disk::files_in(&StateDir::new(places).recaps, "json").remove(0);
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

#[test]
fn a_reset_takes_effect_on_the_event_loop_before_the_last_one_is_read() {
    let mut world = TestGateway::new();
    let owner = (1, None);
    world.ask(&world.part, owner, "mend the old fence", false);
    world.reset(owner);
    world.ask(&world.part, owner, "paint the new shed", false);
    world.restart_process();

    let noted = event_loop::attempt(|| world.reset(owner));
    assert!(world.explain(owner).contains("paint the new shed"));
    let vault = world.config.places.state.join("vault");
    world.save(owner, noted, &Details::default(), &Ok(vault.clone()));
    let checkpoint = fs::read_to_string(vault.join(".clawvault/last-checkpoint.json")).unwrap();
    assert!(
        checkpoint.contains(r#""workingOn": "paint the new shed""#),
        "{checkpoint}"
    );
}

/// An action, who does it, and who joins the turn.
fn step() -> impl Strategy<Value = (i32, Who, Option<u8>)> {
    let who = (1..4u8, prop::option::weighted(0.3, 5..7u8));
    (0..10, who, prop::option::of(1..4u8))
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 25, ..crate::seeded() })]
    #[test]
    fn words_return_only_to_their_party_and_a_dry_run_foretells_each_turn(
        steps in prop::collection::vec(step(), 40),
    ) {
        let mut world = TestGateway::new();
        let mut recaps = 0;
        let ending = [9, 0, 9].map(|action| (action, (1, None), None));
        for (action, who @ (sender, room), joiner) in steps.into_iter().chain(ending) {
            match action {
                0 | 1 => _ = world.reset(who),
                2 => world.crash(),
                _ => {
                    let foretold = world.explain(who);
                    let told = world.turn(who, joiner);
                    prop_assert_eq!(&foretold, &told);
                    let own = match room {
                        Some(room) => format!("<room {room}>"),
                        None => format!("<person {sender}>"),
                    };
                    recaps += usize::from(told.contains(&own));
                    let rest = told.replace(&own, "");
                    prop_assert!(!rest.contains("<person") && !rest.contains("<room"), "{told}");
                }
            }
        }
        prop_assert!(recaps > 0);
    }
}
