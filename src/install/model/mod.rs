//! Installs the model for recall by meaning: takes its published files from the hub or a folder,
//! checks them, and keeps only the compact form. Nothing else in clawbrief downloads.

mod download;
mod published;

use std::fs;
use std::path::{Path, PathBuf};

pub use self::download::Hub;
use self::download::{ModelError, Progress};
pub use self::published::{DOWNLOAD_BYTES, NAME};
use self::published::{TOKENIZER, WEIGHTS};
use crate::disk::{self, Access, At, FolderLock};
use crate::recall::model::{FILE_NAME, MAX_FILE_BYTES, Model, SOURCE};

pub enum Origin {
    Hub(Hub),
    /// It has the published files, or the compact form from another install.
    Folder(PathBuf),
}

/// Returns false if `folder` already had a sound model.
pub fn install(folder: &Path, origin: &Origin, progress: Progress) -> Result<bool, ModelError> {
    if Model::check(folder).is_ok() {
        return Ok(false);
    }
    disk::create_folder(folder, Access::OwnerOnly)?;
    let lock = FolderLock::acquire(folder)?;
    // Another install may have held the lock.
    if Model::check(folder).is_ok() {
        return Ok(false);
    }
    let compact = match origin {
        Origin::Hub(hub) => {
            let tokenizer = hub.download(&TOKENIZER, folder, progress)?;
            let weights = hub.download(&WEIGHTS, folder, progress)?;
            convert(&weights, &tokenizer)?
        }
        Origin::Folder(from) => read_folder(from)?,
    };
    lock.replace(FILE_NAME, &compact, Access::Usual)?;
    for file in [TOKENIZER, WEIGHTS] {
        disk::optional(disk::remove_file(&file.download_in(folder)))?;
    }
    Ok(true)
}

fn read_folder(from: &Path) -> disk::Result<Vec<u8>> {
    let weights = from.join(WEIGHTS.name);
    let compact = from.join(FILE_NAME);
    if compact.exists() && !weights.exists() {
        Model::check(from)?;
        return Ok(disk::read_bytes(&compact, MAX_FILE_BYTES)?.0);
    }
    let tokenizer = from.join(TOKENIZER.name);
    TOKENIZER.check(&tokenizer)?;
    WEIGHTS.check(&weights)?;
    convert(&weights, &tokenizer)
}

fn convert(weights: &Path, tokenizer: &Path) -> disk::Result<Vec<u8>> {
    let tokenizer = fs::read(tokenizer).at(tokenizer)?;
    let (file, _) = disk::open(weights, WEIGHTS.bytes)?;
    let read_at = |buffer: &mut [u8], offset| disk::read_at(&file, buffer, offset);
    let mut compact = Vec::new();
    clawbrief_encoder::convert(SOURCE, &read_at, &tokenizer, &mut compact).at(weights)?;
    Ok(compact)
}
