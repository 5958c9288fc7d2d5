//! Private facts: a Markdown file for each agent and id, in the state folder. No search of ours or
//! of the host's looks there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

use super::fact::Fact;
use super::newest;
use crate::disk::{self, Access, CachedFile, FolderLock, Text};
use crate::frontmatter::Frontmatter;
use crate::frontmatter::scalar::{self, QuoteStyle};
use crate::host::{HostPaths, Store};
use crate::identity::Identity;
use crate::util::caches::Caches;
use crate::util::event_loop::{self, WouldBlock};
use crate::util::text::{self, Line};

const VERSION_KEY: &str = "clawbrief-facts";
const VERSION: &str = "1";
const MAX_BYTES: u64 = 4 << 20;
const MAX_CACHED_FILES: usize = 64;
const MAX_READABLE_CHARS: usize = 60;
const ESCAPED_IN_FOLDER: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// Newest first.
pub type FileFacts = disk::Result<Arc<[Fact]>>;

#[derive(Default)]
pub struct PrivateFiles(Mutex<Caches<PathBuf, Mutex<CachedFile<FileFacts>>, MAX_CACHED_FILES>>);

impl PrivateFiles {
    /// A missing file has none. While the file stays the same, this costs two `stat`s.
    pub fn get(&self, path: &Path) -> Result<FileFacts, WouldBlock> {
        let is_it = |known: &PathBuf| known.as_os_str() == path.as_os_str();
        let mut open = self.0.lock();
        if !path.try_exists().unwrap_or(true) {
            open.remove(is_it);
            return Ok(Ok(Arc::default()));
        }
        let shared = open.find(is_it).unwrap_or_else(|| {
            let cached = CachedFile::new(path.to_owned(), MAX_BYTES);
            open.insert(path.to_owned(), Mutex::new(cached))
        });
        drop(open);
        let mut cached = event_loop::lock(&shared)?;
        cached.get(|file| parse(path, file)).cloned()
    }
}

/// The folder of every agent's private facts, and of the links.
pub fn folder(places: &HostPaths) -> PathBuf {
    Store::Facts.folder(places)
}

pub fn folder_of(places: &HostPaths, agent: &str) -> PathBuf {
    folder(places).join(utf8_percent_encode(agent, ESCAPED_IN_FOLDER).to_string())
}

/// The hash keeps apart two ids that a disk would take for one name, such as by their case.
pub fn path(places: &HostPaths, agent: &str, id: &Identity) -> PathBuf {
    let spellings = id.spellings().map(|id| id.to_string());
    let id = spellings.min().unwrap_or_default();
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    let readable: String = id.chars().map(plain).take(MAX_READABLE_CHARS).collect();
    let hash = Sha256::digest(&id);
    let hash = u64::from_be_bytes(std::array::from_fn(|at| hash[at]));
    folder_of(places, agent).join(format!("{readable}.{hash:016x}.md"))
}

/// The files of `ids` that exist, with `agent` or else with any, and also one that has left the
/// config.
pub fn files_of(
    places: &HostPaths,
    agent: Option<&str>,
    ids: &[Identity],
) -> disk::Result<Vec<PathBuf>> {
    let folders = match agent {
        Some(agent) => vec![folder_of(places, agent)],
        None => agents_folders(places)?,
    };
    let named: Vec<_> = ids.iter().map(|id| path(places, "", id)).collect();
    let mut files = Vec::new();
    for folder in folders {
        let names = named.iter().filter_map(|path| path.file_name());
        files.extend(names.map(|name| folder.join(name)));
    }
    files.retain(|file| file.is_file());
    files.sort();
    files.dedup();
    Ok(files)
}

fn agents_folders(places: &HostPaths) -> disk::Result<Vec<PathBuf>> {
    let entries = disk::optional(disk::list(&folder(places)))?;
    let paths = entries.into_iter().flatten().map(|entry| entry.path());
    Ok(paths.filter(|path| path.is_dir()).collect())
}

/// Takes the `unwanted` out of the file of `id` and puts `new` at its top, in one write. It makes
/// the file if there is none.
pub(super) fn change(
    path: &Path,
    id: &Identity,
    new: Option<&Fact>,
    unwanted: &[&Fact],
) -> disk::Result<()> {
    let folder = path.with_file_name("");
    if !folder.is_dir() {
        disk::create_folder(&folder, Access::OwnerOnly)?;
    }
    let changed = |old: &str| changed(old, new, unwanted);
    let id = scalar::write(id.as_str(), QuoteStyle::Double);
    let empty = format!("---\n{VERSION_KEY}: {VERSION}\nid: {id}\n---\n");
    let first = changed(&empty).map_err(|cause| disk::Error::invalid(path, cause))?;
    let lock = FolderLock::acquire(&folder)?;
    let name = path.file_name().unwrap_or_default();
    if !lock.create(name, first.as_bytes(), Access::OwnerOnly)? {
        let edit = |old: &str| changed(old).map(|text| (text != old).then_some(text));
        lock.edit(path, MAX_BYTES, |_| false, edit)?;
    }
    Ok(())
}

/// Removes `files`, and what a killed write has left in any agent's folder.
pub fn remove(places: &HostPaths, files: &[PathBuf]) -> disk::Result<()> {
    for folder in agents_folders(places)? {
        let lock = FolderLock::acquire(&folder)?;
        for file in files.iter().filter(|file| file.starts_with(&folder)) {
            disk::optional(disk::remove_file(file))?;
        }
        lock.remove_unfinished()?;
        lock.flush()?;
    }
    Ok(())
}

/// Each file of facts that cannot be read.
pub fn faults(places: &HostPaths) -> Vec<disk::Error> {
    let folders = match agents_folders(places) {
        Ok(folders) => folders,
        Err(error) => return vec![error],
    };
    let files = folders.iter().flat_map(|it| disk::files_in(it, "md"));
    let fault = |file: PathBuf| parse(&file, disk::read(&file, MAX_BYTES)).err();
    files.filter_map(fault).collect()
}

fn changed(old: &str, new: Option<&Fact>, unwanted: &[&Fact]) -> Result<String, String> {
    let lines = fact_lines(old)?;
    let top = lines.first().map_or(old.len(), |(line, _)| line.start);
    let (going, staying): (Vec<_>, Vec<_>) =
        lines.iter().partition(|(_, it)| unwanted.contains(&it));
    let mut text = text::without_ranges(old, going.iter().map(|(it, _)| it.start..it.next));
    if let Some(new) = new.filter(|new| !staying.iter().any(|(_, it)| it.says(&new.text))) {
        let eol = text::line_ending(old);
        let is_ended = top == 0 || old[..top].ends_with(['\n', '\r']);
        let start = if is_ended { "" } else { eol };
        text.insert_str(top, &format!("{start}{new}{eol}"));
    }
    Ok(text)
}

fn parse(path: &Path, file: disk::Result<Text>) -> FileFacts {
    let Some(file) = disk::optional(file)? else {
        return Ok(Arc::default());
    };
    let lines = fact_lines(&file.text).map_err(|cause| disk::Error::invalid(path, cause))?;
    let mut facts: Vec<_> = lines.into_iter().map(|(_, fact)| fact).collect();
    facts.sort_by_key(newest::age);
    Ok(facts.into())
}

fn fact_lines(text: &str) -> Result<Vec<(Line<'_>, Fact)>, String> {
    let front = Frontmatter::parse(text);
    if front.text(VERSION_KEY).is_some_and(|it| it != VERSION) {
        return Err(format!("it is not in version {VERSION} of the format"));
    }
    let body = text::lines(text).filter(|line| line.start >= front.body_start());
    let with_fact = body.filter_map(|line| Some((line, Fact::of_any_line(line.text)?)));
    Ok(with_fact.collect())
}
