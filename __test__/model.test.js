// `clawbrief model install`, against a stand-in for the hub. `npm test` itself runs it on the real
// files.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import { BIN } from './support/command.js';
import { home } from './support/installer.js';
import { MODEL_DIR, copyModel, needsModel } from './support/model.js';
import { inTerminal, needsTerminal } from './support/terminal.js';
import { scratch, write } from './support/world.js';

/** It has the size of the published tokenizer.json, which is fetched first. */
const FILE = randomBytes(9_081_518);
const MEGABYTE = 1_000_000;

/** A state folder, and the command run in it. */
function machine(t, env = {}) {
  const state = scratch(t);
  const folder = path.join(state, 'clawbrief/model');
  write(path.join(state, 'openclaw.json'), '{}');
  const options = { env: { HOME: state, OPENCLAW_STATE_DIR: state, ...env } };
  const run = (...args) =>
    new Promise((resolve) => {
      execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  return {
    state,
    folder,
    part: path.join(folder, 'tokenizer.json.part'),
    install: (...args) => run('model', 'install', ...args),
    async findings() {
      const { findings } = JSON.parse((await run('doctor', '--json')).stdout);
      return findings.filter(({ check }) => check === 'model');
    },
  };
}

/** A hub that gives each of `replies` in turn, and then 503. */
async function hub(t, ...replies) {
  const requests = [];
  const server = http.createServer((request, response) => {
    const from = Number(/^bytes=(\d+)-$/.exec(request.headers.range)[1]);
    requests.push({ url: request.url, from });
    (replies.shift() ?? answer(503))(response, from);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return { requests, env: { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}/` } };
}

const answer =
  (status, body = '', headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-length': body.length, ...headers }).end(body);
const rest = (response, from) => answer(206, FILE.subarray(from))(response);
/** Promises the rest of the file, and hangs up after a megabyte. */
function breakOff(response, from) {
  response.writeHead(206, { 'content-length': FILE.length - from });
  response.write(FILE.subarray(from, from + MEGABYTE), () => response.socket.end());
}

function assertHolds(part, bytes) {
  assert.ok(fs.readFileSync(part).equals(FILE.subarray(0, bytes)));
}

test('a download goes on from where it broke off, in one run and in the next', async (t) => {
  const redirect = answer(302, '', { location: '/store' });
  const { requests, env } = await hub(t, breakOff, breakOff, answer(503), redirect, breakOff);
  const here = machine(t, env);
  const { status, stderr } = await here.install();
  assert.equal(status, 1);
  assert.match(stderr, /tokenizer\.json: the server answered 503\nRun this again to go on/);
  assert.match(requests[0].url, /^\/sentence-transformers\/[\w-]+\/resolve\/[\da-f]{40}\/tok/);
  const held = fs.statSync(here.part).size;
  assert.ok(requests[1].from > 0 && held > requests[1].from);
  assertHolds(here.part, held);

  await here.install();
  assert.deepEqual(requests[4], { url: '/store', from: held });
  assert.ok(requests[5].from > held);
  assertHolds(here.part, requests[5].from);
  assert.deepEqual(fs.readdirSync(here.folder), ['tokenizer.json.part']);
});

test('a file with the wrong checksum is removed, and nothing is installed', async (t) => {
  const here = machine(t, (await hub(t, breakOff, rest)).env);
  const { status, stderr } = await here.install();
  assert.equal(status, 1);
  assert.match(stderr, /tokenizer\.json: its SHA-256 checksum is not 2c3387be.*\n.*removed/);
  assert.deepEqual(fs.readdirSync(here.folder), []);
});

test('a server that cannot resume starts the file again', async (t) => {
  const whole = (response) => response.end(FILE.subarray(0, 2 * MEGABYTE));
  const ofUnknownLength = (response) => whole(response.writeHead(200));
  const here = machine(t, (await hub(t, ofUnknownLength)).env);
  write(here.part, 'earlier');
  await here.install();
  assertHolds(here.part, 2 * MEGABYTE);
});

test("a network's sign-in page does not cost what has been downloaded", async (t) => {
  const here = machine(t, (await hub(t, answer(200, 'Sign in'))).env);
  write(here.part, FILE.subarray(0, MEGABYTE));
  assert.match((await here.install()).stderr, /offers 7 bytes, and should offer 9081518/);
  assertHolds(here.part, MEGABYTE);
});

test('a connection that fails is reported with its address and cause', async (t) => {
  const { env } = await hub(t, (response) => response.socket.end());
  const { status, stderr } = await machine(t, env).install();
  assert.equal(status, 1);
  assert.match(stderr, /^error: cannot download http:\/\/127.*json: other side closed\n.*--from/);
});

test('--from names a file that is missing or wrong, and leaves it there', async (t) => {
  const here = machine(t);
  const from = scratch(t);
  const file = path.join(from, 'tokenizer.json');
  const error = async () => (await here.install('--from', from)).stderr;
  assert.ok((await error()).startsWith(`error: ${file}: `));
  write(file, '{}');
  assert.match(await error(), /tokenizer\.json: it has 2 bytes, and should have 9081518/);
  write(file, FILE);
  assert.match(await error(), /tokenizer\.json: its SHA-256 checksum is not/);
  write(path.join(from, 'model.bin'), 'Something else entirely');
  assert.match(await error(), /model\.bin: it is not a model that clawbrief installed/);
  assert.deepEqual(fs.readdirSync(from).toSorted(), ['model.bin', 'tokenizer.json']);
  assert.deepEqual(fs.readdirSync(here.folder), []);
});

test('a second run does nothing, and asks the hub for nothing', needsModel, async (t) => {
  const { requests, env } = await hub(t);
  const elsewhere = path.join(scratch(t), 'models');
  const here = machine(t, { ...env, CLAWBRIEF_MODEL_DIR: elsewhere });
  const written = () => fs.statSync(path.join(elsewhere, 'model.bin')).mtimeMs;
  assert.match((await here.install('--from', MODEL_DIR)).stdout, /now installed in .*models/);
  const first = written();
  assert.equal(JSON.parse((await here.install('--json')).stdout).changed, false);
  assert.deepEqual([written(), requests, fs.readdirSync(elsewhere)], [first, [], ['model.bin']]);
});

test('doctor notes a missing model, and its fix replaces a damaged one', needsModel, async (t) => {
  const here = machine(t);
  const [missing] = await here.findings();
  assert.equal(missing.problem, false);
  assert.match(missing.fix, / model install$/);

  const file = copyModel(here.folder);
  const { size } = fs.statSync(file);
  for (const [lengths, cause] of [
    [[size - 1], /model\.bin: it has \d+ bytes, and should have/],
    [[size - 100, size], /model\.bin: it is damaged/],
  ]) {
    for (const length of lengths) fs.truncateSync(file, length);
    const [damaged] = await here.findings();
    assert.match(damaged.message, cause);
    assert.deepEqual([damaged.problem, damaged.fix], [true, missing.fix]);
    await here.install('--from', MODEL_DIR);
    assert.deepEqual(await here.findings(), []);
  }
});

test('the installer offers the model only in a terminal', needsTerminal, async (t) => {
  const { requests, env } = await hub(t);
  const here = home(t);
  assert.match(here.run(['install'], env).stdout, /no model is installed.*\n.* model install\n/);

  const answering = async (reply) => {
    const options = { env: { ...env, HOME: here.at('.'), PATH: here.at('bin') } };
    const terminal = inTerminal(t, `'${process.execPath}' '${BIN}' install`, options);
    await terminal.answer([/Set up your/, 'n'], [/Download it now \(480 MB\)\? \[Y\/n\]/, reply]);
    return (await terminal.end()).text;
  };
  assert.match(await answering('n'), / model install/);
  assert.deepEqual(requests, []);
  assert.match(await answering(''), /The model was not installed: .*answered 503/);
});
