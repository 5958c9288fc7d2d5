// What an intent lets a chat know or do, also after its source or its circle has changed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import {
  CIRCLES,
  INES,
  MARIT,
  SAM,
  SAM_LIND,
  SAM_ON_SLACK,
  STRANGER,
  TEO,
  family,
  inKitchen,
  refusal,
} from './support/addressing.js';
import { clawbrief, findingsLike, json } from './support/command.js';
import { post, serveRoutes } from './support/sources.js';
import { until } from './support/wait.js';
import { canaries, pluginSettings } from './support/world.js';

const TASK = { action_type: 'agent_task' };
const PAST = '2020-01-01T18:00:00Z';
const report = (host, type, data = {}) =>
  host.tool('log_activity', { text: 'CANARY-TEXT', type, data });
const share = (...args) => assert.equal(clawbrief('sources', 'share', ...args).status, 0);
const distinct = (text) => [...new Set(canaries(text))];

/** Moves the deadline of every intent into the past. */
function passDeadlines(host) {
  const passed = (it) => ({ ...it, [it.repeat ? 'next_deadline' : 'if_not_by']: PAST });
  host.save('pending.json', host.records().map(passed));
}

test('a chat that a type is not shared with gets only the fields that the template names', async (t) => {
  const host = await family(t);
  const args = { ...TASK, action_message_template: 'Say {{shown}}' };
  const types = ['safe', 'mail'];
  for (const trigger_type of types) {
    await host.create(inKitchen(MARIT), { ...args, trigger_type });
    await host.create(MARIT, { ...args, trigger_type, target: 'Ines' });
    await report(host, trigger_type, { shown: 'CANARY-SHOWN', code: 'CANARY-CODE' });
  }
  const known = async (who) => [
    distinct(await host.prompt(who)),
    distinct(JSON.stringify(await host.listed(who))),
  ];
  const everything = ['CODE', 'SHOWN', 'TEXT'];
  assert.deepEqual(await known(inKitchen(TEO)), [['SHOWN'], ['SHOWN']]);
  assert.deepEqual(await known(INES), [['SHOWN'], ['SHOWN']]);
  assert.deepEqual(await known(MARIT), [everything, everything]);
  share('safe', 'help');
  assert.deepEqual(await known(INES), [everything, everything]);
});

test("a removed source's event is not shown to the chats in audiences", async (t) => {
  const host = await family(t, { settings: { agents: { main: { audiences: ['family'] } } } });
  const { origin, close } = await serveRoutes(host);
  t.after(close);
  const { path, secret } = json('sources', 'rotate', 'safe');
  for (const trigger_type of ['safe', 'mail'])
    await host.create(inKitchen(MARIT), { ...TASK, trigger_type });
  await post({ url: origin + path, secret }, { code: 'CANARY-CODE' });
  await report(host, 'mail');
  json('sources', 'remove', 'safe');
  assert.deepEqual(distinct(await host.prompt(inKitchen(TEO))), ['TEXT']);
  assert.deepEqual(distinct(JSON.stringify(await host.listed(inKitchen(TEO)))), ['TEXT']);
  assert.deepEqual(distinct(JSON.stringify(await host.listed(MARIT))), ['CODE', 'TEXT']);
});

for (const route of ['a chat', 'the command line']) {
  test(`an id that is unlinked from ${route} gets no more of its person's messages`, async (t) => {
    let command;
    const host = await family(t, { api: { registerCommand: (given) => (command = given) } });
    const gone = `slack:${SAM_ON_SLACK.from}`;
    json('link', `telegram:${SAM.from}`, gone);
    const create = (who, args) => host.create(who, { repeat: true, ...args });
    const own = await create(SAM_ON_SLACK);
    await create(SAM, { description: 'CANARY-SAMS', channel: 'slack' });
    await create(MARIT, { description: 'CANARY-MARITS', target: 'Sam Berg', channel: 'slack' });
    const staying = [
      await create(SAM),
      await create(MARIT, { target: 'Sam Berg' }),
      await create(MARIT, { target: gone }),
    ];
    const sam = { channel: 'telegram', senderId: SAM.from, sessionKey: SAM.key };
    if (route === 'a chat') await command.handler({ ...sam, args: `unlink ${gone}` });
    else json('unlink', gone);

    const { triggered } = await report(host, 'door');
    assert.deepEqual(
      triggered,
      staying.map(({ id }) => id),
    );
    const { intents } = await host.listed(SAM_ON_SLACK);
    assert.match(intents.find(({ id }) => id === own.id).cannot_fire, /no longer shared/);
    assert.match(await host.prompt(SAM), /CANARY-SAMS.*has been unlinked/);
    assert.match(await host.prompt(MARIT), /CANARY-MARITS.*has been unlinked/);
  });
}

test('somebody who has left a circle gets no more of its messages', async (t) => {
  const host = await family(t);
  const { id } = await host.create(MARIT, { target: 'help', repeat: true });
  const circles = { ...CIRCLES, help: [`telegram:${INES.from}`] };
  const changed = await host.reconfigured(pluginSettings({ circles })).start();
  try {
    assert.deepEqual((await report(changed, 'door')).triggered, [id]);
    await changed.tool('intent_update', { id, status: 'triggered' }, MARIT);
    const firings = host.records().filter((it) => it.firing_of);
    assert.deepEqual(
      firings.map((it) => it.action.target),
      [INES.from, INES.from],
    );
    const [left] = (await changed.tool('intent_list', {}, SAM_LIND)).intents;
    assert.match(left.cannot_fire, /no longer in the circle/);
  } finally {
    await changed.stop();
  }
});

test('a missed deadline goes to each member of a circle once, and its maker hears who has left', async (t) => {
  const host = await family(t);
  await host.create(MARIT, { target: 'help', if_not_by: '18:00', repeat: true });
  await host.stop();
  passDeadlines(host);
  const circles = { ...CIRCLES, help: [`telegram:${INES.from}`] };
  const changed = await host.reconfigured(pluginSettings({ circles })).start();
  try {
    await until(() => host.records().some((it) => it.status === 'completed'), 'the message');
    assert.deepEqual(host.sentTo, [INES.from]);
    assert.match(await changed.prompt(MARIT), /ended only for Sam Lind/);
  } finally {
    await changed.stop();
  }
});

test("on IRC each firing of a repeat waits for its person, and no part of an impostor's turn has it", async (t) => {
  const onIrc = (from) => ({ from, channel: 'irc', chat: 'fen', key: 'agent:main:irc:direct:fen' });
  const fen = onIrc('fen!f@home.example.net');
  const host = await family(t);
  host.write('memory/contacts/fen.md', `---\nid: "irc:${fen.from}"\nname: Fen\n---\n`);
  await host.create(MARIT, { target: 'Fen', repeat: true, action_message_template: '{{what}}' });
  for (const what of ['CANARY-ONE', 'CANARY-TWO']) await report(host, 'door', { what });
  const left = () => host.records().filter((it) => it.status === 'completed');
  await until(() => left().length === 2, 'both to be left');
  const impostor = onIrc('fen!x@elsewhere.example.net');
  assert.deepEqual(canaries(await host.prompt(impostor)), []);
  assert.deepEqual((await host.listed(impostor)).intents, []);
  assert.deepEqual([canaries((await host.turn(fen)).told), host.sentTo], [['ONE', 'TWO'], []]);
});

test('an intent whose source is no longer shared says so to its maker and to an owner', async (t) => {
  const host = await family(t);
  await host.create(INES, { repeat: true });
  share('door', 'family');
  assert.match((await host.listed(INES)).intents[0].cannot_fire, /no longer shared/);
  assert.match(clawbrief('intents', 'list').stdout, /cannot fire/);
  assert.equal(findingsLike(/cannot fire, because its type is no longer shared/).length, 1);
  share('door', 'help');
  assert.equal((await host.listed(INES)).intents[0].cannot_fire, undefined);
});

test('the maker of a deadline that can no longer be checked is told', async (t) => {
  const host = await family(t);
  await host.create(INES, { description: 'CANARY-ONCE', if_not_by: '18:00' });
  await host.create(INES, { description: 'CANARY-DAILY', if_not_by: '18:00', repeat: true });
  share('door', 'family');
  passDeadlines(host);
  await until(() => !JSON.stringify(host.records()).includes(`"pending"`), 'both to end');
  const { told } = await host.turn(INES);
  assert.deepEqual(canaries(told), ['DAILY', 'ONCE']);
  assert.match(told, /no longer shared with this chat/);
  assert.deepEqual([canaries(await host.prompt(INES)), host.sentTo], [[], []]);
});

test('a deadline is sent even while the list of sources is damaged', async (t) => {
  const host = await family(t);
  const { id } = await host.create(INES, { if_not_by: '18:00' });
  fs.writeFileSync(host.file('sources/sources.json'), '{');
  passDeadlines(host);
  await host.reaches(id, 'completed');
  assert.deepEqual(host.sentTo, [INES.from]);
});

test("only an owner or a chat in audiences may put a task into somebody else's turn", async (t) => {
  const host = await family(t, {
    settings: { agents: { main: { audiences: [`telegram:${SAM.from}`] } } },
  });
  for (const target of ['the owner', 'Sam', 'help'])
    assert.match(await refusal(host.create(INES, { ...TASK, target }), 403), /send them a message/);
  assert.deepEqual(host.records(), []);
  await host.create(SAM, { ...TASK, target: 'the owner' });
  await host.create(inKitchen(TEO), { ...TASK, target: 'Teo' });
});

test("a task for somebody else says so to its maker, whose own copy completes nobody else's", async (t) => {
  const host = await family(t);
  const { id } = await host.create(MARIT, { ...TASK, target: 'family' });
  await report(host, 'door');
  const waitsFor = async (who) => (await host.prompt(who)).match(/(?<=it waits for: )\w+/g);
  assert.deepEqual(await waitsFor(MARIT), ['Teo', 'Sam', 'Kitchen']);
  await host.tool('intent_update', { id, status: 'completed' }, MARIT);
  assert.match(await host.prompt(TEO), /ACTION NEEDED/);
  assert.equal(await waitsFor(TEO), null);
});

test("a circle's intent answers for all its members, whatever has become of the first", async (t) => {
  const host = await family(t);
  const { id } = await host.create(MARIT, {
    ...TASK,
    target: 'help',
    repeat: true,
    cooldown: '1h',
  });
  const [first, second] = host.records();
  host.save('pending.json', [{ ...first, fired_at: [new Date().toISOString()] }, second]);
  const update = (status) => host.tool('intent_update', { id, status }, MARIT);
  assert.equal((await update('triggered')).status, 'triggered');

  host.save('archive.json', [{ ...first, status: 'cancelled' }]);
  host.save('pending.json', [second]);
  await update('cancelled');
  assert.equal(host.record(second.id).status, 'cancelled');
});

test('somebody who is in no circle has room for 10 intents', async (t) => {
  const host = await family(t);
  share('door', 'all');
  for (let made = 0; made < 10; made++) {
    for (const who of [STRANGER, INES]) await host.create(who, { target: 'the owner' });
  }
  for (const who of [STRANGER, inKitchen(STRANGER)])
    assert.match(await refusal(host.create(who, {}), 429), /10 intents already/);
  await host.create(INES, {});
});

test('past 16 MiB, the room in the store is kept for the owners', async (t) => {
  const host = await family(t);
  await host.create(INES, { ...TASK, repeat: true });
  const { id } = await host.create(MARIT, { ...TASK, repeat: true });
  const filler = (n) => ({ id: `f${n}`, status: 'pending', note: 'x'.repeat(3.4 * 2 ** 20) });
  host.save('pending.json', [...host.records(), ...[1, 2, 3, 4, 5].map(filler)]);
  assert.match(await refusal(host.create(INES, {}), 429), /nearly full/);
  assert.deepEqual((await report(host, 'door')).triggered, [id]);
  assert.equal(host.records()[0].held_back, 1);
});
