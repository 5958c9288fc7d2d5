//! From folders of files to notes. `folders` and `files` find them, `formats` tells what kind each
//! is, `shares` and `access` say who may see what of it, and `reading` has `note` and `passages`
//! turn it into text for the index.

pub mod access;
mod dreaming;
pub mod exclusion;
pub mod files;
pub mod folders;
pub mod formats;
pub mod mentions;
pub mod note;
mod obsidian;
pub mod passages;
mod private_marks;
mod properties;
pub mod reading;
mod saved_chat;
pub mod shares;
pub mod visibility;
