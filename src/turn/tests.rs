use serde_json::{Value, json};

use super::*;
use crate::host::Config;
use crate::identity::{Identity, Kind};

/// `facts` is `name=value` pairs. The owner is telegram:1, unless the config names one.
fn turn(key: &str, facts: &str, mut config: Value) -> Turn {
    let get = |name: &str| {
        facts
            .split(' ')
            .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
    };
    if config["commands"].is_null() {
        config["commands"] = json!({ "ownerAllowFrom": ["telegram:1"] });
    }
    let facts = HostFacts {
        session_key: Some(format!("agent:main:{key}")),
        channel: get("on"),
        sender_id: get("from"),
        is_command: get("command").is_some(),
        workspace_dir: get("in"),
        chat_id: get("chat"),
        trigger: get("trigger"),
        provenance: get("provenance"),
        sender_is_owner: get("owner").map(|_| true),
        delivery: get("mode").map(|mode| Delivery {
            mode: Some(mode),
            channel: Some("telegram".into()),
            to: get("to"),
            session: None,
        }),
        ..HostFacts::default()
    };
    Turn::new(&facts, &Config::of(config))
}

fn check(config: &Value, rows: &[(&str, &str, Audience)]) {
    for (key, facts, expected) in rows {
        assert_eq!(
            turn(key, facts, config.clone()).audience,
            *expected,
            "{key} {facts}"
        );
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
            (
                "main",
                "on=webchat provenance=inter_session",
                Unknown(Doubt::Relayed),
            ),
            ("main", "owner=1", Operator),
            ("main", "owner=1 on=telegram", Unknown(Doubt::NoSender)),
            (
                "telegram:group:-5:topic:7",
                "on=telegram from=1",
                room("telegram", "-5"),
            ),
            ("telegram:group:-5", "on=webchat", room("telegram", "-5")),
            ("telegram:direct:2", "", person("2")),
            ("telegram:direct:1", "", Operator),
            ("direct:1", "", Unknown(Doubt::NoSender)),
            (
                "subagent:x",
                "on=telegram from=1 chat=1",
                Unknown(Doubt::Subagent),
            ),
            ("voice:1", "on=voice from=1", Unknown(Doubt::NoSender)),
            (
                "acp:x",
                "on=discord from=1 chat=5",
                Unknown(Doubt::ChatKind),
            ),
            ("main", "on=telegram from=1 chat=-5", room("telegram", "-5")),
            (
                "whatsapp:direct:+12025550101",
                "on=whatsapp from=+12025550101 chat=12@g.us",
                room("whatsapp", "12@g.us"),
            ),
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
            (
                "main",
                "trigger=heartbeat on=telegram chat=2",
                Unknown(Doubt::Heartbeat),
            ),
            (
                "main",
                "trigger=heartbeat on=telegram chat=@family",
                Unknown(Doubt::Heartbeat),
            ),
            ("telegram:direct:2", "trigger=heartbeat", person("2")),
            ("cron:j", "trigger=cron", Unknown(Doubt::Cron)),
            ("cron:j", "owner=1", Unknown(Doubt::Cron)),
            ("cron:j", "trigger=cron mode=none", Operator),
            (
                "cron:j",
                "trigger=cron mode=announce to=telegram:1",
                Operator,
            ),
            (
                "cron:j",
                "trigger=cron mode=announce to=-5",
                room("telegram", "-5"),
            ),
            ("cron:j", "trigger=cron mode=announce", Unknown(Doubt::Cron)),
            (
                "cron:j",
                "trigger=cron mode=announce on=telegram chat=1",
                Operator,
            ),
            (
                "cron:j",
                "trigger=cron mode=announce on=telegram chat=2",
                person("2"),
            ),
            (
                "cron:j",
                "trigger=cron mode=announce on=telegram chat=telegram",
                Unknown(Doubt::Cron),
            ),
            (
                "main",
                "trigger=cron mode=announce on=telegram chat=1",
                Unknown(Doubt::Cron),
            ),
            (
                "cron:j",
                "trigger=cron mode=webhook to=1",
                Unknown(Doubt::Cron),
            ),
        ],
    );
    let last = json!({ "agents": { "defaults": { "heartbeat": { "target": "last" } } } });
    let none = json!({ "agents": { "defaults": { "heartbeat": { "target": "none" } } } });
    check(
        &last,
        &[("main", "trigger=heartbeat", Unknown(Doubt::Heartbeat))],
    );
    check(
        &last,
        &[("main", "trigger=heartbeat on=telegram chat=1", Operator)],
    );
    check(
        &none,
        &[
            ("main", "trigger=heartbeat", Operator),
            ("main", "trigger=heartbeat on=telegram chat=1", Operator),
        ],
    );
    for target in ["none", "last", "owner", "telegram"] {
        let config =
            json!({ "agents": { "defaults": { "heartbeat": { "target": target, "to": "1" } } } });
        check(
            &config,
            &[(
                "main",
                "trigger=heartbeat on=telegram chat=2",
                Unknown(Doubt::Heartbeat),
            )],
        );
    }
}

#[test]
fn a_closed_household() {
    let closed =
        json!({ "channels": { "telegram": { "dmPolicy": "allowlist", "allowFrom": [1] } } });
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

const UUID: &str = "0a0b0c0d-ef00-4abc-8def-abcdef012345";
const SIGNAL_SENDER: &str = "uuid:0a0b0c0d-ef00-4abc-8def-abcdef012345";

/// Each channel's sender, direct chat and room as `before_prompt_build` gives them, and whether
/// those ids show the kind of chat.
const CHANNELS: [(&str, &str, &str, &str, bool); 14] = [
    ("telegram", "7", "7", "-5", true),
    ("whatsapp", "+12025550101", "+12025550101", "12@g.us", true),
    ("signal", "+12025550101", "+12025550101", "aB/c=", true),
    ("signal", SIGNAL_SENDER, UUID, "aB/c=", true),
    ("slack", "U1", "D1", "C1", true),
    ("msteams", "ab08", "a:1Xy", "19:aB@thread.v2", true),
    ("irc", "Bram!~b@example.net", "Bram", "#Hall", true),
    ("line", "U4af4", "U4af4", "C0a", true),
    ("discord", "7", "70", "14", false),
    ("imessage", "+12025550101", "4", "5", false),
    (
        "matrix",
        "@Fen:example.org",
        "!One:example.org",
        "!Two:example.org",
        false,
    ),
    ("googlechat", "users/7", "spaces/aAa", "spaces/bBb", false),
    ("mattermost", "a1", "d1", "c1", false),
    ("feishu", "ou_1", "oc_1", "oc_2", false),
];

#[test]
fn every_channel_tells_its_owner_from_a_person_and_a_room() {
    for (channel, sender, direct, group, shows_kind) in CHANNELS {
        let owned = json!({ "commands": { "ownerAllowFrom": [format!("{channel}:{sender}")] } });
        let [alone, together] =
            [direct, group].map(|chat| format!("on={channel} from={sender} chat={chat}"));
        let room_key = format!("{channel}:group:{group}");
        check(
            &json!({}),
            &[(
                "main",
                &alone,
                Audience::Person(Identity::person(channel, sender).unwrap()),
            )],
        );
        check(
            &owned,
            &[
                ("main", &alone, Operator),
                (&room_key, &together, room(channel, group)),
            ],
        );
        if shows_kind {
            check(&owned, &[("main", &together, room(channel, group))]);
        }
        let shared = json!({ "commands": owned["commands"], "session": { "groupScope": "main" } });
        let direct = if shows_kind {
            Operator
        } else {
            room(channel, direct)
        };
        check(
            &shared,
            &[
                ("main", &alone, direct),
                ("main", &together, room(channel, group)),
            ],
        );
    }
}

#[test]
fn a_room_on_the_main_session_has_one_id_in_every_event() {
    check(
        &json!({ "session": { "groupScope": "main" } }),
        &[
            (
                "main",
                "on=msteams from=ab08 chat=0f1e/19:a@thread.tacv2",
                room("msteams", "19:a@thread.tacv2"),
            ),
            (
                "main",
                "on=msteams from=ab08 chat=conversation:19:a@thread.tacv2",
                room("msteams", "19:a@thread.tacv2"),
            ),
            (
                "main",
                "on=imessage from=+12025550101 chat=chat_id:5",
                room("imessage", "5"),
            ),
            (
                "main",
                "on=feishu from=ou_1 chat=chat:oc_2",
                room("feishu", "oc_2"),
            ),
        ],
    );
}

#[test]
fn a_command_or_a_key_names_the_same_person_as_a_message() {
    for (key, facts, expected) in [
        (
            "main",
            "command=1 on=whatsapp from=12025550101",
            "whatsapp:+12025550101",
        ),
        (
            "main",
            "command=1 on=googlechat from=7",
            "googlechat:users/7",
        ),
        (
            "main",
            &format!("command=1 on=signal from=+00000048012345 chat=signal:{UUID}"),
            &format!("signal:uuid:{UUID}"),
        ),
        (
            "main",
            &format!("command=1 on=signal from=+12025550101 chat=signal:{UUID}"),
            "signal:+12025550101",
        ),
        ("line:direct:u4af4", "", "line:U4af4"),
    ] {
        assert_eq!(
            turn(key, facts, json!({})).speaker,
            Identity::parse(Kind::Person, expected).ok(),
            "{facts}"
        );
    }
}

#[test]
fn an_owners_session_that_others_read_is_not_the_operators() {
    let voice = json!({ "agentSession": { "mode": "target", "target": "user:7" } });
    let config = json!({
        "commands": { "ownerAllowFrom": ["discord:7", "feishu:ou_1"] },
        "channels": { "discord": { "voice": voice } },
        "gateway": { "roles": { "definitions": { "guest": { "scopes": ["operator.write"] } } } },
    });
    check(
        &config,
        &[
            (
                "feishu:default:direct:comment-doc:docx:t1",
                "on=feishu from=ou_1 chat=comment:docx:t1:9",
                Unknown(Doubt::ChatKind),
            ),
            (
                "feishu:default:direct:comment-doc:docx:t1",
                "",
                Unknown(Doubt::NoSender),
            ),
            ("discord:direct:7", "on=discord", Unknown(Doubt::NoSender)),
            ("discord:direct:7", "", Unknown(Doubt::NoSender)),
            ("discord:direct:7", "on=discord from=7 chat=70", Operator),
            ("dashboard:1", "on=webchat", Unknown(Doubt::Guest)),
            ("main", "owner=1", Operator),
        ],
    );
}

#[test]
fn a_delivery_may_spell_an_owner_as_its_channel_allows() {
    for (owner, chat) in [
        ("whatsapp:+12025550101", "12025550101@s.whatsapp.net"),
        ("imessage:+12025550101", "auto:+12025550101"),
        (&format!("signal:uuid:{UUID}"), UUID),
    ] {
        let facts = format!(
            "trigger=heartbeat on={} chat={chat}",
            owner.split(':').next().unwrap()
        );
        check(
            &json!({ "commands": { "ownerAllowFrom": [owner] } }),
            &[("main", &facts, Operator)],
        );
    }
}

#[test]
fn a_project_is_not_the_agents_workspace() {
    let workspace = |key| turn(key, "on=webchat in=/project", json!({})).workspace;
    assert!(workspace("dashboard:1").ends_with(".openclaw/workspace"));
    assert!(workspace("main").ends_with("project"));
}
