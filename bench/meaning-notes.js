// The notes of the benchmark with the model. They are the same in every run, so that their vectors
// can be kept, and are made of English words, since invented ones take many more tokens.
import fs from 'node:fs';
import path from 'node:path';
import { BIN } from '../__test__/support/command.js';
import { MODEL_DIR } from '../__test__/support/model.js';
import { seeded } from '../__test__/support/random.js';
import { until } from '../__test__/support/wait.js';
import { household } from './households.js';
import { resultOf } from './measure.js';
import { INDEX_TIMEOUT_MS, writeNotes } from './vault.js';

const FAMILY = household('family');
export const QUESTIONS = FAMILY.prompts
  .filter(({ kind }) => kind === 'question')
  .map(({ text }) => text);

const PROSE = Object.values({ ...household('journal').notes, ...household('team').notes }).join(
  ' ',
);
const WORDS = PROSE.match(/\b[a-z]+\b/g);

/**
 * No word of the question is in the note, but the model knows them all well, so no other note comes
 * near it. The note is the oldest, so it gets its vectors last.
 */
export const RESTART_PROBE = {
  name: 'telescope.md',
  note: '---\ndate: 2019-01-01\n---\n# Telescope\nMy telescope is kept in the attic.\n',
  question: 'Где стоит мой телескоп?',
  answer: 'attic',
};

/** About 1 KB of prose and list. */
function note(n, below) {
  const words = (count) =>
    Array.from({ length: count }, () => WORDS[below(WORDS.length)]).join(' ');
  let text = `---\ntitle: "${words(2)}"\ndate: 202${n % 6}-0${1 + (n % 9)}-1${n % 10}\n---\n\n`;
  while (text.length < 900) text += `${words(15)}. ${words(15)}.\n\n- ${words(12)}\n\n`;
  return text;
}

/** A household's notes, among `count` others. */
export function writeEnglishNotes(vault, count) {
  const { below } = seeded(1);
  writeNotes(vault, { ...FAMILY.notes, [RESTART_PROBE.name]: RESTART_PROBE.note });
  for (let n = 0; n < count; n++)
    writeNotes(vault, { [`notes/part-${n % 100}/note-${n}.md`]: note(n, below) });
}

export const hasModel = fs.existsSync(path.join(MODEL_DIR, 'model.bin'));

/** Runs `clawbrief index`, in this process's state folder unless `env` names another. */
export const makeVectors = (env) =>
  resultOf(BIN, ['index', '--json'], { env: { CLAWBRIEF_MODEL_DIR: MODEL_DIR, ...env } });

/** Waits until `ask` gives what only meaning finds. */
export function untilMeaning({ ask }) {
  const { question, answer } = RESTART_PROBE;
  const isFound = async () => (await ask(question)).join().includes(answer);
  return until(isFound, 'recall by meaning', INDEX_TIMEOUT_MS);
}
