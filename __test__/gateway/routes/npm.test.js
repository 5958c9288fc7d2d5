// `npm install` of the packed tarball and of a git URL, in a project that is then deleted.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { oldHook } from '../../support/originals.js';
import { write } from '../../support/world.js';
import {
  assertBriefed,
  household,
  remove,
  repository,
  run,
  rust,
  scratch,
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
  const gw = await household(t, through(t, add), { hooks: { internal: { enabled: true } } });
  await assertBriefed(gw, 'MINE');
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
