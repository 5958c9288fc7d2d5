//! A gateway's start and stop, and finding out whether the last one crashed.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::checkpoint::Flag;
use super::conversation::Party;
use super::crash::{Crash, Marker};
use super::render::Writer;
use super::{Continuity, Settings, Site, Surroundings, vault};
use crate::briefing::Briefing;
use crate::disk::{self, Access, FolderLock};
use crate::host::HostPaths;
use crate::turn::Context;
use crate::util::event_loop::{self, WouldBlock};

const CANNOT_TELL: &str = "cannot tell whether the gateway crashed";

#[derive(Default)]
pub(super) struct Life {
    /// Whether this process has looked for a crash.
    has_looked: AtomicBool,
    /// Whether the disk refused a step of `mark`, so that it must be tried again.
    is_behind: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    is_started: bool,
    marker: Option<Marker>,
    /// The marker that a crash left. It is the only evidence until the crash's record is on disk,
    /// and stands in for ours.
    dead: Option<Marker>,
    /// The crash that this process found.
    crash: Option<Crash>,
}

impl Continuity {
    /// The gateway has started, or reloaded the plugin. Returns what the operator would be told of
    /// the last one.
    pub fn start(
        &self,
        call: Context,
        settings: &Settings,
        around: &dyn Surroundings,
    ) -> Result<Briefing, WouldBlock> {
        let site = self.site(&call.config.places);
        let mut briefing = Briefing::default();
        if !self.is_lasting || call.dry_run {
            return Ok(briefing);
        }
        if !settings.enabled {
            self.indexes.close(&call.config.places.state, &[]);
            return Ok(briefing);
        }
        event_loop::may_block()?;
        let mut state = site.gateway.state.lock();
        let is_first = !std::mem::replace(&mut state.is_started, true);
        if is_first {
            self.log.info("Checking for context death");
            self.mark(&site, call, &mut state);
            self.log.info(match &state.crash {
                Some(crash) => {
                    format!(
                        "Context death detected: the gateway crashed after {}",
                        call.clock.show(crash.after)
                    )
                }
                None => "Clean startup - no context death".into(),
            });
        }
        let crash = state.crash.clone();
        drop(state);
        self.open_vaults(call, settings, around);
        self.sweep_if_due(&site, call, settings);
        briefing.sections.extend(crash.as_ref().map(|crash| {
            Writer {
                settings,
                clock: call.clock,
            }
            .crash(crash, &Party::Anyone, &[])
        }));
        if let Ok(vault) = vault::find(settings, &call.turn.workspace) {
            self.recovery(
                call,
                settings,
                &vault,
                Flag::of(&vault).as_ref(),
                crash.is_some(),
                &mut briefing,
            );
        }
        Ok(briefing)
    }

    /// The gateway in `places` is stopping cleanly or, with `None`, the whole process is.
    pub fn stop(&self, places: Option<&HostPaths>) {
        let sites: Vec<_> = places.map_or_else(
            || self.sites.lock().values().cloned().collect(),
            |places| vec![self.site(places)],
        );
        let warn = |error| {
            self.log
                .warn_once(format_args!("this stop will look like a crash: {error}"))
        };
        for site in sites {
            site.runs.lock().swept = None;
            let mut state = site.gateway.state.lock();
            let State {
                mut marker,
                mut dead,
                ..
            } = std::mem::take(&mut *state);
            Marker::remove(&mut marker).unwrap_or_else(warn);
            // If it is still there, the process's exit tries again, and a restart within the
            // process goes on with it.
            state.marker = marker;
            if dead.is_some() && self.save_crash(&site) {
                Marker::remove(&mut dead).unwrap_or_else(warn);
            }
            site.gateway.is_behind.store(false, Ordering::Release);
        }
        self.flush();
    }

    /// The latest crash. The host may run a turn before it says that it has started, so a process's
    /// first turn looks too.
    pub(super) fn find_crash(
        &self,
        site: &Site,
        call: Context,
    ) -> Result<Option<Arc<Crash>>, WouldBlock> {
        if !site.gateway.has_looked.load(Ordering::Acquire) {
            event_loop::may_block()?;
            let mut state = site.gateway.state.lock();
            if call.dry_run {
                let found = FolderLock::acquire(&site.folder)
                    .and_then(|lock| Marker::abandoned(site, &lock, call.clock.now));
                match disk::optional(found).map(Option::flatten) {
                    Ok(Some((_, unrecorded))) => return Ok(Some(Arc::new(unrecorded))),
                    Ok(None) => {}
                    Err(error) => self.log.warn_once(format_args!("{CANNOT_TELL}: {error}")),
                }
            } else {
                self.mark(site, call, &mut state);
            }
        }
        Ok(self.crash(site, call))
    }

    /// Takes up what the disk refused at the start. It goes with the end of a turn, so that nobody
    /// waits for it.
    pub(super) fn mark_if_behind(&self, site: &Site, call: Context) -> Result<(), WouldBlock> {
        if site.gateway.is_behind.load(Ordering::Acquire) && !call.dry_run {
            event_loop::may_block()?;
            self.mark(site, call, &mut site.gateway.state.lock());
        }
        Ok(())
    }

    fn mark(&self, site: &Site, call: Context, state: &mut State) {
        let marked = self.try_mark(site, call, state);
        if let Err(error) = &marked {
            let cost = if state.is_started {
                "for now, a crash of this gateway may not be noticed"
            } else {
                CANNOT_TELL
            };
            self.log.warn_once(format_args!("{cost}: {error}"));
        }
        site.gateway
            .is_behind
            .store(marked.is_err() || state.dead.is_some(), Ordering::Release);
        site.gateway.has_looked.store(true, Ordering::Release);
    }

    /// Turns an abandoned marker into a record and then, in a gateway, places our own. It goes on
    /// where it last failed.
    fn try_mark(&self, site: &Site, call: Context, state: &mut State) -> disk::Result<()> {
        if state.marker.is_some() {
            return Ok(());
        }
        if state.is_started {
            disk::create_folder(&site.folder, Access::OwnerOnly)?;
        }
        let Some(mut lock) = disk::optional(FolderLock::acquire(&site.folder))? else {
            return Ok(());
        };
        if let Some((marker, crash)) = Marker::abandoned(site, &lock, call.clock.now)? {
            self.crashes.update(&site.crash, |_| Some(crash.clone()));
            (state.dead, state.crash) = (Some(marker), Some(crash));
        }
        if state.dead.is_some() {
            // The shelf takes this same lock. The marker's own keeps anybody from finding the crash
            // again.
            drop(lock);
            if !self.save_crash(site) {
                return Ok(());
            }
            lock = FolderLock::acquire(&site.folder)?;
            Marker::remove(&mut state.dead)?;
        }
        if state.is_started {
            let taken = || disk::Error::invalid(&site.folder, "another gateway is using it");
            state.marker = Some(Marker::place(site, &lock)?.ok_or_else(taken)?);
        }
        Ok(())
    }

    /// Returns whether the record is now on disk.
    fn save_crash(&self, site: &Site) -> bool {
        self.crashes.flush();
        !self.crashes.is_unsaved(&site.crash)
    }

    fn open_vaults(&self, call: Context, settings: &Settings, around: &dyn Surroundings) {
        let agents = call
            .config
            .agent_ids()
            .into_iter()
            .map(|agent| call.config.workspace(&agent));
        let mut vaults: Vec<PathBuf> = Vec::new();
        // The first agent is the default one, whose workspace the host has just named.
        for workspace in [call.turn.workspace.clone()]
            .into_iter()
            .chain(agents.skip(1))
        {
            match vault::find(settings, &workspace) {
                Ok(vault) => vaults.extend((settings.max_results > 0).then_some(vault)),
                Err(why) => self.log.warn_once(why),
            }
        }
        self.indexes.close(&call.config.places.state, &vaults);
        for vault in vaults {
            self.index(call, &vault, around);
        }
    }

    /// Answers at once if nothing is left to write.
    pub fn settle(&self) -> Result<(), WouldBlock> {
        if !self.is_saved() {
            event_loop::may_block()?;
            self.flush();
        }
        Ok(())
    }
}
