// Profiles in the model's request on a real gateway, with default routing.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { HIDDEN, HIDDEN_FIELDS } from '../support/hidden.js';
import { canaries, write } from '../support/world.js';
import { BRAM, CASS, ODILE, QUIZ, startOnCases } from './cases.js';
import { told, until } from './rig.js';

const FERRY = -77;
const IVO = 700000020;
let gw;

const allHidden = Object.values(HIDDEN).join('\n\n# More\n\n');
const withHidden = (front, open) => `---\n${front}\n${HIDDEN_FIELDS}\n---\n${open}\n${allHidden}\n`;
const files = {
  'memory/.clawvault.json': '{}',
  'memory/contacts/whatsapp-+12025550120.md': withHidden(
    `name: Ivo\nidentities: [telegram:${IVO}]`,
    'CANARY-IVO',
  ),
  'memory/groups/ferry.md': withHidden(`id: telegram:${FERRY}\nmembers: [${IVO}]`, 'CANARY-ROOM'),
  'memory/ferry.md': withHidden(
    `audience: telegram:${FERRY}`,
    'The ferry leaves at nine. CANARY-NOTE',
  ),
};

before(async () => {
  gw = await startOnCases((rig) => {
    for (const [name, text] of Object.entries(files)) write(path.join(rig.workspace, name), text);
  });
});
after(() => gw?.stop());

test('each direct sender gets their own profile once, and a stranger none', async () => {
  assert.deepEqual(await gw.seen(() => gw.dm(ODILE, 'hello')), ['ODILE-PRIVATE']);
  assert.deepEqual(await gw.seen(() => gw.dm(BRAM, 'hello')), ['BRAM']);
  assert.deepEqual(canaries(JSON.stringify((await gw.turn(() => gw.dm(42, 'hello'))).body)), []);
});

test('a room gets its file, its members and the speaker, with nothing private', async () => {
  const request = told(await gw.turn(() => gw.group(QUIZ, CASS, 'hello')));
  assert.deepEqual(canaries(request), ['BRAM', 'CASS', 'QUIZ', 'TOBIAH']);
  assert.match(request, /Keeps bees/);
  assert.match(request, /profile of telegram:700000007, who is speaking/);
  const roster = fs.readFileSync(
    path.join(gw.workspace, 'memory/groups/telegram--1007000000013.md'),
    'utf8',
  );
  assert.equal(roster.match(/^ {2}- 700000007$/gm).length, 1);
});

test('no hidden text of a profile, a room file or a shared note reaches a room', async () => {
  const request = await gw.turn(() => gw.group(FERRY, IVO, 'When does the ferry leave?'));
  const whole = JSON.stringify(request.body);
  assert.deepEqual(canaries(whole), ['IVO', 'NOTE', 'ROOM']);
  assert.doesNotMatch(whole, /12025550120/);
  assert.match(told(request), /^members: "Ivo"$/m);
  assert.ok((await gw.seen(() => gw.dm(IVO, 'hello'))).includes('HIDDEN'));
});

test('overlapping turns never swap speakers', async () => {
  const first = gw.modelRequests.length;
  const replies = gw.sent.length;
  const speakers = [BRAM, CASS, BRAM, CASS];
  speakers.forEach((speaker, room) => gw.group(-500 - room, speaker, `from-${speaker}`));
  await until(() => gw.sent.length >= replies + speakers.length, 'every reply');
  const pairs = gw.modelRequests
    .slice(first)
    .map(told)
    .map((text) => `${/from-(\d+)/.exec(text)[1]} ${canaries(text).join()}`);
  assert.deepEqual(pairs.toSorted(), [
    `${BRAM} BRAM`,
    `${BRAM} BRAM`,
    `${CASS} CASS`,
    `${CASS} CASS`,
  ]);
});

test('`openclaw hooks disable` stops every profile', async () => {
  await gw.reloading(async () => {
    const { code, stderr } = await gw.cli(['hooks', 'disable', 'profile-injector']);
    assert.equal(code, 0, stderr);
  });
  assert.deepEqual(await gw.seen(() => gw.dm(BRAM, 'hello')), []);
  assert.deepEqual(await gw.seen(() => gw.group(QUIZ, CASS, 'hello')), []);
});
