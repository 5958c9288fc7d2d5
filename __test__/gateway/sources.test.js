// Sources on a real gateway with the host's defaults, fed through the manual's own recipes.
import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { promisify } from 'node:util';
import { post, recipeFor } from '../support/sources.js';
import { snapshot, write } from '../support/world.js';
import { BOB, CASS, OWNER, SEPARATE, play, startHousehold, viaCatalog } from './household.js';
import { until } from './rig.js';
import { runSender, sources, waitFor } from './senders.js';

const ALERTMANAGER = 'prometheus-alertmanager';
let gw;
let doorbell;

before(async () => {
  gw = await startHousehold(SEPARATE);
  const { stdout } = await gw.cli('brief sources add doorbell --audience family --json'.split(' '));
  doorbell = JSON.parse(stdout);
});
after(() => gw?.stop());

const sentWith = (text) => gw.sent.filter((message) => message.text.includes(text));
const asking = (who, ...calls) => play(gw, () => gw.dm(who, 'tell me of parcels'), calls);

test("the manual's curl teaches the agent the fields, and the next event is a message without the model", async () => {
  const curl = () => promisify(execFile)('sh', ['-c', recipeFor(doorbell)], { env: gw.env });
  assert.equal(JSON.parse((await curl()).stdout).triggered, 0);
  const create = (conditions) =>
    viaCatalog('intent_create', {
      trigger_type: 'doorbell',
      description: 'A parcel',
      trigger_data: conditions,
      action_message_template: 'The doorbell says {{event}}',
    });
  const calls = [
    viaCatalog('list_trigger_types'),
    create({ kind: 'x' }),
    create({ event: 'parcel' }),
  ];
  const { results } = await asking(BOB, ...calls);
  assert.match(results[0], /doorbell[^]*event[^]*parcel/);
  assert.match(results[1], /never been seen[^]*kind/);
  assert.doesNotMatch(results[2], /never been seen/);

  const requests = gw.modelRequests.length;
  assert.equal(JSON.parse((await curl()).stdout).triggered, 1);
  const { chatId } = await until(() => sentWith('The doorbell says parcel')[0], 'the message');
  assert.equal(chatId, String(BOB));
  assert.equal(gw.modelRequests.length, requests);
});

test('somebody whom it is not shared with sees nothing of it, by a tool or in a file', async () => {
  await post(doorbell, { visitor: 'CANARY-VISITOR' });
  const file = path.join(gw.stateDir, 'intents/sources/events-doorbell.jsonl');
  const read = { tool: 'read', args: { path: file } };
  const { requests } = await asking(CASS, viaCatalog('list_trigger_types'), read);
  assert.doesNotMatch(JSON.stringify(requests.at(-1).body), /CANARY-VISITOR/);
  assert.match((await asking(OWNER, read)).results[0], /CANARY-VISITOR/);
});

test('its secret opens nothing else, and bad requests are refused', async () => {
  const invoke = { ...doorbell, url: new URL('/tools/invoke', doorbell.url) };
  assert.equal((await post(invoke, { tool: 'intent_list', args: {} })).status, 401);
  assert.equal((await post(doorbell, { a: 'x'.repeat(2 << 20) })).status, 413);
  assert.equal((await post(doorbell, '['.repeat(100_000))).status, 400);
  const guesses = Array.from({ length: 30 }, () => post({ ...doorbell, secret: 'guess' }));
  const statuses = (await Promise.all(guesses)).map(({ status }) => status);
  assert.deepEqual(new Set(statuses), new Set([401, 429]));
  assert.equal((await post({ url: `${doorbell.url}?secret=${doorbell.secret}` })).status, 200);
  assert.equal((await gw.invoke('intent_list', {})).status, 200);
});

test('a thousand events at once are all stored', async () => {
  const meter = await sources(gw, 'add', 'meter');
  await waitFor(gw, meter, { reading: 999 }, 'The meter reads {{reading}}');
  const posts = Array.from({ length: 1000 }, (_, reading) => post(meter, { reading }));
  assert.deepEqual(new Set((await Promise.all(posts)).map(({ status }) => status)), new Set([200]));
  const [, log] = snapshot(path.join(gw.stateDir, 'intents/sources')).find(
    ([name]) => name === 'events-meter.jsonl',
  );
  assert.equal(new Set(log.match(/"reading":\[\d+/g)).size, 1000);
  await until(() => sentWith('The meter reads 999')[0], 'the message');
});

test("Alertmanager delivers a batch of 20 alerts through the manual's recipe", async (t) => {
  if (spawnSync(ALERTMANAGER, ['--version'], { env: gw.env }).status !== 0) {
    assert.ok(!process.env.CI, `this test needs ${ALERTMANAGER}`);
    return t.skip(`needs Debian's ${ALERTMANAGER}`);
  }
  const alerts = await sources(gw, 'add', 'alerts');
  const conditions = { status: 'firing', 'alerts.labels.instance': 'disk19' };
  await waitFor(gw, alerts, conditions, '{{commonLabels.alertname}}: {{alerts.labels.instance}}');
  write(path.join(gw.home, 'alertmanager.yml'), recipeFor(alerts));
  // The tests' network namespace is new, so nothing else has this port.
  const address = '127.0.0.1:9093';
  const whileRunning = runSender(t, gw, ALERTMANAGER, [
    '--config.file=alertmanager.yml',
    '--storage.path=alertmanager',
    `--web.listen-address=${address}`,
    '--cluster.listen-address=',
  ]);
  const names = Array.from({ length: 20 }, (_, n) => `disk${String(n).padStart(2, '0')}`);
  const firing = names.map((instance) => ({
    labels: { alertname: 'DiskFull', instance },
    annotations: { summary: `The disk ${instance} has less than a tenth of its room left` },
  }));
  const headers = { 'content-type': 'application/json' };
  const request = { method: 'POST', headers, body: JSON.stringify(firing) };
  const report = () => fetch(`http://${address}/api/v2/alerts`, request).catch(() => ({}));
  await whileRunning(async () => (await report()).ok, 'its start');
  // It gathers a group for 30 seconds.
  const { text } = await whileRunning(() => sentWith('DiskFull')[0], 'the message');
  assert.equal(text, `DiskFull: ${names.join(', ')}`);
});

test('a retry is harmless after a kill, a new secret needs no reload, and none is on the disk', async () => {
  const gate = await sources(gw, 'add', 'gate');
  const open = (source) => post(source, { state: 'open' }, { headers: { 'idempotency-key': '7' } });
  assert.equal((await open(gate)).duplicate, false);
  await gw.kill();
  await gw.boot();
  await waitFor(gw, gate, {}, 'The gate is open');
  const rotated = await sources(gw, 'rotate', 'gate');
  assert.equal((await open(gate)).status, 401);
  const { duplicate, triggered } = await open(rotated);
  assert.deepEqual([duplicate, triggered], [true, 0]);
  const patterns = [doorbell, gate, rotated].flatMap(({ secret }) => ['-e', secret]);
  const { status, stdout } = spawnSync('grep', ['-rlF', ...patterns, gw.home], {
    encoding: 'utf8',
  });
  assert.deepEqual([stdout, status], ['', 1]);
});
