// Races the model against transformers.js on the same weights and texts, with one thread each.
// Usage: race.js <folder>, which docs/internals/model.md says how to fill.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { MODEL_DIR } from '../../__test__/support/model.js';
import { root, run } from '../../scripts/build.js';
import { quantile, timed } from '../measure.js';
import { household } from '../households.js';

/** transformers.js pads a batch to its longest text, so it is given its best of these sizes. */
const BATCHES = [1, 16];

const folder = path.resolve(process.argv[2]);
const { pipeline } = createRequire(path.join(folder, 'package.json'))('@huggingface/transformers');
const queries = household('family').prompts.map((prompt) => prompt.text);
const notes = { ...household('family').notes, ...household('journal').notes };
const lines = Object.values(notes).flatMap((note) => note.split('\n'));
const passages = lines
  .filter((line) => line.length > 30)
  .slice(0, 200)
  .toSorted((a, b) => a.length - b.length);

function ours() {
  const texts = path.join(folder, 'texts.json');
  fs.writeFileSync(texts, JSON.stringify({ queries, passages }));
  const code = fs.readFileSync(path.join(root, 'src/recall/meaning/model.rs'), 'utf8');
  const [, source] = /SOURCE: &str = "(.*)"/.exec(code);
  const example = ['run', '--quiet', '--package=clawbrief-encoder', '--example=time'];
  const args = [...example, '--', path.join(MODEL_DIR, 'model.bin'), source, texts];
  return JSON.parse(run('cargo', args, { stdio: ['ignore', 'pipe', 'inherit'] }));
}

async function theirs(dtype) {
  const options = { dtype, local_files_only: true, session_options: { intraOpNumThreads: 1 } };
  let extract;
  const loadMs = await timed(async () => {
    extract = await pipeline('feature-extraction', folder, options);
  });
  const embed = async (texts) => (await extract(texts, { pooling: 'mean' })).data;
  const queryMs = [];
  const vectors = [];
  for (const query of queries)
    queryMs.push(await timed(async () => vectors.push(await embed([query]))));
  const indexTimes = [];
  for (const size of BATCHES) {
    const index = async () => {
      for (let at = 0; at < passages.length; at += size) await embed(passages.slice(at, at + size));
    };
    indexTimes.push(await timed(index));
  }
  await extract.dispose();
  return { loadMs, queryMs, indexMs: Math.min(...indexTimes), vectors };
}

const dot = (a, b) => a.reduce((sum, number, at) => sum + number * b[at], 0);
const cosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));

const exact = await theirs('fp32');
const results = {
  'transformers.js, floats': exact,
  'transformers.js, int8': await theirs('q8'),
  clawbrief: ours(),
};
console.log(`${queries.length} queries and ${passages.length} passages\n`);
console.log('| | Load, ms | A query, ms | A passage, ms | Least cosine with floats |');
console.log('|---|---|---|---|---|');
for (const [name, { loadMs, queryMs, indexMs, vectors }] of Object.entries(results)) {
  const least = Math.min(...vectors.map((vector, at) => cosine(vector, exact.vectors[at])));
  assert.ok(least > 0.9, `${name} does not run the same model`);
  const times = [loadMs, quantile(queryMs, 0.5), indexMs / passages.length];
  console.log(`| ${[name, ...times.map((ms) => ms.toFixed(1)), least.toFixed(3)].join(' | ')} |`);
}
