// WhatsApp, on crabline's server for the Baileys client that the plugin uses.
import assert from 'node:assert/strict';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { canaries } from '../../../support/world.js';
import { play, profile, reconfigure } from '../../household.js';
import { told, until } from '../../rig.js';
import { findingsOf } from '../doctor.js';
import { startWhatsAppServer } from './whatsapp-server.js';

const BAILEYS = path.join(
  import.meta.dirname,
  '../node_modules/@openclaw/whatsapp/node_modules/baileys/lib/index.js',
);

const person = (number) => ({ id: `+${number}`, chatId: `${number}@s.whatsapp.net` });
const linked = person('12025550100');
const owner = person('12025550101');
const bob = person('12025550102');
const GROUP = '120363000000000016@g.us';

/** What linking a phone leaves behind, with new keys. */
async function link(gw) {
  const { BufferJSON, initAuthCreds } = await import(pathToFileURL(BAILEYS));
  const me = { id: linked.chatId.replace('@', ':1@'), name: 'Agent' };
  const creds = JSON.stringify({ ...initAuthCreds(), me, registered: true }, BufferJSON.replacer);
  gw.write('credentials/whatsapp/default/creds.json', creds);
}

export async function connect(gw, t) {
  const onEvent = ({ accepted, body }) => {
    const note = (chatId, text) => gw.sent.push({ at: Date.now(), chatId, text });
    if (accepted && body?.key) {
      // The server makes a person's LID from their number, and WhatsApp's code has three backticks.
      const chatId = body.key.remoteJid.replace('@lid', '@s.whatsapp.net');
      note(chatId, body.message.conversation.replaceAll('```', '`'));
    }
    // The server cannot decrypt what is sent to a group.
    if (body?.tag === 'message' && body.attrs.to === GROUP) note(GROUP, '');
  };
  // The server's Signal library prints each session that it closes.
  for (const level of ['info', 'warn']) t.mock.method(console, level, () => {});
  const recorderPath = path.join(gw.home, 'whatsapp.jsonl');
  const server = await startWhatsAppServer({ selfJid: linked.chatId, recorderPath, onEvent });
  t.after(() => server.close());
  const { endpoints, adminToken } = server.manifest;
  gw.env.OPENCLAW_WHATSAPP_WEB_SOCKET_URL = endpoints.baileysWebSocketUrl;
  await link(gw);

  const say = async (chat, sender, text) => {
    const answer = await fetch(endpoints.adminInboundUrl, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-crabline-admin-token': adminToken },
      body: JSON.stringify({ chatJid: chat.chatId, senderJid: sender.chatId, text }),
    });
    assert.ok(answer.ok, await answer.text());
  };
  const whatsapp = {
    dmPolicy: 'open',
    allowFrom: ['*'],
    groupPolicy: 'open',
    groups: { '*': { requireMention: false } },
  };
  return {
    channel: 'whatsapp',
    plugin: '@openclaw/whatsapp',
    config: { channels: { whatsapp } },
    owner,
    bob,
    room: { id: GROUP, chatId: GROUP },
    isConnected: () => gw.log.includes('Listening for WhatsApp'),
    dm: (sender, text) => say(sender, sender, text),
    say,
  };
}

export async function more(t, gw, { dm }) {
  await t.test('a mobile in Brazil or Mexico finds the profile in its other spelling', async () => {
    for (const [name, written, arriving] of [
      ['Bia', '+55 47 98888-0101', '554788880101'],
      ['Paz', '+52 55 5555 0101', '5215555550101'],
    ]) {
      gw.write(`workspace/memory/contacts/${name}.md`, profile(name, `"whatsapp:${written}"`));
      const sender = person(arriving);
      assert.deepEqual(await gw.seen(() => dm(sender, 'Hola')), [name.toUpperCase()]);
      assert.equal(gw.sent.at(-1).chatId, sender.chatId);
    }
  });

  await t.test('the only entry of allowFrom is not taken for the owner', async () => {
    const connections = () => gw.log.split('Listening for WhatsApp').length;
    const before = connections();
    const whatsapp = { dmPolicy: 'allowlist', allowFrom: [bob.id] };
    await reconfigure(gw, { commands: { ownerAllowFrom: undefined }, channels: { whatsapp } });
    await until(() => connections() > before, 'the channel to start again');
    const read = { tool: 'read', args: { path: 'memory/house/safe.md' } };
    const { requests, results } = await play(gw, () => dm(bob, 'Where is the key?'), [read]);
    assert.deepEqual(canaries(told(requests[0])), ['BOB']);
    assert.deepEqual(canaries(results[0]), []);
    const [finding] = findingsOf(gw, 'owner');
    assert.match(finding.message, /\+12025550102 is alone in allowFrom/);
  });
}
