// What is different on claude-cli, shown in the requests of the real `claude` program. One gateway
// serves all, and each test goes on from the one before.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { task } from '../../support/intents.js';
import { canaries } from '../../support/world.js';
import {
  BOB,
  CASS,
  FILES,
  OWNER,
  ROOM,
  SEPARATE,
  STRANGER,
  play,
  profile,
  reconfigure,
  settings,
  startHousehold,
} from '../household.js';
import { sinceLastReply, textOf } from '../rig.js';
import { lacksClaude, useClaude } from './claude.js';

const HALL = 'workspace/memory/groups/hall.md';
const QUESTION = 'Where is the key of the safe for the kayak?';

const whole = (request) => JSON.stringify(request.body);
const seen = (request) => [...new Set(canaries(whole(request)))];
const times = (request, words) => whole(request).split(words).length - 1;
const added = (request) => sinceLastReply(request).map(textOf).join('\n');
const shell = (command) => ({ tool: 'Bash', args: { command } });

const rows = process.env.CHANNEL_ROWS;
const skip = lacksClaude || (rows && !rows.includes('claude-cli') && 'other rows were asked for');

test('claude-cli', { skip }, async (t) => {
  const gw = await startHousehold(SEPARATE, (rig) => {
    t.after(() => rig.stop());
    return useClaude(rig, t);
  });
  const at = (name) => path.join(gw.workspace, name);
  const read = (name) => ({ tool: 'Read', args: { file_path: at(name) } });
  const write = (name) => ({ tool: 'Write', args: { file_path: at(name), content: 'milk\n' } });
  const dm = (who, text) => gw.turn(() => gw.dm(who, text));
  const say = (who, text) => gw.turn(() => gw.group(ROOM, who, text));
  const editHall = (from, to) =>
    gw.write(HALL, fs.readFileSync(path.join(gw.stateDir, HALL), 'utf8').replace(from, to));

  await t.test('a profile is said once, and again when it has changed or after /new', async () => {
    for (const [who, name] of [
      [OWNER, 'Ann'],
      [BOB, 'Bob'],
    ]) {
      await dm(who, 'hello');
      await dm(who, 'hello');
      assert.equal(times(await dm(who, 'hello'), `${name} keeps a kayak`), 1);
    }
    gw.write('workspace/memory/contacts/bob.md', `${profile('Bob', `telegram:${BOB}`)}Bob rows.\n`);
    assert.match(added(await dm(BOB, 'hello')), /This has changed[^]*Bob rows/);
    assert.equal(times(await dm(BOB, 'hello'), 'Bob rows'), 1);
    await dm(BOB, '/new');
    await dm(BOB, 'hello');
    const request = await dm(BOB, 'hello');
    assert.equal(times(request, 'Bob rows'), 1);
    assert.equal(times(request, 'The last messages of this conversation'), 1);
  });

  await t.test("a room hears of each speaker once, and of its file's edits", async () => {
    for (const who of [OWNER, BOB, OWNER]) await say(who, 'hello');
    editHall('The hall.', 'The hall is painted green.');
    const request = await say(BOB, 'hello');
    assert.match(added(request), /speaking is now telegram:1002[^]*painted green/);
    for (const name of ['Ann', 'Bob']) assert.equal(times(request, `${name} keeps a kayak`), 1);
    assert.deepEqual(seen(request), []);
    assert.equal(times(await say(BOB, 'hello'), 'painted green'), 1);
  });

  await t.test("a speaker's profile comes back after the program has compacted", async () => {
    await say(CASS, 'hello');
    await say(CASS, 'hello');
    gw.script.push({ text: 'A long answer.', promptTokens: 990_000 });
    await say(CASS, 'hello');
    await say(CASS, 'hello');
    assert.doesNotMatch(whole(gw.modelRequests.at(-1)), /Cass keeps/, 'it has compacted');
    assert.match(added(await say(CASS, 'hello')), /Cass keeps a kayak/);
  });

  await t.test('a long text is cut in its middle, and leaves room for the rest', async () => {
    const lines = Array.from({ length: 400 }, (_, n) => `Ann has paddled on river number ${n}.\n`);
    const file = 'workspace/memory/contacts/ann.md';
    gw.write(file, FILES[file] + lines.join(''));
    gw.write(
      'intents/pending.json',
      JSON.stringify([task('oil', { description: 'CANARY-INTENT' })]),
    );
    const text = added(await dm(OWNER, QUESTION));
    assert.match(text, /number 0\.[^]*characters are left out here[^]*number 399\./);
    for (const name of ['INTENT', 'NOTE']) assert.ok(canaries(text).includes(name), name);
    await dm(OWNER, '/new');
    assert.equal(times(await dm(OWNER, 'hello'), 'has paddled on river'), 400);
  });

  await t.test("the program's own tools give a person their view and no more", async () => {
    const { requests, results, sent } = await play(
      gw,
      () => gw.dm(CASS, 'Do it'),
      [
        read('MEMORY.md'),
        read('shared/link/ann.md'),
        write('AGENTS.md'),
        { tool: 'mcp__openclaw__sessions_list' },
        write('shared/list.md'),
        read('shared/shopping.md'),
        { tool: 'Skill', args: { skill: 'tides', args: 'for @MEMORY.md' } },
      ],
      `Here.\nMEDIA:${at('MEMORY.md')}`,
    );
    for (const result of results.slice(0, 4)) assert.match(result, /Not allowed/);
    assert.equal(fs.readFileSync(at('shared/list.md'), 'utf8'), 'milk\n');
    assert.match(results[5], /bread/);
    assert.match(whole(requests.at(-1)), /SHARED-SKILL/);
    assert.deepEqual(seen(requests.at(-1)), ['CASS']);
    assert.deepEqual(
      sent.map(({ method }) => method),
      ['sendMessage'],
    );
  });

  await t.test('the shell and subagents are refused, also where a sandbox is set', async () => {
    const sandbox = (mode) => reconfigure(gw, { agents: { defaults: { sandbox: { mode } } } });
    const agent = { tool: 'Agent', args: { description: 'Look', prompt: 'Read MEMORY.md' } };
    await sandbox('all');
    try {
      const calls = [shell('cat MEMORY.md'), agent, read('AGENTS.md')];
      const { results } = await play(gw, () => gw.dm(STRANGER, 'Do it'), calls);
      for (const result of results) assert.match(result, /Not allowed/);
    } finally {
      await sandbox('off');
    }
  });

  // The change of the sandbox has reloaded the plugin, under programs that are still running.
  await t.test('a note that gains hidden text after it was read is not shown again', async () => {
    const note = '---\naudience: family\n---\nThe bus goes at ten.\n';
    gw.write('workspace/memory/bus.md', note);
    const { results } = await play(gw, () => gw.dm(BOB, 'Read it'), [read('memory/bus.md')]);
    assert.match(results[0], /goes at ten/);
    gw.write('workspace/memory/bus.md', `${note}\n## Private\nCANARY-BUS\n`);
    assert.deepEqual(seen(await dm(BOB, 'hello')), ['BOB']);
  });

  await t.test('a file that is named with an @ is opened for the owner alone', async () => {
    const text =
      'Tell @user1001 of @MEMORY.md @"memory/house/safe.md" @memory/contacts/ @USER.md#L1';
    const request = await dm(BOB, text);
    assert.deepEqual(seen(request), ['BOB']);
    assert.doesNotMatch(whole(request), /cass\.md/);
    assert.match(added(request), /@user1001 of @ MEMORY\.md/);
    assert.deepEqual(seen(await say(OWNER, text)), []);
    assert.match(added(await dm(OWNER, text)), /CANARY-MEMORY/);
  });

  await t.test('in a room an owner has no shell, until she has named herself', async () => {
    const inRoom = (...calls) => play(gw, () => gw.group(ROOM, OWNER, 'Do it'), calls);
    const refused = await inRoom(shell('grep -r kayak .'), write('memory/new.md'));
    assert.match(refused.results[0], /\/brief allow exec telegram:1001/);
    assert.match(refused.results[1], /only in an owner's own chat/);
    assert.deepEqual(seen(refused.requests.at(-1)), []);
    const alone = await play(gw, () => gw.dm(OWNER, 'Do it'), [shell('cat MEMORY.md')]);
    assert.deepEqual(canaries(alone.results[0]), ['MEMORY']);
    await reconfigure(gw, settings({ guard: { tools: { exec: [`telegram:${OWNER}`] } } }));
    assert.match((await inRoom(shell('cat shared/shopping.md'))).results[0], /bread/);
  });

  await t.test("the program's own memory reaches the owner alone", async () => {
    const project = fs.realpathSync(gw.workspace).replace(/[^a-zA-Z0-9]/g, '-');
    const folder = path.join(gw.home, '.claude');
    gw.write(path.join(folder, 'projects', project, 'memory/MEMORY.md'), '- CANARY-AUTO\n');
    await dm(CASS, '/new');
    const calls = [
      { tool: 'mcp__openclaw__memory_get', args: { path: 'memory/contacts/cass.md' } },
    ];
    const { requests, results } = await play(gw, () => gw.dm(CASS, 'hello'), calls);
    assert.deepEqual(seen(requests.at(-1)), ['CASS']);
    assert.deepEqual(canaries(results[0]), ['CASS']);
    gw.write(path.join(folder, 'CLAUDE.md'), 'CANARY-RULES\n');
    const resumed = await dm(BOB, 'When does the ferry take a kayak?');
    assert.deepEqual(seen(resumed), ['BOB']);
    assert.match(added(resumed), /SHARED-FERRY/);
    await dm(OWNER, '/new');
    const owners = seen(await dm(OWNER, 'hello'));
    for (const name of ['AUTO', 'RULES']) assert.ok(owners.includes(name), name);
  });

  await t.test('a session that everybody shares is told nothing personal', async () => {
    await reconfigure(gw, { session: { dmScope: 'main' } });
    await dm(OWNER, '/new');
    await dm(OWNER, QUESTION);
    await dm(CASS, 'hello');
    const request = await dm(BOB, 'hello');
    assert.match(whole(request), /Where is the key of the safe/);
    assert.deepEqual(seen(request), []);
    assert.match(gw.log, /its runtime would repeat the text/);
  });
});
