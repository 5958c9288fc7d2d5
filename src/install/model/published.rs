//! The model's files as they are published, pinned by revision and by checksum.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::disk::{self, At};

pub const NAME: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
pub const REVISION: &str = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42";
pub const DOWNLOAD_BYTES: u64 = TOKENIZER.bytes + WEIGHTS.bytes;

pub const TOKENIZER: PublishedFile = PublishedFile {
    name: "tokenizer.json",
    bytes: 9_081_518,
    sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
};
pub const WEIGHTS: PublishedFile = PublishedFile {
    name: "model.safetensors",
    bytes: 470_641_600,
    sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
};

pub struct PublishedFile {
    pub name: &'static str,
    pub bytes: u64,
    sha256: &'static str,
}

impl PublishedFile {
    /// Where it is kept in the model's `folder` until it has been converted.
    pub fn download_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.part", self.name))
    }

    /// The error `is_invalid` if `path` holds anything else.
    pub fn check(&self, path: &Path) -> disk::Result<()> {
        let (file, stamp) = disk::open(path, u64::MAX)?;
        let fault = if stamp.size != self.bytes {
            format!(
                "it has {} bytes, and should have {}",
                stamp.size, self.bytes
            )
        } else if sha256(BufReader::with_capacity(1 << 20, file)).at(path)? != self.sha256 {
            format!("its SHA-256 checksum is not {}", self.sha256)
        } else {
            return Ok(());
        };
        let cause = format!("{fault}, so it is not the {} of {NAME}", self.name);
        Err(disk::Error::invalid(path, cause))
    }
}

fn sha256(mut reader: impl BufRead) -> std::io::Result<String> {
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let count = chunk.len();
        reader.consume(count);
    }
    let digest = hasher.finalize();
    Ok(digest.iter().map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recall::model::SOURCE;

    #[test]
    fn other_files_would_make_another_model() {
        for file in [TOKENIZER, WEIGHTS] {
            assert!(SOURCE.contains(&file.sha256[..8]), "{}", file.name);
        }
    }
}
