//! Plans the steps that give each person who writes directly a session of their own and keep the
//! owners on the main one, and the steps that take both back.

use jiff::Timestamp;
use serde_json::Value;

use super::config_patch::{ConfigChange, Sections};
use super::plan::Step;
use super::record::{InstallRecord, Separation};
use super::rerouting::{BINDINGS, Rerouting, SCOPE, SECTIONS};
use super::{InstallError, Plan};
use crate::host::{Config, Openness, OwnerBinding, owner_bindings};
use crate::identity::Identity;

const SEPARATE: &str = "per-channel-peer";
pub const NO_OWNER_NOTE: &str = "No owner is known, so nobody was kept on the main session. \
    `clawbrief setup` names one, and puts them back on it.";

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
pub fn separate(plan: &mut Plan, config: &Config) -> Result<(), InstallError> {
    let before = recorded(plan.record_before.as_ref());
    let scope = &config.json["session"]["dmScope"];
    let must_set = scope.is_null() && config.direct_reach() != Openness::OwnersOnly;
    if !must_set && !is_in_force(&before, config) {
        return Ok(());
    }
    let mut rebinding = Rebinding::new(config, &before.bindings)?;
    if must_set {
        rebinding.sections.set(SCOPE, SEPARATE.into());
    }
    let notes = separation_notes(&rebinding, must_set, config);
    let must_reindex = must_set || before.must_reindex;
    if let Some(record) = &mut plan.record_meanwhile {
        // A run that is killed may leave the old bindings or the new ones.
        let mut bindings = before.bindings;
        bindings.retain(|binding| !rebinding.bindings.contains(binding));
        bindings.extend(rebinding.bindings.iter().cloned());
        record.separation = Separation {
            set_scope: true,
            bindings,
            must_reindex,
        };
    }
    if let Some(record) = &mut plan.record_after {
        record.separation = Separation {
            set_scope: true,
            bindings: rebinding.bindings,
            must_reindex: false,
        };
    }
    reroute(plan, rebinding.sections.changes, notes);
    if must_reindex {
        reindex(plan, config);
    }
    Ok(())
}

/// Only the steps that bring an earlier install's bindings in line with the owners.
pub fn plan_rebinding(config: &Config, now: Timestamp) -> Result<Plan, InstallError> {
    let mut plan = Plan::new(&config.places, now)?;
    if has_outdated_bindings(config)? {
        plan.record_meanwhile.clone_from(&plan.record_before);
        plan.record_after.clone_from(&plan.record_before);
        separate(&mut plan, config)?;
    }
    Ok(plan)
}

/// What an install means for people. `sets_scope` is false where an earlier one has set it.
fn separation_notes(rebinding: &Rebinding, sets_scope: bool, config: &Config) -> Vec<String> {
    let effect = if sets_scope {
        "keeps the main session"
    } else {
        "moves to the main session, and leaves any conversation of their own behind"
    };
    let of_owners = rebinding.newly_bound.iter().map(|owner| {
        format!(
            "The owner {owner} {effect}. Its transcript goes on, with what others said in it, \
             until an owner sends /new."
        )
    });
    if !sets_scope {
        return of_owners.collect();
    }
    let mut notes = vec![
        "Everybody who wrote to the agent directly shared one conversation, the main session. \
         With this change each other person starts one of their own."
            .to_owned(),
    ];
    notes.extend(of_owners);
    notes.extend(rebinding.notes.iter().cloned());
    if !config.household.has_owner() {
        notes.push(NO_OWNER_NOTE.to_owned());
    }
    notes
}

/// Adds the steps of an uninstall to `plan`, whose records must be there already.
pub fn rejoin(plan: &mut Plan, config: &Config) -> Result<(), InstallError> {
    let before = recorded(plan.record_before.as_ref());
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
    if let Some(record) = &mut plan.record_meanwhile {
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
pub fn has_outdated_bindings(config: &Config) -> Result<bool, InstallError> {
    let separation = recorded(InstallRecord::read(&config.places)?.as_ref());
    if !is_in_force(&separation, config) {
        return Ok(false);
    }
    let rebinding = Rebinding::new(config, &separation.bindings)?;
    Ok(!rebinding.sections.changes.is_empty())
}

fn recorded(record: Option<&InstallRecord>) -> Separation {
    record
        .map(|record| record.separation.clone())
        .unwrap_or_default()
}

/// Whether we separated the sessions, and nobody has joined them since.
fn is_in_force(separation: &Separation, config: &Config) -> bool {
    let scope = config.json["session"]["dmScope"].as_str();
    separation.set_scope && scope.is_some_and(|scope| scope != "main")
}

fn reroute(plan: &mut Plan, changes: Vec<ConfigChange>, notes: Vec<String>) {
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
    fn new(config: &Config, recorded: &[Value]) -> Result<Self, InstallError> {
        let sections = Sections::read_named(&config.places.config_file, SECTIONS)?;
        let written = sections.list(BINDINGS).to_vec();
        let places: Vec<_> = (0..written.len())
            .filter(|place| recorded.contains(&written[*place]))
            .collect();
        let mut rebinding = Self {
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
                rebinding.notes.push(format!(
                    "The owner {owner} starts a new conversation too, because {why}."
                ));
                Vec::new()
            });
            let bindings: Vec<_> = wanted.iter().map(|wanted| &wanted.binding).collect();
            rebinding.bindings.extend(bindings.iter().copied().cloned());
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
                rebinding.newly_bound.push(owner);
            }
            missing.extend(wanted);
        }
        for binding in stale {
            rebinding.sections.remove(BINDINGS, binding.clone());
        }
        for OwnerBinding { binding, before } in missing {
            let list = rebinding.sections.list(BINDINGS);
            let next = before.and_then(|place| written.get(place));
            let at = list.iter().position(|other| Some(other) == next);
            let at = at.unwrap_or(list.len());
            rebinding.sections.insert(BINDINGS, binding, at);
        }
        Ok(rebinding)
    }
}

fn is_for(binding: &Value, owner: &Identity) -> bool {
    let rule = &binding["match"];
    rule["channel"] == owner.channel() && rule["peer"]["id"] == owner.value()
}
