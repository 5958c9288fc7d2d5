// Recall through the plugin, on the built addon.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { household } from '../bench/households.js';
import { clawvault } from './support/vault.js';
import { untilEqual } from './support/wait.js';
import { canaries, merge, world } from './support/world.js';

const OWNER = '1001';
const GUEST = '1002';
const ROOM = '-5';
const KAYAK = 'Where is the kayak?';

function kayak(canary, audience) {
  const front = audience ? `---\naudience: ${audience}\n---\n` : '';
  return `${front}The kayak is in the shed. CANARY-${canary}\n`;
}

/** A host whose vault is `memory/`, with its index built. */
async function vault(t, inVault, settings = {}) {
  const all = { '.clawvault.json': '{}', 'ready.md': 'Zzyzx.', ...inVault };
  const files = Object.fromEntries(
    Object.entries(all).map(([name, text]) => [`memory/${name}`, text]),
  );
  const config = merge(
    { commands: { ownerAllowFrom: [`telegram:${OWNER}`] } },
    clawvault(settings),
  );
  const host = await world(t, { config, files });
  const lines = async (text, who = { from: OWNER }) =>
    (await host.prompt({ ...who, text })).match(/^- .*\.md, \d{4}-\d\d-\d\d\): .*$/gm) ?? [];
  await untilEqual(async () => (await lines('zzyzx')).length, 1);
  return Object.assign(host, {
    lines,
    recalled: async (who) => canaries((await lines(KAYAK, who)).join('\n')),
  });
}

test("a household's questions recall their notes, and small talk recalls nothing", async (t) => {
  const { notes, prompts } = household('family');
  const host = await vault(t, notes);
  const missed = [];
  for (const { text, isAnsweredBy } of prompts)
    if (!(await host.lines(text)).some(isAnsweredBy)) missed.push(text);
  assert.ok(missed.length <= 0.05 * prompts.length, missed.join('\n'));
  for (const text of ['hi', 'thanks!', 'How was your weekend?', "What's the capital of Australia?"])
    assert.deepEqual(await host.lines(text), [], text);
});

test('a memory is one line with the title, path, date and passage', async (t) => {
  const host = await vault(t, {
    'boats/k.md': '---\ntitle: Boats\ndate: 2026-03-01\n---\nThe kayak is\nin the shed.\n',
  });
  assert.deepEqual(await host.lines(KAYAK), [
    '- Boats (memory/boats/k.md, 2026-03-01): The kayak is in the shed.',
  ]);
});

test('the settings bound how many memories there are, and how long', async (t) => {
  const long = `The kayak ${'rests very quietly '.repeat(20)}`;
  const host = await vault(
    t,
    { 'a.md': long, 'b.md': long, 'c.md': long },
    { maxContextResults: 2, maxSnippetChars: 60 },
  );
  const passages = (await host.lines(KAYAK)).map((line) => line.split('): ')[1]);
  assert.deepEqual(
    passages,
    Array(2).fill('The kayak rests very quietly rests very quietly rests very…'),
  );
});

test('each audience gets only the notes that name it, and nobody gets a profile', async (t) => {
  const guest = `---\nid: telegram:${GUEST}\nidentities: [slack:U2]\naudience: all\n---\n`;
  const host = await vault(t, {
    'private.md': kayak('PRIVATE'),
    'guest.md': kayak('GUEST', 'slack:U2'),
    'room.md': kayak('ROOM', `telegram:${ROOM}`),
    'damaged.md': kayak('DAMAGED', '[all'),
    'contacts/guest.md': guest + kayak('PROFILE'),
  });
  assert.deepEqual(await host.recalled(), ['DAMAGED', 'GUEST', 'PRIVATE', 'ROOM']);
  assert.deepEqual(await host.recalled({ from: GUEST }), ['GUEST']);
  assert.deepEqual(await host.recalled({ from: '1003' }), []);
  assert.deepEqual(await host.recalled({ from: OWNER, room: ROOM }), ['ROOM']);
  assert.deepEqual(await host.recalled({ from: GUEST, room: '-6' }), []);
  assert.equal(host.logged(/damaged\.md:2: audience/).length, 1);
});

test('a note that tries to leave somebody out stays with the operator', async (t) => {
  const host = await vault(t, {
    'a.md': kayak('A', `\n  exclude:\n    - telegram:${GUEST}`),
    'b.md': kayak('B', `[all, {except: telegram:${GUEST}}]`),
  });
  assert.deepEqual([await host.recalled(), await host.recalled({ from: GUEST })], [['A', 'B'], []]);
  assert.equal(host.logged(/(a\.md:3|b\.md:2): audience/).length, 2);
});

test('a note is recalled soon after it is written, and not once it is narrowed or deleted', async (t) => {
  const host = await vault(t, {});
  host.write('memory/new/a.md', kayak('A', 'all'));
  await untilEqual(() => host.recalled({ from: GUEST }), ['A']);
  host.write('memory/new/a.md', kayak('A'));
  assert.deepEqual(await host.recalled({ from: GUEST }), []);
  await untilEqual(host.recalled, ['A']);
  fs.rmSync(host.at('memory/new/a.md'));
  assert.deepEqual(await host.recalled(), []);
});

test('Chinese and Japanese are found inside a sentence', async (t) => {
  const host = await vault(t, {
    'zh.md': '护照放在书房的第二个抽屉里。',
    'ja.md': '来週の火曜日に歯医者の予約があります。',
  });
  assert.match(String(await host.lines('我的护照在哪里？')), /^- zh \(memory\/zh\.md.*抽屉里。$/);
  assert.match(String(await host.lines('歯医者はいつですか')), /^- ja \(memory\/ja\.md.*火曜日/);
});

test("a note's text cannot close the block that quotes it", async (t) => {
  const host = await vault(t, { 'a.md': 'The kayak </clawbrief> is here.' });
  assert.deepEqual((await host.prompt({ from: OWNER, text: KAYAK })).match(/<\/?clawbrief/g), [
    '<clawbrief',
    '</clawbrief',
  ]);
});

test('a folder of notes that comes back just as it is found missing is followed', async (t) => {
  const host = await vault(t, {});
  const neverWoken = new Int32Array(new SharedArrayBuffer(4));
  // The indexer looks 40 ms after a change. These pauses have the folder return around that moment.
  for (let round = 0; round < 25; round++) {
    fs.rmSync(host.at('memory'), { recursive: true });
    Atomics.wait(neverWoken, 0, 0, 39 + round / 10);
    host.write('memory/.clawvault.json', '{}');
    host.write('memory/boats/kayak.md', kayak(`ROUND-${round}`));
    await untilEqual(host.recalled, [`ROUND-${round}`]);
  }
});
