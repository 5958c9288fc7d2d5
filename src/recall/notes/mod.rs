//! From a vault's files to notes. `files` finds them, `formats` tells what kind each is, `access`
//! says who may see what of it, and `note` and `passages` turn it into text for the index.

pub mod access;
pub mod files;
pub mod formats;
pub mod mentions;
pub mod note;
pub mod passages;
mod saved_chat;
pub mod visibility;
