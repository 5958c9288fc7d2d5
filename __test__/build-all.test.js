// An addon that is too large, needs a new glibc or names its build machine is not shipped.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { faults } from '../scripts/build-all.js';
import { root } from './support/world.js';

const faultsOf = (text) => faults(Buffer.from(text), ['/home/ann/.cargo']);

test('an addon may need glibc 2.17 and no later one', () => {
  assert.deepEqual(faultsOf('\0GLIBC_2.2.5\0GLIBC_2.9\0GLIBC_2.17\0'), []);
  assert.deepEqual(faultsOf('\0GLIBC_2.17\0GLIBC_2.18\0'), [
    'it needs glibc 2.18, which is newer than 2.17',
  ]);
});

test('an addon may have 12 MB and no more', () => {
  assert.deepEqual(faults(Buffer.alloc(12_000_000), []), []);
  assert.match(faults(Buffer.alloc(12_000_001), []).join(), /12000001 bytes, over the limit/);
});

test('an addon may hold no path of the machine that built it', () => {
  assert.deepEqual(faultsOf('at /home/ann/.cargo/registry/lib.rs'), [
    'it holds the path /home/ann/.cargo',
  ]);
});

test('an unknown platform is refused with the list of known ones', () => {
  const { status, stderr } = spawnSync(
    process.execPath,
    [`${root}/scripts/build-all.js`, 'linux-x64'],
    { encoding: 'utf8' },
  );
  assert.equal(status, 1);
  assert.match(stderr, /no platform "linux-x64".*linux-x64-gnu/);
});
