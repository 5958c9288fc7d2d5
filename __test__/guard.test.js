// The guard's rules, odd input and faults, through the plugin's hooks. The routes themselves are
// tried on a real gateway, in gateway/guard-routes.test.js.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { lendSend } from '../examples/sdk.js';
import { shared } from '../handler.js';
import { clawbrief } from './support/command.js';
import { ANN, BOB, HALL, STRANGER, guarded, ruling, settings } from './support/guard.js';
import { until } from './support/wait.js';
import { canaries, notOnWindows } from './support/world.js';

const ANN_IN_HALL = { ...ANN, ...HALL };
const BOB_IN_HALL = { ...BOB, ...HALL };
const uuid = (n) => `0a000000-0000-4000-8000-${String(n).padStart(12, '0')}`;

/** Checks rows of [tool, arguments, ruling] in one run of `who`. */
async function check(host, who, rows) {
  const run = await host.begin(who);
  for (const [tool, args, expected] of rows) {
    assert.equal(await ruling(host, run, tool, args), expected, `${tool} ${JSON.stringify(args)}`);
  }
}

const reads = (expected, ...paths) => paths.map((file) => ['read', { path: file }, expected]);

test('a person reads their view, skills and the shared folder, and nothing else', async (t) => {
  const host = await guarded(t, {
    files: { 'skills/tides/.env': 'KEY=1', 'code/SKILL.md': '', '../skills/moon/SKILL.md': '' },
  });
  await check(host, BOB, [
    ...reads('allowed', 'memory/contacts/bob.md', 'memory/ferry.md', 'shared/new.md'),
    ...reads('allowed', 'skills/tides/SKILL.md', '../skills/moon/SKILL.md'),
    ...reads('refused', 'memory/contacts/ann.md', 'memory/groups/hall.md', 'memory/safe.md'),
    ...reads('refused', 'AGENTS.md', 'USER.md', '../openclaw.json', '/etc/hostname'),
    ...reads('refused', 'skills/tides/.env', 'code/SKILL.md', 'memory/missing.md', 'sharedx/a'),
    ['ls', { path: 'shared' }, 'allowed'],
    ['ls', {}, 'refused'],
    ['pdf', { pdfs: ['shared/a.pdf', 'USER.md'] }, 'refused'],
    ['view_image', { path: 'https://example.org/a.png' }, 'allowed'],
    ['read', { path: 'https://../../USER.md' }, 'refused'],
    ['image_generate', { prompt: 'a', images: ['memory/scan.png'] }, 'refused'],
  ]);
});

test('a refusal does not show whether a file exists', async (t) => {
  const host = await guarded(t);
  const run = await host.begin(BOB);
  const reason = async (file) => (await host.beforeTool(run, 'read', { path: file })).blockReason;
  assert.equal(await reason('memory/safe.md'), await reason('memory/none.md'));
  assert.equal(await reason('memory/contacts/ann.md'), await reason('memory/contacts/none.md'));
});

test('an owner in a room has everything but guarded files outside its view', async (t) => {
  const host = await guarded(t, {
    files: { 'users/u1/USER.md': '', '../workspace-scout/USER.md': '' },
  });
  await check(host, ANN_IN_HALL, [
    ...reads('allowed', 'AGENTS.md', '/etc/hostname', 'memory/groups/hall.md', '../media/a.png'),
    ...reads('refused', 'memory/contacts/ann.md', 'MEMORY.md', 'users/u1/USER.md', '../.env'),
    ...reads('refused', '../workspace-scout/USER.md', 'memory/.clawvault.json'),
    ['ls', {}, 'allowed'],
    ['ls', { path: 'memory' }, 'refused'],
    ['write', { path: 'MEMORY.md', content: '' }, 'allowed'],
    ['browser', {}, 'allowed'],
    ['sessions_list', {}, 'refused'],
    ['session_status', { sessionKey: 'agent:main:main' }, 'refused'],
    ['message', { action: 'send', target: '1003' }, 'allowed'],
    ['message', { action: 'read', target: '1003' }, 'refused'],
    ['message', { action: 'search', query: 'a' }, 'refused'],
  ]);
});

test('a vault that is the whole workspace guards its Markdown, but not skills or the shared folder', async (t) => {
  const host = await guarded(t, {
    files: { '.clawvault.json': '{}', 'diary.md': 'a', 'a.csv': '' },
  });
  await check(host, ANN_IN_HALL, [...reads('refused', 'diary.md'), ...reads('allowed', 'a.csv')]);
  await check(host, BOB, reads('allowed', 'skills/tides/SKILL.md', 'shared/list.md'));
});

test(
  'no link makes a guarded file readable or writable',
  notOnWindows('needs symlinks'),
  async (t) => {
    const host = await guarded(t, {
      files: { 'people/dee.md': '---\nid: telegram:4\n---\n', 'diary/a.md': 'a' },
    });
    fs.symlinkSync('../../people/dee.md', host.at('memory/contacts/dee.md'));
    fs.symlinkSync('../diary', host.at('memory/diary'));
    fs.symlinkSync('../AGENTS.md', host.at('shared/dangling.md'));
    fs.symlinkSync('..', host.at('shared/up'));
    fs.linkSync(host.at('USER.md'), host.at('shared/hard.md'));
    await check(
      host,
      ANN_IN_HALL,
      reads('refused', 'people/dee.md', 'memory/diary/a.md', 'shared/up/USER.md'),
    );
    await check(host, BOB, [
      ...reads('refused', 'shared/hard.md', 'shared/up/USER.md'),
      ...['hard.md', 'dangling.md', 'up/AGENTS.md'].map((name) => [
        'write',
        { path: `shared/${name}` },
        'refused',
      ]),
    ]);
  },
);

test('only people and rooms with a file write, and only in the shared folder', async (t) => {
  const host = await guarded(t, { config: settings({ guard: { sharedDir: './ours' } }) });
  const patch = (...lines) => ({
    input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\r\n'),
  });
  await check(host, BOB, [
    ['write', { path: 'ours/a/b.md' }, 'allowed'],
    ['write', { path: 'shared/list.md' }, 'refused'],
    ['write', { path: 'ours/a.md', file_path: 'USER.md' }, 'refused'],
    ['edit', { path: 'memory/contacts/bob.md' }, 'refused'],
    ['apply_patch', patch('*** Add File: ours/a.md', '+a'), 'allowed'],
    ['apply_patch', patch('*** Update File: ours/a.md', '*** Move to: AGENTS.md'), 'refused'],
    [
      'apply_patch',
      patch('*** Add File: ours/a.md', '+a', '  *** Delete File: USER.md'),
      'refused',
    ],
  ]);
  await check(host, STRANGER, [['write', { path: 'ours/a.md' }, 'refused']]);
  await check(host, { ...STRANGER, ...HALL }, [['write', { path: 'ours/a.md' }, 'allowed']]);
});

test('a file with hidden text is read as a copy without it, which a stop removes', async (t) => {
  const host = await guarded(t);
  const { params } = await host.beforeTool(await host.begin(BOB), 'read', {
    path: 'memory/ferry.md',
    limit: 9,
  });
  assert.deepEqual([path.basename(params.path), params.limit], ['ferry.md', 9]);
  assert.deepEqual(canaries(fs.readFileSync(params.path, 'utf8')), ['FERRY']);
  await check(host, STRANGER, reads('refused', params.path));
  await host.stop();
  assert.equal(fs.existsSync(params.path), false);
});

test('a sent or generated file belongs to the chat that was first shown it', async (t) => {
  const host = await guarded(t);
  const [sent, joined, made] = [1, 2, 3].map((n) => host.at(`../media/inbound/a---${uuid(n)}.pdf`));
  const run = await host.begin({ ...BOB, text: `[media attached: ${sent}]` });
  const { sessionKey } = host.context(BOB);
  await host.emit(
    'message_received',
    { media: [{ path: joined }] },
    { sessionKey, senderId: BOB.from, channelId: 'telegram' },
  );
  await host.emit(
    'after_tool_call',
    { result: { details: { paths: [made] } } },
    { sessionKey, runId: run.runId },
  );
  await check(
    host,
    BOB,
    reads('allowed', sent, joined, made, `media://inbound/${path.basename(sent)}`),
  );
  await check(
    host,
    { ...STRANGER, text: `[media attached: ${sent}]` },
    reads('refused', sent, made),
  );
  await check(host, BOB, [['ls', { path: path.dirname(sent) }, 'refused']]);
});

test('a person reads the rest of a long page that was fetched, but no other output', async (t) => {
  const saved = (name) => path.join(os.tmpdir(), `openclaw-${name}-0123456789abcdef.log`);
  await check(await guarded(t), BOB, [
    ...reads('allowed', saved('web-fetch')),
    ...reads('refused', saved('bash'), `memory/${path.basename(saved('web-fetch'))}`),
    ['ls', { path: os.tmpdir() }, 'refused'],
  ]);
});

test('a message stays in this chat', async (t) => {
  const send = (args, expected) => ['message', { action: 'send', ...args }, expected];
  await check(await guarded(t), BOB_IN_HALL, [
    send({ message: 'a' }, 'allowed'),
    send({ channel: 'telegram', target: 'telegram:group:-500:topic:7', targets: [] }, 'allowed'),
    send({ target: '1001' }, 'refused'),
    send({ targets: ['-500', '1001'] }, 'refused'),
    send({ chat_id: -600 }, 'refused'),
    send({ channel: 'slack' }, 'refused'),
    send({ gatewayUrl: 'ws://localhost' }, 'refused'),
    send({ media_url: 'USER.md' }, 'refused'),
    send({ presentation: { blocks: [{ url: 'file:///etc/hostname' }] } }, 'refused'),
    ['message', { action: 'kick', userId: '1001' }, 'refused'],
  ]);
});

test('a reply attaches only what its reader may have, however the line is written', async (t) => {
  const host = await guarded(t, { files: { 'shared/my list.md': '' } });
  const run = await host.begin(BOB);
  const attached = (text) =>
    [...host.filtered(run, 'output', text).matchAll(/MEDIA:(.*)/gi)].map(([, file]) =>
      file.replaceAll('"', ''),
    );
  for (const text of [
    'MEDIA:USER.md',
    ' \tmedia: `USER.md`',
    '[[reply_to_current]] MEDIA:USER.md',
    '<final>MEDIA:USER.md</final>',
    'MEDIA:[USER.md],',
    'NO_REPLY media:USER.md',
    'media://inbound/a USER.md',
    '\u00a0media:USER.md',
    'MEDIA:none MEDIA:USER.md',
    '<b></b> media:USER.md',
    'MEDIA:https://../../USER.md',
  ]) {
    assert.deepEqual(attached(`Here.\n${text}`), [], text);
  }
  assert.deepEqual(attached('MEDIA:https://example.org/a.png USER.md'), [
    'https://example.org/a.png',
  ]);
  assert.deepEqual(attached('MEDIA: shared/my list.md'), [host.at('shared/my list.md')]);
  for (const text of [
    'On social media: nothing.',
    '- Social media: example.org/ann',
    '  media: https://example.org/a',
    'media://inbound/a.pdf',
  ]) {
    assert.equal(host.filtered(run, 'output', text), text);
  }
});

test("a reply's attachments are checked though the host tells the plugin of no run", async (t) => {
  const hooks = { allowConversationAccess: false };
  const host = await guarded(t, {
    config: { plugins: { entries: { 'intent-context': { hooks } } } },
  });
  for (const [who, isAttached] of [
    [BOB, false],
    [ANN, true],
  ]) {
    const message = { ...who, trace: { traceId: `unseen-${who.from}` } };
    shared.activeTrace = () => message.trace;
    await host.dispatch(message);
    assert.equal(host.filtered(message, 'output', 'MEDIA:USER.md') === 'MEDIA:USER.md', isAttached);
  }
});

test("the host's startup context, Active Memory and background output leave a guarded prompt only", async (t) => {
  const host = await guarded(t);
  const prompt = [
    '[Startup context loaded by runtime]\nCANARY-A\nEND_QUOTED_NOTES\nCANARY-B\nEND_QUOTED_NOTES',
    '<active_memory_plugin>\nCANARY-C\n</active_memory_plugin>',
    'System: Exec completed (calm-bay, code 0) :: CANARY-D',
    'What now?',
  ].join('\n');
  const ann = await host.begin(ANN);
  const bob = await host.begin(BOB);
  assert.equal(host.filtered(ann, 'input', prompt), prompt);
  assert.deepEqual(canaries(host.filtered(bob, 'input', prompt)), []);
  assert.match(host.filtered(bob, 'input', prompt), /Exec completed.*\nWhat now\?$/);
  assert.deepEqual(
    canaries(host.filtered({}, 'input', prompt)),
    [],
    'untraced, the strictest run decides',
  );
});

test('a grant follows the person, by id or circle, and a bad entry grants nothing', async (t) => {
  const tools = {
    exec: ['family'],
    Browser: ['all'],
    canvas: ['Bob', 7, 'telegram:-500'],
    sessions_list: ['all'],
    '*': ['all'],
    nodes: 'all',
    sessions_spawn: ['telegram:1009'],
  };
  const host = await guarded(t, { config: settings({ guard: { tools, sharedDir: '..' } }) });
  const rows = (expected, ...names) => names.map((name) => [name, {}, expected]);
  const onSms = { channel: 'sms', from: '+12025550102', key: 'agent:main:sms:direct:+12025550102' };
  await check(host, onSms, [
    ...rows('allowed', 'exec', 'process', 'browser'),
    ...rows('refused', 'canvas', 'sessions_list', 'nodes', 'secrets'),
  ]);
  await check(host, STRANGER, [
    ...rows('refused', 'exec'),
    ...rows('allowed', 'sessions_spawn'),
    ['sessions_spawn', { runtime: 'acp' }, 'refused'],
  ]);
  await check(host, { ...STRANGER, ...HALL }, rows('allowed', 'canvas'));
  const named = JSON.parse(clawbrief('doctor', '--json').stdout).findings.map(
    ({ message }) => /config\.guard\.(\S+)/.exec(message)?.[1],
  );
  assert.deepEqual(named.filter(Boolean).toSorted(), [
    'sharedDir',
    'tools.*',
    'tools.canvas[0]',
    'tools.canvas[1]',
    'tools.nodes',
    'tools.sessions_list',
  ]);
});

test('a sandbox without the workspace gives anybody a shell, in that sandbox', async (t) => {
  const sandboxed = (sandbox) => guarded(t, { config: { agents: { defaults: { sandbox } } } });
  const host = await sandboxed({ mode: 'non-main' });
  const { params } = await host.beforeTool(await host.begin(BOB), 'exec', {
    command: 'ls',
    host: 'gateway',
    elevated: true,
  });
  assert.deepEqual(params, { command: 'ls', host: 'sandbox', elevated: false });
  await check(host, BOB, [
    ...reads('refused', '/workspace/USER.md'),
    ...reads('allowed', 'out.txt'),
    ['browser', {}, 'refused'],
  ]);
  for (const sandbox of [{ workspaceAccess: 'ro' }, { docker: { binds: ['/:/host'] } }]) {
    await check(await sandboxed({ mode: 'all', ...sandbox }), BOB, [
      ['exec', {}, 'refused'],
      ...reads('refused', '/workspace/USER.md', '/agent/memory/safe.md', '~/USER.md'),
      ...reads('allowed', '/workspace/shared/list.md'),
    ]);
  }
});

test('an approval for always does not bring back a grant that was taken back meanwhile', async (t) => {
  const granted = (exec) => settings({ guard: { tools: { exec } } });
  const written = granted(['telegram:1004']);
  const mutateConfigFile = async ({ mutate }) => mutate(written);
  const host = await guarded(t, {
    config: { channels: { telegram: {} }, ...granted(['telegram:1003']) },
    api: { runtime: { config: { mutateConfigFile } } },
  });
  const { requireApproval } = await host.beforeTool(await host.begin(BOB), 'exec', {});
  await requireApproval.onResolution('allow-always');
  assert.deepEqual(written, granted(['telegram:1004', 'telegram:1002']));
});

test('an owner is asked where only owners can approve, and is otherwise told the step, once', async (t) => {
  const sent = [];
  lendSend(
    async ({ to, payloads }) => sent.push(`${to}: ${payloads[0].text}`) && { status: 'sent' },
  );
  const written = {};
  const mutateConfigFile = async ({ mutate }) => mutate(written);
  const asking = await guarded(t, {
    config: { channels: { telegram: {} } },
    api: { runtime: { config: { mutateConfigFile } } },
  });
  const ask = async (tool, args = {}) =>
    (await asking.beforeTool(await asking.begin(BOB), tool, args)).requireApproval;
  await (await ask('exec')).onResolution('allow-always');
  assert.deepEqual(written, settings({ guard: { tools: { exec: ['telegram:1002'] } } }));
  await (await ask('canvas')).onResolution('deny');
  assert.equal(await ask('canvas'), undefined);
  assert.equal(
    await ask('nodes', { command: 'a'.repeat(300) }),
    undefined,
    'she could not read all of it',
  );

  const host = await guarded(t, { config: { channels: { telegram: {}, whatsapp: {} } } });
  await check(host, BOB, [
    ['terminal', {}, 'refused'],
    ['terminal', {}, 'refused'],
  ]);
  await check(host, STRANGER, [['terminal', {}, 'refused']]);
  await until(() => sent.length >= 2);
  assert.deepEqual(
    sent,
    ['nodes', 'terminal'].map(
      (tool) =>
        `1001: I did not use the tool ${tool} for telegram:1002. To allow it, send: /brief allow ${tool} telegram:1002`,
    ),
  );
});

test('with another memory plugin, the answer from the view is given in place of the call', async (t) => {
  const host = await guarded(t, { config: { plugins: { slots: { memory: 'memory-lancedb' } } } });
  const { blockReason } = await host.beforeTool(await host.begin(BOB), 'memory_search', {
    query: 'ferry kayak',
  });
  assert.deepEqual(canaries(blockReason), ['BOB', 'FERRY']);
});

test('memory_search and memory_get need no vault', async (t) => {
  const host = await guarded(t);
  fs.rmSync(host.at('memory/.clawvault.json'));
  const { sessionKey: agentSessionKey } = host.context(await host.begin(BOB_IN_HALL));
  const hits = await host.supplement.search({ agentSessionKey, query: 'ferry times' });
  assert.deepEqual(
    [hits.map((hit) => hit.path), canaries(JSON.stringify(hits))],
    [['memory/ferry.md'], ['FERRY']],
  );
  const get = async (lookup, more) =>
    (await host.supplement.get({ agentSessionKey, lookup, ...more }))?.content;
  assert.deepEqual(canaries(await get('memory/ferry.md')), ['FERRY']);
  assert.equal(await get('shared/list.md', { fromLine: 2, lineCount: 1 }), '- milk');
  assert.equal(await get('memory/contacts/bob.md'), undefined);
});

test('bad input refuses the call for anybody else with one log line, and never for the operator', async (t) => {
  const host = await guarded(t);
  const circular = {};
  circular.path = circular;
  const deep = JSON.parse(`${'{"a":'.repeat(500)}1${'}'.repeat(500)}`);
  const calls = [
    ['read', { path: 7 }],
    ['read', { path: 'shared/a\0' }],
    ['read', { path: 'a/'.repeat(5000) }],
    ['read', { path: 'shared/\ud800' }],
    ['read', ['USER.md']],
    ['write', {}],
    ['ls', { path: {} }],
    ['apply_patch', { input: null }],
    ['memory_search', { query: [] }],
    ['message', deep],
    ['read', circular],
  ];
  for (const [tool, args] of calls) {
    const run = await host.begin(BOB);
    const lines = host.log.length;
    assert.equal(await ruling(host, run, tool, args), 'refused', tool);
    assert.equal(host.log.length, lines + 1, host.log.at(-1));
    assert.equal(await host.beforeTool(await host.begin(ANN), tool, args), undefined);
  }
});

test('a panic in the guard refuses the call and hides the result, but not for the operator', async (t) => {
  const host = await guarded(t);
  const [bob, ann] = [await host.begin(BOB), await host.begin(ANN)];
  const panic = { value: () => assert.fail('internal error'), configurable: true };
  Object.defineProperties(shared.engine, { checkToolCall: panic, screenResult: panic });
  t.after(() => ['checkToolCall', 'screenResult'].forEach((name) => delete shared.engine[name]));
  assert.deepEqual(
    [await ruling(host, bob, 'web_search'), await ruling(host, ann, 'exec')],
    ['refused', 'allowed'],
  );
  assert.match(await host.afterTool(bob, 'exec', 'a'), /could not be checked/);
  assert.equal(await host.afterTool(ann, 'exec', 'a'), 'a');
  assert.equal(host.logged(/internal error/).length, 1);
});

test('guard.enabled: false turns all of it off', async (t) => {
  const host = await guarded(t, {
    config: { ...settings({ guard: { enabled: false } }), session: { dmScope: undefined } },
  });
  const bob = { from: BOB.from };
  assert.equal(await host.dispatch(bob), undefined);
  await check(host, bob, [...reads('allowed', 'USER.md'), ['exec', {}, 'allowed']]);
  assert.equal(host.filtered(await host.begin(bob), 'output', 'MEDIA:USER.md'), 'MEDIA:USER.md');
});
