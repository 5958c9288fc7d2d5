//! Whose each sent or generated file is. The host names every one with a new UUID, so the file
//! belongs to the first audience that it is shown to.

use std::path::Path;

use parking_lot::Mutex;

use crate::host::channel::is_uuid;
use crate::turn::Audience;
use crate::util::recent::Recent;

const UUID_BYTES: usize = 36;
/// So that one message cannot push everybody's files out of memory.
const MAX_AT_ONCE: usize = 40;

#[derive(Default)]
pub struct Media(Mutex<Recent<String, Audience>>);

impl Media {
    /// `text` is from the host, and may hold the paths of files that are new.
    pub fn note(&self, text: &str, audience: &Audience) {
        let Some(start) = memchr::memmem::find(text.as_bytes(), b"media") else {
            return;
        };
        let mut files = self.0.lock();
        for id in uuids(&text[start..]).take(MAX_AT_ONCE) {
            if files.get(id).is_none() {
                files.insert(id.to_owned(), audience.clone());
            }
        }
    }

    pub fn belongs_to(&self, file: &Path, audience: &Audience) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        // The sender chose the start of the name.
        let id = uuids(&name).last();
        id.is_some_and(|id| self.0.lock().get(id).is_some_and(|own| own == audience))
    }
}

fn uuids(text: &str) -> impl Iterator<Item = &str> {
    let starts = memchr::memchr_iter(b'-', text.as_bytes()).filter_map(|dash| dash.checked_sub(8));
    starts
        .filter_map(|start| text.get(start..start + UUID_BYTES))
        .filter(|id| is_uuid(id))
}
