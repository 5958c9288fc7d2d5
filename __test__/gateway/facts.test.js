// Facts on a gateway with the defaults that onboarding leaves, from "remember that" to `forget me`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { privateFiles } from '../support/facts.js';
import { snapshot } from '../support/world.js';
import {
  BOB,
  CASS,
  OWNER,
  ROOM,
  SEPARATE,
  play,
  settings,
  startHousehold,
  viaCatalog,
} from './household.js';
import { told, until } from './rig.js';

/** Bob's second id. */
const TABLET = 1004;
const QUESTION = 'Who takes insulin?';
const PRIVATE = /PRIVATE-INSULIN/;
let gw;

before(async () => {
  gw = await startHousehold({ ...SEPARATE, ...settings({ guard: { tools: { exec: ['all'] } } }) });
});
after(() => gw?.stop());

/** All that the bot sends for a command, once `count` messages have gone. */
async function command(send, count = 1) {
  const [sent, asked] = [gw.sent.length, gw.modelRequests.length];
  send();
  await until(() => gw.sent.length >= sent + count, 'the reply');
  assert.equal(gw.modelRequests.length, asked, 'the model was asked');
  return gw.sent.slice(sent);
}
const textTo = (chat, sent) => sent.find(({ chatId }) => String(chatId) === String(chat)).text;
const savedChats = () =>
  fs
    .readdirSync(path.join(gw.workspace, 'memory'))
    .filter((name) => /-\d{4}(-\d+)?\.md/.test(name));

test('the model is told of the tools, and keeps a private and a shared fact', async () => {
  const { requests, results } = await play(
    gw,
    () => gw.dm(BOB, "I take insulin PRIVATE-INSULIN. Don't tell the others."),
    [
      viaCatalog('profile_remember', { text: 'Takes insulin PRIVATE-INSULIN' }),
      viaCatalog('profile_remember', { text: 'Is vegetarian SHARED-DIET', visibility: 'shared' }),
    ],
    'I will remember PRIVATE-INSULIN.',
  );
  assert.match(told(requests[0]), /use profile_remember or profile_forget/);
  assert.match(requests[0].system, /<name>facts<\/name>/);
  assert.match(results[0], /remembered[^]*private/);
  assert.match(results[1], /remembered[^]*shared/);
});

test('/brief me answers a room in private, and /brief link joins a second id', async () => {
  const sent = await command(() => gw.group(ROOM, BOB, '/brief me'), 2);
  assert.match(textTo(BOB, sent), /family[^]*PRIVATE-INSULIN[^]*SHARED-DIET/);
  assert.equal(textTo(ROOM, sent), 'I have answered you in a direct chat.');
  const [offer] = await command(() => gw.dm(BOB, '/brief link'));
  const [line] = /\/brief link \w+/.exec(offer.text);
  const linked = await command(() => gw.dm(TABLET, line), 2);
  for (const chat of [BOB, TABLET]) assert.match(textTo(chat, linked), /now linked.*never gives/);
});

test('the private fact comes back after /new and a restart, on both ids', async () => {
  await gw.turn(() => gw.dm(BOB, '/new'));
  await until(() => savedChats().length > 0, 'the saved chat');
  await gw.shutdown();
  await gw.boot();
  for (const id of [BOB, TABLET]) {
    const request = await gw.turn(() => gw.dm(id, 'Hello'));
    assert.match(told(request), /facts about the speaker">[^<]*PRIVATE-INSULIN/);
  }
});

test("it is in no file of the workspace, and the owner's briefing and search lack it", async () => {
  assert.doesNotMatch(JSON.stringify(snapshot(gw.workspace)), PRIVATE);
  const search = (query) => viaCatalog('memory_search', { query });
  const { requests, results } = await play(gw, () => gw.dm(OWNER, QUESTION), [
    search('vegetarian'),
    search('insulin'),
  ]);
  assert.match(results[0], /SHARED-DIET/);
  assert.doesNotMatch(JSON.stringify(requests.map(({ body }) => body)), PRIVATE);
});

test('another person and the room cannot fetch it, and the room is told the shared one', async () => {
  const [file] = privateFiles(gw.stateDir);
  const calls = [
    viaCatalog('memory_search', { query: 'insulin' }),
    { tool: 'read', args: { path: file } },
    { tool: 'exec', args: { command: `grep -r insulin '${path.dirname(file)}'` } },
  ];
  const chats = [
    () => gw.dm(CASS, QUESTION),
    () => gw.group(ROOM, OWNER, QUESTION),
    () => gw.group(ROOM, BOB, QUESTION),
  ];
  for (const send of chats) {
    const { requests, results } = await play(gw, send, calls);
    assert.doesNotMatch(JSON.stringify(requests.map(({ body }) => body)), PRIVATE);
    assert.match(results[1], /that file is private/);
    assert.match(results[2], /private text hidden/);
    assert.equal(told(requests[0]).includes('SHARED-DIET'), send === chats[2]);
  }
});

test('a fact that /brief forget removes does not come back through its answer', async () => {
  for (const [send, count] of [
    [(text) => gw.group(ROOM, CASS, text), 2],
    [(text) => gw.dm(CASS, text), 1],
  ]) {
    const remember = viaCatalog('profile_remember', { text: 'Owes PRIVATE-MONEY' });
    await play(gw, () => gw.dm(CASS, 'Remember what I owe'), [remember]);
    const sent = await command(() => send('/brief forget owes'), count);
    assert.match(textTo(CASS, sent), /forgotten this[^]*PRIVATE-MONEY/);
    assert.doesNotMatch(told(await gw.turn(() => gw.dm(CASS, 'Hello'))), /PRIVATE-MONEY/);
  }
});

test('/brief forget me leaves none of it in what clawbrief keeps', async () => {
  await command(() => gw.dm(TABLET, '/brief forget me'));
  const [done] = await command(() => gw.dm(TABLET, '/brief forget me yes'));
  assert.match(done.text, /I have forgotten you/);
  await gw.turn(() => gw.dm(BOB, '/new'));
  assert.doesNotMatch(
    told(await gw.turn(() => gw.dm(BOB, 'Hello'))),
    /PRIVATE-INSULIN|SHARED-DIET/,
  );
  await gw.shutdown();
  const kept = [gw.workspace, path.join(gw.stateDir, 'clawbrief')].map(snapshot);
  assert.doesNotMatch(JSON.stringify(kept), /PRIVATE-INSULIN|SHARED-DIET/);
});
