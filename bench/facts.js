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
  const [few, sharing, many, other] = ['1001', '1002', '1003', '1004'].map((id) => direct(id));
  const texts = sentences(notes);

  async function turn(who, own, row) {
    const known = privateFiles(host.state);
    await host.tool('profile_remember', { text: 'Rows' }, who);
    const file = privateFiles(host.state).find((each) => !known.includes(each));
    fs.appendFileSync(file, factLines(own.slice(1)));
    const asking = () => `What about ${anyOf(own.slice(100)).split(' ').slice(2, 6).join(' ')}?`;
    let recalled = 0;
    const timed = await race({
      ...row,
      runs: 1000,
      floor: () => host.prompt({ from: OWNER, text: question() }),
      ours: () => host.prompt({ ...who, text: asking() }),
      check(told) {
        assert.match(told, /Older facts are left out/);
        recalled += Number(told.includes('older facts about the speaker'));
      },
    });
    assert.ok(recalled > 100, `only ${recalled} turns recalled an older fact`);
    return timed;
  }
  // Backwards, their words are in no note.
  const backwards = texts.map((text) => [...text].toReversed().join(''));
  const turns = [
    await turn(other, backwards, {
      name: 'A turn that recalls from 1,000 private facts, against one that recalls from the notes',
      goal: 1,
    }),
    await turn(many, texts, { name: 'A turn that recalls from both, against the same' }),
  ];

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
    ...turns,
    await remembering('private', few, 'private', small),
    await remembering('shared', sharing, 'shared', small),
    await remembering('beside 1,000 facts', many, 'private', factLines(texts)),
  ];
  await host.stop();
  return rows;
}
