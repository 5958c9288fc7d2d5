//! Reads a regular file of bounded size and turns its bytes into text, and lists a folder.

use std::borrow::Cow;
use std::fs::{self, DirEntry, File, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::de::DeserializeOwned;

use super::blocking::off_loop;
use super::{At, Error, Result, Stamp, platform};
use crate::util::event_loop;

/// A file's text, without its byte order mark.
#[derive(Clone, Debug)]
pub struct Text {
    pub text: String,
    /// Some bytes were not valid, and stand as U+FFFD. Such a file is never rewritten.
    pub lossy: bool,
    pub stamp: Stamp,
    /// Whether `stamp` will show the next change.
    pub settled: bool,
    mark: Option<&'static Encoding>,
}

impl Text {
    pub const LOSSY: &str = "it is not valid UTF-8; save it as UTF-8";
    pub const HAS_NUL: &str = "it holds NUL bytes, so it is not text; save it as UTF-8";

    /// `text` as bytes, saved in the way that this file was.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        self.mark.map_or_else(
            || text.into(),
            |encoding| encode(&["\u{FEFF}", text].concat(), encoding),
        )
    }
}

/// `text` in one of the encodings that a byte order mark can name.
pub fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}

pub fn read(path: &Path, max_bytes: u64) -> Result<Text> {
    let (bytes, stamp, settled) = read_bytes(path, max_bytes)?;
    let (text, _, lossy) = UTF_8.decode(&bytes);
    let text = Cow::into_owned(text);
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Err(Error::invalid(path, Text::HAS_NUL));
    }
    Ok(Text {
        text,
        lossy,
        stamp,
        settled,
        mark: Encoding::for_bom(&bytes).map(|(encoding, _)| encoding),
    })
}

/// The file's bytes, its stamp, and whether that stamp will show the next change.
pub fn read_bytes(path: &Path, max_bytes: u64) -> Result<(Vec<u8>, Stamp, bool)> {
    let (file, stamp) = open(path, max_bytes)?;
    let settled = stamp.is_settled();
    let mut bytes = Vec::with_capacity(stamp.size as usize);
    // What is appended meanwhile changes the stamp, so the next look sees it.
    file.take(stamp.size).read_to_end(&mut bytes).at(path)?;
    Ok((bytes, stamp, settled))
}

/// Opens a regular file of bounded size for reading.
pub fn open(path: &Path, max_bytes: u64) -> Result<(File, Stamp)> {
    off_loop("open", path);
    let mut options = OpenOptions::new();
    platform::never_wait_to_open(&mut options);
    let file = options.read(true).open(path).at(path)?;
    let metadata = file.metadata().at(path)?;
    if !metadata.is_file() {
        return Err(Error::invalid(path, "it is not a regular file"));
    }
    let stamp = Stamp::from(&metadata);
    if stamp.size > max_bytes {
        return Err(Error::invalid(
            path,
            format!("it has {} bytes, over the limit of {max_bytes}", stamp.size),
        ));
    }
    Ok((file, stamp))
}

/// Fills `buffer` from `offset` on. Threads may read one file at once.
pub fn read_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    event_loop::forbid("read a file");
    while !buffer.is_empty() {
        match platform::read_at(file, buffer, offset) {
            Ok(0) => {
                return Err(io::Error::new(
                    io::ErrorKind::InvalidData,
                    "it is cut short",
                ));
            }
            Ok(count) => {
                buffer = &mut buffer[count..];
                offset += count as u64;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// The parser's own message may quote the file, so only its line is passed on.
pub fn from_json<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let fault = if error.is_data() {
            "is not what this file should hold"
        } else {
            "is not valid JSON"
        };
        Error::invalid(path, format!("line {} {fault}", error.line()))
    })
}

/// The files with `extension`, in order of name. A folder that cannot be listed has none.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let has_extension = |path: &PathBuf| {
        path.extension()
            .is_some_and(|own| own.eq_ignore_ascii_case(extension))
    };
    let entries = list(folder).into_iter().flatten();
    let mut paths: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(has_extension)
        .collect();
    paths.sort();
    paths
}

/// What `folder` holds, in no order.
pub fn list(folder: &Path) -> Result<impl Iterator<Item = DirEntry> + use<>> {
    off_loop("list", folder);
    Ok(fs::read_dir(folder).at(folder)?.flatten())
}
