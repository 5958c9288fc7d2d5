// Commands take a name wherever they take an id.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shared } from '../handler.js';
import { clawbrief, json } from './support/command.js';
import { merge, pluginSettings, profiles, world } from './support/world.js';

const files = {
  'memory/contacts/jonas.md':
    '---\nid: slack:U1\nidentities: [telegram:1]\nname: Jonas Berg\naliases: [Dad, Pappa]\n---\n',
  'memory/contacts/zoe.md': '---\nid: telegram:2\n---\n# Zoë\n',
  'memory/contacts/ann.md': '---\nid: telegram:3\nname: Ann\n---\n',
  'memory/contacts/ann-lee.md': '---\nid: telegram:4\nname: Ann Lee\n---\n',
  'memory/contacts/gran.md': '---\nid: telegram:5\n---\nKnits.\n',
  'memory/contacts/sam-a.md': '---\nid: telegram:6\nname: Sam\n---\n',
  'memory/contacts/sam-b.md': '---\nid: telegram:7\nname: Sam\n---\n',
  'memory/groups/kitchen.md': '---\nid: telegram:-100\nname: "Work: kitchen"\n---\n',
};

const speakerOf = (...args) => json('explain', ...args).speaker;

test('a person is found by name, first name, alias, file or bare id, however it is typed', async (t) => {
  await world(t, { files });
  for (const [typed, id] of [
    [' jonas  BERG ', 'slack:U1'],
    ['Jonas', 'slack:U1'],
    ['pappa', 'slack:U1'],
    ['Zoe\u0308', 'telegram:2'],
    ['zoe', 'telegram:2'],
    ['Ann', 'telegram:3'],
    ['Gran', 'telegram:5'],
    ['sam-b.md', 'telegram:7'],
    ['4', 'telegram:4'],
  ]) {
    assert.equal(speakerOf(typed), id, typed);
  }
});

test("in a room, a name stands for the id on the room's channel", async (t) => {
  await world(t, { files });
  const { speaker, room } = json('explain', 'Dad', '--room', 'work: kitchen');
  assert.deepEqual([speaker, room], ['telegram:1', 'telegram:-100']);
});

test('a name that is ambiguous or unknown is refused, with the choices', async (t) => {
  await world(t, { files });
  for (const [args, said] of [
    [['explain', 'Sam'], /ambiguous.*Sam \(telegram:6\) or Sam \(telegram:7\)/],
    [['link', 'Sam', 'telegram:9'], /ambiguous/],
    [['notes', 'add', 'memory', '--audience', 'Sam'], /ambiguous/],
    [['explain', 'Jonsa'], /not a known name; the nearest is Jonas Berg/],
    [['explain', 'Ann', '--room', 'Ann'], /neither a known name nor/],
    [['explain', ''], /neither a known name nor/],
  ]) {
    const { status, stderr } = clawbrief(...args);
    assert.equal(status, 2, stderr);
    assert.match(stderr, said);
  }
});

for (const createOnMiss of [false, true]) {
  test(`a sender cannot take somebody's name (createOnMiss: ${createOnMiss})`, async (t) => {
    const host = await world(t, { files, config: profiles({ createOnMiss }) });
    await host.turn({ from: '66', name: 'Jonas' });
    await host.turn({ from: '67', name: 'telegram:2' });
    await host.turn({ from: '68', name: 'Newcomer' });
    assert.match(clawbrief('explain', 'Jonas').stderr, /ambiguous.*slack:U1.*telegram:66/);
    assert.equal(speakerOf('telegram:2'), 'telegram:2');
    assert.equal(speakerOf('Newcomer'), 'telegram:68');
  });
}

test('link and unlink take a name', async (t) => {
  const host = await world(t, { files });
  assert.match(json('link', 'Gran', 'slack:U5').file, /gran\.md$/);
  assert.equal(json('unlink', 'Gran').id, 'slack:U5');
  assert.doesNotMatch(host.read('memory/contacts/gran.md'), /U5/);
  json('link', 'Dad', 'sms:+12025550101');
  assert.match(clawbrief('unlink', 'Dad').stderr, /several linked ids: telegram:1, sms:/);
});

test('/brief allow takes a name, but not one that a stranger chose', async (t) => {
  const config = merge(profiles({ createOnMiss: true }), {
    commands: { ownerAllowFrom: ['telegram:3'] },
    ...pluginSettings({ guard: { tools: { browser: ['telegram:1', 'telegram:2'] } } }),
  });
  const host = await world(t, { files, config });
  await host.turn({ from: '66', name: 'Olle', key: 'agent:main:telegram:direct:66' });
  const send = (args, chat = 'direct:3') =>
    shared.engine.chatCommand(
      {
        config: JSON.stringify(host.config),
        sessionKey: `agent:main:telegram:${chat}`,
        channel: 'telegram',
        senderId: '3',
        isCommand: true,
      },
      args,
    );
  const touched = async (side, args) => (await send(args)).changes.flatMap((one) => one[side]);
  assert.deepEqual(await touched('added', 'allow exec Jonas Berg'), ['slack:U1']);
  assert.deepEqual(await touched('removed', 'disallow browser Dad'), ['telegram:1']);
  assert.deepEqual((await send('allow exec Olle')).changes, []);
  assert.match((await send('allow exec Sam')).text, /ambiguous.*telegram:6/);
  assert.match((await send('allow exec Sam', 'group:-100')).text, /^That name is ambiguous\D*$/);

  assert.equal(json('people', 'add', 'Olle', 'Olle').changed, true);
  assert.deepEqual(await touched('added', 'allow exec Olle'), ['telegram:66']);
  assert.match((await send('', 'group:-100:topic:7')).text, /topic is `telegram:-100:topic:7`/);
});
