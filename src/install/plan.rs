//! A list of steps, and carrying it out: all of it or, after a failure or an interrupt, none.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::config_patch::Sections;
use super::interrupt::DeferredSignals;
use super::paths::own_folder;
use super::record::InstallRecord;
use super::rerouting::Rerouting;
use super::{InstallError, Package, files};
use crate::disk::{self, Access, FolderLock};
use crate::host::HostPaths;
use crate::host::command_line::target;
use crate::host::config_file::ConfigFile;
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
    pub(super) sections_before: Sections,
    pub(super) record_before: Option<InstallRecord>,
    /// The record while the steps run.
    pub(super) record_meanwhile: Option<InstallRecord>,
    pub(super) record_after: Option<InstallRecord>,
}

/// How far a plan has got.
#[derive(Default)]
struct StepsTaken {
    /// How many steps going back must undo.
    count: usize,
    notes: Vec<String>,
    /// What the host would not write.
    refused: Option<Rerouting>,
}

impl Plan {
    pub(super) fn new(places: &HostPaths, now: Timestamp) -> Result<Self, InstallError> {
        Ok(Self {
            changes: Vec::new(),
            notes: Vec::new(),
            backup: own_folder(places).join(now.strftime("backup-%Y%m%d-%H%M%S-%3f").to_string()),
            places: places.clone(),
            host: OpenClawCli::on_path(),
            steps: Vec::new(),
            staged: None,
            sections_before: Sections::read(&places.config_file)?,
            record_before: InstallRecord::read(places)?,
            record_meanwhile: None,
            record_after: None,
        })
    }

    pub fn has_host(&self) -> bool {
        self.host.is_some()
    }

    pub(super) fn add(&mut self, step: Step, change: impl Into<String>) {
        self.steps.push(step);
        self.changes.push(change.into());
    }

    pub(super) fn add_move(&mut self, from: &Path, to: &Path, change: String) {
        let step = Step::Move {
            from: from.to_owned(),
            to: to.to_owned(),
        };
        self.add(step, change);
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub(super) fn configure(&mut self, sections: Sections) {
        self.changes
            .extend(sections.changes.iter().map(ToString::to_string));
        self.steps.push(Step::Configure(sections));
    }

    /// `progress` is told of each slow step before it starts.
    pub fn carry_out(
        &mut self,
        lock: &FolderLock,
        progress: impl Fn(&str),
    ) -> Result<(), InstallError> {
        if self.steps.is_empty() {
            return Ok(());
        }
        let signals = DeferredSignals::new();
        let mut taken = StepsTaken::default();
        let result = self
            .prepare(lock)
            .and_then(|()| self.take_all(&mut taken, &signals, &progress));
        if let Err(cause) = result {
            progress("Going back…");
            let cause = Box::new(signals.check().err().unwrap_or(cause));
            return Err(match self.undo(taken.count, lock) {
                Ok(()) => InstallError::Undone(cause),
                Err(undo) => InstallError::Stuck {
                    cause,
                    undo: Box::new(undo),
                },
            });
        }
        if let Some(Rerouting { changes, notes }) = taken.refused {
            let unmade: Vec<_> = changes.iter().map(ToString::to_string).collect();
            self.changes.retain(|change| !unmade.contains(change));
            self.notes.retain(|note| !notes.contains(note));
        }
        self.notes.extend(taken.notes);
        InstallRecord::write(self.record_after.as_ref(), &self.places, lock)
    }

    /// Backs up the config, tries the package out and writes the record.
    fn prepare(&self, lock: &FolderLock) -> Result<(), InstallError> {
        let config_file = &self.places.config_file;
        disk::create_folder(&self.backup, Access::OwnerOnly)?;
        disk::optional(files::copy_file(
            config_file,
            &self.backup.join("openclaw.json"),
        ))?;
        for (number, file) in (1..).zip(ConfigFile::read(config_file)?.includes()) {
            let name = file.file_name().unwrap_or_default().display();
            files::copy_file(file, &self.backup.join(format!("include-{number}-{name}")))?;
        }
        if let Some((package, copy)) = &self.staged {
            package.stage(copy)?;
        }
        InstallRecord::write(self.record_meanwhile.as_ref(), &self.places, lock)
    }

    fn take_all(
        &self,
        taken: &mut StepsTaken,
        signals: &DeferredSignals,
        progress: impl Fn(&str),
    ) -> Result<(), InstallError> {
        for step in &self.steps {
            signals.check()?;
            let is_hosts = !matches!(step, Step::Move { .. } | Step::Swap(_));
            if is_hosts {
                progress("Waiting for openclaw…");
            }
            let result = self.take(step, signals);
            // The host may have written its config before it failed. A move that fails has not
            // happened.
            if is_hosts || result.is_ok() {
                taken.count += 1;
            }
            let Some(note) = result? else {
                continue;
            };
            taken.notes.push(note);
            if let Step::Reroute(rerouting) = step {
                taken.refused = Some(rerouting.clone());
            }
        }
        Ok(())
    }

    /// Returns a note on anything that it had to leave.
    fn take(&self, step: &Step, signals: &DeferredSignals) -> Result<Option<String>, InstallError> {
        match step {
            Step::Move { from, to } => files::relocate(from, to)?,
            Step::Swap(spare) => files::swap(spare, &target(&self.places))?,
            Step::Configure(sections) => return self.save(sections),
            Step::Link => return self.link(),
            Step::Unlink => return self.unlink(),
            Step::Reroute(change) => return change.make(&self.places.config_file, self.host()?),
            Step::Reindex(agents) => return self.reindex(agents, signals),
        }
        Ok(None)
    }

    fn save(&self, sections: &Sections) -> Result<Option<String>, InstallError> {
        let is_whole = sections.save(&self.places.config_file, self.host()?)?;
        let note = "OpenClaw refuses to halve its config, \
                    so the entries under hooks.internal stay after all.";
        Ok((!is_whole).then(|| note.to_owned()))
    }

    fn link(&self) -> Result<Option<String>, InstallError> {
        let Err(error) = self.host()?.link(&target(&self.places)) else {
            return Ok(None);
        };
        match error.saying(&[SAYS_LINK_SAVED]) {
            Some(said) => Ok(Some(format!(
                "The running gateway cannot load the plugin before its restart:\n{said}"
            ))),
            None => Err(error.into()),
        }
    }

    /// The host refuses where `plugins` is an `$include`, or where it has lost its record. Neither
    /// should trap the user.
    fn unlink(&self) -> Result<Option<String>, InstallError> {
        let note = "OpenClaw may keep a record of the plugin, though it no longer loads it.";
        let error = self.host()?.unlink().err();
        Ok(error.map(|error| format!("{note} {error}")))
    }

    fn reindex(
        &self,
        agents: &[String],
        signals: &DeferredSignals,
    ) -> Result<Option<String>, InstallError> {
        let host = self.host()?;
        let mut failures = Vec::new();
        for agent in agents {
            if let Err(error) = signals.check().and_then(|()| Ok(host.reindex(agent)?)) {
                failures.push(format!(
                    "memory_search may be paused until you run \
                     `openclaw memory index --agent {agent}`: {error}"
                ));
            }
        }
        Ok((!failures.is_empty()).then(|| failures.join("\n  ")))
    }

    /// Stops at the first failure, because a config that still names a folder needs that folder.
    fn undo(&self, steps: usize, lock: &FolderLock) -> Result<(), InstallError> {
        let mut sections = self.sections_before.clone();
        let mut record = self.record_before.clone();
        for step in self.steps[..steps].iter().rev() {
            match step {
                Step::Move { from, to } => files::relocate(to, from)?,
                Step::Swap(spare) => files::swap(spare, &target(&self.places))?,
                Step::Link => {
                    let moved = self
                        .record_meanwhile
                        .iter()
                        .flat_map(|record| &record.moved);
                    for moved in moved.filter(|moved| moved.to.starts_with(&self.backup)) {
                        moved.keep_loading(&mut sections);
                    }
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
        InstallRecord::write(record.as_ref(), &self.places, lock)?;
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

    pub(super) fn host(&self) -> Result<&OpenClawCli, InstallError> {
        let cause = "`openclaw` is not on the PATH, and only it may change its config";
        self.host
            .as_ref()
            .ok_or_else(|| InstallError::Refused(cause.to_owned()))
    }
}
