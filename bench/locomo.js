// `node bench/locomo.js LOCOMO.json [SCORER.mjs]`: recall's quality on LoCoMo (Maharana et al.,
// 2024), through the plugin. The data set is CC BY-NC, so it is not in this project. The scorer
// defaults to `score.mjs` beside it, and exports `writeVault(conversation, folder)`, which returns
// the questions, and `score(question, text)`.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { anyOf } from './measure.js';
import { IDLE_COLUMNS, interruptions, silence } from './silence.js';
import { percent, printHeading, printRow, vaultHost } from './vault.js';

/**
 * 10,000 notes of 1 KB, of turns drawn at random: real language, in which many words meet by
 * chance.
 */
function crowd(conversations) {
  const turns = conversations.flatMap(({ conversation }) =>
    Object.values(conversation).filter(Array.isArray).flat(),
  );
  const note = (n) => {
    let text = '';
    while (text.length < 950) text += `${anyOf(turns).text}\n\n`;
    return [`crowd/${n % 100}/${n}.md`, text];
  };
  return Object.fromEntries(Array.from({ length: 10_000 }, (_, n) => note(n)));
}

export default async function locomo(file, scorer = path.join(path.dirname(file), 'score.mjs')) {
  const { writeVault, score } = await import(pathToFileURL(path.resolve(scorer)).href);
  const conversations = JSON.parse(fs.readFileSync(file, 'utf8'));
  const cells = (results) => {
    const share = (key) => percent(results.filter((result) => result[key]).length, results.length);
    return [results.length, ...['found', 'covered', 'silenced'].map(share)];
  };
  const all = [];
  printHeading('LoCoMo', [
    'Conversation',
    'Questions',
    'Found',
    'Covered',
    'Silenced',
    ...IDLE_COLUMNS,
  ]);
  for (const conversation of conversations) {
    const host = vaultHost();
    const questions = writeVault(conversation, host.vault);
    await host.open();
    const results = [];
    for (const question of questions) {
      const lines = await host.ask(question.question);
      results.push({ ...score(question, lines.join('\n')), silenced: lines.length === 0 });
    }
    printRow([conversation.sample_id, ...cells(results), ...(await interruptions(host))]);
    all.push(...results);
    await host.stop();
  }
  printRow(['All', ...cells(all), '', '']);
  printRow(['Goal', '', '91%', '67%', '2%', '15%', '15%']);
  await silence('Invented vaults, among 10,000 notes of LoCoMo turns', crowd(conversations));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  if (process.argv[2]) await locomo(process.argv[2], process.argv[3]);
  else throw new Error('usage: node bench/locomo.js LOCOMO.json [SCORER.mjs]');
}
