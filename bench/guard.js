// What the guard adds to a tool call, through the plugin's own hooks.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { letTimePass } from '../__test__/support/wait.js';
import { FLAT, anyOf, race, random, readAll, timed } from './measure.js';
import { writeNotes } from './vault.js';
import { OWNER, ROOM, everything, untilIndexed } from './whole.js';

const RUNS = 2000;
const OUTPUT_BYTES = 100_000;
const PERSON = { from: '1001', key: 'agent:main:telegram:direct:1001' };

/** As much of what `line` gives as fills a tool's output. */
function output(line) {
  let text = '';
  while (text.length < OUTPUT_BYTES) text += `${line()}\n`;
  return text;
}

/** The hooks of a run of `who`, with the host's contexts made beforehand. */
async function hooksOf(host, who) {
  const run = await host.begin(who);
  await host.gate(run);
  await letTimePass(1); // The model takes far longer.
  const { runId, sessionKey, senderId } = host.context(run);
  const context = { runId, sessionKey, requester: { channel: 'telegram', senderId } };
  const [beforeCall] = host.typed.get('before_tool_call');
  return {
    before: (toolName, params) => beforeCall({ toolName, params, toolCallId: 'a' }, context),
    after: (toolName, result) => host.resultFilter({ toolName, toolCallId: 'a', result }, context),
  };
}

export default async function guard(size) {
  const all = everything(size);
  const { host, vault, notes } = all;
  const lists = Array.from({ length: 50 }, (_, n) => `shared/list-${n}.md`);
  writeNotes(host.workspace, Object.fromEntries(lists.map((name) => [name, '- milk\n'])));
  const body = fs.readFileSync(notes[0], 'utf8').split('---\n').at(-1);
  writeNotes(vault, { 'for-all.md': `---\naudience: all\n---\n${body}` });
  await host.start();
  await untilIndexed(all);
  const operator = await hooksOf(host, { from: OWNER });
  const inRoom = await hooksOf(host, { from: OWNER, room: ROOM });
  let person = await hooksOf(host, PERSON);
  await host.prompt(PERSON);

  const resultOf = (text) => ({ content: [{ type: 'text', text }], details: { exitCode: 0 } });
  const word = () => random(36 ** 6).toString(36);
  const logLine = () => {
    const time = `2026-07-26T12:${random(60)}:${random(60)}`;
    return `${time} ${word()}/${word()}.js: ${word()} ${word()} in ${random(900)} ms`;
  };
  const noteLine = () => {
    const file = anyOf(notes);
    const lines = fs.readFileSync(file, 'utf8').split('\n');
    return `${path.relative(host.workspace, file)}:${random(30)}:${anyOf(lines.slice(5))}`;
  };
  const outputs = (line) => Array.from({ length: 20 }, () => resultOf(output(line)));
  const logs = outputs(logLine);
  const greps = outputs(noteLine);
  const decision = (name, file, check, more) =>
    race({
      name,
      runs: RUNS,
      ours: () => person.before('read', { path: file() }),
      check,
      limit: 0.05,
      growth: FLAT,
      ...more,
    });
  const isAllowed = (answer) => assert.ok(!answer?.block);
  const screening = (name, results, check) =>
    race({ name, runs: 300, ours: () => inRoom.after('exec', anyOf(results)), check, limit: 1 });

  await inRoom.before('exec', {});
  const first = {
    name: 'First screened output, which reads the guarded files',
    value: await timed(() => inRoom.after('exec', logs[0])),
    floorMs: await timed(() => readAll(notes)),
  };
  const rows = [
    await race({
      name: "The operator's tool call, both hooks",
      runs: RUNS,
      ours: () => operator.before('exec', {}) ?? operator.after('exec', logs[0]),
      check: (answer) => assert.equal(answer, undefined),
      limit: 0.01,
      growth: FLAT,
    }),
    await decision('A path in the shared folder', () => anyOf(lists), isAllowed),
    await decision(
      'A path that is refused',
      () => 'USER.md',
      (answer) => assert.ok(answer.block),
    ),
    await decision(
      'A shared note, of which a copy is made without its hidden text',
      () => 'memory/for-all.md',
      (answer) => assert.ok(!answer.block),
      { limit: undefined },
    ),
    first,
    await screening('Screening 100 KB of a log', logs, (answer) => assert.equal(answer, undefined)),
    await screening('Screening 100 KB of `grep -rn` on the notes', greps, (answer) =>
      assert.match(answer.result.content[0].text, /private text hidden/),
    ),
    await decision("A run's first path", () => anyOf(lists), isAllowed, {
      before: async () => (person = await hooksOf(host, PERSON)),
    }),
  ];
  await host.stop();
  return rows;
}
