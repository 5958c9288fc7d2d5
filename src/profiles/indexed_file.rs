//! What the index keeps of one file, and what it logs on reading it.

use std::path::Path;
use std::sync::Arc;

use super::claims::Claims;
use super::profile::Profile;
use crate::disk::{self, Text};
use crate::frontmatter::{Frontmatter, Warning};
use crate::identity::{Invalid, Kind};
use crate::util::log::Log;
use crate::util::text;

/// How much of a damaged file is searched for an id.
pub const START_BYTES: usize = 4_096;

pub struct IndexedFile {
    pub claims: Claims,
    pub damaged: Option<Damaged>,
    /// Kept only for files that a turn has asked for.
    pub profile: Option<disk::Result<Arc<Profile>>>,
}

/// A file whose claims could not all be read.
pub enum Damaged {
    /// In lower case.
    Starts(String),
    Unopened,
}

impl IndexedFile {
    pub fn read(
        folder: &Path,
        name: &str,
        text: &Text,
        kind: Kind,
        keep_text: bool,
        log: &Log,
    ) -> Self {
        let front = Frontmatter::parse(&text.text);
        let claims = Claims::read(&front, kind);
        let warnings = [
            damage(&claims, text),
            claims.at_odds_with(name, &front, kind),
        ];
        for Warning { line, cause } in warnings.into_iter().flatten() {
            log.warn_once(format_args!(
                "{}:{line}: {cause}",
                folder.join(name).display()
            ));
        }
        let profile = || Profile::new(&folder.join(name), &text.text, claims.ids.clone());
        let start = || text::head(&text.text, START_BYTES).to_lowercase();
        Self {
            profile: keep_text.then(|| Ok(Arc::new(profile()))),
            damaged: (!claims.warnings.is_empty()).then(|| Damaged::Starts(start())),
            claims,
        }
    }
}

/// The first fault that may have cost the file an id or some of its text. The audit lists the
/// lesser ones too.
fn damage(claims: &Claims, text: &Text) -> Option<Warning> {
    let mistyped = claims
        .refused
        .iter()
        .find(|(_, why)| !matches!(why, Invalid::Placeholder | Invalid::NoChannel));
    let mistyped =
        mistyped.map(|(line, why)| Warning::new(*line, format!("this id claims nothing: {why}")));
    claims
        .warnings
        .first()
        .cloned()
        .or(mistyped)
        .or_else(|| text.lossy.then(|| Warning::new(1, Text::LOSSY)))
}
