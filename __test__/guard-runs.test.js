// Whose a run is, what it inherits, and who gets one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { clawbrief } from './support/command.js';
import { ANN, BOB, HALL, STRANGER, guarded, ruling, settings } from './support/guard.js';

let serial = 0;
const trace = () => ({ traceId: `trace-${++serial}` });
const subagent = (more) => ({ key: `agent:main:subagent:${++serial}`, ...more });

/** Which column of the guard's table a run is in, and whether it has the family's note. */
async function standingOf(host, run) {
  await host.prompt(run);
  const may = async (tool, args) => (await ruling(host, run, tool, args)) === 'allowed';
  if (await may('read', { path: 'USER.md' })) return 'operator';
  const column = (await may('exec')) ? 'owner' : 'other';
  return `${column}${(await may('read', { path: 'memory/ferry.md' })) ? ' with view' : ''}`;
}

const standing = async (host, who) => standingOf(host, await host.begin(who));

async function ownersFiles(host, who) {
  const bootstrapFiles = ['AGENTS.md', 'USER.md', 'users/a/USER.md', 'MEMORY.md'].map((name) => ({
    name,
    path: host.at(name),
    content: '',
  }));
  const files = await host.bootstrap(who, { bootstrapFiles });
  assert.equal(files[0].name, 'AGENTS.md');
  return files.filter(({ name }) => /USER|MEMORY/.test(name)).length;
}

test('a subagent, its own subagent and their announcement inherit audience and authority', async (t) => {
  const host = await guarded(t);
  for (const [who, expected] of [
    [ANN, 'operator'],
    [{ ...ANN, ...HALL }, 'owner with view'],
    [BOB, 'other with view'],
  ]) {
    const parent = { ...who, trace: trace() };
    assert.equal(await standing(host, parent), expected);
    const child = subagent({ trace: parent.trace });
    assert.equal(await standing(host, child), expected, 'by its trace');
    assert.equal(await host.prompt(child), '', 'it is not briefed');
    const grandchild = subagent();
    await host.emit(
      'subagent_spawned',
      {},
      { requesterSessionKey: child.key, childSessionKey: grandchild.key },
    );
    assert.equal(await standing(host, grandchild), expected, 'by the hook');
    const { sessionKey: key } = host.context(who);
    await host.begin({ ...STRANGER, ...HALL });
    const inputProvenance = {
      kind: 'inter_session',
      sourceSessionKey: child.key,
      sourceTool: 'subagent_announce',
    };
    assert.equal(await standing(host, { key, inputProvenance }), expected, 'whoever spoke since');
  }
  assert.equal(await standing(host, subagent({ trace: trace() })), 'other', 'untraced');
});

test("the operator's message to a person's session has that person's view", async (t) => {
  const host = await guarded(t);
  await host.begin(ANN);
  const inputProvenance = {
    kind: 'inter_session',
    sourceSessionKey: ANN.key,
    sourceTool: 'sessions_send',
  };
  assert.equal(
    await standing(host, { key: BOB.key, channel: 'webchat', inputProvenance }),
    'owner with view',
  );
  assert.equal(await standing(host, { key: BOB.key, trigger: 'heartbeat' }), 'other with view');
});

test("the operator's job keeps her files in a session that she named, or in her Control UI chat", async (t) => {
  const host = await guarded(t);
  const current = (sessionKey) => ({ sessionTarget: 'current', sessionKey });
  const toOwner = { mode: 'announce', channel: 'telegram', to: ANN.from };
  for (const [rest, job, expected] of [
    ['daily', { delivery: toOwner }, 'operator'],
    ['daily', { delivery: { mode: 'none' } }, 'operator'],
    ['voice:12025550102', { delivery: { mode: 'none' } }, 'owner'],
    ['cron:a', current('agent:main:dashboard:1'), 'operator'],
    ['cron:a', current(BOB.key), 'owner'],
    ['cron:a', { sessionKey: 'agent:main:dashboard:1' }, 'owner'],
  ]) {
    const jobs = [{ id: 'a', delivery: { mode: 'announce' }, ...job }];
    await host.start({ getCron: () => ({ list: async () => jobs }) });
    // Only the first hook of a run is told its job.
    const who = { key: `agent:main:${rest}`, channel: null, trigger: 'cron', jobId: 'a' };
    const run = { ...(await host.begin(who)), jobId: undefined };
    assert.equal(await standingOf(host, run), expected, `${rest} ${JSON.stringify(job)}`);
  }
});

test('the operator stays the operator in another agent, and when the host resumes her work', async (t) => {
  const host = await guarded(t);
  const withGuests = host.reconfigured({ gateway: { roles: { definitions: { guest: {} } } } });
  const from = (sourceSessionKey, sourceTool, kind = 'inter_session') => ({
    inputProvenance: { kind, sourceSessionKey, sourceTool },
  });
  const client = { channel: 'webchat', chat: 'webchat' };
  const scout = { key: 'agent:scout:main', ...client };
  const chat = { key: 'agent:main:dashboard:2', channel: null };
  const recovery = (key) => ({
    key,
    channel: null,
    ...from(key, 'main_session_restart_recovery', 'internal_system'),
  });
  await host.begin(ANN);
  await host.begin(BOB);
  assert.equal(await standing(withGuests, recovery(chat.key)), 'other');
  for (const [who, expected] of [
    [{ ...scout, ...from(ANN.key, 'sessions_send') }, 'operator'],
    [{ ...scout, ...from(BOB.key, 'sessions_send') }, 'other'],
    [{ ...chat, ...client, ...from('image_generate:1', 'image_generate') }, 'operator'],
    [{ ...chat, ...from('agent:main:gone', 'subagent_interrupted_resume') }, 'other'],
    [recovery('agent:main:dashboard:3'), 'operator'],
  ]) {
    assert.equal(await standing(host, who), expected, JSON.stringify(who));
  }
});

test("the host's housekeeping runs for the operator's conversation only", async (t) => {
  const host = await guarded(t);
  const key = () => `agent:main:internal-session-effects:${++serial}`;
  const onDiscord = {
    channel: 'discord',
    from: '7',
    chat: '70',
    key: 'agent:main:discord:direct:7',
  };
  const owners = await guarded(t, { config: { commands: { ownerAllowFrom: ['discord:7'] } } });
  for (const [gateway, who, isStopped] of [
    [owners, onDiscord, false],
    [host, ANN, false],
    [host, BOB, true],
    [host, { ...ANN, ...HALL }, true],
  ]) {
    const run = await gateway.begin({ ...who, trace: trace() });
    const flush = await gateway.begin({
      key: key(),
      channel: null,
      trigger: 'memory',
      trace: run.trace,
    });
    const review = await gateway.begin({
      ...who,
      key: key(),
      runId: `skill-workshop-review:${serial}`,
    });
    assert.deepEqual([await gateway.gate(flush), await gateway.gate(review)].map(Boolean), [
      isStopped,
      isStopped,
    ]);
  }
});

test("hooks alone drop the owner's files where the key proves a room or a non-owner", async (t) => {
  const host = await guarded(t, { routes: ['hooks'] });
  const left = [ANN, { from: '1002' }, BOB, { ...ANN, ...HALL }].map((who) =>
    ownersFiles(host, who),
  );
  assert.deepEqual(await Promise.all(left), [3, 3, 0, 0]);
});

test('on a session that is shared by choice, the bootstrap follows the speaker', async (t) => {
  const host = await guarded(t, { config: { session: { dmScope: 'main' } } });
  for (const [from, left] of [
    ['1001', 3],
    ['1002', 0],
    ['1001', 3],
  ]) {
    assert.equal(await host.dispatch({ from }), undefined);
    const run = await host.begin({ from });
    assert.equal(await ownersFiles(host, run), left);
    await host.emit('agent_end', { success: true }, host.context(run));
  }
});

test("a run whose prompt has the owner's files after all is stopped", async (t) => {
  const host = await guarded(t);
  const systemPrompt = `# Project Context\n## ${host.at('USER.md')}\nAnn`;
  assert.match(await host.gate(await host.begin(BOB), { systemPrompt }), /^Sorry/);
  assert.equal(await host.gate(await host.begin(BOB), { systemPrompt: '## USER.md' }), undefined);
  assert.equal(await host.gate(await host.begin(ANN), { systemPrompt }), undefined);
});

test('a second sender waits for the running turn, but not its own sender, an owner or another chat', async (t) => {
  const host = await guarded(t);
  const room = { room: '-501', key: undefined };
  const bob = await host.begin({ ...BOB, ...room });
  await host.prompt(bob);
  const admitted = [];
  const dispatch = (name, who) => host.dispatch(who).then(() => admitted.push(name));
  const waiting = dispatch('stranger', { ...STRANGER, ...room });
  await dispatch('bob', { ...BOB, ...room });
  await dispatch('ann', { ...ANN, ...room });
  await dispatch('elsewhere', STRANGER);
  await tick();
  assert.deepEqual(admitted, ['bob', 'ann', 'elsewhere']);
  await host.emit('agent_end', { success: true }, host.context(bob));
  await waiting;
});

test("an owner's direct message does not wait for her run on another channel", async (t) => {
  const ownerAllowFrom = ['telegram:1001', 'sms:+12025550101'];
  const host = await guarded(t, { config: { commands: { ownerAllowFrom } } });
  const run = await host.begin({ from: ANN.from });
  await host.prompt(run);
  let isAdmitted = false;
  const arrival = host
    .dispatch({ channel: 'sms', from: '+12025550101' })
    .then(() => (isAdmitted = true));
  await tick();
  const wasAdmitted = isAdmitted;
  await host.emit('agent_end', { success: true }, host.context(run));
  await arrival;
  assert.ok(wasAdmitted);
});

test('a message by which the host would open a file without a tool gets no run', async (t) => {
  const host = await guarded(t, { files: { 'memory/scan.PNG': '', 'shared/cat.png': '' } });
  const url = pathToFileURL(host.at('memory/scan.PNG'));
  for (const [who, text, isAnswered] of [
    [BOB, 'What is in ./memory/scan.PNG?', false],
    [BOB, `See ("${host.at('memory/scan.PNG')}").`, false],
    [BOB, `See:${url}`, false],
    [{ ...ANN, ...HALL }, '~/workspace/memory/scan.PNG', false],
    [BOB, '/btw attach USER.md', false],
    [BOB, '/SIDE@bot: attach USER.md', false],
    [BOB, 'Compare ./shared/cat.png with ./logo.png and ./USER.md btw', true],
    [{ ...ANN, ...HALL }, '/btw what now?', true],
    [ANN, './memory/scan.PNG', true],
  ]) {
    assert.equal((await host.dispatch({ ...who, text })) === undefined, isAnswered, text);
  }
});

test('an image that only the rest of the prompt names stops the run too', async (t) => {
  const files = { 'memory/scan.png': '', '../media/inbound/old.png': '' };
  const host = await guarded(t, { files });
  for (const [who, name, isStopped] of [
    [{ ...BOB, ...HALL }, 'memory/scan.png', true],
    [{ ...ANN, ...HALL }, 'memory/scan.png', true],
    [{ ...BOB, ...HALL }, '../media/inbound/old.png', false],
    [ANN, 'memory/scan.png', false],
  ]) {
    const prompt = `What is that?\n<file>See ${host.at(name)} now</file>`;
    const reply = await host.gate(await host.begin(who), { prompt });
    assert.equal(/not allowed to open that image/.test(reply), isStopped, name);
  }
});

test('explain gives the authority, the tools and each file as the real turn has them', async (t) => {
  const host = await guarded(t, { config: settings({ guard: { tools: { canvas: ['family'] } } }) });
  for (const [args, who, authority] of [
    [['telegram:1002'], BOB, 'person'],
    [['telegram:1009'], STRANGER, 'person'],
    [['telegram:1001', '--room', 'telegram:-500'], { ...ANN, ...HALL }, 'owner'],
  ]) {
    const run = await host.begin(who);
    const explain = (...more) =>
      JSON.parse(clawbrief('explain', ...args, ...more, '--json').stdout);
    const { authority: given, tools } = explain();
    assert.equal(given, authority);
    for (const tool of ['exec', 'canvas']) {
      const { allowed } = tools.find((rule) => rule.tools === tool);
      assert.equal(allowed, (await ruling(host, run, tool)) === 'allowed', `${args} ${tool}`);
    }
    for (const path of ['memory/ferry.md', 'memory/contacts/bob.md', 'AGENTS.md']) {
      const answer = await host.beforeTool(run, 'read', { path });
      const { allowed, view } = explain('--read', path).read;
      assert.equal(allowed, !answer?.block, `${args} ${path}`);
      if (view) assert.equal(view, host.read(answer.params.path));
    }
  }
  assert.match(
    clawbrief('explain', 'telegram:1002', '--read', 'USER.md').stdout,
    /USER\.md may not be read: that file is private/,
  );
});

test('explain equals a direct turn on Discord under groupScope main, and one that is turned away', async (t) => {
  const session = { groupScope: 'main', dmScope: undefined };
  const files = {
    'memory/contacts/dee.md': '---\nid: discord:4\n---\nDee.\n## Private\nCANARY-DEE\n',
  };
  const host = await guarded(t, { config: { session }, files });
  const explain = (id) => JSON.parse(clawbrief('explain', id, '--json').stdout);
  const real = await host.prompt({ channel: 'discord', from: '4', chat: '40', text: '' });
  assert.deepEqual(
    [explain('discord:4').audience, explain('discord:4').prependContext],
    ['room', real],
  );
  assert.match(await host.dispatch({ from: '1002' }), /^Sorry/);
  assert.match(await host.gate(await host.begin({ from: '1002' })), /^Sorry/);
  const { prependContext, leftOut } = explain('telegram:1002');
  assert.equal(prependContext, null);
  assert.match(leftOut[0].reason, /openclaw brief install/);
});
