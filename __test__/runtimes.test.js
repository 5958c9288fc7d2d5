// The runtimes that keep our text, on the stand-in. Codex's shapes are from its plugin's source,
// and gateway/channels/claude-cli.test.js has claude-cli on a real gateway.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { shared } from '../handler.js';
import { findingsLike, json } from './support/command.js';
import { ANN, BOB, HALL, guarded, ruling, settings } from './support/guard.js';
import { FACTS_LINE, canaries, merge, world, write } from './support/world.js';

const CLAUDE = { modelProviderId: 'claude-cli', trace: undefined };
const CODEX = { modelProviderId: 'openai', trace: undefined };
const ON_MAIN = { key: 'agent:main:main' };

const primary = (model, id) => ({
  agents: { defaults: { model, models: { [model]: { agentRuntime: { id } } } } },
});
const onClaude = primary('anthropic/sonnet', 'claude-cli');
const onCodex = primary('openai/gpt', 'codex');
const granting = (tools) => settings({ guard: { tools } });
const say = (role, content) => ({ role, content });

let runs = 0;

delete process.env.CLAUDE_CONFIG_DIR;

/** A run's `before_prompt_build`, after `earlier` turns. Gives its answer, and `run` for later. */
async function prompt(host, who, { earlier = 1, text = 'hello', whole = text } = {}) {
  const run = { runId: `kept-${++runs}`, ...who };
  const pair = [say('user', 'hi'), say('assistant', 'Hi.')];
  const event = { prompt: whole, messages: earlier > 0 ? pair : [] };
  if (who.modelProviderId === 'openai') event.currentUserMessage = text;
  const answer = await host.emit('before_prompt_build', event, host.context(run));
  return { prependContext: '', appendSystemContext: '', ...answer, run };
}

/** The same with the run's end. */
async function turn(host, who, options, end = { success: true }) {
  const answer = await prompt(host, who, options);
  await host.emit('agent_end', { messages: [], ...end }, host.context(answer.run));
  return answer;
}

const ownersFiles = async (host, who) => {
  const bootstrapFiles = [
    { name: 'USER.md', path: path.join(host.workspace, 'USER.md'), content: 'CANARY-USER' },
  ];
  const files = await host.bootstrap(who, { bootstrapFiles });
  return canaries(files.map(({ content }) => content).join('\n'));
};

test('claude-cli has a profile once, whichever hook comes first', async (t) => {
  const host = await guarded(t, { config: onClaude });
  const who = { ...BOB, ...CLAUDE };
  assert.deepEqual(await host.bootstrap(BOB), []);
  const first = await prompt(host, who, { earlier: 0 });
  assert.deepEqual(await host.bootstrap(BOB), []);
  assert.deepEqual(canaries(first.appendSystemContext), ['BOB']);
  assert.equal(first.prependContext, FACTS_LINE);
});

test('a run that falls back to the embedded runtime has its bootstrap files', async (t) => {
  const host = await guarded(t, { config: onClaude });
  const run = await host.begin(BOB);
  assert.deepEqual(canaries((await host.turn(run)).told), ['BOB']);
});

test('a profile counts as said only once the model has answered', async (t) => {
  const host = await guarded(t);
  await host.reset(BOB);
  const said = async (end) =>
    canaries((await turn(host, { ...BOB, ...CLAUDE }, {}, end)).prependContext);
  assert.deepEqual(await said({ success: false }), ['BOB']);
  assert.deepEqual(await said(), ['BOB']);
  assert.deepEqual(await said(), []);
});

test("of a long profile's edit, only the new lines are said", async (t) => {
  const host = await guarded(t);
  const lines = Array.from({ length: 600 }, (_, n) => `Line ${n} of a long file.\n`).join('');
  const save = (text) =>
    host.write('memory/contacts/bob.md', `---\nid: telegram:1002\n---\n${text}`);
  save(lines);
  await turn(host, { ...BOB, ...CLAUDE }, { earlier: 0 });
  save(lines.replace('Line 450 of', 'Moved to Oslo, says'));
  const { prependContext } = await turn(host, { ...BOB, ...CLAUDE });
  assert.match(prependContext, /:\nLine 449 .*\nMoved to Oslo.*\nLine 451 .*\n<\/clawbrief>$/);
});

for (const [name, runtime, config] of [
  ['claude-cli', CLAUDE, onClaude],
  ['Codex', CODEX, onCodex],
]) {
  test(`on ${name}, a session that others share is given nothing personal`, async (t) => {
    const host = await guarded(t, { config: merge(config, { session: { dmScope: 'main' } }) });
    const told = async (on, who) => {
      await on.begin({ ...who, runId: 'first' });
      const files = await ownersFiles(on, who);
      const answer = await turn(on, { ...who, ...runtime }, { text: 'Where is the kayak key?' });
      return [...files, ...canaries(answer.prependContext)];
    };
    assert.deepEqual(await told(host, { ...ANN, ...ON_MAIN }), []);

    const apart = host.reconfigured({ session: { dmScope: 'per-channel-peer' } });
    const own = await told(apart, { ...ANN, ...ON_MAIN });
    for (const canary of ['USER', 'ANN', 'NOTE']) assert.ok(own.includes(canary), canary);
    const client = { key: BOB.key, channel: 'webchat' };
    assert.deepEqual(await told(apart, client), ['BOB'], 'his bootstrap file, and nothing of hers');
  });
}

test('a session that rooms share is not told what was sent to one of them', async (t) => {
  const host = await guarded(t, { config: { session: { groupScope: 'main' } } });
  const inHall = { ...ANN, ...HALL, ...ON_MAIN };
  await host.sent({ ...ANN, ...HALL, key: 'agent:main:cron:bins', text: 'CANARY-SENT' });
  assert.deepEqual(canaries((await turn(host, { ...inHall, ...CLAUDE })).prependContext), []);
  assert.ok(canaries(await host.prompt(inHall)).includes('SENT'));
});

test("while WhatsApp's owner is in doubt, the shared session keeps no USER.md", async (t) => {
  const whatsapp = { dmPolicy: 'allowlist', allowFrom: ['+12025550102'] };
  const config = { ...onClaude, channels: { whatsapp } };
  const host = await world(t, { config });
  const client = { ...ON_MAIN, channel: 'webchat' };
  await prompt(host, { ...client, ...CLAUDE });
  assert.deepEqual(await ownersFiles(host, client), []);
  host.reconfigured(onCodex);
  assert.equal(findingsLike(/answers only owners/).length, 1);
});

test('a gateway without a channel or an owner briefs its Control UI', async (t) => {
  const host = await guarded(t, { config: { commands: { ownerAllowFrom: [] } } });
  const client = { ...ON_MAIN, ...CLAUDE, channel: 'webchat' };
  const { prependContext } = await turn(host, client, { text: 'Where is the kayak key?' });
  assert.ok(canaries(prependContext).includes('NOTE'));
});

test("claude-cli's own tools are judged as the host's are", async (t) => {
  const config = { agents: { defaults: { sandbox: { mode: 'all' } } } };
  const host = await guarded(t, { config });
  const { run: bobs } = await prompt(host, { ...BOB, ...CLAUDE });
  const { run: anns } = await prompt(host, { ...ANN, ...HALL, ...CLAUDE });
  for (const run of [bobs, anns]) {
    for (const tool of ['exec', 'grep', 'glob', 'notebook_edit', 'agent'])
      assert.equal(await ruling(host, run, tool), 'refused', tool);
    assert.equal(await ruling(host, run, 'edit', { path: 'memory/safe.md' }), 'refused');
    assert.equal(await ruling(host, run, 'todo_write'), 'allowed');
  }
  const { params } = await host.beforeTool(bobs, 'skill', { skill: 'security-review' });
  assert.equal(params.skill, 'openclaw-skills:security-review');
});

test('claude-cli opens no file for an @, unless the operator wrote it', async (t) => {
  const host = await guarded(t);
  const sent = async (who, text) => {
    const { run } = await prompt(host, { ...who, ...CLAUDE, trace: { traceId: `${++runs}` } });
    return host.filtered(run, 'input', text);
  };
  for (const text of ['@USER.md', 'a @memory/ferry.md.', '@a://../USER.md', 'b\n@"memory"'])
    assert.equal(await sent(BOB, text), text.replace('@', '@ '));
  for (const text of ['@ann hello', 'ann@USER.md']) assert.equal(await sent(BOB, text), text);
  assert.equal(await sent(ANN, '@USER.md'), '@USER.md');
  assert.equal(host.filtered(await host.begin(BOB), 'input', '@USER.md'), '@USER.md');
});

test("Claude Code's own memory costs others its tools, unless they are granted it", async (t) => {
  const host = await guarded(t);
  const isHeld = async (on, who) => 'toolsAllow' in (await turn(on, { ...who, ...CLAUDE }));
  assert.equal(await isHeld(host, BOB), false);
  write(path.join(host.state, '.claude/CLAUDE.md'), 'I am in debt.');
  assert.equal(await isHeld(host, BOB), true);
  assert.equal(await isHeld(host, { ...ANN, ...HALL }), true);
  assert.equal(await isHeld(host, ANN), false);
  assert.equal(await isHeld(host.reconfigured(granting({ 'claude-cli': ['family'] })), BOB), false);
});

test('Codex answers only owners, and those who are granted it', async (t) => {
  const host = await guarded(t, { config: onCodex });
  assert.match(await host.dispatch(BOB), /can't answer you here yet/);
  assert.equal(host.logged(/runs on Codex.*\/brief allow codex all/).length, 1);
  assert.deepEqual((await turn(host, { ...BOB, ...CODEX })).toolsAllow, []);
  const inHall = { ...ANN, ...HALL, ...CODEX };
  assert.equal((await turn(host, inHall)).toolsAllow, undefined);
  const whole = '[Startup context loaded by runtime]\nA note';
  assert.deepEqual((await turn(host, inHall, { whole })).toolsAllow, []);

  const granted = host.reconfigured(granting({ codex: ['family'] }));
  assert.equal(await granted.dispatch(BOB), undefined);
  const { run, toolsAllow } = await prompt(granted, { ...BOB, ...CODEX });
  assert.equal(toolsAllow, undefined);
  const patch = (file) => ({
    command: `*** Begin Patch\n*** Add File: ${file}\n+a\n*** End Patch`,
  });
  assert.equal(await granted.beforeTool(run, 'apply_patch', patch('shared/a.md')), undefined);
  assert.equal(await ruling(granted, run, 'apply_patch', patch('AGENTS.md')), 'refused');
  assert.equal(await ruling(granted, run, 'exec', { command: 'cat USER.md' }), 'refused');
});

test("a fault leaves somebody else's run no tools, and the operator's alone", async (t) => {
  const host = await guarded(t);
  const anns = await host.begin(ANN);
  t.mock.method(shared.engine, 'keptPrompt', () => assert.fail('broken'));
  assert.deepEqual((await prompt(host, { ...BOB, ...CLAUDE })).toolsAllow, []);
  assert.equal((await prompt(host, { ...anns, ...CLAUDE })).toolsAllow, undefined);
});

test('a runtime that is not known is stopped before the model', async (t) => {
  const host = await guarded(t);
  const { run } = await prompt(host, { ...BOB, ...CLAUDE, modelProviderId: 'google-gemini-cli' });
  assert.match(await host.gate(run), /can't answer you here yet/);
});

test('Codex may build a prompt twice, and ends a run with its own messages alone', async (t) => {
  const host = await guarded(t, { config: onCodex });
  const who = { ...ANN, ...ON_MAIN, ...CODEX };
  await host.reset(who);
  const first = await prompt(host, who, { text: 'What is the tide?' });
  const second = await prompt(host, first.run, { text: 'What is the tide?' });
  assert.deepEqual(canaries(first.prependContext), ['ANN']);
  assert.equal(second.prependContext, first.prependContext);
  const messages = [
    say('user', 'What is the tide?'),
    say('toolResult', 'High'),
    say('assistant', 'It is high at noon.'),
  ];
  await host.emit('agent_end', { messages, success: true }, host.context(first.run));
  assert.equal((await turn(host, who, { text: '' })).prependContext, '');
  await host.reset(who);
  const { prependContext } = await turn(host, who, { earlier: 0 });
  assert.match(prependContext, /CANARY-ANN[^]*high at noon/);
});

test('explain and doctor name the runtime', async (t) => {
  const acp = { type: 'acp', match: { channel: 'telegram', peer: { kind: 'group', id: '-500' } } };
  const channels = { telegram: { dmPolicy: 'open', allowFrom: ['*'] } };
  const host = await guarded(t, { config: { channels } });
  assert.equal(json('explain', 'telegram:1002').runtime, 'embedded');
  assert.ok(json('doctor').passed.includes('embedded runtime'));

  host.reconfigured({ ...onClaude, bindings: [acp] });
  const bobs = json('explain', 'telegram:1002');
  assert.deepEqual([bobs.runtime, bobs.bootstrapFiles], ['claude-cli', []]);
  assert.deepEqual(canaries(bobs.appendSystemContext), ['BOB']);
  const halls = json('explain', 'telegram:1002', '--room', 'telegram:-500');
  assert.deepEqual([halls.runtime, halls.sections, halls.tools], ['acp', [], []]);
  assert.match(halls.leftOut[0].reason, /calls no hook/);
  for (const words of [/runs on claude-cli/, /bindings\[0\]/, /no hook.* nor guarded$/])
    assert.equal(findingsLike(words).length, 1, words);

  const owners = { ...acp, match: { channel: 'telegram', peer: { kind: 'direct', id: '1001' } } };
  host.reconfigured({ ...onClaude, bindings: [owners] });
  assert.equal(findingsLike(/calls no hook, so it is not briefed$/).length, 1);

  host.reconfigured({ ...onCodex, session: { dmScope: 'main' } });
  assert.match(json('explain', 'telegram:1002').leftOut[0].reason, /runs on Codex/);
  assert.equal(findingsLike(/on Codex nobody there is given/)[0].problem, true);
  assert.match(findingsLike(/answers only owners/)[0].fix, /agentRuntime\.id' openclaw/);
});
