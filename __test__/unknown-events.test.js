// Events that a later host might send. Each names the owner, and must not be taken for the owner's.
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { shared } from '../handler.js';
import { task } from './support/intents.js';
import { canaries, world } from './support/world.js';

const config = { commands: { ownerAllowFrom: ['telegram:1'] } };
const files = {
  'memory/.clawvault.json': '{}',
  'memory/kayak.md': 'The kayak is in the shed. CANARY-NOTE',
  'memory/contacts/telegram-1.md': 'CANARY-PROFILE',
  '../intents/pending.json': JSON.stringify([task('chore', { description: 'CANARY-INTENT' })]),
};
const text = 'Where is the kayak?';
const READ = { path: 'memory/kayak.md' };

/** What differs from the owner's direct message, and the cause that the log names. */
const SHAPES = {
  'a key of another form': [{ key: 'session/main/1' }, /session key cannot be read/],
  'a key that is no text': [{ key: { agent: 'main' } }, /session key cannot be read/],
  'a new kind of chat': [{ key: 'agent:main:telegram:forum:7', chat: '7' }, /is a direct chat/],
  'ids that are no text': [{ senderId: { id: '1' }, chat: { id: '1' } }, /named no sender/],
  'a new trigger': [{ trigger: 'broadcast' }, /does not know/],
  'a new provenance': [{ inputProvenance: { kind: 'federated' } }, /does not know/],
};

// An engine says each line once in its life.
beforeEach(() => delete shared.engine);

test("the owner's turn, as the host sends it today, gets everything", async (t) => {
  const host = await world(t, { config, files });
  const run = await host.begin({ from: '1' });
  assert.deepEqual(canaries((await host.turn({ ...run, text })).told), [
    'INTENT',
    'NOTE',
    'PROFILE',
  ]);
  assert.equal(await host.beforeTool(run, 'read', READ), undefined);
  assert.deepEqual(host.logged(/left out/), []);
});

for (const [name, [change, cause]] of Object.entries(SHAPES)) {
  test(`${name} gets nothing personal, and costs one log line`, async (t) => {
    const host = await world(t, { config, files });
    const before = host.log.length;
    for (let turn = 0; turn < 2; turn++) {
      const run = await host.begin({ from: '1', ...change });
      assert.equal((await host.turn({ ...run, text })).told, '');
    }
    const lines = host.log.slice(before);
    assert.equal(lines.length, 1, lines.join('\n'));
    assert.match(lines[0], cause);
    const run = await host.begin({ from: '1', ...change });
    assert.equal((await host.beforeTool(run, 'read', READ))?.block, true);
  });
}
