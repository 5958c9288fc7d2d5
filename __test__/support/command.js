// Runs the `clawbrief` command in the state folder that this process points at.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { root } from './world.js';

export const BIN = path.join(root, 'bin/clawbrief.js');

export const clawbrief = (...args) =>
  spawnSync(process.execPath, [BIN, ...args], { encoding: 'utf8' });

export function json(...args) {
  const { stdout, stderr } = clawbrief(...args, '--json');
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** What doctor finds that matches `pattern`. */
export const findingsLike = (pattern) =>
  json('doctor').findings.filter(({ message }) => pattern.test(message));
