// The commands about people: people, link, unlink, forget, audit and /brief.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { clawbrief, json } from './support/command.js';
import { canaries, notOnWindows, profiles, snapshot, world } from './support/world.js';

const QUIZ = '-1007000000013';
const everyone = profiles({ groupInclusion: { enabled: true } });
const creating = profiles({ createOnMiss: true });
const vault = {
  'memory/.clawvault.json': '{}',
  'memory/boiler.md': '# Boiler\nThe boiler is serviced every October. Ask telegram:700000006.\n',
};

test('people lists profiles, then members and senders without one', async (t) => {
  const host = await world(t, { withCases: true });
  await host.turn({ from: '42', name: 'New \x1b[2Jcomer' });
  await host.turn({ from: '43', key: 'agent:main:main:thread:incognito-1' });
  await host.turn({ from: '700000006' });
  const report = json('people');
  const bram = report.profiles.find(({ file }) => file.endsWith('bram.md'));
  assert.deepEqual(
    [bram.identities.length, bram.rooms],
    [4, ['discord:900000000000000014', `telegram:${QUIZ}`, 'whatsapp:120363000000000016@g.us']],
  );
  assert.deepEqual(
    report.withoutProfile.map(({ id, name, rooms }) => [id, name, rooms]),
    [
      ['discord:900000000000000007', null, ['discord:900000000000000014']],
      ['telegram:42', 'New [2Jcomer', []],
    ],
  );
  assert.match(
    clawbrief('people').stdout,
    /telegram-700000002\.md {2}telegram:700000002 {2}in [^]*Without a profile/,
  );
});

test('link and unlink change no other byte, and the next turn follows', async (t) => {
  const host = await world(t, { withCases: true });
  const before = host.read('memory/contacts/bram.md');
  assert.equal(await host.prompt({ from: '66' }), '');
  assert.equal(clawbrief('link', 'telegram:700000006', 'telegram:66').status, 0);
  assert.equal(
    host.read('memory/contacts/bram.md'),
    before.replace('client\n', "client\n- 'telegram:66'\n"),
  );
  assert.deepEqual(canaries(await host.prompt({ from: '66' })), ['BRAM']);
  assert.equal(json('link', 'telegram:700000006', 'telegram:66').changed, false);
  assert.equal(clawbrief('unlink', 'telegram:66').status, 0);
  assert.deepEqual(
    [host.read('memory/contacts/bram.md'), await host.prompt({ from: '66' })],
    [before, ''],
  );
});

test('link and unlink refuse, naming the file, and change nothing', async (t) => {
  const host = await world(t, { withCases: true });
  const before = snapshot(host.state);
  for (const [args, cause] of [
    [['link', 'telegram:700000006', 'telegram:700000001'], /belongs to .*odile\.md/],
    [['link', 'telegram:700000006', 'telegram:700000002'], /belongs to .*telegram-700000002\.md/],
    [['link', 'slack:U0TWIN0009', 'telegram:8'], /dunya\.md, .*twin0009\.md/],
    [['link', 'telegram:7', 'telegram:8'], /no profile has telegram:7/],
    [['unlink', 'telegram:700000006'], /own id of .*bram\.md/],
  ]) {
    const { status, stdout, stderr } = clawbrief(...args);
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, cause);
  }
  assert.deepEqual(snapshot(host.state), before);
});

test('link moves an unedited stub aside, but not an edited one', async (t) => {
  const host = await world(t, { withCases: true, config: creating });
  for (const from of ['51', '52']) await host.turn({ from, name: 'Bram "B" O.' });
  const stub = host.read('memory/contacts/telegram-51.md');
  fs.appendFileSync(host.at('memory/contacts/telegram-52.md'), 'Likes tea.\n');
  const [aside] = json('link', 'telegram:700000006', 'telegram:51').movedAside;
  assert.deepEqual(
    [fs.readFileSync(aside, 'utf8'), aside.startsWith(host.workspace + path.sep)],
    [stub, false],
  );

  assert.deepEqual(canaries(await host.prompt({ from: '51' })), ['BRAM']);
  assert.equal(clawbrief('link', 'telegram:700000006', 'telegram:52').status, 1);
});

test('audit is for people, and exits 1 on a finding', async (t) => {
  const host = await world(t, { withCases: true });
  const { status, stdout } = clawbrief('audit');
  assert.equal(status, 1);
  assert.match(stdout, /slack:U0TWIN0009: dunya\.md, slack-u0twin0009\.md[^]*cass\.md, line 4/);
  host.write('clean/a.md', '---\nid: telegram:1\n---\n');
  assert.equal(clawbrief('audit', host.at('clean')).status, 0);
  assert.match(clawbrief('audit', host.at('nowhere')).stderr, /nowhere: /);
});

test('/brief tells a sender about themselves alone', async (t) => {
  let command;
  const host = await world(t, {
    withCases: true,
    config: creating,
    api: { registerCommand: (given) => (command = given) },
  });
  const before = snapshot(host.at('.'));
  const ask = async (channel, senderId) => {
    const from = `${channel}:${senderId}`;
    const { text } = await command.handler({
      channel,
      senderId,
      sessionKey: 'agent:main:main',
      from,
    });
    return text;
  };
  assert.equal(
    await ask('telegram', '700000006'),
    'You are `telegram:700000006`. Your profile is `bram.md`.',
  );
  assert.equal(await ask('telegram', '5'), 'You are `telegram:5`. You have no profile.');
  assert.doesNotMatch(await ask('slack', 'U0TWIN0009'), /\.md/);
  assert.deepEqual(snapshot(host.at('.')), before);
});

test('forget lists, and with --yes removes, all that is held on one person', async (t) => {
  const intent = {
    id: 'i1',
    status: 'pending',
    description: 'Call back',
    action: { type: 'notify', target: '+12025550106' },
  };
  const files = { ...vault, '../intents/pending.json': JSON.stringify([intent]) };
  const host = await world(t, { withCases: true, files, config: everyone });
  const bram = host.read('memory/contacts/bram.md');
  const quiz = host.read(`memory/groups/telegram-${QUIZ}.md`);
  for (const [from, text] of [
    ['700000006', 'CANARY-SAID'],
    ['700000007', 'CANARY-KEPT'],
  ])
    await host.turn({ from, text });
  await host.hook('command:new', 'agent:main:main', {
    cfg: host.config,
    workspaceDir: host.workspace,
  });
  const before = snapshot(host.workspace);
  const held = json('forget', 'discord:900000000000000006');
  assert.deepEqual(
    [held.profiles.length, held.rosters.length, held.recaps.length, held.intents],
    [1, 3, 1, ['i1']],
  );
  assert.deepEqual(
    [held.vaultNotes, snapshot(host.workspace)],
    [[host.at('memory/boiler.md')], before],
  );

  const [moved] = json('forget', 'discord:900000000000000006', '--yes').movedTo;
  assert.deepEqual(
    [fs.readFileSync(moved, 'utf8'), moved.startsWith(host.workspace + path.sep)],
    [bram, false],
  );
  assert.equal(
    host.read(`memory/groups/telegram-${QUIZ}.md`),
    quiz.replace("  - '700000006'\n", ''),
  );
  assert.deepEqual(Object.keys(vault).map(host.read), Object.values(vault));
  assert.deepEqual(JSON.parse(host.read('../intents/pending.json')), []);
  assert.equal(await host.prompt({ from: '700000006' }), '');
  assert.deepEqual(canaries(await host.prompt({ from: '700000007' })), ['CASS', 'KEPT']);
  await host.stop();
  assert.equal(JSON.stringify(snapshot(host.state)).includes('CANARY-SAID'), false);
});

test('forget does not choose between colliding files, nor take an id that another claims', async (t) => {
  const host = await world(t, { withCases: true });
  assert.match(clawbrief('forget', 'slack:U0TWIN0009', '--yes').stderr, /several files claim/);
  assert.deepEqual(json('forget', 'telegram:700000009', '--yes').identities, [
    'telegram:700000009',
  ]);
  assert.match(host.read('memory/groups/slack-C0GARDEN15.md'), /U0TWIN0009/);
});

test('forget takes the files that would take over, and keeps to the agent that is named', async (t) => {
  const files = {
    'memory/contacts/ann.md': '---\nid: telegram:1\nidentities: [slack:U1]\n---\n',
    'memory/contacts/slack-U1.md': 'CANARY-OLD',
  };
  const host = await world(t, {
    files,
    config: { agents: { entries: { main: { default: true }, pax: {} } } },
  });
  await host.turn({ from: '1', text: 'CANARY-SAID' });
  assert.deepEqual(json('forget', 'telegram:1', '--agent', 'pax', '--yes').recaps, []);
  const held = json('forget', 'telegram:1', '--yes');
  assert.deepEqual(
    [held.recaps.length, held.movedTo.length, host.list('memory/contacts')],
    [1, 2, []],
  );
});

test('a profile that cannot be read is named, and gets no stub to collide with', async (t) => {
  const host = await world(t, {
    config: creating,
    files: { 'memory/contacts/ann.md': '---\nid: telegram:77\n' },
  });
  for (const from of ['77', '88']) await host.turn({ from });
  assert.deepEqual(host.list('memory/contacts'), ['ann.md', 'telegram-88.md']);
  assert.match(clawbrief('explain', 'telegram:77').stderr, /ann\.md:1: .*no closing/);
  assert.equal(clawbrief('forget', 'telegram:77').status, 1);
});

test('unlink fails while the id still resolves', async (t) => {
  await world(t, {
    files: { 'memory/contacts/telegram-1.md': '---\nidentities: [telegram:1]\n---\n' },
  });
  assert.match(clawbrief('unlink', 'telegram:1').stderr, /still its `id` or its name/);
});

test(
  'forget and link leave no link to a profile that they moved',
  notOnWindows('needs leave to make links'),
  async (t) => {
    const files = {
      'people/ann.md': '---\nid: telegram:1\n---\n',
      'memory/contacts/bob.md': '---\nid: telegram:2\n---\n',
      'memory/contacts/cy.md': '---\nid: telegram:3\n---\n',
    };
    const host = await world(t, { files, config: creating });
    await host.turn({ from: '4' });
    const links = {
      'a.md': '../../people/ann.md',
      'b.md': 'a.md',
      'telegram-1.md': '../../people/ann.md',
      '_bob.md': 'bob.md',
      'robert.md': 'bob.md',
      'z.md': 'telegram-4.md',
      'y.md': 'cy.md',
    };
    for (const [name, target] of Object.entries(links))
      fs.symlinkSync(target, host.at(`memory/contacts/${name}`));
    for (const id of ['telegram:1', 'telegram:2']) {
      const { movedTo, errors } = json('forget', id, '--yes');
      assert.deepEqual([movedTo.length, errors], [1, []]);
    }
    assert.equal(json('link', 'telegram:3', 'telegram:4').movedAside.length, 1);
    assert.deepEqual([host.list('memory/contacts'), host.list('people')], [['cy.md', 'y.md'], []]);
  },
);
