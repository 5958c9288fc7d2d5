//! Answers the host's `memory_search` and `memory_get` from a reader's view. Each call may wait.

use std::path::Path;

use serde_json::json;

use super::{Engine, Request};
use crate::disk;
use crate::guard::{Reading, Refusal, ToolCall, settled};
use crate::host::tool_paths::RealFolder;
use crate::recall::{Limits, MAX_NOTE_BYTES, Memory, NoteFolders};
use crate::util::{event_loop, text};

const DEFAULT_RESULTS: usize = 6;
const MAX_RESULTS: usize = 20;
const SNIPPET_CHARS: usize = 700;
const DEFAULT_LINES: usize = 200;
const MAX_TEXT_CHARS: usize = 20_000;
/// No tool reads their file, so a hit holds the facts whole.
const FACTS_PATH: &str = "(their private facts)";

pub struct MemoryHit {
    /// As `memory_get` and `read` take it.
    pub path: String,
    pub snippet: String,
}

pub struct MemoryText {
    pub text: String,
    pub from_line: usize,
    pub lines: usize,
}

impl Engine {
    /// The best come first.
    pub fn memory_search(
        &self,
        request: &Request,
        query: &str,
        most: Option<usize>,
    ) -> Vec<MemoryHit> {
        let workspace = &request.turn.workspace;
        let name = |path: &Path| {
            disk::name_under(workspace, path).unwrap_or_else(|| path.display().to_string())
        };
        let own = event_loop::never(|| self.with_check(request, |check| check.own_file()));
        let own = own.and_then(|file| {
            let snippet = lines_about(&file.text, query)?;
            Some(MemoryHit {
                path: name(&file.path),
                snippet,
            })
        });
        let limits = Limits {
            results: most.unwrap_or(DEFAULT_RESULTS).clamp(1, MAX_RESULTS),
            snippet_chars: SNIPPET_CHARS,
        };
        let folders = request.note_folders();
        let mut notes = self.search_notes(request, &folders, query, limits);
        // The host's own search covers `memory`, even where the vault is elsewhere.
        let memory = RealFolder::new(&workspace.join("memory"));
        if folders.locate(&memory.real).is_none() {
            let memory = NoteFolders {
                roots: vec![memory],
                ..folders
            };
            let more = self.search_notes(request, &memory, query, limits);
            let is_new = |note: &Memory| notes.iter().all(|known| known.path != note.path);
            notes.extend(more.into_iter().filter(is_new).collect::<Vec<_>>());
        }
        let hit = |note: Memory| MemoryHit {
            path: note.path,
            snippet: note.passage,
        };
        let facts = self.private_facts_about(request, query);
        let mut hits = Vec::from_iter((!facts.is_empty()).then(|| MemoryHit {
            path: FACTS_PATH.to_owned(),
            snippet: facts.join("\n"),
        }));
        hits.extend(notes.into_iter().map(hit));
        hits.extend(own);
        hits.truncate(limits.results);
        hits
    }

    /// `None` alike for a file that is private and for one that does not exist.
    pub fn memory_get(
        &self,
        request: &Request,
        path: &str,
        from_line: Option<usize>,
        lines: Option<usize>,
    ) -> Option<MemoryText> {
        let view = self.view_of(request, path).ok()?;
        let from_line = from_line.unwrap_or(1).max(1);
        let chosen = text::lines(&view)
            .skip(from_line - 1)
            .take(lines.unwrap_or(DEFAULT_LINES));
        let chosen: Vec<_> = chosen.map(|line| line.text).collect();
        let text = text::head(&chosen.join("\n"), MAX_TEXT_CHARS).to_owned();
        Some(MemoryText {
            lines: text::lines(&text).count(),
            text,
            from_line,
        })
    }

    /// The answer to a call of either tool, where it can only be given in the tool's place.
    pub(super) fn memory_as_text(&self, request: &Request, call: &ToolCall) -> String {
        let argument = |name: &str| call.arguments[name].as_str().unwrap_or_default();
        let answer = if call.name == "memory_get" {
            json!(
                self.memory_get(request, argument("path"), None, None)
                    .map(|found| found.text)
            )
        } else {
            let hits = self
                .memory_search(request, argument("query"), None)
                .into_iter();
            hits.map(|hit| json!({ "path": hit.path, "snippet": hit.snippet }))
                .collect()
        };
        format!("Only what is shared with this chat can be looked up here. That gives: {answer}")
    }

    fn view_of(&self, request: &Request, path: &str) -> Result<String, Refusal> {
        let (target, reading) = self.with_check(request, |check| {
            let target = check.target(path);
            let read = target.and_then(|target| check.reading(&target).map(|read| (target, read)));
            event_loop::never(|| settled(read))
        })?;
        match reading {
            Reading::Part(text) => Ok(text),
            Reading::Whole => {
                let file = disk::read(target.real(), MAX_NOTE_BYTES);
                file.map(|file| file.text).map_err(|_| Refusal::Private)
            }
        }
    }
}

/// The lines of the reader's own file that hold a word of `query`. The file is in their prompt
/// already, so it has no index.
fn lines_about(text: &str, query: &str) -> Option<String> {
    let query = query.to_lowercase();
    let words = query
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() > 2);
    let words: Vec<_> = words.take(32).collect();
    let holds_word = |line: &&str| {
        let line = line.to_lowercase();
        words.iter().any(|word| line.contains(word))
    };
    let lines: Vec<_> = text.lines().filter(holds_word).collect();
    (!lines.is_empty()).then(|| text::snippet(&lines.join(" "), SNIPPET_CHARS))
}
