//! The installed model, which turns texts into vectors.

use std::fs::File;
use std::path::{Path, PathBuf};

use clawbrief_encoder::Encoder;

use super::vector::Vector;
use crate::disk::{self, At};

/// The one file in the model's folder, which `HostPaths::model` gives.
pub const FILE_NAME: &str = "model.bin";
/// The model, and how the checksums of its published weights and tokenizer begin.
pub const SOURCE: &str = "paraphrase-multilingual-MiniLM-L12-v2 eaa086f0 2c3387be";
/// Raise it with any change that gives a text another vector, so that cached ones are made anew.
const ARITHMETIC: u32 = 1;
pub const MAX_FILE_BYTES: u64 = 1 << 28;

pub struct Model {
    encoder: Encoder,
    /// It stays open, so installing over it does not disturb a gateway that is using it.
    file: File,
    path: PathBuf,
}

impl Model {
    /// The error `is_missing` if no model is installed in `folder`.
    pub fn load(folder: &Path) -> disk::Result<Self> {
        let path = folder.join(FILE_NAME);
        let (file, stamp) = disk::open(&path, MAX_FILE_BYTES)?;
        let read_at = |buffer: &mut [u8], offset| disk::read_at(&file, buffer, offset);
        let encoder = Encoder::read(SOURCE, &read_at, stamp.size).at(&path)?;
        Ok(Self {
            encoder,
            file,
            path,
        })
    }

    /// Finds damage anywhere in the file. `load` leaves the word table to `embed`.
    pub fn check(folder: &Path) -> disk::Result<()> {
        let path = folder.join(FILE_NAME);
        let (file, stamp) = disk::open(&path, MAX_FILE_BYTES)?;
        let read_at = |buffer: &mut [u8], offset| disk::read_at(&file, buffer, offset);
        Encoder::check(SOURCE, &read_at, stamp.size).at(&path)
    }

    /// Vectors can be compared only if they were made under the same id.
    pub fn id() -> String {
        format!("{SOURCE} {ARITHMETIC}")
    }

    /// A vector for each text, from its first 128 tokens, made on the calling thread. It reads
    /// those tokens from the file, and so fails if they have been damaged.
    pub fn embed(&self, texts: &[&str]) -> disk::Result<Vec<Vector>> {
        let read_at = |buffer: &mut [u8], offset| disk::read_at(&self.file, buffer, offset);
        let means = self.encoder.embed(&read_at, texts).at(&self.path)?;
        Ok(means.iter().map(|mean| Vector::from_floats(mean)).collect())
    }
}

/// The folder of the model that `npm test` installs. Without one a test is skipped, but not in CI.
#[cfg(test)]
pub fn folder_for_tests() -> Option<PathBuf> {
    use std::io::Write;

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/model");
    if folder.join(FILE_NAME).exists() {
        return Some(folder);
    }
    let missing = "there is no model in target/model; `npm test` installs it";
    assert!(std::env::var_os("CI").is_none(), "{missing}");
    let thread = std::thread::current();
    let test = thread.name().unwrap_or_default();
    // The test runner hides what `eprintln!` prints.
    let _ = writeln!(std::io::stderr(), "SKIPPED {test}: {missing}");
    None
}

#[cfg(test)]
mod tests;
