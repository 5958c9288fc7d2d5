// Recall, recaps and crash notices in the model's request on a real gateway, with default routing.
// The tests share one state folder and run in order. The last gateway has only the drop-in hook.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { contents } from '../support/vault.js';
import { canaries, root } from '../support/world.js';
import { install, start, told, until } from './rig.js';

const OWNER = 1001;
const GUEST = 2001;
const OTHER_GUEST = 2002;
const ROOM = -500;
const QUESTION = 'Who serviced the boiler?';
let gw;

before(async () => {
  gw = await start({
    config: {
      session: { dmScope: 'main' },
      commands: { ownerAllowFrom: [`telegram:${OWNER}`], allowFrom: { telegram: [`${OWNER}`] } },
    },
    setup(rig) {
      rig.write('workspace/memory/.clawvault.json', '{}');
      rig.write(
        'workspace/memory/house/boiler.md',
        '# Boiler\nThe boiler was serviced by CANARY-PLUMBER.\n',
      );
      rig.write(
        'workspace/memory/contacts/telegram-7.md',
        'Serviced the boiler once. CANARY-PROFILE\n',
      );
      install(rig);
    },
  });
});
after(() => gw?.stop());

/** Our blocks and files alone, since the host itself repeats a chat's recent messages. */
const OURS = /<clawbrief [^]*?<\/clawbrief>|^## .*CLAWVAULT_\w+\.md\n.*(\n- .*)*/gm;
const ours = (request) => (told(request).match(OURS) ?? []).join('\n');
const brief = async (send) => ours(await gw.turn(send));
const checkpoints = () =>
  Object.values(contents(path.join(gw.workspace, 'memory/.clawvault/checkpoints'))).map((text) =>
    JSON.parse(text),
  );

test("the owner's question recalls the note once and no profile; nobody else's recalls anything", async () => {
  gw.script.push({ text: 'CANARY-ANSWER' });
  const owners = told(await gw.turn(() => gw.dm(OWNER, QUESTION)));
  assert.deepEqual(canaries(owners), ['PLUMBER']);
  assert.match(owners, /^- Boiler \(memory\/house\/boiler\.md, [\d-]+\): /m);
  for (const send of [
    () => gw.dm(GUEST, `CANARY-GUEST ${QUESTION}`),
    () => gw.group(ROOM, OWNER, QUESTION),
  ]) {
    const request = await gw.turn(send);
    assert.equal(ours(request), '');
    assert.doesNotMatch(JSON.stringify(request.body), /PLUMBER|PROFILE/);
  }
  assert.equal(gw.log.match(/\[clawvault\] Clean startup - no context death/g).length, 1);
  assert.doesNotMatch(gw.log, /Failed to load hook|not emitted by OpenClaw core/);
});

test('after /new, "hi" carries each person\'s own recap', async () => {
  await gw.turn(() => gw.dm(OWNER, '/new'));
  assert.deepEqual(canaries(await brief(() => gw.dm(OWNER, 'hi'))), ['ANSWER']);
  const guests = await gw.turn(() => gw.dm(GUEST, 'hi'));
  assert.deepEqual(canaries(ours(guests)), ['GUEST']);
  assert.doesNotMatch(JSON.stringify(guests.body), /ANSWER/);
  const [{ workingOn, sessionKey, source }, ...more] = checkpoints();
  assert.deepEqual(
    [workingOn, sessionKey, source, more],
    [QUESTION, 'agent:main:main', 'telegram', []],
  );
});

test('a settings reload says nothing', async () => {
  const entries = { 'intent-context': { hooks: { timeoutMs: 20_000 } } };
  await gw.reloading(() => gw.configure({ plugins: { entries } }));
  const text = await brief(() => gw.dm(OWNER, 'hi'));
  assert.match(text, /section="recap"/);
  assert.doesNotMatch(text, /crash/);
});

test('after kill -9 the next turn says that the gateway crashed, and what was cut off', async () => {
  gw.script.push(
    async () => {
      await gw.receiving(() => gw.group(ROOM, OTHER_GUEST, 'CANARY-JOINED'));
      return { text: 'CANARY-FIRST' };
    },
    { text: 'CANARY-SECOND' },
  );
  const sent = gw.sent.length;
  await gw.finishing(async () => {
    gw.group(ROOM, GUEST, 'Are we all free?');
    await until(() => gw.sent.length >= sent + 2, 'both replies');
  });
  const ourFiles = () => JSON.stringify(contents(path.join(gw.stateDir, 'clawbrief')));
  await until(() => /SECOND/.test(ourFiles()), 'a turn that a second person joined');
  const killed = Promise.withResolvers();
  gw.script.push(() => gw.kill().then(killed.resolve));
  gw.group(ROOM, GUEST, 'Book the CANARY-HALL');
  await killed.promise;
  await gw.boot();
  await until(
    () => /restart recovery terminal/.test(gw.log),
    "the host's own resumption of that turn",
  );
  const owners = await brief(() => gw.dm(OWNER, 'hi'));
  assert.match(owners, /The gateway crashed (at|between) \d{4}-/);
  assert.doesNotMatch(owners, /HALL/);
  const rooms = await brief(() => gw.group(ROOM, OWNER, 'hi'));
  assert.deepEqual([...rooms.matchAll(/^- [^,]*, (.*)$/gm)].map((match) => match[1]).slice(-5), [
    'telegram:2001: Are we all free?',
    'you: CANARY-FIRST',
    'telegram:2002: CANARY-JOINED',
    'you: CANARY-SECOND',
    'telegram:2001 (cut off by the crash): Book the CANARY-HALL',
  ]);
});

test('after SIGTERM it says nothing, and the drop-in alone recalls and recaps through bootstrap files', async () => {
  await gw.shutdown();
  const hooks = path.join(gw.stateDir, 'hooks');
  fs.rmSync(hooks, { recursive: true });
  for (const file of [
    'hooks/clawvault/HOOK.md',
    'handler.js',
    ...fs.readdirSync(root).filter((name) => name.endsWith('.node')),
  ]) {
    fs.cpSync(path.join(root, file), path.join(hooks, 'clawvault', path.basename(file)));
  }
  delete gw.config.plugins;
  gw.configure({ plugins: { allow: ['telegram'], slots: { memory: 'none' } } });
  gw.write(
    'workspace/memory/hall.md',
    `---\naudience: "telegram:${ROOM}"\n---\n# Hall key\nThe hall key is with CANARY-WARDEN.\n`,
  );
  await gw.boot();
  gw.script.push({ text: 'CANARY-ALONE' });
  const first = await brief(() => gw.group(ROOM, GUEST, 'Who has the hall key?'));
  assert.deepEqual(canaries(first), ['WARDEN']);
  assert.doesNotMatch(first, /crash/);
  await gw.turn(() => gw.group(ROOM, OWNER, '/new'));
  assert.match(
    await brief(() => gw.group(ROOM, OWNER, 'hi')),
    /telegram:2001: Who has the hall key\?\n.*you: CANARY-ALONE$/,
  );
});
