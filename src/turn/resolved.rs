//! All that is concluded from the facts of a turn.

use std::path::PathBuf;

use super::audience::{Audience, Authority, Doubt, Origin};
use super::host_facts::{HostFacts, given};
use super::rule::Scene;
use crate::host::session_key::{self, SessionKey, Shape};
use crate::host::{Config, DEFAULT_AGENT, Runtime};
use crate::identity::Identity;

#[derive(Clone, Debug)]
pub struct Turn {
    pub agent: String,
    /// The conversation, which several people may share.
    pub key: String,
    pub workspace: PathBuf,
    pub audience: Audience,
    pub authority: Authority,
    /// Set for an owners' room too, whose audience is the operator.
    pub(super) room: Option<Identity>,
    /// Whether it works for another run, in a session that nobody reads, as a subagent does.
    pub is_side_run: bool,
    /// Who wrote the message, where the host or the key proves it.
    pub speaker: Option<Identity>,
    pub speaker_name: Option<String>,
    /// The speaker, if they count as an owner only by the host's link to an administrator.
    pub administrator: Option<Identity>,
    /// Whether it is a group's turn that the host has put into the session of a direct chat.
    pub is_misrouted: bool,
    /// Whether the key itself names the room or the person, so that every turn of the conversation
    /// has them.
    pub keyed: bool,
    /// A turn on the main session of a closed household, without a sender: some owner is there.
    pub among_owners: bool,
    /// The ids of each owner that such a turn may stand for. Empty for any other turn.
    pub possible_owners: Vec<Vec<Identity>>,
    /// Whether a person started it, as far as the host says, and not a schedule, a subagent or
    /// another session.
    pub attended: bool,
    pub incognito: bool,
    pub run_id: Option<String>,
    pub runtime: Runtime,
}

impl Turn {
    pub fn new(facts: &HostFacts, config: &Config) -> Self {
        let key_text = given(&facts.session_key).unwrap_or_default();
        let key = SessionKey::parse(key_text);
        let shape = key.as_ref().map(|key| key.shape);
        let agent = key.as_ref().map(|key| key.agent).or(given(&facts.agent_id));
        let agent = agent.unwrap_or(DEFAULT_AGENT).to_lowercase();
        let scene = shape.map(|shape| Scene::new(facts, shape, &agent, config));
        let audience = scene
            .as_ref()
            .map_or(Audience::Unknown(Doubt::Key), Scene::audience);
        let authority = match &scene {
            Some(scene) => scene.authority(&audience),
            None if facts.sender_is_owner == Some(true) => Authority::Owner,
            None if facts.is_scheduled(None) => Authority::Owner,
            None => Authority::Nobody,
        };
        let is_side_run = scene.as_ref().is_some_and(Scene::is_side_run);
        let scene = scene.filter(|_| !is_side_run && !matches!(audience, Audience::Unknown(_)));
        let speaker = scene.as_ref().and_then(Scene::speaker);
        let is_operator = audience == Audience::Operator;
        let among_owners =
            speaker.is_none() && is_operator && scene.as_ref().is_some_and(Scene::is_closed);
        // The Control UI can start a session in a project, and the host then gives that folder as
        // the workspace.
        let may_be_in_project = shape
            == Some(Shape::Other {
                namespace: "dashboard",
            });
        Self {
            workspace: match given(&facts.workspace_dir) {
                Some(folder) if !may_be_in_project && !is_side_run => config.places.resolve(folder),
                _ => config.workspace(&agent),
            },
            room: match &audience {
                Audience::Room(room) => room.clone(),
                _ => scene.as_ref().filter(|_| is_operator).and_then(Scene::room),
            },
            keyed: scene.as_ref().is_some_and(Scene::is_keyed),
            administrator: scene.as_ref().and_then(Scene::administrator).cloned(),
            is_misrouted: scene.as_ref().is_some_and(Scene::is_misrouted),
            attended: facts.is_attended(shape),
            among_owners,
            possible_owners: if among_owners {
                config.household.owners()
            } else {
                Vec::new()
            },
            speaker_name: given(&facts.sender_name).map(str::to_owned),
            incognito: key.is_some_and(|key| key.incognito),
            run_id: facts.run_id.clone(),
            runtime: facts.runtime,
            key: key_text.to_owned(),
            agent,
            audience,
            authority,
            is_side_run,
            speaker,
        }
    }

    pub fn is_operator(&self) -> bool {
        self.audience == Audience::Operator
    }

    /// Whether no room, and nobody unknown, reads the reply.
    pub fn is_direct(&self) -> bool {
        matches!(self.audience, Audience::Operator | Audience::Person(_)) && self.room.is_none()
    }

    pub fn room(&self) -> Option<&Identity> {
        self.room.as_ref()
    }

    /// The id of the topic or thread, in a room that has them: `telegram:-100:topic:7`.
    pub fn topic(&self) -> Option<Identity> {
        let room = self.room().filter(|_| self.keyed)?;
        let topic = session_key::topic_of(&self.key)?;
        Identity::room(room.channel(), &[room.value(), topic].concat()).ok()
    }

    /// The person whose wish it carries out, where one is known.
    pub fn asker(&self) -> Option<&Identity> {
        match &self.authority {
            Authority::Person(person) => Some(person),
            _ => self.speaker.as_ref(),
        }
    }

    /// The chat that the reply goes to: the room, or the person who wrote.
    pub fn chat(&self) -> Option<&Identity> {
        match &self.audience {
            Audience::Room(room) => room.as_ref(),
            Audience::Person(person) => Some(person),
            _ => self.room().or(self.speaker.as_ref()),
        }
    }

    /// Who is there in a turn `among_owners`, if the owners have one id between them.
    pub fn sole_owner(&self, config: &Config) -> Option<Identity> {
        let ids = self
            .among_owners
            .then(|| config.household.owners().concat())?;
        <[Identity; 1]>::try_from(ids).ok().map(|[owner]| owner)
    }

    /// What the runs that this one starts inherit, where it has no origin of its own.
    pub(super) fn as_origin(&self) -> Origin {
        Origin {
            audience: self.audience.clone(),
            authority: self.authority.clone(),
            key: self.key.clone(),
        }
    }
}
