// What the tests of a failing disk share. They run confined.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from './intents.js';

export const run = (program, ...args) => execFileSync(program, args, { stdio: 'pipe' });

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
  return eventually(async () => {
    const before = wakings();
    await sleep(200);
    return before && before === wakings();
  }, 3000);
}

/** Puts this process's temporary folder on a small disk of its own. */
export function ownDisk() {
  const disk = fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-disk-'));
  run('mount', '-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', disk);
  process.env.TMPDIR = disk;
  process.once('exit', () => (run('umount', '-l', disk), fs.rmdirSync(disk)));
  return disk;
}
