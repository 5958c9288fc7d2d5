// `npm run bench [-- suites and sizes] [--full] [LOCOMO.json]`: runs each suite in a process of its
// own, and prints its table. `--full` runs everything at every size, and rewrites the figures and
// the chart in docs/internals/.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { isolated, node24 } from '../scripts/isolated.js';
import { seed } from './measure.js';
import { conditions, misses, publish, table } from './report.js';

const SIZES = {
  household: { contacts: 12, intents: 10, activity: 100, notes: 100 },
  usual: { contacts: 1000, intents: 1000, activity: 10_000, notes: 10_000 },
  tenfold: { contacts: 10_000, intents: 10_000, activity: 100_000, notes: 100_000 },
};
/**
 * `only` names the sizes that a suite runs at, where that is not all. `isReal` says that it starts
 * a real gateway.
 */
const SUITES = {
  whole: { title: 'All three parts on' },
  gateway: {
    title: 'On a real gateway',
    only: ['household'],
    floor: 'Without clawbrief',
    isReal: true,
  },
  profiles: { title: 'Profiles' },
  facts: { title: 'Facts', only: ['household', 'usual'], floor: 'Against' },
  intents: { title: 'Intents' },
  events: { title: 'Events' },
  sources: { title: 'Events from a source', only: ['household', 'tenfold'] },
  continuity: { title: 'Continuity' },
  recall: { title: 'Recall' },
  meaning: {
    title: 'Recall with the model',
    only: ['household', 'usual'],
    floor: '`memory_search`',
  },
  clawvault: {
    title: 'Recall against ClawVault 3.5.2',
    only: ['household', 'usual'],
    floor: 'ClawVault',
  },
  guard: { title: 'The guard' },
  page: { title: 'The Brief tab and the history' },
  commands: { title: 'Commands', floor: '`node -e 0`' },
  holds: { title: 'Event-loop holds, at the 99th percentile', only: ['usual', 'tenfold'] },
  soak: { title: 'Soak', only: ['usual'] },
};

/**
 * Node's own variables can double the time that it takes to start, which would flatter the
 * commands.
 */
const ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('NODE_')),
);

/** Where the notes wait between suites, because writing them takes longer than most suites do. */
const SPARE_NOTES = fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-bench-'));
process
  .on('exit', () => fs.rmSync(SPARE_NOTES, { recursive: true, force: true }))
  .on('SIGINT', () => process.exit(130));

/** Calls the default export of `module` in a new process. Gives its result, and what it printed. */
async function apart(module, argument, { isReal = false } = {}) {
  const program = isReal
    ? { execPath: 'unshare', execArgv: [...isolated, node24] }
    : { execArgv: ['--expose-gc'] };
  const child = fork(new URL('child.js', import.meta.url), [module, JSON.stringify(argument)], {
    ...program,
    env: { ...ENV, SEED: seed, SPARE_NOTES },
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  let rows;
  child.on('message', (message) => (rows = message));
  const [printed, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (code !== 0 || !rows) throw new Error(`bench/${module}.js failed\n${printed}`);
  return { rows, printed: printed.trim() };
}

const args = process.argv.slice(2);
const full = args.includes('--full');
const locomo = args.find((arg) => arg.endsWith('.json'));
const names = [...Object.keys(SUITES), 'quality'];
const known = [...names, ...Object.keys(SIZES), '--full'];
const stray = args.find((arg) => arg !== locomo && !known.includes(arg));
if (stray) throw new Error(`"${stray}" is not LoCoMo's JSON file, nor one of: ${known.join(', ')}`);

/** Those of `all` that the arguments name, or `fallback` if they name none. */
function chosen(all, fallback) {
  if (full) return all;
  const named = all.filter((name) => args.includes(name));
  return named.length > 0 ? named : fallback;
}
const suites = chosen(names, names);
const sizes = chosen(Object.keys(SIZES), ['usual']);

console.log(conditions());
const results = {};
for (const [name, suite] of Object.entries(SUITES).filter(([each]) => suites.includes(each))) {
  if (suite.isReal && !fs.existsSync(node24)) {
    console.error(`${suite.title} is skipped: \`npm run test:gateway\` installs it, on Linux.`);
    continue;
  }
  const rows = {};
  const began = Date.now();
  for (const size of sizes.filter((each) => suite.only?.includes(each) ?? true)) {
    rows[size] = (await apart(name, SIZES[size], suite)).rows;
  }
  if (!Object.values(rows).some((some) => some.length > 0)) continue;
  results[name] = { ...suite, rows };
  const seconds = Math.round((Date.now() - began) / 1000);
  console.log(`\n${suite.title} (${seconds} s)\n\n${table(results[name])}`);
}
const quality = {};
if (suites.includes('quality')) quality.household = (await apart('quality', {})).printed;
if (locomo) quality.locomo = (await apart('quality', { locomoFile: locomo })).printed;
for (const printed of Object.values(quality)) console.log(`\n${printed}`);

const missed = Object.values(results).flatMap(misses);
if (missed.length > 0) console.log(`\nMissed:\n${missed.join('\n')}`);
else console.log('\nEvery goal for time and memory is met.');
if (full) publish(results, quality);
