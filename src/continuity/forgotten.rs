//! When each person was last forgotten. What they said before is still in the host's transcript,
//! and may be in a gateway's memory, and must not come back from either.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::conversation::{Conversation, ConversationId, Party, Role, StoredMessage};
use super::state_dir::hash;
use crate::disk::{self, Access, FolderLock};
use crate::host::session_key::SessionKey;
use crate::identity::Identity;

/// Of the empty file whose time is that of a `forget`.
const EXTENSION: &str = "forgotten";
/// A mark further ahead than this means that the clock has moved back.
const MAX_AHEAD: SignedDuration = SignedDuration::from_mins(1);
/// So many marks never expire, because the host's transcript does not.
const MAX_LASTING: usize = 1_000;

/// The marks are empty, so that a full disk takes them.
pub fn mark(folder: &Path, ids: &[Identity], agent: Option<&str>) -> disk::Result<()> {
    let lock = FolderLock::acquire(folder)?;
    let mark = |id: &Identity| lock.replace(name(id.as_str(), agent), b"", Access::OwnerOnly);
    ids.iter().try_for_each(mark)
}

/// The oldest marks, which may expire.
pub fn surplus_marks(folder: &Path) -> Vec<PathBuf> {
    let mut marks = disk::files_in(folder, EXTENSION);
    marks.sort_by_cached_key(|mark| disk::modified(mark));
    marks.truncate(marks.len().saturating_sub(MAX_LASTING));
    marks
}

/// When `id` was last forgotten by `agent`, or by all agents.
pub fn last_time(folder: &Path, id: &str, agent: &str) -> Option<Timestamp> {
    let names = [name(id, None), name(id, Some(agent))];
    let times = names.iter().flat_map(|it| disk::modified(&folder.join(it)));
    let is_past = |at: &Timestamp| at.duration_since(Timestamp::now()) < MAX_AHEAD;
    times.filter(is_past).max()
}

fn name(id: &str, agent: Option<&str>) -> PathBuf {
    let agent = agent.unwrap_or_default();
    format!("{:016x}.{EXTENSION}", hash(&format!("{agent} {id}"))).into()
}

/// The conversation that belongs at `path`, without what has been forgotten. `None` if nothing has.
pub fn without_forgotten(path: &Path, conversation: &Conversation) -> Option<Conversation> {
    let folder = path.parent()?.parent()?;
    let gone = lines(folder, &conversation.id, conversation.all_lines(), None);
    if gone.is_empty() {
        return None;
    }
    let mut rest = conversation.clone();
    rest.retain(|line| !gone.iter().any(|gone| gone.is_same(line)));
    Some(rest)
}

/// Those of a conversation's `lines` that are forgotten: what a person said before their mark, and
/// the replies to that, however late. A line with the time `undated` may be of any age.
pub fn lines<'a>(
    folder: &Path,
    id: &'a ConversationId,
    lines: impl Iterator<Item = &'a StoredMessage>,
    undated: Option<Timestamp>,
) -> Vec<StoredMessage> {
    let key = SessionKey::parse(&id.key);
    let agent = key.map(|key| key.agent.to_lowercase()).unwrap_or_default();
    let party = match &id.party {
        Party::Person(id) | Party::Room(id) => Some(id.as_str()),
        Party::Operator | Party::Anyone => None,
    };
    let mut marks = HashMap::default();
    let mut mark_of = |id| {
        let look = || last_time(folder, id, &agent);
        *marks.entry(id).or_insert_with(look)
    };
    let mut is_last_request_gone = HashMap::default();
    let mut gone = Vec::new();
    for line in lines {
        let person = line.person.as_deref();
        let mark = [party, person].into_iter().flatten().flat_map(&mut mark_of);
        let is_older = |mark| line.at <= mark || Some(line.at) == undated;
        let mut is_gone = mark.max().is_some_and(is_older);
        if line.role == Role::Reply {
            is_gone |= is_last_request_gone.get(&person) == Some(&true);
        } else {
            is_last_request_gone.insert(person, is_gone);
        }
        if is_gone {
            gone.push(line.clone());
        }
    }
    gone
}
