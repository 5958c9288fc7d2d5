//! The settings under `plugins.entries.intent-context.config`.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use foldhash::HashMap;
use jiff::SignedDuration;
use jiff::tz::TimeZone;
use serde_json::Value;

use super::chat_ids::ChatIds;
use super::ids::serial;
use crate::disk;
use crate::host::{Config, PLUGIN_SETTINGS};
use crate::settings::{ALL, Circles, Members, Problem, SettingsReader};
use crate::turn::Audience;
use crate::util::json::id_text;

const HOUR: usize = 3_600_000;
const TEN_YEARS: usize = 87_600 * HOUR;

#[derive(Debug)]
pub struct Settings {
    pub folder: PathBuf,
    /// `None` where the setting is absent, so that each agent acts for its own id.
    agents: Option<HashMap<String, AgentSettings>>,
    /// Each type and what it means. Without any, every type is accepted.
    pub trigger_types: Vec<(String, String)>,
    pub interval: SignedDuration,
    pub send_timeout: SignedDuration,
    pub window: SignedDuration,
    pub retention: SignedDuration,
    pub max_chars: usize,
    /// How often one repeating intent may fire.
    pub max_an_hour: usize,
    /// The host's `agents.defaults.userTimezone`.
    zone_name: Option<String>,
    pub program: Option<PathBuf>,
    pub fallback_channel: Option<String>,
    pub problems: Vec<Problem>,
    pub(super) serial: u64,
}

/// What one agent is told. Names are in lower case.
#[derive(Clone, Debug, Default)]
pub struct AgentSettings {
    pub watches: Vec<String>,
    pub acts_for: Vec<String>,
    /// The agents whose activity it is shown.
    pub ambient: NameFilter,
    /// Who may use intents besides the operator, as `origin` names them.
    audiences: NameFilter,
}

#[derive(Clone, Debug)]
pub enum NameFilter {
    All,
    Only(Vec<String>),
}

impl Default for NameFilter {
    fn default() -> Self {
        Self::Only(Vec::new())
    }
}

impl Settings {
    pub fn read(config: &Config) -> Self {
        let settings = config.plugin_settings();
        let span = |key, default, range: RangeInclusive<usize>| {
            SignedDuration::from_millis(settings.number(key, default, range) as i64)
        };
        let mut agent_problems = Vec::new();
        let agents = settings
            .read(
                "agents",
                "an object with an entry for each agent",
                Value::as_object,
            )
            .map(|agents| read_agents(config, agents.keys(), &mut agent_problems));
        let trigger_types = settings.read(
            "triggerTypes",
            "an object of types and their descriptions",
            trigger_types,
        );
        let folder = match settings.text("intentsDir") {
            Some(path) => config.places.resolve(path),
            None => config.places.state.join("intents"),
        };
        let channel = |value: &Value| {
            let channel = value.as_str()?.trim().to_lowercase();
            config.has_channel(&channel).then_some(channel)
        };
        Self {
            folder,
            agents,
            trigger_types: trigger_types.unwrap_or_default(),
            interval: span("notifyExecutorIntervalMs", 60_000, 10..=24 * 24 * HOUR),
            send_timeout: span("notifyTimeoutMs", 60_000, 10..=HOUR),
            window: span("recentActivityWindowMs", 6 * HOUR, 0..=TEN_YEARS),
            retention: span("logRetentionMs", 48 * HOUR, 1..=TEN_YEARS),
            max_chars: settings.number("maxContextChars", 6_000, 0..=1_000_000),
            max_an_hour: settings.number("maxMessagesPerHour", 20, 1..=1_000),
            zone_name: id_text(&config.json["agents"]["defaults"]["userTimezone"]).map(Into::into),
            program: settings.read("openclawBin", "a program that exists", |value| {
                program(config, value.as_str()?)
            }),
            fallback_channel: settings.read(
                "fallbackNotifyChannel",
                "a channel that the host has",
                channel,
            ),
            problems: [settings.problems(), agent_problems].concat(),
            serial: serial(),
        }
    }

    /// The zone of anybody whose profile names none. It may read a file.
    pub fn zone(&self) -> Option<TimeZone> {
        TimeZone::get(self.zone_name.as_ref()?).ok()
    }

    /// `None` for an agent that `agents` leaves out.
    pub fn agent(&self, id: &str) -> Option<Cow<'_, AgentSettings>> {
        match &self.agents {
            Some(agents) => agents.get(id).map(Cow::Borrowed),
            None => Some(Cow::Owned(AgentSettings {
                acts_for: vec![id.to_owned()],
                ..AgentSettings::default()
            })),
        }
    }

    /// Whether some agent is shown the tasks for `name`.
    pub fn has_actor(&self, name: &str, config: &Config) -> bool {
        match &self.agents {
            Some(agents) => agents
                .values()
                .any(|agent| agent.acts_for.iter().any(|own| own == name)),
            None => config.agent_ids().iter().any(|id| id == name),
        }
    }

    /// The agents that watch for `kind`, sorted.
    pub fn watchers(&self, kind: &str) -> Vec<&str> {
        let watching = self
            .agents
            .iter()
            .flatten()
            .filter(|(_, agent)| agent.watches.iter().any(|own| own == kind));
        let mut ids: Vec<_> = watching.map(|(id, _)| id.as_str()).collect();
        ids.sort_unstable();
        ids
    }

    pub fn watched_types(&self) -> impl Iterator<Item = &String> {
        self.agents
            .iter()
            .flatten()
            .flat_map(|(_, agent)| &agent.watches)
    }
}

impl AgentSettings {
    fn read(id: &str, settings: &SettingsReader, circles: &Circles) -> Self {
        let chats = |value: &Value| chats(value, circles);
        let filter = |key, expected, list: &dyn Fn(&Value) -> Option<Vec<String>>| {
            let read = |value: &Value| {
                if value == ALL {
                    Some(NameFilter::All)
                } else {
                    list(value).map(NameFilter::Only)
                }
            };
            settings.read(key, expected, read).unwrap_or_default()
        };
        Self {
            watches: settings
                .read("watchedTriggerTypes", "a list of trigger types", names)
                .unwrap_or_default(),
            acts_for: settings
                .read("actorFor", "a list of names", names)
                .unwrap_or_else(|| vec![id.trim().to_lowercase()]),
            ambient: filter("ambientScope", "\"all\" or a list of agent ids", &names),
            audiences: filter(
                "audiences",
                "\"all\" or a list of channel:id and circles",
                &chats,
            ),
        }
    }

    /// Whether `audiences` has `chat`, under any of its ids.
    pub fn admits(&self, chat: &ChatIds) -> bool {
        match &self.audiences {
            NameFilter::All => true,
            NameFilter::Only(chats) => chat.names().any(|name| chats.contains(&name)),
        }
    }
}

fn read_agents<'a>(
    config: &Config,
    ids: impl Iterator<Item = &'a String>,
    problems: &mut Vec<Problem>,
) -> HashMap<String, AgentSettings> {
    let mut agents = HashMap::default();
    for id in ids {
        let path = [&PLUGIN_SETTINGS[..], &["agents", id]].concat();
        let settings = SettingsReader::at(&config.json, &path);
        let agent = AgentSettings::read(id, &settings, &config.sharing.circles);
        problems.extend(settings.problems());
        agents.insert(id.trim().to_lowercase(), agent);
    }
    agents
}

fn trigger_types(value: &Value) -> Option<Vec<(String, String)>> {
    let mut types = Vec::new();
    for (name, meaning) in value.as_object()? {
        types.push((name.trim().to_lowercase(), meaning.as_str()?.to_owned()));
    }
    Some(types)
}

/// A list of names, in lower case and each once.
fn names(value: &Value) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for item in value.as_array()? {
        names.push(id_text(item)?.to_lowercase());
    }
    names.sort_unstable();
    names.dedup();
    Some(names)
}

/// A list of ids and circles, as the `origin` of each person and room in it.
fn chats(value: &Value, circles: &Circles) -> Option<Vec<String>> {
    let mut members = Members::default();
    for entry in value.as_array()? {
        members.extend([circles.expand(entry.as_str()?).ok()?]);
    }
    let people = members.people.into_iter().map(Audience::Person);
    let rooms = members.rooms.into_iter().map(Some).map(Audience::Room);
    let chats = people.chain(rooms);
    Some(chats.filter_map(|chat| origin(&chat)).collect())
}

/// How records name an audience other than the operator.
pub fn origin(audience: &Audience) -> Option<String> {
    match audience {
        Audience::Operator => None,
        Audience::Person(person) => Some(person.to_string()),
        Audience::Room(Some(room)) => Some(format!("room {room}")),
        Audience::Room(None) | Audience::Unknown(_) => Some("an unknown chat".to_owned()),
    }
}

/// A path, or a bare name on `PATH`.
fn program(config: &Config, name: &str) -> Option<PathBuf> {
    let name = name.trim();
    if name.contains(std::path::is_separator) {
        return Some(config.places.resolve(name)).filter(|path| path.is_file());
    }
    disk::program(name)
}
