//! What `forget` found and did, for whoever shows it.

use std::path::PathBuf;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::identity::Identity;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PersonData {
    pub removed: bool,
    pub identities: Vec<Identity>,
    /// Another profile claims these too, so nothing is done about them.
    pub shared_identities: Vec<Identity>,
    #[serde(skip)]
    pub has_profile: bool,
    /// What is removed.
    #[serde(flatten, serialize_with = "by_key")]
    pub held: Vec<Finding>,
    /// What is only named.
    #[serde(flatten, serialize_with = "by_key")]
    pub kept: Vec<Finding>,
    pub moved_to: Vec<PathBuf>,
    /// What could not be searched or changed.
    pub errors: Vec<String>,
    /// The folders among our own records that it went through.
    pub own_folders: Vec<&'static str>,
}

/// One kind of thing in one store.
pub struct Finding {
    pub title: &'static str,
    /// There are none if nothing was found. They name files and ids, so they are for an owner.
    pub lines: Vec<String>,
    key: &'static str,
    value: Value,
}

impl Finding {
    /// Programs get `value` under `key`, and people get `lines` under `title`.
    pub fn new(
        key: &'static str,
        value: impl Serialize,
        title: &'static str,
        lines: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        Self {
            title,
            lines: lines.into_iter().map(|line| line.to_string()).collect(),
            key,
            value: serde_json::to_value(value).unwrap_or_default(),
        }
    }

    pub fn files(key: &'static str, title: &'static str, files: &[PathBuf]) -> Self {
        Self::new(key, files, title, files.iter().map(|file| file.display()))
    }

    /// `count` things, each of which is a `noun`.
    pub fn count(key: &'static str, title: &'static str, count: usize, noun: &str) -> Self {
        let line = (count > 0).then(|| crate::util::text::counted(count, noun));
        Self::new(key, count, title, line)
    }
}

impl PersonData {
    /// Whether there is nothing to remove.
    pub fn is_empty(&self) -> bool {
        self.held.iter().all(|finding| finding.lines.is_empty())
    }
}

fn by_key<S: Serializer>(findings: &[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(findings.iter().map(|it| (it.key, &it.value)))
}
