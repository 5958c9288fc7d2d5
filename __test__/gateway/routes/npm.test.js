// `npm install` of the packed tarball and of a git URL, in a project that is then deleted.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { oldHook } from '../../support/originals.js';
import { canaries, scratch, write } from '../../support/world.js';
import { textOf } from '../rig.js';
import {
  BRAM,
  ODILE,
  assertBriefed,
  household,
  openclaw,
  remove,
  repository,
  run,
  rust,
  tarball,
} from './route.js';

/** `add` puts clawbrief into the project. */
const through = (t, add) => async (gw) => {
  const cwd = scratch(t);
  write(path.join(cwd, 'package.json'), '{}');
  await add(gw, cwd);
  await run(gw, [path.join(cwd, 'node_modules/.bin/clawbrief'), 'install'], { cwd });
  remove(cwd);
};

test('the tarball, with no Rust, beside a hook that runs without an entry', async (t) => {
  const add = (gw, cwd) => {
    oldHook(path.join(gw.stateDir, 'hooks/mine'), 'mine', 'MINE');
    return run(gw, ['npm', 'install', '--offline', tarball(t)], { cwd });
  };
  const gw = await household(t, through(t, add), {
    hooks: { internal: { enabled: true } },
    channels: { telegram: { dmPolicy: 'allowlist', allowFrom: [String(ODILE)] } },
    plugins: { slots: { memory: 'memory-core' } },
    memory: { search: { provider: 'none' } },
  });
  await assertBriefed(gw, 'MINE');

  const config = gw.savedConfig;
  /** Makes a change, and waits until the running gateway has taken up `setting`. */
  const reloading = (setting, change) =>
    gw.reloading(change, new RegExp(`config change detected.*${setting}`));
  const remembers = async (sender) => {
    const { messages } = await gw.turn(() => gw.dm(sender, 'hello'));
    return canaries(messages.map(textOf).join()).includes('EARLIER');
  };
  const assertSearchWorks = async () => {
    const { body } = await gw.invoke('memory_search', { query: 'kayak' });
    assert.match(JSON.stringify(body), /CANARY-KAYAK/);
  };
  const brief = async (command) =>
    JSON.parse((await openclaw(gw, 'brief', command, '--json')).stdout);
  const bindings = [{ agentId: 'main', match: { channel: 'telegram', accountId: '*' } }];

  await t.test('once others can write, openclaw brief install separates them', async () => {
    gw.write('workspace/memory/kayak.md', 'The kayak is in the shed. CANARY-KAYAK');
    await gw.turn(() => gw.dm(ODILE, 'Remember CANARY-EARLIER'));
    await assertSearchWorks();
    gw.config = config();
    assert.equal(gw.config.session, undefined);
    const open = { telegram: { dmPolicy: 'open', allowFrom: ['*'] } };
    gw.configure({ channels: open, bindings });

    const { notes } = await reloading('session', () => brief('install'));
    assert.doesNotMatch(notes.join(), /paused|refused/);
    assert.deepEqual([await remembers(BRAM), await remembers(ODILE)], [false, true]);
    await assertSearchWorks();
  });

  await t.test('uninstall gives the old routing back, and search still works', async () => {
    const { notes } = await reloading('session', () => brief('uninstall'));
    assert.doesNotMatch(notes.join(), /paused|refused/);
    assert.deepEqual([config().session, config().bindings], [undefined, bindings]);
    await assertSearchWorks();
  });
});

test('a git URL, which builds from source', async (t) => {
  const add = (gw, cwd) => {
    const origin = repository(t);
    // This needs the real HOME, whose npm cache scripts/test.js has filled.
    const env = {
      ...process.env,
      ...rust(gw),
      npm_config_offline: 'true',
      npm_config_audit: 'false',
      npm_config_loglevel: 'error',
    };
    execFileSync('npm', ['install', `git+${pathToFileURL(origin)}`], { cwd, env, stdio: 'pipe' });
    remove(origin);
  };
  await assertBriefed(await household(t, through(t, add)));
});
