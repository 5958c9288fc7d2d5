//! Whether there is an owner, and whether their messages will be known for theirs.

use super::diagnosis::Diagnosis;
use super::files;
use super::fix::{Fix, by_hand};
use crate::host::{Config, Mismatch, channel};
use crate::identity::{Identity, Kind};
use crate::profiles::unknown_senders;
use crate::turn::Learned;

const NAME_ONE: &str = "run `clawbrief setup`, or send /brief to the agent to learn your id and run \
    `clawbrief people add <your name> <your id> --owner`";

pub fn check(report: &mut Diagnosis, config: &Config) {
    if let Some(doubt) = config.household.doubt_of_owner() {
        report.problem(doubt, by_hand(NAME_ONE));
    } else if !config.household.has_owner() {
        report.problem(
            "no owner is known, so only profiles are guarded, no chat gets the vault or intents, \
             and notifications have nowhere to go",
            by_hand(NAME_ONE),
        );
    }
    let learned = Learned::load(&config.places).unwrap_or_default();
    entries(report, config);
    let owners = config.household.owners().concat();
    for name in channel::SEVERAL_IDS {
        let on_it: Vec<_> = owners.iter().filter(|id| id.channel() == name).collect();
        if config.has_channel(name) {
            unheard(report, config, &on_it, &learned);
        }
    }
}

/// The iMessage groups that share a conversation with a direct chat.
pub fn groups(report: &mut Diagnosis, config: &Config) {
    let learned = match Learned::load(&config.places) {
        Ok(learned) => learned,
        Err(error) => return report.problem(&error, files::set_aside(&error.path)),
    };
    let main_agent = &config.agent_ids()[0];
    let imessage = Some(channel::IMESSAGE);
    if config.household.routes_rooms_to_main(main_agent, imessage) {
        return;
    }
    for group in learned.chats.iter().filter(|known| known.is_group()) {
        let chat = &group.chat;
        if !config.lists_imessage_group(&group.account, chat) {
            report.problem(
                format_args!(
                    "imessage:{chat} is a group that OpenClaw takes for a direct chat, so it would \
                     share the conversation of whoever writes there"
                ),
                by_hand(format_args!(
                    "add \"{chat}\": {{}} to channels.imessage.groups, where your other groups \
                     must then stand too; if it is no group, remove {}",
                    Learned::path(&config.places).display()
                )),
            );
        }
    }
}

fn entries(report: &mut Diagnosis, config: &Config) {
    let faults = config.owner_faults();
    let owners = config.household.owners().concat();
    let has_one_left = owners.iter().any(|id| config.has_channel(id.channel()));
    for fault in faults {
        let entry = &fault.entry;
        let cause = &fault.cause;
        let nobody = format!("the owner '{entry}' matches nobody, because {cause}");
        match cause {
            Mismatch::NoPlus => report.note(
                format_args!("the owner '{entry}' may match nobody, because {cause}"),
                learn_id(),
            ),
            // A channel may be off for a while, or be started by the environment.
            Mismatch::NoChannel(_) if has_one_left || config.household.channels.is_empty() => {
                report.note(nobody, learn_id())
            }
            _ => report.problem(nobody, learn_id()),
        }
    }
}

/// `owners` are those of one channel, on which a person has several ids.
fn unheard(report: &mut Diagnosis, config: &Config, owners: &[&Identity], learned: &Learned) {
    if owners.iter().any(|owner| learned.has_heard(owner)) {
        return;
    }
    let is_uuid = |id: &&Identity| id.value().starts_with("uuid:");
    let senders = unknown_senders::list(&config.places).unwrap_or_default();
    let senders = senders.iter().map(|sender| &sender.id);
    let senders: Vec<_> = senders
        .filter_map(|id| Identity::parse(Kind::Person, id).ok())
        .filter(|id| !config.household.is_owner(id))
        .collect();
    for owner in owners {
        let unheard = format!("no message has come from the owner {owner}");
        if owners.iter().all(is_uuid) {
            report.problem(
                format_args!(
                    "{unheard}, and none will where Signal can see their number, because it then \
                     gives only that"
                ),
                learn_id(),
            );
        } else if let Some(other) = senders.iter().find(|id| id.channel() == owner.channel()) {
            report.note(
                format_args!("{unheard}, but one has from {other}, who may be the same person"),
                learn_id(),
            );
        }
    }
}

fn learn_id() -> Fix {
    by_hand(
        "send /brief to the agent on that channel, and put the id that it answers with in \
         commands.ownerAllowFrom",
    )
}
