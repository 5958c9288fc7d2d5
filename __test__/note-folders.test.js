// Which folders recall searches, and that every route to a note agrees on who may have it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { clawbrief, findingsLike, json } from './support/command.js';
import { ANN, BOB, HALL, STRANGER, guarded, ruling, settings } from './support/guard.js';
import { until, untilEqual } from './support/wait.js';
import { canaries, merge, notOnWindows, scratch, world, write } from './support/world.js';

const QUESTION = 'Where is the canoe?';
const OWNED = { commands: { ownerAllowFrom: ['telegram:1001'] } };
const MANY_RESULTS = { hooks: { internal: { entries: { clawvault: { maxContextResults: 50 } } } } };
const LINKS = notOnWindows('makes links');

const note = (name, front) =>
  `${front ? `---\n${front}\n---\n` : ''}CANARY-${name} knows the canoe, says ${name}\n`;
const recalled = async (host, who, more) =>
  canaries(await host.prompt({ ...who, text: QUESTION, ...more })).filter(
    (name) => name !== 'BOB' && name !== 'ANN',
  );

/** A guarded household with `files` in a folder elsewhere. `entries` makes the setting from it. */
async function withFolder(t, files, entries, prepare = () => {}) {
  const folder = scratch(t);
  const at = (name) => path.join(folder, name);
  for (const [name, text] of Object.entries(files)) write(at(name), text);
  const config = merge(
    MANY_RESULTS,
    settings({ notes: entries(at), guard: { tools: { exec: ['all'] } } }),
  );
  const host = await guarded(t, { config, files: { 'memory/own.md': note('OWN') } });
  prepare(at, host);
  await until(async () => (await recalled(host, ANN)).includes('OWN'), 'the index');
  const paths = () => [...Object.keys(files).map(at), host.at('memory/own.md')];
  return { host, at, paths };
}

/** What `who` gets of `files` by each route. It fails unless all give the same. */
async function reached(host, who, files) {
  const run = await host.begin(who);
  const agentSessionKey = host.context(run).sessionKey;
  const open = (file) => fs.readFileSync(path.resolve(host.workspace, file), 'utf8');
  const each = async (get) => (await Promise.all(files.map(get))).join('\n');
  const read = async (file) => {
    const answer = await host.beforeTool(run, 'read', { path: file });
    return answer?.block ? '' : open(answer?.params?.path ?? file);
  };
  const attach = (file) => {
    const attached = /^MEDIA:"?([^"]*)/.exec(host.filtered(run, 'output', `MEDIA:${file}`));
    return attached ? open(attached[1]) : '';
  };
  const get = async (lookup) => (await host.supplement.get({ agentSessionKey, lookup }))?.content;
  const search = { agentSessionKey, query: 'canoe', maxResults: 20 };
  assert.equal(await ruling(host, run, 'exec'), 'allowed');
  const routes = {
    read: await each(read),
    attach: await each(attach),
    get: await each(get),
    search: JSON.stringify(await host.supplement.search(search)),
    shell: await host.afterTool(run, 'exec', await each(open)),
  };
  const expected = await recalled(host, who);
  for (const [route, text] of Object.entries(routes))
    assert.deepEqual([...new Set(canaries(text))], expected, route);
  return expected;
}

test('without a vault, memory is searched for the operator, with no warning, from when it appears', async (t) => {
  const host = await world(t, { config: OWNED });
  assert.deepEqual(await recalled(host, ANN), []);
  host.write('memory/contacts/cy.md', note('PROFILE', 'id: telegram:7\naudience: all'));
  host.write('memory/boats.md', note('NOTE'));
  await untilEqual(() => recalled(host, ANN), ['NOTE']);
  assert.deepEqual(await recalled(host, BOB), []);
  await host.reset(ANN);
  assert.deepEqual(host.logged(/\bvault\b/), []);
  assert.deepEqual(host.list('memory'), ['boats.md', 'contacts']);
  assert.deepEqual(findingsLike(/vault is|notes/), []);
});

test('each agent has its own memory and relative folders, and all have a whole path', async (t) => {
  const entries = { main: { workspace: '~/workspace' }, scout: { workspace: '~/scout' } };
  const notes = [{ path: 'papers' }, { path: '~/common' }];
  const host = await world(t, {
    config: merge(OWNED, { agents: { entries }, ...settings({ notes }) }),
    files: {
      'memory/a.md': note('MAIN'),
      'papers/a.md': note('MAIN-PAPER'),
      '../scout/memory/a.md': note('SCOUT'),
      '../common/a.md': note('COMMON'),
    },
  });
  const scout = { key: 'agent:scout:main', workspaceDir: host.at('../scout') };
  await untilEqual(() => recalled(host, ANN), ['COMMON', 'MAIN', 'MAIN-PAPER']);
  await untilEqual(() => recalled(host, ANN, scout), ['COMMON', 'SCOUT']);
  const told = await host.prompt({ ...ANN, text: QUESTION });
  const paths = [...told.matchAll(/\((\S+\.md), /g)].map(([, file]) => file);
  assert.deepEqual(paths.toSorted(), [host.at('../common/a.md'), 'memory/a.md', 'papers/a.md']);
});

test("a folder's audience gives way to whatever a note says, or may have meant", async (t) => {
  const chat = '# Session: 2026-05-02\n\n- **Session Key**: agent:main:main\n\nuser: ';
  const { host, at, paths } = await withFolder(
    t,
    {
      'plain.md': note('PLAIN'),
      'deep/er.md': `${note('DEEP', 'tags: [boats]')}\n## Private\n${note('HIDDEN')}`,
      'other.md': note('OTHER', 'audience: telegram:1009'),
      'empty.md': note('EMPTY', 'audience: []'),
      'private.md': note('PRIVATE', 'private: true'),
      'damaged.md': note('DAMAGED', 'audience: [all'),
      'slip.md': note('SLIP', 'audiance: telegram:1001'),
      'late.md': `Title\n${note('LATE', 'audience: telegram:1001')}`,
      'except.md': note('EXCEPT', 'except: telegram:1002'),
      'chat.md': chat + note('CHAT'),
      'pasted.md': `As we said:\n\n${chat}${note('PASTED')}`,
      'Diary/a.md': note('EXCLUDED', 'audience: all'),
      'deep/tax.draft.md': note('DRAFT'),
      '.trash/a.md': note('TRASH'),
      'templates/a.md': note('TEMPLATE'),
      'a.txt': note('TEXT'),
    },
    (folder) => [{ path: folder(''), audience: 'family', exclude: ['diary', '*.draft.md'] }],
  );
  assert.deepEqual(await reached(host, BOB, paths()), ['DEEP', 'PLAIN']);
  assert.deepEqual(await reached(host, { ...ANN, ...HALL }, paths()), ['DEEP', 'PLAIN']);
  assert.deepEqual(await reached(host, STRANGER, paths()), ['OTHER']);
  assert.doesNotMatch(String(await recalled(host, ANN)), /EXCLUDED|DRAFT|TRASH/);
  assert.equal(
    await ruling(host, await host.begin({ ...ANN, ...HALL }), 'ls', { path: at('') }),
    'refused',
  );
  const explained = (who) => clawbrief('explain', who, '--read', at('deep/er.md')).stdout;
  assert.deepEqual(
    [canaries(explained('telegram:1002')), canaries(explained('telegram:1009'))],
    [['DEEP'], []],
  );
});

test('a folder shares no note that is marked as private, and no copy of a dream', async (t) => {
  const { host, paths } = await withFolder(
    t,
    {
      'Private school.md': note('SCHOOL', 'tags: [boats]\nkind: private school'),
      'a.md': note('TAG', 'tags: [private]'),
      'b.md': note('NESTED', 'tags:\n  - boats\n  - health/private'),
      'c.md': `${note('LINE')}\n#boats #private\n`,
      'd.md': note('PROPERTY', 'visibility: private'),
      'e.md': note('MEANT', 'tags: [private]\naudience: family'),
      'Private.md': note('NAME'),
      'Boats (confidential).md': note('BRACKETS'),
      'Privat/a.md': note('FOLDER'),
      'Privat/b.md': note('FOLDER2'),
      'Secrets/a.md': note('LISTED'),
      'dreaming/light/2026-05-03 (conflicted copy).md': `# Light Sleep\n\n${note('DREAM')}`,
    },
    (at) => ['', 'Secrets'].map((name) => ({ path: at(name), audience: 'family' })),
  );
  assert.deepEqual(await reached(host, BOB, paths()), ['LISTED', 'MEANT', 'SCHOOL']);
  assert.equal(host.logged(/may mark the note as private/).length, 4);
  assert.equal(host.logged(/its name marks it as private/).length, 3);
});

test('a pattern that is not understood stops the shares inside its folder', async (t) => {
  const { host, paths } = await withFolder(
    t,
    { '0/home/Diary.md': note('A'), '1/home/Diary.md': note('B'), '2/home/a.md': note('C') },
    (at) =>
      [{ exclude: '/home/Diary' }, { exlude: 'Diary' }, { audience: 'famly' }].flatMap(
        (mistake, n) => [
          { path: at(`${n}`), ...mistake },
          { path: at(`${n}/home`), audience: 'family' },
        ],
      ),
  );
  assert.deepEqual(await reached(host, BOB, paths()), ['C']);
});

test("doctor names a shared folder's pattern that matches nothing", async (t) => {
  await withFolder(t, { 'a/Journal/b.md': note('A'), 'a/Tax.md': note('B') }, (at) => [
    { path: at(''), audience: 'family', exclude: ['Diary', 'tax'] },
  ]);
  const findings = findingsLike(/matches nothing/);
  assert.deepEqual(
    findings.map(({ message }) => /without (\w+)/.exec(message)[1]),
    ['Diary'],
  );
});

test('the nearest folder decides, and no note comes twice', async (t) => {
  const { host, paths } = await withFolder(
    t,
    {
      'a.md': note('OUTER'),
      'mine/a.md': note('MINE'),
      'guests/a.md': note('GUESTS'),
      'guests/a.draft.md': note('DRAFT'),
      'twice/a.md': note('TWICE'),
    },
    (at) => [
      { path: at('guests'), audience: ['telegram:1009'] },
      { path: at(''), audience: 'family', exclude: ['guests', '*.draft.md'] },
      { path: at('mine') },
      { path: at('twice'), audience: 'all' },
      { path: `${at('twice')}/../twice/`, audience: 'family' },
    ],
  );
  assert.deepEqual(await reached(host, BOB, paths()), ['OUTER']);
  assert.deepEqual(await reached(host, STRANGER, paths()), ['GUESTS']);
  assert.deepEqual(await recalled(host, ANN), ['GUESTS', 'MINE', 'OUTER', 'OWN', 'TWICE']);
  assert.equal(findingsLike(/twice is listed twice .* shared with nobody/).length, 1);
});

test('no link widens an audience, and doctor names a linked folder', LINKS, async (t) => {
  const links = { 'own.md': 'memory/own.md', memory: 'memory', 'user.md': 'USER.md' };
  const { host, at, paths } = await withFolder(
    t,
    {
      'home/a.md': note('SHARED'),
      'home/mine/a.md': note('MINE'),
      'home/Diary.md': note('EXCLUDED'),
      'home/cy.md': note('PROFILE', 'id: telegram:7'),
      'away/a.md': 'Nothing.',
    },
    (folder) => [
      { path: folder('home'), audience: 'family', exclude: 'Diary' },
      { path: folder('home/mine') },
    ],
    (folder, started) => {
      for (const [name, target] of Object.entries(links))
        fs.symlinkSync(started.at(target), folder(`home/${name}`));
      for (const [n, target] of ['a.md', 'mine/a.md', 'Diary.md'].entries())
        fs.symlinkSync(target, folder(`home/link${n}.md`));
      fs.symlinkSync(folder('away'), folder('home/away'));
      fs.symlinkSync(folder('home/cy.md'), started.at('memory/contacts/cy.md'));
      write(folder('home/last.md'), note('LAST'));
    },
  );
  await untilEqual(() => recalled(host, ANN), ['LAST', 'MINE', 'OWN', 'SHARED']);
  const names = [
    'own.md',
    'memory/own.md',
    'user.md',
    'link0.md',
    'link1.md',
    'link2.md',
    'last.md',
  ];
  const files = [...paths(), ...names.map((name) => at(`home/${name}`))];
  assert.deepEqual(await reached(host, BOB, files), ['LAST', 'SHARED']);
  const linked = findingsLike(/is a link to a folder/);
  assert.deepEqual(
    linked.map(({ fix }) => fix.split(' notes ')[1]),
    [`add ${at('away')}`],
  );
});

test("a folder shares neither profiles, nor the owner's files, nor a memory inside it", async (t) => {
  const files = {
    'memory/own.md': note('OWN'),
    'users/a/USER.md': note('USER'),
    'a.md': note('TOP'),
  };
  const exec = { tools: { exec: ['all'] } };
  for (const [folder, expected] of [
    ['memory', ['OWN']],
    ['.', []],
    ['~', []],
    ['users', []],
    ['memory/contacts', []],
  ]) {
    await t.test(folder, async (inner) => {
      const config = settings({ notes: [{ path: folder, audience: 'all' }], guard: exec });
      const host = await guarded(inner, {
        config,
        files: { ...files, 'memory/contacts/cy.md': note('CY') },
      });
      await until(async () => (await recalled(host, ANN)).includes('OWN'), 'the index');
      const guardedFiles = ['memory/own.md', 'users/a/USER.md', 'memory/contacts/cy.md', 'USER.md'];
      assert.deepEqual(await reached(host, STRANGER, guardedFiles), expected);
      assert.equal(findingsLike(/shared with nobody/).length, 1 - expected.length);
    });
  }
});

test('a bad entry shares nothing, even inside a shared folder, and doctor names it', async (t) => {
  const mistakes = [
    { audience: 'famly' },
    { audience: ['family', 7] },
    { audience: ['all', 'telegram:1'] },
    { audience: 'family', exlude: ['a.md'] },
    { audience: 'family', exclude: ['/a.md'] },
  ];
  const { host, paths } = await withFolder(
    t,
    Object.fromEntries(mistakes.map((_, n) => [`${n}/a.md`, note(`BAD${n}`)])),
    (at) => [
      ...mistakes.map((entry, n) => ({ path: at(`${n}`), ...entry })),
      { audience: 'all' },
      { path: at(''), audience: 'all' },
    ],
  );
  assert.deepEqual(await reached(host, BOB, paths()), []);
  assert.equal((await recalled(host, ANN)).length, mistakes.length + 1);
  assert.deepEqual(
    findingsLike(/notes\[/).map(({ message }) => /notes\[\S+/.exec(message)[0]),
    ['[0].audience', '[1].audience', '[2].audience', '[3].exlude', '[4].exclude', '[5]'].map(
      (end) => `notes${end}`,
    ),
  );
});

test('a share ends with its setting, even in a run that has begun', async (t) => {
  const shared = (at) => [{ path: at(''), audience: 'family' }];
  const { host, at, paths } = await withFolder(t, { 'a.md': note('A') }, shared);
  for (const change of [
    { notes: [{ path: at('') }] },
    { notes: [{ path: at(''), audience: 'family', exclude: ['a'] }] },
    { circles: { family: [] } },
  ]) {
    await untilEqual(() => recalled(host, BOB), ['A']);
    assert.deepEqual(await reached(host, BOB, paths()), ['A']);
    const run = await host.begin(BOB);
    assert.equal(await ruling(host, run, 'read', { path: at('a.md') }), 'allowed');
    const changed = await host.reconfigured(settings(change)).start();
    assert.equal(await ruling(changed, run, 'read', { path: at('a.md') }), 'refused');
    assert.deepEqual(await reached(changed, BOB, paths()), []);
    await changed.stop();
  }
});

test('past the budget the oldest notes are left out, which is said, and still screened', async (t) => {
  const years = Array.from({ length: 100 }, (_, n) => 1920 + n);
  const textOf = (year) => {
    const lines = Array.from({ length: 60 }, (_, n) => `Entry ${year}x${n} of the log.\n\n`);
    return note(`Y${year}`).replace('canoe', `canoe${year}`) + lines.join('');
  };
  const files = Object.fromEntries(years.map((year) => [`memory/${year}-01-01.md`, textOf(year)]));
  const host = await guarded(t, { config: settings({ notesMemoryMb: 1 }), files });
  const about = (year) => recalled(host, ANN, { text: `Where is canoe${year}?` });
  await until(async () => (await about(2019)).includes('Y2019'), 'the newest note');
  assert.ok(!(await about(1920)).includes('Y1920'));
  assert.equal(host.logged(/1 MiB .* the oldest are not recalled/).length, 1);
  assert.match(findingsLike(/the oldest \d+ are not recalled/)[0].fix, /notesMemoryMb 2$/);
  assert.match(
    clawbrief('explain', 'telegram:1001', '--message', 'hi').stdout,
    /the oldest notes \(\d+\): .* 1 MiB/,
  );

  const run = await host.begin({ ...ANN, ...HALL });
  assert.equal(await ruling(host, run, 'exec'), 'allowed');
  const screened = await host.afterTool(
    run,
    'exec',
    `${Object.values(files).join('')}The tide is high`,
  );
  assert.match(screened, /^\[private text hidden\]\s+The tide is high$/);
  assert.equal(host.logged(/too many for notesMemoryMb/).length, 1);
});

test('forget names the notes of every folder', async (t) => {
  const { at } = await withFolder(t, { 'a.md': 'Ask telegram:1002.' }, (folder) => [
    { path: folder('') },
  ]);
  assert.deepEqual(json('forget', 'telegram:1002').vaultNotes, [at('a.md')]);
});
