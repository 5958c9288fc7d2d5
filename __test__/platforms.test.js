// On a disk that ignores case, as those of macOS and Windows do, nobody gets the file of an id that
// differs only in case.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { canaries, profiles, world } from './support/world.js';

test('an id whose file name is taken in another case gets nothing, and the log says why', async (t) => {
  const ANN = 'memory/contacts/matrix-@Ann.md';
  const host = await world(t, {
    files: { [ANN]: 'CANARY-ANN' },
    config: profiles({ createOnMiss: true }),
  });
  if (!fs.existsSync(host.at(ANN.toLowerCase()))) return t.skip('this disk tells cases apart');
  assert.deepEqual(canaries((await host.turn({ channel: 'matrix', from: '@ann' })).told), []);
  assert.equal(host.read(ANN), 'CANARY-ANN');
  assert.equal(host.logged(/matrix-@ann\.md is taken/).length, 1);
  assert.deepEqual(canaries((await host.turn({ channel: 'matrix', from: '@Ann' })).told), ['ANN']);
});
