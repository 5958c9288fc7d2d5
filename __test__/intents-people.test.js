// Whom an intent may be addressed to, and who may know of it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  CIRCLES,
  INES,
  KITCHEN,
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
import { clawbrief } from './support/command.js';
import { until, untilEqual } from './support/wait.js';
import { canaries, profiles } from './support/world.js';

const TASK = { action_type: 'agent_task' };
const ring = (host, type = 'door') => host.tool('log_activity', { text: 'Rang', type, data: {} });
const update = (host, who, id, status) => host.tool('intent_update', { id, status }, who);

test('a target is a person, a room or a circle, and is resolved when the intent is made', async (t) => {
  const host = await family(t);
  const routesFor = async (who, args) => {
    const before = host.records().length;
    const answer = await host.create(who, args);
    const added = host.records().slice(before);
    return [answer.for, added.map(({ action }) => `${action.channel} ${action.target}`)];
  };
  for (const [who, args, names, routes] of [
    [MARIT, { target: 'teo' }, ['Teo'], ['telegram 1002']],
    [MARIT, { target: 'my partner' }, ['Teo'], ['telegram 1002']],
    [MARIT, { target: 'Kitchen' }, ['Kitchen'], ['telegram -500']],
    [MARIT, { target: 'Sam Berg', channel: 'slack' }, ['Sam Berg'], ['slack U1003']],
    [MARIT, { target: 'help' }, ['Ines', 'Sam Lind'], ['telegram 1004', 'telegram 1005']],
    [MARIT, { target: '-7:topic:2' }, undefined, ['telegram -7:topic:2']],
    [TEO, { target: 'Sam' }, ['Sam Berg'], ['telegram 1003']],
    [INES, { target: 'Sam' }, ['Sam Lind'], ['telegram 1005']],
    [INES, { target: 'the owner' }, ['Marit'], ['telegram 1001']],
    [SAM_ON_SLACK, { target: 'Teo' }, ['Teo'], ['telegram 1002']],
  ]) {
    assert.deepEqual(await routesFor(who, args), [names, routes], args.target);
  }
  const before = host.snapshot();
  assert.match(await refusal(host.create(MARIT, { target: 'Jonas' }), 400), /"Jonas" is no person/);
  assert.match(
    await refusal(host.create(MARIT, { target: 'Sam' }), 400),
    /Sam Berg \(telegram:1003\)" or "Sam Lind \(telegram:1005\)/,
  );
  assert.match(
    await refusal(host.create(MARIT, { target: 'Teo', channel: 'slack' }), 400),
    /Teo cannot be reached on slack/,
  );
  assert.deepEqual(host.snapshot(), before);
  await host.create(MARIT, { target: 'Sam Lind (telegram:1005)' });
  assert.equal(host.records().at(-1).addressee, 'telegram:1005');
});

test('a refusal names nobody whom its readers may not address, and no id', async (t) => {
  const host = await family(t);
  const answers = new Set();
  for (const target of ['Teo', 'Theo', 'Nobody', 'family', 'Kitchen', 'telegram:1002', 'partner']) {
    for (const call of [() => host.create(INES, { target }), () => host.leave(INES, target, 'Hi')])
      answers.add((await refusal(call(), 403)).replace(target, ''));
  }
  assert.equal(answers.size, 1);
  assert.deepEqual([...answers][0].match(/(?<=")[A-Za-z][^"]*(?=")/g).toSorted(), [
    'Ines (help)',
    'Marit (an owner)',
    'Sam Lind (help)',
    'help (a circle)',
    'the owner',
  ]);
  // An owner may address both, but the room may know of only one.
  assert.match(
    await refusal(host.create(inKitchen(MARIT), { target: 'Sam' }), 400),
    /could be "Sam Berg \(family\)" or somebody who is not listed here/,
  );
  assert.doesNotMatch(await refusal(host.leave(STRANGER, 'Sam', 'Hi'), 403), /Berg|Lind|Teo|\d/);
});

test('"me" is the direct chat of whoever asks', async (t) => {
  const host = await family(t);
  await host.create(inKitchen(TEO), { target: 'me' });
  assert.equal(host.records()[0].action.target, TEO.from);
  assert.equal((await host.leave(INES, 'myself', 'Buy soap')).messages[0].to, 'Ines');
});

test('namesakes are told apart by their circles', async (t) => {
  const host = await family(t, {
    settings: { circles: { ...CIRCLES, help: [...CIRCLES.help, `telegram:${TEO.from}`] } },
  });
  const choices = await refusal(host.create(TEO, { target: 'Sam' }), 400);
  assert.match(choices, /"Sam Berg \(family\)" or "Sam Lind \(help\)"/);
  assert.deepEqual((await host.create(TEO, { target: 'Sam Lind (help)' })).for, ['Sam Lind']);
});

test('anybody may wait for the types that are shared with them, and an owner for any in a room', async (t) => {
  const host = await family(t, { settings: { triggerTypes: { mail: 'CANARY-MAIL' } } });
  const types = async (who) => (await host.tool('list_trigger_types', {}, who)).types;
  assert.deepEqual(
    (await types(INES)).map(({ type }) => type),
    ['door'],
  );
  assert.deepEqual(await types(STRANGER), []);
  for (const [who, trigger_type] of [
    [INES, 'safe'],
    [INES, 'mail'],
    [STRANGER, 'door'],
    [inKitchen(TEO), 'safe'],
  ])
    await refusal(host.create(who, { trigger_type }), 403);
  await refusal(host.tool('log_activity', { text: 'Rang', type: 'door' }, INES), 403);

  const inRoom = await host.create(inKitchen(MARIT), { trigger_type: 'safe', ...TASK });
  assert.deepEqual((await ring(host, 'safe')).triggered, [inRoom.id]);
  const linked = await host.create(SAM_ON_SLACK, TASK);
  await host.create(INES, TASK);
  assert.equal(clawbrief('sources', 'share', 'door', 'family').status, 0);
  assert.deepEqual((await ring(host)).triggered, [linked.id]);
});

for (const [setting, audiences] of [
  ['not', []],
  ['even', ['help', 'family']],
]) {
  test(`an intent is known to its chat and its addressee alone, who are ${setting} in audiences`, async (t) => {
    const agents = { main: { watchedTriggerTypes: ['door'], ambientScope: 'all', audiences } };
    const second = { ...MARIT, from: '1010', key: 'agent:main:telegram:direct:1010' };
    const host = await family(t, {
      settings: { agents },
      config: { commands: { ownerAllowFrom: ['telegram:1001', 'telegram:1010'] } },
    });
    const makers = { MARIT, INES, SAM, ROOM: inKitchen(TEO) };
    const ids = {};
    for (const [name, who] of Object.entries(makers))
      await host.create(who, { description: `CANARY-${name}`, ...TASK });
    await ring(host);
    for (const [name, who] of Object.entries(makers))
      ids[name] = (await host.create(who, { description: `CANARY-${name}` })).id;
    await host.create(MARIT, { description: 'CANARY-TO-TEO', target: 'Teo' });

    const distinct = (text) => [...new Set(canaries(text))];
    const briefed = async (who) => distinct(await host.prompt(who));
    const listed = async (who) => distinct(JSON.stringify(await host.listed(who)));
    for (const [who, inBriefing, inList] of [
      [INES, ['INES'], ['INES']],
      [SAM_ON_SLACK, ['SAM'], ['SAM']],
      [SAM_LIND, [], []],
      [STRANGER, [], []],
      [TEO, [], ['ROOM', 'TO-TEO']],
      [inKitchen(MARIT), ['ROOM'], ['ROOM']],
      [MARIT, ['MARIT', 'TO-TEO'], ['INES', 'MARIT', 'ROOM', 'SAM', 'TO-TEO']],
      [second, [], ['INES', 'MARIT', 'ROOM', 'SAM', 'TO-TEO']],
    ]) {
      assert.deepEqual([await briefed(who), await listed(who)], [inBriefing, inList], who.from);
    }
    const before = host.snapshot();
    for (const status of ['triggered', 'completed', 'cancelled']) {
      for (const name of ['MARIT', 'SAM', 'ROOM'])
        assert.match(await refusal(update(host, INES, ids[name], status), 400), /^no intent has/);
    }
    // In `audiences`, the room's agent is asked to watch for it, and so may trigger it.
    for (const status of ['cancelled', ...(audiences.length > 0 ? [] : ['triggered'])])
      assert.match(await refusal(update(host, inKitchen(SAM), ids.ROOM, status), 400), /its maker/);
    assert.deepEqual(host.snapshot(), before);
    await update(host, SAM_ON_SLACK, ids.SAM, 'cancelled');
    await update(host, inKitchen(MARIT), ids.ROOM, 'cancelled');
  });
}

test("each member of a circle gets a message in its maker's name, and may decline it", async (t) => {
  const host = await family(t);
  const { id } = await host.create(TEO, { target: 'family', description: 'The parcel is here' });
  const [sams] = (await host.listed(SAM)).intents;
  assert.deepEqual([sams.from, sams.for], ['Teo', 'Sam Berg']);
  assert.doesNotMatch(JSON.stringify([sams, await host.listed(TEO)]), /\b100[13]\b/);
  await refusal(update(host, SAM, sams.id, 'triggered'), 400);
  await update(host, SAM, sams.id, 'cancelled');
  await update(host, TEO, id, 'triggered');
  const sentTo = {};
  for (const record of host.records().filter((it) => it.id !== sams.id)) {
    const done = await host.reaches(record.id, 'completed');
    sentTo[done.sent_to] = done.sent_text;
  }
  assert.deepEqual(sentTo, {
    'telegram:1001': 'From Teo: The parcel is here',
    'telegram:1002': 'The parcel is here',
    [`telegram:${KITCHEN}`]: 'From Teo: The parcel is here',
  });

  const again = await host.create(TEO, { target: 'family' });
  await update(host, TEO, again.id, 'cancelled');
  assert.deepEqual((await host.listed(MARIT)).intents, []);
});

test('a failure is told to its maker, and to an owner without its subject', async (t) => {
  const host = await family(t);
  await host.create(INES, { description: 'CANARY-INES' });
  host.save('pending.json', [{ ...host.records()[0], status: 'failed', last_error: 'CANARY-WHY' }]);
  assert.deepEqual(canaries(await host.prompt(INES)), ['INES']);
  assert.deepEqual(canaries(await host.prompt(MARIT)), ['WHY']);
  assert.deepEqual(canaries(await host.prompt(TEO)), []);
});

test('a refusal lists 20 choices at most', async (t) => {
  const host = await family(t);
  for (let n = 0; n < 21; n++)
    host.write(`memory/contacts/jo-${n}.md`, `---\nid: telegram:${6000 + n}\nname: Jo ${n}\n---\n`);
  const choices = async () =>
    (await refusal(host.create(MARIT, { target: 'Jo' }), 400)).match(/"Jo \d+|not listed/g);
  await until(async () => (await choices())?.at(-1) === 'not listed');
  assert.equal((await choices()).length, 21);
});

test('a circle of more than 50 cannot be addressed', async (t) => {
  const circle = (length) => Array.from({ length }, (_, n) => `telegram:${5000 + n}`);
  const host = await family(t, {
    settings: { circles: { ...CIRCLES, fifty: circle(50), more: circle(51) } },
  });
  assert.equal((await host.create(MARIT, { target: 'fifty' })).for.length, 50);
  assert.match(await refusal(host.create(MARIT, { target: 'more' }), 400), /1 to 50 members/);
});

test('a stranger gets nothing for calling himself by a name or a description', async (t) => {
  const host = await family(t, { config: profiles({ createOnMiss: true }) });
  const stranger = (from) => ({ from, key: `agent:main:telegram:direct:${from}` });
  const names = { 61: 'Me', 62: 'The Owner', 63: 'my partner', 64: 'Gran' };
  for (const [from, name] of Object.entries(names)) await host.turn({ ...stranger(from), name });
  const to = async (name) => (await host.leave(MARIT, name, 'Hello')).messages[0].to;
  const meant = [await to('me'), await to('the owner'), await to('my partner')];
  assert.deepEqual(meant, ['Marit', 'Marit', 'Teo']);

  const remember = (about) => host.tool('profile_remember', { text: 'Knits', about }, MARIT);
  for (const call of [to, remember, (target) => host.create(MARIT, { target })])
    assert.match(await refusal(call('Gran'), 400), /telegram:64 goes by that name/);
  assert.doesNotMatch(await refusal(host.leave(inKitchen(MARIT), 'Gran', 'Hello'), 400), /64/);
  assert.equal(await to('telegram:64'), 'Gran');
  assert.equal(clawbrief('people', 'add', 'Gran', 'telegram:64').status, 0);
  await untilEqual(() => to('Gran').catch(String), 'Gran');
});
