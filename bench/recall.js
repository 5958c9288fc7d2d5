// Recall through the plugin, beside plain Node reading every note.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quantile, race, random, timed } from './measure.js';
import { household } from './silence.js';
import { vaultHost, writeNotes } from './vault.js';

const GRAMMAR = 'the a and of to in was we it for with on that at'.split(' ');
const SYLLABLES = 'ba de fi go hu ja ke li mo nu pa re si to vu wa xe yi zo cru'.split(' ');
const OTHER_SCRIPTS = ['café', 'Müller', '会議は午前中', '护照在抽屉里', 'день', '🌱'];
const VOCABULARY = 50_000;

/** Invented words, as unevenly used as real ones: the commonest is in nearly every note. */
function word() {
  const rank = Math.floor(VOCABULARY ** (random(1e6) / 1e6));
  return `${[...rank.toString(20)].map((digit) => SYLLABLES[parseInt(digit, 20)]).join('')}k`;
}

const sentence = (extra = '') => `${Array.from({ length: 6 }, () => `${GRAMMAR[random(GRAMMAR.length)]} ${word()}`).join(' ')}${extra}.`;

/** About 1 KB of prose and list. Every third has text that is not ASCII. */
function note(n) {
  let text = `---\ntitle: "${word()} ${word()}"\ndate: 202${n % 6}-0${1 + (n % 9)}-1${n % 10}\ntags: [${word()}]\n---\n\n`;
  while (Buffer.byteLength(text) < 900) {
    text += `${sentence()} ${sentence(n % 3 ? '' : ` ${OTHER_SCRIPTS[random(OTHER_SCRIPTS.length)]}`)}\n\n- ${sentence()}\n\n`;
  }
  return text;
}

/** Writes `count` notes, three folders deep, and returns the files. */
export const writeVault = (vault, count) =>
  Array.from({ length: count }, (_, n) => writeNotes(vault, { [`area-${n % 5}/topic-${n % 25}/part-${n % 100}/note-${n}.md`]: note(n) })[0]);

export default async function recall({ notes: count }) {
  await household('recall, a household of 20 notes');
  const host = vaultHost();
  const files = writeVault(host.vault, count);
  // Blocking reads are Node's quickest way through small files.
  const readEveryNote = () => {
    for (const name of fs.readdirSync(host.vault, { recursive: true })) if (name.endsWith('.md')) fs.readFileSync(path.join(host.vault, name), 'utf8');
  };
  const floors = [];
  for (let run = 0; run < 5; run++) floors.push(await timed(readEveryNote));
  const floorMs = quantile(floors, 0.5);

  const before = process.memoryUsage.rss();
  const rows = [{ name: 'Building the index, up to the first answer', goal: 0.33, floorMs, ms: await timed(host.open) }];
  console.log(`\nIndexing ${count} notes added ${Math.round((process.memoryUsage.rss() - before) / 1e6)} MB`);

  const questions = Array.from({ length: 1000 }, () => {
    const item = /^- (.*)\.$/m.exec(fs.readFileSync(files[random(count)], 'utf8'))[1];
    return `What did we say about ${item}?`;
  });
  const turn = await race({ name: 'A turn with recall', goal: 300, runs: 3000, ours: (run) => host.ask(questions[run % 1000]), check: (lines) => assert.ok(lines.length) });
  const smallTalk = await race({ name: 'A turn of small talk', runs: 3000, ours: () => host.ask('thanks, talk later'), check: (lines) => assert.deepEqual(lines, []) });
  const edit = await race({
    name: 'From an edit until it is recalled', runs: 20,
    before: (run) => sleep(100).then(() => fs.appendFileSync(files[random(count)], `\nEdition${run}.\n`)),
    ours: (run) => host.until(`edition${run}`),
  });
  await host.stop();
  return [...rows, { ...turn, floorMs }, { ...smallTalk, floorMs }, edit];
}
