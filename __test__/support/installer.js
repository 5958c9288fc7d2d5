// A temporary HOME in which the installer runs against the stand-in in openclaw.js.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { packedFiles } from './package.js';
import { merge, root, scratch, snapshot, write, writeScript } from './world.js';

export const TARGET = '.openclaw/hooks/profile-injector';
export const skip = process.platform === 'win32' && 'the stand-in host is a shell script';

const STAND_IN = path.join(root, '__test__/support/openclaw.js');
/** The test's own files, the config and the backups. */
const NOT_COMPARED = /^(bin|calls|struck|\.openclaw.(clawbrief|openclaw\.json))/;

export function home(t, config = {}) {
  const folder = scratch(t, 'clawbrief install-');
  const at = (name) => path.join(folder, name);
  writeScript(at('bin/openclaw'), `exec '${process.execPath}' '${STAND_IN}' "$@"`);
  write(at('.openclaw/openclaw.json'), JSON.stringify(config));
  const self = {
    at,
    has: (name) => fs.existsSync(at(name)),
    config: () => JSON.parse(fs.readFileSync(at('.openclaw/openclaw.json'), 'utf8')),
    calls: () => fs.readFileSync(at('calls'), 'utf8').trim().split('\n'),
    configure: (patch) =>
      write(at('.openclaw/openclaw.json'), JSON.stringify(merge(self.config(), patch))),
    run: (args, { from = root, ...env } = {}) =>
      spawnSync(process.execPath, [path.join(from, 'bin/clawbrief.js'), ...args], {
        encoding: 'utf8',
        env: { HOME: folder, PATH: at('bin'), ...env },
      }),
    ok(args, env) {
      const { status, stdout, stderr } = self.run([...args, '--json'], env);
      assert.equal(status, 0, stderr);
      return JSON.parse(stdout);
    },
    /** The config, and every file but the test's own and the backups. */
    state() {
      const files = snapshot(folder).filter(([, bytes]) => bytes !== false);
      return [self.config(), files.filter(([name]) => !NOT_COMPARED.test(name))];
    },
    /** A copy of the package, to be changed. */
    release() {
      for (const file of packedFiles()) fs.cpSync(path.join(root, file), at(`bin/release/${file}`));
      return at('bin/release');
    },
  };
  return self;
}
