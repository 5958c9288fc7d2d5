// The cases under "Notes" in cases/README.md, and notes in other languages, through the plugin.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { untilEqual } from './support/wait.js';
import { cases, world } from './support/world.js';

const OWNER = '1001';

/** Starts a host with these notes in `memory/`, and returns what it recalls for a message. */
async function recalling(t, notes) {
  const all = Object.entries({ '.clawvault.json': '{}', 'ready.md': 'Zzyzx.', ...notes });
  const host = await world(t, {
    config: { commands: { ownerAllowFrom: [`telegram:${OWNER}`] } },
    files: Object.fromEntries(all.map(([name, text]) => [`memory/${name}`, text])),
  });
  const recall = async (text, from = OWNER) => (await host.prompt({ from, text })) ?? '';
  await untilEqual(async () => (await recall('zzyzx')).includes('ready.md'), true);
  return recall;
}

for (const name of ['newer-fact', 'host-written-files', 'frontmatter-facts', 'non-latin-words']) {
  const read = (...parts) => fs.readFileSync(path.join(cases, name, ...parts), 'utf8');
  const files = fs.readdirSync(path.join(cases, name, 'memory'), { recursive: true });
  const notes = files.filter((file) => file.endsWith('.md'));
  for (const { say, has = [], lacks = [] } of JSON.parse(read('case.json'))) {
    test(`${name}: ${say}`, async (t) => {
      const texts = notes.map((file) => [file, read('memory', file)]);
      const told = await (await recalling(t, Object.fromEntries(texts)))(say);
      for (const word of has) assert.ok(told.includes(word), told);
      for (const word of lacks) assert.ok(!told.includes(word), told);
    });
  }
}

test('a question finds another form of its word, in its own language', async (t) => {
  const asked = [
    ['Dove sono i miei passaporti?', 'Il passaporto è nel cassetto.'],
    ['Gdzie jest moja książka?', 'Książki leżą na półce.'],
    ['Где мои ключи?', 'Ключ лежит в синей вазе.'],
    ['Πού είναι τα διαβατήρια;', 'Το διαβατήριο είναι στο συρτάρι.'],
    ['איפה המפתחות שלי?', 'מפתח נמצא במגירה.'],
    ['मेरी किताबें कहाँ हैं?', 'किताब अलमारी में है।'],
    ['กุญแจอยู่ที่ไหน', 'วางกุญแจไว้ใต้กระถาง'],
  ];
  const notes = asked.map(([, text], at) => [`n${at}.md`, text]);
  const recall = await recalling(t, Object.fromEntries(notes));
  const missed = [];
  for (const [question, text] of asked)
    if (!(await recall(question)).includes(text)) missed.push(question);
  assert.deepEqual(missed, []);
});

test('a link is quoted by its label, and found by its target too', async (t) => {
  const recall = await recalling(t, { 'a.md': 'Lent the ladder to [[Ravi Menon|next door]]. ^x1' });
  assert.match(await recall('What did I lend Ravi Menon?'), /: Lent the ladder to next door\.$/m);
});

test('a hidden property neither finds a shared note nor is quoted from it', async (t) => {
  const note = '---\naudience: all\nbreed: whippet\naddress: Quayside 4\n---\nRufus is our dog.\n';
  const recall = await recalling(t, { 'dog.md': note });
  assert.match(await recall('What is our Quayside address?'), /address: Quayside 4/);
  assert.doesNotMatch(await recall('What is our Quayside address?', '1002'), /dog\.md/);
  const told = await recall('What breed is our dog Rufus?', '1002');
  assert.match(told, /breed: whippet/);
  assert.doesNotMatch(told, /Quayside/);
});
