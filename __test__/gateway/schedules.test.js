// "Every time", "if not by" and "after three days" on a real gateway with the host's defaults. The
// model makes each intent, and has no part in what follows.
import assert from 'node:assert/strict';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { intents, records, replace } from '../support/intents.js';
import { install, start, told, until } from './rig.js';

const OWNER = 1001;
const DAY_MS = 86_400_000;
/** Less than the minute after which the sender looks at the store anyway. */
const AT_ONCE_MS = 30_000;
let gw;
let folder;

/** A zone in which it is now `hour` o'clock. The names in `Etc` have the opposite sign. */
function zoneAt(hour) {
  const ahead = ((hour - new Date().getUTCHours() + 36) % 24) - 12;
  return `Etc/GMT${ahead > 0 ? '-' : '+'}${Math.abs(ahead)}`;
}
const ZONE = zoneAt(23);

before(async () => {
  gw = await start({
    config: { ...intents({}), agents: { defaults: { userTimezone: ZONE } } },
    setup(rig) {
      install(rig);
      folder = path.join(rig.stateDir, 'intents');
    },
  });
});
after(() => gw?.stop());

const record = (id) => records(folder).find((found) => found.id === id);
const texts = (pattern) =>
  gw.sent
    .filter(({ chatId, text }) => chatId === String(OWNER) && pattern.test(text))
    .map(({ text }) => text);

/** The owner says `words`, and the model makes an intent with `args()`. Returns its id. */
async function ask(words, args) {
  const step = () => ({ tool: 'tool_call', args: { id: 'intent_create', args: args() } });
  gw.script.push(step, { text: 'I will.' });
  const made = records(folder).length;
  await gw.turn(() => gw.dm(OWNER, words));
  return records(folder)[made].id;
}

/** The ids of the intents that the event fires. */
async function report(type, data) {
  const { body } = await gw.invoke('log_activity', { text: type, agent: 'house', type, data });
  return body.result.details.triggered;
}

const washing = (name, inMs) => () => ({
  trigger_type: 'washer',
  description: 'The washing should be done',
  trigger_data: { name, state: 'done' },
  action_message_template: `The ${name} washing is not done`,
  if_not_by: new Date(Date.now() + inMs).toLocaleTimeString('en-GB', { timeZone: ZONE }),
});

test('"every time the door opens after ten" sends each time, and only in those hours', async () => {
  const door = (between) => () => ({
    trigger_type: 'door',
    description: `The door, ${between}`,
    trigger_data: { state: 'open' },
    action_message_template: 'The {{name}} door opened',
    repeat: true,
    between,
  });
  const id = await ask('tell me every time the door opens after ten', door('22:00-06:00'));
  await ask('and during office hours', door('09:00-17:00'));
  const requests = gw.modelRequests.length;
  for (const [count, name] of ['front', 'back', 'front'].entries()) {
    assert.deepEqual(await report('door', { name, state: 'closed' }), []);
    assert.deepEqual(await report('door', { name, state: 'open' }), [id]);
    await until(() => texts(/door opened/).length > count, 'the message', AT_ONCE_MS);
  }
  assert.deepEqual(
    texts(/door opened/),
    ['front', 'back', 'front'].map((name) => `The ${name} door opened`),
  );
  assert.equal(gw.modelRequests.length, requests);
});

test('"if the washing is not done by six" sends only if it is not', async () => {
  const done = await ask('tell me if the washing is not done by six', washing('white', 600_000));
  assert.deepEqual(await report('washer', { name: 'white', state: 'done' }), []);
  assert.equal(record(done).status, 'completed');
  const missed = await ask('and the dark one', washing('dark', 8000));
  const requests = gw.modelRequests.length;
  await report('washer', { name: 'dark', state: 'running' });
  await until(() => record(missed).status === 'completed', 'the deadline', AT_ONCE_MS);
  assert.deepEqual(texts(/washing/), ['The dark washing is not done']);
  assert.equal(gw.modelRequests.length, requests);
});

test('after a crash and three days, the deadline is sent late, the parcel is reported, and an expiry is told once', async () => {
  const parcel = await ask('tell me when the parcel comes', () => ({
    trigger_type: 'parcel',
    description: 'The parcel has come',
  }));
  await ask('tell me if the plumber rings by tomorrow', () => ({
    trigger_type: 'call',
    description: 'CANARY-PLUMBER',
    expires_at: new Date(Date.now() + DAY_MS).toISOString(),
  }));
  const late = await ask('and the wool', washing('wool', 600_000));
  await gw.kill();
  // Three days pass, as far as the store can tell.
  const earlier = (time) => new Date(Date.parse(time) - 3 * DAY_MS).toISOString();
  const aged = JSON.stringify(records(folder)).replace(/\d{4}-[\d-]+T[\d:.]+Z/g, earlier);
  replace(folder, 'pending.json', aged);
  const requests = gw.modelRequests.length;
  await gw.boot();
  await until(() => record(late).status === 'completed', 'the late deadline', AT_ONCE_MS);
  assert.match(texts(/wool/).join(), /^The wool washing is not done\n\(This is late: [^\n]*\)$/);
  assert.deepEqual(await report('parcel', {}), [parcel]);
  await until(() => texts(/The parcel has come/).length === 1, 'the parcel', AT_ONCE_MS);
  assert.deepEqual([texts(/door opened/).length, gw.modelRequests.length], [3, requests]);

  const notices = async () =>
    told(await gw.turn(() => gw.dm(OWNER, 'hello'))).match(/^EXPIRED.*\n.*/gm);
  assert.match((await notices()).join(), /CANARY-PLUMBER/);
  const isTold = ({ expiry_told: wasTold }) => wasTold;
  await until(() => [...records(folder), ...records(folder, 'archive.json')].some(isTold));
  assert.equal(await notices(), null);
});
