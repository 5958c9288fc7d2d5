// Each kind of file as people, Windows and editors save it: the clean file's result, or a message
// that names the cause.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { FILE, OWNER, all, filesOf, household } from './support/household.js';
import { pending } from './support/intents.js';
import { until } from './support/wait.js';
import { canaries, profiles, world } from './support/world.js';

const crlf = (text) => text.replaceAll('\n', '\r\n');
const utf16 = (text) => Buffer.from(text, 'utf16le');
const SAVED = {
  clean: (text) => text,
  BOM: (text) => `\uFEFF${text}`,
  CRLF: crlf,
  CR: (text) => text.replaceAll('\n', '\r'),
  'mixed line endings': (text) => text.replace(/\n(.*\n)/g, '\r\n$1'),
  'UTF-16 LE': (text) => utf16(`\uFEFF${crlf(text)}`),
  'UTF-16 BE': (text) => utf16(`\uFEFF${text}`).swap16(),
  tabs: (text) => text.replace(/^ +/gm, '\t').replaceAll(': ', ':\t'),
  'blank lines': (text) => `\n\n${text.replaceAll('\n', '\n\n')}`,
  'trailing spaces': (text) => text.replaceAll('\n', '  \n'),
  'no last line ending': (text) => text.trimEnd(),
};
/** For Markdown alone. JSON's keys have tests of their own below. */
const TYPED = {
  'capital keys and channels': (text) =>
    text.replace(
      /^(id|identities|members|audience|title|date):|telegram:/gm,
      (word) => word[0].toUpperCase() + word.slice(1),
    ),
  'upper case': (text) =>
    text.replace(/^(id|identities|members|audience|title|date):|telegram:|Private/gm, (word) =>
      word.toUpperCase(),
    ),
  'no-break spaces': (text) => text.replace(/^(\w+:|##) /gm, '$1\u00A0'),
  'curly quotes': (text) => text.replace(/"(.*?)"/g, '“$1”'),
};
const REFUSED = {
  'UTF-16 without a BOM': [utf16, /NUL|UTF-8/],
};

const MARKDOWN = {
  [FILE.profile]:
    '---\nid: "slack:U1"\nidentities:\n  - "telegram:1001"\n---\n' +
    'Zoë CANARY-PROFILE-1\n## Private\nCANARY-PRIVATE\n',
  [FILE.room]: '---\nid: "telegram:-5"\nmembers:\n  - "1001"\n---\nCANARY-ROOM-1\n',
  [FILE.note]:
    '---\ntitle: Boats\ndate: 2026-03-01\naudience:\n  - "telegram:7"\n---\n' +
    "The kayak is in Zoë's shed. CANARY-NOTE-1\n",
  'memory/contacts/_EXAMPLE-contact.md':
    '---\nid: "<channel>:<user_id>"\n---\n# <Name>\nCANARY-NEW\n',
  'memory/groups/_EXAMPLE-channel.md':
    '---\nid: "<channel>:<group_id>"\nmembers: []\n---\nCANARY-NEWROOM\n',
};
const ACTIVITY = filesOf(1)[FILE.activity];
const JSON_FILES = {
  [FILE.intents]: `${JSON.stringify(JSON.parse(filesOf(1)[FILE.intents]), null, 2)}\n`,
  [FILE.activity]: ACTIVITY.replace('ACTIVITY', 'OLD').replace(/\d{4}-/, '2020-') + ACTIVITY,
};
const saved = (files, save) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, save(text)]));
const config = profiles({ createOnMiss: true, groupInclusion: { enabled: true } });

/** Those of `files` that no log line names together with `cause`. */
function unnamed(host, files, cause) {
  const isNamed = (file) => host.logged(cause).some((entry) => entry.includes(path.basename(file)));
  return Object.keys(files).filter((file) => !isNamed(file));
}

for (const [name, save] of Object.entries({ ...SAVED, ...TYPED })) {
  test(`${name}: profiles, rooms, templates, notes, intents and activity read as the clean ones do`, async (t) => {
    const host = await household(t, {
      config,
      files: saved({ ...MARKDOWN, ...(name in SAVED && JSON_FILES) }, save),
    });
    await host.shows([...all(1), 'PRIVATE', 'PROFILE-1'].toSorted(), name);
    const { told } = await host.turn({ from: '7', name: 'Åsa', text: 'Where is the kayak?' });
    assert.deepEqual(canaries(told), ['NEW', 'NOTE-1']);
    assert.match(
      told,
      /# Åsa\s[^]*- Boats \(memory\/boats\/kayak\.md, 2026-03-01\): The kayak is in Zoë's shed/,
    );
    assert.deepEqual(canaries((await host.turn({ from: '8', text: 'Where is the kayak?' })).told), [
      'NEW',
    ]);
    await host.turn({ ...OWNER, room: '-6' });
    for (const [room, file] of [
      ['-5', 'ROOM-1'],
      ['-6', 'NEWROOM'],
    ]) {
      for (const from of ['1001', '7', '7']) await host.received({ room, from });
      assert.deepEqual(
        canaries((await host.bootstrap({ room })).map(({ content }) => content).join()),
        [file, 'NEW', 'PROFILE-1'].toSorted(),
      );
    }
    await host.tool('log_activity', { text: 'CANARY-LOGGED' });
    await host.tool('intent_update', { id: 'a', status: 'completed' });
    assert.deepEqual(canaries(await host.prompt(OWNER)), [
      'ACTIVITY-1',
      'LOGGED',
      'PRIVATE',
      'PROFILE-1',
    ]);
    assert.deepEqual(host.logged(/\.(md|jsonl?)(:\d+)?: /), []);
  });
}

for (const [name, save] of Object.entries(SAVED)) {
  test(`${name}: a config and its include read as the clean ones do`, async (t) => {
    const files = {
      'rooms/telegram--5.md': '---\nmembers: []\n---\n',
      '../hooks.json': save(`${JSON.stringify(profiles({ groupDir: 'rooms' }).hooks, null, 2)}\n`),
    };
    const host = await world(t, { routes: ['hooks'], files });
    host.write(
      '../openclaw.json',
      save("// Zoë's\n{\n  hooks: { $include: './hooks.json' },\n}\n"),
    );
    await host.received({ room: '-5', from: '7' });
    assert.match(host.read('rooms/telegram--5.md'), /\["7"\]/, host.log.join('\n'));
  });
}

for (const [name, [save, cause]] of Object.entries(REFUSED)) {
  test(`${name}: each file is named with the cause, and keeps its text`, async (t) => {
    const files = saved({ ...MARKDOWN, ...JSON_FILES }, save);
    const host = await household(t, { config, files });
    await host.turn({ from: '7', room: '-6' });
    await host.tool('log_activity', { text: 'more' }).catch(() => {});
    await host.turnsUntil(() => unnamed(host, files, cause).length === 0, 'each file to be named');
    for (const [file, bytes] of Object.entries(files))
      assert.ok(host.read(file).startsWith(bytes.toString()), file);
  });
}

test('Windows-1252: text that is not UTF-8 is still read, and each file is named', async (t) => {
  const files = saved(filesOf('1 Zoë'), (text) => Buffer.from(text, 'latin1'));
  const host = await household(t, { files });
  await host.shows(all(1, 'intents'));
  assert.deepEqual(unnamed(host, files, /UTF-8/), []);
});

test('an extension in capitals counts', async (t) => {
  const host = await household(t, {
    files: {
      'memory/contacts/BOB.MD': '---\nid: telegram:7\n---\nCANARY-BOB',
      'memory/OARS.MD': '---\naudience: all\n---\nThe kayak CANARY-OARS',
    },
  });
  await host.shows([...all(1), 'OARS'].toSorted());
  assert.deepEqual(canaries(await host.prompt({ from: '7' })), ['BOB']);
});

test('times in the intents file and the activity log read the same in any spelling, and an ambiguous one is named', async (t) => {
  const spellings = (at) => {
    const iso = at.toISOString();
    const east = new Date(at.getTime() + 7_200_000).toISOString().slice(0, 19);
    return [
      iso,
      iso.toLowerCase(),
      iso.replace('Z', '4567Z'),
      iso.replace('T', ' ').replace('Z', ' UTC'),
      iso.replaceAll('-', '/'),
      iso.replace(/[-:]|\.\d+/g, ''),
      `${east}+02:00`,
      `${east}+0200`,
      `${east.replace('T', ' ')} +0200`,
      at.toUTCString(),
      at.toString(),
      at.getTime(),
      at.getTime() / 1000,
      `${at.getTime()}`,
    ];
  };
  const past = spellings(new Date(Date.now() - 3_600_000));
  const future = spellings(new Date(Date.now() + 3_600_000));
  const intents = [
    ...future.map((at, n) =>
      pending(`n${n}`, 'door', { x: `CANARY-OPEN${n}` }, { expires_at: at }),
    ),
    ...past.map((at, n) => pending(`o${n}`, 'door', { x: `CANARY-OVER${n}` }, { expires_at: at })),
  ];
  const lines = [...past, '01/02/2026 10:00'].map(
    (timestamp, n) => `${JSON.stringify({ agent: 'scout', text: `CANARY-SEEN${n}`, timestamp })}\n`,
  );
  const files = {
    [FILE.intents]: JSON.stringify([
      ...intents,
      pending('vague', 'bell', {}, { expires_at: '01/02/2026' }),
    ]),
    [FILE.activity]: lines.join(''),
  };
  const host = await household(t, { files });
  assert.deepEqual(
    canaries(await host.prompt(OWNER)),
    ['PROFILE-1', ...past.flatMap((_, n) => [`OPEN${n}`, `SEEN${n}`])].toSorted(),
  );
  assert.equal(host.logged(/pending\.json.*expires_at/).length, 1, host.log.join('\n'));
  assert.equal(
    host.logged(new RegExp(`jsonl: line ${lines.length} .*timestamp`)).length,
    1,
    host.log.join('\n'),
  );
});

test("a note's date reads the same in any spelling, and an ambiguous one is named", async (t) => {
  const dates = [
    '2026-03-14',
    '"2026-03-14"',
    '2026-03-14T12:00:00.000Z',
    '2026-03-14 12:00',
    '2026/03/14',
    '2026-3-14',
    '14 March 2026',
    'March 14, 2026',
    'Mar 14th 2026',
    '14.03.2026',
    '3/14/2026',
  ];
  const host = await household(t);
  const misread = [];
  for (const [n, date] of dates.entries()) {
    host.write(FILE.note, `---\ndate: ${date}\n---\nThe kayak is in shed ${n}.`);
    const recalled = new RegExp(`kayak\\.md, (.*)\\): The kayak is in shed ${n}\\.`);
    const [, shown] = await until(async () => recalled.exec(await host.told()), date);
    if (shown !== '2026-03-14') misread.push(`${date} as ${shown}`);
  }
  assert.deepEqual([misread, host.logged(/kayak\.md/)], [[], []]);
  host.write(FILE.note, '---\ndate: 01/02/2026\n---\nThe kayak is away.');
  const warning = /kayak\.md:2: date: .*YYYY-MM-DD/;
  await host.turnsUntil(() => host.logged(warning).length === 1, 'one warning');
});

test('a typo in a hand-typed intent is named, and never sends the wrong message', async (t) => {
  const door = { type: 'door', conditions: { side: 'back' } };
  const typos = {
    'trigger.conditions is misspelt': [
      { trigger: { type: 'door', Conditions: door.conditions } },
      { trigger: { type: 'door', condition: door.conditions } },
    ],
    'action.target is misspelt': [
      { action: { type: 'notify', Target: '7' } },
      { action: { type: 'notify', to: '7' } },
    ],
    'expires_at is misspelt': [{ ExpiresAt: '2020-01-01' }],
    'its status is missing': [{ status: undefined, Status: 'pending' }],
    'trigger.conditions must be': [
      { min_n: '1,000' },
      { side: { is: 'front' } },
      { side: null },
      [{ side: 'front' }],
    ].map((conditions) => ({ trigger: { ...door, conditions } })),
    'action.type is neither': [{ action: { type: 'notification' } }],
  };
  const typed = Object.values(typos)
    .flat()
    .map((typo, n) => pending(`n${n}`, 'door', {}, typo));
  const capitals = { status: 'Pending', action: { type: 'Agent_Task' } };
  const clean = pending('clean', 'DOOR', { side: 'FRONT' }, capitals);
  const host = await household(t, { files: { [FILE.intents]: JSON.stringify([...typed, clean]) } });
  const { triggered } = await host.tool('log_activity', {
    text: 'A knock',
    type: 'door',
    data: { side: 'front', n: 2000 },
  });
  assert.deepEqual(triggered, [typed.at(-1).id, 'clean']);
  for (const [cause, records] of Object.entries(typos))
    assert.equal(
      host.logged(new RegExp(`pending\\.json: .*${cause}`)).length,
      records.length,
      cause,
    );
});

test("an activity line's keys may have capitals, and a setting's are named", async (t) => {
  const line = JSON.stringify({ Agent: 'Scout', Text: 'CANARY-SEEN', Timestamp: new Date() });
  const host = await household(t, {
    config: profiles({ CreateOnMiss: true }),
    files: { [FILE.activity]: line },
  });
  assert.match(await host.prompt(OWNER), /Scout: CANARY-SEEN/);
  assert.equal(host.logged(/CreateOnMiss.*createOnMiss/).length, 1);
});
