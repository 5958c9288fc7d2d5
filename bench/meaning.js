// Recall with the model: a turn, its memory and a restart, beside the host's own memory_search.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { MODEL_DIR } from '../__test__/support/model.js';
import { root } from '../__test__/support/world.js';
import { node24 } from '../scripts/isolated.js';
import {
  QUESTIONS,
  RESTART_PROBE,
  hasModel,
  makeVectors,
  untilMeaning,
  writeEnglishNotes,
} from './meaning-notes.js';
import { megabytes, quantile, race, resultOf } from './measure.js';
import { vaultHost } from './vault.js';

/** The vectors of this many notes are made anew in each run, to time that. */
const SAMPLE_NOTES = 100;

/** Milliseconds that `clawbrief index` takes for each note. */
function indexingTime() {
  writeEnglishNotes(vaultHost().vault, SAMPLE_NOTES);
  const { seconds, notesDone } = makeVectors();
  return (1000 * seconds) / notesDone;
}

/** The host's times on the same notes and questions, if it is installed. */
function hostTimes(host) {
  if (!fs.existsSync(node24)) {
    console.error('The race against memory_search is skipped: `npm run test:gateway` installs it.');
    return {};
  }
  const script = path.join(root, 'bench/memory-search.js');
  return resultOf(script, [host.workspace, JSON.stringify(QUESTIONS)], { node: node24 });
}

/** The time for which each of `texts` keeps the event loop busy. */
async function holds(host, texts) {
  const times = [];
  for (const text of texts) {
    const before = performance.eventLoopUtilization();
    await host.ask(text);
    times.push(performance.eventLoopUtilization(before).active);
  }
  return times;
}

export default async function meaning({ notes: count }) {
  if (!hasModel)
    return console.error('Recall by meaning is skipped: `npm test` installs the model.');
  delete process.env.CLAWBRIEF_MODEL_DIR;
  const noteMs = indexingTime();

  const host = vaultHost();
  writeEnglishNotes(host.vault, count);
  const own = path.join(host.state, 'clawbrief');
  const kept = path.join(root, 'target/bench-vectors', `${count}`);
  if (!fs.existsSync(kept)) {
    const minutes = Math.ceil((noteMs * count) / 60_000);
    console.error(`Making vectors once, in ${kept}. That takes about ${minutes} min.`);
  }
  fs.mkdirSync(kept, { recursive: true });
  fs.mkdirSync(own);
  const links = { vectors: kept, model: MODEL_DIR };
  const link = (name) => fs.symlinkSync(links[name], path.join(own, name), 'junction');
  Object.keys(links).forEach(link);
  const { notes, withVectors } = makeVectors();
  assert.equal(withVectors, notes);
  const restart = resultOf(path.join(root, 'bench/meaning-restart.js'), [host.workspace]);
  const theirs = hostTimes(host);

  for (const name of Object.keys(links)) fs.unlinkSync(path.join(own, name));
  await host.open();
  assert.ok(!(await host.ask(RESTART_PROBE.question)).join().includes(RESTART_PROBE.answer));
  const withWords = megabytes();
  Object.keys(links).forEach(link);
  await untilMeaning(host);

  let answered = 0;
  const turn = await race({
    name: 'A turn with recall',
    usualLimit: 10,
    runs: 3 * QUESTIONS.length,
    ours: (run) => host.ask(QUESTIONS[run % QUESTIONS.length]),
    check: (lines) => (answered += Math.min(lines.length, 1)),
  });
  assert.ok(answered > QUESTIONS.length, 'most questions recall nothing');
  const smallTalk = await race({
    name: 'A turn of small talk',
    usualLimit: 10,
    runs: 300,
    ours: () => host.ask('thanks, talk later'),
    check: (lines) => assert.deepEqual(lines, []),
  });
  const hold = quantile(await holds(host, QUESTIONS), 0.5);
  const added = megabytes() - withWords;
  await host.stop();
  const against = (floorMs) => floorMs && { floorMs, goal: 2 };
  return [
    { ...turn, ...against(theirs.queryMs) },
    smallTalk,
    { name: 'Of a turn, on the event loop', limit: 1, value: hold },
    {
      name: 'Memory that the model and the vectors add',
      unit: 'MB',
      usualLimit: 200,
      value: added,
    },
    { name: 'A start, until words recall', value: restart.wordsMs, ...against(theirs.indexMs) },
    {
      name: 'A start with cached vectors, until meaning recalls',
      usualLimit: 2000,
      value: restart.meaningMs,
    },
    {
      name: "Making one note's vectors, on all cores",
      value: noteMs,
      floorMs: theirs.indexMs && theirs.indexMs / notes,
    },
  ];
}
