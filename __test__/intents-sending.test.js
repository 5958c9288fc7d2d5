// Notifications under faults: nothing is lost, nothing is sent twice, and nothing unsent is
// `completed`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { StandIn } from '../examples/host.js';
import { lendSend } from '../examples/sdk.js';
import { OWNER, due, intents, pending, store, untilSenderHasLooked } from './support/intents.js';
import { startScenario } from './support/scenario.js';
import { letTimePass, until } from './support/wait.js';
import { canaries, scratch, writeScript } from './support/world.js';

const unix = { skip: process.platform === 'win32' && 'it needs signals and #! scripts' };
const quick = { notifyExecutorIntervalMs: 10 };
/** Sends that must not time out have this long too, on a loaded machine. */
const timingOut = { ...quick, notifyTimeoutMs: 4000 };
const lines = (file) =>
  fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
const fate = ({ status, doubtful }) => (doubtful ? 'doubtful' : status);

/** The texts that the host is asked to send. `answer` gives what it says to each. */
function hostSends(answer = () => ({ status: 'sent' })) {
  const texts = [];
  lendSend(async ({ payloads: [{ text }] }) => answer(text, texts.push(text)));
  return texts;
}

/** Starts another gateway on the present state folder, which lasts no longer than test `t`. */
function another(t, data = {}) {
  const gateway = startScenario('sending-gateway', data);
  t.after(async () => {
    const { stderr } = await gateway.kill();
    process.stderr.write(stderr);
  });
  return gateway;
}

test("another program's change is sent at once, from either file, even after the folder is made again", async (t) => {
  const texts = hostSends();
  const host = await store(t);
  // Each change comes after an idle spell, or with none, so that only the watch can report it.
  await letTimePass(50);
  host.save('archive.json', [due('archived')]);
  await host.reaches('archived', 'completed', 'archive.json');
  for (const pause of [0, 100]) {
    await until(() => fs.readdirSync(host.folder).length === 1);
    fs.rmSync(host.folder, { recursive: true });
    await letTimePass(pause);
    fs.mkdirSync(host.folder);
    await letTimePass(pause);
    host.save('pending.json', [due(`again ${pause}`)]);
    await host.reaches(`again ${pause}`, 'completed');
  }
  assert.deepEqual(texts, ['about archived', 'about again 0', 'about again 100']);
});

test('an intent that stands in both files is sent once', async (t) => {
  const texts = hostSends();
  const host = await store(t, {
    files: { 'pending.json': [due('n')], 'archive.json': [due('n')] },
  });
  await Promise.all([
    host.reaches('n', 'completed'),
    host.reaches('n', 'completed', 'archive.json'),
  ]);
  assert.deepEqual(texts, ['about n']);
});

test('a refused send is tried five times, further apart each time, and then the operator is told', async (t) => {
  const times = [];
  const texts = hostSends((text, count) => {
    if (text === 'about bad') times.push(Date.now());
    return text === 'about flaky' && count > 2
      ? { status: 'sent' }
      : { status: 'failed', error: new Error('CANARY-ERROR') };
  });
  const host = await store(t, {
    settings: quick,
    files: { 'pending.json': [due('bad', { notify_agent: 'nobody' }), due('flaky')] },
  });
  assert.equal(fate(await host.reaches('bad', 'failed')), 'failed');
  await untilSenderHasLooked(host.folder);
  assert.deepEqual([times.length, texts.length, host.record('flaky').status], [5, 7, 'completed']);
  assert.ok(times[4] - times[3] >= 265);
  assert.match(
    await host.prompt(OWNER),
    /NOTIFICATIONS NOT DELIVERED.*\n- \[bad\] about bad \| failed \| reason: CANARY-ERROR/,
  );
  assert.equal(host.logged(/the notification bad was not sent/).length, 1);
  assert.deepEqual(canaries(host.log.join()), []);
  await assert.rejects(
    host.tool('intent_update', { id: 'bad', status: 'completed' }),
    /was not sent/,
  );
  await host.tool('intent_update', { id: 'bad', status: 'cancelled' });
  assert.doesNotMatch(await host.prompt(OWNER), /NOT DELIVERED/);
});

test('a send that may have left is in doubt and never repeated, and a hanging one delays no other', async (t) => {
  const error = (fields) => Object.assign(new Error('no'), fields);
  const answers = {
    hangs: () => new Promise(() => {}),
    throws: () => Promise.reject(error()),
    queued: () => ({ status: 'failed', error: error({ queueCustody: 'held' }) }),
    dispatched: () => ({
      status: 'failed',
      error: error(),
      payloadOutcomes: [{ status: 'failed', sentBeforeError: true }],
    }),
    partial: () => ({ status: 'partial_failed', error: error() }),
    nameless: () => ({ status: 'suppressed', reason: 'adapter_returned_no_identity' }),
    fine: () => ({ status: 'sent' }),
  };
  const texts = hostSends((text) => answers[text.slice('about '.length)]());
  const host = await store(t, {
    settings: timingOut,
    files: { 'pending.json': Object.keys(answers).map((id) => due(id)) },
  });
  await host.reaches('fine', 'completed');
  await host.tool('intent_create', { trigger_type: 'door', description: 'no lock is held' });
  assert.equal(host.record('hangs').status, 'sending');
  await host.reaches('hangs', 'failed');
  await untilSenderHasLooked(host.folder);
  assert.deepEqual(host.records().map(fate), [
    ...Array(6).fill('doubtful'),
    'completed',
    'pending',
  ]);
  assert.equal(texts.length, 7);
});

test('a send is repeated only if the host never queued it, or says that its queue let go', async (t) => {
  const custodies = { released: 'released', held: 'held', renamed: 'kept', unsaid: undefined };
  const tries = {};
  lendSend(async ({ payloads: [{ text }], onDeliveryIntent }) => {
    const id = text.slice('about '.length);
    tries[id] = (tries[id] ?? 0) + 1;
    if (id in custodies) onDeliveryIntent({ id });
    const error = Object.assign(new Error('no connection'), { queueCustody: custodies[id] });
    return { status: 'failed', error };
  });
  const ids = [...Object.keys(custodies), 'unqueued'];
  const files = { 'pending.json': ids.map((id) => due(id)) };
  const host = await store(t, { settings: quick, files });
  for (const id of ids) await host.reaches(id, 'failed');
  await untilSenderHasLooked(host.folder);
  assert.deepEqual(tries, { released: 5, held: 1, renamed: 1, unsaid: 1, unqueued: 5 });
  assert.deepEqual(host.records().map(fate), ['failed', ...Array(3).fill('doubtful'), 'failed']);
});

test('without a route it waits and says why, and goes once there is an owner', async (t) => {
  const texts = hostSends();
  let config = { ...intents(quick), commands: {} };
  const api = { runtime: { config: { current: () => config } } };
  const host = await store(t, { settings: quick, api, files: { 'pending.json': [due('n')] } });
  assert.match(await until(() => host.record('n').last_error), /commands\.ownerAllowFrom/);
  assert.deepEqual([host.record('n').status, texts], ['triggered', []]);
  config = intents(quick);
  assert.equal((await host.reaches('n', 'completed')).last_error, undefined);
});

test('openclawBin gets its text as one argument, and its end is read honestly', unix, async (t) => {
  const folder = scratch(t);
  const program = path.join(folder, 'open claw');
  writeScript(
    program,
    `printf '[%s]' "$@" > "$0.$$"`,
    'case "$8" in',
    "  refuse) echo 'no such chat' >&2; exit 1;;",
    '  die) kill -9 $$;;',
    '  hang) exec sleep 60;;',
    'esac',
  );
  const messages = ['-5 °C $(id) "x"', '--help', 'refuse', 'die', 'hang'];
  const files = { 'pending.json': messages.map((description, n) => due(`${n}`, { description })) };
  const host = await store(t, {
    settings: { ...timingOut, openclawBin: program },
    files,
  });
  await Promise.all([host.reaches('4', 'failed'), host.reaches('2', 'failed')]);
  assert.deepEqual(host.records().map(fate), [
    'completed',
    'completed',
    'failed',
    'doubtful',
    'doubtful',
  ]);
  assert.equal(host.record('2').last_error, 'openclawBin exited with 1: no such chat');
  const calls = fs
    .readdirSync(folder)
    .filter((name) => name.includes('.'))
    .map((name) => fs.readFileSync(path.join(folder, name), 'utf8'));
  const tails = [
    '[-m][-5 °C $(id) "x"]',
    '[--message=--help]',
    '[-m][die]',
    '[-m][hang]',
    ...Array(5).fill('[-m][refuse]'),
  ];
  assert.deepEqual(
    calls.toSorted(),
    tails.map((tail) => `[message][send][--channel][telegram][--target][1001]${tail}`).toSorted(),
  );
});

test("without the host's SDK a send fails and says so, and nothing keeps the process alive", async (t) => {
  const host = await store(t, {
    settings: quick,
    routes: ['hooks'],
    files: { 'pending.json': [due('n')] },
  });
  const gateway = startScenario('without-sdk', { config: host.config }, { timeout: 40_000 });
  const { status, stderr } = await gateway.ended;
  assert.equal(status, 0, stderr);
  const record = host.record('n');
  const saysWhy = /cannot load openclaw\/plugin-sdk.*set openclawBin/.test(record.last_error);
  assert.deepEqual([fate(record), saysWhy], ['failed', true]);
});

test('reloads leave one sender, the newest, and stopping leaves none', async (t) => {
  const configs = [];
  lendSend(async ({ cfg }) => {
    configs.push(cfg);
    return { status: 'sent' };
  });
  const host = await store(t, { settings: quick });
  let current = host;
  for (let n = 0; n < 20; n++) {
    const next = new StandIn({ config: { ...host.config } });
    // The host may start the new instance before it stops the old one, or after.
    const startsFirst = n % 2 === 1;
    if (startsFirst) await next.start();
    await current.stop();
    if (!startsFirst) await next.start();
    await new StandIn({ config: host.config }).emit('gateway_start', {}, {});
    current = next;
  }
  host.save(
    'pending.json',
    Array.from({ length: 50 }, (_, n) => due(`${n}`)),
  );
  await until(() => host.records().every(({ status }) => status === 'completed'));
  assert.deepEqual(
    [configs.length, configs.every((config) => config === current.config)],
    [50, true],
  );
  await current.stop();
  host.save('pending.json', [pending('late', 'door')]);
  await host.tool('log_activity', { text: 'x', type: 'door' });
  // With no sender left nothing can give a sign, so ten of a sender's intervals go by.
  await letTimePass(10 * quick.notifyExecutorIntervalMs);
  assert.deepEqual([configs.length, host.record('late').status], [50, 'triggered']);
});

test('a tool call sends even where no service was started', async (t) => {
  const texts = hostSends();
  const unstarted = [];
  const host = await store(t, {
    api: { registerService: (service) => unstarted.push(service) },
    files: { 'pending.json': [pending('n', 'door')] },
  });
  await host.tool('log_activity', { text: 'x', type: 'door' });
  await host.reaches('n', 'completed');
  await Promise.all(unstarted.map((service) => service.stop()));
  assert.deepEqual(texts, ['about n']);
});

test(
  "kill -9 at each step of a send, and a living process's send is left alone",
  unix,
  async (t) => {
    for (const [step, expected, sends] of [
      ['before the claim', 'completed', 1],
      ['before the send', 'doubtful', 0],
      ['after the send', 'doubtful', 1],
      ['hang', 'doubtful', 0],
    ]) {
      const host = await store(t, {
        settings: quick,
        routes: ['hooks'],
        files: { 'pending.json': [due('n')] },
      });
      const first = another(t, { fault: step });
      await (step === 'hang' ? host.reaches('n', 'sending') : first.ended);
      const second = another(t);
      await until(() => second.stdout);
      if (step === 'hang') {
        // A gateway that has started and stopped has been through the store.
        assert.equal((await another(t).closeInput()).status, 0);
        assert.equal(host.record('n').status, 'sending');
        await first.kill();
      }
      await until(() => fate(host.record('n')) === expected);
      await second.closeInput();
      assert.deepEqual(
        [lines(path.join(host.state, 'sent.log')).length, fs.readdirSync(host.folder)],
        [sends, ['pending.json']],
        step,
      );
    }
  },
);

test('two processes share one store, and each intent is sent once', async (t) => {
  const host = await store(t, { routes: ['hooks'] });
  const both = [another(t, { creates: 25 }), another(t, { creates: 25 })];
  const completed = () => host.records().filter(({ status }) => status === 'completed');
  await until(() => completed().length === 50, 'every send', 60_000);
  await Promise.all(both.map((gateway) => gateway.closeInput()));
  const descriptions = host.records().map(({ description }) => description);
  assert.deepEqual(lines(path.join(host.state, 'sent.log')).toSorted(), descriptions.toSorted());
  assert.equal(lines(host.file('recent-activity.jsonl')).length, 50);
});

test(
  'processes killed at any moment lose no acknowledged write, and repeat no send',
  unix,
  async (t) => {
    const host = await store(t, { settings: quick, routes: ['hooks'] });
    let said = '';
    const victims = async (offset) => {
      for (let n = 0; n < 8; n++) {
        const victim = another(t, { creates: 1000 });
        await until(() => victim.stdout.includes('fired'));
        await letTimePass(offset + n * 7);
        const { stdout } = await victim.kill();
        said += stdout;
      }
    };
    await Promise.all([victims(0), victims(3)]);
    const last = another(t);
    const isUnderWay = ({ status }) => ['triggered', 'sending'].includes(status);
    await until(() => !host.records().some(isUnderWay));
    await last.closeInput();
    const fates = new Map(host.records().map((record) => [record.description, fate(record)]));
    const sent = lines(path.join(host.state, 'sent.log'));
    const logged = lines(host.file('recent-activity.jsonl')).map((entry) => JSON.parse(entry).text);
    assert.equal(new Set(sent).size, sent.length);
    for (const [, name] of said.matchAll(/created (.*)/g)) assert.ok(fates.has(name), name);
    for (const [, name] of said.matchAll(/fired (.*)/g))
      assert.ok(logged.includes(name) && ['completed', 'doubtful'].includes(fates.get(name)), name);
    for (const [name, end] of fates)
      assert.ok(end === 'doubtful' || sent.includes(name) === (end === 'completed'), name);
  },
);

test(
  'a kill loses no firing of a repeat and no deadline, and sends none twice',
  unix,
  async (t) => {
    const action = { type: 'notify', message_template: 'door {{name}}' };
    const host = await store(t, {
      settings: { ...quick, maxMessagesPerHour: 1000 },
      routes: ['hooks'],
      files: { 'pending.json': [pending('every', 'door', {}, { repeat: true, action })] },
    });
    let said = '';
    const victims = async (offset) => {
      for (let n = 0; n < 8; n++) {
        const victim = another(t, { schedules: 1000 });
        await until(() => victim.stdout.includes('set'));
        await letTimePass(offset + n * 11);
        const { stdout } = await victim.kill();
        said += stdout;
      }
    };
    await Promise.all([victims(0), victims(5)]);
    const last = another(t);
    const firings = () => host.records().filter(({ id }) => id !== 'every');
    await until(() => firings().every(({ status }) => ['completed', 'failed'].includes(status)));
    await last.closeInput();
    const textOf = (record) =>
      record.firing_of ? `door ${record.trigger_data.name}` : record.action.message_template;
    const fates = new Map(firings().map((record) => [textOf(record), fate(record)]));
    const sent = lines(path.join(host.state, 'sent.log')).filter((line) => !line.startsWith('('));
    assert.deepEqual([fates.size, new Set(sent).size], [firings().length, sent.length]);
    assert.equal(host.record('every').status, 'pending');
    assert.match(said, /fired door/);
    for (const [, text] of said.matchAll(/(?:fired|set) (.*)/g)) assert.ok(fates.has(text), text);
    for (const [text, end] of fates)
      assert.ok(end === 'doubtful' || (end === 'completed' && sent.includes(text)), text);
  },
);
