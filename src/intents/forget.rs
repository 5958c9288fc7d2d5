//! What the intents and the activity log hold on one person, and removing that.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::activity;
use super::chat_ids::ChatIds;
use super::intent::{Intent, Loose};
use super::messages::LeftMessage;
use super::notify::goes_to;
use super::store::{self, IntentEdit, IntentStore};
use crate::disk;
use crate::identity::{Identity, Kind};
use crate::util::time::Clock;

/// The fields in which an intent holds the words of whoever triggered it.
const OF_TRIGGERER: [&str; 5] = [
    "triggered_from",
    "triggered_for",
    "trigger_message",
    "trigger_data",
    "sent_text",
];

pub struct Forgetter {
    store: Arc<IntentStore>,
    person: ChatIds,
    /// Set if only this agent's records count.
    agent: Option<String>,
    clock: Clock,
}

#[derive(Default)]
pub struct FoundIntents {
    /// The ids of those that the person made, or that are for them.
    pub theirs: Vec<String>,
    /// Of others' intents that they triggered.
    pub triggered: Vec<String>,
    /// The files that hold either.
    pub files: Vec<PathBuf>,
    /// Where else one of their ids stands.
    pub others: Vec<String>,
    pub errors: Vec<disk::Error>,
}

#[derive(Default)]
pub struct FoundActivity {
    /// How many lines they logged.
    pub theirs: usize,
    /// The log, if another line holds one of their ids.
    pub others: Option<PathBuf>,
}

#[derive(Default)]
pub struct FoundInSources {
    /// The names of those whose audience has one of their ids.
    pub shared: Vec<String>,
    /// How many recent events hold one.
    pub events: usize,
}

/// Who logged a line. It counts even if the rest of the line cannot be read.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Logger {
    agent: Loose,
    origin: Loose,
    person: Loose,
}

impl Forgetter {
    pub fn new(
        store: Arc<IntentStore>,
        ids: &[Identity],
        agent: Option<&str>,
        clock: &Clock,
    ) -> Self {
        Self {
            store,
            person: ChatIds {
                kind: Kind::Person,
                ids: ids.to_vec(),
            },
            agent: agent.map(str::to_owned),
            clock: clock.clone(),
        }
    }

    pub fn intents(&self) -> FoundIntents {
        let mut found = FoundIntents::default();
        for path in store::all_files(&self.store) {
            let file = match store::read_any(&path, &self.clock) {
                Ok(file) => file,
                Err(error) => {
                    found.errors.push(error);
                    continue;
                }
            };
            let mut rest = self.mentions(&file.text);
            let mut has_theirs = false;
            for intent in file.intents() {
                let mentions = self.mentions(&intent.raw);
                rest = rest.saturating_sub(mentions);
                let edit = self.edit(intent);
                has_theirs |= !matches!(edit, IntentEdit::Keep);
                match edit {
                    IntentEdit::Remove => found.theirs.push(intent.label()),
                    IntentEdit::Replace(_) | IntentEdit::ReplaceAndAdd(..) => {
                        found.triggered.push(intent.label())
                    }
                    IntentEdit::Keep if mentions == 0 => {}
                    IntentEdit::Keep => {
                        let place = format!("{} in {}", intent.label(), path.display());
                        found.others.push(place);
                    }
                }
            }
            if rest > 0 {
                let place = format!("a record that cannot be read in {}", path.display());
                found.others.push(place);
            }
            found.files.extend(has_theirs.then_some(path));
        }
        found
    }

    /// `files` are those that `intents` found.
    pub fn remove_intents(&self, files: &[PathBuf]) -> disk::Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let locked = self.store.lock()?;
        // A record may have moved to an archive since it was found.
        for path in store::all_files(&self.store) {
            if files.contains(&path) || store::read_any(&path, &self.clock).is_ok() {
                store::edit_any(&locked, &path, &self.clock, |intent| self.edit(intent))?;
            }
        }
        Ok(())
    }

    fn edit(&self, intent: &Intent) -> IntentEdit {
        let fields = intent.fields();
        let is_covered = |agent: &String| {
            let maker = fields.created_by.text().unwrap_or(&intent.agent);
            maker.eq_ignore_ascii_case(agent)
        };
        if !self.agent.as_ref().is_none_or(is_covered) {
            return IntentEdit::Keep;
        }
        let action = &fields.action;
        let parties = [
            &fields.maker,
            &fields.created_from,
            &fields.addressee,
            &fields.sent_to,
        ];
        if parties.into_iter().any(|field| self.is_them(field))
            || self.person.ids.iter().any(|id| goes_to(action, id))
        {
            return IntentEdit::Remove;
        }
        if !self.is_them(&fields.triggered_from) && !self.is_them(&fields.triggered_for) {
            return IntentEdit::Keep;
        }
        let mut record: Map<String, Value> = intent.json();
        record.retain(|key, _| !OF_TRIGGERER.contains(&key.as_str()));
        IntentEdit::Replace(super::intent::as_list_item(record))
    }

    fn is_them(&self, field: &Loose) -> bool {
        let name = field.text();
        name.is_some_and(|name| ChatIds::parse(name).is_same(&self.person))
    }

    pub fn activity(&self) -> disk::Result<FoundActivity> {
        let mut found = FoundActivity::default();
        for name in [activity::NAME, activity::PRUNING] {
            let path = self.store.folder.join(name);
            let log = disk::optional(disk::read(&path, activity::MAX_READ))?;
            for line in log.iter().flat_map(|log| log.text.split(['\n', '\r'])) {
                if self.has_logged(line) {
                    found.theirs += 1;
                } else if found.others.is_none() && self.mentions(line) > 0 {
                    found.others = Some(path.clone());
                }
            }
        }
        Ok(found)
    }

    pub fn remove_activity(&self) -> disk::Result<()> {
        let locked = self.store.lock()?;
        let writer = locked.activity();
        writer.remove(|line| self.has_logged(line), &self.clock)
    }

    /// What the sources hold on them, which it then `removes`.
    pub fn sources(&self, removes: bool) -> disk::Result<FoundInSources> {
        let store = &self.store.sources;
        let is_them = |entry: &String| ChatIds::parse(entry).is_same(&self.person);
        let mentions_them = |fields: &str| self.mentions(fields) > 0;
        let mut found = FoundInSources::default();
        for source in store.read()?.iter() {
            found.events += store.count_events(source, &mentions_them)?;
            if removes {
                store.remove_events(source, &mentions_them)?;
            }
            if source.audience.iter().any(is_them) {
                found.shared.push(source.name.clone());
            }
        }
        if removes && !found.shared.is_empty() {
            store.unshare(is_them)?;
        }
        Ok(found)
    }

    fn has_logged(&self, line: &str) -> bool {
        let logger: Logger = serde_json::from_str(line.trim()).unwrap_or_default();
        let is_covered = |agent: &String| logger.agent.name() == *agent;
        (self.is_them(&logger.origin) || self.is_them(&logger.person))
            && self.agent.as_ref().is_none_or(is_covered)
    }

    /// How many they left, or were left.
    pub fn messages(&self) -> disk::Result<usize> {
        let all = self.store.messages.read()?;
        Ok(all.iter().filter(|it| self.is_their_message(it)).count())
    }

    pub fn remove_messages(&self) -> disk::Result<()> {
        let messages = &self.store.messages;
        messages.remove(|it| self.is_their_message(it)).map(drop)
    }

    fn is_their_message(&self, message: &LeftMessage) -> bool {
        (message.is_from(&self.person) || message.is_for(&self.person))
            && self.agent.as_ref().is_none_or(|it| *it == message.agent)
    }

    /// How often one of their ids stands in `json`, in full or bare, as a word of its own.
    fn mentions(&self, json: &str) -> usize {
        let text = json.to_lowercase().replace("\\n", " ");
        let count = |id: &Identity| count_word(&text, &id.value().to_lowercase());
        self.person.ids.iter().map(count).sum()
    }
}

fn count_word(text: &str, word: &str) -> usize {
    let stands_alone = |(at, _): &(usize, &str)| {
        let before = &text[..*at];
        let after = &text[at + word.len()..];
        !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    };
    text.match_indices(word).filter(stands_alone).count()
}
