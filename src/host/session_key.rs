//! The host's session keys: `agent:<agent>:` and then what kind of conversation it is.

use crate::identity;

/// What the host appends to a chat's id for a part of that chat.
const SUFFIXES: [&str; 3] = [":thread:", ":topic:", ":direct-topic:"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionKey<'a> {
    pub agent: &'a str,
    pub shape: Shape<'a>,
    /// Such a conversation must leave nothing on disk.
    pub incognito: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape<'a> {
    /// Shared by every direct chat under default routing, and by rooms under `groupScope: "main"`.
    Main,
    Direct {
        channel: Option<&'a str>,
        peer: &'a str,
    },
    Room {
        channel: &'a str,
        id: &'a str,
    },
    Subagent,
    Cron {
        job: &'a str,
    },
    /// Anything else, such as `facetime:<call>` or `dashboard:<id>`.
    Other {
        namespace: &'a str,
    },
}

impl<'a> SessionKey<'a> {
    pub fn parse(key: &'a str) -> Option<Self> {
        let (agent, rest) = key.trim().strip_prefix("agent:")?.split_once(':')?;
        if !identity::is_channel_name(agent) || rest.is_empty() {
            return None;
        }
        let incognito = rest
            .split(':')
            .any(|part| crate::util::text::strip_prefix_any_case(part, "incognito-").is_some());
        Some(Self {
            agent,
            shape: shape(rest)?,
            incognito,
        })
    }
}

fn shape(rest: &str) -> Option<Shape<'_>> {
    let (first, after_first) = rest.split_once(':').unwrap_or((rest, ""));
    match first {
        "" => return None,
        "subagent" => return Some(Shape::Subagent),
        "cron" => {
            return Some(Shape::Cron {
                job: after_first.split(':').next()?,
            });
        }
        "direct" | "dm" => {
            return Some(Shape::Direct {
                channel: None,
                peer: chat_of(after_first)?,
            });
        }
        _ => {}
    }
    // The kind of chat follows the channel, or the channel and an account.
    let mut tail = after_first;
    for _ in 0..2 {
        let (kind, id) = tail.split_once(':').unwrap_or((tail, ""));
        match kind {
            "group" | "channel" | "room" => {
                return Some(Shape::Room {
                    channel: first,
                    id: chat_of(id)?,
                });
            }
            // Feishu calls the comments on a document direct, though all of its readers see them.
            "direct" if id.starts_with("comment-doc:") => break,
            "direct" | "dm" => {
                return Some(Shape::Direct {
                    channel: Some(first),
                    peer: chat_of(id)?,
                });
            }
            _ => tail = id,
        }
    }
    Some(if first == "main" {
        Shape::Main
    } else {
        Shape::Other { namespace: first }
    })
}

/// The topic or thread in a room's key or id, as the host appends it: `:topic:7`.
pub fn topic_of(id: &str) -> Option<&str> {
    let id = id.trim().split(":sender:").next()?;
    let lower = id.to_ascii_lowercase();
    let starts = SUFFIXES.iter().filter_map(|suffix| lower.find(suffix));
    Some(&id[starts.min()?..])
}

/// A chat's id without its topic, thread or Feishu's per-sender suffix.
pub fn chat_of(id: &str) -> Option<&str> {
    let end = SUFFIXES
        .iter()
        .chain(&[":sender:"])
        .filter_map(|suffix| id.find(suffix))
        .min();
    Some(&id[..end.unwrap_or(id.len())]).filter(|id| !id.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn tells_the_shapes_apart() {
        for (rest, expected) in [
            ("main", Shape::Main),
            ("main:thread:1001:7", Shape::Main),
            (
                "direct:1001",
                Shape::Direct {
                    channel: None,
                    peer: "1001",
                },
            ),
            (
                "telegram:work:direct:1001:thread:1001:7",
                Shape::Direct {
                    channel: Some("telegram"),
                    peer: "1001",
                },
            ),
            (
                "feishu:group:oc_1:sender:ou_3",
                Shape::Room {
                    channel: "feishu",
                    id: "oc_1",
                },
            ),
            (
                "msteams:channel:19:a@thread.tacv2:thread:1",
                Shape::Room {
                    channel: "msteams",
                    id: "19:a@thread.tacv2",
                },
            ),
            (
                "feishu:default:direct:comment-doc:docx:t1",
                Shape::Other {
                    namespace: "feishu",
                },
            ),
            ("subagent:telegram:direct:1001", Shape::Subagent),
            ("cron:j1:run:r1", Shape::Cron { job: "j1" }),
            ("voice:12025550101", Shape::Other { namespace: "voice" }),
        ] {
            assert_eq!(
                SessionKey::parse(&format!("agent:main:{rest}"))
                    .unwrap()
                    .shape,
                expected
            );
        }
    }

    #[test]
    fn refuses_what_is_not_a_key() {
        for key in [
            "",
            "global",
            "agent:main",
            "agent::main",
            "agent:../x:main",
            "agent:main:telegram:group:",
        ] {
            assert_eq!(SessionKey::parse(key), None, "{key}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_text_is_refused_or_keeps_its_agent(
            text in "(agent:|main|direct|dm|group|cron|subagent|thread|topic|sender|\
                     incognito-|:|:|(?s:.)){0,12}",
        ) {
            for key in [format!("agent:main:{text}"), format!("agent:{text}"), text] {
                let agent = SessionKey::parse(&key).map(|key| key.agent);
                prop_assert!(agent.is_none() || agent == key.split(':').nth(1));
            }
        }

        #[test]
        fn a_room_stays_a_room_whatever_its_id_holds(
            id in "[^:\\s](:(direct|dm|main|subagent|thread)|:|(?s:.)){0,8}",
        ) {
            let key = format!("agent:main:matrix:channel:{id}");
            let shape = SessionKey::parse(&key).unwrap().shape;
            let is_room = matches!(shape, Shape::Room { channel: "matrix", .. });
            prop_assert!(is_room);
        }
    }
}
