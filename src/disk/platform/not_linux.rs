//! What the other systems answer in place of Linux's own call.

use std::fs::File;

pub fn has_writer(_: &File) -> Option<bool> {
    None
}
