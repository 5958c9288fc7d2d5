//! `clawbrief audit`: the audit of a contacts folder, for people to read.

use std::path::{Path, PathBuf};

use super::invocation::Invocation;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, counted, joined};
use crate::disk::At;
use crate::identity::Kind;
use crate::profiles::audit::{self, Audit};

/// Check a folder of contacts for collisions, placeholders and files that name nobody
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  clawbrief audit\n  clawbrief audit ./memory/people --json")]
pub struct AuditArgs {
    /// [default: the agent's contacts folder]
    folder: Option<PathBuf>,
}

pub fn run(invocation: &Invocation, args: AuditArgs) -> Result<Audit, Failure> {
    let (folder, workspace) = match args.folder {
        Some(folder) => {
            let folder = std::path::absolute(&folder).at(&folder)?;
            let workspace = audit::likely_workspace(&folder).to_owned();
            (folder, workspace)
        }
        None => {
            let setup = invocation.setup()?;
            let workspace = invocation.workspace(&setup)?;
            (
                setup.profiles.folder(Kind::Person).under(&workspace),
                workspace,
            )
        }
    };
    Ok(audit::audit(&folder, &workspace, Kind::Person, true)?)
}

impl CommandReport for Audit {
    fn show(&self, page: &mut Page) {
        let name = |path: &Path| {
            path.strip_prefix(&self.contacts_dir)
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let names = |paths: &[PathBuf]| joined(paths.iter().map(|path| name(path)));
        let files = counted(self.indexed_files, "profile");
        let ids = counted(self.resolvable_identities, "usable id");
        page.line(format_args!(
            "{}: {files}, {ids}",
            self.contacts_dir.display()
        ));
        let collisions = self
            .explicit_identity_collisions
            .iter()
            .map(|(id, paths)| format!("{id}: {}", names(paths)));
        page.list(
            "Collisions: neither file is used for the id, until only one claims it",
            collisions,
        );
        let nameless = self
            .files_without_resolvable_identity
            .iter()
            .map(|path| name(path));
        page.list(
            "Files with no identity: add id: \"channel:id\" to the frontmatter",
            nameless,
        );
        let families = self
            .duplicate_phone_families
            .iter()
            .map(|family| format!("{}: {}", family.phone, names(&family.files)));
        page.list(
            "One number in several files: merge them if they are one person",
            families,
        );
        page.list(
            "Warnings",
            self.warnings
                .iter()
                .map(|found| format!("{}, {}", name(&found.file), found.warning)),
        );
    }

    fn is_fine(&self) -> bool {
        self.explicit_identity_collisions.is_empty()
            && self.files_without_resolvable_identity.is_empty()
            && !self.warnings.iter().any(|warning| warning.harmful)
    }
}
