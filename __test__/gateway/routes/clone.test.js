// `git clone`, then `bash install.sh`.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { profiles } from '../../support/world.js';
import {
  BRAM,
  CASS,
  ODILE,
  QUIZ,
  assertBriefed,
  household,
  openclaw,
  remove,
  repository,
  rosterCount,
  run,
  rust,
  seen,
} from './route.js';

test('git clone, then bash install.sh', async (t) => {
  const install = async (gw) => {
    const origin = repository(t);
    await run(gw, ['git', 'clone', '-q', origin, 'clawbrief']);
    const cwd = path.join(gw.home, 'clawbrief');
    const { stdout } = await run(gw, ['bash', 'install.sh'], { cwd, env: rust(gw) });
    assert.match(stdout, /its one permission[^]*Now run\n {2}openclaw gateway restart\n$/);
    [origin, cwd].forEach(remove);
    await openclaw(gw, 'hooks', 'enable', 'profile-injector');
  };
  const gw = await household(t, install, profiles({ groupInclusion: { enabled: true } }));

  await t.test('each direct sender gets their own profile once, and a stranger none', async () => {
    assert.deepEqual(await seen(gw, BRAM), ['BRAM']);
    assert.deepEqual(await seen(gw, 42), []);
    assert.deepEqual(await seen(gw, ODILE), ['INTENT', 'ODILE-PRIVATE']);
  });

  await t.test(
    'a room gets its file, its members and the new speaker, with nothing private',
    async () => {
      assert.deepEqual(await seen(gw, CASS, QUIZ), ['BRAM', 'CASS', 'QUIZ', 'TOBIAH']);
      assert.equal(rosterCount(gw, CASS), 1);
    },
  );

  await t.test('the owner gets a profile, a recap and an intent', () => assertBriefed(gw));

  await t.test("the host's own checks are clean", async () => {
    const check = await openclaw(gw, 'hooks', 'check', '--json');
    assert.deepEqual([JSON.parse(check.stdout).notEligible, check.stderr], [0, '']);
    const info = await openclaw(gw, 'hooks', 'info', 'profile-injector', '--json');
    const { loadable, source, unknownEvents } = JSON.parse(info.stdout);
    assert.deepEqual(
      [loadable, source, unknownEvents, info.stderr],
      [true, 'openclaw-managed', [], ''],
    );
    assert.match((await openclaw(gw, 'plugins', 'doctor')).stdout, /checks passed/);
  });
});
