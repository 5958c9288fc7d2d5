// `node bench/fit.js LOCOMO.json`: fits recall's weights on the tuning sets, and rewrites
// weights.json. It needs the model and OpenClaw's manual, both of which `npm test` installs.
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../scripts/build.js';
import { choose, fitAssumedMeaning, fitOrder } from './fit/ranking.js';
import { fitSilence } from './fit/silence.js';
import { startStudy } from './fit/study.js';
import { beginnings, buried, households, idlePrompts, locomo } from './households.js';

const FILE = path.join(root, 'src/recall/search/weights.json');
/** Of values that do equally well, the first is taken. */
const WORD_CHOICES = {
  bm25_k1: [1.2, 1.6, 2],
  bm25_b: [0.75, 0.9, 0.6],
  date: [5, 10, 15],
  alike: [0.5, 0.7, 0.3],
  chat: [0.5, 0.8, 1],
};
const LINE_CHOICES = { same_note: [1, 1.5, 2, 2.5], margin: [4, 5, 6, 8, 10] };
const SILENCE = {
  by_words: { mostIdle: { small: 0.055, buried: 0.12 }, mostLost: 0.08 },
  by_meaning: { mostIdle: { small: 0.06, buried: 0.1 }, mostLost: 0.04 },
};
/** Each set is asked one in this many of the idle prompts. */
const IDLE_STRIDE = 4;

if (!process.argv[2]) throw new Error('usage: node bench/fit.js LOCOMO.json');
const small = households('tuning');
const idle = idlePrompts('tuning');
const sets = [
  ...beginnings(small),
  ...small,
  ...(await locomo(process.argv[2])),
  ...buried(small),
].map((set, at) => {
  const share = idle.filter((_, n) => n % IDLE_STRIDE === at % IDLE_STRIDE);
  return { ...set, prompts: [...set.prompts, ...share] };
});

const study = await startStudy(path.join(root, 'target/model'), sets);
const weights = JSON.parse(fs.readFileSync(FILE, 'utf8'));
for (const judgement of ['by_words', 'by_meaning']) {
  // The present weights pick the first candidates, so the order is fitted twice.
  await fitOrder(study, weights, judgement);
  if (judgement === 'by_words')
    await choose(study, weights, judgement, weights.words, WORD_CHOICES);
  await fitOrder(study, weights, judgement);
  await choose(study, weights, judgement, weights[judgement], LINE_CHOICES);
  console.log(judgement);
  const groups = await fitSilence(study, weights, judgement, SILENCE[judgement]);
  console.log(JSON.stringify(groups, rounded, 1).replace(/\n {2}/g, ' '));
}
await fitAssumedMeaning(study, weights);
study.stop();
fs.writeFileSync(FILE, `${JSON.stringify(weights, rounded, 1)}\n`);

function rounded(_, value) {
  return typeof value === 'number' ? Number(value.toFixed(3)) : value;
}
