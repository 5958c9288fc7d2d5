// What the host hands over on other channels than Telegram, and with its config as it has loaded
// it.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { intents, records, store, task } from './support/intents.js';
import { canaries, profiles, world } from './support/world.js';

const creating = profiles({ createOnMiss: true });
const vault = {
  'memory/.clawvault.json': '{}',
  'memory/kayak.md': 'The kayak is in the shed. CANARY-NOTE',
};
const text = 'Where is the kayak?';

test('a command finds the profile of a sender whom the host has respelled', async (t) => {
  let command;
  const host = await world(t, {
    withCases: true,
    config: creating,
    api: { registerCommand: (given) => (command = given) },
  });
  const contacts = host.list('memory/contacts');
  for (const [channel, senderId, from, expected] of [
    ['whatsapp', '12025550106', '+12025550106', 'bram.md'],
    ['googlechat', '100000000000000000001', 'googlechat:users/100000000000000000001', 'odile.md'],
    [
      'signal',
      '+00000000000040008000000000000001',
      'signal:00000000-0000-4000-8000-000000000001',
      'odile.md',
    ],
    ['slack', 'u0odile001', 'slack:U0ODILE001', 'odile.md'],
  ]) {
    const { text: reply } = await command.handler({
      channel,
      senderId,
      from,
      sessionKey: 'agent:main:main',
    });
    assert.ok(reply.endsWith(`Your profile is \`${expected}\`.`), reply);
    await host.reset({ channel, from: senderId });
  }
  assert.deepEqual(host.list('memory/contacts'), contacts);
});

test("a message reaches the default agent's workspace after the host has dropped its mark", async (t) => {
  const agents = {
    defaults: { authInheritance: { agentId: 'pax' } },
    entries: { pax: {}, scout: {} },
  };
  const host = await world(t, { config: { ...creating, agents }, routes: ['plugin'] });
  await host.received({ agent: 'pax', from: '7' });
  assert.deepEqual(host.list('memory/contacts'), ['telegram-7.md']);
});

test('a gateway client gets no notes where it may be a guest', async (t) => {
  for (const [scope, expected] of [
    ['operator.admin', ['NOTE']],
    ['operator.write', []],
  ]) {
    await t.test(scope, async (inner) => {
      const host = await world(inner, {
        files: vault,
        config: { gateway: { roles: { definitions: { team: { scopes: [scope] } } } } },
      });
      assert.deepEqual(canaries((await host.turn({ channel: 'webchat', text })).told), expected);
      assert.equal(host.logged(/gateway\.roles/).length > 0, expected.length === 0);
    });
  }
});

test("a guest's /tools/invoke gets no intents, whatever session it names", async (t) => {
  const host = await store(t, {
    settings: {
      agents: { main: { actorFor: ['main'], audiences: ['telegram:7', 'telegram:-5'] } },
    },
    files: { 'pending.json': [task('chore')] },
    config: { gateway: { roles: { definitions: { team: { scopes: ['operator.write'] } } } } },
  });
  for (const key of ['main', 'telegram:direct:1001', 'telegram:direct:7', 'telegram:group:-5']) {
    const list = (senderIsOwner) =>
      host.tools
        .get('intent_list')({
          agentId: 'main',
          sessionKey: `agent:main:${key}`,
          senderIsOwner,
          conversationReadOrigin: 'direct-operator',
        })
        .execute('call', {});
    await assert.rejects(list(false), /may be a guest/, key);
    assert.equal((await list(true)).details.intents.length, 1, key);
  }
});

test("another plugin's calls on main open the household", async (t) => {
  const channels = { telegram: { botToken: 'x', dmPolicy: 'allowlist', allowFrom: ['1001'] } };
  for (const [sessionScope, expected] of [
    ['per-phone', ['NOTE']],
    ['main', []],
  ]) {
    await t.test(sessionScope, async (inner) => {
      const host = await world(inner, {
        files: vault,
        config: {
          channels,
          plugins: { entries: { 'voice-call': { enabled: true, config: { sessionScope } } } },
        },
      });
      assert.deepEqual(canaries(await host.prompt({ text })), expected);
    });
  }
});

test("an intent notifies its maker's chat by an address that the channel takes", async (t) => {
  const host = await world(t, { config: intents({ agents: { main: { audiences: 'all' } } }) });
  for (const [channel, from, room, to, target] of [
    ['line', 'U4af4', 'c0a', 'line:group:C0a', 'C0a'],
    ['imessage', '+12025550101', '5', 'chat_id:5', 'chat_id:5'],
    ['imessage', '+12025550101', undefined, 'chat_id:4', '+12025550101'],
    [
      'msteams',
      'ab08',
      '19:ab@thread.v2',
      'conversation:19:aB@thread.v2',
      'conversation:19:aB@thread.v2',
    ],
    ['msteams', 'ab08', undefined, 'conversation:a:1Xy', 'user:ab08'],
    ['googlechat', 'users/7', 'spaces/aaa', 'googlechat:spaces/aAa', 'spaces/aAa'],
    ['signal', '+12025550101', 'aB/c=', undefined, 'group:aB/c='],
    ['irc', 'bram!~b@example.net', undefined, 'irc:bram', 'bram'],
  ]) {
    const who = { channel, from, room, context: { deliveryContext: { channel, to } } };
    const { id } = await host.tool(
      'intent_create',
      { trigger_type: 'door', description: 'A caller' },
      who,
    );
    assert.equal(
      records(path.join(host.state, 'intents')).find((record) => record.id === id).action.target,
      target,
    );
  }
});
