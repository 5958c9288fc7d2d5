//! A gateway's start and stop, and finding out whether the last one crashed.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::checkpoint::Flag;
use super::conversation::Party;
use super::crash::{Crash, Marker};
use super::sections::Writer;
use super::{Continuity, Settings, Site, Surroundings, vault};
use crate::briefing::Briefing;
use crate::call::Call;
use crate::config::Places;
use crate::disk::{self, Access, FolderLock, Pace, Slow};

#[derive(Default)]
pub(super) struct Life {
    /// Whether this process has looked for a crash.
    has_looked: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    is_started: bool,
    marker: Option<Marker>,
    /// The crash that this process found.
    crash: Option<Crash>,
}

impl Continuity {
    /// The gateway has started, or reloaded the plugin. Returns what the operator would be told of the last one.
    pub fn start(&self, call: Call, settings: &Settings, around: &dyn Surroundings) -> Result<Briefing, Slow> {
        let (site, mut briefing) = (self.site(&call.config.places), Briefing::default());
        if !self.is_lasting || call.dry_run {
            return Ok(briefing);
        }
        if !settings.enabled {
            self.indexes.close(&call.config.places.state, &[]);
            return Ok(briefing);
        }
        call.pace.may_wait()?;
        let mut state = site.gateway.state.lock();
        let is_first = !std::mem::replace(&mut state.is_started, true);
        if is_first {
            self.log.info("Checking for context death");
            if let Err(error) = self.mark(&site, call, &mut state) {
                self.log.warn_once(format_args!("a crash of this gateway will not be noticed: {error}"));
            }
            site.gateway.has_looked.store(true, Ordering::Release);
            self.log.info(match &state.crash {
                Some(crash) => {
                    format!("Context death detected: the gateway crashed after {}", call.clock.show(crash.after))
                }
                None => "Clean startup - no context death".into(),
            });
        }
        let crash = state.crash.clone();
        drop(state);
        self.open_vaults(call, settings, around);
        self.sweep_if_due(&site, call, settings);
        briefing.sections.extend(
            crash.as_ref().map(|crash| Writer { settings, clock: call.clock }.crash(crash, &Party::Anyone, &[])),
        );
        if let Ok(vault) = vault::find(settings, &call.turn.workspace) {
            self.recovery(call, settings, &vault, Flag::of(&vault).as_ref(), crash.is_some(), &mut briefing);
        }
        Ok(briefing)
    }

    /// The gateway in `places` is stopping cleanly or, with `None`, the whole process is.
    pub fn stop(&self, places: Option<&Places>) {
        let sites: Vec<_> =
            places.map_or_else(|| self.sites.lock().values().cloned().collect(), |places| vec![self.site(places)]);
        for site in sites {
            site.runs.lock().swept = None;
            let marker = std::mem::take(&mut *site.gateway.state.lock()).marker;
            if let Some(Err(error)) = marker.map(Marker::remove) {
                self.log.warn_once(format_args!("this stop will look like a crash: {error}"));
            }
        }
        self.flush();
    }

    /// The latest crash. The host may run a turn before it says that it has started, so a process's first turn looks too.
    pub(super) fn find_crash(&self, site: &Site, call: Call) -> Result<Option<Arc<Crash>>, Slow> {
        if !site.gateway.has_looked.load(Ordering::Acquire) {
            call.pace.may_wait()?;
            let mut state = site.gateway.state.lock();
            let found = disk::optional(FolderLock::acquire(&site.folder)).and_then(|lock| match lock {
                Some(lock) if call.dry_run => Ok(Marker::abandoned(site, &lock, call.clock.now)?.map(|found| found.1)),
                Some(lock) => self.record_crash(site, lock, call, &mut state).map(|_| None),
                None => Ok(None),
            });
            match found {
                Ok(Some(unrecorded)) => return Ok(Some(Arc::new(unrecorded))),
                Ok(None) => {}
                Err(error) => self.log.warn_once(format_args!("cannot tell whether the gateway crashed: {error}")),
            }
            site.gateway.has_looked.fetch_or(!call.dry_run, Ordering::Release);
        }
        Ok(self.crash(site, call))
    }

    fn mark(&self, site: &Site, call: Call, state: &mut State) -> disk::Result<()> {
        disk::create_folder(&site.folder, Access::OwnerOnly)?;
        let lock = self.record_crash(site, FolderLock::acquire(&site.folder)?, call, state)?;
        state.marker = Marker::place(site, &lock)?;
        let taken = || disk::Error::invalid(&site.folder, "another gateway is using it");
        state.marker.as_ref().map(drop).ok_or_else(taken)
    }

    /// Turns an abandoned marker into a record. The record comes first, so that a crash just now loses nothing.
    fn record_crash(&self, site: &Site, lock: FolderLock, call: Call, state: &mut State) -> disk::Result<FolderLock> {
        let Some((marker, crash)) = Marker::abandoned(site, &lock, call.clock.now)? else { return Ok(lock) };
        // The shelf takes this same lock. The marker's own keeps other processes from finding the crash again.
        drop(lock);
        self.crashes.update(&site.crash, |_| Some(crash.clone()));
        self.crashes.flush();
        state.crash = Some(crash);
        let lock = FolderLock::acquire(&site.folder)?;
        marker.remove().map(|()| lock)
    }

    fn open_vaults(&self, call: Call, settings: &Settings, around: &dyn Surroundings) {
        let agents = call.config.agent_ids().into_iter().map(|agent| call.config.workspace(&agent));
        let mut vaults: Vec<PathBuf> = Vec::new();
        // The first agent is the default one, whose workspace the host has just named.
        for workspace in [call.turn.workspace.clone()].into_iter().chain(agents.skip(1)) {
            match vault::find(settings, &workspace) {
                Ok(vault) => vaults.extend((settings.max_results > 0).then_some(vault)),
                Err(why) => self.log.warn_once(why),
            }
        }
        self.indexes.close(&call.config.places.state, &vaults);
        for vault in vaults {
            self.indexes.get(&call.config.places.state, &vault, around.profile_paths(), &self.log);
        }
    }

    /// Answers at once if nothing is left to write.
    pub fn settle(&self, pace: Pace) -> Result<(), Slow> {
        if !self.is_saved() {
            pace.may_wait()?;
            self.flush();
        }
        Ok(())
    }
}
