// Signal, as signal-cli's daemon serves it: JSON-RPC to send, and a stream of events to receive.
import assert from 'node:assert/strict';
import { canaries } from '../../../support/world.js';
import { reconfigure } from '../../household.js';
import { told, until } from '../../rig.js';
import { serve } from '../../serve.js';
import { findingsOf } from '../doctor.js';

const ACCOUNT = '+12025550100';
const GROUP = 'Qm9va0Ns/dWIrSW52ZW50ZWQ+R3JvdXBJZDAwMDAwMTc=';
const uuidOf = (n) => `0a000000-0000-4000-8000-00000000000${n}`;

const owner = {
  id: '+12025550101',
  chatId: '+12025550101',
  number: '+12025550101',
  uuid: uuidOf(1),
};
/** He hides his number, as Signal does by default. */
const bob = { id: `uuid:${uuidOf(2)}`, chatId: uuidOf(2), number: null, uuid: uuidOf(2) };

export async function connect(gw, t) {
  let events;
  let lastTimestamp = 0;
  // A message's time is its id.
  const nextTimestamp = () => (lastTimestamp = Math.max(Date.now(), lastTimestamp + 1));
  const server = await serve((req, res, { id, method, params }) => {
    if (req.url.startsWith('/api/v1/events')) {
      res.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
      events = res.on('close', () => events === res && (events = undefined));
      return;
    }
    if (method === 'send') {
      const chatId = params.groupId ?? params.recipient[0];
      gw.sent.push({ at: Date.now(), chatId, text: params.message });
    }
    const result = method === 'version' ? { version: '0.13.0' } : { timestamp: nextTimestamp() };
    res.writeHead(200, { 'content-type': 'application/json' });
    res.end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  });
  t.after(server.close);
  const receive = (person, message, more) => {
    const timestamp = nextTimestamp();
    const envelope = {
      sourceNumber: person.number,
      sourceUuid: person.uuid,
      timestamp,
      dataMessage: { timestamp, message, ...more },
    };
    events.write(`event: receive\ndata: ${JSON.stringify({ envelope, account: ACCOUNT })}\n\n`);
  };
  const signal = {
    account: ACCOUNT,
    transport: { kind: 'external-native', url: server.url },
    dmPolicy: 'open',
    allowFrom: ['*'],
    groupPolicy: 'open',
    groups: { '*': { requireMention: false } },
  };
  return {
    channel: 'signal',
    plugin: '@openclaw/signal',
    config: { channels: { signal } },
    owner,
    bob,
    room: { id: GROUP, chatId: GROUP },
    isConnected: () => Boolean(events),
    dm: (person, text) => receive(person, text),
    say: (room, person, text) => receive(person, text, { groupInfo: { groupId: room.id } }),
  };
}

export async function more(t, gw, { dm }) {
  const cass = { number: '+12025550103', uuid: uuidOf(3) };
  const seenBy = async (who) => canaries(told(await gw.turn(() => dm(who, 'Where is the key?'))));
  const nameOwner = (id) => reconfigure(gw, { commands: { ownerAllowFrom: [`signal:${id}`] } });

  await t.test('doctor names an owner who is listed by UUID and arrives by number', async () => {
    await nameOwner(cass.uuid);
    await until(gw.isConnected, 'the channel to start again');
    assert.deepEqual(await seenBy(cass), []);
    const [finding, ...others] = findingsOf(gw, 'owner');
    assert.deepEqual([finding.problem, others], [true, []]);
    assert.ok(finding.message.includes(cass.uuid), finding.message);
    assert.match(finding.fix, /send \/brief/);
    await gw.turn(() => dm(cass, '/brief'));
    assert.ok(gw.sent.at(-1).text.includes(`signal:${cass.number}`), gw.sent.at(-1).text);
  });

  await t.test('an owner whose number is hidden is known by their UUID', async () => {
    const hidden = { ...cass, number: null };
    assert.ok((await seenBy(hidden)).includes('MEMORY'));
    assert.deepEqual(findingsOf(gw, 'owner'), []);
  });
}
