//! The questions about the owner, the other people and the rooms.

use crate::cli::circles::{self, Membership};
use crate::cli::invocation::Invocation;
use crate::cli::questions::Questions;
use crate::cli::report::Failure;
use crate::cli::terminal::joined;
use crate::cli::{add, names, newcomers, owner};
use crate::identity::{Identity, Kind};
use crate::profiles::directory::Entry;
use crate::profiles::naming::GivenName;

/// A gateway that anybody can write to has seen many strangers.
const MAX_ASKED: usize = 30;

struct Interview<'a> {
    invocation: &'a Invocation,
    questions: &'a Questions,
    session_keys: &'a [String],
    /// Saved together at the end, since each write of the config takes the host seconds.
    memberships: Vec<Membership>,
}

pub fn ask(
    invocation: &Invocation,
    questions: &Questions,
    session_keys: &[String],
) -> Result<(), Failure> {
    let mut interview = Interview {
        invocation,
        questions,
        session_keys,
        memberships: Vec::new(),
    };
    let asked = interview.ask_all();
    if !interview.memberships.is_empty() {
        questions.say("Saving the circles…");
        questions.or_say(circles::add(&interview.memberships))?;
    }
    asked
}

impl Interview<'_> {
    fn ask_all(&mut self) -> Result<(), Failure> {
        if !owner::is_named(&self.invocation.setup()?.config) {
            self.ask_owner()?;
        }
        self.questions.say(
            "\nA circle is a group, such as family, with which you can share notes and tools.",
        );
        self.ask_each(Kind::Person)?;
        self.questions.say("");
        self.ask_each(Kind::Room)
    }

    fn ask_owner(&self) -> Result<(), Failure> {
        let household = &self.invocation.setup()?.config.household;
        let directory = names::directory(self.invocation)?;
        let mut ids = Vec::new();
        let with_files = directory.entries(Kind::Person).map(|one| one.id().clone());
        let known = newcomers::known_ids(self.invocation, Kind::Person, self.session_keys)?;
        for id in known.into_iter().chain(with_files) {
            if !ids.contains(&id) && ids.len() < MAX_ASKED {
                ids.push(id);
            }
        }
        let mut choices = Vec::new();
        for id in &ids {
            choices.push(described(&directory.find_one(Kind::Person, id.as_str())?));
        }
        choices.push("Another id, or none for now".to_owned());
        let implied = ids.iter().position(|id| household.is_owner(id));
        self.questions.say("\nNothing is kept from the owner.");
        let question = "Which of these is you, the owner? Choose with the arrow keys";
        let chosen = match ids.is_empty() {
            true => None,
            false => ids.get(self.questions.choose(question, &choices, implied)?),
        };
        let question = "Your own id, which the agent tells you if you send it /brief";
        let id = match chosen {
            Some(id) => Some(id.clone()),
            None => self.ask_id(Kind::Person, question)?,
        };
        id.map_or(Ok(()), |id| self.make_owner(id))
    }

    fn make_owner(&self, id: Identity) -> Result<(), Failure> {
        self.questions.say("Waiting for OpenClaw…");
        let messages = self.questions.or_say(owner::add(self.invocation, &[id]))?;
        for message in messages.unwrap_or_default() {
            self.questions.say(message);
        }
        Ok(())
    }

    fn ask_each(&mut self, kind: Kind) -> Result<(), Failure> {
        let found = newcomers::find(self.invocation, kind, self.session_keys)?;
        for newcomer in found.iter().take(MAX_ASKED) {
            self.ask_about(kind, newcomer)?;
        }
        let (question, command) = match kind {
            Kind::Person => ("The id of anybody else, as channel:id", "people"),
            Kind::Room => ("The id of any other room, as channel:id", "rooms"),
        };
        if found.len() > MAX_ASKED {
            let rest = found.len() - MAX_ASKED;
            self.questions
                .say(format_args!("`clawbrief {command}` lists {rest} more."));
        }
        while let Some(id) = self.ask_id(kind, question)? {
            let entry = names::directory(self.invocation)?.find_one(kind, id.as_str())?;
            self.ask_about(kind, &entry)?;
        }
        Ok(())
    }

    fn ask_id(&self, kind: Kind, question: &str) -> Result<Option<Identity>, Failure> {
        self.questions.until_accepted(question, |typed| {
            let id = names::new_id(self.invocation, kind, typed)?;
            add::refuse_wrong_kind(kind, &id).map(|()| id)
        })
    }

    fn ask_about(&mut self, kind: Kind, newcomer: &Entry) -> Result<(), Failure> {
        let id = newcomer.id();
        let setup = self.invocation.setup()?;
        let is_owner = |id: &Identity| kind == Kind::Person && setup.config.household.is_owner(id);
        let question = match kind {
            Kind::Person if is_owner(id) => format!("The name of the owner, {id}"),
            Kind::Person => format!("The name of {}", described(newcomer)),
            Kind::Room => format!("The name of the room {id}"),
        };
        let add = |typed: &str| self.add(kind, typed, id);
        let Some(entry) = self.questions.until_accepted(&question, add)? else {
            return Ok(());
        };
        let name = entry.name_or_id();
        if entry.id() == id && !is_owner(id) {
            return self.ask_circles(entry);
        }
        let question = format!("{name} is an owner. Give {id} an owner's rights too?");
        if entry.ids.iter().any(is_owner)
            && !is_owner(id)
            && self.questions.confirm(&question, false)?
        {
            self.make_owner(id.clone())?;
        }
        Ok(())
    }

    /// The answer's first id is another than `id` if that was linked to somebody who is known.
    fn add(&self, kind: Kind, typed: &str, id: &Identity) -> Result<Entry, Failure> {
        let name = GivenName::parse(typed).map_err(|why| Failure::Usage(why.to_string()))?;
        let directory = names::directory(self.invocation)?;
        let mut ids = vec![id.clone()];
        if let Some(known) = add::namesake(&directory, kind, &name)
            && kind == Kind::Person
            && !known.ids.contains(id)
        {
            let question = format!("Is this {known} too? Both ids then get their private things.");
            if self.questions.confirm(&question, false)? {
                ids.insert(0, known.id().clone());
            }
        }
        let added = add::add(self.invocation, kind, &name, &ids)?;
        self.questions.show(&added);
        Ok(added.entry)
    }

    fn ask_circles(&mut self, member: Entry) -> Result<(), Failure> {
        if names::refuse_topic(member.id()).is_err() {
            return Ok(());
        }
        let setup = self.invocation.setup()?;
        let saved = setup.config.sharing.circles.iter().map(|(name, _)| name);
        let mut known: Vec<_> = saved
            .chain(self.memberships.iter().map(|it| it.circle.as_str()))
            .collect();
        known.sort_unstable();
        known.dedup();
        let hint = match known.is_empty() {
            true => "such as family".to_owned(),
            false => format!("so far: {}", joined(known)),
        };
        let question = format!("The circles of {} ({hint})", member.name_or_id());
        let circles = self.questions.until_accepted(&question, |typed| {
            let words = typed.split(',').map(circles::name);
            words.collect::<Result<Vec<_>, _>>().map_err(Failure::Usage)
        })?;
        for circle in circles.unwrap_or_default() {
            let member = member.clone();
            self.memberships.push(Membership { circle, member });
        }
        Ok(())
    }
}

/// Anybody can give themselves any name, and the operator should know whose word it is.
fn described(person: &Entry) -> String {
    match &person.name {
        Some(name) if person.is_self_named() => format!("{}, who goes by \"{name}\"", person.id()),
        _ => person.to_string(),
    }
}
