//! `/brief me`, `/brief forget`, `/brief link` and `/brief unlink`, by which anybody sees and
//! changes what is kept about them, without the model.

use super::forget::Mode;
use super::{Engine, Request};
use crate::guard::notices::Notice;
use crate::host::channel;
use crate::identity::{Identity, Kind};
use crate::profiles::facts::codes::DirectChat;
use crate::profiles::facts::{FactReach, FactRefusal, FactVisibility, KeptFact};
use crate::profiles::link::{self, LinkRefusal};
use crate::turn::Authority;
use crate::util::log::Part;
use crate::util::{event_loop, text};

const VERBS: [&str; 4] = ["me", "forget", "link", "unlink"];
/// A phone may end a message with one of these.
const STOPS: [char; 2] = ['.', '!'];
/// With the rest of an answer, this many characters of facts fit into one message on Discord.
const PAGE_CHARS: usize = 1_400;
const NO_OWNER_RIGHTS: &str = "Linking never gives an id an owner's rights.";
const FORGET_USAGE: &str = "Send `/brief forget` with some words of a fact, or `/brief forget me` \
    to remove all that is kept about you.";
const NO_MATCH: &str = "No fact that you gave has all of those words, so I have removed nothing. \
    Send `/brief me` to see your facts, and try again with one word from the list. To remove \
    everything, send just `/brief forget me`.";

pub struct OwnReply {
    /// For the chat that asked.
    pub text: String,
    /// For a direct chat. It is sent first.
    pub aside: Option<Notice>,
    /// In place of `text`, if `aside` did not go.
    pub if_not_sent: Option<String>,
}

/// One command of one person.
struct Command<'a> {
    engine: &'a Engine,
    request: &'a Request,
    person: Identity,
    account: Option<&'a str>,
}

impl Engine {
    pub fn is_own_command(arguments: &str) -> bool {
        let (verb, _) = first_word(arguments);
        VERBS.contains(&&*verb)
    }

    /// Ends any link code in the `arguments` of a command that others can read.
    pub fn cancel_codes_seen(&self, request: &Request, arguments: &str) {
        let call = request.context();
        if !call.turn.is_direct() {
            self.link_codes.cancel(call, arguments);
        }
    }

    /// `account` is the bot that got the command. It may wait.
    pub fn own_command(
        &self,
        request: &Request,
        account: Option<&str>,
        arguments: &str,
    ) -> OwnReply {
        let reply = self.reply_to(request, account, arguments);
        let gateway = self.continuity.gateway(&request.setup.config.places);
        let aside = reply.aside.iter().map(|aside| &aside.text);
        for text in aside.chain([&reply.text]).chain(&reply.if_not_sent) {
            gateway.outside_messages.keep_out(text);
        }
        reply
    }

    fn reply_to(&self, request: &Request, account: Option<&str>, arguments: &str) -> OwnReply {
        let call = request.context();
        let (verb, rest) = first_word(arguments);
        let Some(person) = call.writer() else {
            return said("This chat does not tell me who you are. Send that in a direct chat.");
        };
        let command = Command {
            engine: self,
            request,
            person,
            account,
        };
        let words = rest.trim_end_matches(STOPS).split_whitespace();
        let words: Vec<_> = words.map(str::to_lowercase).collect();
        match (&*verb, &*Vec::from_iter(words.iter().map(String::as_str))) {
            _ if !request.setup.profiles.enabled => said("Profiles are turned off."),
            ("me", _) => command.privately(&command.me(rest.parse().unwrap_or(1))),
            _ if !call.may_write() => said("An incognito conversation changes nothing."),
            ("forget", [] | ["all"]) => said(FORGET_USAGE),
            ("forget", ["me"]) => command.if_not_for_an_owner(Command::ask_to_forget),
            ("forget", ["me", "yes"]) => command.if_not_for_an_owner(Command::forget_person),
            ("forget", ["all", ..]) => command.forget_facts(first_word(rest).1, true),
            ("forget", _) => command.forget_facts(rest, false),
            _ if !call.turn.is_direct() => said(
                "That works only in a direct chat with me. A code that is sent here is cancelled.",
            ),
            ("link", []) => command.if_proven(Command::offer_link),
            ("link", _) => command.if_proven(|it| it.link(rest)),
            _ => command.if_proven(|it| it.unlink(rest)),
        }
    }
}

impl Command<'_> {
    fn me(&self, page: usize) -> String {
        let fact_store = self.engine.fact_store(self.request);
        let config = &self.request.setup.config;
        let ids = event_loop::never(|| fact_store.ids_in_profile(&self.person));
        let circles = config.sharing.circles.iter();
        let circles = circles.filter(|(_, it)| ids.iter().any(|id| it.people.contains(id)));
        let circles = Vec::from_iter(circles.map(|(name, _)| name));
        let mut lines = vec![format!("Your ids: {}.", quoted(&ids))];
        if config.household.is_owner(&self.person) {
            lines.push("You are an owner.".into());
        }
        lines.push(match circles.is_empty() {
            true => "You are in no circle.".into(),
            false => format!("Your circles: {}.", circles.join(", ")),
        });
        let linked = event_loop::never(|| fact_store.linked_ids(&self.person));
        let apart = ids
            .iter()
            .filter(|id| linked.as_ref().is_ok_and(|it| !it.contains(id)));
        let apart = Vec::from_iter(apart.cloned());
        if !apart.is_empty() {
            lines.push(format!(
                "Private facts are kept apart from {} until you send `/brief link`.",
                quoted(&apart)
            ));
        }
        let fault = fact_store.profile_fault(&self.person);
        lines.push(match fact_store.list(&self.person, self.reach()) {
            Ok(facts) if !facts.is_empty() => page_of(&facts, page),
            Ok(_) if fault.is_some() => "You have given me no private facts.".into(),
            Ok(_) => "You have given me no facts to remember.".into(),
            Err(why) => format!("I cannot list your facts: {}.", self.told_of(&why)),
        });
        if let Some(why) = fault {
            let why = self.told_of(&why);
            lines.push(format!("I cannot list your shared facts: {why}."));
        }
        lines.join("\n")
    }

    fn forget_facts(&self, words: &str, is_all: bool) -> OwnReply {
        let fact_store = self.engine.fact_store(self.request);
        let words = without_kind(words);
        self.privately(&match fact_store.forget(&self.person, self.reach(), words, is_all) {
            Ok(gone) => format!(
                "I have forgotten this:\n{}\nWhat we said about it stays in the conversation, and \
                 can be in my recap of it after `/new`. `/brief forget me` removes recaps too.",
                first_page(&gone)
            ),
            Err(FactRefusal::Several(facts)) => format!(
                "Several facts have those words, so I have kept them:\n{}\nSend more of the words, \
                 or put `all` before them.",
                first_page(&facts)
            ),
            Err(FactRefusal::NoMatch) => NO_MATCH.into(),
            Err(why) => format!("I could not forget that: {}.", self.told_of(&why)),
        })
    }

    /// Forgetting an owner also removes what only an owner may.
    fn if_not_for_an_owner(&self, command: fn(&Self) -> OwnReply) -> OwnReply {
        let fact_store = self.engine.fact_store(self.request);
        let ids = event_loop::never(|| fact_store.ids_in_profile(&self.person));
        let household = &self.request.setup.config.household;
        let is_owner = self.request.turn.authority == Authority::Owner;
        match ids.iter().find(|id| household.is_owner(id)) {
            Some(owner) if !is_owner => said(&format!(
                "This chat has an owner's profile, but not an owner's rights. Send that from \
                 {} instead.",
                owner.channel()
            )),
            _ => self.if_proven(command),
        }
    }

    fn ask_to_forget(&self) -> OwnReply {
        let call = self.request.context();
        self.engine.confirmations.expect(call, &self.person);
        said(
            "This removes your facts, your profile, your reminders and my copy of our last \
             messages, on every app that `/brief me` lists. It cannot be undone. To go on, send \
             `/brief forget me yes` within ten minutes.",
        )
    }

    fn forget_person(&self) -> OwnReply {
        let engine = self.engine;
        if !engine
            .confirmations
            .take(self.request.context(), &self.person)
        {
            return self.ask_to_forget();
        }
        if !engine
            .confirmations
            .admit(self.request.context(), &self.person)
        {
            return said("You have asked for that too often. Try again in an hour.");
        }
        let data = engine.forget(&self.request.setup, &self.person, None, Mode::Remove);
        let faults = data
            .as_ref()
            .map_or_else(|why| vec![why.to_string()], |it| it.errors.clone());
        for fault in faults {
            let log = engine.log.of(Part::Profiles);
            log.warn_once(format_args!("while forgetting {}: {fault}", self.person));
        }
        let Some(data) = data.ok().filter(|data| data.removed) else {
            return said("I could not remove all of it. The gateway's log tells an owner why.");
        };
        let mut lines = vec!["I have forgotten you."];
        if !data.moved_to.is_empty() {
            lines.push("The owner keeps a copy of your profile, without the facts that you gave.");
        }
        if data.kept.iter().any(|finding| !finding.lines.is_empty()) {
            lines.push(
                "Some of the owner's files still mention you, and only an owner can edit those.",
            );
        }
        lines.push("OpenClaw keeps its own record of our chats. Send `/new` to begin afresh.");
        said(&lines.join(" "))
    }

    fn offer_link(&self) -> OwnReply {
        let call = self.request.context();
        said(&match self.engine.link_codes.issue(call, self.chat()) {
            Ok(code) => format!(
                "Within ten minutes, send me this line in a direct chat on your other app:\n\n\
                 `/brief link {code}`\n\n\
                 Give it to nobody else, because whoever sends it gets your profile and your \
                 private facts. {NO_OWNER_RIGHTS}"
            ),
            Err(why) => format!("I cannot give you a code: {why}."),
        })
    }

    fn link(&self, code: &str) -> OwnReply {
        let (engine, person) = (self.engine, &self.person);
        let asker = match engine
            .link_codes
            .redeem(self.request.context(), person, code)
        {
            Ok(asker) => asker,
            Err(why) => return said(&format!("Nothing was linked: {why}.")),
        };
        if let Err(why) = link::link_either(engine.fact_store(self.request), &asker.person, person)
        {
            return said(&format!(
                "Nothing was linked: {}.",
                self.why_not_linked(why)
            ));
        }
        let linked = |other: &Identity| {
            format!(
                "This chat is now linked to `{other}`, and both get the same profile and private \
                 facts. {NO_OWNER_RIGHTS} If that is not you, send `/brief unlink {other}`."
            )
        };
        let reply = said(&linked(&asker.person));
        OwnReply {
            aside: Some(direct_message(asker, &linked(person))),
            if_not_sent: Some(format!("{}\nI could not tell the other chat.", reply.text)),
            ..reply
        }
    }

    fn unlink(&self, typed: &str) -> OwnReply {
        let fact_store = self.engine.fact_store(self.request);
        let others = match event_loop::never(|| fact_store.linked_ids(&self.person)) {
            Ok(mut ids) => ids.split_off(1),
            Err(error) => {
                return said(&format!(
                    "Nothing changed: {}.",
                    self.told_of(&error.into())
                ));
            }
        };
        let named = Identity::parse(Kind::Person, typed.trim_matches(['`', '.'])).ok();
        let Some(other) = named.filter(|id| others.contains(id)) else {
            return said(&match others.is_empty() {
                true => "No other id is linked to this chat.".into(),
                false => format!(
                    "Send `/brief unlink` with one of these: {}.",
                    quoted(&others)
                ),
            });
        };
        let gone = match link::part(fact_store, &self.person, &other) {
            Ok(gone) => gone,
            Err(why) => return said(&format!("That did not work: {}.", self.why_not_linked(why))),
        };
        let mut text = format!(
            "`{other}` is no longer linked to this chat. Each keeps the private facts that it \
             gave. Shared facts stay in the profile."
        );
        let request = self.request;
        let intents = self.engine.intent_admin(&request.setup, &request.clock);
        if let Err(error) = intents.unlink(&gone) {
            let log = self.engine.log.of(Part::Intents);
            log.warn_once(format_args!("intents may still go to {gone}: {error}"));
            text += " Reminders may still go to both, and the gateway's log tells an owner why.";
        }
        said(&text)
    }

    fn why_not_linked(&self, why: LinkRefusal) -> String {
        let told = match &why {
            LinkRefusal::Facts(why) => return self.told_of(why),
            LinkRefusal::Taken { .. } => {
                "each id has a profile of its own, so I take them for two people. An owner can \
                 merge the two"
            }
            _ => "the profiles need mending, and the gateway's log tells an owner how",
        };
        let log = self.engine.log.of(Part::Profiles);
        log.warn_once(format_args!("/brief link: {why}"));
        told.to_owned()
    }

    fn if_proven(&self, command: impl FnOnce(&Self) -> OwnReply) -> OwnReply {
        if channel::proves_person(&self.person) {
            return command(self);
        }
        said("An id on this channel does not prove who is writing, so an owner must do that.")
    }

    fn chat(&self) -> DirectChat {
        DirectChat {
            person: self.person.clone(),
            account: self.account.map(str::to_owned),
        }
    }

    fn reach(&self) -> FactReach {
        match channel::proves_person(&self.person) {
            true => FactReach::Own,
            false => FactReach::OwnShared,
        }
    }

    /// A room learns nothing from the reply, not even whether there was anything to say.
    fn privately(&self, text: &str) -> OwnReply {
        if self.request.turn.is_direct() {
            return said(text);
        }
        let if_not_sent = "I could not write to you directly. Send `/brief me` in a direct chat.";
        OwnReply {
            aside: Some(direct_message(self.chat(), text)),
            if_not_sent: Some(if_not_sent.to_owned()),
            ..said("I have answered you in a direct chat.")
        }
    }

    fn told_of(&self, why: &FactRefusal) -> String {
        self.engine.told_of(self.request, why)
    }
}

/// In lower case, and what follows it.
fn first_word(text: &str) -> (String, &str) {
    let text = text.trim();
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word.trim_end_matches(STOPS).to_lowercase(), rest.trim())
}

fn said(text: &str) -> OwnReply {
    OwnReply {
        text: text::inert(text),
        aside: None,
        if_not_sent: None,
    }
}

fn direct_message(DirectChat { person, account }: DirectChat, text: &str) -> Notice {
    Notice {
        channel: person.channel().to_owned(),
        target: channel::address(Kind::Person, &person),
        account,
        text: text::inert(text),
    }
}

fn quoted(ids: &[Identity]) -> String {
    Vec::from_iter(ids.iter().map(|id| format!("`{id}`"))).join(", ")
}

/// What follows a fact in a list.
fn kind(visibility: FactVisibility) -> &'static str {
    match visibility {
        FactVisibility::Private => " (private)",
        FactVisibility::Shared => " (shared)",
    }
}

/// `typed` may be a whole line from a list.
fn without_kind(typed: &str) -> &str {
    let kinds = [FactVisibility::Private, FactVisibility::Shared].map(kind);
    let bare = kinds.iter().find_map(|kind| typed.strip_suffix(kind));
    bare.unwrap_or(typed)
}

/// The lines of each page. There is always one.
fn pages(facts: &[KeptFact]) -> Vec<Vec<String>> {
    let mut pages = Vec::new();
    let mut page = Vec::new();
    let mut used = 0;
    for kept in facts {
        let line = text::snippet(&kept.fact.to_string(), PAGE_CHARS) + kind(kept.visibility);
        if used + text::len(&line) > PAGE_CHARS && !page.is_empty() {
            pages.push(std::mem::take(&mut page));
            used = 0;
        }
        used += text::len(&line) + 1;
        page.push(line);
    }
    pages.push(page);
    pages
}

fn first_page(facts: &[KeptFact]) -> String {
    let mut lines = pages(facts).swap_remove(0);
    let rest = facts.len() - lines.len();
    lines.extend((rest > 0).then(|| format!("(and {rest} more)")));
    lines.join("\n")
}

/// `number` counts from 1.
fn page_of(facts: &[KeptFact], number: usize) -> String {
    let pages = pages(facts);
    let number = number.clamp(1, pages.len());
    let mut text = format!("The facts that you gave:\n{}", pages[number - 1].join("\n"));
    if number < pages.len() {
        let (all, next) = (pages.len(), number + 1);
        text += &format!("\nThis is page {number} of {all}. Send `/brief me {next}` for the next.");
    }
    text + "\nTo remove one, send `/brief forget` with some of its words."
}
