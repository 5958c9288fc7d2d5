//! The rule for each kind of tool.

use serde_json::{Map, Value};

use super::check::{Check, Reach};
use super::files::Target;
use super::refusal::{Checked, Refusal};
use crate::host::tools::{CODE_MODE, FILE_ARGUMENTS, Tool, granted_as};
use crate::host::{Runtime, tool_paths};
use crate::util::event_loop::WouldBlock;
use crate::util::text;

/// The lines of a patch that name a file.
const PATCH_MARKERS: [&str; 4] = [
    "*** Add File:",
    "*** Delete File:",
    "*** Update File:",
    "*** Move to:",
];

pub type Arguments = Map<String, Value>;

pub struct ToolCall {
    pub name: String,
    /// The host's `toolKind`.
    pub kind: Option<String>,
    pub id: Option<String>,
    pub arguments: Value,
}

/// What a call that is allowed comes to.
pub enum Allowed {
    Runs(Arguments),
    /// The host's memory tools cannot be pointed at the reader's view, so it must be given as text.
    AnswerFromView,
}

impl ToolCall {
    pub(super) fn tool(&self) -> Tool {
        match self.kind.as_deref() {
            Some(CODE_MODE) => Tool::Wrapper,
            _ => Tool::named(&self.name),
        }
    }
}

impl Check<'_> {
    pub(super) fn check_call(&self, call: &ToolCall) -> Checked<Allowed> {
        let mut arguments = match &call.arguments {
            Value::Object(arguments) => arguments.clone(),
            _ => return Err(Refusal::BadArgument("arguments").into()),
        };
        self.run.notes.lock().screens.get_or_insert(false);
        match call.tool() {
            Tool::Harmless | Tool::Wrapper => {}
            Tool::Reads => self.check_files(&mut arguments)?,
            Tool::Lists => self.check_listing(&mut arguments)?,
            Tool::Writes => self.check_write(call, &mut arguments)?,
            Tool::Patches => self.check_patch(call, &mut arguments)?,
            Tool::MemoryGet if self.reach() == Reach::AllButProfiles => {
                // It takes no other spelling, so a room's file that has hidden text is screened.
                self.reading(&self.target(required(&arguments, "path")?)?)?;
                self.screen_results();
            }
            _ if self.reach() == Reach::AllButProfiles => self.screen_results(),
            tool @ (Tool::MemorySearch | Tool::MemoryGet) => {
                required(
                    &arguments,
                    if tool == Tool::MemoryGet {
                        "path"
                    } else {
                        "query"
                    },
                )?;
                if !self.call.config.only_we_supplement_memory() {
                    return Ok(Allowed::AnswerFromView);
                }
                // For this corpus the host asks only supplements, of which ours is the one.
                arguments.insert("corpus".into(), "wiki".into());
            }
            Tool::Status => self.check_status(&arguments)?,
            Tool::OtherSessions => return Err(Refusal::OtherSessions.into()),
            Tool::Message => self.check_message(&mut arguments)?,
            Tool::Unbounded => self.check_unbounded(&call.name, &mut arguments)?,
        }
        Ok(Allowed::Runs(arguments))
    }

    /// Points each argument that names a file at what the reader may have of it.
    pub(super) fn check_files(&self, arguments: &mut Arguments) -> Checked<()> {
        for (name, value) in arguments {
            let Some(name) = FILE_ARGUMENTS
                .into_iter()
                .find(|known| is_spelling_of(name, known))
            else {
                continue;
            };
            let values = match value {
                Value::Array(values) => values.as_mut_slice(),
                one => std::slice::from_mut(one),
            };
            for value in values {
                match value {
                    Value::Null => {}
                    Value::String(typed) if typed.trim().is_empty() => {}
                    Value::String(typed) if tool_paths::is_address(typed) => {}
                    Value::String(typed) => {
                        if let Some(path) = self.path_to_read(typed)? {
                            *typed = path;
                        }
                    }
                    _ => return Err(Refusal::BadArgument(name).into()),
                }
            }
        }
        Ok(())
    }

    /// Whether the one who asked may use a tool that can reach anything.
    pub(super) fn is_granted(&self, tool: &str) -> Result<bool, WouldBlock> {
        Ok(self.reach() != Reach::OwnThings || self.has_grant(tool)?)
    }

    /// Whether a grant names the one who asked, or their room.
    pub(super) fn has_grant(&self, tool: &str) -> Result<bool, WouldBlock> {
        let Some(grant) = self.settings.grant(tool) else {
            return Ok(false);
        };
        for (kind, id) in self.askers() {
            if grant.is_for_all || grant.names(kind, &self.ids_of(kind, id)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn screen_results(&self) {
        self.run.notes.lock().screens = Some(true);
    }

    fn check_listing(&self, arguments: &mut Arguments) -> Checked<()> {
        let target = self.target(optional(arguments, "path")?.unwrap_or("."))?;
        self.may_list(&target)?;
        arguments.extend(
            self.respelled(&target)
                .map(|path| ("path".into(), path.into())),
        );
        Ok(())
    }

    fn check_write(&self, call: &ToolCall, arguments: &mut Arguments) -> Checked<()> {
        let is_path = |name: &&String| {
            ["path", "filePath"]
                .iter()
                .any(|known| is_spelling_of(name, known))
        };
        let names: Vec<_> = arguments.keys().filter(is_path).cloned().collect();
        if names.is_empty() {
            return Err(Refusal::BadArgument("path").into());
        }
        for name in names {
            let typed = arguments[&name]
                .as_str()
                .ok_or(Refusal::BadArgument("path"))?;
            let target = self.writable(call, typed)?;
            arguments.extend(self.respelled(&target).map(|path| (name, path.into())));
        }
        Ok(())
    }

    fn check_patch(&self, call: &ToolCall, arguments: &mut Arguments) -> Checked<()> {
        // Codex's own tool has the patch under another name.
        let is_codexs =
            self.call.turn.runtime == Runtime::Codex && !arguments.contains_key("input");
        let name = if is_codexs { "command" } else { "input" };
        let patch = required(arguments, name)?;
        let mut checked = String::with_capacity(patch.len());
        for line in text::lines(patch) {
            // JavaScript's `trim` takes a byte order mark for white space.
            let start = line
                .text
                .trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
            let typed = PATCH_MARKERS
                .iter()
                .find_map(|marker| start.strip_prefix(marker));
            let target = typed
                .map(|typed| self.writable(call, typed.trim()))
                .transpose()?;
            match typed.zip(target.and_then(|target| self.respelled(&target))) {
                Some((typed, path)) => {
                    let marker = &line.text[..line.text.len() - typed.len()];
                    checked.extend([marker, " ", &path, &patch[line.end()..line.next]]);
                }
                None => checked.push_str(&patch[line.start..line.next]),
            }
        }
        arguments.insert(name.into(), checked.into());
        Ok(())
    }

    fn writable(&self, call: &ToolCall, typed: &str) -> Checked<Target> {
        let target = self.target(typed)?;
        self.may_write(&target)?;
        if self.could_quote(&target) {
            if self.cannot_screen() {
                return Err(Refusal::UnscreenedChange.into());
            }
            self.screen_results();
            self.run.notes.lock().silenced.extend(call.id.clone());
        }
        Ok(target)
    }

    fn check_status(&self, arguments: &Arguments) -> Checked<()> {
        for (_, value) in arguments
            .iter()
            .filter(|(name, _)| is_spelling_of(name, "sessionKey"))
        {
            if !(value.is_null()
                || value == ""
                || value == "current"
                || *value == *self.call.turn.key)
            {
                return Err(Refusal::OtherSessions.into());
            }
        }
        Ok(())
    }

    fn check_unbounded(&self, name: &str, arguments: &mut Arguments) -> Checked<()> {
        // Also for a refusal, which an owner may yet overrule.
        self.screen_results();
        if name == "skill" && self.call.turn.runtime == Runtime::ClaudeCli {
            return self.check_skill(arguments);
        }
        if granted_as(name) == "exec" && self.cannot_screen() {
            self.check_unscreened_shell()?;
        }
        if self.is_granted(name)? {
            // No hook sees what an outside agent does, so starting one is having a shell.
            let is_outside_agent = name == "sessions_spawn"
                && arguments
                    .get("runtime")
                    .is_some_and(|runtime| runtime != "subagent");
            if is_outside_agent && !self.is_granted("exec")? {
                return Err(Refusal::NotGranted("exec".into()).into());
            }
            return Ok(());
        }
        if granted_as(name) != "exec" || !self.is_in_sandbox_apart() {
            return Err(Refusal::NotGranted(granted_as(name).into()).into());
        }
        if name == "exec" {
            // The host then fails the call if there is no sandbox after all.
            arguments.insert("host".into(), "sandbox".into());
            arguments.insert("elevated".into(), false.into());
        }
        Ok(())
    }
}

/// The host takes `file_path` for `filePath`.
pub(super) fn is_spelling_of(name: &str, known: &str) -> bool {
    let letters = name.bytes().filter(|byte| *byte != b'_');
    letters
        .map(|byte| byte.to_ascii_lowercase())
        .eq(known.bytes().map(|byte| byte.to_ascii_lowercase()))
}

fn optional<'a>(arguments: &'a Arguments, name: &'static str) -> Result<Option<&'a str>, Refusal> {
    let value = arguments.get(name).filter(|value| !value.is_null());
    value
        .map(|value| value.as_str().ok_or(Refusal::BadArgument(name)))
        .transpose()
}

pub(super) fn required<'a>(
    arguments: &'a Arguments,
    name: &'static str,
) -> Result<&'a str, Refusal> {
    optional(arguments, name)?.ok_or(Refusal::BadArgument(name))
}
