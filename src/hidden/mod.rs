//! Hidden text: what others may not see of a profile, a room file or a shared note. Doubt hides.
//!
//! `fields` judges the frontmatter, `markup` comments and tags, `sections` headings, `items`
//! marked lines, and `dreaming` the host's reports. Each reads the file as it was written, and
//! whatever any of them cuts is hidden.
//! `shown` joins their cuts. `words` and `marks` know what means private.

pub mod dreaming;
mod fields;
mod ids;
mod items;
pub mod marks;
mod markup;
mod outline;
mod sections;
mod shape;
mod shown;
mod stretch;
mod words;

pub use self::shown::{FileKind, Shown, describe, doubt, hide, holds_other_id};
pub use self::stretch::{Reason, Stretch};

#[cfg(test)]
mod tests;
