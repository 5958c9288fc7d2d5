// The hooks' files, copied by hand, with no plugin.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  BRAM,
  CASS,
  ODILE,
  QUIZ,
  afterReset,
  dropIn,
  household,
  openclaw,
  restart,
  rosterCount,
  seen,
} from './route.js';

test('the drop-in files, then openclaw hooks enable', async (t) => {
  const enable = (gw, name) => {
    dropIn(gw, name);
    return openclaw(gw, 'hooks', 'enable', name);
  };
  const gw = await household(t, (rig) => enable(rig, 'profile-injector'));
  const reroute = (patch) => {
    gw.config = gw.savedConfig();
    gw.configure(patch);
    return restart(gw);
  };

  await t.test('a room gets its file, and its roster the speaker', async () => {
    assert.deepEqual(await seen(gw, CASS, QUIZ), ['QUIZ']);
    assert.equal(rosterCount(gw, CASS), 1);
  });

  await t.test('a session that everybody shares gets no profile', async () => {
    assert.deepEqual(await seen(gw, ODILE), []);
  });

  await t.test('a closed household gets its owner', async () => {
    await reroute({
      channels: { telegram: { dmPolicy: 'allowlist', allowFrom: [String(ODILE)] } },
    });
    assert.deepEqual(await seen(gw, ODILE), ['ODILE-PRIVATE']);
  });

  await t.test('per-peer keys get each person', async () => {
    await reroute({
      session: { dmScope: 'per-channel-peer' },
      channels: { telegram: { dmPolicy: 'open', allowFrom: ['*'] } },
    });
    assert.deepEqual(
      [await seen(gw, BRAM), await seen(gw, ODILE), await seen(gw, 42)],
      [['BRAM'], ['ODILE-PRIVATE'], []],
    );
  });

  await t.test('the clawvault drop-in adds a recap', async () => {
    await enable(gw, 'clawvault');
    await restart(gw);
    assert.deepEqual(await afterReset(gw), ['ODILE-PRIVATE', 'RECAP']);
  });
});
