// What every benchmark shares: seeded data, the plain Node floor, timing, and a host in a temporary
// folder.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import fsp from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { merge, pluginSettings } from '../__test__/support/world.js';
import { StandIn } from '../examples/host.js';

// How many times its cost at the usual size a path may cost at ten times that. A scan is given a
// fifth for noise.
export const FLAT = 2;
export const RECALL = 5;
export const LINEAR = 12;

/** Each run has a fresh seed, unless SEED repeats one. */
export const seed = Number(process.env.SEED ?? Date.now() % 1e6);
let state = seed + 1;

/** A whole number below `bound`. */
export function random(bound) {
  state = (state * 48271) % 2147483647;
  return state % bound;
}

export const anyOf = (items) => items[random(items.length)];

/** Reads `files` with fs.promises, four at a time, and does nothing else. */
export async function readAll(files) {
  const queue = files.values();
  const reader = async () => {
    for (const file of queue) await fsp.readFile(file, 'utf8');
  };
  await Promise.all([reader(), reader(), reader(), reader()]);
}

export const quantile = (times, q) =>
  times.toSorted((a, b) => a - b)[Math.min(times.length - 1, Math.floor(times.length * q))];

/** Milliseconds that `work` takes. */
export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The process's resident memory in MB, without JavaScript's garbage. */
export function megabytes() {
  globalThis.gc();
  return process.memoryUsage.rss() / 1e6;
}

/**
 * Times `ours` and `floor` by turns, `runs` times each, and gives the medians as a row for
 * report.js. `before(run)` is not timed. `check(result, run)` must throw if ours gave the wrong
 * answer.
 */
export async function race({ runs, ours, floor, before, check, ...row }) {
  const own = [];
  const plain = [];
  for (let run = 0; run < runs; run++) {
    if (floor) plain.push(await timed(() => floor(run)));
    await before?.(run);
    let result;
    own.push(await timed(async () => (result = await ours(run))));
    check?.(result, run);
  }
  return { ...row, value: quantile(own, 0.5), floorMs: floor && quantile(plain, 0.5) };
}

/** The median of `runs` times of `work`. */
export const median = async (runs, work) => (await race({ runs, ours: work })).value;

/** Runs a script that prints JSON, in this process's state folder. */
export function resultOf(script, args, { node = process.execPath, env } = {}) {
  const printed = execFileSync(node, [script, ...args], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
  });
  return JSON.parse(printed);
}

/**
 * A new home folder that this process uses from now on, and a host in it that is not yet started.
 */
export function freshHost(config = {}, options) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-bench-')));
  process.on('exit', () => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const state = path.join(home, '.openclaw');
  for (const name of Object.keys(process.env))
    if (/^(OPENCLAW|CLAWVAULT)_/.test(name)) delete process.env[name];
  Object.assign(process.env, { HOME: home, OPENCLAW_STATE_DIR: state });
  fs.mkdirSync(state);
  // The largest size is past the default budget, and would be measured on a part of its notes.
  config = merge(pluginSettings({ notesMemoryMb: 4096 }), config);
  fs.writeFileSync(path.join(state, 'openclaw.json'), JSON.stringify(config));
  const host = new StandIn({ config, workspace: path.join(state, 'workspace'), ...options });
  return Object.assign(host, { home, state });
}
