//! Whom one turn may address by name: an owner anybody, and others their own circles and the
//! owners. A list of choices has only those whom the reply's readers may address too.

use std::cell::OnceCell;

use super::{Engine, Request};
use crate::host::channel;
use crate::identity::{Identity, Kind};
use crate::intents::ChatIds;
use crate::intents::address_book::{AddressBook, Addressee, Addressees, NotAddressed};
use crate::profiles::directory::{Directory, Entry, Named, Unresolved};
use crate::settings::Members;
use crate::turn::{Authority, Turn};
use crate::util::{event_loop, text};

const MAX_CHOICES: usize = 20;
const MAX_MEMBERS: usize = 50;
const THE_OWNER: &str = "the owner";

pub struct TurnsAddressBook<'a> {
    engine: &'a Engine,
    request: &'a Request,
    /// The turn's chat.
    chat: ChatIds,
    /// It is read only for a call that names somebody.
    everybody: OnceCell<Directory>,
}

/// Whom one person or one room may address.
struct Addressable<'a> {
    own: ChatIds,
    circles: Vec<(&'a str, &'a Members)>,
    owners: Vec<Identity>,
}

impl<'a> TurnsAddressBook<'a> {
    pub fn new(engine: &'a Engine, request: &'a Request, chat: ChatIds) -> Self {
        Self {
            engine,
            request,
            chat,
            everybody: OnceCell::new(),
        }
    }

    fn turn(&self) -> &'a Turn {
        &self.request.turn
    }

    fn everybody(&self) -> &Directory {
        let read = || {
            self.engine
                .directory(&self.request.setup, &self.turn().workspace)
        };
        self.everybody.get_or_init(|| event_loop::never(read))
    }

    fn is_owner(&self) -> bool {
        self.turn().is_operator() || self.turn().authority == Authority::Owner
    }

    /// The person who is asking, under all their ids.
    fn caller(&self) -> ChatIds {
        let id = self.turn().asker();
        id.map_or(ChatIds::NONE, |id| self.addressee(Kind::Person, id).chat)
    }

    fn addressable_by(&self, own: ChatIds) -> Addressable<'a> {
        let circles = self.request.setup.config.sharing.circles.iter();
        Addressable {
            circles: circles
                .filter(|(_, members)| own.is_among(members))
                .collect(),
            owners: self.request.context().owner_ids(),
            own,
        }
    }

    fn may_address(&self, named: &Named) -> bool {
        let is_this_chat = chat_of(named).is_some_and(|chat| chat.is_same(&self.chat));
        self.is_owner() || is_this_chat || self.addressable_by(self.caller()).has(named)
    }

    /// Whether whoever reads the reply may learn that `named` exists.
    fn may_list(&self, named: &Named) -> bool {
        let has_name = !matches!(named, Named::Person(it) | Named::Room(it) if it.name.is_none());
        self.turn().is_operator() || (has_name && self.addressable_by(self.chat.clone()).has(named))
    }

    fn resolve(&self, typed: &str) -> Result<Named, NotAddressed> {
        let mut known = self.everybody().clone();
        known.retain(|named| self.may_address(named));
        let doubt = self.drop_doubtful(&mut known, typed);
        let unresolved = match known.find(typed) {
            Ok(named) if self.may_address(&named) => return Ok(named),
            Err(Unresolved::Ambiguous { choices, .. }) => return Err(self.unclear(typed, &choices)),
            Err(bad_id @ Unresolved::BadId { .. }) => Some(bad_id.to_string()),
            Ok(_) | Err(Unresolved::Unknown { .. }) => doubt.filter(|_| self.turn().is_operator()),
        };
        match self.by_description(&known, typed).as_slice() {
            [] => {
                Err(unresolved.map_or_else(|| self.unknown(&known, typed), NotAddressed::Unknown))
            }
            [only] => Ok(only.clone()),
            several => Err(self.unclear(typed, several)),
        }
    }

    /// Takes a stranger out of `known` who alone goes by `typed`, and says why.
    fn drop_doubtful(&self, known: &mut Directory, typed: &str) -> Option<String> {
        let found = known.find(typed).ok()?;
        let person = found.entry(Kind::Person)?;
        let doubt = self.engine.doubt_of_name(self.request, person, typed)?;
        known.retain(|named| *named != found);
        Some(doubt)
    }

    /// Those whom `typed` describes without being their name: a choice as it was listed, the
    /// caller, the owner or, for an owner, a `relationship` such as "my partner".
    fn by_description(&self, known: &Directory, typed: &str) -> Vec<Named> {
        let typed = text::one_line(typed).to_lowercase();
        let role = typed.trim_start_matches("my ").trim_start_matches("the ");
        if role == "owner" {
            let household = &self.request.setup.config.household;
            let here = self
                .turn()
                .chat()
                .and_then(|it| household.owner_on(it.channel()));
            let owner = here.or_else(|| self.request.context().owner_ids().into_iter().next());
            return Vec::from_iter(owner.and_then(|id| known.find(id.as_str()).ok()));
        }
        let caller = self.caller();
        if matches!(role, "me" | "myself") {
            let own = caller.ids.first();
            return Vec::from_iter(own.and_then(|id| known.find(id.as_str()).ok()));
        }
        let is_related = |person: &Entry| {
            let relationship = person.relationship.as_deref().unwrap_or_default();
            relationship.to_lowercase() == role
                && !person.ids.iter().any(|id| caller.ids.contains(id))
        };
        let fits = |named: &&Named| {
            self.label(named).to_lowercase() == typed
                || (self.is_owner() && named.entry(Kind::Person).is_some_and(is_related))
        };
        known.all().iter().filter(fits).cloned().collect()
    }

    /// An id is for the operator alone, so for others the circles that they share tell namesakes
    /// apart.
    fn label(&self, named: &Named) -> String {
        if self.turn().is_operator() {
            return named.to_string();
        }
        let Some(chat) = chat_of(named) else {
            return format!("{} (a circle)", named.name());
        };
        let addressable = self.addressable_by(self.chat.clone());
        let shared = addressable
            .circles
            .iter()
            .filter(|(_, it)| chat.is_among(it));
        let mut hints = Vec::from_iter(shared.map(|(name, _)| *name));
        hints.extend(addressable.is_owner(&chat).then_some("an owner"));
        hints.extend((chat.kind == Kind::Room).then_some("a room"));
        if hints.is_empty() {
            return named.name().to_owned();
        }
        format!("{} ({})", named.name(), hints.join(", "))
    }

    fn choices(&self, all: &[Named]) -> Vec<String> {
        let listed = all.iter().filter(|named| self.may_list(named));
        let labels = listed.take(MAX_CHOICES).map(|named| self.label(named));
        labels.map(|label| format!("\"{label}\"")).collect()
    }

    fn unclear(&self, typed: &str, all: &[Named]) -> NotAddressed {
        let mut choices = self.choices(all);
        if choices.len() < all.len() {
            choices.push("somebody who is not listed here".to_owned());
        }
        NotAddressed::Unclear(format!(
            "\"{}\" could be {}. Ask which is meant, and give that choice as it is written, or a \
             fuller name",
            text::one_line(typed),
            choices.join(" or ")
        ))
    }

    /// It reads the same whether nobody has that name, or somebody out of reach does.
    fn unknown(&self, known: &Directory, typed: &str) -> NotAddressed {
        let mut choices = self.choices(known.all());
        if !self.turn().is_operator() {
            choices.push(format!("\"{THE_OWNER}\""));
        }
        let advice = match choices.is_empty() {
            true => "Nobody has a profile yet, so give a channel:id".to_owned(),
            false => format!("Some that can are {}", choices.join(", ")),
        };
        NotAddressed::Unknown(format!(
            "\"{}\" is no person, room or circle that can be addressed from here. {advice}",
            text::one_line(typed)
        ))
    }

    fn addressee(&self, kind: Kind, id: &Identity) -> Addressee {
        let entry = self.everybody().with_id(kind, id);
        let mut chat = ChatIds::one(kind, id.clone());
        let others = entry.iter().flat_map(|entry| &entry.ids);
        chat.ids
            .extend(others.filter(|other| *other != id).cloned());
        let without_name = || match kind {
            _ if self.turn().is_operator() => id.to_string(),
            Kind::Room => "a room".to_owned(),
            Kind::Person if self.request.context().owner_ids().contains(id) => THE_OWNER.to_owned(),
            Kind::Person => "somebody without a profile".to_owned(),
        };
        let name = entry.and_then(|entry| entry.name.clone());
        Addressee {
            name: name.unwrap_or_else(without_name),
            chat,
        }
    }

    /// Each once. A circle does not say which of its ids are rooms.
    fn members(&self, members: &Members) -> Vec<Addressee> {
        let is_room = |id: &&Identity| {
            self.everybody().with_id(Kind::Room, id).is_some()
                || channel::is_room(id.channel(), id.value())
        };
        let rooms = Vec::from_iter(members.rooms.iter().filter(is_room));
        let is_person = |id: &&Identity| {
            let mut rooms = rooms.iter();
            !rooms.any(|room| room.as_str().eq_ignore_ascii_case(id.as_str()))
        };
        let people = members.people.iter().filter(is_person);
        let people = people.map(|id| self.addressee(Kind::Person, id));
        let mut found: Vec<Addressee> = Vec::new();
        for member in people.chain(rooms.iter().map(|id| self.addressee(Kind::Room, id))) {
            if !found.iter().any(|known| known.chat.is_same(&member.chat)) {
                found.push(member);
            }
        }
        found
    }
}

impl AddressBook for TurnsAddressBook<'_> {
    fn find(&self, typed: &str) -> Result<Addressees, NotAddressed> {
        let named = self.resolve(typed)?;
        let members = match &named {
            Named::Person(person) => vec![self.addressee(Kind::Person, person.id())],
            Named::Room(room) => vec![self.addressee(Kind::Room, room.id())],
            Named::Circle { members, .. } => self.members(members),
        };
        if !(1..=MAX_MEMBERS).contains(&members.len()) {
            return Err(NotAddressed::Unclear(format!(
                "a circle can be addressed only if it has 1 to {MAX_MEMBERS} members; name a person \
                 or a room"
            )));
        }
        Ok(Addressees {
            circle: matches!(named, Named::Circle { .. }).then(|| named.name().to_owned()),
            members,
        })
    }

    /// Anybody can choose a display name, so only an owner's or a circle member's profile names
    /// them without their id.
    fn callers_name(&self) -> String {
        let caller = self.caller();
        let entry = caller.ids.first();
        let entry = entry.and_then(|id| self.everybody().with_id(Kind::Person, id));
        let name = entry.and_then(|entry| entry.name.clone());
        match (name, caller.ids.first()) {
            (Some(name), _) if self.is_owner() || self.is_caller_in_circle() => name,
            _ if self.is_owner() => THE_OWNER.to_owned(),
            (Some(name), Some(id)) => format!("{name} ({id})"),
            (None, Some(id)) => id.to_string(),
            (_, None) => "somebody unknown".to_owned(),
        }
    }

    fn is_caller_in_circle(&self) -> bool {
        !self.addressable_by(self.caller()).circles.is_empty()
    }
}

impl Addressable<'_> {
    fn has(&self, named: &Named) -> bool {
        let mut circles = self.circles.iter();
        match chat_of(named) {
            Some(chat) => {
                chat.is_same(&self.own)
                    || self.is_owner(&chat)
                    || circles.any(|(_, members)| chat.is_among(members))
            }
            None => circles.any(|(name, _)| *name == named.name()),
        }
    }

    fn is_owner(&self, chat: &ChatIds) -> bool {
        chat.kind == Kind::Person && chat.ids.iter().any(|id| self.owners.contains(id))
    }
}

/// `None` for a circle.
fn chat_of(named: &Named) -> Option<ChatIds> {
    let of_kind = |kind| {
        let ids = named.entry(kind)?.ids.clone();
        Some(ChatIds { kind, ids })
    };
    of_kind(Kind::Person).or_else(|| of_kind(Kind::Room))
}
