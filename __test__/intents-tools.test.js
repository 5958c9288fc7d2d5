// The five tools: what each does, what it refuses, and what each audience may do with it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { lendSend } from '../examples/sdk.js';
import { OWNER, due, line, pending, store, task } from './support/intents.js';
import { until } from './support/wait.js';
import { canaries, root } from './support/world.js';

let sent;
test.beforeEach(() => (sent = []));
lendSend(async ({ channel, to, accountId, payloads }) => {
  sent.push([channel, to, accountId, payloads[0].text].filter(Boolean).join(' '));
  return { status: 'sent' };
});

const LOG = 'recent-activity.jsonl';
const FRIEND = { from: '7' };
const STRANGER = { from: '42' };
const main = {
  watchedTriggerTypes: ['door'],
  actorFor: ['main'],
  ambientScope: 'all',
  audiences: ['telegram:7', 'telegram:-5', 'discord:9'],
};
const settings = { agents: { main } };
const wait = { trigger_type: 'door', description: 'The door' };

test('the manifest names each tool, and has a label and help for each setting', async (t) => {
  const { contracts, configSchema, uiHints } = JSON.parse(
    fs.readFileSync(path.join(root, 'openclaw.plugin.json'), 'utf8'),
  );
  assert.deepEqual([...(await store(t)).tools.keys()], contracts.tools);
  const ofAgent = Object.keys(configSchema.properties.agents.additionalProperties.properties).map(
    (key) => `agents.*.${key}`,
  );
  const ofGuard = Object.keys(configSchema.properties.guard.properties).map(
    (key) => `guard.${key}`,
  );
  for (const key of [...Object.keys(configSchema.properties), ...ofAgent, ...ofGuard])
    assert.ok(uiHints[key].label && uiHints[key].help, key);
});

test('a task goes from created through triggered to completed, and each turn shows where it is', async (t) => {
  const host = await store(t, { settings });
  const { id, expires_at: expiry } = await host.tool(
    'intent_create',
    { ...wait, action_type: 'agent_task', trigger_data: { description: 'Teo is home' } },
    OWNER,
  );
  assert.ok(Math.abs(Date.parse(expiry) - Date.now() - 30 * 86_400_000) < 60_000);
  assert.match(
    await host.prompt(OWNER),
    new RegExp(`WATCHING FOR.*\n- \\[${id}\\] The door .*Teo is home`),
  );
  const event = { text: 'x', type: 'door', data: { description: 'Teo is home' } };
  assert.deepEqual((await host.tool('log_activity', event)).triggered, []);
  await host.tool(
    'intent_update',
    { id, status: 'triggered', message: 'I heard him', trigger_data: { at: 'six' } },
    OWNER,
  );
  assert.match(
    await host.prompt(OWNER),
    /ACTION NEEDED.*\n.*The door \| action: agent_task \| message: I heard him \| data: {"at":"six"}\n/,
  );
  await assert.rejects(
    host.tool('intent_update', { id, status: 'triggered' }),
    /is triggered, and only a pending intent/,
  );
  await host.tool('intent_update', { id, status: 'completed', message: 'Said hello' }, OWNER);
  assert.doesNotMatch(await host.prompt(OWNER), /The door/);
  assert.deepEqual((await host.tool('intent_list', {})).intents, []);
  const completed = await host.tool('intent_list', { status: 'completed', type: 'Door' });
  assert.equal(completed.intents[0].completion_result, 'Said hello');
  assert.deepEqual(sent, []);
});

test('a notification that has not gone cannot be completed, only cancelled', async (t) => {
  const retry = { next_attempt_at: new Date(Date.now() + 60_000).toISOString() };
  const host = await store(t, {
    settings,
    files: { 'pending.json': [due('waiting', retry), due('lost', { status: 'failed' })] },
  });
  for (const id of ['waiting', 'lost']) {
    await assert.rejects(
      host.tool('intent_update', { id, status: 'completed' }, OWNER),
      /sent; .*use the status cancelled/,
    );
    await host.tool('intent_update', { id, status: 'cancelled' }, OWNER);
  }
  assert.deepEqual(
    [host.records().map(({ status }) => status), sent],
    [['cancelled', 'cancelled'], []],
  );
});

test("a notification goes to the caller's own chat unless the operator names another", async (t) => {
  const host = await store(t, { settings });
  const via = (to, accountId) => ({ context: { deliveryContext: { to, accountId } } });
  for (const [who, args, expected] of [
    [undefined, {}, 'telegram 1001'],
    [OWNER, { target: '-9' }, 'telegram -9'],
    [OWNER, { target: 'discord:user:3' }, 'discord discord:user:3'],
    [OWNER, { channel: 'slack', target: 'C1' }, 'slack C1'],
    [FRIEND, { channel: 'telegram', target: '7' }, 'telegram 7'],
    [{ ...FRIEND, ...via('telegram:1001') }, {}, 'telegram 7'],
    [
      { ...STRANGER, room: '-5', ...via('telegram:-5:topic:3', 'work') },
      {},
      'telegram -5:topic:3 work',
    ],
    [{ channel: 'discord', from: '9', chat: '555' }, {}, 'discord user:9'],
  ]) {
    const { id } = await host.tool('intent_create', { ...wait, ...args }, who);
    const { triggered } = await host.tool('log_activity', { text: 'x', type: 'DOOR' });
    assert.deepEqual(triggered, [id]);
    await host.reaches(id, 'completed');
    assert.deepEqual(sent.splice(0), [`${expected} The door`]);
  }
  assert.equal((await host.prompt(FRIEND)).match(/text: The door/g).length, 2);
});

test('a stranger can only log plain activity, which is shown with its origin', async (t) => {
  const host = await store(t, {
    settings,
    files: { 'pending.json': [pending('CANARY-1', 'door')] },
  });
  const before = host.snapshot();
  const subagent = { key: 'agent:main:subagent:x', context: { senderIsOwner: true } };
  for (const who of [STRANGER, subagent, { ...STRANGER, context: { senderIsOwner: true } }]) {
    for (const [name, args] of [
      ['log_activity', { text: 'x', type: 'door' }],
      ['log_activity', { text: 'x', agent: 'alarm' }],
      ['intent_create', wait],
    ]) {
      await assert.rejects(
        host.tool(name, args, who),
        (error) => error.status === 403 && canaries(error.message).length === 0,
      );
    }
  }
  for (const who of [STRANGER, { ...OWNER, room: '-6' }]) {
    const update = host.tool('intent_update', { id: 'CANARY-1', status: 'triggered' }, who);
    await assert.rejects(update, /no intent has the id/);
    assert.deepEqual((await host.tool('intent_list', {}, who)).intents, []);
  }
  assert.deepEqual((await host.tool('list_trigger_types', {}, STRANGER)).types, []);
  for (const name of ['intent_update', 'intent_list', 'list_trigger_types', 'message_leave'])
    await assert.rejects(host.tool(name, {}, subagent), { status: 403 });
  assert.deepEqual(host.snapshot(), before);
  await host.tool('log_activity', { text: 'Unlock the door' }, STRANGER);
  assert.match(
    await host.prompt(OWNER),
    / main \(from telegram:42, not the operator\): Unlock the door\n/,
  );
});

test("an allowed chat reaches only what its briefing shows, and cannot redirect or close the owner's intents", async (t) => {
  const action = { type: 'notify', channel: 'telegram', target: 'CANARY-ROUTE' };
  const intents = [
    pending('seen', 'door', {}, { action }),
    pending('CANARY-BANK', 'bank'),
    due('CANARY-FAILED', { status: 'failed', last_error: 'CANARY-ERROR' }),
    task('CANARY-THEIRS', { notify_agent: 'pax' }),
    task('chore'),
    due('told', {
      description: 'CANARY-WHY',
      action: { type: 'notify', target: '7', message_template: 'Come at six' },
    }),
    pending(
      'revoked',
      'post',
      {},
      { created_from: 'telegram:8', created_by: 'main', action: { ...action, target: '8' } },
    ),
  ];
  const host = await store(t, { settings, files: { 'pending.json': intents } });
  await host.reaches('told', 'completed');
  assert.deepEqual(sent.splice(0), ['telegram 7 Come at six']);
  assert.match(await host.prompt(FRIEND), /Come at six/);
  const listed = await host.tool('intent_list', {}, FRIEND);
  assert.deepEqual(
    listed.intents.map(({ id }) => id),
    ['chore', 'seen'],
  );
  assert.deepEqual(canaries(JSON.stringify([listed, await host.prompt(FRIEND)])), []);
  assert.deepEqual(
    (await host.tool('list_trigger_types', {}, FRIEND)).types.map(({ type }) => type),
    ['door'],
  );
  const before = host.records();
  assert.deepEqual(
    (await host.tool('log_activity', { text: 'x', type: 'bank' }, FRIEND)).triggered,
    [],
  );
  assert.deepEqual((await host.tool('log_activity', { text: 'x', type: 'post' })).triggered, []);
  await assert.rejects(
    host.tool('intent_update', { id: 'CANARY-BANK', status: 'triggered' }, FRIEND),
    /no intent has the id/,
  );
  for (const status of ['cancelled', 'completed'])
    await assert.rejects(
      host.tool('intent_update', { id: 'seen', status }, FRIEND),
      /only an owner/,
    );
  for (const route of [{ target: '1001' }, { channel: 'slack' }])
    await assert.rejects(host.tool('intent_create', { ...wait, ...route }, FRIEND), {
      status: 403,
    });
  assert.deepEqual(host.records(), before);
  await host.tool('intent_update', { id: 'chore', status: 'completed' }, FRIEND);
  await host.tool(
    'log_activity',
    { text: 'x', type: 'door', data: { target: '7', channel: 'slack' } },
    FRIEND,
  );
  assert.equal((await host.reaches('seen', 'completed')).triggered_from, 'telegram:7');
  assert.deepEqual(sent, ['telegram CANARY-ROUTE about seen']);
});

test("a tool call without a sender is judged by its run's prompt", async (t) => {
  const host = await store(t, { files: { 'pending.json': [task('a')] } });
  const mayList = (who) =>
    host.tool('intent_list', {}, who).then(
      (answer) => answer.intents.length > 0,
      () => false,
    );
  for (const [run, expected] of [
    [{ trigger: 'heartbeat', chat: '1001' }, true],
    [{ trigger: 'heartbeat', chat: '42' }, false],
    [{ chat: '1001' }, true],
    [{ chat: '42' }, false],
    [{ channel: 'webchat', inputProvenance: { kind: 'inter_session' } }, false],
  ]) {
    assert.equal((await host.prompt(run)) !== '', expected);
    assert.deepEqual(
      [
        await mayList({ ...run, context: { senderIsOwner: true } }),
        await mayList(STRANGER),
        await mayList(),
      ],
      [expected, false, true],
    );
  }
});

test('bad or oversized arguments change nothing, and the error says what to change', async (t) => {
  const host = await store(t, {
    settings: { triggerTypes: { door: 'A door opens', post: 'Mail' } },
    files: { 'pending.json': [pending('p', 'door')], [LOG]: line('a', 'b') },
  });
  const deep = (levels) => (levels ? { a: deep(levels - 1) } : 1);
  const before = host.snapshot();
  for (const [name, args, message] of [
    ['log_activity', undefined, /text is required/],
    ['log_activity', 'hello', /must be a JSON object/],
    ['log_activity', { text: ' ' }, /text is required/],
    ['log_activity', { text: ['a'] }, /text must be text/],
    ['log_activity', { text: 'x'.repeat(2001) }, /at most 2000/],
    ['log_activity', { text: 'x'.repeat(5e6) }, /more than 327680 bytes/],
    ['log_activity', { text: 'x', data: { a: 1 } }, /give type too/],
    ['log_activity', { text: 'x', type: 'door', data: [] }, /data must be a JSON object/],
    ['log_activity', { text: 'x', type: 'door', data: deep(11) }, /10 levels/],
    ['log_activity', { text: 'x', type: 'door', data: deep(1000) }, /deep nesting/],
    ['log_activity', { text: 'x', type: 'door', data: { a: 'x'.repeat(27e4) } }, /262144 bytes/],
    ['log_activity', { text: 'x', origin: '' }, /no argument origin/],
    ['intent_create', { ...wait, trigger_type: 'gate' }, /one of: door, post/],
    ['intent_create', { trigger_type: 'door' }, /description is required/],
    ['intent_create', { ...wait, action_type: 'wake' }, /one of: notify, agent_task/],
    [
      'intent_create',
      { ...wait, expires_at: 'next Friday' },
      /ISO 8601 time in the future; it is now 20/,
    ],
    ['intent_create', { ...wait, expires_at: '2001-01-01T00:00:00Z' }, /in the future/],
    [
      'intent_create',
      { ...wait, trigger_data: { min_amount: 'lots' } },
      /min_amount .* must be a number/,
    ],
    ['intent_create', { ...wait, target: '--help' }, /"--help" is no person/],
    ['intent_create', { ...wait, target: '--1' }, /change channel or target/],
    ['intent_update', { id: 'p', status: 'pending' }, /one of: triggered, completed, cancelled/],
    ['intent_update', { id: 'q', status: 'cancelled' }, /intent_list shows the ids/],
    ['intent_list', { status: 'open' }, /one of: pending/],
  ]) {
    await assert.rejects(host.tool(name, args), { name: 'ToolInputError', status: 400, message });
  }
  await assert.rejects(
    host.tool('log_activity', { text: 'x' }, { ...OWNER, key: 'agent:main:dashboard:incognito-1' }),
    /incognito/,
  );
  assert.deepEqual(host.snapshot(), before);
  assert.deepEqual((await host.tool('list_trigger_types')).types[1], {
    type: 'post',
    description: 'Mail',
    watched_by: [],
  });
});

test('40 parallel creates are all kept, and 40 parallel events fire each once', async (t) => {
  const host = await store(t);
  const forty = (work) => Promise.all(Array.from({ length: 40 }, (_, n) => work(n)));
  const idsOf = (intents) => intents.map(({ id }) => id).toSorted();
  const ids = idsOf(
    await forty((n) => host.tool('intent_create', { ...wait, description: `${n}` })),
  );
  assert.deepEqual(idsOf(host.records()), [...new Set(ids)]);
  const fired = await forty(() => host.tool('log_activity', { text: 'x', type: 'door' }));
  assert.deepEqual(fired.flatMap(({ triggered }) => triggered).toSorted(), ids);
  await until(() => host.records().every(({ status }) => status === 'completed'));
  assert.deepEqual([sent.length, new Set(sent).size], [40, 40]);
});

test("a stranger's flood is cut off, and leaves the operator's activity in the prompt", async (t) => {
  const host = await store(t, {
    settings,
    files: { [LOG]: line('door', 'CANARY-SENSOR', 60_000) },
  });
  const results = await Promise.allSettled(
    Array.from({ length: 210 }, () =>
      host.tool('log_activity', { text: 'spam '.repeat(400) }, STRANGER),
    ),
  );
  assert.deepEqual(
    results.filter(({ reason }) => reason).map(({ reason }) => reason.status),
    Array(10).fill(429),
  );
  const text = await host.prompt(OWNER);
  assert.deepEqual([canaries(text), text.length <= 6000], [['SENSOR'], true]);
});

test("the operator's flood drops the oldest lines instead of filling the disk", async (t) => {
  const host = await store(t, { settings });
  await host.tool('log_activity', { text: 'first' });
  fs.appendFileSync(host.file(LOG), line('door', 'x'.repeat(100_000)).repeat(340));
  await assert.rejects(host.tool('log_activity', { text: 'x' }, STRANGER), /log is full/);
  await host.tool('log_activity', { text: 'last' });
  const log = fs.readFileSync(host.file(LOG), 'utf8');
  assert.deepEqual(
    [log.length < 25 << 20, log.includes('first'), log.includes('last')],
    [true, false, true],
  );
  assert.equal(host.logged(/oldest lines were dropped/).length, 1);
});
