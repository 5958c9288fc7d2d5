use serde_json::{Value, json};

use super::*;

/// `facts` is `name=value` pairs. The owner is telegram:1.
fn turn(key: &str, facts: &str, mut config: Value) -> Turn {
    let get =
        |name: &str| facts.split(' ').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()));
    config["commands"] = json!({ "ownerAllowFrom": ["telegram:1"] });
    let facts = Facts {
        session_key: Some(format!("agent:main:{key}")),
        channel: get("on"),
        sender_id: get("from"),
        chat_id: get("chat"),
        trigger: get("trigger"),
        provenance: get("provenance"),
        sender_is_owner: get("owner").map(|_| true),
        delivery: get("mode").map(|mode| Delivery {
            mode: Some(mode),
            channel: Some("telegram".into()),
            to: get("to"),
        }),
        ..Facts::default()
    };
    Turn::new(&facts, &Config::of(config))
}

fn check(config: &Value, rows: &[(&str, &str, Audience)]) {
    for (key, facts, expected) in rows {
        assert_eq!(turn(key, facts, config.clone()).audience, *expected, "{key} {facts}");
    }
}

fn person(id: &str) -> Audience {
    Audience::Person(Identity::person("telegram", id).unwrap())
}

fn room(channel: &str, id: &str) -> Audience {
    Audience::Room(Identity::room(channel, id).ok())
}

use Audience::{Operator, Unknown};

#[test]
fn default_routing() {
    check(
        &json!({}),
        &[
            ("main", "on=telegram from=1 chat=1", Operator),
            ("main", "on=telegram from=2 chat=2", person("2")),
            ("main", "on=telegram chat=1", Unknown(Doubt::NoSender)),
            ("main", "", Unknown(Doubt::NoSender)),
            ("main", "on=webchat from=cli", Operator),
            ("main", "on=webchat provenance=inter_session", Unknown(Doubt::Relayed)),
            ("main", "owner=1", Operator),
            ("main", "owner=1 on=telegram", Unknown(Doubt::NoSender)),
            ("telegram:group:-5:topic:7", "on=telegram from=1", room("telegram", "-5")),
            ("telegram:group:-5", "on=webchat", room("telegram", "-5")),
            ("telegram:direct:2", "", person("2")),
            ("telegram:direct:1", "", Operator),
            ("direct:1", "", Unknown(Doubt::NoSender)),
            ("subagent:x", "on=telegram from=1 chat=1", Unknown(Doubt::Subagent)),
            ("voice:1", "on=voice from=1", Unknown(Doubt::NoSender)),
            ("acp:x", "on=discord from=1 chat=5", Unknown(Doubt::ChatKind)),
            ("main", "on=telegram from=1 chat=-5", room("telegram", "-5")),
            ("whatsapp:direct:+12025550101", "on=whatsapp from=+12025550101 chat=12@g.us", room("whatsapp", "12@g.us")),
            ("", "on=telegram from=1 chat=1", Unknown(Doubt::Key)),
        ],
    );
}

#[test]
fn rooms_on_the_main_session() {
    check(
        &json!({ "bindings": [{ "agentId": "main", "match": { "channel": "slack" }, "session": { "groupScope": "main" } }] }),
        &[
            ("main", "on=slack from=U1 chat=C1", room("slack", "C1")),
            ("main", "on=slack chat=C1", Audience::Room(None)),
            ("main", "on=slack from=U1", Audience::Room(None)),
            ("main", "", Audience::Room(None)),
            ("main", "on=telegram from=1 chat=1", Operator),
            ("main", "on=webchat", Operator),
        ],
    );
    check(
        &json!({ "session": { "groupScope": "main" } }),
        &[("main", "on=telegram from=2 chat=telegram:2", person("2"))],
    );
}

#[test]
fn unattended_runs() {
    check(
        &json!({}),
        &[
            ("main", "trigger=heartbeat", Operator),
            ("main", "trigger=heartbeat on=telegram chat=1", Operator),
            ("main", "trigger=heartbeat on=telegram chat=2", Unknown(Doubt::Heartbeat)),
            ("telegram:direct:2", "trigger=heartbeat", person("2")),
            ("cron:j", "trigger=cron", Unknown(Doubt::Cron)),
            ("cron:j", "owner=1", Unknown(Doubt::Cron)),
            ("cron:j", "trigger=cron mode=none", Operator),
            ("cron:j", "trigger=cron mode=announce to=telegram:1", Operator),
            ("cron:j", "trigger=cron mode=announce to=-5", Unknown(Doubt::Cron)),
            ("cron:j", "trigger=cron mode=announce", Unknown(Doubt::Cron)),
            ("cron:j", "trigger=cron mode=announce on=telegram chat=1", Operator),
            ("cron:j", "trigger=cron mode=announce on=telegram chat=2", Unknown(Doubt::Cron)),
            ("cron:j", "trigger=cron mode=announce on=telegram chat=telegram", Unknown(Doubt::Cron)),
            ("main", "trigger=cron mode=announce on=telegram chat=1", Unknown(Doubt::Cron)),
            ("cron:j", "trigger=cron mode=webhook to=1", Unknown(Doubt::Cron)),
        ],
    );
    let last = json!({ "agents": { "defaults": { "heartbeat": { "target": "last" } } } });
    let none = json!({ "agents": { "defaults": { "heartbeat": { "target": "none" } } } });
    check(&last, &[("main", "trigger=heartbeat", Unknown(Doubt::Heartbeat))]);
    check(&last, &[("main", "trigger=heartbeat on=telegram chat=1", Operator)]);
    check(
        &none,
        &[("main", "trigger=heartbeat", Operator), ("main", "trigger=heartbeat on=telegram chat=1", Operator)],
    );
    for target in ["none", "last", "owner", "telegram"] {
        let config = json!({ "agents": { "defaults": { "heartbeat": { "target": target, "to": "1" } } } });
        check(&config, &[("main", "trigger=heartbeat on=telegram chat=2", Unknown(Doubt::Heartbeat))]);
    }
}

#[test]
fn a_closed_household() {
    let closed = json!({ "channels": { "telegram": { "dmPolicy": "allowlist", "allowFrom": [1] } } });
    check(
        &closed,
        &[
            ("main", "", Operator),
            ("main", "on=telegram from=2 chat=2", person("2")),
            ("main", "on=telegram chat=-5", Unknown(Doubt::NoSender)),
            ("main", "on=discord", Unknown(Doubt::NoSender)),
            ("direct:1", "", Operator),
        ],
    );
    assert!(turn("main", "", closed).among_owners);
}
