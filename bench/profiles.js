// Profiles through handler.js, beside plain Node reading the same files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import fsp from 'node:fs/promises';
import path from 'node:path';
import { letFilesAge, letTimePass } from '../__test__/support/wait.js';
import hook from '../handler.js';
import { FLAT, LINEAR, anyOf, freshHost, race, readAll } from './measure.js';

const WORDS = 'prefers short answers garden Tuesday allergic to cycles the choir dentist and'.split(
  ' ',
);
const OTHER_WORDS = ['café', 'Müller', '会議は午前中', 'день', '🌱'];
const MEMBERS = 10;
export const config = {
  hooks: { internal: { entries: { 'profile-injector': { groupInclusion: { enabled: true } } } } },
};

/** About 2 KB. Every third has text that is not ASCII, and every second a private section. */
export function contact(n, alias = `slack:U${n}`) {
  const words = n % 3 ? WORDS : [...WORDS, ...OTHER_WORDS];
  const line = () => `- ${Array.from({ length: 10 }, () => anyOf(words)).join(' ')}\n`;
  let text = [
    '---',
    `id: "telegram:${1000 + n}"`,
    'identities:',
    `  - "${alias}"`,
    `  - "sms:+1202${5000000 + n}"`,
    `name: "Person ${n}"`,
    '---',
    `# Person ${n}\n`,
  ].join('\n');
  while (Buffer.byteLength(text) < 1900) text += line();
  return `${text}\n## ${n % 2 ? 'Private' : 'Other'}\n${line()}`;
}

/**
 * Writes `count` contacts, with ids from telegram:1000, and the room telegram:-5. Returns their
 * paths.
 */
export function writeProfiles(workspace, count) {
  for (const folder of ['contacts', 'groups'])
    fs.mkdirSync(path.join(workspace, 'memory', folder), { recursive: true });
  const contacts = Array.from({ length: count }, (_, n) =>
    path.join(workspace, `memory/contacts/person-${n}.md`),
  );
  contacts.forEach((file, n) => fs.writeFileSync(file, contact(n)));
  const room = path.join(workspace, 'memory/groups/telegram--5.md');
  const members = Array.from({ length: MEMBERS }, (_, n) => `  - "${1000 + n}"\n`).join('');
  fs.writeFileSync(room, `---\nid: "telegram:-5"\nmembers:\n${members}---\nA room.\n`);
  return { contacts, room };
}

export default async function profiles({ contacts: count }) {
  const host = freshHost(config);
  const { contacts, room } = writeProfiles(host.workspace, count);
  const folder = path.dirname(contacts[0]);
  const everyContact = async () =>
    readAll((await fsp.readdir(folder)).map((name) => path.join(folder, name)));
  const bootstrap = async (rest, workspaceDir = host.workspace) => {
    const context = { cfg: config, workspaceDir, bootstrapFiles: [] };
    await hook({ type: 'agent', action: 'bootstrap', sessionKey: `agent:main:${rest}`, context });
    return context.bootstrapFiles;
  };
  const files = (expected) => (got) => assert.equal(got.length, expected);
  const runs = count > 1000 ? 3 : 15;
  const someone = (run) => run % Math.min(count, 200);
  // A workspace under a new name has no index yet.
  const alias = (run) => `${host.workspace}-${run}`;
  await letFilesAge();
  const rows = [
    await race({
      name: 'First lookup in a workspace',
      chart: 'First profile lookup',
      goal: 10,
      growth: LINEAR,
      runs,
      floor: everyContact,
      check: files(1),
      before: (run) => fs.symlinkSync(host.workspace, alias(run)),
      ours: (run) => bootstrap('slack:direct:u3', alias(run)),
    }),
    await race({
      name: 'Direct turn',
      chart: 'One profile',
      goal: 4,
      growth: FLAT,
      runs: 3000,
      check: files(1),
      floor: (run) => fsp.readFile(contacts[someone(run)], 'utf8'),
      ours: (run) => bootstrap(`telegram:direct:${1000 + someone(run)}`),
    }),
    await race({
      name: `Room turn with ${MEMBERS} members`,
      chart: `A room and ${MEMBERS} members`,
      goal: 15,
      growth: FLAT,
      runs: 2000,
      check: files(MEMBERS + 1),
      floor: () => readAll([room, ...contacts.slice(0, MEMBERS)]),
      ours: () => bootstrap('telegram:group:-5'),
    }),
    await race({
      name: 'First turn after a contact gains an alias',
      goal: 350,
      runs,
      floor: everyContact,
      check: files(1),
      async before(run) {
        fs.writeFileSync(contacts[run % count], contact(run % count, `discord:${run}`));
        // The turn comes a moment after the save.
        await letTimePass(20);
      },
      ours: (run) => bootstrap(`discord:direct:${run}`),
    }),
  ];
  const received = (senderId) => {
    const context = { channelId: 'telegram', metadata: { senderId } };
    return hook({
      type: 'message',
      action: 'received',
      sessionKey: 'agent:main:telegram:group:-5',
      context,
    });
  };
  rows.push(
    await race({
      name: '`message:received`, a known member',
      runs: 2000,
      floor: () => fsp.readFile(room, 'utf8'),
      goal: 3,
      growth: FLAT,
      ours: () => received('1001'),
    }),
    await race({
      name: '`message:received`, a new member (flushed)',
      runs: 50,
      ours: (run) => received(String(run + 1)),
    }),
  );
  return rows;
}
