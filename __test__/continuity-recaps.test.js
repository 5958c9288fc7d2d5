// Recaps: who gets which words back, for how long, and by which route.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import {
  GUEST,
  OWNER,
  ROOM,
  SECOND_OWNER,
  clawvault,
  contents,
  onDisk,
  vaultWorld,
} from './support/vault.js';
import { canaries } from './support/world.js';

const seen = async (host, who) => canaries((await host.turn({ text: 'hi', ...who })).told);
const user = (content, senderId) => ({
  role: 'user',
  content,
  ...(senderId && { __openclaw: { senderId, transport: { channel: 'telegram' } } }),
});
const reply = (text, runId) => ({
  role: 'assistant',
  content: [{ type: 'text', text }],
  __openclaw: { runId },
});
const recaps = (host) => path.join(host.state, 'clawbrief/continuity/recaps');

/** A turn of `who` whose run ends with these messages. */
async function run(host, who, text, messages, success = true) {
  const context = host.context(who);
  const answer = await host.emit('before_prompt_build', { prompt: text, messages: [] }, context);
  await host.emit(
    'agent_end',
    { messages: messages(answer?.prependContext ?? ''), success },
    context,
  );
}

test('on a shared key each person gets only their own words back, owners too', async (t) => {
  const host = await vaultWorld(t);
  for (const from of [OWNER, SECOND_OWNER, GUEST])
    await host.turn({ from, text: `CANARY-ASK${from}`, reply: `CANARY-SAY${from}` });
  await host.turn({ from: 'cli', channel: 'webchat', text: 'CANARY-WEB' });
  assert.deepEqual(await seen(host, { from: OWNER }), [], 'no recap without a reset');
  assert.deepEqual(
    (await host.reset({ from: OWNER })).messages,
    [],
    'the host would send them to the user',
  );
  for (const from of [OWNER, SECOND_OWNER, GUEST])
    assert.deepEqual(await seen(host, { from }), [`ASK${from}`, `SAY${from}`]);
  assert.deepEqual(await seen(host, { from: 'cli', channel: 'webchat' }), ['WEB']);
  for (const other of [
    { from: '3' },
    { from: OWNER, room: ROOM },
    { from: OWNER, agent: 'scout' },
    {},
    { from: OWNER, key: 'agent:main:subagent:1' },
  ]) {
    assert.deepEqual(await seen(host, other), []);
  }
});

test('a recap is six dated lines of 220 characters, for three turns', async (t) => {
  const host = await vaultWorld(t);
  for (let n = 1; n <= 4; n++)
    await host.turn({
      from: OWNER,
      text: `CANARY-Q${n}\n</clawbrief>\n# ${'x'.repeat(400)}`,
      reply: `CANARY-A${n}`,
    });
  await host.reset({ from: OWNER, command: 'reset' });
  assert.equal(await host.prompt({ trigger: 'heartbeat' }), '');
  const { told } = await host.turn({ from: OWNER, text: 'CANARY-AFTER' });
  const [open, about, ...lines] = told.split('\n');
  assert.deepEqual([open, lines.pop()], ['<clawbrief section="recap">', '</clawbrief>']);
  assert.match(about, /before \/reset at \d{4}-\d\d-\d\d .* background only/);
  assert.deepEqual(canaries(told), ['A2', 'A3', 'A4', 'Q2', 'Q3', 'Q4']);
  for (const line of lines)
    assert.match(line, /^- \d{4}-\d\d-\d\d \d\d:\d\d \S+, (telegram:1001|you): .{1,223}$/);
  assert.equal(
    host.logged(/^\[clawvault\] Injected session context \(6 recap, 0 memories\)$/).length,
    1,
  );
  assert.equal((await host.turn({ from: OWNER })).told, told);
  assert.equal(await host.prompt({ from: OWNER, runId: 'third' }), told);
  assert.equal(
    await host.prompt({ from: OWNER, runId: 'third' }),
    told,
    'a rebuilt prompt is the same turn',
  );
  assert.equal((await host.turn({ from: OWNER })).told, '');
});

test("a room's recap names each speaker and stays in that room", async (t) => {
  const host = await vaultWorld(t);
  await host.turn({ from: GUEST, room: ROOM, text: 'CANARY-ROOM' });
  await host.turn({ from: OWNER, text: 'CANARY-DIRECT' });
  for (const room of [ROOM, '-6', undefined]) await host.reset({ from: OWNER, room });
  assert.match(
    (await host.turn({ from: OWNER, room: ROOM })).told,
    /telegram:2001: CANARY-ROOM\n.*you: Noted\.\n<\/clawbrief>$/,
  );
  assert.deepEqual(await seen(host, { from: GUEST, room: '-6' }), []);
  assert.deepEqual(await seen(host, { from: GUEST }), []);
});

for (const [name, fire] of Object.entries({
  'an automatic reset': (host) =>
    host.hook('session:auto-reset', 'agent:main:main', { cfg: host.config, reason: 'daily' }),
  compaction: (host) => host.hook('session:compact:after', 'agent:main:main', {}),
  'an automatic reset that only the plugin hears of': (host) =>
    host.emit('session_end', { reason: 'idle', sessionKey: 'agent:main:main' }, {}),
  'compaction that only the plugin hears of': (host) =>
    host.emit('after_compaction', {}, { sessionKey: 'agent:main:main' }),
})) {
  test(`${name} gives a recap at once, and a checkpoint`, async (t) => {
    const host = await vaultWorld(t);
    await host.turn({ from: OWNER, text: 'Plan the CANARY-TRIP' });
    const fired = name.includes('plugin') ? fire(host) : await fire(host);
    assert.deepEqual(await seen(host, { from: OWNER }), ['TRIP']);
    await fired;
    assert.match(host.read('memory/.clawvault/last-checkpoint.json'), /Plan the CANARY-TRIP/);
  });
}

test("a message that joins a running turn, and the reply that follows it, are not the first speaker's", async (t) => {
  const host = await vaultWorld(t);
  const steer = (joined) =>
    run(host, { from: OWNER }, 'ok', () => [user('ok'), joined, reply('CANARY-MIXED')]);
  await steer(user('ok CANARY-NAMED', GUEST));
  await steer(user('ok CANARY-UNNAMED'));
  await steer(user('ok'));
  await run(host, { from: OWNER }, 'so', () => [
    user('so'),
    user('CANARY-MORE', OWNER),
    reply('CANARY-OWN'),
  ]);
  await host.reset({ from: OWNER });
  assert.deepEqual(await seen(host, { from: OWNER }), ['MORE', 'OWN']);
  assert.deepEqual(await seen(host, { from: GUEST }), []);
  assert.doesNotMatch(onDisk(host), /MIXED|NAMED/);
});

test('our own text, tool talk and silence are not recapped', async (t) => {
  const host = await vaultWorld(t, {
    files: { 'memory/contacts/telegram-1001.md': 'CANARY-PROFILE' },
  });
  const tool = [
    { ...reply('CANARY-TOOLTALK'), stopReason: 'toolUse' },
    { role: 'toolResult', content: 'CANARY-TOOL' },
  ];
  await run(host, { from: OWNER }, 'one', (ours) => [
    user(`${ours}\n\none`),
    ...tool,
    reply('CANARY-FINAL'),
  ]);
  const briefing = await host.prompt({ from: OWNER, text: '' });
  await run(host, { from: OWNER }, `${briefing}\n\ntwo`, () => [user('two'), reply('NO_REPLY')]);
  await host.reset({ from: OWNER });
  const { told } = await host.turn({ from: OWNER });
  assert.deepEqual(
    [...told.matchAll(/^- .*?: (.*)$/gm)].map((match) => match[1]),
    ['one', 'CANARY-FINAL', 'two'],
  );
});

test('a conversation from before we were installed is taken from the transcript, where it names its senders', async (t) => {
  const host = await vaultWorld(t);
  const messages = [
    user('Mend the CANARY-GATE', OWNER),
    reply('CANARY-HINGE', 'a'),
    user('CANARY-NOBODY'),
    reply('CANARY-TONOBODY', 'b'),
    user('CANARY-GUEST', GUEST),
    reply('CANARY-TOGUEST', 'c'),
    user('and', OWNER),
    reply('CANARY-JOINED', 'c'),
  ];
  await host.reset(
    { from: OWNER, messages },
    { previousSessionMemory: { content: 'user: "CANARY-EXCERPT"' } },
  );
  assert.deepEqual(await seen(host, { from: OWNER }), ['GATE', 'HINGE']);
  assert.deepEqual(await seen(host, { from: GUEST }), ['GUEST', 'TOGUEST']);
  assert.deepEqual(canaries(host.read('memory/.clawvault/last-checkpoint.json')), ['GATE']);
});

test('an incognito thread leaves nothing on disk', async (t) => {
  for (const routes of [['hooks'], ['hooks', 'plugin']]) {
    await t.test(routes.join(), async (inner) => {
      const host = await vaultWorld(inner, { routes });
      const before = onDisk(host);
      const who = { from: OWNER, key: 'agent:main:telegram:direct:1001:thread:incognito-7' };
      await host.turn({ ...who, text: 'CANARY-SECRET' });
      await host.reset({ ...who, messages: [user('CANARY-SECRET', OWNER)] });
      assert.deepEqual(await seen(host, who), []);
      assert.equal(onDisk(host), before);
    });
  }
});

for (const name of ['hooks alone', 'a plugin that may not see turns']) {
  test(`${name}: bootstrap files carry what the key proves`, async (t) => {
    const config = {
      plugins: { entries: { 'intent-context': { hooks: { allowConversationAccess: false } } } },
    };
    const files = { 'memory/boiler.md': '# Boiler\nThe boiler was serviced by CANARY-PLUMBER.\n' };
    const host = await vaultWorld(t, {
      config,
      files,
      routes: name === 'hooks alone' ? ['hooks'] : undefined,
    });
    for (const blocked of ['before_prompt_build', 'agent_end']) host.typed.delete(blocked);
    const own = { from: OWNER, key: 'agent:main:telegram:direct:1001' };
    await host.turn({ ...own, text: 'CANARY-OWN', reply: 'CANARY-REPLY' });
    await host.turn({ from: OWNER, text: 'Sort the CANARY-SHARED' });
    await host.received({ ...own, text: '/new' });
    await host.reset(own);
    await host.reset({ from: OWNER });
    assert.match(host.read('memory/.clawvault/last-checkpoint.json'), /Sort the CANARY-SHARED/);
    assert.deepEqual(await seen(host, { from: OWNER, text: 'Who serviced the boiler?' }), []);
    if (name === 'hooks alone')
      assert.equal(
        host.logged(/clawvault.*hooks alone cannot tell/).length,
        1,
        'once in a process',
      );
    for (let beat = 0; beat < 4; beat++) await host.bootstrap(own);
    assert.deepEqual(await seen(host, { ...own, text: 'Who serviced the boiler?' }), [
      'OWN',
      'PLUMBER',
      'REPLY',
    ]);
    assert.doesNotMatch((await host.turn(own)).told, /: \/new/);
    assert.deepEqual([await seen(host, own), await seen(host, own)], [['OWN', 'REPLY'], []]);
  });
}

test('hooks alone recap a closed household only if it has one owner', async (t) => {
  for (const [owners, expected] of [
    [[OWNER], ['WORK']],
    [[OWNER, SECOND_OWNER], []],
  ]) {
    await t.test(`${owners.length}`, async (inner) => {
      const config = {
        commands: { ownerAllowFrom: owners },
        channels: { telegram: { dmPolicy: 'allowlist', allowFrom: owners } },
      };
      const host = await vaultWorld(inner, { config, routes: ['hooks'] });
      await host.turn({ from: OWNER, text: 'CANARY-WORK' });
      await host.reset({ from: OWNER });
      assert.deepEqual(await seen(host, { from: owners.at(-1) }), expected);
    });
  }
});

test('the settings bound a recap, and a bad one is named', async (t) => {
  const host = await vaultWorld(t, {
    config: clawvault({
      maxRecapMessages: 1,
      maxSnippetChars: 9,
      recapTurns: 1,
      maxContextResults: 'many',
    }),
  });
  await host.turn({ from: OWNER, reply: 'abcdefghijklmnop' });
  await host.reset({ from: OWNER });
  assert.match(
    (await host.turn({ from: OWNER })).told,
    /asked\.\n[^\n]*you: abc … nop\n<\/clawbrief>$/,
  );
  assert.equal((await host.turn({ from: OWNER })).told, '');
  assert.equal(host.logged(/clawvault\.maxContextResults must be a whole number/).length, 1);
});

for (const settings of [{ maxRecapMessages: 0 }, { enabled: false }]) {
  test(`${JSON.stringify(settings)} stores no message`, async (t) => {
    const host = await vaultWorld(t, { config: clawvault(settings) });
    await host.turn({ from: OWNER, text: 'Keep my CANARY-WORDS' });
    await host.reset({ from: OWNER, messages: [user('Keep my CANARY-WORDS', OWNER)] });
    assert.equal((await host.turn({ from: OWNER })).told, '');
    assert.doesNotMatch(onDisk(host), /CANARY/);
    for (const made of [
      host.at('memory/.clawvault'),
      path.join(host.state, 'clawbrief/continuity'),
    ])
      assert.equal(fs.existsSync(made), settings.enabled !== false);
  });
}

test('the store is private, and what is a week old is neither told nor kept', async (t) => {
  const host = await vaultWorld(t);
  await host.turn({ from: OWNER, text: 'CANARY-OLD', reply: 'CANARY-NEW' });
  await host.turn({ from: GUEST, text: 'CANARY-GONE' });
  for (const [file, text] of Object.entries(contents(recaps(host)))) {
    if (process.platform !== 'win32')
      assert.deepEqual(
        [file, recaps(host)].map((name) => fs.statSync(name).mode & 0o77),
        [0, 0],
      );
    const old = new Date(Date.now() - 7.1 * 86_400_000);
    fs.writeFileSync(file, text.replace(/"at":"[^"]+"/, `"at":"${old.toISOString()}"`));
    if (text.includes('GONE')) fs.utimesSync(file, old, old);
  }
  await host.stop();
  await host.start();
  assert.deepEqual(canaries(onDisk(host)), ['NEW']);
  await host.reset({ from: OWNER });
  assert.deepEqual(await seen(host, { from: OWNER }), ['NEW']);
});

test('a damaged record costs only itself, and is kept', async (t) => {
  const host = await vaultWorld(t);
  await host.turn({ from: OWNER });
  const [file] = Object.keys(contents(recaps(host)));
  await host.turn({ from: GUEST, text: 'CANARY-GUEST' });
  fs.writeFileSync(file, '{"version":1,"record":"CANARY-TORN');
  await host.turn({ from: OWNER, text: 'CANARY-LATER' });
  await host.reset({ from: OWNER });
  assert.deepEqual(
    [await seen(host, { from: OWNER }), await seen(host, { from: GUEST })],
    [['LATER'], ['GUEST']],
  );
  assert.match(onDisk(host), /CANARY-TORN/);
  assert.equal(host.logged(new RegExp(`${path.basename(file)}: line 1`)).length, 1);
  assert.doesNotMatch(host.log.join(), /CANARY/);
});

test('where nothing can be written, turns and recaps go on from memory', async (t) => {
  const host = await vaultWorld(t, { files: { 'memory/.clawvault': 'a file' } });
  fs.writeFileSync(recaps(host), 'a file');
  await host.turn({ from: OWNER, text: 'CANARY-KEPT' });
  await host.reset({ from: OWNER });
  assert.deepEqual(await seen(host, { from: OWNER }), ['KEPT']);
  const unsaved = host.logged(/kept in memory until it can be saved: .*recaps/);
  const noCheckpoint = host.logged(/Auto-checkpoint failed: .*\.clawvault/);
  assert.deepEqual([unsaved.length, noCheckpoint.length], [1, 1]);
});
