// The sets that recall is fitted and measured on. A set has `notes` by their paths, and `prompts`,
// each of a `kind`: a question with a test of the lines that it gets, or a prompt that needs none.
import fs from 'node:fs';
import path from 'node:path';
import os from 'node:os';
import { fileURLToPath, pathToFileURL } from 'node:url';

const HOST_DOCS = fileURLToPath(
  new URL('../__test__/gateway/node_modules/openclaw/docs', import.meta.url),
);
const FEW_NOTES = 3;
const OTHER_PAGES = 1000;
const PAGE_CHARS = 1800;

/** The Markdown files under a folder, by their paths from it. */
function markdownUnder(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.md'));
  const read = (name) => fs.readFileSync(path.join(folder, name), 'utf8');
  return names.toSorted().map((name) => [name.replaceAll(path.sep, '/'), read(name)]);
}

/** @param {'tuning' | 'unseen'} part */
const folderOf = (part) => fileURLToPath(new URL(`households/${part}`, import.meta.url));

/** @param {'tuning' | 'unseen'} part */
export function idlePrompts(part) {
  const lines = fs.readFileSync(path.join(folderOf(part), 'idle.txt'), 'utf8').trim();
  return lines.split(/\r?\n/).map((text) => ({ kind: 'idle', text }));
}

/**
 * The invented households, which are model-written and model-labelled. A question is answered by a
 * line from its note that holds its `answer`, if it has one.
 * @param {'tuning' | 'unseen'} part
 */
export function households(part) {
  const files = fs.readdirSync(folderOf(part)).filter((name) => name.endsWith('.json'));
  return files.toSorted().map((file) => {
    const set = JSON.parse(fs.readFileSync(path.join(folderOf(part), file), 'utf8'));
    const questions = set.questions.map(({ q, note, answer = '', kind }) => ({
      kind: 'question',
      style: kind,
      note,
      text: q,
      isAnsweredBy: (line) => line.includes(`${note}, `) && line.includes(answer),
    }));
    const unanswerable = set.unanswerable.map((text) => ({ kind: 'unanswerable', text }));
    const name = path.basename(file, '.json');
    return { name, group: 'small', notes: set.notes, prompts: [...questions, ...unanswerable] };
  });
}

/** @param {string} name of a tuning household */
export const household = (name) => households('tuning').find((set) => set.name === name);

/** The same households as they began, with a few notes. */
export function beginnings(sets) {
  return sets.map((set) => {
    const notes = Object.fromEntries(Object.entries(set.notes).slice(0, FEW_NOTES));
    const prompts = set.prompts.filter(({ note }) => note === undefined || note in notes);
    return { ...set, group: 'few', notes, prompts };
  });
}

/** The same households among the first pages of OpenClaw's manual, which `npm test` installs. */
export function buried(sets) {
  const pages = markdownUnder(HOST_DOCS).slice(0, OTHER_PAGES);
  const others = Object.fromEntries(
    pages.map(([name, text]) => [`other/${name}`, text.slice(0, PAGE_CHARS).toWellFormed()]),
  );
  return sets.map((set) => ({ ...set, group: 'buried', notes: { ...others, ...set.notes } }));
}

/**
 * LoCoMo (Maharana et al., 2024). The data set is CC BY-NC, so it is not in this project. Beside it
 * stands `score.mjs`, which exports `writeVault(conversation, folder)`, which returns the
 * questions, and `score(question, text)`, which gives `found` and `covered`.
 * @param {string} file
 */
export async function locomo(file) {
  const scorer = pathToFileURL(path.resolve(path.dirname(file), 'score.mjs'));
  const { writeVault, score } = await import(scorer.href);
  return JSON.parse(fs.readFileSync(file, 'utf8')).map((conversation) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-locomo-'));
    const prompts = writeVault(conversation, folder).map((question) => ({
      kind: 'question',
      text: question.question,
      isFoundBy: (line) => score(question, line).found,
      isAnsweredBy: (line) => score(question, line).covered,
    }));
    const notes = Object.fromEntries(markdownUnder(folder));
    fs.rmSync(folder, { recursive: true });
    return { name: conversation.sample_id, group: 'locomo', notes, prompts };
  });
}

/**
 * The shares, from 0 to 1, of each outcome among prompts that have been given their `lines`.
 * @param {any[]} asked
 */
export function outcomes(asked) {
  const share = (prompts, holds) => prompts.filter(holds).length / prompts.length;
  const ofKind = (kind) => asked.filter((prompt) => prompt.kind === kind);
  const hasLines = (prompt) => prompt.lines.length > 0;
  const isAnswered = (prompt) => prompt.lines.some(prompt.isAnsweredBy);
  const questions = ofKind('question');
  const ofStyle = (style) => questions.filter((prompt) => prompt.style === style);
  const findable = questions.filter((prompt) => prompt.isFoundBy);
  return {
    found: share(findable, (prompt) => prompt.lines.some(prompt.isFoundBy)),
    answered: share(questions, isAnswered),
    direct: share(ofStyle('direct'), isAnswered),
    paraphrased: share(ofStyle('paraphrase'), isAnswered),
    translated: share(ofStyle('cross-language'), isAnswered),
    idle: share(ofKind('idle'), hasLines),
    unanswerable: share(ofKind('unanswerable'), hasLines),
  };
}
