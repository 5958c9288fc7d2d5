// How often small talk and off-topic questions recall something, and how often a real question
// recalls nothing. `node bench/silence.js [FOLDER]` also measures among a folder of other Markdown,
// such as a project's docs. The `tuning` prompts were used to tune the gate. The `unseen` were
// written afterwards: tune on them, and they need replacing.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import * as assistant from './small-talk/assistant.js';
import * as home from './small-talk/household.js';
import * as journal from './small-talk/journal.js';
import * as team from './small-talk/team.js';
import { percent, printHeading, printRow, vaultHost, writeNotes } from './vault.js';

const prompts = (name) =>
  fs
    .readFileSync(new URL(`small-talk/${name}.txt`, import.meta.url), 'utf8')
    .trim()
    .split(/\r?\n/);

export const IDLE_COLUMNS = ['Small talk recalls', 'Off-topic recalls'];

/** The share of each list of idle prompts that recalls anything, as table cells. */
export async function interruptions(host, set = 'unseen') {
  const shares = [];
  for (const list of [prompts(`${set}-chat`), prompts(`${set}-off-topic`)]) {
    let recalled = 0;
    for (const prompt of list) if ((await host.ask(prompt)).length > 0) recalled++;
    shares.push(percent(recalled, list.length));
  }
  return shares;
}

/** Measures each invented vault, among `others` if there are any. */
export async function silence(
  title,
  others = {},
  vaults = { household: home, team, journal, assistant },
) {
  const columns = ['Vault', 'Prompts', 'Questions', 'Right note recalled', 'Silenced'];
  printHeading(title, [...columns, ...IDLE_COLUMNS]);
  for (const [name, vault] of Object.entries(vaults)) {
    const host = vaultHost();
    writeNotes(host.vault, { ...others, ...vault.notes });
    await host.open();
    for (const set of ['tuning', 'unseen']) {
      const asked = vault[set].length;
      let found = 0;
      let silenced = 0;
      for (const { question, note } of vault[set]) {
        const lines = await host.ask(question);
        if (lines.some((line) => line.includes(`(${note}, `))) found++;
        if (lines.length === 0) silenced++;
      }
      const shares = [percent(found, asked), percent(silenced, asked)];
      printRow([name, set, asked, ...shares, ...(await interruptions(host, set))]);
    }
    await host.stop();
  }
  printRow(['Goal', '', '', '', '2%', '15%', '15%']);
}

export const household = (title) => silence(title, {}, { household: home });

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await silence('Vaults of 11 to 20 notes');
  const folder = process.argv[2];
  if (folder) {
    const names = fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => name.endsWith('.md'));
    const others = names.map((name) => [
      path.join('other', name),
      fs.readFileSync(path.join(folder, name), 'utf8'),
    ]);
    await silence(`The same, among ${names.length} other notes`, Object.fromEntries(others));
  }
}
