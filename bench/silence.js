// How often small talk and off-topic questions recall something, and how often a real question recalls nothing.
// `small-talk/tuning-*` were used to tune the gate. `unseen-*` were written afterwards: tune on them, and they need replacing.
import fs from 'node:fs';
import { notes, tuning, unseen } from './small-talk/household.js';
import { percent, vaultHost, writeNotes } from './vault.js';

const prompts = (name) => fs.readFileSync(new URL(`small-talk/${name}.txt`, import.meta.url), 'utf8').trim().split(/\r?\n/);

/** The share of each list of idle prompts that recalls anything, as table cells. */
export async function interruptions(host, set = 'unseen') {
  const shares = [];
  for (const list of [prompts(`${set}-chat`), prompts(`${set}-off-topic`)]) {
    let recalled = 0;
    for (const prompt of list) if ((await host.ask(prompt)).length > 0) recalled++;
    shares.push(percent(recalled, list.length));
  }
  return shares.join(' | ');
}

/** Measures a household's 20 notes, among `others` if there are any. */
export async function household(title, others = {}) {
  const host = vaultHost();
  writeNotes(host.vault, { ...others, ...notes });
  await host.open();
  console.log(`\n${title}\n\n| Prompts | Right note recalled | Silenced | Small talk recalls | Off-topic recalls |\n|---|---|---|---|---|`);
  for (const [set, questions] of Object.entries({ tuning, unseen })) {
    let [found, silenced] = [0, 0];
    for (const { question, note } of questions) {
      const lines = await host.ask(question);
      if (lines.some((line) => line.includes(`(${note}, `))) found++;
      if (lines.length === 0) silenced++;
    }
    console.log(`| ${set} | ${percent(found, questions.length)} | ${percent(silenced, questions.length)} | ${await interruptions(host, set)} |`);
  }
  console.log('| Goal | | 2% | 15% | 15% |');
  await host.stop();
}
