// What the host hands over on other channels than Telegram, and with its config as it has loaded it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { canaries, profiles, world } from './support/world.js';

const creating = profiles({ createOnMiss: true });
const vault = { 'memory/.clawvault.json': '{}', 'memory/kayak.md': 'The kayak is in the shed. CANARY-NOTE' };
const text = 'Where is the kayak?';

test('a command finds the profile of a sender whom the host has respelled', async (t) => {
  let command;
  const host = await world(t, { withCases: true, config: creating, api: { registerCommand: (given) => (command = given) } });
  const contacts = host.list('memory/contacts');
  for (const [channel, senderId, from, expected] of [
    ['whatsapp', '12025550106', '+12025550106', 'bram.md'],
    ['googlechat', '100000000000000000001', 'googlechat:users/100000000000000000001', 'odile.md'],
    ['signal', '+00000000000040008000000000000001', 'signal:00000000-0000-4000-8000-000000000001', 'odile.md'],
    ['slack', 'u0odile001', 'slack:U0ODILE001', 'odile.md'],
  ]) {
    const { text: reply } = await command.handler({ channel, senderId, from, sessionKey: 'agent:main:main' });
    assert.ok(reply.endsWith(`Your profile is \`${expected}\`.`), reply);
    await host.reset({ channel, from: senderId });
  }
  assert.deepEqual(host.list('memory/contacts'), contacts);
});

test("a message reaches the default agent's workspace after the host has dropped its mark", async (t) => {
  const agents = { defaults: { authInheritance: { agentId: 'pax' } }, entries: { pax: {}, scout: {} } };
  const host = await world(t, { config: { ...creating, agents }, routes: ['plugin'] });
  await host.received({ agent: 'pax', from: '7' });
  assert.deepEqual(host.list('memory/contacts'), ['telegram-7.md']);
});

test('a gateway client gets no notes where it may be a guest', async (t) => {
  for (const [scope, expected] of [['operator.admin', ['NOTE']], ['operator.write', []]]) {
    await t.test(scope, async (inner) => {
      const host = await world(inner, { files: vault, config: { gateway: { roles: { definitions: { team: { scopes: [scope] } } } } } });
      assert.deepEqual(canaries((await host.turn({ channel: 'webchat', text })).told), expected);
      assert.equal(host.logged(/gateway\.roles/).length > 0, expected.length === 0);
    });
  }
});
