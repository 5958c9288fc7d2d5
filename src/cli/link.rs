//! `clawbrief link` and `unlink`: one id more or less in a profile's `identities`.

use std::path::PathBuf;

use serde::Serialize;

use super::invocation::Invocation;
use super::names;
use super::report::{CommandReport, Failure};
use super::terminal::{Page, joined};
use crate::identity::{Identity, Kind};
use crate::profiles::facts::links;
use crate::profiles::{admin, link};
use crate::util::time::Clock;

/// Give a profile one more id
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clawbrief link Marit whatsapp:+12025550141")]
pub struct LinkArgs {
    /// The person's name, or an id that their profile already has
    #[arg(value_name = "PERSON")]
    known: String,
    /// The same person's other id
    #[arg(value_name = "NEW ID")]
    new: String,
}

/// Take an id out of a profile's identities
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clawbrief unlink whatsapp:+12025550141")]
pub struct UnlinkArgs {
    /// The id, or the name of a person who has one linked id
    #[arg(value_name = "ID")]
    id: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Linked {
    id: Identity,
    file: PathBuf,
    linked: bool,
    changed: bool,
    /// Where each unedited `createOnMiss` file for the id went.
    moved_aside: Vec<PathBuf>,
}

pub fn link(invocation: &Invocation, args: LinkArgs) -> Result<Linked, Failure> {
    let known = names::person(invocation, &args.known)?;
    let new = names::person(invocation, &args.new)?;
    link_id(invocation, known, new)
}

/// Gives the profile of `known` the id `new`.
pub fn link_id(invocation: &Invocation, known: Identity, new: Identity) -> Result<Linked, Failure> {
    let request = invocation.request()?;
    let link = link::link(invocation.engine.fact_store(&request), &known, &new);
    let link = link.map_err(|why| Failure::Failed(why.to_string()))?;
    Ok(Linked {
        id: new,
        file: link.file,
        linked: true,
        changed: link.is_changed,
        moved_aside: link.moved_aside,
    })
}

pub fn unlink(invocation: &Invocation, args: UnlinkArgs) -> Result<Linked, Failure> {
    let person = names::find(invocation, Kind::Person, &args.id)?;
    let id = match &person.ids[..] {
        [id] | [_, id] => id.clone(),
        ids => {
            return Err(Failure::Usage(format!(
                "{} has several linked ids: {}. Give the one to take out",
                person.name_or_id(),
                joined(&ids[1..])
            )));
        }
    };
    let setup = invocation.setup()?;
    let workspace = invocation.workspace(&setup)?;
    let profile_admin = invocation.engine.profile_admin(&setup, &workspace);
    let mut files = profile_admin.files_of(&id);
    let first = files.first().ok_or_else(|| no_profile(&id))?.clone();
    files.retain(|file| admin::has_alias(file, &id));
    let file = admin::only_file(&id, &files).map_err(|why| Failure::Failed(why.to_string()))?;
    let Some(file) = file else {
        return Err(Failure::Failed(format!(
            "{id} is the own id of {}, not one of its identities; \
             edit it, or see `clawbrief forget`",
            first.display()
        )));
    };
    links::separate(&setup.config.places, std::slice::from_ref(&id))?;
    let changed = admin::remove_alias(&file, &id)?;
    if profile_admin.files_of(&id).contains(&file) {
        let cause = format!(
            "{id} is out of the identities of {}, but is still its `id` or its name",
            file.display()
        );
        return Err(Failure::Failed(cause));
    }
    let clock = Clock::system();
    let intents = invocation.engine.intent_admin(&setup, &clock);
    intents.unlink(&id).map_err(|error| {
        Failure::Failed(format!(
            "{id} is unlinked, but intents may still go to it: {error}"
        ))
    })?;
    Ok(Linked {
        id,
        file,
        linked: false,
        changed,
        moved_aside: Vec::new(),
    })
}

impl Linked {
    pub fn is_changed(&self) -> bool {
        self.changed
    }
}

fn no_profile(id: &Identity) -> Failure {
    Failure::Failed(link::LinkRefusal::NoProfile(id.clone()).to_string())
}

impl CommandReport for Linked {
    fn show(&self, page: &mut Page) {
        let state = match (self.linked, self.changed) {
            (true, true) => "now resolves to",
            (true, false) => "already resolves to",
            (false, _) => "is no longer among the identities of",
        };
        page.line(format_args!("{} {state} {}", self.id, self.file.display()));
        if self.linked && self.changed {
            page.line(format_args!(
                "Both ids now get each other's private facts. `clawbrief unlink {}` undoes that.",
                self.id
            ));
        }
        for stub in &self.moved_aside {
            page.line(format_args!(
                "Its unedited createOnMiss file was moved to {}",
                stub.display()
            ));
        }
    }
}
