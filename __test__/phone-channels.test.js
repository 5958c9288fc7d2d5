// What differs on WhatsApp, Signal and iMessage. gateway/channels/ runs their real plugins.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { shared } from '../handler.js';
import { clawbrief, findingsLike, json } from './support/command.js';
import { until } from './support/wait.js';
import {
  canaries,
  cases,
  merge,
  notOnWindows,
  profiles,
  scratch,
  snapshot,
  world,
  write,
  writeScript,
} from './support/world.js';

const ANN = '+12025550101';
const BOB = '+12025550102';
const text = 'Where is the kayak?';
const filesOn = (channel) => ({
  'memory/.clawvault.json': '{}',
  'memory/kayak.md': 'The kayak is in the shed. CANARY-NOTE',
  'memory/contacts/ann.md': `---\nid: "${channel}:${ANN}"\n---\nAnn\n## Private\nCANARY-ANN`,
});
const owned = (...ownerAllowFrom) => ({ commands: { ownerAllowFrom } });
const ownerFindings = () => json('doctor').findings.filter(({ check }) => check === 'owner');
const seen = async (host, who) => canaries((await host.turn({ ...who, text })).told);

test('case: both spellings of a Brazilian mobile find one profile', async (t) => {
  const folder = path.join(cases, 'phone-spellings');
  const read = (name) => fs.readFileSync(path.join(folder, name), 'utf8');
  const host = await world(t, {
    files: { 'memory/contacts/bia.md': read('memory/contacts/bia.md') },
  });
  for (const { say, who, has = [], lacks = [] } of JSON.parse(read('case.json'))) {
    const { told } = await host.turn({ ...who, text: say });
    for (const word of has) assert.ok(told.includes(word), who.from);
    for (const word of lacks) assert.ok(!told.includes(word), who.from);
  }
});

test('either spelling is one owner, one file name and one member, and is forgotten', async (t) => {
  const [written, arriving] = ['+525555550101', '+5215555550101'];
  const roster = `---\nid: "whatsapp:1@g.us"\nmembers: ["${written}"]\n---\n`;
  const host = await world(t, {
    config: merge(owned(`whatsapp:${written}`), profiles({ createOnMiss: true })),
    files: {
      ...filesOn('whatsapp'),
      [`memory/contacts/whatsapp-${written}.md`]: 'CANARY-PAZ',
      'memory/groups/hall.md': roster,
    },
  });
  const paz = { channel: 'whatsapp', from: arriving };
  assert.deepEqual(await seen(host, paz), ['NOTE', 'PAZ']);
  await host.turn({ ...paz, room: '1@g.us' });
  assert.equal(host.read('memory/groups/hall.md'), roster);
  assert.deepEqual(host.list('memory/contacts'), ['ann.md', `whatsapp-${written}.md`]);
  await host.stop();
  const records = () => String(snapshot(path.join(host.state, 'clawbrief/continuity')));
  assert.ok(records().includes(text));
  assert.equal(clawbrief('forget', `whatsapp:${written}`, '--yes').status, 0);
  assert.ok(!records().includes(text));
});

test('a WhatsApp speaker joins the roster without message:received', async (t) => {
  const host = await world(t, {
    config: profiles({ createOnMiss: true }),
    files: { 'memory/groups/hall.md': '---\nid: "whatsapp:1@g.us"\nmembers: []\n---\n' },
  });
  const joined = (id) => until(() => host.read('memory/groups/hall.md').includes(id), id);
  const context = host.context({ channel: 'whatsapp', room: '1@g.us', from: BOB });
  const ctx = { Provider: 'whatsapp', SenderId: ANN, SenderName: 'Ann Lee' };
  await host.emit('reply_dispatch', { sessionKey: context.sessionKey, ctx }, {});
  await joined(ANN);
  assert.match(host.read(`memory/contacts/whatsapp-${ANN}.md`), /Ann Lee/);
  await host.emit('agent_end', { messages: [] }, context);
  await joined(BOB);
});

for (const [selfChatMode, linked, isOwner] of [
  [undefined, undefined, false],
  [true, ANN, false],
  [true, BOB, true],
  [false, ANN, true],
]) {
  const name = `with selfChatMode ${selfChatMode} and the linked number ${linked}`;
  test(`the sole entry of WhatsApp's allowFrom, ${name}`, async (t) => {
    const whatsapp = { dmPolicy: 'allowlist', allowFrom: [BOB], selfChatMode };
    const me = linked && { id: `${linked.slice(1)}:3@s.whatsapp.net` };
    const credentials = { '../credentials/whatsapp/default/creds.json': JSON.stringify({ me }) };
    const files = { ...filesOn('whatsapp'), ...credentials };
    const host = await world(t, { config: { channels: { whatsapp } }, files });
    const bob = { channel: 'whatsapp', from: BOB };
    assert.equal((await host.dispatch(bob)) === undefined, isOwner, 'both would share main');
    assert.deepEqual(await seen(host, bob), isOwner ? ['NOTE'] : []);
    const run = await host.begin(bob);
    const bootstrapFiles = [{ name: 'MEMORY.md', path: host.at('MEMORY.md') }];
    assert.equal((await host.bootstrap(run, { bootstrapFiles })).length, Number(isOwner));
    const ruling = await host.beforeTool(run, 'read', { path: 'memory/kayak.md' });
    assert.equal(ruling?.block === true, !isOwner);
    assert.equal(findingsLike(/is alone in allowFrom/).length, Number(!isOwner));
  });
}

test('doctor names each owner that can match nobody', async (t) => {
  const fine = [`imessage:${ANN}`, 'imessage:Ann@example.com', 'whatsapp:12025550101', ANN];
  const faults = {
    'imessage:chat_id:5': true,
    'imessage:Ann': true,
    'imessage:sms:+12025550101': true,
    'imessage:07700 900123': true,
    'imessage:(202) 555-0101': false,
    'signal:u:ann.01': true,
    'signal:uuid:ann': true,
    'whatsapp:1@g.us': true,
    'imesage:+12025550101': false,
    '@ann': true,
    '*': true,
  };
  const channels = { imessage: {}, signal: {}, whatsapp: {} };
  await world(t, { config: { channels, ...owned(...fine, ...Object.keys(faults)) } });
  const found = ownerFindings().map(({ message, problem, fix }) => {
    assert.match(fix, /send \/brief .* commands\.ownerAllowFrom/);
    return [/the owner '(.*?)'/.exec(message)[1], problem];
  });
  assert.deepEqual(Object.fromEntries(found), faults);
});

test("an iMessage owner's number needs no plus, as in the host's allow list", async (t) => {
  const config = { channels: { imessage: { allowFrom: ['1 (202) 555-0101'] } } };
  const host = await world(t, { config, files: filesOn('imessage') });
  assert.deepEqual(await seen(host, { channel: 'imessage', from: ANN }), ['ANN', 'NOTE']);
});

test("doctor doubts an owner's id until a message has come under it", async (t) => {
  const uuid = 'uuid:0a000000-0000-4000-8000-000000000001';
  const channels = { signal: {}, imessage: {} };
  const config = { channels, ...owned(`signal:${uuid}`, `imessage:${ANN}`) };
  const host = await world(t, { config });
  await host.received({ channel: 'signal', from: ANN });
  await host.received({ channel: 'imessage', from: 'ann@example.com' });
  const [onSignal, onIMessage] = ownerFindings();
  assert.ok(onSignal.problem && onSignal.message.includes(uuid));
  assert.ok(!onIMessage.problem && onIMessage.message.includes('imessage:ann@example.com'));
  await host.received({ channel: 'signal', from: uuid });
  await host.received({ channel: 'imessage', from: ANN });
  assert.deepEqual(ownerFindings(), []);
});

const direct = (from, chat) => ({
  channel: 'imessage',
  from,
  chat: String(chat),
  key: `agent:main:imessage:direct:${from}`,
});

/** A household whose `imsg` runs `script`, and counts its starts. */
async function withImsg(t, script, options) {
  const folder = scratch(t);
  const cliPath = path.join(folder, 'imsg');
  writeScript(cliPath, `echo >> '${folder}/starts'`, 'read request', script);
  const config = {
    ...owned(`imessage:${ANN}`),
    session: { dmScope: 'per-channel-peer' },
    channels: { imessage: { cliPath } },
  };
  const host = await world(t, { config, files: filesOn('imessage'), ...options });
  return Object.assign(host, {
    starts: () => fs.readFileSync(path.join(folder, 'starts'), 'utf8').length,
    record: path.join(host.state, 'clawbrief/chats/learned.json'),
  });
}

const listing = (...chats) =>
  `echo Welcome; echo '${JSON.stringify({ id: 1, result: { chats } })}'`;
const needsShell = notOnWindows('runs a shell script');

test('a chat that imsg lists as a group is one from its first message', needsShell, async (t) => {
  const groups = [
    { id: 2, participants: [ANN, BOB], is_group: false },
    { id: 3, guid: 'iMessage;+;chat3' },
    { id: 4, is_group: true },
  ];
  const host = await withImsg(t, listing({ id: 1, participants: [ANN] }, ...groups));
  for (const { id } of groups) {
    assert.match(await host.dispatch(direct(ANN, id)), /can't answer you here yet/);
    const { told } = await host.turn({ ...direct(ANN, id), text });
    assert.deepEqual([canaries(told), told.includes('Ann')], [[], true]);
    assert.equal(await host.dispatch(direct(ANN, 1)), undefined);
    assert.deepEqual(await seen(host, direct(ANN, 1)), ['ANN', 'NOTE']);
  }
  assert.equal(host.starts(), 4);
  assert.equal(findingsLike(/is a group that OpenClaw takes/).length, 3);
  host.reconfigured({ channels: { imessage: { groups: { 2: {}, 3: {} } } } });
  assert.equal(findingsLike(/is a group that OpenClaw takes/).length, 1);
});

test('a second sender makes a room, for the hooks alone too', needsShell, async (t) => {
  const host = await withImsg(t, listing(), { routes: ['hooks'] });
  assert.deepEqual(await seen(host, direct(ANN, 7)), ['ANN', 'NOTE']);
  await host.received(direct(BOB, 7));
  assert.deepEqual(await seen(host, direct(ANN, 7)), []);
  const { version, record } = JSON.parse(fs.readFileSync(host.record, 'utf8'));
  assert.deepEqual(
    [version, record.chats],
    [1, [{ account: 'default', chat: '7', soleSender: null }]],
  );
});

test('a gateway client that delivers to a chat is no second sender', needsShell, async (t) => {
  const host = await withImsg(t, listing());
  const ann = direct(ANN, 6);
  await host.dispatch(ann);
  await host.dispatch({ ...ann, from: 'cli' });
  assert.equal(await host.dispatch(ann), undefined);
  assert.deepEqual(await seen(host, ann), ['ANN', 'NOTE']);
});

test('a chat gets nothing personal while imsg does not answer', needsShell, async (t) => {
  const host = await withImsg(t, 'exit 1');
  assert.equal(await host.dispatch(direct(ANN, 8)), undefined);
  assert.deepEqual(await seen(host, direct(ANN, 8)), []);
  assert.equal(host.logged(/cannot tell whether imessage:8 is a group.*imsg/).length, 1);
  assert.equal(host.starts(), 1);
});

test('nor while the record of groups is damaged, which is kept', needsShell, async (t) => {
  const host = await withImsg(t, listing());
  write(host.record, '{"version":1,"rec');
  assert.deepEqual(await seen(host, direct(ANN, 9)), []);
  assert.equal(fs.readFileSync(host.record, 'utf8'), '{"version":1,"rec');
  assert.match(findingsLike(/learned\.json/)[0].fix, /^mv /);
  fs.rmSync(host.record);
  assert.deepEqual(await seen(host, direct(ANN, 9)), ['ANN', 'NOTE']);
});

test("a linked administrator's run is stopped if the host takes its word back", async (t) => {
  const config = { ...owned('telegram:1'), session: { dmScope: 'per-channel-peer' } };
  const host = await world(t, { config, files: filesOn('telegram') });
  const cass = { from: '3', key: 'agent:main:telegram:direct:3' };
  const facts = { config: JSON.stringify(host.config), channel: 'telegram', senderId: '3' };
  shared.engine.noteStanding({ ...facts, senderIsOwner: true });
  assert.deepEqual(await seen(host, cass), ['NOTE']);
  assert.deepEqual(await seen(host, { ...cass, trigger: 'heartbeat' }), []);
  assert.deepEqual(await seen(host, { from: '3', room: '-5' }), []);
  assert.equal(await host.gate(await host.begin(cass), { senderIsOwner: true }), undefined);
  assert.match(await host.gate(await host.begin(cass), { senderIsOwner: false }), /rights/);
  assert.deepEqual(await seen(host, cass), []);
});
