// The vault: finding it, its checkpoints, and what each audience recalls from it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { clawvault as hook } from '../handler.js';
import {
  FLAG,
  GUEST,
  LAST,
  OWNER,
  ROOM,
  SECOND_OWNER,
  clawvault,
  contents,
  elsewhere,
  vaultWorld,
} from './support/vault.js';
import { canaries, cases, profiles, world, write } from './support/world.js';

const QUESTION = 'Who serviced the boiler?';
const note = (name, front = '') =>
  `${front && `---\n${front}\n---\n`}# Boiler\nThe boiler was serviced by CANARY-${name}.\n`;
const asked = async (host, who) => canaries((await host.turn({ text: QUESTION, ...who })).told);
const last = (host) => JSON.parse(host.read(LAST));
const history = (host) =>
  Object.values(contents(host.at('memory/.clawvault/checkpoints'))).map((text) => JSON.parse(text));
const real = (workingOn, timestamp = '2026-07-26T11:45:51.081Z') =>
  JSON.stringify({ timestamp, workingOn, focus: null, blocked: null, urgent: false });

test('the vault is the one that is named, or the nearest to the workspace, then to the working directory', async (t) => {
  const host = await world(t, { config: { commands: { ownerAllowFrom: [OWNER] } } });
  const vault = (folder, name) => {
    write(path.join(host.state, folder, 'boiler.md'), note(name));
    write(path.join(host.state, folder, '.clawvault.json'), '{}');
    return path.join(host.state, folder);
  };
  const recalled = () => asked(host, { from: OWNER });
  const cwd = process.cwd();
  process.chdir(host.workspace);
  try {
    assert.deepEqual([await recalled(), await recalled()], [[], []]);
    assert.deepEqual(host.logged(/No vault found/), []);
    process.chdir(vault('elsewhere', 'CWD'));
    assert.deepEqual(await recalled(), ['CWD']);
  } finally {
    process.chdir(cwd);
  }
  vault('memory', 'ABOVE');
  assert.deepEqual(await recalled(), ['ABOVE']);
  vault('workspace/memory', 'BESIDE');
  assert.deepEqual(await recalled(), ['BESIDE']);
  process.env.CLAWVAULT_PATH = vault('named', 'VARIABLE');
  assert.deepEqual(await recalled(), ['VARIABLE']);
  for (const [value, fault] of [
    ['named', 'absolute'],
    [host.at('nowhere'), 'not a folder'],
    [host.workspace, 'no .clawvault.json'],
  ]) {
    process.env.CLAWVAULT_PATH = value;
    assert.deepEqual(await recalled(), []);
    assert.equal(host.logged(new RegExp(`CLAWVAULT_PATH is .*${fault}`)).length, 1);
  }
  vault('set', 'SETTING');
  Object.assign(host.config, clawvault({ vaultPath: '~/set' }));
  await host.stop();
  assert.deepEqual(await recalled(), ['SETTING']);
});

test('a checkpoint holds what the operator worked on, the key and the source, and raises no flag', async (t) => {
  const host = await vaultWorld(t);
  const who = { from: OWNER, key: 'agent:main:main:thread:+1@a.b' };
  for (const text of ['Draft the CANARY-LEASE', 'thanks']) await host.turn({ ...who, text });
  for (const from of [GUEST, SECOND_OWNER])
    await host.turn({ ...who, from, text: 'These are CANARY-OTHER words' });
  await host.reset(who, {
    previousSessionEntry: { sessionId: 's1', model: 'm', totalTokens: 100 },
  });
  const { timestamp, ...rest } = last(host);
  assert.deepEqual(rest, {
    workingOn: 'Draft the CANARY-LEASE',
    askedBy: `telegram:${OWNER}`,
    focus: null,
    blocked: null,
    urgent: false,
    sessionId: 's1',
    sessionKey: who.key,
    model: 'm',
    tokenEstimate: 100,
    reason: 'new',
    source: 'telegram',
    writer: 'clawbrief',
    version: 1,
  });
  assert.deepEqual(
    host.list('memory/.clawvault/checkpoints'),
    [`${timestamp.replace(/[:.]/g, '-')}.json`],
    'one, though two routes and two events told of it',
  );
  assert.deepEqual(host.list('memory/.clawvault'), ['checkpoints', 'last-checkpoint.json']);
  assert.equal(host.read('memory/.clawvault.json'), '{}');
});

test('a real checkpoint is never replaced with a greeting, with nothing, or with what others said', async (t) => {
  const host = await vaultWorld(t, { files: { [LAST]: real('Real work') } });
  await host.reset({ from: OWNER });
  await host.turn({ from: OWNER, text: 'hi' });
  await host.turn({ from: GUEST, text: 'These are CANARY-GUEST words' });
  await host.turn({ from: GUEST, room: ROOM, text: 'These are CANARY-ROOM words' });
  await host.reset({ from: GUEST });
  await host.reset({ from: OWNER, room: ROOM });
  assert.equal(host.read(LAST), real('Real work'));
  assert.deepEqual(
    history(host).map(({ workingOn }) => workingOn),
    [null, 'hi', null],
  );
});

test('case 23 and 24: an unfinished checkpoint goes to the operator once, and its flag stays until that turn has finished', async (t) => {
  const host = await vaultWorld(t);
  fs.cpSync(path.join(cases, 'vault'), host.at('memory'), { recursive: true });
  for (const who of [
    { from: GUEST },
    { from: OWNER, room: ROOM },
    {},
    { from: OWNER, key: 'agent:main:subagent:1' },
  ]) {
    assert.equal((await host.turn(who)).told, '');
  }
  const told = await host.prompt({ from: OWNER });
  assert.match(
    told,
    /unfinished checkpoint from 2026-07-2\d.*\n- Working on: Sorting the seed order CANARY-CHECKPOINT\n</,
  );
  assert.doesNotMatch(told, /crash/);
  assert.ok(fs.existsSync(host.at(FLAG)));
  assert.equal((await host.turn({ from: OWNER })).told, told);
  assert.ok(!fs.existsSync(host.at(FLAG)));
  assert.equal((await host.turn({ from: OWNER })).told, '');
});

test('a checkpoint that the agent makes during a turn waits until its context is lost', async (t) => {
  const host = await vaultWorld(t, { files: { [LAST]: real('CANARY-EARLIER'), [FLAG]: '' } });
  const context = host.context({ from: OWNER });
  await host.emit('before_prompt_build', { prompt: 'Move the whole archive' }, context);
  host.write(LAST, real('CANARY-HALFWAY'));
  host.write(FLAG, '2026-07-26T11:45:51.081Z');
  await host.emit('agent_end', { messages: [], success: true }, context);
  assert.equal((await host.turn({ from: OWNER })).told, '');
  await host.reset({ from: OWNER });
  assert.equal(last(host).workingOn, 'CANARY-HALFWAY');
  assert.deepEqual(canaries((await host.turn({ from: OWNER })).told), ['HALFWAY']);
});

test('a damaged last checkpoint is kept, and the history stands in for it', async (t) => {
  const files = {
    [LAST]: '{"workingOn": "tor',
    [FLAG]: '',
    'memory/.clawvault/checkpoints/2026-07-26T11-45-51-081Z.json': real('CANARY-HISTORY'),
  };
  const host = await vaultWorld(t, { files });
  await host.reset({
    from: OWNER,
    messages: [
      {
        role: 'user',
        content: 'Paint the CANARY-SHED',
        __openclaw: { senderId: OWNER, transport: { channel: 'telegram' } },
      },
    ],
  });
  assert.equal(host.read(LAST), files[LAST]);
  assert.match(JSON.stringify(history(host)), /SHED/);
  assert.deepEqual(canaries((await host.turn({ from: SECOND_OWNER })).told), ['HISTORY']);
  assert.ok(host.logged(/last-checkpoint\.json: line 1 is not valid JSON/).length);
});

test(
  'a full disk loses no earlier checkpoint or recap, and the turn goes on',
  { skip: process.platform === 'win32' && 'needs ulimit' },
  async (t) => {
    const host = await vaultWorld(t);
    await host.turn({ from: OWNER, text: 'Mend the CANARY-GATE' });
    await host.reset({ from: OWNER });
    await host.stop();
    const before = contents(host.state);
    const steps = [
      'start',
      ['turn', { from: OWNER, text: 'Paint the CANARY-SHED' }],
      ['reset', { from: OWNER }],
      ['assertTurn', { from: OWNER }, 'GATE[^]*SHED'],
    ];
    await elsewhere(host, steps, { fullDisk: true });
    assert.deepEqual(contents(host.state), before);
  },
);

test('a checkpoint reads the same however it was saved', async (t) => {
  const host = await vaultWorld(t);
  const checkpoint = { timestamp: '2026-07-26T11:45:51Z', workingOn: 'Café\n# 会議', extra: [1] };
  const text = `${JSON.stringify(checkpoint, null, '\t')}\n`;
  const told = new Set();
  for (const saved of [
    text,
    `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\uFEFF${text}`, 'utf16le'),
    text.replace('11:45:51Z', '13:45:51+02:00'),
  ]) {
    host.write(LAST, saved);
    host.write(FLAG, '');
    told.add(await host.prompt({ from: OWNER }));
  }
  assert.equal(told.size, 1);
  assert.match([...told][0], /Working on: Café # 会議\n/);
});

test('the operator recalls every note but no profile; others only notes that name them', async (t) => {
  const guest = `---\nid: telegram:${GUEST}\nidentities: [slack:U7, "discord:9"]\n---\n`;
  const files = {
    'memory/house/boiler.md': note('OWNER'),
    'memory/alias.md': note('ALIAS', 'audience: slack:U7'),
    'memory/twin.md': note('TWIN', 'audience: [discord:9]'),
    'memory/room.md': note('ROOM', `audience: "telegram:${ROOM}"`),
    'memory/people/guest.md': guest,
    'memory/people/twin.md': note('PROFILE', 'id: discord:9\naudience: all'),
    'memory/groups/telegram--9.md': note('ROOMFILE', 'audience: all'),
    'memory/blank.md': note('TEMPLATE', 'audience: all'),
  };
  const host = await vaultWorld(t, {
    files,
    config: profiles({ contactDir: 'memory/people', contactTemplate: 'memory/blank.md' }),
  });
  assert.deepEqual(await asked(host, { from: OWNER }), ['ALIAS', 'OWNER', 'ROOM', 'TWIN']);
  assert.match(
    await host.prompt({ from: OWNER, text: QUESTION }),
    /^- Boiler \(memory\/house\/boiler\.md, \d{4}-\d\d-\d\d\): .*CANARY-OWNER\.$/m,
  );
  assert.deepEqual(
    await asked(host, { from: GUEST }),
    ['ALIAS'],
    'an id that two files claim opens nothing',
  );
  assert.deepEqual(await asked(host, { from: '9', channel: 'discord' }), ['TWIN']);
  assert.deepEqual(await asked(host, { from: OWNER, room: ROOM }), ['ROOM']);
  for (const who of [
    { from: '3' },
    { from: GUEST, room: '-6' },
    {},
    { from: OWNER, key: 'agent:main:subagent:1' },
  ])
    assert.deepEqual(await asked(host, who), []);
  assert.equal((await host.turn({ from: OWNER, text: 'thanks' })).told, '');
});

test('Chinese and Japanese notes are recalled, in an incognito thread too', async (t) => {
  const files = {
    'memory/zh.md': '下周三要去牙医诊所检查牙齿。CANARY-ZH',
    'memory/ja.md': '金曜日に図書館で本を返す予定です。CANARY-JA',
  };
  const host = await vaultWorld(t, { files });
  assert.deepEqual(await asked(host, { from: OWNER, text: '我什么时候去牙医诊所？' }), ['ZH']);
  const incognito = { from: OWNER, key: 'agent:main:main:thread:incognito-1' };
  assert.deepEqual(await asked(host, { ...incognito, text: '図書館で本を返すのはいつ？' }), ['JA']);
});

for (const settings of [{ maxContextResults: 0 }, { enabled: false }]) {
  test(`${JSON.stringify(settings)} recalls nothing`, async (t) => {
    const host = await vaultWorld(t, {
      files: { 'memory/boiler.md': note('NOTE') },
      config: clawvault(settings),
    });
    assert.deepEqual(await asked(host, { from: OWNER }), []);
  });
}

test('session:start appends the recap and memories to its messages', async (t) => {
  const host = await vaultWorld(t, { files: { 'memory/boiler.md': note('NOTE') } });
  const key = 'agent:main:telegram:direct:1001';
  await host.turn({ from: OWNER, key, text: 'CANARY-EARLIER' });
  for (const [sessionKey, event, expected] of [
    [
      key,
      { type: 'session', action: 'start', context: { initialPrompt: QUESTION }, messages: [] },
      ['EARLIER', 'NOTE'],
    ],
    [
      key,
      { event: 'Session/Start', messages: [{ role: 'user', content: QUESTION }] },
      ['EARLIER', 'NOTE'],
    ],
    [
      'agent:main:main',
      { type: 'session.start', context: { initialPrompt: QUESTION }, messages: [] },
      [],
    ],
  ]) {
    await hook({ ...event, sessionKey });
    const added = JSON.stringify(event.messages);
    assert.deepEqual(canaries(added), expected);
    assert.equal(added.includes('conversation before this session'), expected.length > 0);
  }
  const injected = /^\[clawvault\] Injected session context \(2 recap, 1 memories\)$/;
  assert.equal(host.logged(injected).length, 2);
  const fetched = 'session recap for context restoration|vault memories for session start prompt';
  assert.equal(host.logged(new RegExp(`^\\[clawvault\\] Fetching (${fetched})$`)).length, 6);
});
