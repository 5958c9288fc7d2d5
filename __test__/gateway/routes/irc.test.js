// A second channel: OpenClaw's IRC plugin against a mock server. The host gives its inbound queue
// only to a plugin that it installed from npm, so verdaccio mirrors that one package on loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import { test } from 'node:test';
import { records } from '../../support/intents.js';
import { install, until } from '../rig.js';
import { publish } from './registry.js';
import { household, openclaw } from './route.js';

const OWNER = 'fen!~f@home.example.net';
const BRAM = 'Bram!~b@host.example.net';
const QUESTION = 'Where is the kayak?';

/** Welcomes the bot, and adds what it says to `sent`. */
async function mockServer(t, sent) {
  const irc = {};
  const server = net.createServer((socket) => {
    readline
      .createInterface(socket)
      .on('error', () => {})
      .on('line', (line) => {
        const [, chatId, text] = /^PRIVMSG (\S+) :(.*)/.exec(line) ?? [];
        if (chatId) sent.push({ chatId, text });
        if (line.startsWith('USER ')) socket.write(':mock 001 rig :Welcome\r\n');
        if (line.startsWith('JOIN '))
          irc.say = (from, to, words) => socket.write(`:${from} PRIVMSG ${to} :${words}\r\n`);
      });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return Object.assign(irc, { port: server.address().port });
}

test('IRC', async (t) => {
  let irc;
  const registry = await publish(t, path.join(import.meta.dirname, 'node_modules/@openclaw/irc'));
  const gw = await household(t, async (rig) => {
    rig.env.npm_config_registry = registry;
    await openclaw(rig, 'plugins', 'install', '@openclaw/irc@2026.9.5', '--accept-capabilities');
    rig.config = rig.savedConfig();
    install(rig);
    irc = await mockServer(t, rig.sent);
    const open = {
      dmPolicy: 'open',
      allowFrom: ['*'],
      groupPolicy: 'open',
      groups: { '*': { requireMention: false } },
    };
    rig.configure({
      commands: { ownerAllowFrom: [`irc:${OWNER}`], allowFrom: { irc: ['*'] } },
      session: { dmScope: 'per-channel-peer' },
      plugins: { allow: [...rig.config.plugins.allow, 'irc'] },
      channels: {
        irc: {
          host: '127.0.0.1',
          port: irc.port,
          tls: false,
          nick: 'rig',
          channels: ['#Hall'],
          ...open,
        },
      },
    });
    rig.write('workspace/memory/.clawvault.json', '{}');
    rig.write('workspace/memory/kayak.md', 'The kayak is in the shed. CANARY-NOTE');
    rig.write(
      'workspace/memory/contacts/owner.md',
      `---\nid: "irc:${OWNER}"\n---\nCANARY-OPEN\n\n## Private\nCANARY-PRIVATE\n`,
    );
    rig.write('workspace/memory/groups/hall.md', '---\nid: "irc:#Hall"\n---\nCANARY-HALL\n');
  });
  await until(() => irc.say, 'the bot to join', 30_000).catch(() => assert.fail(gw.log));
  const seen = (from, to) => gw.seen(() => irc.say(from, to, QUESTION));

  await t.test('the owner gets their profile, notes and intents', async () => {
    assert.deepEqual(await seen(OWNER, 'rig'), ['INTENT', 'NOTE', 'OPEN', 'PRIVATE']);
  });

  await t.test(
    "another person gets only their own profile, and the owner's nick from elsewhere nothing",
    async () => {
      assert.deepEqual(await seen(BRAM, 'rig'), ['BRAM']);
      assert.deepEqual(await seen('fen!~x@elsewhere.example.net', 'rig'), []);
    },
  );

  await t.test('a room gets its file, and nothing private of the owner', async () => {
    assert.deepEqual(await seen(OWNER, '#Hall'), ['HALL', 'OPEN']);
  });

  const notify = (id, message_template) => {
    const record = { id, status: 'triggered', action: { type: 'notify', message_template } };
    gw.write('intents/archive.json', JSON.stringify([record]));
  };

  await t.test('a notification goes to the nick of the owner, who has just spoken', async () => {
    notify('bell', 'Ding dong');
    const ring = () => gw.sent.find(({ text }) => text === 'Ding dong');
    const { chatId } = await until(ring, 'the notification', 30_000);
    assert.equal(chatId, 'fen');
  });

  await t.test("once somebody else has the nick, it waits for the owner's next turn", async () => {
    const fromElsewhere = () => seen('fen!~x@elsewhere.example.net', 'rig');
    await fromElsewhere();
    notify('knock', 'CANARY-KNOCK');
    const archive = () => records(path.join(gw.stateDir, 'intents'), 'archive.json');
    await until(() => /left for/.test(archive()[0].completion_result), 'it to be left', 30_000);
    assert.deepEqual(await fromElsewhere(), []);
    assert.ok((await seen(OWNER, 'rig')).includes('KNOCK'));
    assert.doesNotMatch(JSON.stringify(gw.sent), /KNOCK/);
  });

  await t.test('/brief names the profile', async () => {
    await gw.turn(() => irc.say(BRAM, 'rig', '/brief'));
    assert.match(gw.sent.at(-1).text, /Your profile is `?bram\.md/);
  });
});
