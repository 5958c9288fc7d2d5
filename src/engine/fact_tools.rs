//! `profile_remember` and `profile_forget`. The host says whose facts they change, and an argument
//! can name somebody else only for an owner. `plugin/fact-tools.js` describes them to the model.

use serde_json::{Value, json};

use super::{Engine, Request};
use crate::host::channel;
use crate::identity::{Identity, Kind};
use crate::intents::tools::{ToolArgs, ToolRefusal};
use crate::profiles::facts::speaker::{self, NotPrivate};
use crate::profiles::facts::{
    FactReach, FactRefusal, FactVisibility, KeptFact, MAX_FACT_CHARS, NewFact, Remembered,
};
use crate::util::event_loop;
use crate::util::log::Part;

pub const FACT_TOOLS: [&str; 2] = [REMEMBER, FORGET];
const REMEMBER: &str = "profile_remember";
const FORGET: &str = "profile_forget";
/// A fact may be quoted with its date.
const MAX_WORDS_CHARS: usize = MAX_FACT_CHARS + 100;
const MAX_CHOICES: usize = 10;

impl Engine {
    /// Runs one of `FACT_TOOLS` with the arguments in `json`. It may wait.
    pub(super) fn call_fact_tool(
        &self,
        request: &Request,
        name: &str,
        json: &str,
    ) -> Result<Value, ToolRefusal> {
        if !request.setup.profiles.enabled {
            return Err(forbidden("profiles are turned off, so no facts are kept"));
        }
        if !request.context().may_write() {
            let why = "an incognito conversation changes nothing on disk; use an ordinary one";
            return Err(forbidden(why));
        }
        if name == REMEMBER {
            let known = ["text", "visibility", "replaces", "about"];
            return self.remember_by_tool(request, &ToolArgs::parse(json, &known)?);
        }
        let args = ToolArgs::parse(json, &["text", "about"])?;
        let (person, reach) = self.subject(request, &args)?;
        let words = args.required("text", MAX_WORDS_CHARS)?;
        let gone = self
            .fact_store(request)
            .forget(&person, reach, words, false);
        let gone = gone.map_err(|why| match why {
            FactRefusal::NoMatch if reach == FactReach::OwnShared => ToolRefusal::Input(format!(
                "{why} among the shared ones. `/brief forget <words>` reaches private ones too"
            )),
            why => self.tool_refusal(request, why),
        })?;
        Ok(json!({ "forgotten": texts(&gone) }))
    }

    /// What may be said of a refusal in the request's chat. Only the operator learns of files.
    pub(super) fn told_of(&self, request: &Request, why: &FactRefusal) -> String {
        let FactRefusal::Store(error) = why else {
            return why.to_string();
        };
        let log = self.log.of(Part::Profiles);
        log.warn_once(format_args!("cannot use facts: {error}"));
        if request.turn.is_operator() {
            return error.to_string();
        }
        "a file cannot be used just now, and the gateway's log tells an owner why".to_owned()
    }

    fn remember_by_tool(&self, request: &Request, args: &ToolArgs) -> Result<Value, ToolRefusal> {
        let call = request.context();
        let (person, reach) = self.subject(request, args)?;
        let chosen = args.choice("visibility", &["private", "shared"])?;
        let visibility = match chosen {
            Some("private") => FactVisibility::Private,
            None if reach != FactReach::Profile && call.turn.is_direct() => FactVisibility::Private,
            _ => FactVisibility::Shared,
        };
        if visibility == FactVisibility::Private {
            check_private(request, &person, reach)?;
        }
        let new = NewFact {
            text: args.required("text", MAX_FACT_CHARS)?,
            visibility,
            is_chosen: chosen.is_some(),
            replaces: args.text("replaces", MAX_WORDS_CHARS)?,
        };
        let kept = self.fact_store(request).remember(&person, reach, &new);
        let kept = kept.map_err(|why| self.tool_refusal(request, why))?;
        let mut result = json!({
            "status": if kept.is_new { "remembered" } else { "already remembered" },
            "about": person,
            "visibility": kept.visibility,
            "text": kept.fact.text,
        });
        if !kept.replaced.is_empty() {
            result["replaced"] = texts(&kept.replaced).into();
        }
        let warnings = self.warnings(request, &person, &new, &kept);
        if !warnings.is_empty() {
            result["warning"] = warnings.join(" ").into();
        }
        Ok(result)
    }

    fn warnings(
        &self,
        request: &Request,
        person: &Identity,
        new: &NewFact,
        kept: &Remembered,
    ) -> Vec<&'static str> {
        let fact_store = self.fact_store(request);
        let is_private = kept.visibility == FactVisibility::Private;
        let is_shared = |old: &KeptFact| old.visibility == FactVisibility::Shared;
        let is_direct = request.turn.is_direct();
        let has_other_owners = || event_loop::never(|| fact_store.has_other_owners(person));
        let has_unlinked_ids = || {
            let linked = event_loop::never(|| fact_store.linked_ids(person)).unwrap_or_default();
            linked.len() < event_loop::never(|| fact_store.ids_in_profile(person)).len()
        };
        let warnings = [
            (
                new.replaces.is_some() && kept.replaced.is_empty(),
                "No other fact had the words in replaces, so none was removed.",
            ),
            (
                is_private && new.replaces.is_some() && kept.replaced.iter().any(is_shared),
                "It is private and replaces a shared fact, so rooms are now told neither. To share \
                 it, call again with visibility shared.",
            ),
            (
                kept.is_hidden,
                "Their profile is marked as hidden there, so rooms are not shown it.",
            ),
            (
                is_private && !is_direct,
                "It will be told only in their direct chat, but this room has read it.",
            ),
            (
                is_private && has_other_owners(),
                "Other owners share this conversation, and can learn what was said in it.",
            ),
            (
                is_private && is_direct && has_unlinked_ids(),
                "It is not known on their other apps until they send /brief link here.",
            ),
        ];
        let due = warnings.into_iter().filter(|(is_due, _)| *is_due);
        due.map(|(_, warning)| warning).collect()
    }

    /// Whose facts the call is about, and which of them it may touch.
    fn subject(
        &self,
        request: &Request,
        args: &ToolArgs,
    ) -> Result<(Identity, FactReach), ToolRefusal> {
        let call = request.context();
        let speaker = call.writer();
        let about = args.text("about", MAX_WORDS_CHARS)?;
        let is_speaker = |about: &&str| speaker.as_ref().is_some_and(|it| it.as_str() == *about);
        if let Some(about) = about.filter(|about| !is_speaker(about)) {
            if !(call.turn.is_operator() && call.turn.attended && call.turn.is_direct()) {
                return Err(forbidden(
                    "only an owner, in a direct chat, may use about; leave it out to act on the \
                     speaker's own facts",
                ));
            }
            let directory =
                event_loop::never(|| self.directory(&request.setup, &call.turn.workspace));
            let person = directory.find_one(Kind::Person, about);
            let person = person.map_err(|why| ToolRefusal::Input(why.to_string()))?;
            if let Some(doubt) = self.doubt_of_name(request, &person, about) {
                return Err(ToolRefusal::Input(doubt));
            }
            if channel::is_room(person.id().channel(), person.id().value()) {
                return Err(ToolRefusal::Input(
                    "about must name a person, not a room".into(),
                ));
            }
            if !person.ids.iter().any(|id| Some(id) == speaker.as_ref()) {
                return Ok((person.id().clone(), FactReach::Profile));
            }
        }
        let speaker = speaker.ok_or_else(|| {
            forbidden("the host names no speaker for this run, so it has nobody's facts to change")
        })?;
        let reach = match speaker::obstacle(call, &speaker) {
            None => FactReach::Own,
            Some(_) => FactReach::OwnShared,
        };
        Ok((speaker, reach))
    }

    fn tool_refusal(&self, request: &Request, why: FactRefusal) -> ToolRefusal {
        let message = self.told_of(request, &why);
        match why {
            FactRefusal::Several(facts) => {
                let choices = json!(texts(&facts[..facts.len().min(MAX_CHOICES)]));
                ToolRefusal::Input(format!(
                    "{message}, so nothing changed; give one of {choices}"
                ))
            }
            FactRefusal::Length | FactRefusal::ReadsAsHidden | FactRefusal::NoMatch => {
                ToolRefusal::Input(message)
            }
            FactRefusal::Full(_) | FactRefusal::TooFast | FactRefusal::TooManyStrangers => {
                ToolRefusal::TooMany(message)
            }
            FactRefusal::Collision | FactRefusal::Store(_) => ToolRefusal::Store(message),
        }
    }
}

/// A room may add a private fact, which it can never read back.
fn check_private(
    request: &Request,
    person: &Identity,
    reach: FactReach,
) -> Result<(), ToolRefusal> {
    if reach == FactReach::Profile {
        return Err(forbidden("a fact about somebody else can only be shared"));
    }
    match speaker::obstacle(request.context(), person) {
        None | Some(NotPrivate::Room) => Ok(()),
        Some(why) => Err(forbidden(format_args!(
            "nothing can be kept private here, because {why}. Tell them so and write it nowhere, \
             unless they agree to keep it as shared"
        ))),
    }
}

fn texts(facts: &[KeptFact]) -> Vec<&str> {
    facts.iter().map(|kept| &*kept.fact.text).collect()
}

fn forbidden(message: impl ToString) -> ToolRefusal {
    ToolRefusal::Forbidden(message.to_string())
}
