//! The host's config and each part's settings, parsed once for each version of that config.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use crate::host::config_file::ConfigFile;
use crate::host::{Config, HostPaths};
use crate::settings::Problem;
use crate::util::caches::Caches;
use crate::util::log::{Log, Part};
use crate::{continuity, disk, guard, intents, profiles};

/// The hooks and the plugin can each hold another version while the host reloads.
const MAX_VERSIONS: usize = 4;

pub struct Setup {
    pub config: Config,
    pub profiles: profiles::Settings,
    pub continuity: continuity::Settings,
    pub intents: intents::Settings,
    pub guard: guard::Settings,
}

impl Setup {
    fn new(json: Value, places: HostPaths, log: &Log) -> Self {
        let config = Config::new(json, places);
        let setup = Self {
            profiles: profiles::Settings::read(&config),
            continuity: continuity::Settings::read(&config),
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
            (Part::Continuity, &self.continuity.problems),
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
    from_file: Mutex<Option<(ConfigFile, Arc<Setup>)>>,
}

impl Setups {
    /// For the config that the host gave as JSON or, without that, the one in its file.
    /// Call it on the JavaScript thread, which is the one that may change the environment.
    pub fn get(&self, json: Option<&str>, log: &Log) -> disk::Result<Arc<Setup>> {
        let places = HostPaths::current();
        let Some(json) = json else {
            return self.read_file(places, log);
        };
        let mut given = self.given.lock();
        if let Some(setup) = given.find(|(text, known)| text == json && *known == places) {
            return Ok(setup);
        }
        let parsed = serde_json::from_str(json)
            .map_err(|error| disk::Error::invalid(&places.config_file, error))?;
        Ok(given.insert(
            (json.to_owned(), places.clone()),
            Setup::new(parsed, places, log),
        ))
    }

    fn read_file(&self, places: HostPaths, log: &Log) -> disk::Result<Arc<Setup>> {
        let mut held = self.from_file.lock();
        match &*held {
            Some((file, setup))
                if setup.config.places == places && file.is_current(&places.config_file) =>
            {
                Ok(setup.clone())
            }
            _ => {
                let mut file = ConfigFile::read(&places.config_file)?;
                let setup = Arc::new(Setup::new(file.json.take(), places, log));
                Ok(held.insert((file, setup)).1.clone())
            }
        }
    }
}
