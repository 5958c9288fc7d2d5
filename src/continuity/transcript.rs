//! Works out whose conversation each message of the host's transcript belongs to. What is in doubt
//! belongs to nobody.

use super::Settings;
use super::conversation::{Party, Role, StoredMessage};
use super::event::Message;
use crate::briefing;
use crate::host::prompt_wrappers::own_words;
use crate::identity::Identity;
use crate::turn::{Context, HostFacts, Turn};
use crate::util::text;

/// Who asked, as a party and as a person.
type Asker = (Party, Option<Identity>);

/// What followed the `request` of a run by `party`: its replies, and whatever that party added
/// while it ran.
pub fn rest_of_run(
    call: Context,
    settings: &Settings,
    party: &Party,
    request: &StoredMessage,
    run: &[Message],
) -> Vec<StoredMessage> {
    let speaker = call.turn.speaker.as_ref();
    let mut requests = run
        .iter()
        .enumerate()
        .filter(|(_, message)| !message.is_reply);
    let could_be_ours = |message: &Message| {
        message.sender_id.is_none() || asker(call, message).1.as_ref() == speaker
    };
    let start = request
        .text
        .split('…')
        .next()
        .unwrap_or_default()
        .trim_end();
    let has_words = |message: &Message| {
        text::one_line(&own_words(&briefing::without_blocks(&message.text))).contains(start)
    };
    // The host keeps some of a prompt out of the transcript, so a run's only request need not have
    // the same words.
    let is_alone = requests.clone().count() == 1;
    let Some((at, _)) =
        requests.find(|(_, message)| could_be_ours(message) && (is_alone || has_words(message)))
    else {
        return Vec::new();
    };
    let askers = vec![(party.clone(), speaker.cloned())];
    let lines = attribute(call, settings, askers, &run[at + 1..], |_, _| true);
    lines
        .into_iter()
        .filter(|(owner, _)| owner == party)
        .map(|(_, line)| line)
        .collect()
}

/// The messages of a run that was tried again. After an empty reply the host writes its request
/// anew.
pub fn without_first_tries(mut run: &[Message]) -> &[Message] {
    let repeats = |first: &Message, second: &Message| {
        let [said, again] = [first, second].map(|it| briefing::without_blocks(&it.text));
        let is_same_sender = second.sender_id.is_none() || second.sender_id == first.sender_id;
        !first.is_reply && !second.is_reply && is_same_sender && said.trim() == again.trim()
    };
    while let [first, second, ..] = run
        && repeats(first, second)
    {
        run = &run[1..];
    }
    run
}

/// Each message of a whole transcript that can be attributed.
pub fn of_session(
    call: Context,
    settings: &Settings,
    messages: &[Message],
) -> Vec<(Party, StoredMessage)> {
    attribute(call, settings, Vec::new(), messages, |earlier, later| {
        earlier.run_id.is_some() && earlier.run_id == later.run_id
    })
}

/// The host's excerpt of a session: lines of `user: "…"` and `assistant: "…"`.
pub fn read_excerpt(excerpt: &str) -> Vec<Message> {
    let message = |line: &str| {
        let (role, json) = line
            .split_once(": ")
            .filter(|(role, _)| matches!(*role, "user" | "assistant"))?;
        Some(Message {
            is_reply: role == "assistant",
            text: serde_json::from_str(json).ok()?,
            ..Message::default()
        })
    };
    excerpt.lines().filter_map(message).collect()
}

/// A message that joins a running turn shares its reply, which then belongs to a party only if all
/// who asked are of it.
fn attribute(
    call: Context,
    settings: &Settings,
    mut askers: Vec<Asker>,
    messages: &[Message],
    same_run: impl Fn(&Message, &Message) -> bool,
) -> Vec<(Party, StoredMessage)> {
    let mut lines = Vec::new();
    let mut answered = 0;
    let mut last_reply = None;
    for message in messages {
        let (role, owner) = if message.is_reply {
            if answered < askers.len() && last_reply.is_some_and(|last| !same_run(last, message)) {
                askers.drain(..answered);
            }
            answered = askers.len();
            last_reply = Some(message);
            (
                Role::Reply,
                askers
                    .last()
                    .filter(|last| askers.iter().all(|asker| asker.0 == last.0)),
            )
        } else {
            askers.push(asker(call, message));
            (Role::Request, askers.last())
        };
        let Some((party, person)) = owner.filter(|(party, _)| *party != Party::Anyone) else {
            continue;
        };
        if message.is_silence() {
            continue;
        }
        let line = StoredMessage::new(
            message.at.unwrap_or(call.clock.now),
            role,
            person.as_ref(),
            &message.text,
            settings,
        );
        lines.extend(line.map(|line| (party.clone(), line)));
    }
    lines
}

fn asker(call: Context, message: &Message) -> Asker {
    let facts = HostFacts {
        session_key: Some(call.turn.key.clone()),
        channel: message.channel.clone(),
        sender_id: message.sender_id.clone(),
        provenance: message.provenance.clone(),
        ..HostFacts::default()
    };
    let turn = Turn::new(&facts, call.config);
    (Party::proven(&turn, call.config), turn.speaker)
}
