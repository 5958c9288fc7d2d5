// Runs recall's own search, in `study.rs`, under weights that are not yet built into the addon.
import { spawn } from 'node:child_process';
import path from 'node:path';
import readline from 'node:readline';
import { root } from '../../scripts/build.js';

/** The vectors of the notes take minutes to make, so they are kept between runs. */
const VECTORS = path.join(root, 'target/fit-vectors');

/**
 * @param {string} model the model's folder
 * @param {any[]} sets as in `households.js`. Each prompt gains its `vector`.
 */
export async function startStudy(model, sets) {
  const args = ['run', '--quiet', '--profile=fast', '--example=study'];
  const child = spawn('cargo', args, { cwd: root, stdio: ['pipe', 'pipe', 'inherit'] });
  const answers = readline.createInterface(child.stdout)[Symbol.asyncIterator]();
  async function send(request) {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { value, done } = await answers.next();
    if (done) throw new Error('the study has stopped');
    return JSON.parse(value);
  }
  const nameOf = (set) => `${set.group} ${set.name}`;

  await send({ model: [model, VECTORS] });
  for (const set of sets) await send({ notes: [nameOf(set), set.notes] });
  const texts = [...new Set(sets.flatMap((set) => set.prompts.map((prompt) => prompt.text)))];
  const floats = await send({ embed: texts });

  /** Each prompt that passes `only`, with its set's name and group, and with what is wanted of it. */
  async function ask(weights, judgement, want, only = () => true) {
    await send({ weights: JSON.stringify(weights) });
    const asked = [];
    for (const set of sets) {
      const prompts = set.prompts.filter(only);
      const messages = prompts.map((prompt) => prompt.text);
      const by_meaning = judgement === 'by_meaning';
      const given = await send({ ask: { notes: nameOf(set), messages, by_meaning, want } });
      const { name, group } = set;
      asked.push(...prompts.map((prompt, at) => ({ ...prompt, name, group, [want]: given[at] })));
    }
    return asked;
  }
  const vectors = new Map(texts.map((text, at) => [text, floats[at]]));
  return { ask, vectors, stop: () => child.stdin.end() };
}
