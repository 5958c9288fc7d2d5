//! Reads a folder of profiles as the index does, and reports what a person should look at.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::claims::Claims;
use super::roster::Roster;
use super::settings::IndexSettings;
use super::{file_name, index};
use crate::disk::{self, Change, Name, Text, WatchedFolder};
use crate::frontmatter::{Frontmatter, Warning, edit};
use crate::hidden;
use crate::host::channel::PHONE_FAMILY;
use crate::identity::{Identity, Invalid, Kind};
use crate::util::event_loop;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    pub contacts_dir: PathBuf,
    pub markdown_files: usize,
    pub indexed_files: usize,
    pub resolvable_identities: usize,
    pub explicit_identity_collisions: BTreeMap<Identity, Vec<PathBuf>>,
    pub placeholder_files: Vec<PathBuf>,
    pub files_without_resolvable_identity: Vec<PathBuf>,
    pub duplicate_phone_families: Vec<PhoneFamily>,
    pub warnings: Vec<FileWarning>,
}

#[derive(Debug, Serialize)]
pub struct PhoneFamily {
    pub phone: String,
    pub files: Vec<PathBuf>,
}

#[derive(Debug, Serialize)]
pub struct FileWarning {
    pub file: PathBuf,
    #[serde(flatten)]
    pub warning: Warning,
    /// Whether it costs the file an id, a member or its text, and is not just untidy.
    #[serde(skip)]
    pub harmful: bool,
}

/// What one file holds.
#[derive(Default)]
struct Findings {
    claims: Vec<Identity>,
    /// Whether its claims keep it from the id in its name.
    disowns_name: bool,
    has_placeholder: bool,
    harmful: Vec<Warning>,
    untidy: Vec<Warning>,
}

/// The workspace of a folder that is given alone, as `<workspace>/memory/contacts` is.
pub fn likely_workspace(folder: &Path) -> &Path {
    folder.ancestors().take(3).last().unwrap_or(folder)
}

/// `check_yaml` also looks at the keys that we do not read, which takes several times as long.
pub fn audit(folder: &Path, workspace: &Path, kind: Kind, check_yaml: bool) -> disk::Result<Audit> {
    let markdown_files = count_markdown_files(folder)?;
    let rules = index::rules(folder, workspace, IndexSettings::default(), false);
    let mut files = WatchedFolder::new(rules);
    let suspects = event_loop::never(|| files.suspects());
    files.error.take().map_or(Ok(()), Err)?;
    let read = files.reload(&suspects, |name, text| {
        examine(name, &text, kind, check_yaml)
    });
    let read: BTreeMap<_, _> = read.into_iter().filter_map(findings).collect();

    let mut audit = Audit {
        contacts_dir: folder.to_owned(),
        markdown_files,
        indexed_files: read.len(),
        ..Audit::default()
    };
    let mut claimants: foldhash::HashMap<Identity, Vec<PathBuf>> = Default::default();
    let mut by_name: Vec<(Identity, PathBuf)> = Vec::new();
    for (name, found) in read {
        let path = files.path(&name);
        let named = file_name::identity(&name, kind).filter(|_| !found.disowns_name);
        if found.has_placeholder {
            audit.placeholder_files.push(path.clone());
        }
        if found.claims.is_empty() && named.is_none() {
            audit.files_without_resolvable_identity.push(path.clone());
        }
        for (warnings, harmful) in [(found.harmful, true), (found.untidy, false)] {
            for warning in warnings {
                audit.warnings.push(FileWarning {
                    file: path.clone(),
                    warning,
                    harmful,
                });
            }
        }
        for id in found.claims {
            claimants.entry(id).or_default().push(path.clone());
        }
        by_name.extend(named.map(|id| (id, path)));
    }
    audit.duplicate_phone_families = phone_families(&by_name);
    // A file's name counts only where no file claims that id.
    by_name.retain(|(id, _)| !claimants.contains_key(id));
    for (id, path) in by_name {
        claimants.entry(id).or_default().push(path);
    }
    claimants.values_mut().for_each(index::drop_second_names);
    audit.resolvable_identities = claimants.values().filter(|paths| paths.len() == 1).count();
    claimants.retain(|_, paths| paths.len() > 1);
    Ok(Audit {
        explicit_identity_collisions: claimants.into_iter().collect(),
        ..audit
    })
}

fn count_markdown_files(folder: &Path) -> disk::Result<usize> {
    let is_markdown =
        |entry: &fs::DirEntry| file_name::stem(&entry.file_name().to_string_lossy()).is_some();
    Ok(disk::list(folder)?.filter(is_markdown).count())
}

fn findings(change: Change<Findings>) -> Option<(Name, Findings)> {
    match change {
        Change::Read(name, findings) => Some((name, findings)),
        Change::Unreadable(name, error) => Some((
            name,
            Findings {
                harmful: vec![Warning::new(1, error.cause.to_string())],
                ..Findings::default()
            },
        )),
        Change::Gone(_) => None,
    }
}

fn examine(name: &str, text: &Text, kind: Kind, check_yaml: bool) -> Findings {
    let front = Frontmatter::parse(&text.text);
    let claims = Claims::read(&front, kind);
    let at_odds = claims
        .at_odds_with(name, &front, kind)
        .or_else(|| claims.at_odds_with_word(name, &front, kind));
    let named = file_name::identity(name, kind);
    let mut found = Findings {
        disowns_name: named
            .as_ref()
            .is_some_and(|id| !claims.leave_name_to(id, kind)),
        claims: claims.ids,
        harmful: claims.warnings,
        ..Findings::default()
    };
    if check_yaml {
        found.untidy = front.invalid_yaml();
    }
    let named = named.filter(|_| found.claims.is_empty());
    for (line, why) in claims.refused {
        found.add_refused_id(line, why, named.as_ref());
    }
    if text.lossy {
        found.harmful.push(Warning::new(1, Text::LOSSY));
    }
    found.harmful.extend(at_odds);
    found.harmful.extend(hidden::doubt(&text.text));
    if kind == Kind::Room {
        let room = found.claims.first().cloned().or(named);
        found.add_roster_faults(&text.text, room.as_ref());
    }
    found
}

impl Findings {
    /// `named` is the id that the file has by its name instead.
    fn add_refused_id(&mut self, line: usize, why: Invalid, named: Option<&Identity>) {
        let fix = named
            .map(|id| format!("; write id: \"{id}\""))
            .unwrap_or_default();
        let warning = Warning::new(line, format!("this id claims nothing: {why}{fix}"));
        self.has_placeholder |= why == Invalid::Placeholder;
        if named.is_some() || why == Invalid::Placeholder {
            self.untidy.push(warning);
        } else {
            self.harmful.push(warning);
        }
    }

    /// The members that cannot be read, and why no more could be added.
    fn add_roster_faults(&mut self, text: &str, room: Option<&Identity>) {
        let unread = room.map(|room| Roster::read(text, room.channel()).warnings);
        let mut faults = unread.unwrap_or_default();
        faults.extend(edit::add(text, Roster::KEY, "1").err());
        let mut seen: foldhash::HashSet<_> = self.harmful.iter().cloned().collect();
        faults.retain(|why| seen.insert(why.clone()));
        self.harmful.extend(faults);
    }
}

fn phone_families(by_name: &[(Identity, PathBuf)]) -> Vec<PhoneFamily> {
    let mut families: BTreeMap<&str, Vec<PathBuf>> = BTreeMap::new();
    for (id, path) in by_name
        .iter()
        .filter(|(id, _)| PHONE_FAMILY.contains(&id.channel()) && id.value().starts_with('+'))
    {
        families.entry(id.value()).or_default().push(path.clone());
    }
    let shared = families.into_iter().filter(|(_, files)| files.len() > 1);
    shared
        .map(|(phone, files)| PhoneFamily {
            phone: phone.to_owned(),
            files,
        })
        .collect()
}
