// A gateway that is killed while it prunes the activity log, to which another program appends
// without the lock.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { line, store } from './support/intents.js';
import { KILL, elsewhere } from './support/vault.js';
import { until } from './support/wait.js';

const LOG = 'recent-activity.jsonl';
const OUTGOING = '.recent-activity.pruning';
const old = line('door', 'old', 100 * 3_600_000);
const kept = line('door', 'kept');
const late = line('door', 'late');
const pruned = (host) =>
  until(() => !fs.existsSync(host.file(OUTGOING)) && !fs.existsSync(host.file('.lock')));

test('a line that went to the replaced file outlives a kill', async (t) => {
  const host = await store(t);
  await host.stop();
  fs.writeFileSync(host.file(LOG), old + kept);
  await elsewhere(host, [['appendToPrunedLog', host.file(LOG), late]], KILL);
  await host.start();
  await pruned(host);
  assert.equal(fs.readFileSync(host.file(LOG), 'utf8'), kept + late);
});

for (const [step, log] of Object.entries({
  'before the rename': old + kept + late,
  'after the rename': kept,
  'at the very end': kept + late,
})) {
  test(`a pruning that stopped ${step} leaves each line once`, async (t) => {
    const host = await store(t, { files: { [LOG]: log, [OUTGOING]: old + kept + late } });
    await pruned(host);
    assert.equal(fs.readFileSync(host.file(LOG), 'utf8'), kept + late);
  });
}
