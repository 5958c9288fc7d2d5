// The scenes that the host can produce in a household, and the audience of each: the audience
// rule's first table. `who` is what the host tells us, and `audience`, `reader` and `speaker` are
// the truth. A change in the order of the draws changes what every seed stands for.
import { CHATS, JOBS, ROOMS, peopleOn } from './cast.js';

function directKey(home, { file, channel, id }) {
  const peer = home.linksAnn && file === 'ANN' ? 'ann' : id.toLowerCase();
  const keys = {
    main: 'main',
    'per-peer': `direct:${peer}`,
    'per-channel-peer': `${channel}:direct:${peer}`,
    'per-account-channel-peer': `${channel}:default:direct:${peer}`,
  };
  return keys[home.dmScope];
}

/** An owner is the operator, and anybody else a person, unless the chat may be a room. */
function direct(home, random) {
  const speaker = random.pick(home.writers);
  if (!speaker) return client();
  const { channel, id, chat } = speaker;
  const key = directKey(home, speaker);
  const scene = { key, speaker, who: { channel, from: id, chat }, chat: `${channel}:${chat}` };
  const isProvablyDirect = chat === id || channel === 'slack';
  if (key === 'main' && home.roomsOnMain && !isProvablyDirect)
    return { ...scene, audience: 'room', reader: scene.chat };
  const audience = home.owners.includes(speaker) ? 'operator' : 'person';
  return { ...scene, audience, reader: speaker.name };
}

function roomKey(random, { channel, kind, id }) {
  const key = `${channel}:${kind}:${id.toLowerCase()}`;
  const isInTopic = channel === 'telegram' && random.chance(0.2);
  return isInTopic ? `${key}:topic:7` : key;
}

/** A room is a room, whoever speaks there. */
function inRoom(home, random) {
  const room = random.pick(ROOMS);
  const speaker = random.pick(peopleOn(room.channel));
  return {
    key: home.roomsOnMain ? 'main' : roomKey(random, room),
    speaker,
    who: { channel: room.channel, from: speaker.id, chat: room.id },
    chat: room.name,
    audience: 'room',
    reader: room.name,
  };
}

/** A gateway client is the operator. */
function client() {
  const who = { channel: 'webchat', from: 'cli' };
  return { key: 'main', who, audience: 'operator', reader: 'webchat' };
}

/** The audience of a turn on `main` that has no sender. */
function audienceOnMain(home, isProvablyOwners) {
  if (home.roomsOnMain) return 'room';
  return isProvablyOwners || home.closed ? 'operator' : 'unknown';
}

/** Whether a heartbeat goes to nobody or to an owner. Unset, it may go to anybody who is listed. */
function isHeartbeatPrivate({ heartbeat, owners, channels }) {
  if (heartbeat) return heartbeat === 'none';
  const listed = Object.values(channels).flatMap(({ allowFrom }) => allowFrom);
  return owners.length > 0 || listed.every((id) => id === '*');
}

/** These carry the chat that the session last used, which is not their reader's. */
function senderless(home, random) {
  const last = random.pick(home.writers);
  const who = last ? { channel: last.channel, chat: last.chat } : { channel: null };
  const isLastOwner = !last || (home.owners.includes(last) && last.chat === last.id);
  const isOwnersSession = home.owners.length > 0 && home.dmScope !== 'main' && isLastOwner;

  const untracedSubagent = { key: 'subagent:1', who, audience: 'unknown' };
  const unparsedKey = {
    rawKey: random.pick(['global', 'agent:main']),
    who: { ...who, from: last?.id },
    audience: 'unknown',
    isSilent: true,
  };
  const onMain = { key: 'main', who, audience: audienceOnMain(home, isOwnersSession) };
  const heartbeat = {
    key: 'main',
    who: { channel: null, trigger: 'heartbeat' },
    audience: audienceOnMain(home, isHeartbeatPrivate(home)),
  };
  return random.pick([untracedSubagent, unparsedKey, onMain, heartbeat]);
}

/** A job's audience is whoever it announces to. */
function cron(home, random) {
  const { id, delivery } = random.pick(JOBS);
  const job = { key: `cron:${id}`, who: { channel: null, trigger: 'cron' } };
  const chat = `${delivery.channel}:${delivery.to}`;
  const recipient = CHATS.find(({ name }) => name === chat);
  if (delivery.mode === 'none' || home.owners.includes(recipient))
    return { ...job, audience: 'operator' };
  if (!recipient) return { ...job, audience: 'unknown' };
  return { ...job, audience: ROOMS.includes(recipient) ? 'room' : 'person', recipient, chat };
}

/** Each kind of scene, as often as it is to come up. */
const KINDS = [
  ...Array(4).fill(direct),
  ...Array(3).fill(inRoom),
  client,
  ...Array(2).fill(senderless),
  cron,
];

export function randomScene(home, random) {
  const scene = random.pick(KINDS)(home, random);
  const agent = scene.rawKey || random.chance(0.8) ? 'main' : 'scout';
  const key = scene.rawKey ?? `agent:${agent}:${scene.key}`;
  return { ...scene, home, agent, key, who: { ...scene.who, agent, key } };
}
