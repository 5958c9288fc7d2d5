//! Changes a file that a person may be editing at the same moment, in an editor that takes no lock.

use std::path::Path;
use std::time::Duration;

use super::write::TempFile;
use super::{Access, At, Error, FolderLock, Result, Stamp, Text, open, platform, read, sleep};

const TRIES: usize = 20;
/// Long enough for an editor that saves in place to finish.
const REFILL: Duration = Duration::from_millis(50);
/// Where the system does not tell, a file that was emptied is taken to be open for this long.
const SLOW_REFILL: Duration = Duration::from_millis(1500);

/// Rewrites the file, or what it links to, with what `change` makes of its text. `None` means that
/// all is well as it is. Returns whether the file was written.
pub fn edit<E: ToString>(
    path: &Path,
    max_bytes: u64,
    change: impl FnMut(&str) -> Result<Option<String>, E>,
) -> Result<bool> {
    let path = &dunce::canonicalize(path).at(path)?;
    let folder = path
        .parent()
        .ok_or_else(|| Error::invalid(path, "it is not a file"))?;
    FolderLock::acquire(folder)?
        .edit(path, max_bytes, |_| false, change)
        .map(|written| written.is_some())
}

impl FolderLock {
    /// As `edit`, without any read, for a caller that knows what the file held when it had the
    /// settled stamp `seen`. `None` if it has changed since or is being saved, and is left alone.
    pub fn replace_seen(&self, path: &Path, seen: &Stamp, bytes: &[u8]) -> Result<Option<Stamp>> {
        let path = &dunce::canonicalize(path).at(path)?;
        if is_being_saved(path, seen) {
            return Ok(None);
        }
        let temp = TempFile::write(self, path, bytes, Access::Usual)?;
        let written = temp.stamp()?;
        let holds = |path: &Path| Stamp::of(path).is_some_and(|now| now.is_same_write(seen));
        let is_replaced = Stamp::of(path) == Some(*seen) && temp.commit_over(holds)?;
        Ok(is_replaced.then_some(written))
    }

    /// As `edit`, for a caller that already holds the lock. `is_whole` spares the wait for an
    /// editor, in a format that shows where it ends. Returns the stamp that the new file had before
    /// it took the old one's place.
    pub fn edit<E: ToString>(
        &self,
        path: &Path,
        max_bytes: u64,
        is_whole: impl Fn(&str) -> bool,
        mut change: impl FnMut(&str) -> Result<Option<String>, E>,
    ) -> Result<Option<Stamp>> {
        let path = &dunce::canonicalize(path).at(path)?;
        let holds = |path: &Path, old: &Text| {
            read(path, max_bytes)
                .is_ok_and(|new| new.stamp.is_same_write(&old.stamp) && new.text == old.text)
        };
        for _ in 0..TRIES {
            let old = read(path, max_bytes)?;
            if is_being_saved(path, &old.stamp) {
                sleep(2 * REFILL);
                continue;
            }
            if old.stamp.may_be_partial() && !is_whole(&old.text) {
                sleep(REFILL);
            }
            let text = match change(&old.text) {
                Ok(Some(text)) => text,
                _ if !holds(path, &old) => continue,
                Ok(None) => return Ok(None),
                Err(cause) => return Err(Error::invalid(path, cause)),
            };
            if old.lossy {
                return Err(Error::invalid(path, Text::LOSSY));
            }
            let bytes = old.encode(&text);
            if bytes.len() as u64 > max_bytes {
                return Err(Error::invalid(
                    path,
                    format!("it would grow past the limit of {max_bytes} bytes"),
                ));
            }
            let temp = TempFile::write(self, path, &bytes, Access::Usual)?;
            let written = temp.stamp()?;
            if temp.commit_over(|displaced| holds(displaced, &old))? {
                return Ok(Some(written));
            }
        }
        Err(Error::invalid(
            path,
            "another program keeps changing it, or has it open for writing",
        ))
    }
}

/// After `slow-command > file`, all that the command has yet to write would go to the file that we
/// replaced.
fn is_being_saved(path: &Path, stamp: &Stamp) -> bool {
    let has_writer = || platform::has_writer(&open(path, u64::MAX).ok()?.0);
    stamp.was_written_in_place()
        && has_writer().unwrap_or(stamp.size == 0 && stamp.age() < SLOW_REFILL)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::fs;
    use std::io::Write;

    use super::*;

    #[test]
    fn a_slow_save_in_place_is_waited_for() {
        for (start, rest) in [("", "new"), ("n", "ew")]
            .into_iter()
            .take(if cfg!(target_os = "linux") { 2 } else { 1 })
        {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("room.md");
            let mut file = fs::File::create(&path).unwrap();
            file.write_all(start.as_bytes()).unwrap();
            let saver = std::thread::spawn(move || {
                std::thread::sleep(6 * REFILL);
                file.write_all(rest.as_bytes()).unwrap();
            });
            edit(&path, 100, |text| {
                Ok::<_, String>(Some(format!("{text} and ours")))
            })
            .unwrap();
            saver.join().unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), "new and ours");
        }
    }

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
        let add =
            |text: &str| fs::write(&path, [text, "x"].concat()).map(|()| Some("ours".to_owned()));
        assert!(
            edit(&path, 100, add)
                .unwrap_err()
                .to_string()
                .contains("keeps changing")
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), "x".repeat(1 + 20));
    }
}
