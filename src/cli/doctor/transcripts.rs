//! Conversations that the host shares between people. clawbrief keeps each person's briefing apart,
//! but not what is already in a transcript.

use std::path::PathBuf;

use super::diagnosis::Diagnosis;
use super::fix::{Fix, INSTALL, by_hand, command, set, unset};
use crate::cli::terminal::joined;
use crate::host::{Config, DirectSender, OnMain, Openness};
use crate::identity::Identity;
use crate::install;

const SHARED: &str = "so the agent can repeat to one what another said or was told";

/// Finds the profile files that claim an id.
type ProfileOf<'a> = &'a dyn Fn(&Identity) -> Vec<PathBuf>;

pub fn check(report: &mut Diagnosis, config: &Config, profile_of: ProfileOf) {
    if config.json["session"]["scope"] == "global" {
        report.risk(
            config.reach(),
            format_args!(
                "session.scope is \"global\": every chat shares one transcript, {SHARED}, \
                 and nobody can be told apart"
            ),
            unset("session.scope"),
        );
    }
    direct_chats(report, config, profile_of);
    rooms(report, config);
    links(report, config, profile_of);
    match install::has_outdated_bindings(config) {
        Ok(false) => {}
        Ok(true) => report.problem(
            "the bindings that keep the owners on the main session no longer fit the owners, \
             the accounts or your own bindings",
            command(INSTALL),
        ),
        Err(error) => report.note(error, by_hand("correct it, or move it away")),
    }
}

fn direct_chats(report: &mut Diagnosis, config: &Config, profile_of: ProfileOf) {
    let on_main = config.on_main();
    let is_set = !config.json["session"]["dmScope"].is_null();
    let turns_away = config.guards_owners() && config.household.has_owner();
    let mut by_default = Openness::OwnersOnly;
    for guest in &on_main {
        let reach = match &guest.writer {
            DirectSender::Named(id) if config.household.is_owner(id) => continue,
            DirectSender::Paired => Openness::Paired,
            DirectSender::Named(_) | DirectSender::Anybody => Openness::Others,
        };
        let is_alone = is_alone(guest, &on_main, config, profile_of);
        match guest.binding {
            None if !is_set && (turns_away || !is_alone) => {
                by_default = by_default.max(reach);
            }
            _ if is_alone => {}
            None => report.note(
                format_args!(
                    "session.dmScope is \"main\": everybody who writes directly shares one \
                     transcript, {SHARED}, private notes included"
                ),
                unset("session.dmScope").then(INSTALL),
            ),
            Some(place) => report.note(
                format_args!(
                    "bindings[{place}] puts {} on the main session of {}: they share its \
                     transcript, {SHARED}",
                    described(&guest.writer),
                    guest.agent
                ),
                set(
                    &format!("bindings[{place}].session.dmScope"),
                    "per-channel-peer",
                ),
            ),
        }
    }
    let who = if by_default == Openness::Paired {
        "everybody whom you pair"
    } else {
        "everybody who writes directly"
    };
    let effect = if turns_away {
        "so all but the owners are turned away until each has a session of their own"
    } else {
        SHARED
    };
    report.risk(
        by_default,
        format_args!("session.dmScope is unset: {who} would share one transcript, {effect}"),
        command(INSTALL),
    );
}

/// Whether `guest` has their agent's main session to themselves.
fn is_alone(guest: &OnMain, all: &[OnMain], config: &Config, profile_of: ProfileOf) -> bool {
    let DirectSender::Named(id) = &guest.writer else {
        return false;
    };
    let is_them = |other: &OnMain| match &other.writer {
        DirectSender::Named(other) => is_one_person(id, other, profile_of),
        DirectSender::Paired | DirectSender::Anybody => false,
    };
    // The Control UI and the heartbeat work on the default agent's main session.
    let has_operator = config.household.has_owner() && guest.agent == config.agent_ids()[0];
    let mut on_same = all.iter().filter(|other| other.agent == guest.agent);
    !has_operator && on_same.all(is_them)
}

fn is_one_person(one: &Identity, other: &Identity, profile_of: ProfileOf) -> bool {
    let files = profile_of(one);
    one.value() == other.value() || (!files.is_empty() && files == profile_of(other))
}

fn described(writer: &DirectSender) -> &str {
    match writer {
        DirectSender::Named(id) => id.as_str(),
        DirectSender::Paired => "everybody whom you pair",
        DirectSender::Anybody => "anybody who writes",
    }
}

fn rooms(report: &mut Diagnosis, config: &Config) {
    let bound = config.bindings().iter().enumerate();
    let sessions = bound
        .map(|(place, binding)| (format!("bindings[{place}].session"), &binding["session"]))
        .chain([("session".to_owned(), &config.json["session"])]);
    for (name, _) in sessions.filter(|(_, session)| session["groupScope"] == "main") {
        if config.has_shared_rooms() {
            let setting = format!("{name}.groupScope");
            report.note(
                format_args!(
                    "{setting} is \"main\": rooms share the main session's transcript, \
                     so the agent can repeat in a room what an owner said or was told in private"
                ),
                set(&setting, "per-group"),
            );
        }
    }
}

fn links(report: &mut Diagnosis, config: &Config, profile_of: ProfileOf) {
    let is_owner = |id| config.household.is_owner(id);
    if config.reach() == Openness::OwnersOnly {
        return;
    }
    for link in &config.linked_people() {
        let people = &link.people;
        let pairs = people
            .iter()
            .enumerate()
            .flat_map(|(at, one)| people[at + 1..].iter().map(move |other| [one, other]));
        for pair @ [one, other] in pairs {
            let files = pair.map(profile_of);
            let have_profiles = files.iter().all(|files| !files.is_empty());
            let is_one_profile = have_profiles && files[0] == files[1];
            let what = match pair.map(is_owner) {
                [true, false] | [false, true] => "an owner with somebody who is not one",
                [false, false] if have_profiles && !is_one_profile => "two profiles",
                _ => continue,
            };
            let message = format!(
                "session.identityLinks joins {what} under '{}' ({})",
                link.label,
                joined(pair)
            );
            let key = |id| config.session_key(id, None, None);
            if key(one) == key(other) && !is_one_profile {
                let message = format!("{message}: they share one transcript, {SHARED}");
                report.problem(message, unlink(link.label));
            } else {
                let message = format!("{message}, which can give them one transcript");
                report.note(message, unlink(link.label));
            }
        }
    }
}

fn unlink(label: &str) -> Fix {
    let key = serde_json::Value::from(label);
    unset(&format!("session.identityLinks[{key}]"))
}
