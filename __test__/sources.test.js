// Sources: their commands, the route that they post to, and what the agent learns of their fields.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import { lendSend } from '../examples/sdk.js';
import { clawbrief, findingsLike, json } from './support/command.js';
import { OWNER, pending, store } from './support/intents.js';
import { post, serveRoutes } from './support/sources.js';
import { until } from './support/wait.js';
import { isWindows, snapshot } from './support/world.js';

const FORM = { headers: { 'content-type': 'application/x-www-form-urlencoded' } };
const keyed = (key) => ({ headers: { 'idempotency-key': key } });
const saying = (text) => ({ action: { type: 'notify', message_template: text } });
const nested = (levels) => `${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`;
const ofBytes = (bytes) => `{"a":"${'x'.repeat(bytes - 8)}"}`;

/** A store with `intents`, whose route is served, and which has the source `door`. */
async function served(t, intents = [], options) {
  const sent = [];
  lendSend(async ({ payloads }) => {
    sent.push(payloads[0].text);
    return { status: 'sent' };
  });
  const host = await store(t, { files: { 'pending.json': intents }, ...options });
  const server = await serveRoutes(host);
  t.after(server.close);
  const sources = (...args) => {
    const source = json('sources', ...args);
    return { ...source, url: server.origin + source.path };
  };
  const door = sources('add', 'door');
  const fields = (name = 'door') =>
    json('sources', 'list').sources.find((source) => source.name === name).fields;
  return Object.assign(host, { sent, sources, door, fields });
}

test('a posted event fires what it matches, by a header or by the URL', async (t) => {
  const host = await served(t, [
    pending('a', 'door', { side: 'front' }, saying('{{who}} is at the front')),
    pending('b', 'door', { side: 'back' }, saying('{{who}} is at the back')),
    pending('c', 'gate'),
  ]);
  const { door } = host;
  assert.equal((await post(door, { side: 'top' })).triggered, 0);
  assert.equal((await post(door, { side: 'front', who: 'Zoë' })).triggered, 1);
  await host.reaches('a', 'completed');
  const inUrl = { url: `${door.url}/?secret=${door.secret}`, secret: "a proxy's own" };
  assert.equal((await post(inUrl, 'side=back&who=Bo+%C3%85s', FORM)).triggered, 1);
  await host.reaches('b', 'completed');
  assert.deepEqual(host.sent, ['Zoë is at the front', 'Bo Ås is at the back']);
  assert.equal(host.record('c').status, 'pending');
});

test('a body is read as senders really send it', async (t) => {
  const host = await served(t);
  const typed = (type) => ({ headers: { 'content-type': type } });
  const part = (about, text) =>
    `--b\r\nContent-Disposition: form-data; ${about}\r\n\r\n${text}\r\n`;
  const multipart = `${part('name="f"', 'é')}${part('name="g"; filename="a.jpg"', 'x')}--b--\r\n`;
  for (const [body, options] of [
    ['{"a":"é"}', FORM],
    ['\uFEFF{"b":"é"}\r\n', typed('text/plain')],
    [Buffer.from('\uFEFF{"c":"é"}', 'utf16le')],
    [Buffer.from('{"d":"é"}', 'latin1'), typed('application/json; charset=ISO-8859-1')],
    ['e[]=1&e[]=2&e[]=3', FORM],
    [multipart, typed('multipart/form-data; boundary=b')],
    ['[{"n":1},{"n":2}]'],
    [''],
  ])
    assert.equal((await post(host.door, body, options)).status, 200, String(body));
  const accented = Object.fromEntries([...'abcdf'].map((name) => [name, ['é']]));
  assert.deepEqual(host.fields(), { ...accented, e: ['1', '2', '3'], 'items.n': [1, 2] });
});

test('a refused request changes nothing', async (t) => {
  const host = await served(t, [pending('a', 'door')]);
  const { door } = host;
  const gate = host.sources('add', 'gate');
  const before = host.snapshot();
  const chunked = { headers: { 'transfer-encoding': 'chunked' } };
  for (const [status, error, ...request] of [
    [401, /missing or wrong/, { url: door.url }],
    [401, /missing or wrong/, { ...door, secret: door.secret.slice(0, -1) }],
    [401, /missing or wrong/, { url: `${door.url}s`, secret: 'guess' }],
    [401, /can only post to \S+\/gate$/, { ...door, secret: gate.secret }],
    [405, /POST/, door, '', { method: 'GET' }],
    [413, /262144 bytes/, door, ofBytes((256 << 10) + 1)],
    [413, /262144 bytes/, door, ofBytes(4 << 20), chunked],
    [400, /more than 10 levels/, door, nested(11)],
    [400, /recursion limit/, door, nested(40_000)],
    [400, /line 1 column 6/, door, '{"a":}'],
    [400, /must be an object/, door, '"open"'],
    [400, /not valid text/, door, Buffer.from('{"a":"é"}', 'latin1')],
    [400, /JSON/, door, '--b', { headers: { 'content-type': 'multipart/form-data' } }],
  ]) {
    const answer = await post(...request);
    assert.deepEqual([answer.status, answer.ok], [status, false], String(error));
    assert.match(answer.error, error);
  }
  assert.deepEqual(host.snapshot(), before);
  assert.equal(host.logged(/refused an event (for|from) door/).length, 3);
  assert.equal((await post(gate, nested(10))).status, 200);
  assert.equal((await post(door, ofBytes(256 << 10))).triggered, 1);
  await host.reaches('a', 'completed');
});

test('wrong secrets are limited, and never shut the source out', async (t) => {
  const { door } = await served(t);
  for (const url of [door.url, `${door.url}-unknown`]) {
    const guesses = Array.from({ length: 40 }, (_, n) => post({ url, secret: `guess${n}` }));
    const statuses = (await Promise.all(guesses)).map(({ status }) => status);
    assert.deepEqual(new Set(statuses), new Set([401, 429]));
  }
  assert.equal((await post(door)).status, 200);
});

test('a backlog is refused with 429, and all that was accepted is stored', async (t) => {
  const host = await served(t, [pending('a', 'door')]);
  // Another program holds the store, so the first event waits, and the rest wait behind it.
  fs.mkdirSync(host.file('.lock'));
  const posts = Array.from({ length: 80 }, () => post(host.door, ofBytes(256 << 10)));
  const refused = await Promise.race(posts);
  assert.deepEqual([refused.status, refused.headers['retry-after']], [429, '10']);
  assert.equal((await post(host.sources('add', 'gate'), '{')).status, 400);
  fs.rmdirSync(host.file('.lock'));
  const accepted = (await Promise.all(posts)).filter(({ status }) => status === 200);
  const lines = fs.readFileSync(host.file('sources/events-door.jsonl'), 'utf8').trim().split('\n');
  assert.equal(lines.length, accepted.length);
  await host.reaches('a', 'completed');
});

test('no secret is stored or logged, wherever a sender puts it', async (t) => {
  const host = await served(t, [pending('a', 'door', {}, saying('{{echo}}'))]);
  const { url, secret } = host.door;
  await post({ url: `${url}/${secret}` });
  await post({ url: url.replace(/door$/, secret) });
  await post(host.door, `{"${secret}`);
  const data = { echo: `${url}?secret=${secret}`, [secret]: [secret] };
  await post({ url: data.echo }, data, keyed(secret));
  await host.reaches('a', 'completed');
  assert.deepEqual(host.sent, [`${url}?secret=[secret]`]);
  await host.stop();
  const everything = [snapshot(host.state), host.log, json('sources', 'list')];
  assert.ok(!JSON.stringify(everything).includes(secret.slice(4, 24)));
  if (isWindows) return;
  for (const name of ['', 'sources.json', 'events-door.jsonl'])
    assert.equal(fs.statSync(host.file(`sources/${name}`)).mode & 0o077, 0, name);
});

test('a retry with the same Idempotency-Key does nothing', async (t) => {
  const host = await served(t, [pending('a', 'door')]);
  const { door } = host;
  const ring = () => post(door, { event: 'ring' }, keyed('k1'));
  const answers = await Promise.all([ring(), ring(), ring()]);
  assert.deepEqual(answers.map(({ duplicate }) => duplicate).toSorted(), [false, true, true]);
  assert.ok(answers.every(({ triggered }) => triggered === 1));
  await host.reaches('a', 'completed');

  host.save('pending.json', [pending('b', 'door'), pending('g', 'gate')]);
  // A line that a crash cut off has the keys read from the disk again.
  const log = host.file('sources/events-door.jsonl');
  fs.appendFileSync(log, '\n{"version":1,"at":"20');
  assert.equal((await ring()).duplicate, true);
  assert.equal((await post(door, { event: 'knock' }, keyed('k1'))).status, 422);
  assert.equal(host.record('b').status, 'pending');
  const gate = host.sources('add', 'gate');
  assert.equal((await post(gate, { event: 'ring' }, keyed('k1'))).duplicate, false);

  const yesterday = new Date(Date.now() - 25 * 3_600_000).toISOString();
  fs.writeFileSync(log, fs.readFileSync(log, 'utf8').replace(/(?<="at":")[^"]+/, yesterday));
  assert.equal((await ring()).duplicate, false);
  await host.reaches('b', 'completed');
  assert.equal((await post(door, { after: 1 })).status, 200);
  assert.deepEqual(host.fields(), { after: [1], event: ['ring'] });
});

test('a retry fires nothing twice, even if a kill came between the firing and its line', async (t) => {
  const host = await served(t);
  await host.tool('intent_create', { trigger_type: 'door', description: 'x', repeat: true }, OWNER);
  const ring = async (key) => {
    const { duplicate, triggered } = await post(host.door, {}, keyed(key));
    return [duplicate, triggered];
  };
  assert.deepEqual(await ring('k1'), [false, 1]);
  fs.rmSync(host.file('sources/events-door.jsonl'));
  assert.deepEqual(await ring('k1'), [true, 1]);
  assert.deepEqual(await ring('k2'), [false, 1]);
  await until(() => host.records().filter(({ status }) => status === 'completed').length === 2);
  assert.deepEqual([host.records().length, host.sent], [3, ['x', 'x']]);
});

test('a chat that a source is not shared with can neither wait for its events nor report one', async (t) => {
  const settings = { agents: { main: { audiences: 'all', watchedTriggerTypes: ['door'] } } };
  const host = await served(t, [pending('a', 'door')], { settings });
  const stranger = { from: '1009' };
  const wish = { trigger_type: 'door', description: 'x' };
  await assert.rejects(host.tool('intent_create', wish, stranger), { status: 403 });
  const report = () => host.tool('log_activity', { text: 'x', type: 'door' }, stranger);
  await assert.rejects(report(), { status: 403 });
  assert.equal(host.record('a').status, 'pending');
  host.sources('share', 'door', 'all');
  assert.deepEqual((await report()).triggered, ['a']);
});

test('rotating and removing hold at once, even for a request that is under way', async (t) => {
  const host = await served(t);
  const old = host.door;
  const headers = { authorization: `Bearer ${old.secret}`, expect: '100-continue' };
  const slow = http.request(old.url, { method: 'POST', headers });
  await once(slow, 'continue');
  const door = host.sources('rotate', 'door');
  const [response] = await once(slow.end('{}'), 'response');
  assert.equal(response.resume().statusCode, 401);
  assert.equal((await post(old)).status, 401);
  assert.equal((await post(door, { old: 1 }, keyed('k'))).status, 200);
  assert.deepEqual(json('sources', 'remove', 'door'), { removed: 'door', waiting: 0 });
  assert.equal((await post(door)).status, 401);
  assert.deepEqual(fs.readdirSync(host.file('sources')), ['sources.json']);
  assert.equal((await post(host.sources('add', 'Door'), { new: 1 }, keyed('k'))).status, 200);
  assert.deepEqual(host.fields(), { new: [1] });
});

test('an event that matches nothing is one append, to a log that stays small', async (t) => {
  const host = await served(t, [pending('a', 'door', { side: 'front' })]);
  const others = () => host.snapshot().filter(([name]) => !name.includes('events-door'));
  const before = others();
  const wide = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`f${n}`, 'x'.repeat(60)]));
  for (let n = 0; n < 200; n++) assert.equal((await post(host.door, wide)).status, 200);
  assert.deepEqual(others(), before);
  const logs = host.snapshot().filter(([name]) => name.includes('events-door'));
  assert.deepEqual(
    logs.map(([, text]) => text.length < 1.1 * 2 ** 20),
    [true, true],
  );
});

test('a store that cannot be used gives 503, names no file, and can be retried', async (t) => {
  const host = await served(t, [pending('a', 'door', { side: 'front' })]);
  const list = host.file('sources/sources.json');
  for (const file of [list, host.file('pending.json')]) {
    const good = fs.readFileSync(file, 'utf8');
    fs.writeFileSync(file, good.slice(0, 30));
    const { status, error } = await post(host.door, { side: 'front' }, keyed('k'));
    assert.deepEqual([status, error.includes(host.state)], [503, false]);
    assert.equal(findingsLike(new RegExp(path.basename(file))).length, 1);
    if (file === list) assert.match(clawbrief('sources', 'add', 'x').stderr, /sources\.json: line/);
    assert.equal(fs.readFileSync(file, 'utf8'), good.slice(0, 30));
    fs.writeFileSync(file, good);
  }
  assert.equal((await post(host.door, { side: 'front' }, keyed('k'))).triggered, 1);

  fs.rmSync(host.file('sources/events-door.jsonl'));
  fs.mkdirSync(host.file('sources/events-door.jsonl'));
  assert.equal((await post(host.door, { side: 'back' })).status, 503);
  await until(() => host.sent.length === 1);
});

test('the commands refuse what they cannot store', async (t) => {
  const host = await served(t);
  const before = host.snapshot();
  for (const [code, error, ...args] of [
    [2, /a-z, 0-9/, 'add', '../up'],
    [2, /up to 64/, 'add', 'x'.repeat(65)],
    [2, /up to 400/, 'add', 'x', '--description', 'x'.repeat(401)],
    [2, /famly/, 'add', 'x', '--audience', 'famly'],
    [2, /up to 50/, 'share', 'door', ...Array.from({ length: 51 }, (_, n) => `telegram:${n + 1}`)],
    [1, /already/, 'add', 'DOOR'],
    [1, /no source gate/, 'rotate', 'gate'],
    [1, /no source gate/, 'remove', 'gate'],
  ]) {
    const { status, stderr } = clawbrief('sources', ...args);
    assert.equal(status, code, stderr);
    assert.match(stderr, error);
  }
  assert.deepEqual(host.snapshot(), before);
  const list = host.file('sources/sources.json');
  const [one] = JSON.parse(fs.readFileSync(list, 'utf8')).record;
  const record = Array.from({ length: 100 }, (_, n) => ({ ...one, name: `s${n}` }));
  fs.writeFileSync(list, JSON.stringify({ version: 1, record }));
  assert.match(clawbrief('sources', 'add', 'x').stderr, /100 sources already/);
  fs.truncateSync(list, (2 << 20) + 1);
  assert.match(clawbrief('sources', 'add', 'x').stderr, /sources\.json.*over the limit/);
  assert.equal((await post(host.door)).status, 503);
});

test("a source's fields are shown to those whom it is shared with, and to nobody else", async (t) => {
  const host = await served(t, [], {
    settings: {
      circles: { family: ['telegram:1002', 'telegram:-5'] },
      triggerTypes: { bank: 'From the bank' },
      agents: { main: { ambientScope: 'all', audiences: 'all' } },
    },
  });
  host.write('memory/contacts/bo.md', '---\nid: telegram:1002\nidentities: [slack:U2]\n---\n');
  host.write('memory/contacts/cy.md', '---\nid: telegram:1003\nname: Cy\n---\n');
  host.sources('share', 'door', 'family');
  await post(host.door, { who: 'CANARY-DOOR' });
  await post(host.sources('add', 'bank'), { amount: 'CANARY-BANK' });
  const shown = async (who) => {
    const types = await host.tool('list_trigger_types', {}, who).catch(String);
    const guess = { trigger_type: 'bank', description: 'x', trigger_data: { guess: 1 } };
    const warning = await host.tool('intent_create', guess, who).catch(String);
    const all = JSON.stringify([types, warning, await host.prompt(who)]);
    return ['CANARY-DOOR', 'CANARY-BANK', 'amount'].filter((word) => all.includes(word));
  };
  assert.deepEqual(await shown(OWNER), ['CANARY-DOOR', 'CANARY-BANK', 'amount']);
  assert.deepEqual(await shown({ from: '1002' }), ['CANARY-DOOR']);
  assert.deepEqual(await shown({ from: 'U2', channel: 'slack' }), ['CANARY-DOOR']);
  assert.deepEqual(await shown({ from: '1003', room: '-5' }), ['CANARY-DOOR']);
  assert.deepEqual(await shown({ from: '1003' }), []);
  assert.deepEqual(await shown({ from: '1002', room: '-6' }), []);
  assert.deepEqual(await shown({ from: '1001', room: '-6' }), ['amount']);
  assert.deepEqual(host.sources('share', 'door', 'Cy').audience, ['telegram:1003']);
  assert.deepEqual(await shown({ from: '1002' }), []);
  assert.deepEqual(await shown({ from: '1003' }), ['CANARY-DOOR']);
});

test('intent_create warns of a field that has never been seen', async (t) => {
  const host = await served(t, [], { settings: { triggerTypes: { other: 'Something else' } } });
  const warning = async (trigger_data, action_message_template) => {
    const args = { trigger_type: 'door', description: 'x', trigger_data, action_message_template };
    return (await host.tool('intent_create', args, OWNER)).warning;
  };
  assert.equal(await warning({}), undefined);
  const many = Object.fromEntries(Array.from({ length: 23 }, (_, n) => [`f${n}`, 1]));
  assert.match(await warning(many), / and 3 more$/);
  assert.match(await warning({ side: 'up' }), /no event yet.*: side$/);
  await post(host.door, { side: 'front', max_temp: 3, zones: [{ name: 'rug', level: 2 }] });
  const known = { side_contains: 'b', max_temp: 9, 'zones[0].name': 'x', 'zones.min_level': 1 };
  assert.equal(await warning(known, '{{ zones.name }} {{zones}} {{open'), undefined);
  assert.match(
    await warning({ door: 'front', min_level: 1 }, '{{who}} {{door}}'),
    /: door, level, who\. Its fields are: max_temp, side, zones\.level, zones\.name\./,
  );
});

test('an intent for a type that no source posts is pointed out, when it is made and when its source goes', async (t) => {
  const settings = { agents: { main: { watchedTriggerTypes: ['mail'] } } };
  const host = await served(t, [], { settings });
  const warning = async (trigger_type) =>
    (await host.tool('intent_create', { trigger_type, description: 'x' }, OWNER)).warning;
  assert.match(await warning('doorbell'), /no source posts this type.*The sources are: door\./);
  assert.deepEqual([await warning('door'), await warning('mail')], [undefined, undefined]);
  assert.match(clawbrief('sources', 'remove', 'door').stdout, /still wait for it: 1\./);
});

test('intents test shows which condition holds, and changes nothing', async (t) => {
  const host = await served(t, [
    pending('a', 'door', { side: 'front', min_level: 3, who: 'Bo' }),
    pending('b', 'door', { side: 'front' }, saying('At the {{side}}')),
    pending('c', 'gate'),
  ]);
  const before = host.snapshot();
  const { intents } = json('intents', 'test', 'Door', '{"side": "front", "level": 2}');
  assert.deepEqual(
    intents.map(({ fires, message, conditions }) => [
      fires,
      message,
      conditions.map(({ holds }) => holds),
    ]),
    [
      [false, null, [true, false, false]],
      [true, 'At the front', [true]],
    ],
  );
  assert.equal(clawbrief('intents', 'test', 'door', '{side}').status, 2);
  assert.deepEqual(host.snapshot(), before);
  assert.deepEqual(host.sent, []);
});

test('doctor names a silent source, and an audience that names nobody', async (t) => {
  const host = await served(t, [], { settings: { circles: { family: ['telegram:1002'] } } });
  host.sources('share', 'door', 'family');
  const found = () => findingsLike(/the source door/).map(({ problem }) => problem);
  assert.deepEqual(found(), [false]);
  await post(host.door);
  assert.deepEqual(found(), []);
  host.reconfigured({ plugins: { entries: { 'intent-context': { config: { circles: null } } } } });
  assert.deepEqual(found(), [true]);
});

test('forget takes a person out of every audience, and removes the events that hold their id', async (t) => {
  const host = await served(t);
  host.sources('share', 'door', 'telegram:7001002', 'telegram:7001003');
  await post(host.door, { caller: 7001002, said: 'CANARY-GONE' });
  await post(host.door, { caller: 7001003 });
  const { sources, sourceEvents } = json('forget', 'telegram:7001002', '--yes');
  assert.deepEqual([sources, sourceEvents], [['door'], 1]);
  assert.doesNotMatch(JSON.stringify(host.snapshot()), /7001002|CANARY/);
  assert.deepEqual(json('sources', 'list').sources[0].audience, ['telegram:7001003']);
  assert.deepEqual(host.fields(), { caller: [7001003] });
});
