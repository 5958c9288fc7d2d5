//! Changes a file that a person may be editing at the same moment, in an editor that takes no lock.

use std::path::Path;
use std::time::Duration;

use super::{Access, At, Error, FolderLock, Result, Text, read};

const TRIES: usize = 20;
/// An editor that saves in place empties the file first. This is long enough for it to fill it again.
const REFILL: Duration = Duration::from_millis(50);

/// Rewrites the file, or what it links to, with what `change` makes of its text. `None` means that all is well as it is.
/// Returns whether the file was written.
pub fn edit<E: ToString>(
    path: &Path,
    max_bytes: u64,
    change: impl Fn(&str) -> Result<Option<String>, E>,
) -> Result<bool> {
    let path = &dunce::canonicalize(path).at(path)?;
    let (folder, name) = path.parent().zip(path.file_name()).ok_or_else(|| Error::invalid(path, "it is not a file"))?;
    let lock = FolderLock::acquire(folder)?;
    let unchanged = |old: &Text| read(path, max_bytes).is_ok_and(|new| new.stamp == old.stamp && new.text == old.text);
    for _ in 0..TRIES {
        let old = read(path, max_bytes)?;
        if old.text.is_empty() {
            std::thread::sleep(REFILL);
        }
        let text = match change(&old.text) {
            Ok(Some(text)) => text,
            _ if !unchanged(&old) => continue,
            Ok(None) => return Ok(false),
            Err(cause) => return Err(Error::invalid(path, cause)),
        };
        if old.lossy {
            return Err(Error::invalid(path, Text::LOSSY));
        }
        let bytes = old.encode(&text);
        if bytes.len() as u64 > max_bytes {
            return Err(Error::invalid(path, format!("it would grow past the limit of {max_bytes} bytes")));
        }
        // Flushing takes far longer than anything else here, so look again after it.
        let draft = lock.draft(name.as_ref(), &bytes, Access::Usual)?;
        if unchanged(&old) {
            return draft.commit().map(|()| true);
        }
    }
    Err(Error::invalid(path, "another program keeps changing it"))
}
