// The history: what it records of turns and refusals, what it never holds, and its command.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { shared } from '../handler.js';
import { clawbrief, json } from './support/command.js';
import { withFacts } from './support/facts.js';
import { ANN, BOB, HALL, STRANGER, guarded, ruling, settings } from './support/guard.js';
import { until } from './support/wait.js';
import { isWindows, profiles, root, write } from './support/world.js';

const folderOf = (host) => path.join(host.state, 'clawbrief/history');
const filesOf = (host) =>
  fs.existsSync(folderOf(host))
    ? fs.readdirSync(folderOf(host)).map((name) => path.join(folderOf(host), name))
    : [];
const onDisk = (host) =>
  filesOf(host)
    .map((file) => fs.readFileSync(file, 'utf8'))
    .join('');
const saved = () => shared.engine.finishWrites();

async function entries(...args) {
  await saved();
  return json('history', ...args).entries;
}

const speakers = async (...args) => (await entries(...args)).map(({ speaker }) => speaker.name);
const WITH_MEMBERS = {
  'memory/groups/hall.md': '---\nid: telegram:-500\nmembers: [1001, 1002]\n---\nThe hall.\n',
};

test('a turn is one entry, with whom it was for and the file and size of each section', async (t) => {
  const host = await guarded(t);
  const text = 'When does the ferry leave?';
  await until(async () => /CANARY-FERRY/.test(await host.prompt({ ...BOB, text })));
  const before = (await entries()).length;
  const { files } = await host.turn({ ...BOB, text });
  const [entry, ...more] = (await entries()).slice(before);
  assert.deepEqual(more, []);
  const { at, sections, leftOut, ...who } = entry;
  assert.ok(Math.abs(Date.parse(at) - Date.now()) < 60_000);
  assert.deepEqual(who, {
    kind: 'turn',
    agent: 'main',
    speaker: { id: 'telegram:1002', name: 'bob' },
    room: null,
    audience: 'person',
    authority: 'person',
  });
  assert.deepEqual(sections[0], {
    part: 'profiles',
    title: 'CONTACT_PROFILE.md',
    files: [host.at('memory/contacts/bob.md')],
    chars: files[0].content.length,
  });
  assert.deepEqual(sections.find(({ title }) => title === 'memories').files, ['memory/ferry.md']);
  assert.ok(leftOut.some(({ what }) => what === "the operator's notes and checkpoints"));
  const { stdout } = clawbrief('history', 'bob');
  assert.match(stdout, /bob \(telegram:1002\)\n {2}for +audience person/);
  assert.match(stdout, /told +memories, \d+ characters, from memory\/ferry.md/);
});

test("a room's turn says that the owner's files and hidden text were left out", async (t) => {
  const host = await guarded(t);
  const run = await host.begin({ ...ANN, ...HALL });
  await host.bootstrap(run, { bootstrapFiles: [{ name: 'USER.md', path: host.at('USER.md') }] });
  await host.prompt(run);
  const [{ audience, authority, room, leftOut }] = await entries();
  assert.deepEqual([audience, authority, room.name], ['room', 'owner', 'hall']);
  const what = leftOut.map((omission) => omission.what);
  assert.ok(what.includes(host.at('USER.md')), what.join('\n'));
  assert.ok(what.includes(`hidden text in ${host.at('memory/groups/hall.md')}`));
});

test('the hooks alone record one entry for a turn', async (t) => {
  const host = await guarded(t, { routes: ['hooks'], config: { plugins: { enabled: false } } });
  await host.bootstrap(BOB);
  const titles = (await entries()).map(({ sections }) => sections[0].title);
  assert.deepEqual(titles, ['CONTACT_PROFILE.md']);
});

test('it holds no message, file, fact or argument, and the agent cannot read it', async (t) => {
  const host = await withFacts(t);
  await host.remember(BOB, 'Has a secret CANARY-FACT');
  for (const who of [ANN, BOB, STRANGER, { ...BOB, ...HALL }]) {
    await host.turn({ ...who, text: 'Where is the kayak key CANARY-SAID', reply: 'CANARY-REPLY' });
    await host.reset(who);
    await host.turn({ ...who, text: 'And the ferry CANARY-SAID?' });
  }
  await ruling(host, await host.begin(BOB), 'exec', { command: 'echo CANARY-ARGUMENT' });
  await ruling(host, await host.begin(BOB), 'read', { path: '../CANARY-PATH' });
  assert.equal((await entries()).length, 10);
  assert.doesNotMatch(onDisk(host), /CANARY|kayak/i);

  const [file] = filesOf(host);
  for (const who of [BOB, { ...ANN, ...HALL }])
    assert.equal(await ruling(host, await host.begin(who), 'read', { path: file }), 'refused');
  if (!isWindows) {
    const modes = [folderOf(host), file].map((it) => fs.statSync(it).mode & 0o777);
    assert.deepEqual(modes, [0o700, 0o600]);
  }
});

test('an incognito thread, a dry run and the setting leave no entry', async (t) => {
  const host = await guarded(t);
  const hidden = { from: '1002', key: 'agent:main:dashboard:incognito-7' };
  await host.turn(hidden);
  await ruling(host, await host.begin(hidden), 'exec');
  json('explain', 'bob');
  const off = host.reconfigured(settings({ history: false }));
  await off.turn({ ...BOB });
  await ruling(off, await off.begin(BOB), 'exec');
  await saved();
  assert.deepEqual(filesOf(host), []);
  assert.match(clawbrief('history').stdout, /the setting `history` is false/);
});

test('a refusal names the grant that would end it, until that is made', async (t) => {
  const host = await guarded(t);
  const run = await host.begin(STRANGER);
  await ruling(host, run, 'exec');
  await ruling(host, run, 'read', { path: 'memory/safe.md' });
  await ruling(host, run, 'web_search');
  await host.dispatch({ ...STRANGER, text: '/btw what is in the safe?' });
  const refusals = async () => (await entries()).map(({ tool, grant }) => [tool, grant]);
  assert.deepEqual(await refusals(), [
    ['exec', { who: 'telegram:1009', tool: 'exec' }],
    ['read', null],
    ['the whole turn', null],
  ]);
  assert.match(clawbrief('history').stdout, /to allow +send \/brief allow exec telegram:1009/);
  host.reconfigured(settings({ guard: { tools: { exec: ['telegram:1009'] } } }));
  assert.deepEqual((await refusals())[0], ['exec', null]);
});

test('a call that waits for approval is a refusal only once the owner declines', async (t) => {
  const channels = { telegram: { botToken: '1:a', allowFrom: ['1001', '1002'] } };
  const host = await guarded(t, { config: { channels } });
  for (const [decision, count] of [
    ['allow-once', 0],
    ['deny', 1],
  ]) {
    const { requireApproval } = await host.beforeTool(await host.begin(BOB), 'exec', {});
    await requireApproval.onResolution(decision);
    assert.equal((await entries()).length, count);
  }
});

test('the command selects by name, by any id, by room and by time', async (t) => {
  const host = await guarded(t);
  await host.turn({ ...ANN });
  await saved();
  const [file] = filesOf(host);
  const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
  const line = JSON.parse(fs.readFileSync(file, 'utf8'));
  const old = [15, 3].map((days) => `\n${JSON.stringify({ ...line, at: daysAgo(days) })}`);
  fs.writeFileSync(file, old.join(''));
  await host.turn({ ...BOB });
  await host.turn({ ...ANN, ...HALL });
  assert.deepEqual(await speakers(), ['ann', 'bob', 'ann']);
  assert.deepEqual(await speakers('Bob'), ['bob']);
  assert.deepEqual(await speakers('sms:+12025550102'), ['bob']);
  assert.deepEqual(await speakers('hall'), ['ann']);
  for (const since of ['2d', '1h', 'yesterday', daysAgo(2)])
    assert.deepEqual(await speakers('--since', since), ['bob', 'ann'], since);
  for (const wrong of [['--since', 'soonish'], ['nobody'], ['family']])
    assert.equal(clawbrief('history', ...wrong).status, 2);
});

test('a torn line costs only itself, and a start removes old files', async (t) => {
  const host = await guarded(t);
  await host.turn({ ...ANN });
  await saved();
  const torn = Buffer.from('\n{"version":1,"agent":"é').subarray(0, -1);
  fs.appendFileSync(filesOf(host)[0], torn);
  await host.turn({ ...BOB });
  assert.deepEqual(await speakers(), ['ann', 'bob']);
  write(path.join(folderOf(host), '2020-01-01.0.jsonl'), '');
  await host.start();
  assert.ok(filesOf(host).every((file) => !file.includes('2020-01-01')));
});

test('a kill while it writes keeps the earlier entries, and the next gateway goes on', async (t) => {
  const host = await guarded(t);
  const script = `
    import { StandIn } from './examples/host.js';
    import { shared } from './handler.js';
    const host = new StandIn(${JSON.stringify({ config: host.config, workspace: host.workspace })});
    for (;;) {
      await host.prompt(${JSON.stringify(ANN)});
      await shared.engine.finishWrites();
      console.log('saved');
    }`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script], { cwd: root });
  t.after(() => child.kill('SIGKILL'));
  let printed = '';
  child.stdout.on('data', (data) => (printed += data));
  const acknowledged = () => printed.split('saved').length - 1;
  await until(() => acknowledged() > 20);
  child.kill('SIGKILL');
  await once(child, 'close');
  await host.turn({ ...BOB });
  const names = await speakers();
  assert.ok(names.length > acknowledged());
  assert.equal(names.at(-1), 'bob');
});

test("forget takes their entries, also unwritten ones, and their name out of others'", async (t) => {
  const host = await guarded(t, {
    files: WITH_MEMBERS,
    config: profiles({ groupInclusion: { enabled: true } }),
  });
  await host.turn({ ...BOB });
  await host.turn({ ...ANN, ...HALL });
  await saved();
  const sectionsOfAnn = async () => (await entries('ann'))[0].sections.length;
  const before = await sectionsOfAnn();
  const untouched = onDisk(host);
  assert.equal(json('forget', 'bob').history, 2);
  assert.equal(onDisk(host), untouched);

  // The command holds this process's thread, but not its writer, which may come first or last.
  await host.turn({ ...BOB });
  json('forget', 'bob', '--yes');
  assert.deepEqual(await speakers(), ['ann']);
  assert.doesNotMatch(onDisk(host), /telegram:1002|bob\.md/);
  assert.equal(await sectionsOfAnn(), before - 1);
});

test('a folder that cannot be written costs one log line and no turn', async (t) => {
  const host = await guarded(t);
  write(folderOf(host), 'a file');
  for (const _ of [1, 2, 3]) {
    assert.match((await host.turn({ ...BOB })).told, /CANARY-BOB/);
    await saved();
  }
  assert.equal(host.logged(/not in the history/).length, 1);
});
