// A notification that cannot leave is repeated by clawbrief or by the host's queue, never by both.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { due, intents, records } from '../support/intents.js';
import { addPlugin, install, start, until } from './rig.js';

/** What becomes of a notification on a channel that refuses connections. */
async function fateOfSend(t, change = () => {}) {
  const gw = await start({
    config: intents({ notifyExecutorIntervalMs: 10 }),
    setup(rig) {
      install(rig);
      addPlugin(rig, 'unreachable', { manifest: { channels: ['unreachable'] } });
      change(path.join(rig.stateDir, 'hooks/profile-injector/plugin/transport.js'));
    },
  });
  t.after(() => gw.stop());
  const action = { type: 'notify', channel: 'unreachable', target: '1001' };
  gw.write('intents/pending.json', JSON.stringify([due('bell', { action })]));
  const failed = () =>
    records(path.join(gw.stateDir, 'intents')).find(({ status }) => status === 'failed');
  return until(failed, 'the send to fail', 30_000);
}

test("the host's queue lets go of it, so clawbrief tries again", async (t) => {
  const { send_attempts, doubtful, last_error } = await fateOfSend(t);
  assert.deepEqual([send_attempts, doubtful], [5, undefined], last_error);
});

test('a host that ignores deliveryRetryOwner keeps it, so clawbrief does not', async (t) => {
  const { send_attempts, doubtful, last_error } = await fateOfSend(t, (file) => {
    const text = fs.readFileSync(file, 'utf8');
    fs.writeFileSync(file, text.replace('deliveryRetryOwner:', 'unknownToTheHost:'));
  });
  assert.deepEqual([send_attempts, doubtful], [1, true], last_error);
  assert.match(last_error, /queue may still deliver it/);
});
