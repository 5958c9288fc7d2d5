// Intents and messages between the people of a household, on a gateway with the host's defaults and
// no `agents` setting. Ann owns it, Bob is her partner, and Cass cleans.
import assert from 'node:assert/strict';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { tracesIn, unregistered } from '../support/forgetting.js';
import { records } from '../support/intents.js';
import { post } from '../support/sources.js';
import { canaries, merge } from '../support/world.js';
import { BOB, CASS, OWNER, ROOM, SEPARATE } from './household.js';
import { play, settings, startHousehold, viaCatalog } from './household.js';
import { told, until } from './rig.js';
import { sources } from './senders.js';

const SAM = 1004;
let gw;
let doorbell;

before(async () => {
  const family = [OWNER, BOB, SAM, ROOM].map((id) => `telegram:${id}`);
  const circles = { family, help: [`telegram:${CASS}`] };
  gw = await startHousehold(merge(SEPARATE, settings({ circles })), (rig) => {
    const profile = (name, id, more = '') =>
      rig.write(
        `workspace/memory/contacts/${name.toLowerCase()}.md`,
        `---\nid: telegram:${id}\nname: ${name}\n${more}---\n`,
      );
    profile('Sam', SAM);
    profile('Bob', BOB, 'relationship: partner\n');
  });
  doorbell = await sources(gw, 'add', 'doorbell', '--audience', 'help');
  await sources(gw, 'add', 'safe');
});
after(() => gw?.stop());

const asking = (who, words, ...calls) => play(gw, () => gw.dm(who, words), calls);
const inRoom = (who, words, ...calls) => play(gw, () => gw.group(ROOM, who, words), calls);
const create = (args) => viaCatalog('intent_create', { trigger_type: 'doorbell', ...args });
const messagesIn = ({ requests }) =>
  told(requests[0]).match(/<clawbrief section="messages">[^]*?<\/clawbrief>/g) ?? [];
const sentWith = (text) => until(() => gw.sent.find((it) => it.text.includes(text)), text);

test('"Remind Sam next time he talks to you" is told once, in his direct chat', async () => {
  const leave = viaCatalog('message_leave', { to: 'Sam', text: 'Feed the cat CANARY-CAT' });
  const left = await asking(OWNER, 'Remind Sam next time he talks to you', leave);
  assert.match(left.results[0], /waiting/);
  assert.deepEqual(messagesIn(await inRoom(SAM, 'Hello all')), []);
  const [block] = messagesIn(await asking(SAM, 'Hello'));
  assert.match(block, /From Ann, .*"Feed the cat CANARY-CAT"/);

  await gw.kill();
  await gw.boot();
  assert.deepEqual(messagesIn(await asking(SAM, 'Hello again')), []);
  const { results } = await asking(OWNER, 'Has Sam been told?', viaCatalog('intent_list'));
  assert.match(results[0], /Sam[^]*status\W+told/);
});

test('a message outlasts a run that fails after a tool from the catalog', async () => {
  await asking(OWNER, 'Tell Sam', viaCatalog('message_leave', { to: 'Sam', text: 'CANARY-KEY' }));
  const calls = [viaCatalog('intent_list'), { status: 503 }];
  const { requests } = await play(gw, () => gw.dm(SAM, 'Hello'), calls, 'Anything else?');
  assert.match(told(requests[2]), /CANARY-KEY/);
  assert.deepEqual(messagesIn(await asking(SAM, 'No')), []);
});

test('"tell my partner when the parcel comes" reaches him, and a room its own, without the model', async () => {
  const parcel = { description: 'A parcel', trigger_data: { event: 'parcel' } };
  const toPartner = create({
    ...parcel,
    target: 'my partner',
    action_message_template: 'Fetch the {{event}}',
  });
  const { results } = await asking(OWNER, 'Tell my partner when the parcel comes', toPartner);
  assert.match(results[0], /for\W+Bob/);
  const toRoom = create({ ...parcel, action_message_template: 'For all: a {{event}}' });
  await inRoom(OWNER, 'Tell us here too', toRoom);

  const requests = gw.modelRequests.length;
  assert.equal((await post(doorbell, { event: 'parcel' })).triggered, 2);
  assert.equal((await sentWith('Fetch the parcel')).chatId, String(BOB));
  assert.equal((await sentWith('For all: a parcel')).chatId, String(ROOM));
  assert.equal(gw.modelRequests.length, requests);
});

test("the cleaner makes an intent, and sees nobody else's by any route", async () => {
  const task = { action_type: 'agent_task', trigger_data: { event: 'task' } };
  await asking(
    OWNER,
    'Watch the door and the safe',
    create({ description: 'CANARY-WAITING', trigger_data: { event: 'never' } }),
    create({ description: 'CANARY-TASK', ...task }),
    create({ description: 'CANARY-SAFE', trigger_type: 'safe' }),
    viaCatalog('log_activity', { text: 'CANARY-ACTIVITY' }),
  );
  await post(doorbell, { event: 'task' });
  const store = path.join(gw.stateDir, 'intents');
  const { id } = records(store).find((it) => it.description === 'CANARY-WAITING');

  const { requests, results } = await asking(
    CASS,
    'Tell me when my ride is here',
    create({ description: 'The ride HER-WORDS', trigger_data: { event: 'ride' }, repeat: true }),
    viaCatalog('intent_list'),
    viaCatalog('intent_list', { status: 'completed' }),
    viaCatalog('list_trigger_types'),
    viaCatalog('intent_update', { id, status: 'cancelled' }),
    create({ description: 'The safe', trigger_type: 'safe' }),
    create({ description: 'For Bob', target: 'Bob' }),
    { tool: 'read', args: { path: path.join(store, 'pending.json') } },
  );
  const [, list, completed, types, update, safe, bob] = results;
  assert.match(list, /HER-WORDS/);
  assert.doesNotMatch(completed, /parcel/);
  assert.match(types, /doorbell/);
  assert.doesNotMatch(types, /safe/);
  assert.match(update, /no intent has the id/);
  assert.match(safe, /not shared with this chat/);
  assert.match(bob, /Ann \(an owner\)/);
  assert.doesNotMatch(bob, /Sam|family|100\d/);
  const seen = canaries(JSON.stringify(requests.map(({ body }) => body)));
  assert.deepEqual([...new Set(seen)], ['CASS']);

  await post(doorbell, { event: 'ride' });
  assert.equal((await sentWith('The ride HER-WORDS')).chatId, String(CASS));
  const owners = await asking(OWNER, 'What is waiting?', viaCatalog('intent_list'));
  assert.match(told(owners.requests[0]), /ACTION NEEDED.*\n.*CANARY-TASK/);
  assert.doesNotMatch(told(owners.requests[0]), /HER-WORDS/);
  assert.match(owners.results[0], /HER-WORDS/);
});

test('after forget --yes, her words are only in the files that it names, and nothing is sent to her', async () => {
  await asking(
    CASS,
    'Please keep HER-WORDS',
    viaCatalog('profile_remember', { text: 'Likes HER-WORDS' }),
    viaCatalog('profile_remember', { text: 'Shares HER-WORDS', visibility: 'shared' }),
    viaCatalog('message_leave', { to: 'the owner', text: 'A note of HER-WORDS' }),
  );
  await inRoom(CASS, 'All hear HER-WORDS', viaCatalog('log_activity', { text: 'Did HER-WORDS' }));
  await gw.turn(() => gw.dm(CASS, '/new'));
  const ours = ['clawbrief', 'intents', 'workspace'].map((name) => path.join(gw.stateDir, name));
  const nothingKept = { movedTo: [], movedEarlier: [], vaultNotes: [] };
  assert.ok(tracesIn(ours, /HER-WORDS/, nothingKept).length >= 7);

  const { stdout, stderr } = await gw.cli('brief forget Cass --yes --json'.split(' '));
  const report = JSON.parse(stdout || assert.fail(stderr));
  assert.deepEqual([report.removed, report.errors], [true, []]);
  assert.equal((await post(doorbell, { event: 'ride' })).triggered, 0);
  await inRoom(OWNER, 'And now?');
  assert.deepEqual(tracesIn(ours, /HER-WORDS/, report), []);
  assert.deepEqual(unregistered(gw.stateDir, report), []);
});
