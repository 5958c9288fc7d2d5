// A temporary HOME in which the installer runs against the stand-in in openclaw.js.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { packedFiles } from './package.js';
import { merge, root, snapshot, write } from './world.js';

export const TARGET = '.openclaw/hooks/profile-injector';
export const skip = process.platform === 'win32' && 'the stand-in host is a shell script';

export function home(t, config = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief install-')));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const at = (name) => path.join(folder, name);
  write(
    at('bin/openclaw'),
    `#!/bin/sh\nexec '${process.execPath}' '${path.join(root, '__test__/support/openclaw.js')}' "$@"\n`,
  );
  fs.chmodSync(at('bin/openclaw'), 0o755);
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
    state: () => [
      self.config(),
      snapshot(folder).filter(
        ([name, bytes]) =>
          bytes !== false &&
          !/^(bin|calls|struck|\.openclaw.(clawbrief|openclaw\.json))/.test(name),
      ),
    ],
    /** A copy of the package, to be changed. */
    release() {
      for (const file of packedFiles()) fs.cpSync(path.join(root, file), at(`bin/release/${file}`));
      return at('bin/release');
    },
  };
  return self;
}
