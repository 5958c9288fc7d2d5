// iMessage, as `imsg rpc` serves it: JSON-RPC on the program's input and output. The program here
// only joins those to a socket of this process.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import { canaries, writeScript } from '../../../support/world.js';
import { told, until } from '../../rig.js';
import { findingsOf } from '../doctor.js';

const owner = { id: '+12025550101', chatId: 1 };
const bob = { id: 'bob@example.com', chatId: 2 };
const room = { id: '3', chatId: 3 };
/** Groups whose messages say `is_group: false`. The list of chats has the first one's members. */
const LISTED = 4;
const UNLISTED = 5;

const CHATS = [
  ...[owner, bob].map(({ id, chatId }) => ({
    id: chatId,
    identifier: id,
    guid: `iMessage;-;${id}`,
    participants: [id],
    is_group: false,
  })),
  {
    id: room.chatId,
    identifier: 'chat3',
    guid: 'iMessage;+;chat3',
    participants: [owner.id, bob.id],
    is_group: true,
  },
  { id: LISTED, identifier: 'chat4', participants: [owner.id, bob.id], is_group: false },
  { id: UNLISTED, identifier: 'chat5', is_group: false },
];

function writeProgram(file, port) {
  const join = `process.stdin.pipe(net.connect(${port}, "127.0.0.1")).pipe(process.stdout)`;
  writeScript(
    file,
    '[ "$1 $2" = "rpc --json" ] || exit 0',
    `exec '${process.execPath}' -e '${join}'`,
  );
}

export async function connect(gw, t) {
  let watcher;
  let rowId = 0;
  const write = (socket, message) =>
    socket.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const methods = {
    'chats.list': () => ({ chats: CHATS }),
    'watch.subscribe'(_params, socket) {
      watcher = socket.on('close', () => watcher === socket && (watcher = undefined));
      return { subscription: 1 };
    },
    send({ chat_id, to, text }) {
      const chatId = chat_id ?? CHATS.find(({ identifier }) => identifier === to)?.id;
      gw.sent.push({ at: Date.now(), chatId, text });
      return { ok: true, id: ++rowId, guid: `sent-${rowId}` };
    },
  };
  const server = net.createServer((socket) => {
    const lines = readline.createInterface({ input: socket });
    // A caller kills the program when it has its answer.
    lines.on('error', () => {});
    lines.on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      write(socket, { id, result: methods[method]?.(params, socket) ?? { ok: true } });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const cliPath = path.join(gw.home, 'imsg-mock');
  writeProgram(cliPath, server.address().port);

  const say = ({ chatId }, person, text) => {
    const chat = CHATS.find(({ id }) => id === chatId);
    const message = {
      id: ++rowId,
      guid: `received-${rowId}`,
      sender: person.id,
      is_from_me: false,
      text,
      created_at: new Date().toISOString(),
      chat_id: chatId,
      chat_identifier: chat.identifier,
      chat_guid: chat.guid,
      participants: chat.participants,
      is_group: chat.is_group,
    };
    write(watcher, { method: 'message', params: { subscription: 1, message } });
  };
  const imessage = {
    cliPath,
    dmPolicy: 'open',
    allowFrom: ['*'],
    groupPolicy: 'open',
    groups: { '*': { requireMention: false } },
  };
  return {
    channel: 'imessage',
    plugin: '@openclaw/imessage',
    // The owner is written as the host's own allow list takes her, without the plus.
    config: { channels: { imessage }, commands: { ownerAllowFrom: ['imessage:12025550101'] } },
    owner,
    bob,
    room,
    isConnected: () => Boolean(watcher),
    dm: (person, text) => say(person, person, text),
    say,
  };
}

export async function more(t, gw, { dm, say }) {
  const question = 'Where is the key of the safe?';
  /** The model is not asked, because the session holds the writer's direct chat. */
  async function assertTurnedAway(chatId, person) {
    const requests = gw.modelRequests.length;
    const sent = gw.sent.length;
    await gw.turn(() => say({ chatId }, person, question));
    const answer = await until(
      () => gw.sent.slice(sent).find((message) => message.chatId === chatId),
      'the answer in the group',
    );
    assert.match(answer.text, /can't answer you here yet/);
    assert.equal(gw.modelRequests.length, requests);
  }

  await t.test('a group that arrives as a direct chat is known at its first message', async () => {
    await assertTurnedAway(LISTED, owner);
    const isNotice = ({ text }) => text.includes('channels.imessage.groups');
    const notice = await until(() => gw.sent.find(isNotice), 'the notice');
    assert.equal(notice.chatId, owner.chatId);
    assert.ok((await gw.seen(() => dm(owner, question))).includes('ANN'));
  });

  await t.test('where imsg does not show it, a second sender does, past a restart', async () => {
    assert.deepEqual(await gw.seen(() => say({ chatId: UNLISTED }, bob, question)), ['BOB']);
    await assertTurnedAway(UNLISTED, owner);
    await gw.shutdown();
    await gw.boot();
    await assertTurnedAway(UNLISTED, bob);
  });

  await t.test("after doctor's fix it is a room with a conversation of its own", async () => {
    const unlisted = () =>
      findingsOf(gw, 'transcripts').flatMap(({ fix }) => /^add "(\d+)"/.exec(fix)?.[1] ?? []);
    assert.deepEqual(unlisted(), ['4', '5']);
    await gw.reloading(() =>
      gw.configure({ channels: { imessage: { groups: { 4: {}, 5: {} } } } }),
    );
    await until(() => gw.isConnected(), 'the channel');
    const request = await gw.turn(() => say({ chatId: LISTED }, owner, question));
    assert.deepEqual(canaries(JSON.stringify(request.body)), []);
    assert.match(told(request), /Ann keeps a kayak/);
    assert.deepEqual(unlisted(), []);
  });
}
