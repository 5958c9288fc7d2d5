// Matrix, where every chat is a room whose id keeps its case.
import assert from 'node:assert/strict';
import { told } from '../../rig.js';
import { QUESTION, assertRoom, notifiedChats } from '../checks.js';
import { mockMatrix } from './mock-matrix.js';

const owner = { id: '@ann:matrix.test', chatId: '!AnnDirect:matrix.test' };
const bob = { id: '@bob:matrix.test', chatId: '!BobDirect:matrix.test' };
const room = { id: '!TheHall:matrix.test', chatId: '!TheHall:matrix.test' };

const ROOMS = {
  [owner.chatId]: { members: [owner.id] },
  [bob.chatId]: { members: [bob.id] },
  [room.chatId]: { name: 'Hall', members: [owner.id, bob.id] },
};

export async function connect(gw, t) {
  const matrix = await mockMatrix(t, ROOMS, gw.sent);
  const account = {
    homeserver: matrix.url,
    accessToken: 'mock-token',
    network: { dangerouslyAllowPrivateNetwork: true },
    dm: { policy: 'open', allowFrom: ['*'] },
    groupPolicy: 'open',
    groupAllowFrom: ['*'],
    groups: { '*': { requireMention: false } },
  };
  return {
    channel: 'matrix',
    plugin: '@openclaw/matrix',
    config: { channels: { matrix: account } },
    owner,
    bob,
    room,
    isConnected: matrix.isConnected,
    dm: (person, text) => matrix.write(person, person, text),
    say: matrix.write,
    join: matrix.join,
  };
}

export async function more(t, gw, { dm, say, join }) {
  async function threadIn(chat, person) {
    let threadId;
    await gw.turn(() => (threadId = say(chat, person, 'Shall we plan the trip?')));
    return { ...chat, threadId };
  }

  await t.test('a thread belongs to its room', async () => {
    const thread = await threadIn(room, bob);
    await assertRoom(gw, () => say(thread, owner, QUESTION), ['ANN', 'HALL', 'FERRY']);
  });

  // The host spells such a thread's key in two cases, as the message comes and as it runs.
  await t.test("a direct chat's thread gets its recap", async () => {
    const thread = await threadIn(bob, bob);
    for (const text of ['We leave on Friday', '/new']) await gw.turn(() => say(thread, bob, text));
    const request = await gw.turn(() => say(thread, bob, 'Hello'));
    assert.match(told(request), /section="recap"[^]*We leave on Friday/);
  });

  await t.test('a notification reaches a room', async () => {
    const where = { channel: 'matrix', target: room.id };
    assert.deepEqual(await notifiedChats(gw, 'gong', where), [room.chatId]);
  });

  await t.test("the owner's direct chat is a room once somebody else has joined", async () => {
    join(owner.chatId, bob.id);
    await assertRoom(gw, () => dm(owner, QUESTION), ['ANN']);
  });
}
