// What every benchmark shares: seeded data, the plain Node floor, timing, and a host in a temporary folder.
import fs from 'node:fs';
import fsp from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { StandIn } from '../examples/host.js';

/** Each run has a fresh seed, unless SEED repeats one. */
export const seed = Number(process.env.SEED ?? Date.now() % 1e6);
let state = seed + 1;

/** A whole number below `bound`. */
export function random(bound) {
  state = (state * 48271) % 2147483647;
  return state % bound;
}

/** Reads `files` with fs.promises, four at a time, and does nothing else. */
export async function readAll(files) {
  const queue = files.values();
  const reader = async () => {
    for (const file of queue) await fsp.readFile(file, 'utf8');
  };
  await Promise.all([reader(), reader(), reader(), reader()]);
}

export const quantile = (times, q) => times.toSorted((a, b) => a - b)[Math.min(times.length - 1, Math.floor(times.length * q))];

/** Milliseconds that `work` takes. */
export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/**
 * Times `ours` and `floor` by turns, `runs` times each, and gives the medians as a row of results.
 * `before(run)` is not timed. `check(result, run)` must throw if ours gave the wrong answer.
 */
export async function race({ name, goal, runs, ours, floor, before, check }) {
  const [own, plain] = [[], []];
  for (let run = 0; run < runs; run++) {
    if (floor) plain.push(await timed(() => floor(run)));
    await before?.(run);
    let result;
    own.push(await timed(async () => (result = await ours(run))));
    check?.(result, run);
  }
  return { name, goal, ms: quantile(own, 0.5), p99: quantile(own, 0.99), floorMs: floor && quantile(plain, 0.5) };
}

/** A new state folder that this process uses from now on, and a host in it that is not yet started. */
export function freshHost(config = {}, options) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-bench-')));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  for (const name of Object.keys(process.env)) if (/^(OPENCLAW|CLAWVAULT)_/.test(name)) delete process.env[name];
  process.env.OPENCLAW_STATE_DIR = folder;
  fs.writeFileSync(path.join(folder, 'openclaw.json'), JSON.stringify(config));
  return Object.assign(new StandIn({ config, workspace: path.join(folder, 'workspace'), ...options }), { state: folder });
}

const figure = (number) => (number === undefined ? '' : number >= 100 ? number.toFixed(0) : number.toPrecision(3));

/** Prints rows of results. `goal` is the least ratio of the floor's time to ours. */
export function print(title, rows) {
  console.log(`\n${title}\n\n| Path | ms | p99 ms | Floor ms | Ratio | Goal |\n|---|---|---|---|---|---|`);
  for (const { name, ms, p99, floorMs, goal } of rows) {
    const ratio = floorMs ? `${figure(floorMs / ms)}x` : '';
    const verdict = goal ? `${goal}x${floorMs / ms >= goal ? '' : ' MISSED'}` : '';
    console.log(`| ${name} | ${figure(ms)} | ${figure(p99)} | ${figure(floorMs)} | ${ratio} | ${verdict} |`);
  }
}
