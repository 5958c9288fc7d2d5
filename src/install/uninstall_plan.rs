//! Plans an uninstall: what the record names is put back, and settings that were changed since are
//! kept.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::config_patch::{HOOK_ENTRIES, LOAD_PATHS, PLUGIN_ENTRY, Sections};
use super::plan::Step;
use super::record::{InstallRecord, Moved};
use super::{InstallError, Plan, files, sessions, target};
use crate::host::discovery::{self, CopySource, InstalledCopy};
use crate::host::{Config, PLUGIN};

pub fn plan(config: &Config, now: Timestamp) -> Result<Plan, InstallError> {
    let mut plan = Plan::new(&config.places, now)?;
    let mut sections = plan.sections_before.clone();
    let mut record = plan.record_before.clone().unwrap_or_default();
    let recovered = record.recover(&mut sections);
    let target = target(&config.places);
    let mut ours = discovery::copies(config);
    ours.retain(InstalledCopy::is_ours);
    let own_path = discovery::load_paths(config)
        .into_iter()
        .find(|(_, path)| *path == target)
        .map(|(at, _)| sections.list(LOAD_PATHS)[at].clone());

    let must_unlink = record.linked && own_path.is_some();
    if must_unlink {
        record.plugin_entry = sections.get(PLUGIN_ENTRY).clone();
        record.linked = false;
    }
    let mut sections = take_back(&sections, &record);
    if let Some(item) = own_path {
        sections.remove(LOAD_PATHS, item);
    }
    for moved in record.moved.iter().rev() {
        if files::exists(&moved.to) || files::exists(&moved.from) {
            moved.keep_loading(&mut sections);
        }
    }

    let replaced = restore(&mut plan, &record.moved, &ours);
    // Only now, because a gateway that still runs the old hooks refuses this while their files are
    // gone.
    if must_unlink {
        let change = format!("unlink the plugin {PLUGIN}, keeping its settings");
        plan.add(Step::Unlink, change);
    }
    if must_unlink || recovered || !sections.changes.is_empty() {
        plan.host()?;
        plan.configure(sections);
    }
    remove_ours(&mut plan, &ours, replaced.as_deref());

    plan.record_meanwhile = plan.record_before.is_some().then_some(record);
    sessions::rejoin(&mut plan, config)?;
    Ok(plan)
}

/// `sections` without the changes that `record` names.
fn take_back(sections: &Sections, record: &InstallRecord) -> Sections {
    let without = |keep_hooks: bool| {
        let mut sections = sections.clone();
        for change in record.changes.iter().rev() {
            if !(keep_hooks && change.key()[0] == "hooks") {
                sections.apply(change.inverse());
            }
        }
        sections
    };
    // One entry that was added since would be a whole allowlist, and would switch off every other
    // hook.
    let all = without(false);
    if record.named_every_hook && !all.get(HOOK_ENTRIES).is_null() {
        without(true)
    } else {
        all
    }
}

/// Adds the steps that put back what was `moved`. Returns the backup of the folder whose place ours
/// still holds, which `remove_ours` puts back.
fn restore(plan: &mut Plan, moved: &[Moved], ours: &[InstalledCopy]) -> Option<PathBuf> {
    let target = target(&plan.places);
    let target_is_ours = ours.iter().any(|copy| copy.path == target);
    let mut restored = Vec::new();
    let mut replaced = None;
    for Moved { from, to, .. } in moved.iter().rev() {
        let place = from.display();
        let backup = to.display();
        if !files::exists(to) {
            if !files::exists(from) || ours.iter().any(|copy| copy.package == *from) {
                plan.note(format!(
                    "{place} cannot be restored, because {backup} is gone."
                ));
            }
        } else if *from == target && target_is_ours && replaced.is_none() {
            replaced = Some(to.clone());
        } else if files::exists(from) || restored.contains(&from) {
            plan.note(format!(
                "{place} is taken, so its backup stays in {backup}."
            ));
        } else {
            plan.add_move(to, from, format!("restore {place}"));
            restored.push(from);
        }
    }
    replaced
}

/// Adds the steps that move our own copies to the backup.
fn remove_ours(plan: &mut Plan, ours: &[InstalledCopy], replaced: Option<&Path>) {
    let target = target(&plan.places);
    let managed = ours
        .iter()
        .filter(|copy| copy.source == CopySource::Managed);
    let mut folders: Vec<_> = managed.map(|copy| &copy.package).collect();
    // With a record, any other copy of ours was put there by hand and stays.
    folders.retain(|folder| **folder == target || plan.record_before.is_none());
    folders.dedup();
    for folder in folders {
        let aside = plan.backup.join(folder.file_name().unwrap_or_default());
        let change = format!("move {} to the backup", folder.display());
        match replaced.filter(|_| *folder == target) {
            Some(old) => {
                plan.add(Step::Swap(old.to_owned()), change);
                plan.add_move(old, &aside, format!("restore {}", target.display()));
            }
            None => plan.add_move(folder, &aside, change),
        }
    }
    if ours.iter().any(InstalledCopy::was_installed_by_host) {
        plan.note(format!(
            "OpenClaw installed a copy itself; \
             `openclaw plugins uninstall {PLUGIN}` removes that one."
        ));
    }
}
