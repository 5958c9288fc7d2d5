// The notes' vectors with the real model: the gateway's thread, `index`, `doctor` and `forget`.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { BIN, clawbrief, findingsLike, json } from './support/command.js';
import { needsModel } from './support/model.js';
import { GUEST, OWNER, vaultWorld } from './support/vault.js';
import { cacheFile, cachedVectors, installModel } from './support/vectors.js';
import { letTimePass, until, untilEqual } from './support/wait.js';
import { isWindows, world, write } from './support/world.js';

const NOTES = {
  'memory/boat.md': '# Boat\nThe kayak is kept in the garden shed.\n',
  'memory/roof.md': '# Roof\n- Raj mends the gutter\n- It cost 80 pounds\n',
};
const PASSAGES = 3;

const lists = (notes, lines) =>
  Object.fromEntries(
    Array.from({ length: notes }, (_, note) => [
      `memory/list-${note}.md`,
      Array.from({ length: lines }, (_, line) => `- Box ${line} is on shelf ${note}\n`).join(''),
    ]),
  );

/** A state folder with the model, whose gateway has stopped before it made any vector. */
async function stopped(t, options) {
  const host = await vaultWorld(t, { files: NOTES, ...options });
  await host.stop();
  installModel(host.state);
  return host;
}

/** Takes turns, which is when a gateway looks at the model and the cache, until `check` holds. */
const takeTurnsUntil = (host, check) =>
  until(async () => {
    await host.prompt({ from: OWNER, text: 'hello' });
    return check();
  }, String(check));

test('a running gateway takes up a new model, and follows the notes', needsModel, async (t) => {
  const host = await vaultWorld(t, { files: NOTES });
  assert.match(await host.prompt({ from: OWNER, text: 'Where is the kayak?' }), /garden shed/);
  assert.ok(!fs.existsSync(cacheFile(host.state)));
  installModel(host.state);
  await takeTurnsUntil(host, () => cachedVectors(host.state) === PASSAGES);
  assert.doesNotMatch(fs.readFileSync(cacheFile(host.state), 'latin1'), /kayak|gutter|roof/i);
  if (!isWindows) assert.equal(fs.statSync(cacheFile(host.state)).mode & 0o077, 0);
  fs.rmSync(host.at('memory/roof.md'));
  await untilEqual(() => cachedVectors(host.state), 1);
  assert.deepEqual(host.logged(/vector|model/), []);
});

test('a paraphrase finds a note, for commands and for its readers', needsModel, async (t) => {
  const note = '# Kayak\nMy kayak is stored in the garden shed.\n';
  const shared = `---\naudience: all\n---\n# Bins\nThey go out on Tuesday.\n## Private\n##${note}`;
  const host = await vaultWorld(t, { files: { 'memory/bins.md': shared } });
  const text = 'Where did I put my canoe?';
  const isFound = async (from) => /garden shed/.test(await host.prompt({ from, text }));
  assert.deepEqual(json('recall', text).memories, []);
  installModel(host.state);
  await until(() => isFound(OWNER));
  assert.ok(!(await isFound(GUEST)));
  assert.match(json('recall', text).memories[0].passage, /garden shed/);
  const explained = (id) => clawbrief('explain', `telegram:${id}`, '--message', text).stdout;
  assert.match(explained(OWNER), /garden shed/);
  assert.doesNotMatch(explained(GUEST), /garden shed/);
});

test('no vector is written after a stop, and a start goes on', needsModel, async (t) => {
  const host = await stopped(t, { files: lists(10, 10) });
  await host.start();
  await until(() => cachedVectors(host.state) > 0);
  await host.stop();
  const atStop = cachedVectors(host.state);
  await letTimePass(300);
  assert.equal(cachedVectors(host.state), atStop);
  await host.start();
  await untilEqual(() => cachedVectors(host.state), 100);
});

test("index makes every agent's missing vectors, and removes old ones", needsModel, async (t) => {
  const config = { agents: { entries: { main: { default: true }, scout: {} } } };
  const host = await stopped(t, { config });
  write(path.join(host.state, 'workspace-scout/memory/map.md'), 'The map is in the van.');
  const counts = (...args) => {
    const { notes, withVectors, notesDone, vectorsRemoved } = json('index', ...args);
    return [notes, withVectors, notesDone, vectorsRemoved];
  };
  assert.deepEqual(counts(), [3, 3, 3, 0]);
  assert.deepEqual(counts('--agent', 'scout'), [1, 1, 0, 0]);
  assert.equal(clawbrief('index').stdout, 'There are vectors for 3 of the 3 notes.\n');
  host.write('memory/roof.md', '# Roof\n- Raj mends the gutter\n- It cost 90 pounds\n');
  assert.deepEqual(counts(), [3, 3, 1, 1]);
  assert.equal(cachedVectors(host.state), PASSAGES + 1);
});

test('index says how to get the model', async (t) => {
  await world(t, { files: NOTES });
  const { status, stderr } = clawbrief('index');
  assert.equal(status, 1);
  assert.match(stderr, /there is no model in .*; run `.* model install`/);
});

test('index can be killed, and can run beside a gateway', needsModel, async (t) => {
  const host = await stopped(t, { files: lists(15, 10) });
  const killed = spawn(process.execPath, [BIN, 'index'], { stdio: 'ignore' });
  const ended = once(killed, 'exit');
  await until(() => cachedVectors(host.state) > 0);
  killed.kill('SIGKILL');
  await ended;
  await host.start();
  assert.equal(json('index').withVectors, 15);
  assert.equal(cachedVectors(host.state), 150);
  assert.deepEqual(findingsLike(/vector/), []);
});

test('doctor counts the notes with vectors, and mends a bad cache', needsModel, async (t) => {
  const host = await stopped(t);
  const file = cacheFile(host.state);
  const [missing] = findingsLike(/only words find 2 notes/);
  assert.ok(!missing.problem && missing.fix.endsWith(' index'));
  json('index');
  assert.match(clawbrief('doctor').stdout, /^vectors +for 2 of the 2 notes$/m);
  const sound = fs.readFileSync(file);
  const faults = {
    'does not begin as a cache': Buffer.from('rubbish'),
    '1 of its vectors cannot be read': Buffer.from(sound).fill(7, sound.length - 50),
    'another model made it': Buffer.from(sound).fill('x', 60, 70),
  };
  for (const [cause, bytes] of Object.entries(faults)) {
    fs.writeFileSync(file, bytes);
    const [finding] = findingsLike(new RegExp(`vectors.bin: .*${cause}`));
    assert.ok(finding.problem && finding.fix.endsWith(' index'), cause);
    json('index');
    assert.deepEqual(findingsLike(/vector/), [], cause);
  }
});

test('forget removes the vectors of their notes, and of deleted ones', needsModel, async (t) => {
  const theirs = { 'memory/bob.md': `Bob, telegram:${GUEST}, has asthma.` };
  const host = await stopped(t, { files: { ...NOTES, ...theirs } });
  json('index');
  fs.rmSync(host.at('memory/roof.md'));
  assert.equal(json('forget', `telegram:${GUEST}`).vectors, 3);
  assert.equal(cachedVectors(host.state), PASSAGES + 1);
  assert.ok(json('forget', `telegram:${GUEST}`, '--yes').removed);
  assert.equal(cachedVectors(host.state), 1);
});

test('recall writes no vector, and says when it lacks many', needsModel, async (t) => {
  const host = await stopped(t, { files: { ...NOTES, ...lists(1, 256 - PASSAGES) } });
  assert.deepEqual(json('recall', 'Where is the kayak?').warnings, []);
  host.write('memory/more.md', 'One more.');
  const { memories, warnings } = json('recall', 'Where is the kayak?');
  assert.match(memories[0].passage, /garden shed/);
  assert.match(warnings.join(), /only words find 4 of the notes/);
  assert.ok(!fs.existsSync(cacheFile(host.state)));
});
