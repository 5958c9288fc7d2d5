//! The settings under `hooks.internal.entries.profile-injector`.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use crate::disk;
use crate::host::Config;
use crate::identity::Kind;
use crate::settings::Problem;
use crate::util::log::Part;

const INSIDE: &str = "a path inside the workspace";

#[derive(Clone, Debug)]
pub struct Settings {
    pub enabled: bool,
    pub create_on_miss: bool,
    pub auto_roster: bool,
    contacts: WorkspacePath,
    groups: WorkspacePath,
    contact_template: WorkspacePath,
    channel_template: WorkspacePath,
    pub index: IndexSettings,
    pub members: Option<MemberLimits>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexSettings {
    pub enabled: bool,
    pub ttl: Duration,
    pub max_files: usize,
    pub threads: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct MemberLimits {
    pub max_contacts: usize,
    pub max_lines: Option<usize>,
    pub max_chars: usize,
}

/// A file or folder in each agent's workspace.
#[derive(Clone, Debug)]
pub struct WorkspacePath {
    /// What is set, and the problem to report for a workspace that it is not in.
    pub chosen: Option<(PathBuf, Problem)>,
    default: &'static str,
}

impl Default for IndexSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            ttl: Duration::from_secs(60),
            max_files: 100_000,
            threads: 4,
        }
    }
}

impl Settings {
    pub fn read(config: &Config) -> Self {
        let settings = config.hook_settings(Part::Profiles);
        let place = |keys: &[&str], default| WorkspacePath::read(config, &settings, keys, default);
        let index = IndexSettings::default();
        let ttl = settings.number(
            "identityResolution.cacheTtlMs",
            index.ttl.as_millis() as usize,
            0..=3_600_000,
        );
        let depth = settings.read(
            "groupInclusion.profileDepth",
            "full, medium or small",
            |value| match value.as_str()? {
                "full" => Some(None),
                "medium" => Some(Some(40)),
                "small" => Some(Some(15)),
                _ => None,
            },
        );
        let members = MemberLimits {
            max_contacts: settings.number("groupInclusion.maxContacts", 10, 0..=100),
            max_lines: depth.flatten(),
            max_chars: settings.number("groupInclusion.maxTotalChars", 30_000, 0..=1_000_000),
        };
        Self {
            enabled: settings.flag("enabled", true),
            create_on_miss: settings.flag("createOnMiss", false),
            auto_roster: settings.flag("autoRoster", true),
            contacts: place(&["contactDir", "contactsDir"], "memory/contacts"),
            groups: place(&["groupDir", "groupsDir"], "memory/groups"),
            contact_template: place(&["contactTemplate"], "memory/contacts/_EXAMPLE-contact.md"),
            channel_template: place(&["channelTemplate"], "memory/groups/_EXAMPLE-channel.md"),
            index: IndexSettings {
                enabled: settings.flag("identityResolution.enabled", index.enabled),
                ttl: Duration::from_millis(ttl as u64),
                max_files: settings.number(
                    "identityResolution.maxFiles",
                    index.max_files,
                    1..=10_000_000,
                ),
                threads: settings.number(
                    "identityResolution.scanConcurrency",
                    index.threads,
                    1..=16,
                ),
            },
            members: settings
                .flag("groupInclusion.enabled", false)
                .then_some(members),
            problems: settings.problems(),
        }
    }

    pub fn folder(&self, kind: Kind) -> &WorkspacePath {
        if kind == Kind::Person {
            &self.contacts
        } else {
            &self.groups
        }
    }

    pub fn template(&self, kind: Kind) -> &WorkspacePath {
        if kind == Kind::Person {
            &self.contact_template
        } else {
            &self.channel_template
        }
    }
}

impl WorkspacePath {
    fn read(
        config: &Config,
        settings: &crate::settings::SettingsReader,
        keys: &[&str],
        default: &'static str,
    ) -> Self {
        // Each spelling is read, or a second one would be reported as no setting.
        let given: Vec<_> = keys
            .iter()
            .filter_map(|key| Some((key, settings.text(key)?)))
            .collect();
        let chosen = given.into_iter().find_map(|(key, text)| {
            let path = if text.starts_with('~') {
                config.places.resolve(text)
            } else {
                PathBuf::from(text)
            };
            let path = without_dots(&path).or_else(|| {
                settings.refuse(key, INSIDE);
                None
            })?;
            Some((path, settings.problem(key, INSIDE)))
        });
        Self { chosen, default }
    }

    pub fn under(&self, workspace: &Path) -> PathBuf {
        match &self.chosen {
            Some((path, _)) if self.problem(workspace).is_none() => workspace.join(path),
            _ => disk::join(workspace, self.default),
        }
    }

    /// Set if an absolute path was chosen that is not in `workspace`.
    pub fn problem(&self, workspace: &Path) -> Option<&Problem> {
        let outside =
            |(path, _): &&(PathBuf, Problem)| path.has_root() && !path.starts_with(workspace);
        self.chosen
            .as_ref()
            .filter(outside)
            .map(|(_, problem)| problem)
    }
}

/// `None` if `..` climbs above where the path starts.
fn without_dots(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => plain.pop().then_some(())?,
            Component::CurDir => {}
            _ => plain.push(component),
        }
    }
    Some(plain)
}
