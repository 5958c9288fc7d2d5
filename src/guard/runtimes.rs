//! The rules for a runtime that has tools of its own. What the guard can neither check nor screen
//! there is refused, unless an owner has granted it by name.

use std::fmt;
use std::path::PathBuf;

use serde_json::Value;

use super::calls::{Arguments, required};
use super::check::{Check, Reach};
use super::prompt;
use super::refusal::{Checked, Refusal};
use crate::disk::Stamp;
use crate::host::{Runtime, claude_code, tool_paths};
use crate::identity::{Identity, Kind};
use crate::turn::Authority;
use crate::util::event_loop::{self, WouldBlock};

/// What the host puts into a prompt, and the text filters would have taken out.
const OWNERS_PASSAGE: &str = "[Startup context loaded by runtime]";

/// What a guarded run must do without.
pub enum Limit {
    /// Claude Code would add this file of the owner's to the prompt.
    HostToolsOnly(PathBuf),
    NoRun,
}

impl Limit {
    /// What `HostToolsOnly` leaves out.
    pub const WHAT: &str = "Claude Code's own tools, skills and memory";

    /// The host's `toolsAllow`. Codex cannot keep to a list, so the host stops its run.
    pub fn tools(&self) -> Vec<String> {
        match self {
            Self::HostToolsOnly(_) => claude_code::host_tools_only(),
            Self::NoRun => Vec::new(),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HostToolsOnly(file) => write!(
                formatter,
                "it would show {} to everybody. Move that away, or send `/brief allow claude-cli \
                 all` if everybody may read it",
                file.display()
            ),
            Self::NoRun => formatter.write_str("the guard cannot hold on this runtime"),
        }
    }
}

impl Check<'_> {
    /// `text` is the run's prompt.
    pub fn limit_of_runtime(&self, text: &str) -> Result<Option<Limit>, WouldBlock> {
        let turn = self.call.turn;
        let config = self.call.config;
        let is_shared = || prompt::is_guarded_for_next_speaker(turn, config);
        if !prompt::is_guarded(turn, config) && !is_shared() {
            return Ok(None);
        }
        if turn.runtime != Runtime::ClaudeCli {
            let is_unfiltered = turn.runtime == Runtime::Codex && text.contains(OWNERS_PASSAGE);
            let is_refused = is_unfiltered || !self.may_run_on(turn.runtime)?;
            return Ok(is_refused.then_some(Limit::NoRun));
        }
        if self.is_granted_by_name(turn.runtime.id())? {
            return Ok(None);
        }
        event_loop::may_block()?;
        let files = self.call.config.claude.personal_files(&turn.workspace);
        Ok(files.into_iter().next().map(Limit::HostToolsOnly))
    }

    pub fn may_run_on(&self, runtime: Runtime) -> Result<bool, WouldBlock> {
        Ok(runtime.can_be_guarded() || self.is_granted(runtime.id())?)
    }

    /// `text` as Claude Code may be given it. The model can still ask for the files that it names.
    pub fn without_mentions(&self, text: &str) -> String {
        let places = &self.call.config.places;
        claude_code::without_mentions(text, |typed| {
            let path = tool_paths::resolve(typed, self.workspace(), places);
            path.is_some_and(|path| Stamp::of(&path.real).is_some())
        })
    }

    /// Whether the runtime reads a file again by itself once it has changed, and so must be given
    /// a copy of one that may yet gain hidden text.
    pub(super) fn follows_files(&self) -> bool {
        self.call.turn.runtime == Runtime::ClaudeCli
    }

    /// Whether output that would be screened must be refused.
    pub(super) fn cannot_screen(&self) -> bool {
        !self.call.turn.runtime.lets_us_screen() && self.reach() != Reach::AllButProfiles
    }

    /// An owner's own wish is enough only where the shell's output is screened.
    pub(super) fn check_unscreened_shell(&self) -> Checked<()> {
        if self.reach() == Reach::OwnThings || self.is_granted_by_name("exec")? {
            return Ok(());
        }
        let owners = self.call.owner_ids();
        let speaker = self.call.turn.speaker.as_ref();
        let owner = speaker.filter(|it| owners.contains(it)).or(owners.first());
        let owner = owner.map_or("all", Identity::as_str);
        Err(Refusal::UnscreenedShell(owner.to_owned()).into())
    }

    /// Claude Code's `Skill`, which is held to the host's skills.
    pub(super) fn check_skill(&self, arguments: &mut Arguments) -> Checked<()> {
        if let Some(Value::String(words)) = arguments.get_mut("args") {
            *words = self.without_mentions(words);
        }
        let name = required(arguments, "skill")?;
        if !name.starts_with(claude_code::SKILL_PREFIX) && !self.is_granted("skill")? {
            let name = [claude_code::SKILL_PREFIX, name].concat();
            arguments.insert("skill".into(), name.into());
        }
        Ok(())
    }

    /// As `is_granted`, but an owner too must be named.
    fn is_granted_by_name(&self, tool: &str) -> Result<bool, WouldBlock> {
        let is_owners = self.call.turn.authority == Authority::Owner;
        let grant = self.settings.grant(tool).filter(|_| is_owners);
        let names_owner = grant.is_some_and(|it| it.names(Kind::Person, &self.call.owner_ids()));
        Ok(names_owner || self.has_grant(tool)?)
    }
}
