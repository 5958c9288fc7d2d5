//! Shows `bench/fit.js` what a search measures, under weights of its choosing. No addon holds it.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::{Value, json};

use super::memories::{self, Memory};
use super::query::{Message, Query};
use super::rank::{self, Candidate};
use super::selection::Limits;
use super::weights::Weights;
use super::{excerpt, gate};
use crate::host::{Config, HostPaths};
use crate::recall::index::note_index::{IndexedNote, NoteIndex};
use crate::recall::meaning::cache::VectorCache;
use crate::recall::meaning::model::Model;
use crate::recall::meaning::vector::Vector;
use crate::recall::notes::note::Note;
use crate::recall::notes::visibility::{Others, Reader};

const LIMITS: Limits = Limits {
    results: 4,
    snippet_chars: 220,
};
const SHOWN_CANDIDATES: usize = 40;
/// 1 January 2027. The same notes must give the same weights on any day.
const NOW: Timestamp = Timestamp::constant(1_798_761_600, 0);

type Failure = Box<dyn Error>;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    /// The folders of the model and of the vectors' cache.
    Model(PathBuf, PathBuf),
    /// A name for some notes, and their texts by their paths.
    Notes(String, BTreeMap<String, String>),
    /// The text of a `weights.json`.
    Weights(String),
    Embed(Vec<String>),
    Ask(Ask),
}

#[derive(Deserialize)]
struct Ask {
    notes: String,
    messages: Vec<String>,
    by_meaning: bool,
    want: Want,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Want {
    Lines,
    Candidates,
    Pairings,
}

#[derive(Default)]
pub struct Study {
    model: Option<(Model, VectorCache)>,
    weights: Option<Weights>,
    folders: HashMap<String, Folder>,
    meanings: HashMap<String, Vector>,
}

#[derive(Default)]
struct Folder {
    index: NoteIndex,
    notes: HashMap<String, Note>,
}

impl Study {
    pub fn answer(&mut self, request: &str) -> Result<Value, Failure> {
        match serde_json::from_str(request)? {
            Request::Model(model, cache) => {
                let cache = VectorCache::open(&cache);
                self.model = Some((Model::load(&model)?, cache));
            }
            Request::Notes(name, texts) => {
                self.folders.insert(name, self.index(texts)?);
            }
            Request::Weights(text) => self.weights = Some(serde_json::from_str(&text)?),
            Request::Embed(messages) => {
                return messages.iter().map(|text| self.embed(text)).collect();
            }
            Request::Ask(ask) => {
                return ask
                    .messages
                    .iter()
                    .map(|text| self.ask(&ask, text))
                    .collect();
            }
        }
        Ok(Value::Null)
    }

    fn index(&self, texts: BTreeMap<String, String>) -> Result<Folder, Failure> {
        let (model, cache) = self.model.as_ref().ok_or("the model comes first")?;
        let config = Config::new(json!({}), HostPaths::from_env(|_| None));
        let mut folder = Folder::default();
        for (path, text) in texts {
            let (versions, _) = Note::parse(
                path.as_str().into(),
                &text,
                NOW,
                &TimeZone::UTC,
                &Others::Nobody,
                &config,
            );
            if let Some(note) = versions.into_iter().next() {
                folder.index.insert(note.clone());
                folder
                    .index
                    .set_vectors(&note, cache.vectors_of(&note, model)?);
                folder.notes.insert(path, note);
            }
        }
        Ok(folder)
    }

    fn embed(&mut self, message: &str) -> Result<Value, Failure> {
        let (model, _) = self.model.as_ref().ok_or("the model comes first")?;
        let vector = model.embed(&[message])?.remove(0);
        let floats = vector.floats().collect();
        self.meanings.insert(message.to_owned(), vector);
        Ok(floats)
    }

    fn ask(&self, ask: &Ask, text: &str) -> Result<Value, Failure> {
        let weights = self.weights.as_ref().ok_or("the weights come first")?;
        let folder = self.folders.get(&ask.notes).ok_or("no such notes")?;
        let view = folder.index.view(Reader::Operator);
        let message = Message {
            text,
            meaning: self.meanings.get(text).filter(|_| ask.by_meaning),
            today: NOW.to_zoned_datetime(TimeZone::UTC).date(),
        };
        let query = Query::read(message, &view, weights);
        let candidates = || rank::rank(&query, &view, LIMITS.results);
        Ok(match ask.want {
            Want::Lines => {
                let read = |entry: &IndexedNote| folder.notes.get(&*entry.path).cloned();
                let memories = memories::answer(&query, &view, LIMITS, read);
                memories.iter().map(Memory::line).collect()
            }
            Want::Candidates => {
                let shown = |candidate: &Candidate| json!({ "signals": candidate.signals, "line": line(&query, candidate, folder) });
                candidates()
                    .iter()
                    .take(SHOWN_CANDIDATES)
                    .map(shown)
                    .collect()
            }
            Want::Pairings => {
                let wordings: Vec<_> = query
                    .sentences
                    .iter()
                    .map(|sentence| &sentence.wording)
                    .collect();
                json!({ "wordings": wordings, "pairings": gate::pairings(&query, &view, &candidates()) })
            }
        })
    }
}

/// The line that `candidate` would be, if it came first.
fn line(query: &Query, candidate: &Candidate, folder: &Folder) -> String {
    let note = &folder.notes[&*candidate.entry.path];
    let span = excerpt::span(query, candidate, &note.body, &[], LIMITS.snippet_chars);
    Memory::of(note, span.unwrap_or_default(), 0.0).line()
}
