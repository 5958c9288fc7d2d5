//! Plans an install: the package first, then one switch of the config, and only then the copies
//! that it replaces.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::config_patch::{HOOK_ENTRIES, LOAD_PATHS, PLUGIN_ENTRY, Sections};
use super::plan::Step;
use super::record::{InstallRecord, Moved};
use super::{InstallError, Package, Plan, files, sessions, target};
use crate::host::discovery::{self, CopySource, InstalledCopy};
use crate::host::{Config, PLUGIN};
use crate::util::log::Part;

#[derive(Clone, Copy, Default)]
pub struct InstallOptions {
    pub hooks_only: bool,
    /// The host is not run, because even its listings write to its state folder.
    pub dry_run: bool,
}

struct InstallPlanner<'a> {
    config: &'a Config,
    target: PathBuf,
    /// What the plan has moved away so far.
    gone: Vec<PathBuf>,
    plan: Plan,
    sections: Sections,
    record: InstallRecord,
}

pub fn plan(
    config: &Config,
    package: Package,
    options: InstallOptions,
    now: Timestamp,
) -> Result<Plan, InstallError> {
    let mut planner = InstallPlanner::new(config, now)?;
    let has_host = planner.plan.has_host();
    let with_plugin = has_host && !options.hooks_only;
    let mut hooks = discovery::copies(config);
    let mut plugins: Vec<_> = hooks.extract_if(.., |copy| copy.name == PLUGIN).collect();
    if !with_plugin {
        plugins.clear();
    }

    let recovered = planner.record.recover(&mut planner.sections);
    planner.place(package, &hooks)?;
    if has_host {
        planner.enable_hooks(options)?;
        if with_plugin {
            planner.enable_plugin(&plugins);
        }
        planner.configure(recovered);
    } else {
        planner.plan.note(
            "`openclaw` is not on the PATH, so only the files are installed: \
             nothing is enabled yet.",
        );
    }
    // Linking deletes the plugin that it replaces, and a running gateway refuses it once one of its
    // hooks is gone.
    planner.retire(&plugins)?;
    let must_link = with_plugin && planner.needs_link(&plugins);
    if must_link {
        let change = format!("link the plugin {PLUGIN}, accepting its tools and commands");
        planner.plan.add(Step::Link, change);
    }
    planner.retire(&hooks)?;

    let mut plan = planner.with_records(must_link);
    if has_host {
        sessions::separate(&mut plan, config)?;
    }
    Ok(plan)
}

impl<'a> InstallPlanner<'a> {
    fn new(config: &'a Config, now: Timestamp) -> Result<Self, InstallError> {
        let plan = Plan::new(&config.places, now)?;
        let target = target(&config.places);
        Ok(Self {
            config,
            gone: vec![target.clone()],
            target,
            sections: plan.sections_before.clone(),
            record: plan.record_before.clone().unwrap_or_default(),
            plan,
        })
    }

    fn place(&mut self, package: Package, hooks: &[InstalledCopy]) -> Result<(), InstallError> {
        if package.is_at(&self.target) {
            return Ok(());
        }
        let target = self.target.clone();
        let spare = self.plan.backup.join(Part::Profiles.host_name());
        self.plan.staged = Some((package, spare.clone()));
        let change = format!(
            "copy clawbrief {} to {}",
            env!("CARGO_PKG_VERSION"),
            target.display()
        );
        if !files::exists(&target) {
            self.plan.add_move(&spare, &target, change);
            return Ok(());
        }
        self.check_holds_nothing_else(&target)?;
        let is_ours = hooks
            .iter()
            .any(|copy| copy.path == target && copy.is_ours());
        // After an upgrade, uninstall restores what came before the first install and not our
        // earlier version.
        if !(is_ours && self.plan.record_before.is_some()) {
            self.record.moved.push(Moved {
                from: target.clone(),
                to: spare.clone(),
                load_path: None,
            });
        }
        self.plan
            .changes
            .push(format!("move {} to the backup", target.display()));
        self.plan.add(Step::Swap(spare), change);
        Ok(())
    }

    fn enable_hooks(&mut self, options: InstallOptions) -> Result<(), InstallError> {
        let switch = ["hooks", "internal", "enabled"];
        let internal = &self.config.json["hooks"]["internal"];
        let mut names = discovery::hook_names().map(str::to_owned).to_vec();
        let names_none = internal["entries"]
            .as_object()
            .is_none_or(|entries| entries.is_empty())
            && discovery::extra_dirs(self.config).is_empty();
        // The first entry turns the host's open discovery into an allowlist.
        if internal["enabled"] == true && names_none {
            self.plan.note(
                "Every hook runs now because none is named. Each gets an entry, \
                 to keep it running.",
            );
            self.record.named_every_hook = true;
            if !options.dry_run {
                names.extend(self.plan.host()?.discovered_hooks()?);
            }
        }
        // `openclaw hooks enable` would set this later. Left behind by an uninstall, it would start
        // every hook.
        if self.sections.get(&switch).is_null() {
            self.sections.enable(&switch);
        }
        for name in &names {
            let entry = [HOOK_ENTRIES, &[name.as_str()]].concat();
            if self.sections.get(&entry).is_null() {
                self.sections.enable(&[&entry[..], &["enabled"]].concat());
            } else if self.sections.get(&entry)["enabled"] == false {
                self.plan.note(format!(
                    "{name} stays disabled; `openclaw hooks enable {name}` turns it on."
                ));
            }
        }
        Ok(())
    }

    /// Makes ours the copy of the plugin that the host loads. Returns whether it was listed before.
    fn add_load_path(&mut self, plugins: &[InstalledCopy]) -> bool {
        let listed = discovery::load_paths(self.config);
        let written = self.sections.list(LOAD_PATHS).to_vec();
        let own = listed
            .iter()
            .find(|(_, path)| *path == self.target)
            .map(|(at, _)| *at);
        let mut is_shadowed = false;
        for copy in plugins.iter().filter(|copy| copy.path != self.target) {
            let CopySource::LoadPath(at) = copy.source else {
                continue;
            };
            let names_it =
                |(index, path): &(usize, PathBuf)| *index == at && path.starts_with(&copy.path);
            if listed.iter().any(names_it) {
                self.sections.remove(LOAD_PATHS, written[at].clone());
            } else {
                // The entry is a folder of plugins, whose others must go on loading.
                is_shadowed |= own.is_some_and(|own| at < own);
            }
        }
        let item = own.map_or_else(
            || self.target.to_string_lossy().into(),
            |at| written[at].clone(),
        );
        if is_shadowed {
            self.sections.remove(LOAD_PATHS, item.clone());
        }
        self.sections.insert(LOAD_PATHS, item, 0);
        own.is_some()
    }

    fn enable_plugin(&mut self, plugins: &[InstalledCopy]) {
        let was_listed = self.add_load_path(plugins);
        let allow = ["plugins", "allow"];
        if let length @ 1.. = self.sections.list(&allow).len() {
            self.sections.insert(&allow, PLUGIN.into(), length);
        }
        // Before the first install, `false` is about the plugin that ours replaces.
        if !was_listed || self.sections.get(PLUGIN_ENTRY)["enabled"] != false {
            self.sections.enable(&[PLUGIN_ENTRY, &["enabled"]].concat());
        }
        if self.sections.get(PLUGIN_ENTRY)["hooks"]["allowConversationAccess"] != true {
            self.sections
                .enable(&[PLUGIN_ENTRY, &["hooks", "allowConversationAccess"]].concat());
            let note = "This grants the plugin its one permission, allowConversationAccess: \
                        to see each turn's messages and add to its prompt.";
            self.plan.note(note);
        }
    }

    /// Adds the one step that changes the config. `recovered` is what `InstallRecord::recover`
    /// said.
    fn configure(&mut self, recovered: bool) {
        if recovered {
            let entry = PLUGIN_ENTRY.join(".");
            self.plan.changes.push(format!(
                "put back {entry}, which an unfinished uninstall dropped"
            ));
        }
        if recovered || !self.sections.changes.is_empty() {
            self.record.changes.extend(self.sections.changes.clone());
            self.plan.configure(self.sections.clone());
        }
    }

    fn needs_link(&self, plugins: &[InstalledCopy]) -> bool {
        let has_rival = plugins.iter().any(InstalledCopy::was_installed_by_host);
        let is_new_path = self
            .sections
            .changes
            .iter()
            .any(|change| change.key() == LOAD_PATHS);
        !self.record.linked || is_new_path || has_rival
    }

    fn with_records(self, must_link: bool) -> Plan {
        let mut plan = self.plan;
        let mut record = self.record;
        plan.record_meanwhile = Some(InstallRecord {
            linked: record.linked && !must_link,
            ..record.clone()
        });
        record.linked |= must_link;
        if plan.has_host() {
            record.plugin_entry.take();
        }
        plan.record_after = Some(record);
        plan
    }

    /// A copy in one of the host's own folders is moved. One that a setting points at is the
    /// user's, and stays.
    fn retire(&mut self, copies: &[InstalledCopy]) -> Result<(), InstallError> {
        let (users, hosts): (Vec<_>, Vec<_>) = copies.iter().partition(|copy| {
            matches!(
                copy.source,
                CopySource::ExtraDir(_) | CopySource::LoadPath(_)
            )
        });
        for copy in hosts {
            if !self.is_gone(copy) {
                self.move_to_backup(copy)?;
            }
        }
        for copy in users {
            if !self.is_gone(copy) {
                let folder = copy.path.display();
                self.plan.note(format!(
                    "The {} in {folder} stays there, unused.",
                    copy.name
                ));
            }
        }
        Ok(())
    }

    fn is_gone(&self, copy: &InstalledCopy) -> bool {
        let manifest = copy.path.join("HOOK.md");
        self.gone
            .iter()
            .any(|gone| copy.path.starts_with(gone) || *gone == manifest)
    }

    fn move_to_backup(&mut self, copy: &InstalledCopy) -> Result<(), InstallError> {
        let shares_a_pack = copy.name != PLUGIN && self.other_hook_in(&copy.package).is_some();
        let from = if shares_a_pack {
            copy.path.join("HOOK.md")
        } else {
            copy.package.clone()
        };
        self.check_holds_nothing_else(&from)?;
        let to = self
            .plan
            .backup
            .join(format!("{}-{}", self.gone.len(), copy.name));
        let change = format!("move {} to the backup", from.display());
        self.plan.add_move(&from, &to, change);
        self.gone.push(from.clone());
        let load_path = (copy.source == CopySource::Npm && copy.wins).then(|| copy.path.clone());
        self.record.moved.push(Moved {
            from,
            to,
            load_path,
        });
        Ok(())
    }

    fn other_hook_in(&self, folder: &Path) -> Option<InstalledCopy> {
        let replaced = discovery::hook_names();
        let mut hooks = discovery::hooks(self.config).into_iter();
        hooks.find(|hook| hook.path.starts_with(folder) && !replaced.contains(&hook.name.as_str()))
    }

    /// Refuses to move a folder that other hooks, or the user's data, would go with.
    fn check_holds_nothing_else(&self, folder: &Path) -> Result<(), InstallError> {
        let config = self.config;
        let vault = config.hook_settings(Part::Continuity).text("vaultPath");
        let named = [vault, config.plugin_settings().text("intentsDir")]
            .into_iter()
            .flatten();
        let mut kept = named
            .map(|path| config.places.resolve(path))
            .chain(discovery::workspaces(config))
            .chain(self.other_hook_in(folder).map(|hook| hook.path));
        let Some(inside) = kept.find(|path| path.starts_with(folder)) else {
            return Ok(());
        };
        let folder = folder.display();
        let inside = inside.display();
        Err(InstallError::Refused(format!(
            "{folder} has to go to the backup, but {inside} is in use; move that elsewhere first"
        )))
    }
}
