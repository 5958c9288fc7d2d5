//! Changes a file that a person may be editing at the same moment, in an editor that takes no lock.

use std::path::Path;
use std::time::Duration;

use super::{Access, At, Error, FolderLock, Result, Text, read};

const TRIES: usize = 20;
/// Long enough for an editor that saves in place to finish.
const REFILL: Duration = Duration::from_millis(50);

/// Rewrites the file, or what it links to, with what `change` makes of its text. `None` means that all is well as it is.
/// Returns whether the file was written.
pub fn edit<E: ToString>(
    path: &Path,
    max_bytes: u64,
    change: impl FnMut(&str) -> Result<Option<String>, E>,
) -> Result<bool> {
    let path = &dunce::canonicalize(path).at(path)?;
    let folder = path.parent().ok_or_else(|| Error::invalid(path, "it is not a file"))?;
    FolderLock::acquire(folder)?.edit(path, max_bytes, |_| false, change)
}

impl FolderLock {
    /// As `edit`, for a caller that already holds the lock. `is_whole` spares the wait for an editor, in a format
    /// that shows where it ends.
    pub fn edit<E: ToString>(
        &self,
        path: &Path,
        max_bytes: u64,
        is_whole: impl Fn(&str) -> bool,
        mut change: impl FnMut(&str) -> Result<Option<String>, E>,
    ) -> Result<bool> {
        let path = &dunce::canonicalize(path).at(path)?;
        // A rename changes one of a file's times, so the whole stamp would not do.
        let marks = |file: &Text| (file.stamp.inode, file.stamp.modified);
        let holds = |path: &Path, old: &Text| {
            read(path, max_bytes).is_ok_and(|new| marks(&new) == marks(old) && new.text == old.text)
        };
        for _ in 0..TRIES {
            let old = read(path, max_bytes)?;
            if old.stamp.may_be_partial() && !is_whole(&old.text) {
                std::thread::sleep(REFILL);
            }
            let text = match change(&old.text) {
                Ok(Some(text)) => text,
                _ if !holds(path, &old) => continue,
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
            if self.draft(path, &bytes, Access::Usual)?.commit_over(|displaced| holds(displaced, &old))? {
                return Ok(true);
            }
        }
        Err(Error::invalid(path, "another program keeps changing it"))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::fs;

    use super::*;

    #[test]
    fn a_save_in_place_during_the_edit_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("room.md");
        fs::write(&path, "old").unwrap();
        let saved = Cell::new(false);
        let add = |text: &str| {
            if !saved.replace(true) {
                fs::write(&path, "new").unwrap();
            }
            Ok::<_, String>(Some(format!("{text} and ours")))
        };
        assert!(edit(&path, 100, add).unwrap());
        assert_eq!(fs::read_to_string(&path).unwrap(), "new and ours");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn gives_up_on_a_file_that_changes_during_every_try() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("room.md");
        fs::write(&path, "x").unwrap();
        let add = |text: &str| fs::write(&path, [text, "x"].concat()).map(|()| Some("ours".to_owned()));
        assert!(edit(&path, 100, add).unwrap_err().to_string().contains("keeps changing"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "x".repeat(1 + 20));
    }
}
