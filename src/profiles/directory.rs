//! From a name, an alias or an id to the person, the room or the circle that is meant.

use std::fmt;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::admin::ProfileAdmin;
use super::{file_name, introduced, profile, room_text, roster};
use crate::disk;
use crate::frontmatter::Frontmatter;
use crate::host::channel;
use crate::identity::{self, Identity, Invalid, Kind};
use crate::settings::{Circles, Members};
use crate::util::{text, threads};

/// A thread is worth starting for this many files.
const BATCH: usize = 64;
const MAX_CHOICES_SHOWN: usize = 10;
/// How alike a name must be to what was typed to be suggested, from 0 to 1.
const MIN_LIKENESS: f64 = 0.85;

/// Everybody whom one workspace knows. People and rooms come in the order of their files.
#[derive(Clone, Debug, Default)]
pub struct Directory {
    known: Vec<Named>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Named {
    Person(Entry),
    Room(Entry),
    Circle { name: String, members: Members },
}

/// A person or a room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Entry {
    pub name: Option<String>,
    pub aliases: Vec<String>,
    /// To the owner, such as "partner".
    #[serde(skip)]
    pub relationship: Option<String>,
    /// Never empty. The id that was asked for comes first, or else the file's own.
    pub ids: Vec<Identity>,
    pub file: Option<PathBuf>,
    /// Whether an owner has given the name, in a file that the gateway made.
    #[serde(skip)]
    is_marked_introduced: bool,
}

/// Its text names ids, so it is for an owner's eyes. For anybody else, `retain` first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unresolved {
    Ambiguous { typed: String, choices: Vec<Named> },
    Unknown { typed: String, similar: Vec<Named> },
    BadId { typed: String, why: Invalid },
}

/// How well a text names somebody, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// A first name, or a name without its accents.
    Loose,
    Exact,
}

impl Directory {
    /// Reads every profile and room file, so it never runs on the event loop.
    pub fn read(admin: &ProfileAdmin, circles: &Circles) -> Self {
        let people = entries(admin, Kind::Person).into_iter().map(Named::Person);
        let rooms = entries(admin, Kind::Room).into_iter().map(Named::Room);
        let circles = circles.iter().map(|(name, members)| Named::Circle {
            name: name.to_owned(),
            members: members.clone(),
        });
        Self {
            known: people.chain(rooms).chain(circles).collect(),
        }
    }

    pub fn all(&self) -> &[Named] {
        &self.known
    }

    /// Those that are left out are neither found by name nor listed as a choice.
    pub fn retain(&mut self, is_wanted: impl FnMut(&Named) -> bool) {
        self.known.retain(is_wanted);
    }

    /// Adds somebody who has no file, under the name that their app gave.
    pub fn add_sender(&mut self, id: Identity, name: Option<String>) {
        if self.with_id(Kind::Person, &id).is_none() {
            let entry = Entry::without_file(id);
            self.known.push(Named::Person(Entry { name, ..entry }));
        }
    }

    pub fn with_id(&self, kind: Kind, id: &Identity) -> Option<&Entry> {
        self.entries(kind).find(|entry| entry.ids.contains(id))
    }

    pub fn entries(&self, kind: Kind) -> impl Iterator<Item = &Entry> {
        self.known.iter().filter_map(move |it| it.entry(kind))
    }

    /// A person, a room or a circle. A whole id always resolves, with or without a file.
    pub fn find(&self, typed: &str) -> Result<Named, Unresolved> {
        if !is_written_as_id(typed) {
            return self.by_name(typed, |_| true);
        }
        let person = self.by_id(Kind::Person, typed);
        match (person, self.by_id(Kind::Room, typed)) {
            (Ok(person), _) if person.file.is_some() => Ok(Named::Person(person)),
            (_, Ok(room)) if room.file.is_some() || is_room(room.id()) => Ok(Named::Room(room)),
            (person, _) => person.map(Named::Person),
        }
    }

    /// As `find`, where only a person, or only a room, can be meant.
    pub fn find_one(&self, kind: Kind, typed: &str) -> Result<Entry, Unresolved> {
        if is_written_as_id(typed) {
            return self.by_id(kind, typed);
        }
        let found = self.by_name(typed, |named| named.entry(kind).is_some())?;
        Ok(found.entry(kind).expect("it is of that kind").clone())
    }

    fn by_id(&self, kind: Kind, typed: &str) -> Result<Entry, Unresolved> {
        let id = Identity::parse(kind, typed).map_err(|why| Unresolved::BadId {
            typed: typed.to_owned(),
            why,
        })?;
        let Some(entry) = self.with_id(kind, &id) else {
            return Ok(Entry::without_file(id));
        };
        let mut entry = entry.clone();
        entry.ids.retain(|other| *other != id);
        entry.ids.insert(0, id);
        Ok(entry)
    }

    fn by_name(
        &self,
        typed: &str,
        is_wanted: impl Fn(&Named) -> bool,
    ) -> Result<Named, Unresolved> {
        let wanted = || self.known.iter().filter(|named| is_wanted(named));
        let mut matches: Vec<_> = wanted()
            .filter_map(|named| Some((named, named.fit(typed)?)))
            .collect();
        // A stranger who calls himself Jonas must not take the place of Jonas Berg.
        let decides = |(named, fit): &(&Named, Fit)| *fit == Fit::Exact && !named.is_self_named();
        if matches.iter().any(decides) {
            matches.retain(|(_, fit)| *fit == Fit::Exact);
        }
        let mut choices: Vec<_> = matches.into_iter().map(|(it, _)| it.clone()).collect();
        let typed = text::one_line(typed);
        match choices.len() {
            0 => Err(Unresolved::Unknown {
                similar: wanted().filter(|it| it.is_like(&typed)).cloned().collect(),
                typed,
            }),
            1 => Ok(choices.remove(0)),
            _ => Err(Unresolved::Ambiguous { typed, choices }),
        }
    }
}

impl Named {
    pub fn entry(&self, kind: Kind) -> Option<&Entry> {
        match (self, kind) {
            (Self::Person(entry), Kind::Person) | (Self::Room(entry), Kind::Room) => Some(entry),
            _ => None,
        }
    }

    /// The name, or else the id.
    pub fn name(&self) -> &str {
        match self {
            Self::Person(entry) | Self::Room(entry) => entry.name_or_id(),
            Self::Circle { name, .. } => name,
        }
    }

    /// How it is written in a setting, where a person's name could come to mean somebody else.
    pub fn as_setting(&self) -> &str {
        match self {
            Self::Person(entry) | Self::Room(entry) => entry.id().as_str(),
            Self::Circle { name, .. } => name,
        }
    }

    fn names(&self) -> Vec<&str> {
        match self {
            Self::Person(entry) | Self::Room(entry) => entry.names().collect(),
            Self::Circle { name, .. } => vec![name],
        }
    }

    fn fit(&self, typed: &str) -> Option<Fit> {
        let exact = folded(typed);
        let loose = without_accents(&exact);
        let fit = |name: &str| {
            let name = folded(name);
            let plain = without_accents(&name);
            let is_person = matches!(self, Self::Person(_));
            let is_first_name = is_person && plain.split(' ').next() == Some(&loose);
            if name == exact {
                Some(Fit::Exact)
            } else {
                (plain == loose || is_first_name).then_some(Fit::Loose)
            }
        };
        let fits = self.names().into_iter().filter_map(fit);
        fits.max().filter(|_| !loose.is_empty())
    }

    fn is_like(&self, typed: &str) -> bool {
        let typed = without_accents(&folded(typed));
        let name = without_accents(&folded(self.name()));
        let is_like = |word: &str| strsim::jaro_winkler(word, &typed) >= MIN_LIKENESS;
        is_like(&name) || name.split(' ').any(is_like)
    }

    fn is_self_named(&self) -> bool {
        self.entry(Kind::Person).is_some_and(Entry::is_self_named)
    }
}

impl Entry {
    fn without_file(id: Identity) -> Self {
        Self {
            name: None,
            aliases: Vec::new(),
            relationship: None,
            ids: vec![id],
            file: None,
            is_marked_introduced: false,
        }
    }

    fn read(file: PathBuf, mut ids: Vec<Identity>, kind: Kind) -> Self {
        let named = file_name::identity(&name_of(&file), kind);
        ids.sort_by_key(|id| Some(id) != named.as_ref());
        // The index reports a file that cannot be read. Its ids and its own name still find it.
        let text = disk::read(&file, profile::MAX_BYTES).map(|file| file.text);
        let text = text.unwrap_or_default();
        let stem = file.file_stem().and_then(|stem| stem.to_str());
        let stem = stem.filter(|_| named.is_none()).map(str::to_owned);
        // A template puts the id in place of a name that it lacks.
        let written = room_text::name_in(&text).filter(|name| name != ids[0].value());
        // A stranger can have a profile made, under any name that their app gives.
        let mark = introduced::read(&text);
        let written = written.filter(|_| mark != Some(false));
        let frontmatter = Frontmatter::parse(&text);
        let aliases = frontmatter.list("aliases");
        Self {
            name: written.or(stem),
            aliases: aliases.texts().filter_map(roster::short_name).collect(),
            relationship: frontmatter.text("relationship"),
            ids,
            file: Some(file),
            is_marked_introduced: mark == Some(true),
        }
    }

    pub fn id(&self) -> &Identity {
        &self.ids[0]
    }

    pub fn id_on(&self, channel: &str) -> Option<&Identity> {
        self.ids.iter().find(|id| id.channel() == channel)
    }

    pub fn name_or_id(&self) -> &str {
        self.name.as_deref().unwrap_or(self.id().as_str())
    }

    /// Whether `name` is its name or one of its aliases, in any case.
    pub fn is_called(&self, name: &str) -> bool {
        let mut own = self.name.iter().chain(&self.aliases);
        own.any(|own| folded(own) == folded(name))
    }

    /// Whether its name may be one that a sender chose. The gateway names its files after the id.
    pub fn is_self_named(&self) -> bool {
        let is_named_after = |file: &PathBuf, id| file.ends_with(file_name::of(id));
        let has_id_as_name = |file| self.ids.iter().any(|id| is_named_after(file, id));
        !self.is_marked_introduced && self.file.as_ref().is_none_or(has_id_as_name)
    }

    /// Also its file's name, with `.md`, and each id without its channel.
    fn names(&self) -> impl Iterator<Item = &str> {
        let file = self.file.as_deref().and_then(Path::file_name);
        let file = file.and_then(|name| name.to_str());
        let written = self.name.iter().chain(&self.aliases).map(String::as_str);
        written
            .chain(file)
            .chain(self.ids.iter().map(Identity::value))
    }
}

/// Each file that has an id of its own. An id that two files claim may be either's.
fn entries(admin: &ProfileAdmin, kind: Kind) -> Vec<Entry> {
    let files = admin.files(kind);
    let mut claims = HashMap::<Identity, usize>::default();
    for id in files.values().flatten() {
        *claims.entry(id.clone()).or_default() += 1;
    }
    let entry = |(place, (file, ids)): &(usize, (PathBuf, Vec<Identity>))| {
        let mut ids = ids.clone();
        let is_only_file = |id| kind == Kind::Person && admin.files_but_stubs(&id) == [&**file];
        ids.retain(|id| claims[id] == 1 || is_only_file(id.clone()));
        (!ids.is_empty()).then(|| (*place, Entry::read(file.clone(), ids, kind)))
    };
    let files = Vec::from_iter(files.into_iter().enumerate());
    let mut read = threads::filter_map(&files, BATCH, admin.settings.index.threads, entry);
    read.sort_by_key(|(place, _)| *place);
    read.into_iter().map(|(_, entry)| entry).collect()
}

/// Whether `typed` is meant as `channel:id`. `Work: design` is a name.
pub fn is_written_as_id(typed: &str) -> bool {
    typed.trim().split_once(':').is_some_and(|(channel, rest)| {
        let could_be_channel = identity::is_channel_name(channel) && !rest.starts_with(' ');
        identity::is_known_channel(channel.trim()) || could_be_channel
    })
}

fn is_room(id: &Identity) -> bool {
    channel::is_room(id.channel(), id.value())
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().display().to_string()
}

/// The same for any case, spacing and Unicode form.
fn folded(name: &str) -> String {
    let name: String = text::one_line(name).nfkc().collect();
    name.trim_start_matches(['@', '#']).to_lowercase()
}

/// In other scripts than Latin, a mark can make another letter.
fn without_accents(name: &str) -> String {
    let mut plain = String::with_capacity(name.len());
    for c in name.nfd() {
        if !(is_combining_mark(c) && plain.ends_with(|last: char| last.is_ascii())) {
            plain.push(c);
        }
    }
    plain
}

impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(formatter, "{name} ({})", self.id()),
            None => write!(formatter, "{}", self.id()),
        }
    }
}

impl fmt::Display for Named {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Person(person) => write!(formatter, "{person}"),
            Self::Room(room) => write!(formatter, "the room {room}"),
            Self::Circle { name, .. } => write!(formatter, "the circle {name}"),
        }
    }
}

impl fmt::Display for Unresolved {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ambiguous { typed, choices } => write!(
                formatter,
                "\"{typed}\" is ambiguous: it could be {}. Give the id of the one that you mean",
                either(choices)
            ),
            Self::Unknown { typed, similar } if similar.is_empty() => {
                write!(
                    formatter,
                    "\"{typed}\" is neither a known name nor a channel:id"
                )
            }
            Self::Unknown { typed, similar } => write!(
                formatter,
                "\"{typed}\" is not a known name; the nearest is {}",
                either(similar)
            ),
            Self::BadId { typed, why } => write!(formatter, "\"{typed}\" is not an id: {why}"),
        }
    }
}

impl std::error::Error for Unresolved {}

fn either(choices: &[Named]) -> String {
    let shown = choices.iter().take(MAX_CHOICES_SHOWN);
    let mut shown: Vec<_> = shown.map(Named::to_string).collect();
    if choices.len() > shown.len() {
        shown.push(format!("one of {} more", choices.len() - shown.len()));
    }
    shown.join(" or ")
}
