// The index follows the disk, and a damaged file costs only itself.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { findingsLike } from './support/command.js';
import { letFilesAge, untilEqual } from './support/wait.js';
import { canaries, notOnWindows, profiles, root, world } from './support/world.js';

const person = (canary, ...ids) =>
  `---\nidentities: [${ids.map((id) => `"telegram:${id}"`)}]\n---\nCANARY-${canary}\n`;
const ANN = 'memory/contacts/ann.md';
const who = async (host, from, channel) => canaries(await host.prompt({ from, channel })).join();

/** For what only the watch can report. The index's own recheck is a minute away. */
const soon = (host, from, expected) => untilEqual(() => who(host, from), expected);

test('a removed alias stops resolving at once, even in a same-size edit', async (t) => {
  const host = await world(t);
  for (let round = 0; round < 100; round++) {
    host.write(ANN, person('ANN', 1, 2));
    await soon(host, '2', 'ANN');
    host.write(ANN, person('ANN', 1, 3));
    assert.equal(await who(host, '2'), '');
  }
});

test('new files, renames, deletions and new collisions are noticed', async (t) => {
  const host = await world(t, { files: { [ANN]: person('ANN', 1) } });
  assert.equal(await who(host, '1'), 'ANN');
  host.write('memory/contacts/bob.md', person('BOB', 2));
  assert.equal(await who(host, '2'), 'BOB');
  fs.renameSync(host.at(ANN), host.at('memory/contacts/annie.md'));
  assert.equal(await who(host, '1'), 'ANN');
  host.write('memory/contacts/bob.md', person('BOB', 1, 2));
  await soon(host, '1', '');
  fs.rmSync(host.at('memory/contacts/annie.md'));
  assert.equal(await who(host, '1'), 'BOB');
});

test(
  'a folder that is deleted and made again is watched again',
  notOnWindows('deletes a watched folder'),
  async (t) => {
    const host = await world(t, { files: { [ANN]: person('ANN', 1) } });
    assert.equal(await who(host, '1'), 'ANN');
    fs.rmSync(host.at('memory'), { recursive: true });
    host.write(ANN, person('NEW', 2));
    assert.deepEqual([await who(host, '1'), await who(host, '2')], ['', 'NEW']);
    await letFilesAge();
    await who(host, '9');
    host.write(ANN, person('NEW', 2, 3));
    await soon(host, '3', 'NEW');
  },
);

test(
  'a link counts only if it stays in the workspace, and its target is watched',
  notOnWindows('needs symlinks'),
  async (t) => {
    const host = await world(t, {
      files: {
        'people/ann.md': person('ANN', 1),
        '../out.md': person('OUT', 2),
        'memory/contacts/cy.md': person('CY', 4),
      },
    });
    fs.symlinkSync(host.at('people/ann.md'), host.at(ANN));
    fs.symlinkSync(host.at('../out.md'), host.at('memory/contacts/telegram-2.md'));
    fs.symlinkSync('cy.md', host.at('memory/contacts/also-cy.md'));
    assert.deepEqual(
      [await who(host, '1'), await who(host, '2'), await who(host, '4')],
      ['ANN', '', 'CY'],
    );
    assert.equal(host.logged(/telegram-2\.md: a link leads out/).length, 1);
    host.write('people/ann.md', person('ANN', 1, 3));
    await soon(host, '3', 'ANN');
  },
);

test(
  "a link's target is followed through an editor's save, and after its folder is made again",
  notOnWindows('needs symlinks'),
  async (t) => {
    const host = await world(t, {
      files: { 'people/ann.md': person('ANN', 1), 'memory/contacts/cy.md': '' },
    });
    fs.symlinkSync(host.at('people/ann.md'), host.at(ANN));
    assert.equal(await who(host, '1'), 'ANN');
    fs.renameSync(host.at('people/ann.md'), host.at('people/ann.md~'));
    await soon(host, '1', '');
    await letFilesAge();
    await who(host, '9');
    host.write('people/ann.md', person('ANN', 2));
    await soon(host, '2', 'ANN');
    fs.rmSync(host.at('people'), { recursive: true });
    host.write('people/ann.md', person('ANN', 3));
    await letFilesAge();
    await soon(host, '3', 'ANN');
    host.write('people/ann.md', person('ANN', 4));
    await soon(host, '4', 'ANN');
  },
);

test('past maxFiles only exact names resolve and nothing is created, until the folder shrinks', async (t) => {
  const files = {
    [ANN]: person('ANN', 1),
    'memory/contacts/telegram-2.md': 'CANARY-BOB',
    'memory/contacts/extra.md': '',
  };
  const host = await world(t, {
    files,
    config: profiles({ createOnMiss: true, identityResolution: { maxFiles: 2 } }),
  });
  assert.deepEqual(
    [await who(host, '1'), await who(host, '2'), host.list('memory/contacts').length],
    ['', 'BOB', 3],
  );
  assert.equal(host.logged(/more than 2 profiles/).length, 1);
  fs.rmSync(host.at('memory/contacts/extra.md'));
  await soon(host, '1', 'ANN');
});

test('with identityResolution off, only exact names resolve, in any case where the channel ignores it', async (t) => {
  const files = {
    [ANN]: person('ANN', 1),
    'memory/contacts/Slack-u0Bob.md': person('BOB', 2),
    'memory/contacts/matrix-@cy.md': 'CANARY-CY',
  };
  const host = await world(t, {
    files,
    config: profiles({ identityResolution: { enabled: false } }),
  });
  const got = [
    await who(host, '1'),
    await who(host, 'U0BOB', 'slack'),
    await who(host, '2'),
    await who(host, '@Cy', 'matrix'),
  ];
  assert.deepEqual(got, ['', 'BOB', '', '']);
});

test('with cacheTtlMs 0 every turn checks every file', async (t) => {
  const host = await world(t, {
    files: { [ANN]: person('ANN', 1) },
    config: profiles({ identityResolution: { cacheTtlMs: 0 } }),
  });
  // A write through a hard link elsewhere raises no event in the folder.
  fs.linkSync(host.at(ANN), host.at('other-name'));
  assert.equal(await who(host, '2'), '');
  host.write('other-name', person('ANN', 2));
  assert.equal(await who(host, '2'), 'ANN');
});

test('each damaged file gets one log line that names it and the cause', async (t) => {
  const damaged = {
    'open.md': ['---\nid: "telegram:5"\n', /no closing ---/],
    'quote.md': ['---\nid: "telegram:6\n---\n', /:2: a quote is not closed/],
    'latin.md': [Buffer.from('caf\xe9', 'latin1'), /not valid UTF-8/],
    'binary.md': ['a\0b', /NUL bytes/],
    'huge.md': ['x'.repeat(2 ** 20 + 1), /over the limit/],
  };
  const files = Object.fromEntries(
    Object.entries(damaged).map(([name, [text]]) => [`memory/contacts/${name}`, text]),
  );
  const host = await world(t, {
    files: { ...files, [ANN]: Buffer.from(`\ufeff${person('ANN', 1)}`, 'utf16le') },
  });
  assert.deepEqual(
    [await who(host, '1'), await who(host, '5'), await who(host, '1')],
    ['ANN', '', 'ANN'],
  );
  for (const [name, [, cause]] of Object.entries(damaged)) {
    const lines = host.log.filter((line) => line.includes(name));
    assert.equal(lines.length, 1, name);
    assert.match(lines[0], cause);
  }
});

test('the audit groups phone files, and the benchmark reports three timings', async (t) => {
  const names = [
    'sms-+12025550101.md',
    'imessage-+12025550101.md',
    'whatsapp-+12025550101.md',
    'sms-+12025550102.md',
  ];
  const host = await world(t, {
    files: Object.fromEntries(names.map((name) => [`memory/contacts/${name}`, ''])),
  });
  const script = (...args) =>
    JSON.parse(
      execFileSync(process.execPath, [`${root}/scripts/profiles.js`, ...args], {
        env: { INIT_CWD: host.workspace },
      }),
    );
  const files = [names[1], names[0]].map((name) => host.at(`memory/contacts/${name}`));
  assert.deepEqual(script('audit', 'memory/contacts').duplicatePhoneFamilies, [
    { phone: '+12025550101', files },
  ]);
  const { coldIndexBuildMs, warmIdentityLookupMs, directProfileReadMs, ...counts } = script(
    'benchmark',
    'memory/contacts',
    '5',
  );
  assert.deepEqual(counts, {
    contactsDir: host.at('memory/contacts'),
    files: 4,
    identities: 4,
    collisions: 0,
  });
  for (const { median, p95 } of [coldIndexBuildMs, warmIdentityLookupMs, directProfileReadMs])
    assert.ok(median > 0 && p95 >= median);
});

const problems = (pattern) => findingsLike(pattern).filter(({ problem }) => problem);

test('ids as people type them go to the right person, and the log and doctor name each doubt', async (t) => {
  const typed = {
    'ann.md': 'id: telegram:1\nidentities:\n  spouse:\n    - telegram:2',
    'cy.md': 'identities: slack:U1 telegram:3',
    'telegram-7.md': 'id: telegram:9',
    'telegram-4.md': 'id: slack:U4',
    'telegram-dee.md': 'id: telegram:5',
  };
  const file = ([name, front], n) => [
    `memory/contacts/${name}`,
    `---\n${front}\n---\nCANARY-${n}\n`,
  ];
  const host = await world(t, { files: Object.fromEntries(Object.entries(typed).map(file)) });
  const expected = { 1: '0', 2: '', 3: '1', 7: '', 9: '2', 4: '', 5: '4' };
  for (const [from, canary] of Object.entries(expected))
    assert.equal(await who(host, from), canary, from);
  for (const doubt of [
    /ann\.md\D+4: what stands under a key/,
    /telegram-7\.md\D+2: the file claims telegram:9, so telegram:7 does not get it/,
    /telegram-4\.md\D+2: the file claims slack:U4, so telegram:4 does not get it/,
  ]) {
    assert.deepEqual([host.logged(doubt).length, problems(doubt).length], [1, 1], String(doubt));
  }
  assert.deepEqual([host.logged(/\.md/).length, problems(/\.md/).length], [3, 3]);
});

test('a git conflict does not end a Private section, and is reported', async (t) => {
  const conflict =
    '## Private\n<<<<<<< HEAD\nCANARY-A\n=======\n## Bees\n>>>>>>> main\n' +
    'CANARY-B\n## Food\nCANARY-FOOD\n';
  const host = await world(t, { files: { [ANN]: person('ANN', 1) + conflict } });
  assert.deepEqual(canaries(await host.prompt({ from: '1', room: '-5' })), ['ANN', 'FOOD']);
  const doubt = /ann\.md.*line 9: a heading inside a git conflict/;
  assert.deepEqual([host.logged(doubt).length, problems(doubt).length], [1, 1]);
});

test(
  'a file whose name is not UTF-8 is reported',
  { skip: process.platform !== 'linux' && 'only Linux allows such a name' },
  async (t) => {
    const host = await world(t, { files: { [ANN]: person('ANN', 1) } });
    assert.equal(await who(host, '1'), 'ANN');
    const start = Buffer.from(host.at('memory/contacts/ren'));
    const latinEnd = Buffer.from('\xe9.md', 'latin1');
    fs.writeFileSync(Buffer.concat([start, latinEnd]), person('RENE', 2));
    assert.deepEqual([await who(host, '2'), await who(host, '1')], ['', 'ANN']);
    const cause = /ren.\.md.*its name is not valid UTF-8/;
    assert.deepEqual([host.logged(cause).length, problems(cause).length], [1, 1]);
  },
);
