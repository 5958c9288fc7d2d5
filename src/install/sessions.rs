//! Gives each person who writes directly a session of their own, keeps the owners on the main one,
//! and takes both back.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::config_patch::{Change, Sections};
use super::plan::Step;
use super::record::{Record, Separation};
use super::{Error, Plan, Result};
use crate::host::openclaw_cli::{OpenClawCli, SAYS_SIZE_DROP, SAYS_WRITE_REFUSED};
use crate::host::{Config, Openness, OwnerBinding, owner_bindings};
use crate::identity::Identity;

const SECTIONS: [&str; 2] = ["bindings", "session"];
const BINDINGS: &[&str] = &["bindings"];
const SCOPE: &[&str] = &["session", "dmScope"];
const SEPARATE: &str = "per-channel-peer";

/// A change of who shares a session, which is made whole or not at all.
#[derive(Clone)]
pub struct Rerouting {
    pub changes: Vec<Change>,
    /// What the changes mean for people.
    pub notes: Vec<String>,
}

/// The changes that bring our bindings in line with the owners and with the user's own bindings.
struct Rebinding {
    sections: Sections,
    /// Ours, once the changes are made.
    bindings: Vec<Value>,
    newly_bound: Vec<Identity>,
    /// Why an owner gets no binding.
    notes: Vec<String>,
}

/// Adds the steps of an install to `plan`, whose records must be there already.
pub fn separate(plan: &mut Plan, config: &Config) -> Result<()> {
    let before = recorded(plan.before.1.as_ref());
    let scope = &config.json["session"]["dmScope"];
    let must_set = scope.is_null() && config.direct_reach() != Openness::OwnersOnly;
    if !must_set && !is_in_force(&before, config) {
        return Ok(());
    }
    let mut rebinding = Rebinding::new(config, &before.bindings)?;
    let mut notes = Vec::new();
    if must_set {
        rebinding.sections.set(SCOPE, SEPARATE.into());
        notes.push(
            "Everybody who wrote to the agent directly shared one conversation, the main session. \
             With this change each other person starts one of their own."
                .to_owned(),
        );
    }
    notes.extend(rebinding.newly_bound.iter().map(|owner| {
        let effect = if must_set {
            "keeps the main session"
        } else {
            "moves to the main session, and leaves any conversation of their own behind"
        };
        format!(
            "The owner {owner} {effect}. Its transcript goes on, with what others said in it, \
             until an owner sends /new."
        )
    }));
    if must_set {
        notes.extend(rebinding.notes);
        if !config.household.has_owner() {
            notes.push(
                "No owner is known, so nobody was kept on the main session. \
                 Name one in commands.ownerAllowFrom and install again to put them back on it."
                    .to_owned(),
            );
        }
    }
    let must_reindex = must_set || before.must_reindex;
    let mut while_running = before.bindings;
    while_running.retain(|binding| !rebinding.bindings.contains(binding));
    while_running.extend(rebinding.bindings.iter().cloned());
    let states = [(while_running, must_reindex), (rebinding.bindings, false)];
    for (record, (bindings, must_reindex)) in plan.records.iter_mut().flatten().zip(states) {
        record.separation = Separation {
            set_scope: true,
            bindings,
            must_reindex,
        };
    }
    reroute(plan, rebinding.sections.changes, notes);
    if must_reindex {
        reindex(plan, config);
    }
    Ok(())
}

/// Adds the steps of an uninstall to `plan`, whose records must be there already.
pub fn rejoin(plan: &mut Plan, config: &Config) -> Result<()> {
    let before = recorded(plan.before.1.as_ref());
    let mut sections = Sections::read_named(&config.places.config_file, SECTIONS)?;
    let must_unset = before.set_scope && sections.get(SCOPE) == SEPARATE;
    let mut notes = Vec::new();
    if must_unset {
        sections.set(SCOPE, Value::Null);
        notes.push(
            "Everybody who writes to the agent directly shares the main session again, \
             with what the owners have said in it. Send /new first to keep that from them."
                .to_owned(),
        );
    }
    for binding in before.bindings {
        sections.remove(BINDINGS, binding);
    }
    let must_reindex = must_unset || before.must_reindex;
    if let Some(record) = &mut plan.records[0] {
        record.separation.must_reindex = must_reindex;
    }
    if !sections.changes.is_empty() {
        plan.host()?;
    }
    reroute(plan, sections.changes, notes);
    if must_reindex && plan.has_host() {
        reindex(plan, config);
    }
    Ok(())
}

/// Whether installing again would change the bindings that an install added.
pub fn has_outdated_bindings(config: &Config) -> Result<bool> {
    let separation = recorded(Record::read(&config.places)?.as_ref());
    if !is_in_force(&separation, config) {
        return Ok(false);
    }
    let rebinding = Rebinding::new(config, &separation.bindings)?;
    Ok(!rebinding.sections.changes.is_empty())
}

fn recorded(record: Option<&Record>) -> Separation {
    record
        .map(|record| record.separation.clone())
        .unwrap_or_default()
}

/// Whether we separated the sessions, and nobody has joined them since.
fn is_in_force(separation: &Separation, config: &Config) -> bool {
    let scope = config.json["session"]["dmScope"].as_str();
    separation.set_scope && scope.is_some_and(|scope| scope != "main")
}

fn reroute(plan: &mut Plan, changes: Vec<Change>, notes: Vec<String>) {
    if changes.is_empty() {
        return;
    }
    plan.changes.extend(changes.iter().map(ToString::to_string));
    plan.notes.extend(notes.iter().cloned());
    plan.steps.push(Step::Reroute(Rerouting { changes, notes }));
}

/// The scope decides whether the host indexes transcripts, and it pauses `memory_search` when its
/// sources change.
fn reindex(plan: &mut Plan, config: &Config) {
    if config.has_memory_core() {
        let agents = config.agent_ids();
        let change = format!("have OpenClaw reindex the memory of {}", agents.join(", "));
        plan.add(Step::Reindex(agents), change);
    } else {
        let note = "OpenClaw's memory-core plugin is off, so there is no memory index to rebuild.";
        plan.notes.push(note.to_owned());
    }
}

impl Rebinding {
    /// A binding that is no longer as `recorded` has it was changed by the user, and is theirs.
    fn new(config: &Config, recorded: &[Value]) -> Result<Self> {
        let sections = Sections::read_named(&config.places.config_file, SECTIONS)?;
        let written = sections.list(BINDINGS).to_vec();
        let places: Vec<_> = (0..written.len())
            .filter(|place| recorded.contains(&written[*place]))
            .collect();
        let mut it = Self {
            sections,
            bindings: Vec::new(),
            newly_bound: Vec::new(),
            notes: Vec::new(),
        };
        let mut owners = config.household.owners().concat();
        owners.sort();
        owners.dedup();
        let mut stale: Vec<_> = places.iter().map(|place| &written[*place]).collect();
        let mut missing = Vec::new();
        for owner in owners {
            let wanted = owner_bindings(config, &owner, &places).unwrap_or_else(|why| {
                it.notes.push(format!(
                    "The owner {owner} starts a new conversation too, because {why}."
                ));
                Vec::new()
            });
            let bindings: Vec<_> = wanted.iter().map(|wanted| &wanted.binding).collect();
            it.bindings.extend(bindings.iter().copied().cloned());
            let present: Vec<_> = stale
                .iter()
                .copied()
                .filter(|binding| is_for(binding, &owner))
                .collect();
            // Her bindings work by their order, so they stay or go together.
            if present == bindings {
                stale.retain(|binding| !is_for(binding, &owner));
                continue;
            }
            if present.is_empty() {
                it.newly_bound.push(owner);
            }
            missing.extend(wanted);
        }
        for binding in stale {
            it.sections.remove(BINDINGS, binding.clone());
        }
        for OwnerBinding { binding, before } in missing {
            let list = it.sections.list(BINDINGS);
            let next = before.and_then(|place| written.get(place));
            let at = list.iter().position(|other| Some(other) == next);
            let at = at.unwrap_or(list.len());
            it.sections.insert(BINDINGS, binding, at);
        }
        Ok(it)
    }
}

fn is_for(binding: &Value, owner: &Identity) -> bool {
    let rule = &binding["match"];
    rule["channel"] == owner.channel() && rule["peer"]["id"] == owner.value()
}

impl Rerouting {
    /// Returns a note if the host will not write to a config of this shape. Nothing has changed
    /// then, and failing would only keep the user from the rest of an install or an uninstall.
    pub fn make(&self, file: &Path, host: &OpenClawCli) -> Result<Option<String>> {
        let error = match write(&self.changes, file, host) {
            Err(Error::Host(error)) => error,
            result => return result.map(|()| None),
        };
        let Some(said) = error.saying(&[SAYS_WRITE_REFUSED, SAYS_SIZE_DROP]) else {
            return Err(error.into());
        };
        self.take_back(file, host)?;
        let by_hand: String = self
            .changes
            .iter()
            .map(|change| format!("\n    {change}{}", placement(change)))
            .collect();
        Ok(Some(format!(
            "OpenClaw refused to change who shares a session: {said}\n  \
             Make these changes by hand, and then run `openclaw memory index`:{by_hand}"
        )))
    }

    pub fn take_back(&self, file: &Path, host: &OpenClawCli) -> Result<()> {
        let inverses: Vec<_> = self.changes.iter().rev().map(Change::inverse).collect();
        write(&inverses, file, host)
    }
}

fn placement(change: &Change) -> String {
    match change {
        Change::Insert { at, .. } => format!(", as entry {}", at + 1),
        _ => String::new(),
    }
}

/// Reads the file anew, because the host may add bindings of its own whenever it writes.
fn write(changes: &[Change], file: &Path, host: &OpenClawCli) -> Result<()> {
    let mut sections = Sections::read_named(file, SECTIONS)?;
    for change in changes {
        sections.apply(change.clone());
    }
    let mut patch = Map::new();
    for change in &sections.changes {
        let name = &change.key()[0];
        let section = sections.get(&[name]);
        // A section that ends up empty must keep its `$include`.
        let value = if change.key() == SCOPE && (sections.spread || !section.is_null()) {
            json!({ "dmScope": sections.get(SCOPE) })
        } else {
            section.clone()
        };
        patch.insert(name.clone(), value);
    }
    if sections.spread {
        for (name, value) in patch {
            host.patch(&json!({ name: value }))?;
        }
    } else if !patch.is_empty() {
        host.patch(&patch.into())?;
    }
    Ok(())
}
