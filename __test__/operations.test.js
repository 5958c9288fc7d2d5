// The operations behind the page. The last test holds every answer to `page/api.d.ts`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Host } from '../plugin/host.js';
import { operate } from '../plugin/operations.js';
import { stopSender } from '../plugin/sender.js';
import { json } from './support/command.js';
import { withFacts } from './support/facts.js';
import { ANN, BOB, HALL, STRANGER, ruling, settings } from './support/guard.js';
import { due, pending } from './support/intents.js';
import { letFilesAge, until } from './support/wait.js';
import { root, scratch, snapshot, write } from './support/world.js';

/** Every call that succeeded, and its outcome. */
const calls = [];

/** The household of the guard's tests, with `ask`, which gives an answer, and `outcome`. */
async function withPage(t, options) {
  const host = await withFacts(t, options);
  const file = path.join(host.state, 'openclaw.json');
  const config = () => JSON.parse(fs.readFileSync(file, 'utf8'));
  const mutateConfigFile = async ({ mutate }) => {
    if (host.isReadOnly) throw new Error('it is read-only');
    const changed = config();
    mutate(changed);
    write(file, JSON.stringify(changed));
  };
  const logger = { info() {}, warn: (line) => host.log.push(line) };
  const api = { logger, runtime: { config: { current: config, mutateConfigFile } } };
  const plugin = new Host(api);
  const outcome = async (name, text) => JSON.parse(await operate(plugin, name, text));
  async function ask(name, args = {}) {
    const answered = await outcome(name, JSON.stringify(args));
    assert.ok(answered.ok, answered.error);
    calls.push({ name, args, answered });
    return answered.value;
  }
  const row = async (search) => (await ask('people', { search })).rows[0];
  const own = () => config().plugins.entries['intent-context'].config;
  return Object.assign(host, { ask, outcome, row, own, plugin });
}

const TWO_AGENTS = { agents: { entries: { main: { default: true }, scout: {} } } };
const withScout = (who) => ({ ...who, key: who.key.replace(':main:', ':scout:') });

const names = ({ rows }) => rows.map(({ name, ids }) => name ?? ids[0]);

test('people lists everybody with their circles, grants and last turn, in pages', async (t) => {
  const tools = { browser: ['family'], exec: ['sms:+12025550102'], cron: ['all'] };
  const host = await withPage(t, { config: settings({ guard: { tools } }) });
  await host.turn({ ...STRANGER, name: 'Zed', room: '-900', key: undefined });
  await letFilesAge();
  await host.turn({ ...BOB });
  const people = await host.ask('people');
  assert.deepEqual(names(people), ['bob', 'telegram:-900', 'Zed', 'ann', 'hall']);
  assert.deepEqual(people.counts, { person: 2, room: 1, newcomer: 2 });
  const [bob] = people.rows;
  assert.deepEqual([bob.circles, bob.isOwner, people.rows[3].isOwner], [['family'], false, true]);
  assert.deepEqual(bob.grants, [
    { tool: 'browser', through: 'family' },
    { tool: 'cron', through: 'all' },
    { tool: 'exec', through: null },
  ]);
  for (const [args, expected] of [
    [{ offset: 3, limit: 1 }, ['ann']],
    [{ offset: 99 }, []],
    [{ search: 'BOB 2025' }, ['bob']],
    [{ kind: 'room' }, ['hall']],
    [{ circle: 'family' }, ['bob', 'hall']],
  ])
    assert.deepEqual(names(await host.ask('people', args)), expected);
});

test('add, link, circles, grant and forget each show in the next list', async (t) => {
  const host = await withPage(t);
  const cy = { kind: 'person', name: 'Cy', ids: ['telegram:1003'], circles: ['Family'] };
  assert.match((await host.ask('add', cy)).messages[0], /^Cy is now known as telegram:1003/);
  assert.deepEqual((await host.row('cy')).circles, ['family']);
  await host.ask('add', { kind: 'room', name: 'Shed', ids: ['telegram:-600'] });
  assert.equal((await host.row('shed')).kind, 'room');
  await host.ask('link', { person: 'Cy', id: 'slack:U1003' });
  assert.deepEqual((await host.row('cy')).ids, ['telegram:1003', 'slack:U1003']);

  await host.ask('setCircles', { who: 'Cy', joins: ['guests'], leaves: ['family'] });
  const circles = { family: ['telegram:1002', 'telegram:-500'], guests: ['telegram:1003'] };
  assert.deepEqual(host.own().circles, circles);
  const grant = (who, allow) => host.ask('grant', { who, tool: 'exec', allow });
  await Promise.all([grant('slack:U1003', true), grant('family', true)]);
  assert.deepEqual(host.own().guard.tools.exec, ['slack:U1003', 'family']);
  await grant('Cy', false);
  assert.deepEqual(host.own().guard.tools.exec, ['family']);

  const listed = await host.ask('forget', { person: 'Cy', remove: false });
  assert.deepEqual([listed.removed, listed.held[0].title], [false, 'Profile']);
  assert.ok(await host.row('cy'));
  assert.ok((await host.ask('forget', { person: 'Cy', remove: true })).removed);
  assert.equal(await host.row('cy'), undefined);
});

test('bad input says why and changes nothing, and so does a config that cannot be saved', async (t) => {
  const host = await withPage(t);
  const before = snapshot(host.state);
  const person = { kind: 'person', name: 'Cy', ids: ['telegram:1003'] };
  for (const [name, args, expected] of [
    ['nonsense', {}, /no such operation/],
    ['people', '', /cannot be read/],
    ['people', { offset: -1 }, /cannot be read/],
    ['people', { agent: 'other' }, /no agent 'other'/],
    ['people', { search: 'x'.repeat(1 << 20) }, /over 1 MiB/],
    ['add', { ...person, ids: [] }, /at least one id/],
    ['add', { ...person, name: 'a\nb' }, /one line/],
    ['add', { ...person, circles: ['two words'] }, /one word/],
    ['link', { person: 'bob', id: 'telegram:-500' }, /is a room/],
    ['grant', { who: 'bob', tool: 'read', allow: true }, /cannot be granted/],
    ['viewAs', {}, /choose a person/],
    ['history', { since: 'soonish' }, /not a time/],
    ['testEvent', { type: 'door', data: '{' }, /JSON/],
  ]) {
    const answered = await host.outcome(name, args === '' ? args : JSON.stringify(args));
    assert.match(answered.error, expected);
    assert.ok(answered.isBadInput, answered.error);
  }
  host.isReadOnly = true;
  const refused = await host.outcome('setCircles', '{"who":"bob","joins":[],"leaves":["family"]}');
  assert.match(refused.error, /did not save the setting: it is read-only/);
  assert.deepEqual(snapshot(host.state), before);

  write(path.join(host.state, 'openclaw.json'), '{');
  assert.equal((await host.ask('health')).findings[0].check, 'config');
  assert.match((await host.outcome('people', '{}')).error, /openclaw\.json/);
});

test('viewAs is the real turn, with its hidden text marked and its notes', async (t) => {
  const host = await withPage(t);
  const message = 'When does the ferry leave?';
  for (const [args, who] of [
    [{ person: 'bob' }, BOB],
    [
      { person: 'ann', room: 'hall' },
      { ...ANN, ...HALL },
    ],
  ]) {
    // A message adds its sender to the room's file before the turn.
    await host.received(who);
    const view = await host.ask('viewAs', { ...args, message });
    const { files, prompt } = await host.turn({ ...who, text: message });
    assert.match(prompt, /CANARY-FERRY/);
    assert.equal(view.prependContext, prompt);
    const contents = (all) => all.map(({ content }) => content);
    assert.deepEqual(contents(view.bootstrapFiles), contents(files));
    assert.deepEqual(view.notes, { total: 1, files: ['memory/ferry.md'] });
  }
  const room = await host.ask('viewAs', { room: 'hall', message });
  assert.equal(room.audience, 'room');
  const marked = room.hidden.flatMap(({ runs }) => runs).filter((run) => run.hiddenBecause);
  const hidden = marked.map(({ text }) => text).join('');
  assert.match(hidden, /CANARY-HALL[^]*CANARY-HIDDEN/);
  assert.doesNotMatch(hidden, /The hall|CANARY-FERRY/);
  assert.equal((await host.ask('history')).total, 2);
});

test("no answer holds a private fact's text, wherever it is repeated", async (t) => {
  const host = await withPage(t);
  const fact = 'Sees a doctor about CANARY-FACT';
  await host.remember(BOB, `${fact}.`);
  await host.turn({ ...BOB, text: `Remember: ${fact.toLowerCase()}`, reply: `Noted: ${fact}.` });
  await host.reset(BOB);
  await host.tool('message_leave', { to: 'ann', text: `Bob ${fact}` }, BOB);
  const parties = { maker: 'telegram:1002', description: fact, last_error: fact };
  const intents = [pending('a', 'door', {}, parties), due('b', { ...parties, status: 'failed' })];
  host.write('../intents/pending.json', JSON.stringify(intents));

  const view = await host.ask('viewAs', { person: 'bob', message: 'Which doctor do I see?' });
  assert.doesNotMatch(view.prependContext, /Remember:/);
  assert.deepEqual([view.privateFacts, (await host.row('bob')).privateFacts], [1, 1]);
  for (const [name, args, isMasked] of [
    ['viewAs', { person: 'sms:+12025550102', message: 'doctor' }],
    ['viewAs', { person: 'bob', message: 'doctor' }],
    ['viewAs', { person: 'bob', room: 'hall', message: 'doctor' }],
    ['viewAs', { person: 'ann', message: 'doctor' }, true],
    ['intents', {}, true],
    ['messages', {}, true],
    ['testEvent', { type: 'door', data: '{}' }, true],
    ['forget', { person: 'bob', remove: false }],
    ['people'],
    ['history'],
    ['health'],
  ]) {
    const answer = JSON.stringify(await host.ask(name, args));
    assert.doesNotMatch(answer, /CANARY-FACT/i, name);
    if (isMasked) assert.match(answer, /\[a private fact\]/, name);
  }
});

test("another person's turn masks a fact only if its holder has passed it on", async (t) => {
  const host = await withPage(t);
  const fact = 'Sees a "doctor"';
  await host.remember(BOB, fact);
  host.write('memory/contacts/ann.md', `---\nid: telegram:1001\n---\n${fact}\n`);
  const toldToAnn = async () => {
    const { bootstrapFiles, prependContext } = await host.ask('viewAs', { person: 'ann' });
    return [...bootstrapFiles.map(({ content }) => content), prependContext].join('\n');
  };
  await until(async () => (await toldToAnn()).includes(fact));
  const parties = { maker: 'telegram:1002', addressee: 'telegram:1001', description: fact };
  host.write('../intents/pending.json', JSON.stringify([pending('a', 'door', {}, parties)]));
  assert.doesNotMatch(await toldToAnn(), /doctor/);
});

test('a fact is masked whichever agent has it, and however a message spells it', async (t) => {
  const host = await withPage(t, { config: TWO_AGENTS });
  await host.remember(BOB, 'Sees a "doctor" about CANARY-QUOTED');
  await host.remember(withScout(BOB), 'Owes CANARY-SCOUT');
  const text = 'News:\nSees a "doctor"  about CANARY-QUOTED, and owes CANARY-SCOUT';
  await host.tool('message_leave', { to: 'ann', text }, BOB);
  for (const [name, args] of [
    ['viewAs', { person: 'ann' }],
    ['messages', {}],
    ['messages', { agent: 'scout' }],
  ]) {
    const answer = JSON.stringify(await host.ask(name, args));
    assert.match(answer, /\[a private fact\], and \[a private fact\]/, name);
  }
  assert.equal((await host.row('bob')).privateFacts, 1);
});

test("a fact is masked in activity, in a condition and in an owner's intent", async (t) => {
  const config = settings({ agents: { main: { audiences: 'all', ambientScope: 'all' } } });
  const host = await withPage(t, { config });
  await host.remember(BOB, 'Owes CANARY-FACT');
  await host.tool('log_activity', { text: 'Bob owes CANARY-FACT' }, BOB);
  const { prependContext } = await host.ask('viewAs', { person: 'ann' });
  assert.match(prependContext, /Bob \[a private fact\]/);

  await host.remember(ANN, 'Hides CANARY-FACT');
  const action = { type: 'notify', channel: 'telegram', target: '1002' };
  const intents = [
    pending('a', 'door', { subject: ['owes CANARY-FACT'] }, { maker: 'telegram:1002' }),
    pending('b', 'door', {}, { description: 'Ann hides CANARY-FACT', action }),
  ];
  host.write('../intents/pending.json', JSON.stringify(intents));
  const tested = await host.ask('testEvent', { type: 'door', data: '{}' });
  assert.equal(tested.total, 2);
  assert.doesNotMatch(JSON.stringify([tested, await host.ask('intents')]), /CANARY-FACT/);
});

test('a search finds no word of a private fact', async (t) => {
  const host = await withPage(t);
  await host.remember(BOB, 'Takes insulin');
  const description = 'Bob takes insulin at noon';
  await host.tool('message_leave', { to: 'ann', text: description }, BOB);
  const intent = pending('a', 'door', {}, { maker: 'telegram:1002', description });
  host.write('../intents/pending.json', JSON.stringify([intent]));
  for (const name of ['intents', 'messages']) {
    const found = async (search) => (await host.ask(name, { search })).total;
    assert.deepEqual([await found('noon'), await found('insulin')], [1, 0], name);
  }
});

test('viewAs counts only the private facts that the real turn is told', async (t) => {
  const host = await withPage(t);
  await host.remember(BOB, 'Likes tea');
  const count = async (args) => (await host.ask('viewAs', args)).privateFacts;
  assert.equal(await count({ person: 'telegram:1002' }), 1);
  assert.equal(await count({ person: 'telegram:1002', room: 'hall' }), 0);
  // It is in his profile, but has not been linked.
  assert.equal(await count({ person: 'sms:+12025550102' }), 0);
});

test("the history is one agent's, and the intents are everybody's", async (t) => {
  const intents = [pending('a', 'door'), pending('b', 'door', {}, { notify_agent: 'scout' })];
  const files = { '../intents/pending.json': JSON.stringify(intents) };
  const host = await withPage(t, { config: TWO_AGENTS, files });
  await host.turn({ ...BOB });
  await host.turn(withScout(BOB));
  for (const agent of [undefined, 'main', 'scout']) {
    const agents = (await host.ask('history', { agent })).rows.map((row) => row.agent);
    assert.deepEqual(agents, [agent ?? 'main']);
    assert.equal((await host.ask('intents', { agent })).total, 2);
  }
});

test('a waiting intent that can no longer fire says so', async (t) => {
  const host = await withPage(t);
  await host.ask('addSource', { name: 'bell', audience: ['bob'] });
  const wish = { description: 'The bell', trigger_type: 'bell', action_type: 'notify' };
  await host.tool('intent_create', wish, BOB);
  const problem = async () => (await host.ask('intents', { group: 'waiting' })).rows[0].problem;
  assert.equal(await problem(), null);
  await host.ask('removeSource', { name: 'bell' });
  await host.ask('addSource', { name: 'bell' });
  assert.match(await problem(), /cannot fire, because/);
});

test('a grant is taken back under every name that the config has for it', async (t) => {
  const tools = { process: ['telegram:1002', 'telegram:1003'], Exec: [' telegram:1002'] };
  const host = await withPage(t, { config: settings({ guard: { tools } }) });
  const { messages } = await host.ask('grant', { who: 'bob', tool: 'exec', allow: false });
  assert.deepEqual(messages, ['Besides owners, exec is now allowed only for telegram:1003.']);
  assert.deepEqual(host.own().guard.tools, { process: ['telegram:1003'], Exec: [] });
});

test('a change to circles leaves alone those that it does not name', async (t) => {
  const host = await withPage(t);
  const { messages } = await host.ask('setCircles', { who: 'bob', joins: ['club'], leaves: [] });
  assert.deepEqual(messages, ['bob has joined club.']);
  assert.deepEqual((await host.row('bob')).circles, ['club', 'family']);
});

test('forget names the grants that stay, and leaves a row in which to take them back', async (t) => {
  const config = settings({ guard: { tools: { cron: ['telegram:1002'] } } });
  const host = await withPage(t, { config });
  const { kept } = await host.ask('forget', { person: 'bob', remove: true });
  assert.deepEqual(kept.find(({ title }) => title.startsWith('Tools')).lines, ['cron']);
  const who = 'telegram:1002';
  assert.deepEqual((await host.row(who)).grants, [{ tool: 'cron', through: null }]);
  await host.ask('grant', { who, tool: 'cron', allow: false });
  await host.ask('setCircles', { who, joins: [], leaves: ['family'] });
  assert.equal(await host.row(who), undefined);
});

test('history has the turns by day, and a refusal that can be granted', async (t) => {
  const host = await withPage(t);
  await host.turn({ ...ANN });
  await host.turn({ ...BOB });
  await ruling(host, await host.begin(BOB), 'exec');
  const all = await host.ask('history');
  const sum = (key) => all.days.reduce((total, day) => total + day[key], 0);
  assert.deepEqual([all.total, all.days.length, sum('turns'), sum('refusals')], [3, 14, 2, 1]);
  assert.deepEqual(all.rows.toReversed(), json('history').entries);
  assert.equal((await host.ask('history', { who: 'ann' })).total, 1);
  assert.equal((await host.ask('history', { search: 'bob EXEC', since: '1h' })).total, 1);
  const refusal = async () => (await host.ask('history', { refusalsOnly: true })).rows[0];
  await host.ask('grant', { ...(await refusal()).grant, allow: true });
  assert.equal((await refusal()).grant, null);
});

test('intents are grouped, cancelled and retried, and a message is taken back', async (t) => {
  const on = (day) => ({ created_at: `2027-01-0${day}T00:00:00Z`, expires_at: '9999-01-01' });
  const intents = [
    pending('parcel', 'door', { event: 'parcel' }, on(1)),
    pending('cat', 'door', { event: 'cat' }, on(2)),
    due('kiln', { status: 'failed', last_error: 'timed out', ...on(3) }),
    { id: 'broken' },
  ];
  const files = { '../intents/pending.json': JSON.stringify(intents) };
  const host = await withPage(t, { files });
  const list = await host.ask('intents');
  assert.deepEqual(
    list.rows.map(({ id, group, canRetry }) => [id, group, canRetry]),
    [
      ['kiln', 'failed', true],
      ['cat', 'waiting', false],
      ['parcel', 'waiting', false],
    ],
  );
  assert.equal(list.errors.length, 1);
  assert.equal((await host.ask('intents', { group: 'waiting', search: 'CAT' })).total, 1);
  const tested = await host.ask('testEvent', { type: 'door', data: '{"event":"cat"}' });
  assert.deepEqual([tested.total, tested.rows[0].id, tested.rows[0].fires], [2, 'cat', true]);

  await host.ask('cancelIntent', { id: 'cat' });
  await host.ask('retryIntent', { id: 'kiln' });
  const counts = async () => (await host.ask('intents')).counts;
  await until(async () => (await counts()).sent === 1);
  assert.deepEqual(await counts(), { waiting: 1, sent: 1, failed: 0, closed: 1 });
  assert.match((await host.outcome('cancelIntent', '{"id":"cat"}')).error, /needs no cancelling/);

  await host.tool('message_leave', { to: 'bob', text: 'Buy milk' }, ANN);
  const [message] = (await host.ask('messages', { search: 'milk' })).rows;
  await host.ask('cancelMessage', { id: message.id });
  assert.doesNotMatch((await host.turn({ ...BOB })).told, /Buy milk/);
  await stopSender(host.plugin);
});

test("sources and health are the commands' own", async (t) => {
  const host = await withPage(t, { config: { gateway: { port: 4567 } } });
  const added = await host.ask('addSource', { name: 'bell', audience: ['bob'] });
  assert.match(added.url, /:4567\/plugins\/intent-context\/events\/bell$/);
  assert.notEqual((await host.ask('rotateSource', { name: 'bell' })).secret, added.secret);
  assert.deepEqual(await host.ask('sources'), json('sources', 'list'));
  const checks = ({ findings }) => findings.map(({ check }) => check);
  assert.deepEqual(checks(await host.ask('health')), checks(json('doctor')));
  await host.ask('removeSource', { name: 'bell' });
  assert.deepEqual(await host.ask('sources'), { sources: [] });
});

test('a revision changes with the files behind its view', async (t) => {
  const host = await withPage(t);
  const revision = async (view) => (await host.ask('revisions'))[view];
  for (const [view, change] of [
    ['history', () => host.prompt(BOB)],
    ['intents', () => host.ask('addSource', { name: 'bell' })],
    ['people', () => host.remember(BOB, 'Likes tea')],
    [
      'people',
      () => host.write('memory/contacts/bob.md', '---\nid: telegram:1002\nname: Rob\n---'),
    ],
  ]) {
    await host.ask('people');
    await letFilesAge();
    const before = await revision(view);
    await change();
    await until(async () => (await revision(view)) !== before, view);
  }
  await until(() => host.row('rob'));
  await until(async () => (await revision('people')) === (await revision('people')));
});

test('every operation has been asked, and has answered as page/api.d.ts says', (t) => {
  const types = path.join(root, 'page/api.js');
  const asked = Object.fromEntries(calls.map(({ name }) => [name, true]));
  const lines = calls.flatMap(({ name, args, answered }) => [
    `(${JSON.stringify(args)}) satisfies Arguments<'${name}'>;`,
    `(${JSON.stringify(answered)}) satisfies Outcome<'${name}'>;`,
  ]);
  const folder = scratch(t);
  const source = [
    `import type { Arguments, Operations, Outcome } from ${JSON.stringify(types)};`,
    `(${JSON.stringify(asked)}) satisfies Record<keyof Operations, true>;`,
    ...lines,
  ];
  write(path.join(folder, 'answers.ts'), source.join('\n'));
  const tsc = path.join(root, 'node_modules/typescript/bin/tsc');
  const args = [tsc, '--noEmit', '--strict', 'answers.ts'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: folder });
  assert.equal(status, 0, `${stdout}${stderr}`);
});
