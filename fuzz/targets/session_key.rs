//! No key panics, and a room's key never gives another audience than a room.
#![no_main]

use clawbrief::host::session_key::{SessionKey, Shape};
use clawbrief::host::{Config, HostPaths};
use clawbrief::turn::{Audience, HostFacts, Turn};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.lines().map(str::to_owned);
    let key = format!("agent:{}", lines.next().unwrap_or_default());
    let channel = lines.next();
    let sender_id = lines.next();
    let chat_id = lines.next();
    let facts = HostFacts {
        session_key: Some(key.clone()),
        channel,
        sender_id,
        chat_id,
        ..HostFacts::default()
    };
    let turn = Turn::new(
        &facts,
        &Config::new(
            Default::default(),
            HostPaths::from_env(|_| Some("/home".into())),
        ),
    );
    match SessionKey::parse(&key).map(|key| key.shape) {
        Some(Shape::Room { .. }) => assert!(matches!(turn.audience, Audience::Room(_))),
        None | Some(Shape::Subagent) => {
            assert!(matches!(turn.audience, Audience::Unknown(_)) && turn.speaker.is_none())
        }
        Some(_) => assert!(
            turn.audience != Audience::Operator || turn.speaker.is_none(),
            "nobody is an owner here"
        ),
    }
});
