//! A list of steps, and carrying it out: all of it or, after a failure or an interrupt, none.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;

use super::config_patch::Sections;
use super::record::Record;
use super::sessions::Rerouting;
use super::{Error, Package, Result, files, interrupt, own_folder, target};
use crate::disk::{self, Access, FolderLock};
use crate::host::HostPaths;
use crate::host::openclaw_cli::{OpenClawCli, SAYS_LINK_SAVED};

pub(super) enum Step {
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    /// Exchanges this folder of the backups with the installed one.
    Swap(PathBuf),
    Configure(Sections),
    Link,
    Unlink,
    Reroute(Rerouting),
    /// For these agents. It comes last and cannot fail, so it is never undone.
    Reindex(Vec<String>),
}

pub struct Plan {
    /// Each change, in words.
    pub changes: Vec<String>,
    /// What is left as it is, or needs saying.
    pub notes: Vec<String>,
    /// This run's own folder, for the old config and for whatever is moved away.
    pub backup: PathBuf,
    pub(super) places: HostPaths,
    pub(super) host: Option<OpenClawCli>,
    pub(super) steps: Vec<Step>,
    /// The package, and where it waits for its step.
    pub(super) staged: Option<(Package, PathBuf)>,
    /// The config and the record as they were.
    pub(super) before: (Sections, Option<Record>),
    /// The record while the steps run, and once they have.
    pub(super) records: [Option<Record>; 2],
}

impl Plan {
    pub(super) fn new(places: &HostPaths, now: Timestamp) -> Result<Self> {
        Ok(Self {
            changes: Vec::new(),
            notes: Vec::new(),
            backup: own_folder(places).join(now.strftime("backup-%Y%m%d-%H%M%S-%3f").to_string()),
            places: places.clone(),
            host: OpenClawCli::on_path(),
            steps: Vec::new(),
            staged: None,
            before: (Sections::read(&places.config_file)?, Record::read(places)?),
            records: [None, None],
        })
    }

    pub fn has_host(&self) -> bool {
        self.host.is_some()
    }

    pub(super) fn add(&mut self, step: Step, change: impl Into<String>) {
        self.steps.push(step);
        self.changes.push(change.into());
    }

    pub(super) fn configure(&mut self, sections: Sections) {
        self.changes
            .extend(sections.changes.iter().map(ToString::to_string));
        self.steps.push(Step::Configure(sections));
    }

    /// `progress` is told of each slow step before it starts.
    pub fn carry_out(&mut self, lock: &FolderLock, progress: impl Fn(&str)) -> Result<()> {
        if self.steps.is_empty() {
            return Ok(());
        }
        let interrupt = interrupt::Guard::new();
        let mut to_undo = 0;
        let mut notes = Vec::new();
        let mut refused = None;
        let mut run = || {
            self.prepare(lock)?;
            for step in &self.steps {
                interrupt.check()?;
                let is_hosts = !matches!(step, Step::Move { .. } | Step::Swap(_));
                if is_hosts {
                    progress("Waiting for openclaw…");
                }
                // The host may have written its config before it failed. A move that fails has not
                // happened.
                to_undo += usize::from(is_hosts);
                let note = self.take(step, &interrupt)?;
                if let (Step::Reroute(rerouting), Some(_)) = (step, &note) {
                    refused = Some(rerouting.clone());
                }
                notes.extend(note);
                to_undo += usize::from(!is_hosts);
            }
            Ok(())
        };
        if let Err(cause) = run() {
            progress("Going back…");
            let cause = Box::new(interrupt.check().err().unwrap_or(cause));
            return Err(match self.undo(to_undo, lock) {
                Ok(()) => Error::Undone(cause),
                Err(undo) => Error::Stuck {
                    cause,
                    undo: Box::new(undo),
                },
            });
        }
        if let Some(Rerouting { changes, notes }) = refused {
            let unmade: Vec<_> = changes.iter().map(ToString::to_string).collect();
            self.changes.retain(|change| !unmade.contains(change));
            self.notes.retain(|note| !notes.contains(note));
        }
        self.notes.extend(notes);
        Record::write(self.records[1].as_ref(), &self.places, lock)
    }

    fn prepare(&self, lock: &FolderLock) -> Result<()> {
        disk::create_folder(&self.backup, Access::OwnerOnly)?;
        disk::optional(files::copy_file(
            &self.places.config_file,
            &self.backup.join("openclaw.json"),
        ))?;
        for (number, file) in crate::host::config_file::ConfigFile::read(&self.places.config_file)?
            .includes()
            .enumerate()
        {
            let name = format!(
                "include-{}-{}",
                number + 1,
                file.file_name().unwrap_or_default().display()
            );
            files::copy_file(file, &self.backup.join(name))?;
        }
        if let Some((package, copy)) = &self.staged {
            package.stage(copy)?;
        }
        Record::write(self.records[0].as_ref(), &self.places, lock)
    }

    /// Returns a note on anything that it had to leave.
    fn take(&self, step: &Step, interrupt: &interrupt::Guard) -> Result<Option<String>> {
        match step {
            Step::Move { from, to } => files::relocate(from, to)?,
            Step::Swap(spare) => files::swap(spare, &target(&self.places))?,
            Step::Configure(sections)
                if sections.save(&self.places.config_file, self.host()?)? => {}
            Step::Configure(_) => {
                let note = "OpenClaw refuses to halve its config, so the entries under hooks.internal stay after all.";
                return Ok(Some(note.to_owned()));
            }
            Step::Link => {
                if let Err(error) = self.host()?.link(&target(&self.places)) {
                    let Some(said) = error.saying(&[SAYS_LINK_SAVED]) else {
                        return Err(error.into());
                    };
                    return Ok(Some(format!(
                        "The running gateway cannot load the plugin before its restart:\n{said}"
                    )));
                }
            }
            // The host refuses where `plugins` is an `$include`, or where it has lost its record.
            // Neither should trap the user.
            Step::Unlink => {
                let note = |error| {
                    format!(
                        "OpenClaw may keep a record of the plugin, though it no longer loads it. {error}"
                    )
                };
                return Ok(self.host()?.unlink().err().map(note));
            }
            Step::Reroute(rerouting) => {
                return rerouting.make(&self.places.config_file, self.host()?);
            }
            Step::Reindex(agents) => {
                let host = self.host()?;
                let failures = agents.iter().filter_map(|agent| {
                    let error = interrupt
                        .check()
                        .and_then(|()| Ok(host.reindex(agent)?))
                        .err()?;
                    Some(format!(
                        "memory_search may be paused until you run \
                         `openclaw memory index --agent {agent}`: {error}"
                    ))
                });
                return Ok(failures.reduce(|all, note| format!("{all}\n  {note}")));
            }
        }
        Ok(None)
    }

    /// Stops at the first failure, because a config that still names a folder needs that folder.
    fn undo(&self, steps: usize, lock: &FolderLock) -> Result<()> {
        let (mut sections, mut record) = self.before.clone();
        for step in self.steps[..steps].iter().rev() {
            match step {
                Step::Move { from, to } => files::relocate(to, from)?,
                Step::Swap(spare) => files::swap(spare, &target(&self.places))?,
                Step::Link => {
                    let moved = self.records[0].iter().flat_map(|record| &record.moved);
                    moved
                        .filter(|moved| moved.to.starts_with(&self.backup))
                        .for_each(|moved| moved.keep_loading(&mut sections));
                }
                Step::Configure(_) | Step::Unlink => {
                    sections.save(&self.places.config_file, self.host()?)?;
                }
                Step::Reroute(rerouting) => {
                    rerouting.take_back(&self.places.config_file, self.host()?)?;
                }
                Step::Reindex(_) => {}
            }
            if let (Step::Unlink, Some(record)) = (step, &mut record) {
                record.linked = false;
            }
        }
        Record::write(record.as_ref(), &self.places, lock)?;
        // Only copies are left. The host drops a config's comments when it writes, so then the old
        // config is kept.
        let unchanged = fs::read(self.backup.join("openclaw.json")).ok()
            == fs::read(&self.places.config_file).ok();
        let spare = if unchanged {
            Some(&self.backup)
        } else {
            self.staged.as_ref().map(|(_, copy)| copy)
        };
        let _ = spare.map(fs::remove_dir_all);
        Ok(())
    }

    pub(super) fn host(&self) -> Result<&OpenClawCli> {
        let cause = "`openclaw` is not on the PATH, and only it may change its config";
        self.host
            .as_ref()
            .ok_or_else(|| Error::Refused(cause.to_owned()))
    }
}
