// Slack, whose ids are in capitals while its session keys are not.
import assert from 'node:assert/strict';
import { QUESTION, assertRoom, canariesIn, readOfProfile } from '../checks.js';
import { mockSlack } from './mock-slack.js';

const owner = { id: 'U0ANN00001', chatId: 'D0ANN00001' };
const bob = { id: 'U0BOB00001', chatId: 'D0BOB00001' };
const roomWith = (id) => ({ id, chatId: id });
const room = roomWith('C0HALL0001');
const thread = { ...room, threadTs: '1700000000.000100' };
const groupDirect = roomWith('C0MPIM0001');

const CHATS = [
  ...[owner, bob].map(({ id, chatId }) => ({ id: chatId, is_im: true, user: id })),
  { id: room.id, is_channel: true, name: 'hall' },
  { id: groupDirect.id, is_mpim: true, name: 'mpdm-ann--bob--rig-1' },
];

export async function connect(gw, t) {
  const slack = await mockSlack(t, CHATS, gw.sent);
  gw.env.SLACK_API_URL = slack.url;
  const account = {
    botToken: 'xoxb-mock',
    appToken: 'xapp-1-A0RIG00001-mock',
    slashCommand: { enabled: true },
    dmPolicy: 'open',
    allowFrom: ['*'],
    dm: { groupEnabled: true },
    groupPolicy: 'open',
    channels: { '*': { requireMention: false } },
  };
  return {
    channel: 'slack',
    plugin: '@openclaw/slack',
    config: { channels: { slack: account } },
    owner,
    bob,
    room,
    isConnected: slack.isConnected,
    dm: (person, text) => slack.write(person, person, text),
    say: slack.write,
    // Slack keeps a message that starts with a slash to itself, unless the app has that command.
    command: (person, text, chat = person) => slack.command(chat, person, '/openclaw', text),
  };
}

export async function more(t, gw, { dm, say, command }) {
  await t.test('a thread belongs to its room', () =>
    assertRoom(gw, () => say(thread, owner, QUESTION), ['ANN', 'HALL', 'FERRY']),
  );

  await t.test('a group DM is a room', () =>
    assertRoom(gw, () => say(groupDirect, owner, QUESTION), ['ANN']),
  );

  await t.test('a thread in a direct chat belongs to that person', async () => {
    const request = await gw.turn(() => say({ ...bob, threadTs: thread.threadTs }, bob, QUESTION));
    assert.deepEqual(canariesIn(request), ['BOB']);
  });

  await t.test('/brief is answered after a space, with which Slack lets it through', async () => {
    await gw.turn(() => dm(bob, ' /brief'));
    assert.match(gw.sent.at(-1).text, /^You are `slack:U0BOB00001`/);
  });

  await t.test('a slash command in a room is a turn of that room', async () => {
    const send = () => command(owner, QUESTION, room);
    await assertRoom(gw, send, ['ANN', 'HALL', 'FERRY']);
    assert.match(await readOfProfile(gw, send), /^Not allowed/);
  });
}
