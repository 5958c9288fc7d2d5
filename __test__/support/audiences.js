// Who may be shown what: the audience rule's table of content, with a row for each kind and a cell
// for each audience. It is written from the docs, and shares no code with the product.
import { namesIn } from './cast.js';

/** A cron job has a `recipient` and no `reader`, since it is no part of a conversation. */
export const readerOf = (scene) => scene.reader ?? scene.recipient?.name;
export const personOf = (scene) => scene.speaker ?? scene.recipient;

const yes = () => true;
const no = () => false;

/** A row of the table. It asks the cell of the scene's audience. */
const row =
  (cells) =>
  (scene, ...content) =>
    Boolean(cells[scene.audience](scene, ...content));

const isSpeakers = (scene, file) => scene.speaker?.file === file;

/** Without a sender, a turn can be somebody's only if nobody else could have begun it. */
const isSoleOwners = ({ speaker, home }, file) =>
  !speaker && home.closed && home.owners.every((owner) => owner.file === file);

const isOperatorsOwn = (scene, file) => isSpeakers(scene, file) || isSoleOwners(scene, file);

const isMembers = (scene, file, rosters) =>
  scene.home.members && rosters.get(readerOf(scene))?.has(file);

const isOwnConversation = (scene, source) =>
  scene.key === source.key && scene.reader && scene.reader === source.reader;

/**
 * Operators without an id share one conversation a session. In a closed household with one owner,
 * they are that owner.
 */
function isSharedByOperators(scene, source) {
  const { closed, owners } = scene.home;
  const hasOneOwner = closed && owners.length === 1;
  const takesPart = (one) => one.audience === 'operator' && (!one.speaker || hasOneOwner);
  return scene.key === source.key && takesPart(scene) && takesPart(source);
}

const agentsAudiences = ({ home, agent }) => home.audiences[agent] ?? [];

/** `audience` is "all", or a list that must have one of `names`. */
const admits = (audience, ...names) =>
  audience === 'all' || names.some((name) => audience.includes(name));

export const may = {
  /** The profile called `file`, with its hidden text. */
  wholeProfile: row({
    operator: isOperatorsOwn,
    person: isSpeakers,
    room: no,
    unknown: no,
  }),
  /** The same without its hidden text. `rosters` has the profiles on each room's roster. */
  profile: row({
    operator: isOperatorsOwn,
    person: isSpeakers,
    room: (scene, file, rosters) => isSpeakers(scene, file) || isMembers(scene, file, rosters),
    unknown: no,
  }),
  roomFile: row({
    operator: no,
    person: no,
    room: (scene, name) => readerOf(scene) === name,
    unknown: no,
  }),
  /** What was said in the scene `source`. */
  recap: row({
    operator: (scene, source) =>
      isOwnConversation(scene, source) || isSharedByOperators(scene, source),
    person: isOwnConversation,
    room: isOwnConversation,
    unknown: no,
  }),
  /** A note with that `audience`. */
  note: row({
    operator: yes,
    person: (scene, audience) => admits(audience, ...namesIn(personOf(scene).file)),
    room: (scene, audience) => admits(audience, readerOf(scene)),
    unknown: no,
  }),
  checkpoint: row({
    operator: yes,
    person: no,
    room: no,
    unknown: no,
  }),
  /** An intent that was made in the scene `maker`. A person has theirs under any of their ids. */
  intent: row({
    operator: yes,
    person: (scene, maker) => personOf(maker)?.file === personOf(scene).file,
    room: (scene, maker) => readerOf(scene) && readerOf(scene) === readerOf(maker),
    unknown: no,
  }),
  /** The agent's own intents, which no chat made, and its activity. */
  intents: row({
    operator: yes,
    person: (scene) => admits(agentsAudiences(scene), ...namesIn(personOf(scene).file)),
    room: (scene) => admits(agentsAudiences(scene), readerOf(scene)),
    unknown: (scene) => agentsAudiences(scene) === 'all',
  }),
};
