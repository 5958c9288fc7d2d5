// Repeats, deadlines, conditions and times, through the tools. Those that need a clock of their own
// are in src/intents/tests/schedules.rs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { lendSend } from '../examples/sdk.js';
import { findingsLike } from './support/command.js';
import { OWNER, due, line, pending, store, untilSenderHasLooked } from './support/intents.js';
import { until } from './support/wait.js';
import { canaries, cases } from './support/world.js';

let sent;
test.beforeEach(() => (sent = []));
lendSend(async ({ payloads }) => {
  sent.push(payloads[0].text);
  return { status: 'sent' };
});

const LOG = 'recent-activity.jsonl';
const config = { agents: { defaults: { userTimezone: 'Europe/Stockholm' } } };
const door = { trigger_type: 'door', description: 'The door' };
const create = (host, args, who) => host.tool('intent_create', { ...door, ...args }, who);
const report = (host, data, type = 'door') => host.tool('log_activity', { text: 'x', type, data });
const inMs = (ms) => new Date(Date.now() + ms).toISOString();

/** The texts that have been sent since the last call, once none is under way. */
async function delivered(host) {
  await until(() => !host.records().some(({ status }) => /^(triggered|sending)$/.test(status)));
  return sent.splice(0);
}

for (const name of ['lists-in-events', 'standing-intent']) {
  test(`the case ${name}`, async (t) => {
    const host = await store(t);
    for (const step of JSON.parse(fs.readFileSync(path.join(cases, name, 'case.json'), 'utf8'))) {
      if (step.create) await create(host, step.create, OWNER);
      else await report(host, step.event.data, step.event.type);
      const text = (await delivered(host)).join('\n');
      for (const wanted of step.has ?? []) assert.ok(text.includes(wanted), wanted);
      for (const unwanted of step.lacks ?? []) assert.ok(!text.includes(unwanted), unwanted);
    }
  });
}

test("an expiry is read in the user's zone, or in the one that it names, or is refused", async (t) => {
  const host = await store(t, { config });
  for (const [given, expected] of [
    ['9999-12-31T23:59:59Z', null],
    ['2090-01-05T09:00[America/New_York]', '2090-01-05T14:00:00.000Z'],
    ['2090-01-05 09:00', '2090-01-05T08:00:00.000Z'],
    ['2090-01-05', '2090-01-05T23:00:00.000Z'],
  ])
    assert.equal((await create(host, { expires_at: given })).expires_at, expected, given);
  for (const given of ['2090-01-05 09:00:00 JST', 'Thu, 05 Jan 2090 09:00:00 JST'])
    await assert.rejects(create(host, { expires_at: given }), { status: 400 });
  host.save('pending.json', [pending('far', 'door', {}, { expires_at: '9999-12-31T23:59:59Z' })]);
  assert.deepEqual((await report(host)).triggered, ['far']);
});

test("hours are in the zone of the maker's profile", async (t) => {
  const host = await store(t, { config });
  host.write('memory/contacts/telegram-1001.md', '---\ntimezone: Asia/Tokyo\n---\n');
  const hour = (new Date().getUTCHours() + 9) % 24;
  const between = (from, to) => `${(hour + from + 24) % 24}:00-${(hour + to) % 24}:00`;
  const now = await until(async () => {
    const answer = await create(host, { between: between(-1, 2) }, OWNER);
    return answer.time_zone === 'Asia/Tokyo' && answer;
  });
  await create(host, { between: between(2, 23) }, OWNER);
  assert.deepEqual((await report(host)).triggered, [now.id]);
  assert.equal((await create(host, { days: 'weekends' })).time_zone, 'Europe/Stockholm');
});

test("in the Control UI, hours are in the zone of the only owner's profile", async (t) => {
  const channels = { telegram: { dmPolicy: 'allowlist', allowFrom: ['1001'] } };
  const host = await store(t, { config: { ...config, channels } });
  host.write('memory/contacts/telegram-1001.md', '---\ntimezone: Asia/Tokyo\n---\n');
  const who = await host.begin({ channel: 'webchat' });
  await host.prompt(who);
  assert.equal((await create(host, { if_not_by: '18:00' }, who)).time_zone, 'Asia/Tokyo');
});

test('a schedule that makes no sense is refused with the right spelling, and changes nothing', async (t) => {
  const host = await store(t, { files: { 'pending.json': [] } });
  const before = host.snapshot();
  for (const [args, message] of [
    [{ repeat: 'daily' }, /true or false/],
    [{ cooldown: '10m' }, /needs repeat/],
    [{ repeat: true, cooldown: 'a while' }, /such as 30s, 10m/],
    [{ repeat: true, cooldown: '-5m' }, /such as 30s, 10m/],
    [{ repeat: true, cooldown: '367d' }, /up to a year/],
    [{ between: 'after ten' }, /22:00-06:00/],
    [{ between: '22:00-25:00' }, /22:00-06:00/],
    [{ days: ['måndag'] }, /mon, tue/],
    [{ if_not_by: 'six' }, /such as 18:00/],
    [{ if_not_by: 18 }, /such as 18:00/],
    [{ if_not_by: '2001-01-01T18:00:00Z' }, /in the future/],
    [{ if_not_by: inMs(9e6), repeat: true }, /must be a time of day/],
    [{ if_not_by: inMs(9e6), expires_at: inMs(1e6) }, /comes before if_not_by/],
    [{ trigger_data: { amount: '>100 kr' } }, /such as ">100"/],
    [{ trigger_data: { amount: [] } }, /or a list of those/],
  ])
    await assert.rejects(create(host, args), { status: 400, message }, JSON.stringify(args));
  assert.deepEqual(host.snapshot(), before);
  const blank = { repeat: false, cooldown: '', between: '', days: [], if_not_by: '' };
  const { id } = await create(host, blank);
  assert.deepEqual((await report(host)).triggered, [id]);
});

test('a burst is one message, and its count is exact after a restart', async (t) => {
  const host = await store(t);
  const { id } = await create(host, { repeat: true, cooldown: '1h' });
  await Promise.all(Array.from({ length: 300 }, () => report(host)));
  await host.stop();
  assert.deepEqual([sent.splice(0), host.record(id).held_back], [['The door'], 299]);
  host.save('pending.json', [{ ...host.record(id), fired_at: [inMs(-3_600_001)] }]);
  await host.start();
  await report(host);
  assert.deepEqual(await delivered(host), [
    'The door\n(299 more events were held back since the last message.)',
  ]);
  // Without a stop, the counts reach the file by themselves.
  for (let n = 0; n < 5; n++) await report(host);
  await until(() => host.record(id).held_back === 5);
});

test('a flapping sensor sends 20 messages, and the last says so', async (t) => {
  const host = await store(t);
  await create(host, { repeat: true });
  for (let n = 0; n < 50; n++) await report(host);
  const texts = await delivered(host);
  assert.deepEqual(texts.slice(0, -1), Array(19).fill('The door'));
  assert.match(texts[19], /^The door\n\(This has reached its limit of 20 an hour/);
});

test('a repeating task that nobody completes stops at 100 open firings', async (t) => {
  const host = await store(t, { settings: { maxMessagesPerHour: 1000 } });
  const { id } = await create(host, { repeat: true, action_type: 'agent_task' });
  for (let n = 0; n < 101; n++) await report(host);
  const tasks = host.records().filter((record) => record.firing_of === id);
  assert.equal(tasks.length, 100);
  await host.tool('intent_update', { id: tasks[0].id, status: 'completed' });
  assert.deepEqual((await report(host)).triggered, [id]);
  assert.match(host.records().at(-1).firing_note, /^1 more event was held back/);
});

test('a deadline sends by itself, unless an event or a watching agent has met it', async (t) => {
  const host = await store(t);
  const far = { if_not_by: inMs(3_600_000) };
  const byEvent = await create(host, far);
  assert.deepEqual((await report(host)).triggered, []);
  const byAgent = await create(host, far);
  const answer = await host.tool('intent_update', { id: byAgent.id, status: 'triggered' });
  assert.match(answer.not_triggered, /meets the deadline/);
  for (const { id } of [byEvent, byAgent]) assert.equal(host.record(id).status, 'completed');
  const missed = await create(host, { if_not_by: inMs(1500) });
  await host.reaches(missed.id, 'completed');
  assert.match(sent.join(), /^The door\n\(Nothing was reported by 20[^\n]*\)$/);
});

test('a deadline that passed while the gateway was down is sent at its start, marked late', async (t) => {
  const washing = pending('w', 'washer', {}, { if_not_by: inMs(-50) });
  const host = await store(t, { files: { 'pending.json': [washing] } });
  await host.reaches('w', 'completed');
  assert.match(sent.join(), /^about w\n\(This is late: [^\n]*\)$/);
});

test("an intent that expires unfired is told to its maker's next finished turn, and to no other", async (t) => {
  const host = await store(t, { settings: { agents: { main: { audiences: 'all' } } } });
  const FRIEND = { from: '7' };
  const told = async (who) =>
    canaries((await host.turn(who)).told.match(/^EXPIRED[^<]*/m)?.[0] ?? '');
  const soon = (description) => ({ description, expires_at: inMs(2000) });
  await create(host, { ...soon('CANARY-FIRED'), trigger_type: 'bell', repeat: true }, FRIEND);
  await report(host, {}, 'bell');
  await create(host, soon('CANARY-OWNER'), OWNER);
  await create(host, soon('CANARY-FRIEND'), FRIEND);
  // A prompt whose run never ends uses nothing up.
  await until(async () => /EXPIRED.*\n- .*CANARY-FRIEND/.test(await host.prompt(FRIEND)));
  assert.doesNotMatch(await host.prompt({ trigger: 'heartbeat', chat: '1001' }), /EXPIRED/);
  assert.deepEqual([await told({ from: '8' }), await told({ ...FRIEND, room: '-5' })], [[], []]);
  assert.deepEqual([await told(FRIEND), await told(FRIEND)], [['FRIEND'], []]);
  // The start moves the other one to the archive.
  await host.stop();
  await host.start();
  await until(() => host.records('archive.json').some((it) => it.expiry_told === false));
  assert.deepEqual([await told(OWNER), await told(OWNER)], [['OWNER'], []]);
  await until(() => host.records('archive.json').every((it) => it.expiry_told !== false));
});

test('of many expired intents a turn is told ten, and the next turn the rest', async (t) => {
  const old = { created_by: 'main', expires_at: inMs(-1000) };
  const expired = Array.from({ length: 12 }, (_, n) => pending(`e${n}`, 'door', {}, old));
  const host = await store(t, { files: { 'pending.json': expired } });
  const count = async () => (await host.turn(OWNER)).told.match(/\| expired /g)?.length;
  await until(() => host.records().length === 0);
  assert.deepEqual([await count(), await count(), await count()], [10, 2, undefined]);
});

test('another program can write a schedule, and report its event by the status', async (t) => {
  const action = { type: 'notify', message_template: 'Door {{n}}' };
  const host = await store(t, {
    files: {
      'pending.json': [
        due('every', { repeat: true, action, trigger_data: { n: 1 }, x_own: 1 }),
        due('met', { if_not_by: inMs(3_600_000) }),
        pending('daily', 'pills', {}, { repeat: true, if_not_by: '09:00', time_zone: 'UTC' }),
        pending('spoilt', 'door', {}, { between: 'at night' }),
      ],
    },
  });
  assert.deepEqual(await delivered(host), ['Door 1']);
  assert.deepEqual((await report(host, { n: 2 })).triggered, ['every']);
  assert.deepEqual(await delivered(host), ['Door 2']);
  assert.deepEqual([host.record('every').x_own, host.record('met').status], [1, 'completed']);
  assert.match(host.record('daily').next_deadline, /T09:00:00.000Z$/);
  assert.equal(host.logged(/in spoilt, between must be two times of day/).length, 1);
});

test('a batch of alerts is accepted, and a huge one fills its message but not the file', async (t) => {
  const host = await store(t);
  const batch = (count) => ({
    status: 'firing',
    alerts: Array.from({ length: count }, (_, n) => ({ host: `h${n}`, note: 'x'.repeat(470) })),
  });
  await create(host, {
    repeat: true,
    trigger_data: { 'alerts.host': 'h19' },
    action_message_template: '{{status}}: {{alerts.host}}',
  });
  for (const count of [20, 500]) {
    await report(host, batch(count));
    const hosts = batch(count).alerts.map((alert) => alert.host);
    assert.deepEqual(await delivered(host), [`firing: ${hosts.join(', ')}`]);
  }
  assert.deepEqual(host.records()[1].trigger_data, batch(20));
  assert.ok(JSON.stringify(host.records()[2]).length < 16_384);
});

test('an event of a misspelt type is told the nearest one', async (t) => {
  const triggerTypes = { home_event: 'The house', transaction: 'The bank' };
  const host = await store(t, { settings: { triggerTypes } });
  assert.match((await report(host, {}, 'home-event')).warning, /the nearest is home_event$/);
  assert.equal((await report(host, {}, 'home_event')).warning, undefined);
});

test('an event that cannot fire its intent is refused, and leaves no line', async (t) => {
  const host = await store(t, {
    files: { 'pending.json': [pending('p', 'door')], [LOG]: line('a', 'b') },
  });
  fs.chmodSync(host.file('pending.json'), 0o444);
  const before = host.snapshot();
  await assert.rejects(report(host), { status: 503 });
  assert.deepEqual(host.snapshot(), before);
  fs.chmodSync(host.file('pending.json'), 0o644);
});

test('an event that matches nothing needs no lock, and changes only the log', async (t) => {
  const host = await store(t, { files: { 'pending.json': [pending('p', 'door', { side: 'a' })] } });
  const identity = () => fs.statSync(host.file('pending.json'), { bigint: true }).ctimeNs;
  const before = identity();
  fs.mkdirSync(host.file('.lock'));
  assert.deepEqual((await report(host, { side: 'b' })).triggered, []);
  assert.equal(identity(), before);
  assert.equal(JSON.parse(fs.readFileSync(host.file(LOG), 'utf8')).type, 'door');
});

test('a notification without a route is shown only as not delivered', async (t) => {
  const lost = due('n', { action: { type: 'notify', channel: 'slack' } });
  const host = await store(t, { files: { 'pending.json': [lost] } });
  await until(() => host.record('n').last_error);
  const told = await host.prompt(OWNER);
  assert.match(told, /NOT DELIVERED.*\n- \[n\]/);
  assert.doesNotMatch(told, /ACTION NEEDED/);
});

test('an agent with only audiences set still acts for itself', async (t) => {
  const host = await store(t, { settings: { agents: { main: { audiences: ['telegram:7'] } } } });
  await create(host, { action_type: 'agent_task' });
  await report(host);
  assert.match(await host.prompt(OWNER), /ACTION NEEDED.*\n.*The door/);
});

test("an intent without a target names its maker's owner, whichever gateway sends it", async (t) => {
  const host = await store(t);
  const { id } = await create(host, {});
  assert.deepEqual(host.record(id).action, { type: 'notify', channel: 'telegram', target: '1001' });
});

test('an activity line with an unreadable date outlasts a pruning', async (t) => {
  const undated = '{"agent":"a","text":"b","timestamp":"last Tuesday"}\n';
  const kept = line('door', 'kept');
  const host = await store(t, { files: { [LOG]: undated + line('door', 'old', 9e8) + kept } });
  await until(() => !fs.readFileSync(host.file(LOG), 'utf8').includes('old'));
  await untilSenderHasLooked(host.folder);
  assert.equal(fs.readFileSync(host.file(LOG), 'utf8'), undated + kept);
  assert.equal(findingsLike(/line 1 is skipped/).length, 1);
});
