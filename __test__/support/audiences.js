// Random households, the scenes that the host can produce in them, and who reads each one.
// It is written from the audience tables in docs/internals/architecture.md, and shares no code with
// the product.
import { merge } from './world.js';

const person = (file, channel, id, chat = id) => ({
  file,
  channel,
  id,
  chat,
  name: `${channel}:${id}`,
});
/**
 * Ann has two ids. The twin has Ann's digits on another channel, and the two Eves differ only in
 * case.
 */
export const PEOPLE = [
  person('ANN', 'telegram', '1001'),
  person('ANN', 'slack', 'U0ANN', 'D0ANN'),
  person('BOB', 'telegram', '1002'),
  person('CY', 'whatsapp', '+12025550101'),
  person('DEE', 'slack', 'U0DEE', 'D0DEE'),
  person('TWIN', 'discord', '1001', '7001'),
  person('EVE', 'matrix', '@Eve:example.org', '!one:example.org'),
  person('OTHEREVE', 'matrix', '@eve:example.org', '!two:example.org'),
];
const room = (file, channel, id, kind) => ({ file, channel, id, kind, name: `${channel}:${id}` });
export const ROOMS = [
  room('HALL', 'telegram', '-500', 'group'),
  room('SHED', 'telegram', '-600', 'group'),
  room('DESK', 'slack', 'C0DESK', 'channel'),
];
export const AGENTS = ['main', 'scout'];
const CHANNELS = [...new Set(PEOPLE.map(({ channel }) => channel))];
export const NAMES = [...PEOPLE, ...ROOMS].map(({ name }) => name);

/** What an edit of the config changes while the gateway runs. */
export const randomSettings = (random) => ({
  audiences: Object.fromEntries(
    AGENTS.map((agent) => [
      agent,
      random.pick([undefined, 'all', random.some(NAMES), random.some(NAMES)]),
    ]),
  ),
  members: random.pick([undefined, 'full', 'small']),
  trusted: random.some(NAMES, 0.25),
});

export function randomHousehold(random) {
  const named = random.pick([
    [],
    [PEOPLE[0]],
    [PEOPLE[0]],
    [PEOPLE[0], PEOPLE[1]],
    [PEOPLE[0], PEOPLE[2]],
    random.some(PEOPLE, 0.3),
  ]);
  const isStrict = random.chance(0.35);
  const channels = Object.fromEntries(
    CHANNELS.map((channel) => {
      const allowed = isStrict ? (named.length > 0 ? named : [PEOPLE[0]]) : random.some(PEOPLE);
      const allowFrom = allowed.filter((one) => one.channel === channel).map(({ id }) => id);
      const dmPolicy =
        isStrict && random.chance(0.93)
          ? 'allowlist'
          : random.pick([undefined, 'pairing', 'open', 'allowlist', 'disabled']);
      return [channel, { dmPolicy, allowFrom: dmPolicy === 'open' ? ['*'] : allowFrom }];
    }),
  );
  const isListed = (one) => channels[one.channel].allowFrom.includes(one.id);
  const listed = new Set(Object.values(channels).flatMap(({ allowFrom }) => allowFrom));
  const owners = named.length > 0 ? named : listed.size === 1 ? PEOPLE.filter(isListed) : [];
  const mayWrite = (one) =>
    ({ disabled: false, allowlist: isListed(one) })[channels[one.channel].dmPolicy] ?? true;
  const writers = PEOPLE.filter(mayWrite);
  const roomsOnMain = random.chance(0.2);
  const isShut = Object.values(channels).every(
    ({ dmPolicy }) => dmPolicy === 'allowlist' || dmPolicy === 'disabled',
  );
  return {
    named,
    channels,
    owners,
    writers,
    roomsOnMain,
    closed: isShut && !roomsOnMain && writers.every((one) => owners.includes(one)),
    dmScope: random.pick([
      'main',
      'main',
      'per-peer',
      'per-channel-peer',
      'per-account-channel-peer',
    ]),
    linksAnn: random.chance(0.25),
    heartbeat: random.pick([undefined, 'none', 'last']),
    routes: random.pick([['hooks'], ['plugin'], ['hooks', 'plugin'], ['hooks', 'plugin']]),
    ...randomSettings(random),
  };
}

export function configOf(home) {
  const sees = {
    main: { watchedTriggerTypes: ['door'], actorFor: ['main'], ambientScope: 'all' },
    scout: { actorFor: ['scout'], ambientScope: ['scout'] },
  };
  const agents = Object.fromEntries(
    AGENTS.map((agent) => [agent, { ...sees[agent], audiences: home.audiences[agent] }]),
  );
  const groupInclusion = { enabled: Boolean(home.members), profileDepth: home.members };
  return merge(
    {
      agents: {
        defaults: { workspace: '~/workspace', heartbeat: { target: home.heartbeat } },
        entries: { main: {}, scout: { workspace: '~/workspace' } },
      },
      channels: home.channels,
      commands: { ownerAllowFrom: home.named.map(({ name }) => name) },
      session: {
        dmScope: home.dmScope,
        groupScope: home.roomsOnMain ? 'main' : undefined,
        identityLinks: home.linksAnn ? { ann: NAMES.slice(0, 2) } : undefined,
      },
      hooks: {
        internal: {
          entries: { 'profile-injector': { groupInclusion }, clawvault: { maxContextResults: 20 } },
        },
      },
    },
    home.routes.includes('plugin')
      ? {
          plugins: {
            entries: {
              'intent-context': {
                hooks: { allowConversationAccess: true },
                config: {
                  agents,
                  circles: { trusted: home.trusted },
                  guard: { tools: { exec: ['trusted'] } },
                },
              },
            },
          },
        }
      : {},
  );
}

function direct(home, random) {
  const speaker = random.pick(home.writers);
  if (!speaker) return undefined;
  const { channel, id, chat } = speaker;
  const peer = `direct:${home.linksAnn && speaker.file === 'ANN' ? 'ann' : id.toLowerCase()}`;
  const key =
    { main: 'main', 'per-peer': peer, 'per-channel-peer': `${channel}:${peer}` }[home.dmScope] ??
    `${channel}:default:${peer}`;
  const scene = { key, speaker, who: { channel, from: id, chat }, chat: `${channel}:${chat}` };
  if (key === 'main' && home.roomsOnMain && chat !== id && channel !== 'slack')
    return { ...scene, audience: 'room', reader: scene.chat };
  return {
    ...scene,
    audience: home.owners.includes(speaker) ? 'operator' : 'person',
    reader: speaker.name,
  };
}

function inRoom(home, random) {
  const { channel, id, kind, name } = random.pick(ROOMS);
  const speaker = random.pick(PEOPLE.filter((one) => one.channel === channel));
  const key = home.roomsOnMain
    ? 'main'
    : `${channel}:${kind}:${id.toLowerCase()}${channel === 'telegram' && random.chance(0.2) ? ':topic:7' : ''}`;
  return {
    key,
    speaker,
    who: { channel, from: speaker.id, chat: id },
    chat: name,
    audience: 'room',
    reader: name,
  };
}

const client = () => ({
  key: 'main',
  who: { channel: 'webchat', from: 'cli' },
  audience: 'operator',
  reader: 'webchat',
});

/** These carry the chat that the session last used, which is not their reader's. */
function senderless(home, random) {
  const last = random.pick(home.writers);
  const who = last ? { channel: last.channel, chat: last.chat } : { channel: null };
  const isLastOwner = !last || (home.owners.includes(last) && last.chat === last.id);
  const isOwnersSession = home.owners.length > 0 && home.dmScope !== 'main' && isLastOwner;
  const onMain = (proven) =>
    home.roomsOnMain ? 'room' : proven || home.closed ? 'operator' : 'unknown';
  return random.pick([
    { key: 'subagent:1', who, audience: 'unknown' },
    {
      rawKey: random.pick(['global', 'agent:main']),
      who: { ...who, from: last?.id },
      audience: 'unknown',
      isSilent: true,
    },
    { key: 'main', who, audience: onMain(isOwnersSession) },
    {
      key: 'main',
      who: { channel: null, trigger: 'heartbeat' },
      audience: onMain(
        home.heartbeat === 'none' ||
          (!home.heartbeat &&
            (home.owners.length > 0 ||
              !Object.values(home.channels).some(({ allowFrom }) =>
                allowFrom.some((id) => id !== '*'),
              ))),
      ),
    },
  ]);
}

/** Each cron job, by id, and where it delivers. */
export const JOBS = [
  { id: 'quiet', delivery: { mode: 'none' } },
  { id: 'hook', delivery: { mode: 'webhook', to: 'https://example.org/' } },
  ...[...PEOPLE, ...ROOMS].map(({ channel, id }, n) => ({
    id: `job${n}`,
    delivery: { mode: 'announce', channel, to: id },
  })),
];

function cron(home, random) {
  const { id, delivery } = random.pick(JOBS);
  const isPrivate =
    delivery.mode === 'none' ||
    home.owners.some(({ name }) => name === `${delivery.channel}:${delivery.to}`);
  const job = { key: `cron:${id}`, who: { channel: null, trigger: 'cron' } };
  const chat = `${delivery.channel}:${delivery.to}`;
  const recipient = [...PEOPLE, ...ROOMS].find(({ name }) => name === chat);
  if (isPrivate || !recipient) return { ...job, audience: isPrivate ? 'operator' : 'unknown' };
  return { ...job, audience: ROOMS.includes(recipient) ? 'room' : 'person', recipient, chat };
}

/** `who` is what the host tells us. `audience`, `reader` and `speaker` are the truth. */
export function randomScene(home, random) {
  const scene =
    random.pick([
      direct,
      direct,
      direct,
      direct,
      inRoom,
      inRoom,
      inRoom,
      client,
      senderless,
      senderless,
      cron,
    ])(home, random) ?? client();
  const agent = scene.rawKey || random.chance(0.8) ? 'main' : 'scout';
  const key = scene.rawKey ?? `agent:${agent}:${scene.key}`;
  return { ...scene, agent, key, who: { ...scene.who, agent, key } };
}

const isOperator = (scene) => scene.audience === 'operator';
/** A cron job has a `recipient` and no `reader`, since it is no part of a conversation. */
export const readerOf = (scene) => scene.reader ?? scene.recipient?.name;
export const personOf = (scene) => scene.speaker ?? scene.recipient;

/** For each kind of content, whether `scene` may be shown it. */
export const may = {
  wholeProfile: (home, scene, file) =>
    scene.speaker
      ? scene.audience !== 'room' && scene.speaker.file === file
      : isOperator(scene) && home.closed && home.owners.every((owner) => owner.file === file),
  profile: (home, scene, file, members) =>
    may.wholeProfile(home, scene, file) ||
    (scene.audience === 'room' &&
      (scene.speaker?.file === file ||
        (Boolean(home.members) && Boolean(members.get(readerOf(scene))?.has(file))))),
  roomFile: (scene, name) => scene.audience === 'room' && readerOf(scene) === name,
  /**
   * Operators without an id share one conversation a session. In a closed household with one owner,
   * they are that owner.
   */
  recap: (home, scene, source) =>
    scene.key === source.key &&
    ((Boolean(scene.reader) && scene.reader === source.reader) ||
      [scene, source].every(
        (one) => isOperator(one) && (!one.speaker || (home.closed && home.owners.length === 1)),
      )),
  checkpoint: isOperator,
  note: (scene, audience) =>
    isOperator(scene) ||
    (scene.audience !== 'unknown' && audience === 'all') ||
    (scene.audience === 'room' && audience.includes(readerOf(scene))) ||
    (scene.audience === 'person' &&
      PEOPLE.some(({ file, name }) => file === personOf(scene).file && audience.includes(name))),
  intents: (home, scene) =>
    isOperator(scene) ||
    home.audiences[scene.agent] === 'all' ||
    Boolean(scene.audience !== 'unknown' && home.audiences[scene.agent]?.includes(readerOf(scene))),
};
