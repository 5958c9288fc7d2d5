//! `clawbrief explain`: one turn as a dry run, on the engine that serves real ones.

use std::path::PathBuf;

use serde::Serialize;

use super::page::{Page, Style};
use super::{Context, Failure, Report};
use crate::briefing::Briefing;
use crate::identity::Identity;
use crate::log::Part;
use crate::session_key::SessionKey;
use crate::turn::{Audience, Facts, Turn};

const EXAMPLES: &str = "\
Examples:
  clawbrief explain telegram:1001
  clawbrief explain telegram:1002 --room telegram:-100200 --message \"what is for dinner?\"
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
    speaker: Option<Identity>,
    room: Option<Identity>,
    bootstrap_files: Vec<File>,
    prepend_context: Option<String>,
    sections: Vec<Size>,
    left_out: Vec<LeftOut>,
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

pub fn run(context: &Context, args: Args) -> Result<Explanation, Failure> {
    let setup = context.setup()?;
    context.agents(&setup)?;
    let speaker = args.speaker.as_ref();
    let agent = context.agent.as_deref();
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
    let facts = Facts {
        session_key: key,
        channel: speaker.map(|speaker| speaker.channel().to_owned()),
        sender_id: speaker.map(|speaker| speaker.value().to_owned()),
        chat_id: args
            .room
            .as_ref()
            .or(speaker)
            .map(|chat| chat.value().to_owned()),
        ..Facts::default()
    };
    let rehearse = || {
        context.engine.rehearse(
            setup.clone(),
            &facts,
            args.message.as_deref().unwrap_or_default(),
        )
    };
    let (turn, briefing) = match Turn::new(&facts, &setup.config).audience {
        Audience::Room(Some(room)) if is_direct => {
            return Err(Failure::Usage(format!(
                "{room} is a room; give a person's id, and --room {room}"
            )));
        }
        Audience::Operator => context.engine.reading_intents(&setup, rehearse),
        _ => rehearse(),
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
    Ok(Explanation {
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
        page.labelled(Style::Bold, "Audience: ", &self.audience_detail);
        page.labelled(Style::Bold, "Session:  ", &self.session_key);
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
    }
}
