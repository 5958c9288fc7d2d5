//! Plans an install: the package first, then one switch of the config, and only then the copies
//! that it replaces.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::config_patch::{HOOK_ENTRIES, LOAD_PATHS, PLUGIN_ENTRY, Sections};
use super::plan::Step;
use super::record::{Moved, Record};
use super::{Error, Package, Plan, Result, files, sessions, target};
use crate::host::Config;
use crate::host::PLUGIN;
use crate::host::discovery::{self, CopySource, InstalledCopy};
use crate::util::log::Part;

#[derive(Clone, Copy)]
pub struct Options {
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
    record: Record,
}

pub fn plan(config: &Config, package: Package, options: Options, now: Timestamp) -> Result<Plan> {
    let plan = Plan::new(&config.places, now)?;
    let (mut sections, record) = plan.before.clone();
    let record = record.unwrap_or_default();
    let recovered = record.recover(&mut sections);
    let with_plugin = plan.has_host() && !options.hooks_only;
    let copies = discovery::copies(config)
        .into_iter()
        .filter(|copy| with_plugin || copy.name != PLUGIN);
    let (plugins, hooks): (Vec<_>, Vec<_>) = copies.partition(|copy| copy.name == PLUGIN);
    let target = target(&config.places);
    let mut it = InstallPlanner {
        config,
        gone: vec![target.clone()],
        target,
        plan,
        sections,
        record,
    };

    it.place(package, &hooks)?;
    if it.plan.has_host() {
        it.enable_hooks(options)?;
        if with_plugin {
            it.enable_plugin(&plugins);
        }
        if recovered {
            it.plan.changes.push(format!(
                "put back {}, which an unfinished uninstall dropped",
                PLUGIN_ENTRY.join(".")
            ));
        }
        if recovered || !it.sections.changes.is_empty() {
            it.record.changes.extend(it.sections.changes.clone());
            it.plan.configure(it.sections.clone());
        }
    } else {
        it.plan
            .notes
            .push("`openclaw` is not on the PATH, so only the files are installed: nothing is enabled yet.".into());
    }
    // Linking deletes the plugin that it replaces, and a running gateway refuses it once one of its
    // hooks is gone.
    let has_rival = plugins
        .iter()
        .any(|copy| matches!(copy.source, CopySource::Npm | CopySource::Extensions));
    let is_new_path = it
        .sections
        .changes
        .iter()
        .any(|change| change.key() == LOAD_PATHS);
    it.retire(&plugins)?;
    let must_link = with_plugin && (!it.record.linked || is_new_path || has_rival);
    if must_link {
        it.plan.add(
            Step::Link,
            format!("link the plugin {PLUGIN}, accepting its tools and commands"),
        );
    }
    it.retire(&hooks)?;

    let InstallPlanner {
        mut plan,
        mut record,
        ..
    } = it;
    plan.records[0] = Some(Record {
        linked: record.linked && !must_link,
        ..record.clone()
    });
    record.linked |= must_link;
    if plan.has_host() {
        record.plugin_entry.take();
    }
    plan.records[1] = Some(record);
    if plan.has_host() {
        sessions::separate(&mut plan, config)?;
    }
    Ok(plan)
}

impl InstallPlanner<'_> {
    fn place(&mut self, package: Package, hooks: &[InstalledCopy]) -> Result<()> {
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
            self.plan.add(
                Step::Move {
                    from: spare,
                    to: target,
                },
                change,
            );
            return Ok(());
        }
        self.check_holds_nothing_else(&target)?;
        let is_ours = hooks
            .iter()
            .any(|copy| copy.path == target && copy.is_ours());
        // After an upgrade, uninstall restores what came before the first install and not our
        // earlier version.
        if !(is_ours && self.plan.before.1.is_some()) {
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

    fn enable_hooks(&mut self, options: Options) -> Result<()> {
        let switch = ["hooks", "internal", "enabled"];
        let internal = &self.config.json["hooks"]["internal"];
        let mut names = discovery::hook_names().map(str::to_owned).to_vec();
        // The first entry turns the host's open discovery into an allowlist.
        if internal["enabled"] == true
            && internal["entries"]
                .as_object()
                .is_none_or(|entries| entries.is_empty())
            && discovery::extra_dirs(self.config).is_empty()
        {
            self.plan
                .notes
                .push("Every hook runs now because none is named. Each gets an entry, to keep it running.".into());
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
                self.plan.notes.push(format!(
                    "{name} stays disabled; `openclaw hooks enable {name}` turns it on."
                ));
            }
        }
        Ok(())
    }

    fn enable_plugin(&mut self, plugins: &[InstalledCopy]) {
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
            if listed
                .iter()
                .any(|(index, path)| *index == at && path.starts_with(&copy.path))
            {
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

        let allow = ["plugins", "allow"];
        if let length @ 1.. = self.sections.list(&allow).len() {
            self.sections.insert(&allow, PLUGIN.into(), length);
        }
        // Before the first install, `false` is about the plugin that ours replaces.
        if own.is_none() || self.sections.get(PLUGIN_ENTRY)["enabled"] != false {
            self.sections.enable(&[PLUGIN_ENTRY, &["enabled"]].concat());
        }
        if self.sections.get(PLUGIN_ENTRY)["hooks"]["allowConversationAccess"] != true {
            self.sections
                .enable(&[PLUGIN_ENTRY, &["hooks", "allowConversationAccess"]].concat());
            let note = "This grants the plugin its one permission, allowConversationAccess: \
                        to see each turn's messages and add to its prompt.";
            self.plan.notes.push(note.into());
        }
    }

    /// A copy in one of the host's own folders is moved. One that a setting points at is the
    /// user's, and stays.
    fn retire(&mut self, copies: &[InstalledCopy]) -> Result<()> {
        let is_pointed_at = |copy: &&InstalledCopy| {
            matches!(
                copy.source,
                CopySource::ExtraDir(_) | CopySource::LoadPath(_)
            )
        };
        for copy in copies
            .iter()
            .filter(|copy| !is_pointed_at(copy))
            .chain(copies.iter().filter(is_pointed_at))
        {
            if self
                .gone
                .iter()
                .any(|gone| copy.path.starts_with(gone) || *gone == copy.path.join("HOOK.md"))
            {
                continue;
            }
            if is_pointed_at(&copy) {
                self.plan.notes.push(format!(
                    "The {} in {} stays there, unused.",
                    copy.name,
                    copy.path.display()
                ));
                continue;
            }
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
            let load_path =
                (copy.source == CopySource::Npm && copy.wins).then(|| copy.path.clone());
            self.record.moved.push(Moved {
                from: from.clone(),
                to: to.clone(),
                load_path,
            });
            self.plan.add(
                Step::Move {
                    from: from.clone(),
                    to,
                },
                format!("move {} to the backup", from.display()),
            );
            self.gone.push(from);
        }
        Ok(())
    }

    fn other_hook_in(&self, folder: &Path) -> Option<InstalledCopy> {
        let replaced = discovery::hook_names();
        let mut hooks = discovery::hooks(self.config).into_iter();
        hooks.find(|hook| hook.path.starts_with(folder) && !replaced.contains(&hook.name.as_str()))
    }

    /// Refuses to move a folder that other hooks, or the user's data, would go with.
    fn check_holds_nothing_else(&self, folder: &Path) -> Result<()> {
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
        Err(Error::Refused(format!(
            "{folder} has to go to the backup, but {inside} is in use; move that elsewhere first"
        )))
    }
}
