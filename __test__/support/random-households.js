// Random households: the truth about who owns a gateway and who can write to it, and the config
// that says so. A change in the order of the draws changes what every seed stands for.
import { AGENTS, NAMES, PEOPLE } from './cast.js';

const [ANN, ANN_ON_SLACK, BOB] = PEOPLE;
const CHANNELS = [...new Set(PEOPLE.map(({ channel }) => channel))];
const DM_POLICIES = [undefined, 'pairing', 'open', 'allowlist', 'disabled'];
const DM_SCOPES = ['main', 'main', 'per-peer', 'per-channel-peer', 'per-account-channel-peer'];
const ROUTES = [['hooks'], ['plugin'], ['hooks', 'plugin'], ['hooks', 'plugin']];

/** What an edit of the config changes while the gateway runs. */
export function randomSettings(random) {
  const audience = () => random.pick([undefined, 'all', random.some(NAMES), random.some(NAMES)]);
  return {
    audiences: Object.fromEntries(AGENTS.map((agent) => [agent, audience()])),
    members: random.pick([undefined, 'full', 'small']),
    trusted: random.some(NAMES, 0.25),
  };
}

/** A strict household lets in only the `named` owners or Ann, apart from a rare mistake. */
function randomChannels(random, named) {
  const isStrict = random.chance(0.35);
  const insiders = named.length > 0 ? named : [ANN];
  const settingsOf = (channel) => {
    const allowed = isStrict ? insiders : random.some(PEOPLE);
    const ids = allowed.filter((one) => one.channel === channel).map(({ id }) => id);
    const dmPolicy = isStrict && random.chance(0.93) ? 'allowlist' : random.pick(DM_POLICIES);
    return { dmPolicy, allowFrom: dmPolicy === 'open' ? ['*'] : ids };
  };
  return Object.fromEntries(CHANNELS.map((channel) => [channel, settingsOf(channel)]));
}

const isListed = (channels, { channel, id }) => channels[channel].allowFrom.includes(id);

/** Those who are named, or else whoever has the one id that the channels list. */
function ownersOf(channels, named) {
  if (named.length > 0) return named;
  const listed = new Set(Object.values(channels).flatMap(({ allowFrom }) => allowFrom));
  return listed.size === 1 ? PEOPLE.filter((one) => isListed(channels, one)) : [];
}

function mayWrite(channels, one) {
  const { dmPolicy } = channels[one.channel];
  if (dmPolicy === 'disabled') return false;
  return dmPolicy !== 'allowlist' || isListed(channels, one);
}

const keepsStrangersOut = ({ dmPolicy }) => dmPolicy === 'allowlist' || dmPolicy === 'disabled';

export function randomHousehold(random) {
  const anybody = random.some(PEOPLE, 0.3);
  const named = random.pick([[], [ANN], [ANN], [ANN, ANN_ON_SLACK], [ANN, BOB], anybody]);
  const channels = randomChannels(random, named);
  const owners = ownersOf(channels, named);
  const writers = PEOPLE.filter((one) => mayWrite(channels, one));
  const roomsOnMain = random.chance(0.2);
  const onlyOwnersWrite =
    Object.values(channels).every(keepsStrangersOut) &&
    writers.every((one) => owners.includes(one));
  return {
    named,
    channels,
    owners,
    writers,
    roomsOnMain,
    closed: onlyOwnersWrite && !roomsOnMain,
    dmScope: random.pick(DM_SCOPES),
    linksAnn: random.chance(0.25),
    heartbeat: random.pick([undefined, 'none', 'last']),
    routes: random.pick(ROUTES),
    ...randomSettings(random),
  };
}

function pluginEntryOf({ audiences, trusted }) {
  const main = { watchedTriggerTypes: ['door'], actorFor: ['main'], ambientScope: 'all' };
  const scout = { actorFor: ['scout'], ambientScope: ['scout'] };
  return {
    hooks: { allowConversationAccess: true },
    config: {
      agents: {
        main: { ...main, audiences: audiences.main },
        scout: { ...scout, audiences: audiences.scout },
      },
      circles: { trusted },
      notes: [
        { path: 'papers', audience: 'trusted', exclude: ['excluded'] },
        { path: 'papers/inner' },
      ],
      guard: { tools: { exec: ['trusted'] } },
    },
  };
}

export function configOf(home) {
  const groupInclusion = { enabled: Boolean(home.members), profileDepth: home.members };
  const hooks = { 'profile-injector': { groupInclusion }, clawvault: { maxContextResults: 20 } };
  const config = {
    agents: {
      defaults: { workspace: '~/workspace', heartbeat: { target: home.heartbeat } },
      entries: { main: {}, scout: { workspace: '~/workspace' } },
    },
    channels: home.channels,
    commands: { ownerAllowFrom: home.named.map(({ name }) => name) },
    session: {
      dmScope: home.dmScope,
      groupScope: home.roomsOnMain ? 'main' : undefined,
      identityLinks: home.linksAnn ? { ann: [ANN.name, ANN_ON_SLACK.name] } : undefined,
    },
    hooks: { internal: { entries: hooks } },
  };
  if (home.routes.includes('plugin'))
    config.plugins = { entries: { 'intent-context': pluginEntryOf(home) } };
  return config;
}
