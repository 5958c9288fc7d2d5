//! What every command works with: the engine, the host's config and the options that all share.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::report::{CommandReport, Failure, Printed};
use super::shell;
use super::terminal::{self, Page};
use crate::disk;
use crate::engine::{Engine, Request, Setup};
use crate::profiles::directory::Directory;
use crate::util::log::{EntryKind, Part};

/// What JavaScript knows and Rust does not.
pub struct RunningPackage {
    /// The folder of the package that is running.
    pub package: PathBuf,
    /// The addon that it loaded, which may be in a package of its own.
    pub addon: PathBuf,
    pub node: PathBuf,
}

/// What an operation of the page has, and a command has not.
pub struct InGateway {
    /// Reading it takes the environment, which only the JavaScript thread may do.
    pub setup: disk::Result<Arc<Setup>>,
    pub directory: Arc<LastDirectory>,
}

/// The directory that was read last, with the settings and the revision that it holds for.
pub type LastDirectory = Mutex<Option<(Arc<Setup>, String, Arc<Directory>)>>;

pub struct Invocation {
    pub engine: Arc<Engine>,
    pub gateway: Option<InGateway>,
    pub program: RunningPackage,
    pub agent: Option<String>,
    json: bool,
    /// The settings that are ignored, which may be why a result is not the expected one.
    bad_settings: Vec<String>,
}

impl Invocation {
    pub fn new(program: RunningPackage) -> Self {
        let engine = Engine::new(false);
        // Reading the config logs each bad setting. A command that needs the config reports a
        // failure to read it.
        let setup = engine.setup(None).ok();
        shell::choose_command_name(setup.as_ref().map(|it| &it.config), &program.package);
        let logged = engine.log.take();
        Self {
            bad_settings: logged.into_iter().map(|line| line.text).collect(),
            engine: Arc::new(engine),
            gateway: None,
            program,
            agent: None,
            json: false,
        }
    }

    pub fn in_gateway(engine: Arc<Engine>, program: RunningPackage, gateway: InGateway) -> Self {
        Self {
            engine,
            gateway: Some(gateway),
            program,
            agent: None,
            json: true,
            bad_settings: Vec::new(),
        }
    }

    pub fn with_options(self, agent: Option<String>, json: bool) -> Self {
        Self {
            agent: agent.map(|agent| agent.to_lowercase()),
            json,
            ..self
        }
    }

    pub fn prints_json(&self) -> bool {
        self.json
    }

    /// The host's config as it is on disk now.
    pub fn setup(&self) -> Result<Arc<Setup>, Failure> {
        Ok(self.read_setup()?)
    }

    pub fn read_setup(&self) -> disk::Result<Arc<Setup>> {
        match &self.gateway {
            Some(gateway) => gateway.setup.clone(),
            None => self.engine.setup(None),
        }
    }

    /// The agent named with `--agent`, or else all of them, the default one first.
    pub fn agents(&self, setup: &Setup) -> Result<Vec<String>, Failure> {
        let known = setup.config.agent_ids();
        match &self.agent {
            None => Ok(known),
            Some(agent) if known.contains(agent) => Ok(vec![agent.clone()]),
            Some(agent) => Err(Failure::Usage(format!(
                "there is no agent '{agent}'; there is: {}",
                known.join(", ")
            ))),
        }
    }

    /// The agent named with `--agent`, or else the default one.
    pub fn chosen_agent(&self, setup: &Setup) -> Result<String, Failure> {
        Ok(self.agents(setup)?.swap_remove(0))
    }

    /// A dry run of the operator's turn with `chosen_agent`.
    pub fn request(&self) -> Result<Request, Failure> {
        let setup = self.setup()?;
        let agent = self.chosen_agent(&setup)?;
        Ok(Request::operators_dry_run(setup, &agent))
    }

    /// For each of `agents`, a dry run of the operator's turn.
    pub fn requests(&self) -> Result<Vec<Request>, Failure> {
        let setup = self.setup()?;
        let request = |agent: String| Request::operators_dry_run(setup.clone(), &agent);
        Ok(self.agents(&setup)?.into_iter().map(request).collect())
    }

    /// The workspace of `chosen_agent`.
    pub fn workspace(&self, setup: &Setup) -> Result<PathBuf, Failure> {
        Ok(setup.config.workspace(&self.chosen_agent(setup)?))
    }

    /// What the index could not read since this was last asked, which may be why a profile was not
    /// found.
    pub fn profile_warnings(&self) -> Vec<String> {
        // There the lines are the gateway's to log.
        if self.gateway.is_some() {
            return Vec::new();
        }
        let entries = self.engine.log.take();
        entries
            .iter()
            .filter(|entry| entry.part == Part::Profiles && entry.kind != EntryKind::LeftOut)
            .map(|entry| entry.message().to_owned())
            .collect()
    }

    /// What to print for `result`, with a warning for each setting or profile that was passed over.
    pub fn finish(&self, result: Result<impl CommandReport, Failure>) -> Printed {
        let warnings = self
            .bad_settings
            .iter()
            .cloned()
            .chain(self.profile_warnings());
        let stderr = warnings.map(|line| format!("warning: {line}\n")).collect();
        self.print(result, stderr)
    }

    /// As `finish`, for a report that holds the doctor's findings, and so all that it would warn
    /// of.
    pub fn finish_without_warnings(&self, result: Result<impl CommandReport, Failure>) -> Printed {
        self.print(result, String::new())
    }

    fn print(&self, result: Result<impl CommandReport, Failure>, stderr: String) -> Printed {
        let report = match result {
            Ok(report) => report,
            Err(failure) => {
                let message = format!("{stderr}error: {failure}\n");
                return Printed::failed(&message, failure.exit_code());
            }
        };
        let stdout = if self.json {
            terminal::json(&report)
        } else {
            let mut page = Page::for_stdout();
            report.show(&mut page);
            page.into()
        };
        Printed {
            stdout,
            stderr,
            code: u8::from(!report.is_fine()),
        }
    }
}
