//! The host's config and each part's settings, parsed once for each version of that config.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use crate::host::config_file::ConfigFile;
use crate::host::{Config, HostPaths, Observed};
use crate::settings::Problem;
use crate::util::caches::Caches;
use crate::util::command_name;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::log::{Log, Part};
use crate::{continuity, disk, guard, intents, profiles, recall, vault};

/// The hooks and the plugin can each hold another version while the host reloads.
const MAX_VERSIONS: usize = 4;

pub struct Setup {
    pub config: Config,
    pub profiles: profiles::Settings,
    pub vault: vault::Settings,
    pub recall: recall::Settings,
    pub continuity: continuity::Settings,
    /// Those three share one entry of the config, and so its problems.
    clawvault_problems: Vec<Problem>,
    pub intents: intents::Settings,
    pub guard: guard::Settings,
}

impl Setup {
    fn new(json: Value, places: HostPaths, observed: Arc<Observed>, log: &Log) -> Self {
        let config = Config {
            observed,
            ..Config::new(json, places)
        };
        command_name::set_by_config(config.own_command());
        if let Some(doubt) = config.household.doubt_of_owner() {
            log.warn_once(doubt);
        }
        let clawvault = config.hook_settings(Part::Continuity);
        let vault = vault::Settings::read(&clawvault, &config.places);
        let setup = Self {
            profiles: profiles::Settings::read(&config),
            recall: recall::Settings::read(&clawvault, &vault, &config),
            continuity: continuity::Settings::read(&clawvault, &vault),
            clawvault_problems: clawvault.problems(),
            vault,
            intents: intents::Settings::read(&config),
            guard: guard::Settings::read(&config),
            config,
        };
        setup
            .problems()
            .for_each(|(part, problem)| log.of(part).warn_once(problem));
        setup
    }

    /// Each setting that has a bad value.
    pub fn problems(&self) -> impl Iterator<Item = (Part, &Problem)> {
        let parts = [
            (Part::Core, &self.config.sharing.problems),
            (Part::Guard, &self.guard.problems),
            (Part::Profiles, &self.profiles.problems),
            (Part::Continuity, &self.clawvault_problems),
            (Part::Continuity, &self.recall.problems),
            (Part::Intents, &self.intents.problems),
        ];
        parts
            .into_iter()
            .flat_map(|(part, problems)| problems.iter().map(move |problem| (part, problem)))
    }
}

#[derive(Default)]
pub struct Setups {
    given: Mutex<Caches<(String, HostPaths), Setup, MAX_VERSIONS>>,
    from_file: Mutex<Option<LastRead>>,
    observed: Arc<Observed>,
}

/// The host's config file as it was last read.
struct LastRead {
    places: HostPaths,
    file: disk::Result<ConfigFile>,
    /// Made when it is first asked for, because that reads the environment.
    setup: Option<Arc<Setup>>,
}

impl Setups {
    /// For the config that the host gave as JSON or, without that, the one in its file, which it
    /// may wait for. Call it on the JavaScript thread, which may be changing the environment.
    pub fn get(&self, json: Option<&str>, log: &Log) -> disk::Result<Arc<Setup>> {
        let places = HostPaths::current();
        let Some(json) = json else {
            event_loop::never(|| self.read_file(&places));
            return self.last_read(log);
        };
        let mut given = self.given.lock();
        if let Some(setup) = given.find(|(text, known)| text == json && *known == places) {
            return Ok(setup);
        }
        let parsed = serde_json::from_str(json)
            .map_err(|error| disk::Error::invalid(&places.config_file, error))?;
        Ok(given.insert(
            (json.to_owned(), places.clone()),
            Setup::new(parsed, places, self.observed(), log),
        ))
    }

    pub fn observed(&self) -> Arc<Observed> {
        self.observed.clone()
    }

    /// Reads the config file if it has changed. Any thread may call it.
    pub fn read_file(&self, places: &HostPaths) -> Result<(), WouldBlock> {
        let is_current = |last: &LastRead| {
            let file = last.file.as_ref();
            last.places == *places && file.is_ok_and(|file| file.is_current(&places.config_file))
        };
        if self.from_file.lock().as_ref().is_some_and(is_current) {
            return Ok(());
        }
        event_loop::may_block()?;
        let file = ConfigFile::read_as_written(&places.config_file);
        *self.from_file.lock() = Some(LastRead {
            places: places.clone(),
            file,
            setup: None,
        });
        Ok(())
    }

    /// As `get`, for the file as `read_file` last found it. It does no I/O.
    pub fn last_read(&self, log: &Log) -> disk::Result<Arc<Setup>> {
        let mut last = self.from_file.lock();
        let LastRead {
            places,
            file,
            setup,
        } = last.as_mut().expect("`read_file` comes first");
        let file = file.as_mut().map_err(|error| error.clone())?;
        let setup = setup.get_or_insert_with(|| {
            file.fill_in_variables();
            Arc::new(Setup::new(
                file.json.take(),
                places.clone(),
                self.observed(),
                log,
            ))
        });
        Ok(setup.clone())
    }
}
