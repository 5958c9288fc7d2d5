// What is left of a shell's output when it has read guarded files by accident.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { ANN, BOB, HALL, STRANGER, guarded, settings } from './support/guard.js';
import { until } from './support/wait.js';
import { canaries, notOnWindows } from './support/world.js';

const MARK = '[private text hidden]';

/** A function that screens a shell's output in a run of `who`. */
async function shell(host, who = { ...ANN, ...HALL }) {
  const run = await host.begin(who);
  assert.equal(await host.beforeTool(run, 'exec', {}), undefined);
  return (text) => host.afterTool(run, 'exec', text);
}

test('everyday commands show only the view', notOnWindows('runs a POSIX shell'), async (t) => {
  const files = {
    'memory/odd.md':
      '\uFEFF- He said "it is over" CANARY-QUOTE\r\n\tC:\\new\\tab CANARY-SLASH\r\n秘密の話です CANARY-CJK\r\n',
    '../intents/pending.json': JSON.stringify([{ description: 'Watch the post CANARY-INTENT' }]),
    '../.env': 'API_KEY=CANARY-KEY\n',
  };
  const host = await guarded(t, { files });
  const screen = await shell(host);
  const all = 'USER.md MEMORY.md memory/*.md memory/*/*.md ../intents/*.json ../.env';
  for (const command of [
    `cat ${all}`,
    `cat -n ${all}`,
    'grep -rn CANARY ..',
    `grep -C2 CANARY ${all}`,
    `tail -n 9 ${all}`,
    'diff -Nr shared memory; true',
    `sed 's/^/> /' ${all}`,
  ]) {
    const output = execSync(command, { cwd: host.workspace, encoding: 'utf8' });
    assert.ok(canaries(output).length > 5, command);
    assert.deepEqual(canaries(await screen(output)), ['FERRY'], command);
    const wrapped = JSON.parse(
      JSON.parse(await screen(JSON.stringify(JSON.stringify({ output })))),
    );
    assert.deepEqual(canaries(wrapped.output), ['FERRY'], `${command}, as JSON in JSON`);
  }
});

test('a line that is cut short is hidden too, and a short one beside a hidden one', async (t) => {
  const line = 'The results from the clinic came on Tuesday and were not good at all';
  const screen = await shell(
    await guarded(t, { files: { 'memory/a.md': `Notes\n${line}\nHIV\n` } }),
  );
  assert.equal(await screen(`a.md:2:${line.slice(0, 40)}`), MARK);
  assert.equal(await screen(`…${line.slice(20)}`), MARK);
  assert.equal(await screen(`total 0\nNotes\n${line}\nHIV\ndone`), `total 0\n${MARK}\ndone`);
  assert.equal(await screen('Notes\nThe tide is high at noon'), 'Notes\nThe tide is high at noon');
});

test('a person with a shell keeps their own profile', async (t) => {
  const host = await guarded(t, { config: settings({ guard: { tools: { exec: ['family'] } } }) });
  const screen = await shell(host, BOB);
  const both = host.read('memory/contacts/ann.md') + host.read('memory/contacts/bob.md');
  assert.deepEqual(canaries(await screen(both)), ['BOB']);
});

test('it follows new, changed, shared and deleted notes', async (t) => {
  const host = await guarded(t);
  const screen = await shell(host);
  const line = 'The spare key is under the mat';
  for (const [change, expected] of [
    [() => {}, line],
    [() => host.write('memory/new/key.md', line), MARK],
    [() => host.write('memory/new/key.md', `---\naudience: all\n---\n${line}`), line],
    [() => host.write('memory/new/key.md', `---\naudience: all\n---\n## Private\n${line}`), MARK],
    [() => fs.rmSync(host.at('memory/new'), { recursive: true }), line],
  ]) {
    change();
    await until(async () => (await screen(line)) === expected);
  }
});

test('what a chat has said itself is not hidden from it, though its recap holds that', async (t) => {
  const host = await guarded(t);
  const [tide, party] = ['High tide is at noon', 'The party is on Friday'];
  await host.turn({ ...ANN, ...HALL, reply: tide });
  await host.turn({ ...BOB, reply: party });
  await host.stop();
  await host.start();
  assert.equal(await (await shell(host))(`${tide}\n${party}`), `${tide}\n${MARK}`);
});

test('a refusal is not hidden, though it ends with an id that a guarded file holds', async (t) => {
  const host = await guarded(t, { files: { '../credentials/paired.json': '["1009"]' } });
  const run = await host.begin(STRANGER);
  const { blockReason } = await host.beforeTool(run, 'browser', {});
  assert.equal(await host.afterTool(run, 'tool_call', blockReason), blockReason);
});

test("what a subagent reads is screened, since it may take an owner's path from another folder", async (t) => {
  const host = await guarded(t);
  const { trace } = await host.begin({ ...ANN, ...HALL });
  const child = await host.begin({ key: 'agent:main:subagent:elsewhere', trace });
  await host.beforeTool(child, 'read', { path: 'contacts/ann.md' });
  for (const tool of ['read', 'tool_call']) {
    const shown = await host.afterTool(child, tool, host.read('memory/contacts/ann.md'));
    assert.deepEqual(canaries(shown), [], tool);
  }
});

test("an owner's change to a guarded file is not quoted back, even through a wrapper", async (t) => {
  const host = await guarded(t);
  const run = await host.begin({ ...ANN, ...HALL });
  await host.beforeTool(run, 'edit', { path: 'shared/list.md' });
  assert.equal(await host.afterTool(run, 'edit', '+ a'), '+ a');
  await host.beforeTool(
    run,
    'edit',
    { path: 'USER.md' },
    { toolCallId: 'tool_search_code:call:edit:1' },
  );
  assert.match(await host.afterTool(run, 'tool_call', '- a'), /^The call has run/);
});
