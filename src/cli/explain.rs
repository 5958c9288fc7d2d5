//! `clawbrief explain`: one turn as a dry run, on the engine that serves real ones.

use std::path::PathBuf;

use serde::Serialize;

use super::invocation::Invocation;
use super::names;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, Style};
use crate::briefing::Briefing;
use crate::guard::{Reading, Refusal, ToolRule};
use crate::hidden::Stretch;
use crate::history::LeftOut;
use crate::host::session_key::{SessionKey, Shape};
use crate::host::{Config, DEFAULT_AGENT, Runtime, channel};
use crate::identity::{Identity, Kind};
use crate::turn::{Audience, HostFacts, Turn};
use crate::util::log::Part;

const EXAMPLES: &str = "\
Examples:
  clawbrief explain telegram:1001
  clawbrief explain Teo --room Kitchen --message \"what is for dinner?\"
  clawbrief explain telegram:1002 --read memory/house/boiler.md
  clawbrief explain --key agent:main:telegram:direct:1001";

/// Show the exact text that the model would get for a turn, and what is left out and why
#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct ExplainArgs {
    /// Who is speaking, by name or as channel:id
    #[arg(value_name = "PERSON", required_unless_present = "key")]
    pub speaker: Option<String>,
    /// The room that they speak in
    #[arg(long, value_name = "ROOM", conflicts_with = "key")]
    pub room: Option<String>,
    /// What they say, which recall searches the notes with
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub message: Option<String>,
    /// A file to try reading in this turn, from the workspace
    #[arg(long, value_name = "PATH")]
    pub read: Option<String>,
    /// The host's session key, in place of working it out
    #[arg(long, value_name = "SESSION KEY")]
    pub key: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    agent: String,
    session_key: String,
    runtime: &'static str,
    runtime_detail: String,
    audience: &'static str,
    audience_detail: String,
    authority: &'static str,
    authority_detail: String,
    speaker: Option<Identity>,
    room: Option<Identity>,
    bootstrap_files: Vec<ExplainedFile>,
    append_system_context: Option<String>,
    prepend_context: Option<String>,
    sections: Vec<SectionSize>,
    left_out: Vec<LeftOut>,
    /// Empty where the guard leaves the turn alone, for the reason in `unguarded`.
    tools: Vec<ToolRule>,
    unguarded: Option<&'static str>,
    read: Option<TriedRead>,
    #[serde(skip)]
    pub turn: Turn,
    #[serde(skip)]
    pub hidden: Vec<(PathBuf, Vec<Stretch>)>,
}

#[derive(Serialize)]
struct TriedRead {
    path: String,
    allowed: bool,
    reason: Option<String>,
    /// Set where that is less than the file.
    view: Option<String>,
}

#[derive(Serialize)]
struct ExplainedFile {
    name: String,
    path: PathBuf,
    content: String,
}

#[derive(Serialize)]
struct SectionSize {
    part: Part,
    title: String,
    chars: usize,
    budget: Option<usize>,
}

pub fn run(invocation: &Invocation, args: ExplainArgs) -> Result<Explanation, Failure> {
    let setup = invocation.setup()?;
    invocation.agents(&setup)?;
    let facts = facts(invocation, &args, &setup.config)?;
    let is_direct = args.room.is_none() && args.key.is_none();
    let message = args.message.as_deref().unwrap_or_default();
    let dry_run = || invocation.engine.dry_run(setup.clone(), &facts, message);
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
    let tools = invocation.engine.tool_rules(setup.clone(), &turn);
    let read = args.read.map(|path| {
        let reading = invocation.engine.try_reading(setup.clone(), &turn, &path);
        TriedRead::new(reading, path)
    });
    Ok(Explanation {
        authority: turn.authority.name(),
        authority_detail: turn.authority.to_string(),
        unguarded: tools.as_ref().err().copied(),
        tools: tools.unwrap_or_default(),
        read,
        audience: turn.audience.name(),
        audience_detail: turn.audience.to_string(),
        room: turn.room().cloned(),
        runtime: turn.runtime.id(),
        runtime_detail: turn.runtime.to_string(),
        agent: turn.agent.clone(),
        session_key: turn.key.clone(),
        speaker: turn.speaker.clone(),
        bootstrap_files: files(&briefing),
        append_system_context: briefing.system_prompt(),
        prepend_context: briefing.prompt(),
        sections: sizes(&briefing),
        left_out: LeftOut::all(&briefing),
        hidden: briefing.hidden,
        turn,
    })
}

/// A turn of `speaker` with no message.
pub fn turn_of(
    invocation: &Invocation,
    speaker: &Identity,
    room: Option<&Identity>,
) -> Result<Explanation, Failure> {
    let args = ExplainArgs {
        speaker: Some(speaker.to_string()),
        room: room.map(Identity::to_string),
        ..ExplainArgs::default()
    };
    run(invocation, args)
}

/// The ids of the speaker and of the room, on a channel that both have if there is one.
fn speaker_and_room(
    invocation: &Invocation,
    args: &ExplainArgs,
) -> Result<(Option<Identity>, Option<Identity>), Failure> {
    let ids = |kind, typed: &Option<String>| match typed {
        Some(typed) => names::find(invocation, kind, typed).map(|entry| entry.ids),
        None => Ok(Vec::new()),
    };
    let mut speaker = ids(Kind::Person, &args.speaker)?;
    let mut room = ids(Kind::Room, &args.room)?;
    let lacks = |ids: &[Identity], id: &Identity| ids.iter().all(|it| it.channel() != id.channel());
    speaker.sort_by_key(|id| lacks(&room, id));
    speaker.truncate(1);
    room.sort_by_key(|id| lacks(&speaker, id));
    Ok((speaker.pop(), room.into_iter().next()))
}

/// What the host would say of the turn that `args` describe.
fn facts(
    invocation: &Invocation,
    args: &ExplainArgs,
    config: &Config,
) -> Result<HostFacts, Failure> {
    let agent = invocation.agent.as_deref();
    let (speaker, room) = speaker_and_room(invocation, args)?;
    let speaker = speaker.as_ref();
    let room = room.as_ref();
    if let Some((speaker, room)) = speaker.zip(room)
        && speaker.channel() != room.channel()
    {
        return Err(Failure::Usage(format!(
            "{speaker} cannot speak in {room}; give their id on {}",
            room.channel()
        )));
    }
    let routed = || Some(config.session_key(speaker?, room, agent));
    let session_key = args.key.clone().or_else(routed);
    let key = session_key.as_deref().and_then(SessionKey::parse);
    if let Some((key, agent)) = key.zip(agent)
        && key.agent != agent
    {
        return Err(Failure::Usage(format!(
            "that key belongs to the agent '{}', not '{agent}'",
            key.agent
        )));
    }
    let chat = room
        .map(Identity::value)
        .or(speaker.map(channel::direct_chat));
    let key = session_key.as_deref().and_then(SessionKey::parse);
    let is_acp = room.or(speaker).is_some_and(|it| config.hands_to_acp(it))
        || key.as_ref().map(|key| key.shape) == Some(Shape::Other { namespace: "acp" });
    let runtime = match is_acp {
        true => Runtime::Acp,
        false => config.runtime(key.map_or(DEFAULT_AGENT, |key| key.agent)),
    };
    Ok(HostFacts {
        runtime,
        session_key,
        channel: speaker.map(|speaker| speaker.channel().to_owned()),
        sender_id: speaker.map(|speaker| speaker.value().to_owned()),
        chat_id: chat.map(str::to_owned),
        run_id: Some("explain".to_owned()),
        ..HostFacts::default()
    })
}

impl TriedRead {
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
                page.quote(view.trim_end());
            }
        }
    }
}

fn files(briefing: &Briefing) -> Vec<ExplainedFile> {
    briefing
        .files()
        .map(|(section, path)| ExplainedFile {
            name: section.title.clone(),
            path: path.to_owned(),
            content: section.text.as_str().to_owned(),
        })
        .collect()
}

fn sizes(briefing: &Briefing) -> Vec<SectionSize> {
    let sections = briefing.standing.iter().chain(&briefing.sections);
    sections
        .map(|section| SectionSize {
            part: section.part,
            title: section.title.clone(),
            chars: section.text.length(),
            budget: section.budget,
        })
        .collect()
}

impl Explanation {
    /// All that the model is told.
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let files = self
            .bootstrap_files
            .iter_mut()
            .map(|file| &mut file.content);
        files
            .chain(&mut self.append_system_context)
            .chain(&mut self.prepend_context)
    }

    /// Who reads the reply, and what the model is told.
    pub fn show_in_short(&self, page: &mut Page) {
        page.labelled(Style::Bold, "Audience: ", &self.audience_detail);
        self.show_text(page);
    }

    fn show_text(&self, page: &mut Page) {
        for file in &self.bootstrap_files {
            let path = file.path.display();
            page.heading(format_args!("Bootstrap file {} ({path})", file.name));
            let trimmed = file.content.strip_suffix('\n');
            page.quote(trimmed.map_or(&*file.content, |text| text.trim_end_matches('\r')));
        }
        if let Some(standing) = &self.append_system_context {
            page.heading("In the system prompt");
            page.quote(standing);
        }
        if let Some(prompt) = &self.prepend_context {
            page.heading("Before the message");
            page.quote(prompt);
        }
        if self.sections.is_empty() {
            page.heading("The model is told nothing.");
        }
    }
}

impl CommandReport for Explanation {
    fn show(&self, page: &mut Page) {
        page.labelled(Style::Bold, "Audience:  ", &self.audience_detail);
        page.labelled(Style::Bold, "Authority: ", &self.authority_detail);
        page.labelled(Style::Bold, "Session:   ", &self.session_key);
        page.labelled(Style::Bold, "Runtime:   ", &self.runtime_detail);
        if let Some(read) = &self.read {
            return read.show(page);
        }
        self.show_text(page);
        let size = |size: &SectionSize| match size.budget {
            Some(budget) => format!("{}: {} of {budget}", size.title, size.chars),
            None => format!("{}: {}", size.title, size.chars),
        };
        page.list("Characters", self.sections.iter().map(size));
        let left_out = |entry: &LeftOut| format!("{}: {}", entry.what, entry.reason);
        page.list("Left out", self.left_out.iter().map(left_out));
        let unguarded = self
            .unguarded
            .map(|why| format!("all that the host offers: {why}"));
        page.list("Tools", self.tools.iter().map(tool_line).chain(unguarded));
    }
}

fn tool_line(rule: &ToolRule) -> String {
    let answer = if rule.allowed { "yes" } else { "no" };
    let comma = if rule.detail.is_empty() { "" } else { ", " };
    format!("{}: {answer}{comma}{}", rule.tools, rule.detail)
}
