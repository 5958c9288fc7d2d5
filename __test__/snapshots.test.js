// The text of each command on one small household, compared with the files in snapshots/.
// `UPDATE_SNAPSHOTS=1 node --test __test__/snapshots.test.js` rewrites them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { VERSION } from '../handler.js';
import { home, skip } from './support/installer.js';
import { root, write } from './support/world.js';

const COMMANDS =
  'setup explain history doctor people rooms circles link unlink forget audit intents sources index recall notes model install uninstall'.split(
    ' ',
  );

const CONFIG = {
  commands: { ownerAllowFrom: ['telegram:1001'] },
  channels: {
    telegram: { dmPolicy: 'allowlist', allowFrom: ['1001', '1002'], groups: { '-100200': {} } },
  },
  plugins: {
    entries: {
      'intent-context': {
        config: { agents: { main: { watchedTriggerTypes: ['door'], actorFor: ['main'] } } },
      },
    },
  },
};

const INTENTS = [
  {
    id: 'parcel',
    status: 'pending',
    description: 'Say when the parcel comes',
    notify_agent: 'main',
    trigger: { type: 'door' },
    action: { type: 'notify', channel: 'telegram', target: '1002' },
  },
  {
    id: 'kiln',
    status: 'failed',
    doubtful: true,
    last_error: 'timed out',
    description: 'The kiln has cooled',
    notify_agent: 'main',
    action: { type: 'notify', channel: 'telegram', target: '1001' },
  },
];

const MEMORY = {
  '.clawvault.json': '{}',
  'contacts/ann.md': '---\nid: telegram:1001\nname: Ann\n---\nKeeps bees.\n',
  'contacts/bo.md':
    '---\nid: telegram:1002\nname: Bo\nidentities:\n  - slack:U1002\n---\n' +
    'Plays the oboe.\n\n## Private\nOwes Cy 40.\n',
  'contacts/cy.md': '---\nname: Cy\n---\nLives next door.\n',
  'groups/kitchen.md':
    '---\nid: telegram:-100200\nmembers:\n  - 1001\n  - 1002\n  - 1003\n---\nMeals and chores.\n',
  'house/boiler.md': '# Boiler\nThe boiler is serviced every October. Ask telegram:1002.\n',
  'house/wifi.md': '---\naudience: all\n---\nThe network is Hive.\n\n## Private\nAdmin: bees.\n',
};

/** Each snapshot's name and its calls. They run in this order, on the same household. */
const SNAPSHOTS = {
  help: [['--help'], ...COMMANDS.map((command) => [command, '--help'])],
  'wrong-calls': [
    ['explian'],
    ['explain', 'Zed'],
    ['explain', 'Anne'],
    ['explain', 'telegram:@ann'],
    ['explain', 'telegram:-100200'],
    ['explain', 'slack:U1002', '--room', 'telegram:-100200'],
    ['people', '--agent', 'pax'],
  ],
  install: [['doctor'], ['install', '--dry-run'], ['install'], ['install', '--dry-run']],
  doctor: [['doctor'], ['doctor', '--json']],
  explain: [
    ['explain', 'telegram:1001', '--message', 'When is the boiler serviced?'],
    ['explain', 'telegram:1002'],
    ['explain', 'telegram:1002', '--room', 'telegram:-100200'],
    ['explain', 'telegram:1003'],
  ],
  'explain-read': [
    ['explain', 'telegram:1001', '--read', 'memory/house/boiler.md'],
    ['explain', 'telegram:1002', '--read', 'memory/house/boiler.md'],
    ['explain', 'telegram:1002', '--read', 'memory/house/wifi.md'],
  ],
  people: [['people'], ['people', '--json']],
  audit: [['audit']],
  recall: [
    ['recall', 'When is the boiler serviced?'],
    ['recall', 'thanks'],
  ],
  notes: [
    ['notes', 'list'],
    ['notes', 'add', '~/Obsidian', '--exclude', 'Diary'],
    ['notes', 'add', '~/Obsidian', '--exclude', 'Diary'],
    ['notes', 'add', '~/Obsidian', '--audience', 'telegram:1002,telegram:-100200'],
    ['notes', 'add', '~/Obsidian/Work'],
    ['notes', 'list', '--json'],
    ['recall', 'Where is the kayak?'],
    ['explain', 'telegram:1002', '--read', '~/Obsidian/Boats.md'],
    ['explain', 'telegram:1002', '--read', '~/Obsidian/Diary.md'],
    ['notes', 'add', 'memory/house', '--audience', 'famly'],
    ['notes', 'add', 'memory/house', '--exclude', '../x'],
    ['notes', 'add', 'memory/contacts', '--audience', 'all'],
    ['notes', 'add', '~', '--audience', 'all'],
    ['notes', 'add', '~/Obsidain'],
    ['notes', 'remove', 'memory'],
    ['notes', 'remove', '~/Obsidian/Work'],
    ['notes', 'remove', '~/Obsidian'],
    ['notes', 'add', '~/Obsidian', '--exclude', 'Diary,Tax'],
    ['notes', 'add', '~/Obsidian/Work', '--audience', 'all'],
    ['notes', 'remove', '~/Obsidian'],
  ],
  intents: [
    ['intents', 'list'],
    ['intents', 'list', '--status', 'completed'],
    ['intents', 'show', 'parcel'],
    ['intents', 'test', 'door', '{"event": "parcel"}'],
    ['intents', 'test', 'gate', '{}'],
    ['intents', 'retry', 'parcel'],
    ['intents', 'cancel', 'kiln'],
  ],
  link: [
    ['link', 'telegram:1001', 'whatsapp:+12025550141'],
    ['link', 'telegram:1001', 'whatsapp:+12025550141'],
    ['link', 'telegram:1001', 'slack:U1002'],
  ],
  unlink: [
    ['unlink', 'whatsapp:+12025550141'],
    ['unlink', 'telegram:1001'],
  ],
  forget: [
    ['forget', 'slack:U1002'],
    ['forget', 'slack:U1002', '--yes'],
    ['forget', 'slack:U1002'],
  ],
  setup: [
    ['setup'],
    ['people', 'add', 'Di', 'telegram:1004', 'slack:U1004', '--circle', 'family'],
    ['rooms', 'add', 'Garden', 'telegram:-100300', '--circle', 'family'],
    ['rooms'],
    ['circles', 'add', 'family', 'Ann'],
    ['circles', 'remove', 'family'],
  ],
  uninstall: [['uninstall', '--dry-run']],
};

function household(t) {
  const my = home(t, CONFIG);
  for (const [name, text] of Object.entries(MEMORY)) {
    write(my.at(`.openclaw/workspace/memory/${name}`), text);
  }
  write(my.at('Obsidian/Boats.md'), 'The kayak is in the shed.\n');
  write(my.at('Obsidian/Diary.md'), 'I sank the kayak.\n');
  write(my.at('Obsidian/Work/Plan.md'), 'Ask for a rise.\n');
  write(my.at('.openclaw/intents/pending.json'), JSON.stringify(INTENTS));
  // With `clawbrief` on the PATH, a printed fix does not hold the checkout's path.
  fs.writeFileSync(my.at('bin/clawbrief'), '', { mode: 0o755 });
  return my;
}

/** One call as a terminal shows it, without what differs from run to run. */
function transcript(my, args) {
  const { stdout, stderr, status } = my.run(args);
  const typed = args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ');
  const errors = stderr && `[stderr]\n${stderr}`;
  return `$ clawbrief ${typed}\n${stdout}${errors}[exit ${status}]\n`
    .replaceAll(my.at(''), '<home>')
    .replaceAll(VERSION, '<version>')
    .replace(/\d{8}[-T]\d{6}[\w-]*/g, '<time>')
    .replace(/\d{4}-\d\d-\d\d/g, '<date>')
    .replace(/^ *\d+\.\d\d /gm, '<score> ');
}

test('the commands print what their snapshots hold', { skip }, async (t) => {
  const my = household(t);
  for (const [name, calls] of Object.entries(SNAPSHOTS)) {
    await t.test(name, () => {
      const file = path.join(root, '__test__/snapshots', `${name}.txt`);
      const printed = calls.map((args) => transcript(my, args)).join('\n');
      if (process.env.UPDATE_SNAPSHOTS) write(file, printed);
      assert.equal(printed, fs.readFileSync(file, 'utf8'));
    });
  }
});
