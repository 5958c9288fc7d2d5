//! `clawbrief explain`: one turn as a dry run, on the engine that serves real ones.

use std::path::PathBuf;

use serde::Serialize;

use super::terminal::{Page, Style};
use super::{Failure, Invocation, Report};
use crate::briefing::Briefing;
use crate::guard::{Reading, Refusal, ToolRule};
use crate::host::channel;
use crate::host::session_key::SessionKey;
use crate::identity::Identity;
use crate::turn::{Audience, Authority, Facts, Turn};
use crate::util::log::Part;

const EXAMPLES: &str = "\
Examples:
  clawbrief explain telegram:1001
  clawbrief explain telegram:1002 --room telegram:-100200 --message \"what is for dinner?\"
  clawbrief explain telegram:1002 --read memory/house/boiler.md
  clawbrief explain --key agent:main:telegram:direct:1001";

/// Show the exact text that the model would get for a turn, and what is left out and why
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Who is speaking
    #[arg(value_name = "CHANNEL:ID", value_parser = super::person, required_unless_present = "key")]
    speaker: Option<Identity>,
    /// The room that they speak in
    #[arg(long, value_name = "CHANNEL:ID", value_parser = super::room, conflicts_with = "key")]
    room: Option<Identity>,
    /// What they say, which recall searches the vault with
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// A file to try reading in this turn, from the workspace
    #[arg(long, value_name = "PATH")]
    read: Option<String>,
    /// The host's session key, in place of working it out
    #[arg(long, value_name = "SESSION KEY")]
    key: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    agent: String,
    session_key: String,
    audience: &'static str,
    audience_detail: String,
    authority: &'static str,
    authority_detail: String,
    speaker: Option<Identity>,
    room: Option<Identity>,
    bootstrap_files: Vec<File>,
    prepend_context: Option<String>,
    sections: Vec<Size>,
    left_out: Vec<LeftOut>,
    /// Empty where the guard leaves the turn alone, for the reason in `unguarded`.
    tools: Vec<ToolRule>,
    unguarded: Option<&'static str>,
    read: Option<Read>,
}

#[derive(Serialize)]
struct Read {
    path: String,
    allowed: bool,
    reason: Option<String>,
    /// Set where that is less than the file.
    view: Option<String>,
}

#[derive(Serialize)]
struct File {
    name: String,
    path: PathBuf,
    content: String,
}

#[derive(Serialize)]
struct Size {
    part: Part,
    title: String,
    chars: usize,
    budget: Option<usize>,
}

#[derive(Serialize, PartialEq)]
struct LeftOut {
    part: Part,
    what: String,
    reason: String,
}

pub fn run(invocation: &Invocation, args: Args) -> Result<Explanation, Failure> {
    let setup = invocation.setup()?;
    invocation.agents(&setup)?;
    let speaker = args.speaker.as_ref();
    let agent = invocation.agent.as_deref();
    if let Some((speaker, room)) = speaker
        .zip(args.room.as_ref())
        .filter(|(one, other)| one.channel() != other.channel())
    {
        return Err(Failure::Usage(format!(
            "{speaker} cannot speak in {room}; give their id on {}",
            room.channel()
        )));
    }
    let is_direct = args.room.is_none() && args.key.is_none();
    let key = args.key.or_else(|| {
        Some(
            setup
                .config
                .session_key(speaker?, args.room.as_ref(), agent),
        )
    });
    if let Some((key, agent)) = key
        .as_deref()
        .and_then(SessionKey::parse)
        .zip(agent)
        .filter(|(key, agent)| key.agent != *agent)
    {
        return Err(Failure::Usage(format!(
            "that key belongs to the agent '{}', not '{agent}'",
            key.agent
        )));
    }
    let chat = args
        .room
        .as_ref()
        .map(Identity::value)
        .or(speaker.map(channel::direct_chat));
    let facts = Facts {
        session_key: key,
        channel: speaker.map(|speaker| speaker.channel().to_owned()),
        sender_id: speaker.map(|speaker| speaker.value().to_owned()),
        chat_id: chat.map(str::to_owned),
        run_id: Some("explain".to_owned()),
        ..Facts::default()
    };
    let dry_run = || {
        invocation.engine.dry_run(
            setup.clone(),
            &facts,
            args.message.as_deref().unwrap_or_default(),
        )
    };
    let (turn, briefing) = match Turn::new(&facts, &setup.config).audience {
        Audience::Room(Some(room))
            if is_direct && channel::is_room(room.channel(), room.value()) =>
        {
            return Err(Failure::Usage(format!(
                "{room} is a room; give a person's id, and --room {room}"
            )));
        }
        _ => dry_run(),
    };
    let audience = match turn.audience {
        Audience::Operator => "operator",
        Audience::Person(_) => "person",
        Audience::Room(_) => "room",
        Audience::Unknown(_) => "unknown",
    };
    let file = |(section, path): (&crate::briefing::Section, &std::path::Path)| File {
        name: section.title.clone(),
        path: path.to_owned(),
        content: section.text.as_str().to_owned(),
    };
    let authority = match turn.authority {
        Authority::Owner => "owner",
        Authority::Person(_) => "person",
        Authority::Nobody => "nobody",
    };
    let tools = invocation.engine.tool_rules(setup.clone(), &turn);
    let read = args.read.map(|path| {
        Read::new(
            invocation.engine.try_reading(setup.clone(), &turn, &path),
            path,
        )
    });
    Ok(Explanation {
        authority,
        authority_detail: turn.authority.to_string(),
        unguarded: tools.as_ref().err().copied(),
        tools: tools.unwrap_or_default(),
        read,
        audience,
        audience_detail: turn.audience.to_string(),
        room: turn.room().cloned(),
        agent: turn.agent,
        session_key: turn.key,
        speaker: turn.speaker,
        bootstrap_files: briefing.files().map(file).collect(),
        prepend_context: briefing.prompt(),
        sections: sizes(&briefing),
        left_out: left_out(briefing),
    })
}

impl Read {
    fn new(reading: Result<Reading, Refusal>, path: String) -> Self {
        Self {
            path,
            allowed: reading.is_ok(),
            reason: reading.as_ref().err().map(ToString::to_string),
            view: match reading {
                Ok(Reading::Part(text)) => Some(text),
                _ => None,
            },
        }
    }

    fn show(&self, page: &mut Page) {
        let path = &self.path;
        match (&self.reason, &self.view) {
            (Some(reason), _) => page.heading(format_args!("{path} may not be read: {reason}.")),
            (None, None) => page.heading(format_args!("{path} may be read whole.")),
            (None, Some(view)) => {
                page.heading(format_args!("{path} is read without its hidden text"));
                page.line(view.trim_end());
            }
        }
    }
}

fn sizes(briefing: &Briefing) -> Vec<Size> {
    let sections = briefing.sections.iter();
    sections
        .map(|s| Size {
            part: s.part,
            title: s.title.clone(),
            chars: s.text.length(),
            budget: s.budget,
        })
        .collect()
}

/// The bootstrap and the prompt can both come upon the same thing.
fn left_out(briefing: Briefing) -> Vec<LeftOut> {
    let mut all = Vec::new();
    for omission in briefing.omissions {
        let entry = LeftOut {
            part: omission.part,
            what: omission.what,
            reason: omission.reason,
        };
        if !all.contains(&entry) {
            all.push(entry);
        }
    }
    all
}

impl Report for Explanation {
    fn show(&self, page: &mut Page) {
        page.labelled(Style::Bold, "Audience:  ", &self.audience_detail);
        page.labelled(Style::Bold, "Authority: ", &self.authority_detail);
        page.labelled(Style::Bold, "Session:   ", &self.session_key);
        if let Some(read) = &self.read {
            return read.show(page);
        }
        for file in &self.bootstrap_files {
            page.heading(format_args!(
                "Bootstrap file {} ({})",
                file.name,
                file.path.display()
            ));
            page.line(
                file.content
                    .strip_suffix('\n')
                    .map_or(&*file.content, |text| text.trim_end_matches('\r')),
            );
        }
        if let Some(prompt) = &self.prepend_context {
            page.heading("Before the message");
            page.line(prompt);
        }
        if self.sections.is_empty() {
            page.heading("The model is told nothing.");
        }
        let size = |size: &Size| match size.budget {
            Some(budget) => format!("{}: {} of {budget}", size.title, size.chars),
            None => format!("{}: {}", size.title, size.chars),
        };
        page.list("Characters", self.sections.iter().map(size));
        page.list(
            "Left out",
            self.left_out
                .iter()
                .map(|entry| format!("{}: {}", entry.what, entry.reason)),
        );
        let rule = |ToolRule {
                        tools,
                        allowed,
                        detail,
                    }: &ToolRule| {
            let answer = if *allowed { "yes" } else { "no" };
            let comma = if detail.is_empty() { "" } else { ", " };
            format!("{tools}: {answer}{comma}{detail}")
        };
        let unguarded = self
            .unguarded
            .map(|why| format!("all that the host offers: {why}"));
        page.list("Tools", self.tools.iter().map(rule).chain(unguarded));
    }
}
