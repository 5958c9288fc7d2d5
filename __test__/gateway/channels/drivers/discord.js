// Discord, where a direct chat has an id of its own, and a command is picked from a menu.
import assert from 'node:assert/strict';
import { told } from '../../rig.js';
import { QUESTION, assertRoom } from '../checks.js';
import { BOT, GUILD, TYPE, mockDiscord } from './mock-discord.js';

const owner = { id: '100000000000000001', name: 'ann', chatId: '200000000000000001' };
const bob = { id: '100000000000000002', name: 'bob', chatId: '200000000000000002' };
const roomWith = (id) => ({ id, chatId: id });
const room = roomWith('300000000000000001');
const thread = roomWith('300000000000000002');
const groupDirect = roomWith('300000000000000003');

const CHANNELS = [
  ...[owner, bob].map(({ id, chatId }) => ({
    id: chatId,
    type: TYPE.direct,
    recipients: [{ id }],
  })),
  { id: room.id, type: TYPE.text, guild_id: GUILD.id, name: 'hall' },
  { id: thread.id, type: TYPE.thread, guild_id: GUILD.id, name: 'trip', parent_id: room.id },
  { id: groupDirect.id, type: TYPE.groupDirect, name: 'us', recipients: [owner, bob] },
];

export async function connect(gw, t) {
  const discord = await mockDiscord(t, CHANNELS, gw.sent);
  gw.env.DISCORD_API_URL = discord.url;
  const account = {
    token: `${Buffer.from(BOT.id).toString('base64url')}.mock.token`,
    dmPolicy: 'open',
    allowFrom: ['*'],
    dm: { groupEnabled: true },
    groupPolicy: 'open',
    guilds: { '*': { requireMention: false } },
  };
  const say = (chat, person, text) => discord.write(chat.chatId, person, text);
  return {
    channel: 'discord',
    plugin: '@openclaw/discord',
    config: { channels: { discord: account } },
    owner,
    bob,
    room,
    isConnected: discord.isConnected,
    dm: (person, text) => say(person, person, text),
    say,
    command: (person, text, chat = person) => discord.command(chat.chatId, person, text),
  };
}

export async function more(t, gw, { dm, say, command }) {
  await t.test('a thread is a room of its own', () =>
    assertRoom(gw, () => say(thread, owner, QUESTION), ['ANN']),
  );

  await t.test('a group DM is a room', () =>
    assertRoom(gw, () => say(groupDirect, owner, QUESTION), ['ANN']),
  );

  await t.test("a skill's slash command in a room is a turn of that room", () =>
    assertRoom(gw, () => command(owner, `/tides ${QUESTION}`, room), ['ANN', 'HALL', 'FERRY']),
  );

  await t.test('/brief in a room names it, and no file', async () => {
    await gw.turn(() => command(bob, '/brief', room));
    const expected = `You have a profile. This room is \`discord:${room.id}\`.`;
    assert.ok(gw.sent.at(-1).text.endsWith(expected), gw.sent.at(-1).text);
  });

  await t.test('/new from the menu is followed by a recap', async () => {
    await gw.turn(() => command(bob, '/new'));
    assert.match(told(await gw.turn(() => dm(bob, 'Hello'))), /section="recap"[^]*Read it/);
  });
}
