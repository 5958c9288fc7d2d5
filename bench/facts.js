// Remembering a fact against two flushed writes, and a turn with 1,000 private facts against one
// with recall.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import fsp from 'node:fs/promises';
import path from 'node:path';
import { direct, factLines, privateFiles } from '../__test__/support/facts.js';
import { anyOf, race } from './measure.js';
import { OWNER, everything, untilIndexed } from './whole.js';

const FACTS = 1000;
/** One person may add 60 facts in an hour. */
const WRITES = 50;

/** A write that is whole or absent, and on disk when it returns. */
async function flushedWrite(file, text) {
  await fsp.writeFile(`${file}.tmp`, text, { flush: true });
  await fsp.rename(`${file}.tmp`, file);
  const folder = await fsp.open(path.dirname(file));
  await folder.sync();
  await folder.close();
}

/** The sentences of `notes`, so that facts and notes share their words. */
function sentences(notes) {
  const bodyOf = (file) => fs.readFileSync(file, 'utf8').split('---\n').at(-1);
  const words = notes.slice(0, FACTS).flatMap((file) => bodyOf(file).match(/\p{L}+/gu));
  return Array.from({ length: FACTS }, (_, n) => words.slice(n * 9, n * 9 + 9).join(' '));
}

export default async function facts(size) {
  const all = everything(size);
  const { host, notes, question } = all;
  await host.start();
  await untilIndexed(all);
  const [few, sharing, many] = ['1001', '1002', '1003'].map((id) => direct(id));
  const texts = sentences(notes);
  await host.tool('profile_remember', { text: 'Rows' }, many);
  fs.appendFileSync(privateFiles(host.state)[0], factLines(texts.slice(1)));

  const asking = () => `What about ${anyOf(texts.slice(100)).split(' ').slice(2, 6).join(' ')}?`;
  let recalled = 0;
  const turn = await race({
    name: 'A turn with 1,000 private facts, against an owner’s turn with recall',
    goal: 1,
    runs: 1000,
    floor: () => host.prompt({ from: OWNER, text: question() }),
    ours: () => host.prompt({ ...many, text: asking() }),
    check(told) {
      assert.match(told, /Older facts are left out/);
      recalled += Number(told.includes('older facts about the speaker'));
    },
  });
  assert.ok(recalled > 100, `only ${recalled} turns recalled an older fact`);

  const remembering = (what, who, visibility, bytes) =>
    race({
      name: `\`profile_remember\`, ${what}, against two flushed writes`,
      goal: 1,
      runs: WRITES,
      async floor() {
        for (const name of ['one', 'two']) await flushedWrite(path.join(host.state, name), bytes);
      },
      ours: (run) => host.tool('profile_remember', { text: `Has hat ${run}`, visibility }, who),
      check: ({ status }) => assert.equal(status, 'remembered'),
    });
  const small = factLines(texts.slice(0, 10));
  const rows = [
    turn,
    await remembering('private', few, 'private', small),
    await remembering('shared', sharing, 'shared', small),
    await remembering('beside 1,000 facts', many, 'private', factLines(texts)),
  ];
  await host.stop();
  return rows;
}
