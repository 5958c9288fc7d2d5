// Recall through the plugin, beside plain Node reading every note.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import fsp from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { letTimePass } from '../__test__/support/wait.js';
import { FLAT, LINEAR, RECALL, anyOf, median, race, random, readAll, timed } from './measure.js';
import { vaultHost, writeNotes } from './vault.js';

const GRAMMAR = 'the a and of to in was we it for with on that at'.split(' ');
const SYLLABLES = 'ba de fi go hu ja ke li mo nu pa re si to vu wa xe yi zo cru'.split(' ');
const OTHER_SCRIPTS = ['café', 'Müller', '会議は午前中', '护照在抽屉里', 'день', '🌱'];
const syllableOf = (digit) => SYLLABLES[parseInt(digit, 20)];
const spell = (rank) => `${[...rank.toString(20)].map(syllableOf).join('')}k`;
const VOCABULARY = Array.from({ length: 50_000 }, (_, rank) => spell(rank));

/** Invented words, as unevenly used as real ones: the commonest is in nearly every note. */
const word = () => VOCABULARY[Math.floor(VOCABULARY.length ** (random(1e6) / 1e6))];

function sentence(extra = '') {
  const phrases = Array.from({ length: 6 }, () => `${anyOf(GRAMMAR)} ${word()}`);
  return `${phrases.join(' ')}${extra}.`;
}

/**
 * About 1 KB of prose and list. Every third has text that is not ASCII, and one in a hundred is for
 * everybody.
 */
export function note(n) {
  const front = [
    `title: "${word()} ${word()}"`,
    `date: 202${n % 6}-0${1 + (n % 9)}-1${n % 10}`,
    `tags: [${word()}]`,
  ];
  if (n % 100 === 0) front.push('audience: all');
  const otherScript = () => (n % 3 === 0 ? ` ${anyOf(OTHER_SCRIPTS)}` : '');
  let text = `---\n${front.join('\n')}\n---\n\n`;
  while (Buffer.byteLength(text) < 900)
    text += `${sentence()} ${sentence(otherScript())}\n\n- ${sentence()}\n\n`;
  return text;
}

/**
 * Puts `count` notes into `vault`, four folders deep, and returns the files. The suites of a run
 * pass one set on.
 */
export function writeVault(vault, count) {
  const names = Array.from(
    { length: count },
    (_, n) => `notes/area-${n % 5}/topic-${n % 25}/part-${n % 100}/note-${n}.md`,
  );
  const own = path.join(vault, 'notes');
  const spare = process.env.SPARE_NOTES && path.join(process.env.SPARE_NOTES, `${count}`);
  if (spare && fs.existsSync(spare)) fs.renameSync(spare, own);
  else names.forEach((name, n) => writeNotes(vault, { [name]: note(n) }));
  if (spare) process.prependListener('exit', () => fs.renameSync(own, spare));
  return names.map((name) => path.join(vault, name));
}

/** A question that the note in `file` answers. */
export const questionOn = (file) =>
  `What did we say about ${/^- (.*)\.$/m.exec(fs.readFileSync(file, 'utf8'))[1]}?`;

/** The megabytes that a host takes with the notes in `folder`, over what it takes with none. */
export function memoryFor(folder) {
  const script = fileURLToPath(new URL('recall-memory.js', import.meta.url));
  const gained = (...notes) => {
    const printed = execFileSync(process.execPath, ['--expose-gc', script, ...notes]);
    return Number(String(printed).split('\n').at(-1));
  };
  return gained(folder) - gained();
}

export default async function recall({ notes: count }) {
  const host = vaultHost();
  const files = writeVault(host.vault, count);
  const added = memoryFor(path.join(host.vault, 'notes'));
  const textMegabytes = files.reduce((sum, file) => sum + fs.statSync(file).size, 0) / 1e6;
  const built = await timed(host.open);

  const notes = (names) =>
    names.filter((name) => name.endsWith('.md')).map((name) => path.join(host.vault, name));
  const runs = count > 10_000 ? 1 : 3;
  const floorMs = await median(runs, async () =>
    readAll(notes(await fsp.readdir(host.vault, { recursive: true }))),
  );
  const blockingMs = await median(runs, () =>
    notes(fs.readdirSync(host.vault, { recursive: true })).forEach((file) =>
      fs.readFileSync(file, 'utf8'),
    ),
  );
  const floors = { floorMs, blockingMs };

  const questions = Array.from({ length: 1000 }, () => questionOn(files[random(count)]));
  const rows = [
    {
      name: 'Building the index, up to the first answer',
      chart: 'Building the index',
      goal: 1 / 3,
      growth: 11,
      value: built,
      ...floors,
    },
    { name: 'Memory added', unit: 'MB', growth: LINEAR, value: added },
    {
      name: 'Memory added, for each MB of notes',
      unit: 'MB',
      limit: 1,
      value: added / textMegabytes,
    },
    {
      ...(await race({
        name: 'A turn with recall',
        chart: 'Recall',
        goal: 1500,
        growth: RECALL,
        runs: 3000,
        ours: (run) => host.ask(questions[run % 1000]),
        check: (lines) => assert.ok(lines.length),
      })),
      ...floors,
    },
    {
      ...(await race({
        name: 'A turn of small talk',
        growth: FLAT,
        runs: 3000,
        ours: () => host.ask('thanks, talk later'),
        check: (lines) => assert.deepEqual(lines, []),
      })),
      ...floors,
    },
    await race({
      name: 'From an edit until it is recalled',
      limit: 1000,
      runs: 10,
      async before(run) {
        // Each edit comes after an idle spell, and not in a burst with the last.
        await letTimePass(100);
        fs.appendFileSync(anyOf(files), `\nEdition${run}.\n`);
      },
      ours: (run) => host.untilRecalled(`edition${run}`),
    }),
  ];
  await host.stop();
  return rows;
}
