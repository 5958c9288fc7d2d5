//! Makes a file for a person or a room under the name that an operator gave, or names one that
//! exists.

use std::path::{Path, PathBuf};

use super::admin::ProfileAdmin;
use super::directory::is_written_as_id;
use super::roster::{MAX_NAME_CHARS, short_name};
use super::{file_name, introduced, profile, room_text, template};
use crate::disk::{self, Access, FolderLock};
use crate::frontmatter::scalar::{self, QuoteStyle};
use crate::frontmatter::{Frontmatter, edit};
use crate::identity::{Identity, Kind};
use crate::settings::ALL;
use crate::util::text;

const MAX_STEM_CHARS: usize = 40;

/// A name by which commands can find somebody again.
#[derive(Clone, Debug)]
pub struct GivenName(String);

#[derive(Debug, thiserror::Error)]
pub enum BadName {
    #[error("a name is one line of 1-{MAX_NAME_CHARS} characters, other than \"{ALL}\"")]
    Shape,
    #[error("that is an id, where a name must stand")]
    Id,
}

impl GivenName {
    pub fn parse(typed: &str) -> Result<Self, BadName> {
        let name = text::one_line(typed);
        let is_kept_whole = short_name(&name).as_ref() == Some(&name);
        if !is_kept_whole || typed.contains(text::is_control) || name.eq_ignore_ascii_case(ALL) {
            return Err(BadName::Shape);
        }
        if is_written_as_id(&name) {
            return Err(BadName::Id);
        }
        Ok(Self(name))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `ann-lee` for Ann Lee, but `line_dancing`, since `line-dancing` would be an id on LINE.
    fn file_stem(&self, kind: Kind) -> String {
        let lower: String = self.0.to_lowercase().chars().take(MAX_STEM_CHARS).collect();
        let words = lower.split(|c: char| !c.is_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let stem = words.join("-");
        match file_name::identity(&format!("{stem}.md"), kind) {
            _ if words.is_empty() => "profile".to_owned(),
            Some(_) => words.join("_"),
            None => stem,
        }
    }

    fn written_into(&self, text: &str) -> String {
        edit::set(text, "name", &scalar::write(&self.0, QuoteStyle::Double))
    }
}

impl ProfileAdmin<'_> {
    /// Writes a new file from the workspace's template, and never over another.
    pub fn create(
        &self,
        kind: Kind,
        identity: &Identity,
        name: &GivenName,
        date: &str,
    ) -> disk::Result<PathBuf> {
        let folder = self.settings.folder(kind).under(self.workspace);
        let values = template::Values {
            identity,
            kind,
            name: Some(name.as_str()),
            date,
        };
        let mut text = (self.store)
            .new_file(self.workspace, self.settings, &values)
            .map_err(|cause| disk::Error::invalid(&folder, cause))?;
        if room_text::name_in(&text).as_deref() != Some(name.as_str()) {
            text = name.written_into(&text);
        }
        disk::create_folder(&folder, Access::Usual)?;
        let lock = FolderLock::acquire(&disk::resolve_inside(&folder, self.workspace)?)?;
        let stem = name.file_stem(kind);
        let mut file = format!("{stem}.md");
        // Without identity resolution, only a file that is named after its id is found.
        if !self.settings.index.enabled {
            file = file_name::of(identity);
        }
        for number in 2.. {
            if lock.create(&file, text.as_bytes(), Access::Usual)? {
                break;
            }
            file = format!("{}_{number}.md", stem.replace('-', "_"));
        }
        Ok(folder.join(file))
    }
}

/// Vouches for the person whose `file` the gateway made. Returns whether that was still to do.
pub fn introduce(file: &Path) -> disk::Result<bool> {
    disk::edit(file, profile::MAX_BYTES, |text| {
        let marked = introduced::set(text, true);
        Ok::<_, &str>((marked != text).then_some(marked))
    })
}

/// Sets `name` in the file's frontmatter, and changes nothing else.
pub fn set_name(file: &Path, name: &GivenName) -> disk::Result<bool> {
    disk::edit(file, profile::MAX_BYTES, |text| {
        let front = Frontmatter::parse(text);
        // A new block on top would bury the one that is damaged.
        match front.unclosed().or_else(|| front.slipped(|_| true)) {
            Some(damage) => Err(damage),
            None => Ok(Some(name.written_into(text)).filter(|new| new != text)),
        }
    })
}
