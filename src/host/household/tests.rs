//! Owners, and who else can reach an agent, for each shape of config.

use serde_json::json;

use super::*;
use crate::identity::Kind;

const UUID: &str = "0a000000-0000-4000-8000-000000000001";

fn places() -> HostPaths {
    HostPaths::from_env(|name| (name == "HOME").then(|| "/home/a".into()))
}

fn owns(json: Value, id: &str) -> bool {
    Household::read(&json, &places(), |_| false)
        .is_owner(&Identity::parse(Kind::Person, id).unwrap())
}

#[test]
fn matches_named_owners() {
    for (entry, id, expected) in [
        (json!("Telegram:1001"), "telegram:1001", true),
        (json!("tg:1001"), "telegram:1001", true),
        (json!(1001), "discord:1001", true),
        (
            json!("whatsapp:1 (202) 555-0101"),
            "whatsapp:+12025550101",
            true,
        ),
        (json!("whatsapp:12025550101"), "whatsapp:+12025550101", true),
        (
            json!("whatsapp:12025550101"),
            "whatsapp:12025550101@lid",
            false,
        ),
        (json!("@Fen:example.org"), "matrix:@Fen:example.org", true),
        (
            json!("matrix:@Fen:example.org"),
            "matrix:@fen:example.org",
            false,
        ),
        (json!("telegram:1001"), "discord:1001", false),
        (json!("telegram:user:1001"), "telegram:1001", false),
        (
            json!("whatsapp:12025550101@c.us"),
            "whatsapp:+12025550101",
            true,
        ),
        (json!("user:1001"), "discord:1001", true),
        (json!("user:1001"), "telegram:1001", false),
        (json!("discord:<@!1001>"), "discord:1001", true),
        (json!("discord:user:1001"), "discord:1001", false),
        (json!("teams:AB08"), "msteams:ab08", true),
        (json!("lark:ou_1"), "feishu:ou_1", true),
        (json!("gchat:1001"), "googlechat:users/1001", true),
        (
            json!("googlechat:users/1001"),
            "googlechat:users/1001",
            true,
        ),
        (
            json!(format!("signal:{UUID}")),
            &format!("signal:uuid:{UUID}"),
            true,
        ),
        (
            json!(format!("signal:uuid:{UUID}")),
            &format!("signal:uuid:{UUID}"),
            true,
        ),
        (json!("*"), "telegram:*", false),
        (json!("@ann"), "irc:@ann", false),
    ] {
        assert_eq!(
            owns(json!({ "commands": { "ownerAllowFrom": [entry] } }), id),
            expected,
            "{entry} {id}"
        );
    }
}

#[test]
fn infers_an_owner_only_from_one_concrete_id() {
    let with = |other: Value| {
        json!({
            "channels": {
                "telegram": { "allowFrom": [1001] },
                "discord": { "allowFrom": other },
            },
        })
    };
    assert!(owns(with(json!([])), "telegram:1001"));
    assert!(!owns(with(json!([])), "discord:1001"));
    assert!(owns(with(json!(["user:1001", "<@!1001>"])), "discord:1001"));
    assert!(owns(
        json!({ "channels": { "slack": { "allowFrom": ["team:T1:user:U1"] } } }),
        "slack:U1"
    ));
    assert!(!owns(with(json!(["*"])), "telegram:1001"));
    assert!(!owns(with(json!(["7"])), "telegram:1001"));
}

#[test]
fn a_household_is_closed_only_where_the_config_proves_it() {
    let shut = json!({ "dmPolicy": "allowlist", "allowFrom": ["1001"] });
    let to_room = json!({ "defaults": { "heartbeat": { "target": "telegram", "to": "-100" } } });
    let off = json!({ "a": { "dmPolicy": "disabled" } });
    let voice = |target| {
        json!({
            "dmPolicy": "disabled",
            "voice": { "agentSession": { "mode": "target", "target": target } },
        })
    };
    let calls =
        |scope| json!({ "entries": { "voice-call": { "config": { "sessionScope": scope } } } });
    let role = |scope| json!({ "roles": { "definitions": { "a": { "scopes": [scope] } } } });
    for (mut json, expected) in [
        (
            json!({ "channels": { "telegram": shut, "slack": { "dmPolicy": "disabled" } } }),
            true,
        ),
        (
            json!({ "channels": { "telegram": shut, "slack": { "enabled": false } } }),
            true,
        ),
        (
            json!({ "channels": { "telegram": { "accounts": { "a": shut } } } }),
            true,
        ),
        (
            json!({
                "channels": { "telegram": { "botToken": "t", "accounts": { "a": shut } } },
            }),
            false,
        ),
        (
            json!({
                "channels": {
                    "telegram": {
                        "dmPolicy": "disabled",
                        "accounts": { "a": { "dmPolicy": "open" } },
                    },
                },
            }),
            false,
        ),
        (
            json!({ "channels": { "telegram": { "allowFrom": ["1001"] } } }),
            false,
        ),
        (
            json!({
                "channels": {
                    "telegram": { "dmPolicy": "allowlist", "allowFrom": ["1001", "1002"] },
                },
            }),
            false,
        ),
        (
            json!({ "channels": { "telegram": shut }, "session": { "groupScope": "main" } }),
            false,
        ),
        (
            json!({
                "channels": { "telegram": shut },
                "bindings": [{ "session": { "groupScope": "main" } }],
            }),
            false,
        ),
        (
            json!({ "channels": { "telegram": shut }, "agents": to_room }),
            false,
        ),
        (
            json!({ "channels": { "telegram": shut, "discord": { "accounts": off } } }),
            true,
        ),
        (
            json!({ "channels": { "telegram": shut, "slack": { "accounts": off } } }),
            false,
        ),
        (
            json!({
                "channels": {
                    "telegram": shut,
                    "imessage": { "cliPath": "imsg", "accounts": off },
                },
            }),
            false,
        ),
        (
            json!({
                "channels": {
                    "telegram": shut,
                    "irc": { "host": "h", "nick": "n", "accounts": off },
                },
            }),
            false,
        ),
        (
            json!({
                "channels": {
                    "telegram": shut,
                    "googlechat": { "serviceAccountFile": "f", "accounts": off },
                },
            }),
            false,
        ),
        (
            json!({
                "channels": { "telegram": shut, "matrix": { "dm": { "policy": "disabled" } } },
            }),
            true,
        ),
        (
            json!({ "channels": { "telegram": shut, "discord": voice("channel:14") } }),
            true,
        ),
        (
            json!({ "channels": { "telegram": shut, "discord": voice("user:1001") } }),
            false,
        ),
        (
            json!({ "channels": { "telegram": shut }, "plugins": calls("per-call") }),
            true,
        ),
        (
            json!({ "channels": { "telegram": shut }, "plugins": calls("main") }),
            false,
        ),
        (
            json!({ "channels": { "telegram": shut }, "gateway": role("operator.admin") }),
            true,
        ),
        (
            json!({ "channels": { "telegram": shut }, "gateway": role("operator.write") }),
            false,
        ),
        (json!({}), false),
    ] {
        json["commands"] = json!({ "ownerAllowFrom": ["telegram:1001"] });
        let household = Household::read(&json, &places(), |name| name == "SLACK_BOT_TOKEN");
        assert_eq!(household.is_closed("main"), expected, "{json}");
    }
}
