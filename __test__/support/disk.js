// What the tests of a failing disk share. Most of them run confined.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { letTimePass, until } from './wait.js';

export const run = (program, ...args) => execFileSync(program, args, { stdio: 'pipe' });

/** A thread that does nothing for this long is asleep. */
const IDLE_MS = 200;

/** Waits until the threads called `name` neither wake nor spin. */
export function fallsAsleep(name) {
  const wakingsOf = (id) => {
    const read = (file) => fs.readFileSync(`/proc/self/task/${id}/${file}`, 'utf8');
    try {
      const status = read('status');
      const ticks = read('stat').split(' ').slice(13, 15);
      return name.test(status) ? `${/^voluntary_ctxt_switches.*/m.exec(status)[0]} ${ticks}` : '';
    } catch {
      return ''; // The thread has just ended.
    }
  };
  const wakings = () => fs.readdirSync('/proc/self/task').map(wakingsOf).join('');
  const isIdle = async () => {
    const before = wakings();
    await letTimePass(IDLE_MS);
    return before && before === wakings();
  };
  // A longer wait would give a thread that keeps waking more chances to look idle.
  return until(isIdle, `${name} to fall asleep`, 3000);
}

/** Puts this process's temporary folder on a small disk of its own. */
export function ownDisk() {
  const disk = fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-disk-'));
  run('mount', '-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', disk);
  process.env.TMPDIR = disk;
  process.once('exit', () => {
    run('umount', '-l', disk);
    fs.rmdirSync(disk);
  });
  return disk;
}

/** Has another process lock `folder`. Resolves to a function that ends that process. */
export async function holdLock(folder) {
  const holder = spawn('flock', [folder, 'cat'], { stdio: ['pipe', 'pipe', 'inherit'] });
  holder.stdin.write('held');
  await once(holder.stdout, 'data');
  return () => {
    holder.stdin.end();
    return once(holder, 'exit');
  };
}

/** Leaves this process no inotify `instances` or `watches`. */
export function forbidInotify(what) {
  assert.doesNotMatch(
    fs.readFileSync('/proc/self/uid_map', 'utf8'),
    /4294967295/,
    'the limit must be that of our own namespace',
  );
  fs.writeFileSync(`/proc/sys/user/max_inotify_${what}`, '0');
}
