//! What the other systems answer in place of Linux's own calls.

use std::fs::File;
use std::io;
use std::path::Path;

pub fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn has_writer(_: &File) -> Option<bool> {
    None
}
