// What recall finds and when it stays silent, through the plugin, with the model and without.
// `node bench/quality.js [tuning] [LOCOMO.json]` runs it alone. Tune on the `unseen` sets, and they
// need replacing.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { BIN } from '../__test__/support/command.js';
import { MODEL_DIR } from '../__test__/support/model.js';
import { root } from '../__test__/support/world.js';
import { buried, households, idlePrompts, locomo, outcomes } from './households.js';
import { RESTART_PROBE, untilMeaning } from './meaning-notes.js';
import { percent, printHeading, printRow, vaultHost, writeNotes } from './vault.js';

const GROUPS = { small: 'Households', buried: 'Among 1,000 other pages', locomo: 'LoCoMo' };
const COLUMNS = {
  found: 'Found',
  answered: 'Answered',
  direct: 'Direct',
  paraphrased: 'Paraphrased',
  translated: 'In another language',
  idle: 'Idle prompts given lines',
  unanswerable: 'Unanswerable given lines',
};

/** Gives the host's notes their vectors, which are kept for the next run on that group of sets. */
function makeVectors(host, group) {
  const kept = path.join(root, 'target/bench-vectors', group);
  const own = path.join(host.state, 'clawbrief');
  for (const folder of [kept, own]) fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync(kept, path.join(own, 'vectors'), 'junction');
  fs.symlinkSync(MODEL_DIR, path.join(own, 'model'), 'junction');
  execFileSync(process.execPath, [BIN, 'index', '--json']);
}

/** The set's prompts, each with the `lines` that it gets. */
async function askAll(set, hasModel) {
  const host = vaultHost();
  writeNotes(host.vault, { ...set.notes, [RESTART_PROBE.name]: RESTART_PROBE.note });
  if (hasModel) makeVectors(host, set.group);
  await host.open();
  if (hasModel) await untilMeaning(host);
  const asked = [];
  for (const prompt of set.prompts) asked.push({ ...prompt, lines: await host.ask(prompt.text) });
  await host.stop();
  return asked;
}

/** @param {{ part?: 'tuning' | 'unseen', locomoFile?: string }} options */
export default async function quality({ part = 'unseen', locomoFile }) {
  delete process.env.CLAWBRIEF_MODEL_DIR;
  const isInstalled = fs.existsSync(path.join(MODEL_DIR, 'model.bin'));
  if (!isInstalled) console.error('Recall by meaning is skipped: `npm test` installs the model.');
  const idle = idlePrompts(part);
  const small = households(part).map((set) => ({ ...set, prompts: [...set.prompts, ...idle] }));
  const sets = locomoFile ? await locomo(locomoFile) : [...small, ...buried(small)];
  const rows = [];
  for (const group of new Set(sets.map((set) => set.group))) {
    for (const hasModel of isInstalled ? [false, true] : [false]) {
      const asked = [];
      for (const set of sets.filter((each) => each.group === group))
        asked.push(...(await askAll(set, hasModel)));
      rows.push({ group, hasModel, ...outcomes(asked) });
    }
  }
  const measured = Object.keys(COLUMNS).filter((key) => !Number.isNaN(rows[0][key]));
  const title = locomoFile ? 'LoCoMo' : `The ${part} households`;
  printHeading(title, ['Notes', 'Search', ...measured.map((key) => COLUMNS[key])]);
  for (const row of rows) {
    const shares = measured.map((key) => percent(row[key], 1));
    printRow([GROUPS[row.group], row.hasModel ? 'With the model' : 'Words alone', ...shares]);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const args = process.argv.slice(2);
  const part = args.includes('tuning') ? 'tuning' : 'unseen';
  await quality({ part, locomoFile: args.find((arg) => arg.endsWith('.json')) });
}
