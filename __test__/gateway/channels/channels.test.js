// The same household on each real channel plugin, with one gateway for each row. What the model is
// sent is the proof. drivers/README.md says how to add a row.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { canaries } from '../../support/world.js';
import { told, until } from '../rig.js';
import { QUESTION, assertRoom, canariesIn, notifiedChats, readOfProfile } from './checks.js';
import { HALL, startOn } from './gateway.js';

/** Each is a file in drivers/. */
const ROWS = ['whatsapp', 'signal', 'imessage', 'discord', 'slack', 'matrix', 'claude-cli'];

const CHECKS = {
  async "the owner's direct chat has their profile, notes and intents"(gw, { dm, owner }) {
    const request = await gw.turn(() => dm(owner, QUESTION));
    const seen = canaries(told(request));
    for (const name of ['ANN', 'NOTE', 'INTENT']) assert.ok(seen.includes(name), `${seen}`);
    assert.ok(!seen.includes('BOB'));
    assert.equal(gw.sent.at(-1).chatId, owner.chatId);
  },

  async "another person's has their profile and the shared note alone"(gw, { dm, bob }) {
    const request = await gw.turn(() => dm(bob, QUESTION));
    assert.deepEqual(canariesIn(request), ['BOB']);
    assert.match(told(request), /SHARED-FERRY/);
    assert.equal(gw.sent.at(-1).chatId, bob.chatId);
  },

  async 'a room has its file and the speaker, with nothing hidden'(gw, { say, room, owner }) {
    await assertRoom(gw, () => say(room, owner, QUESTION), ['ANN', 'HALL', 'FERRY']);
  },

  async "only the owner's direct chat can read the owner's profile"(gw, driver) {
    const { dm, say, owner, bob, room } = driver;
    for (const send of [() => dm(bob, 'Read it'), () => say(room, bob, 'Read it')])
      assert.match(await readOfProfile(gw, send), /^Not allowed: that file is private/);
    assert.match(await readOfProfile(gw, () => dm(owner, 'Read it')), /CANARY-ANN/);
  },

  async "the room's roster has each speaker once"(gw, { owner, bob }) {
    const roster = () => fs.readFileSync(path.join(gw.workspace, HALL), 'utf8');
    const counts = () => [owner, bob].map(({ id }) => roster().split(id).length - 1);
    await until(() => !counts().includes(0), roster, 10_000);
    assert.deepEqual(counts(), [1, 1], roster());
  },

  async '/brief names the profile, without the model'(gw, { dm, command = dm, bob }) {
    assert.equal(await gw.turn(() => command(bob, '/brief')), undefined);
    assert.match(gw.sent.at(-1).text, /Your profile is (`|<code>)?bob\.md/);
  },

  async "a notification reaches the owner's direct chat"(gw, { owner }) {
    assert.deepEqual(await notifiedChats(gw, 'bell'), [owner.chatId]);
  },
};

describe('channels', { concurrency: 2 }, () => {
  for (const row of process.env.CHANNEL_ROWS?.match(/[^,]+/g) ?? ROWS) {
    test(row, { concurrency: 1 }, async (t) => {
      const { connect, more } = await import(`./drivers/${row}.js`);
      const { gw, driver } = await startOn(t, connect);
      for (const [name, check] of Object.entries(CHECKS))
        await t.test(name, () => check(gw, driver));
      await more?.(t, gw, driver);
    });
  }
});
