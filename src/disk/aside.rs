//! Moves a user's file out of the way, where nothing reads it and they can get it back.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Access, At, Error, FolderLock, Result, Stamp, create_folder, optional, read_bytes};

const MAX_BYTES: u64 = 1 << 28;

/// Moves `file` into `folder`, which may be on another disk, and returns its new path.
/// For a link, what it leads to is moved and the link is removed.
pub fn move_aside(file: &Path, folder: &Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(file).at(file)?;
    let (parent, name) = real
        .parent()
        .zip(real.file_name())
        .ok_or_else(|| Error::invalid(file, "it is not a file"))?;
    create_folder(folder, Access::OwnerOnly)?;
    let source = FolderLock::acquire(parent)?;
    let target = FolderLock::acquire(folder)?;
    let (bytes, stamp, _) = read_bytes(&real, MAX_BYTES)?;
    let mut kept = PathBuf::from(name);
    let mut copies = 1;
    while !target.create(&kept, &bytes, Access::OwnerOnly)? {
        copies += 1;
        kept = format!("{copies}-{}", name.display()).into();
    }
    if Stamp::of(&real) != Some(stamp) {
        return Err(Error::invalid(
            file,
            "it changed while it was being moved, so it stays; try again",
        ));
    }
    fs::remove_file(&real).at(&real)?;
    optional(fs::remove_file(file).at(file))?;
    source.flush()?;
    Ok(folder.join(kept))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_over_the_limit_stays() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("ann.md");
        let aside = folder.path().join("removed");
        fs::File::create(&file)
            .unwrap()
            .set_len((256 << 20) + 1)
            .unwrap();
        assert!(
            move_aside(&file, &aside)
                .unwrap_err()
                .to_string()
                .contains("over the limit of 268435456")
        );
        assert!(file.exists() && fs::read_dir(aside).unwrap().count() == 0);
    }
}
