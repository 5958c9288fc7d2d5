// A world with one file for each part, and a turn that shows them all.
import { lendSend } from '../../examples/sdk.js';
import { intents, line, task } from './intents.js';
import { until, untilEqual } from './wait.js';
import { canaries, merge, world } from './world.js';

export const OWNER = { from: '1001' };
export const FILE = {
  profile: 'memory/contacts/ann.md',
  room: 'memory/groups/hall.md',
  note: 'memory/boats/kayak.md',
  intents: '../intents/pending.json',
  activity: '../intents/recent-activity.jsonl',
};

/** Each of those files, with the canary `<PART>-<version>`. */
export const filesOf = (version) => ({
  [FILE.profile]: `---\nid: telegram:1001\n---\nCANARY-PROFILE-${version}\n`,
  [FILE.room]: `---\nid: telegram:-5\nmembers:\n  - "1001"\n---\nCANARY-ROOM-${version}\n`,
  [FILE.note]: `The kayak is in the shed. CANARY-NOTE-${version}\n`,
  [FILE.intents]: JSON.stringify([task('a', { description: `CANARY-INTENTS-${version}` })]),
  [FILE.activity]: line('scout', `CANARY-ACTIVITY-${version}`),
});

/** The canaries of `version`, without those of the `missing` parts. */
export const all = (version, ...missing) =>
  Object.keys(FILE)
    .filter((part) => !missing.includes(part))
    .map((part) => `${part.toUpperCase()}-${version}`)
    .toSorted();

export async function household(t, { config = {}, files, settings } = {}) {
  const sent = [];
  lendSend(async ({ payloads }) => {
    sent.push(payloads[0].text);
    return { status: 'sent' };
  });
  const agents = {
    main: { watchedTriggerTypes: ['door'], actorFor: ['main'], ambientScope: 'all' },
  };
  const host = await world(t, {
    config: merge(intents({ agents, ...settings }), config),
    files: { 'memory/.clawvault.json': '{}', ...filesOf(1), ...files },
  });
  /** What the owner is told directly, and then in the room. */
  const told = async () => {
    const inRoom = await host.bootstrap({ ...OWNER, room: '-5' });
    return [
      await host.prompt({ ...OWNER, text: 'Where is the kayak?' }),
      ...inRoom.map((file) => file.content),
    ].join('\n');
  };
  const seen = async () => canaries(await told());
  const withLog = (what) => () => `${what}, in\n${host.log.join('\n')}`;
  return Object.assign(host, {
    notified: sent,
    told,
    seen,
    /** Recall's index follows the disk from another thread, so this waits for it. */
    shows: (expected, what) => untilEqual(seen, expected, what && withLog(what)),
    /** Makes turns until `check` holds, for what clawbrief notices only when it looks. */
    turnsUntil(check, what) {
      return until(async () => {
        await told();
        return check();
      }, withLog(what));
    },
    /** Makes turns until a log line has all of `parts`, which are texts or patterns. */
    logs(...parts) {
      const has = (entry, part) =>
        part instanceof RegExp ? part.test(entry) : entry.includes(part);
      const isLogged = () => host.log.some((entry) => parts.every((part) => has(entry, part)));
      return host.turnsUntil(isLogged, `a line with ${parts}`);
    },
    writeAll(version, write = host.write) {
      for (const [name, text] of Object.entries(filesOf(version))) write(name, text);
    },
  });
}
