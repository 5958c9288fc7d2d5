// Tests that run in a process of their own, where a disk can fill, a clock can jump or memory can
// run out without the machine noticing. That process runs the same file again, and only the one
// test.
import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test as plainTest } from 'node:test';
import { promisify } from 'node:util';

const chosen = process.env.CLAWBRIEF_CONFINED;
export const faketime = [
  '/usr/lib/x86_64-linux-gnu',
  '/usr/lib/aarch64-linux-gnu',
  '/usr/lib64',
  '/usr/lib',
]
  .map((folder) => `${folder}/faketime/libfaketimeMT.so.1`)
  .find((file) => fs.existsSync(file));

/** The command that runs a program under libfaketime, or one that fails where there is none. */
const withFaketime = (...settings) =>
  faketime ? ['env', `LD_PRELOAD=${faketime}`, 'NO_FAKE_STAT=1', ...settings] : ['false'];

/**
 * Root of a user namespace and a mount namespace, so mounts and limits there are the test's alone.
 */
export const NAMESPACE = { needs: 'user and mount namespaces', command: ['unshare', '-Urm'] };
/** The owner of the files, without root's leave to ignore their modes. */
export const UNPRIVILEGED = {
  needs: 'user namespaces',
  command: ['unshare', '-U', '--map-user=1000', '--map-group=1000'],
};
/** The wall clock is off by what `FAKETIME` says, such as `-3h`. Files keep their true times. */
export const FALSE_CLOCK = {
  needs: 'libfaketime',
  command: withFaketime('FAKETIME=+0', 'FAKETIME_NO_CACHE=1', 'FAKETIME_DONT_FAKE_MONOTONIC=1'),
};
/** Every clock runs twenty times as fast, and every sleep is as much shorter. */
export const FAST_CLOCK = {
  needs: 'libfaketime',
  command: withFaketime('FAKETIME=+0 x20'),
};
/** 768 MiB of data, so reading a file of 1 GiB ends the process. */
export const CAPPED = { needs: 'prlimit', command: ['prlimit', `--data=${768 << 20}`] };

/** `test`, for a file that also has confined tests. */
export const test = chosen ? () => {} : plainTest;

export function confined(name, { needs, command: [program, ...args] }, body) {
  if (chosen === name) plainTest(name, body);
  if (chosen) return;
  plainTest(name, async (t) => {
    if (spawnSync(program, [...args, 'true']).status !== 0) {
      assert.ok(!process.env.CI || process.platform !== 'linux', `this test needs ${needs}`);
      return t.skip(`needs Linux with ${needs}`);
    }
    const env = { ...process.env, CLAWBRIEF_CONFINED: name, NODE_TEST_CONTEXT: undefined };
    const run = promisify(execFile)(
      program,
      [...args, process.execPath, '--test-reporter=spec', process.argv[1]],
      { env, timeout: 120_000, killSignal: 'SIGKILL' },
    );
    const { stdout } = await run.catch((error) =>
      assert.fail(`it ended with ${error.signal ?? error.code}\n${error.stdout}${error.stderr}`),
    );
    assert.match(stdout, /pass [1-9]/);
  });
}
