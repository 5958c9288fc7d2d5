//! Plans an uninstall: what the record names is put back, and settings that were changed since are
//! kept.

use std::path::Path;

use jiff::Timestamp;

use super::config_patch::{HOOK_ENTRIES, LOAD_PATHS, PLUGIN_ENTRY, Sections};
use super::plan::Step;
use super::record::Record;
use super::{Plan, Result, files, sessions, target};
use crate::host::Config;
use crate::host::PLUGIN;
use crate::host::discovery::{self, CopySource};

pub fn plan(config: &Config, now: Timestamp) -> Result<Plan> {
    let mut plan = Plan::new(&config.places, now)?;
    let (mut sections, record) = plan.before.clone();
    let mut record = record.unwrap_or_default();
    let recovered = record.recover(&mut sections);
    let target = target(&config.places);
    let ours: Vec<_> = discovery::copies(config)
        .into_iter()
        .filter(|copy| copy.is_ours())
        .collect();
    let listed = discovery::load_paths(config);
    let own_path = listed
        .iter()
        .find(|(_, path)| *path == target)
        .map(|(at, _)| sections.list(LOAD_PATHS)[*at].clone());

    let must_unlink = record.linked && own_path.is_some();
    if must_unlink {
        record.plugin_entry = sections.get(PLUGIN_ENTRY).clone();
        record.linked = false;
    }
    let mut sections = take_back(&sections, &record);
    own_path
        .into_iter()
        .for_each(|item| sections.remove(LOAD_PATHS, item));

    let mut restored: Vec<&Path> = Vec::new();
    let mut replaced = None;
    for moved in record.moved.iter().rev() {
        let from = &moved.from;
        let to = &moved.to;
        if files::exists(to) || files::exists(from) {
            moved.keep_loading(&mut sections);
        }
        if !files::exists(to) {
            if !files::exists(from) || ours.iter().any(|copy| copy.package == *from) {
                plan.notes.push(format!(
                    "{} cannot be restored, because {} is gone.",
                    from.display(),
                    to.display()
                ));
            }
        } else if *from == target
            && replaced.is_none()
            && ours.iter().any(|copy| copy.path == target)
        {
            replaced = Some(to.clone());
        } else if files::exists(from) || restored.contains(&from.as_path()) {
            plan.notes.push(format!(
                "{} is taken, so its backup stays in {}.",
                from.display(),
                to.display()
            ));
        } else {
            plan.add(
                Step::Move {
                    from: to.clone(),
                    to: from.clone(),
                },
                format!("restore {}", from.display()),
            );
            restored.push(from);
        }
    }
    // Only now, because a gateway that still runs the old hooks refuses this while their files are
    // gone.
    if must_unlink {
        plan.add(
            Step::Unlink,
            format!("unlink the plugin {PLUGIN}, keeping its settings"),
        );
    }
    if must_unlink || recovered || !sections.changes.is_empty() {
        plan.host()?;
        plan.configure(sections);
    }

    // With a record, any other copy of ours was put there by hand and stays.
    let is_removed = |folder: &Path| folder == target || plan.before.1.is_none();
    let mut folders: Vec<_> = ours
        .iter()
        .filter(|copy| copy.source == CopySource::Managed)
        .map(|copy| &copy.package)
        .collect();
    folders.retain(|folder| is_removed(folder));
    folders.dedup();
    for folder in folders {
        let aside = plan.backup.join(folder.file_name().unwrap_or_default());
        let change = format!("move {} to the backup", folder.display());
        match replaced.clone().filter(|_| *folder == target) {
            Some(old) => {
                plan.add(Step::Swap(old.clone()), change);
                plan.add(
                    Step::Move {
                        from: old,
                        to: aside,
                    },
                    format!("restore {}", target.display()),
                );
            }
            None => plan.add(
                Step::Move {
                    from: folder.clone(),
                    to: aside,
                },
                change,
            ),
        }
    }
    if ours
        .iter()
        .any(|copy| matches!(copy.source, CopySource::Npm | CopySource::Extensions))
    {
        plan.notes
            .push(format!("OpenClaw installed a copy itself; `openclaw plugins uninstall {PLUGIN}` removes that one."));
    }
    plan.records = [plan.before.1.is_some().then_some(record), None];
    sessions::rejoin(&mut plan, config)?;
    Ok(plan)
}

fn take_back(sections: &Sections, record: &Record) -> Sections {
    let without = |keep_hooks: bool| {
        let mut sections = sections.clone();
        let changes = record
            .changes
            .iter()
            .rev()
            .filter(|change| !(keep_hooks && change.key()[0] == "hooks"));
        changes.for_each(|change| sections.apply(change.inverse()));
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
