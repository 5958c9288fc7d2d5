// Setting a household up: `setup` in a terminal, and `people add`, `rooms` and `circles`.
// gateway/setup.test.js does it from `bash install.sh`, on the real host.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { BIN, clawbrief, json } from './support/command.js';
import { TARGET, home, skip } from './support/installer.js';
import { CTRL_C, DOWN, inTerminal, needsTerminal } from './support/terminal.js';
import { pluginSettings, profiles, world, write } from './support/world.js';

const CONTACTS = '.openclaw/workspace/memory/contacts';
const channels = {
  telegram: { dmPolicy: 'allowlist', allowFrom: ['1', '2', '3'], groups: { '-5': {}, '*': {} } },
};

const settingsOf = (my) => my.config().plugins.entries['intent-context'].config;
const peopleOf = (my) =>
  my.ok(['people']).profiles.map(({ name, identities }) => [name, ...identities].join(' '));
const start = (t, my, command = 'setup') =>
  inTerminal(t, `exec '${process.execPath}' '${BIN}' ${command}`, {
    env: { HOME: my.at('.'), PATH: my.at('bin') },
  });
const theRest = [
  [/any other room/, ''],
  [/any other folder/, ''],
  [/Download it now/, 'n'],
];

test(
  'setup asks for all that is missing, and a second run for none of it',
  needsTerminal,
  async (t) => {
    const my = home(t, { channels });
    my.ok(['install']);
    write(my.at('Documents/Home/.obsidian/app.json'), '{}');
    write(my.at('far/Work/plan.md'), 'A plan.');
    const vaults = { a: { path: my.at('far/Work') }, b: { path: my.at('gone') } };
    write(my.at('.config/obsidian/obsidian.json'), `\ufeff${JSON.stringify({ vaults })}`);
    const first = start(t, my);
    await first.answer(
      [/Which of these is you[^]*none for now/, DOWN + DOWN],
      [/name of the owner, telegram:2/, 'Marit'],
      [/name of telegram:1/, 'telegram:9'],
      [/where a name must stand[^]*name of telegram:1/, 'Zoë'],
      [/circles of Zoë/, 'all'],
      [/one word[^]*circles of Zoë/, 'Family, cooks'],
      [/name of telegram:3/, 'zoë'],
      [/Is this Zoë \(telegram:1\) too/, ''],
      [/give a fuller name[^]*name of telegram:3/, 'Zoë B'],
      [/so far: cooks, family/, ''],
      [/anybody else/, 'telegram:-7'],
      [/is a room[^]*anybody else/, 'slack:U2'],
      [/name of slack:U2/, 'Marit'],
      [/Is this Marit/, 'y'],
      [/owner's rights too/, ''],
      [/anybody else/, ''],
      [/name of the room telegram:-5/, 'Kitchen'],
      [/circles of Kitchen/, 'family'],
      [/any other room/, ''],
      [/notes in .*Home too/, 'y'],
      [/share it with/, 'famly'],
      [/nearest is the circle family[^]*share it with/, 'family, Zoë B'],
      [/notes in .*Work too/, ''],
      [/any other folder/, '~/nowhere'],
      [/is not a folder[^]*any other folder/, ''],
      [/Download it now/, 'n'],
    );
    const { code, text } = await first.end();
    assert.equal(code, 0, text);
    assert.match(
      text,
      /When Marit writes\n.*operator[^]*# Marit[^]*in Kitchen[^]*gateway restart\n$/,
    );
    assert.deepEqual(peopleOf(my), [
      'Marit telegram:2 slack:U2',
      'Zoë B telegram:3',
      'Zoë telegram:1',
    ]);
    assert.deepEqual(settingsOf(my), {
      circles: { family: ['telegram:1', 'telegram:-5'], cooks: ['telegram:1'] },
      notes: [{ path: '~/Documents/Home', audience: ['family', 'telegram:3'] }],
    });
    assert.deepEqual(my.config().commands.ownerAllowFrom, ['telegram:2']);
    assert.equal(my.ok(['explain', 'Marit']).sessionKey, 'agent:main:main');

    const before = my.state();
    const second = start(t, my);
    await second.answer([/anybody else/, ''], theRest[0], [/Work too/, ''], ...theRest.slice(1));
    const again = await second.end();
    assert.deepEqual([again.code, my.state()], [0, before]);
    assert.doesNotMatch(again.text, /name of|gateway restart/);
  },
);

test('Ctrl-C keeps what was answered, and gives the cursor back', needsTerminal, async (t) => {
  const my = home(t, { channels });
  const first = start(t, my);
  await first.type(/none for now/, CTRL_C);
  const { code, raw } = await first.end();
  assert.equal(code, 130);
  assert.ok(raw.lastIndexOf('\x1b[?25h') > raw.lastIndexOf('\x1b[?25l'));
  assert.deepEqual(my.config(), { channels });

  const second = start(t, my);
  await second.answer(
    [/none for now/, DOWN],
    [/name of the owner/, ''],
    [/name of telegram:2/, 'Teo'],
    [/circles of Teo/, 'family'],
  );
  await second.type(/name of telegram:3/, `Gra${CTRL_C}`);
  assert.equal((await second.end()).code, 130);
  assert.deepEqual(peopleOf(my), ['Teo telegram:2']);
  assert.deepEqual(settingsOf(my).circles, { family: ['telegram:2'] });
});

test('the installer offers setup, and stands if that is stopped', needsTerminal, async (t) => {
  const my = home(t, { channels });
  const first = start(t, my, 'install');
  await first.answer([/Set up your household now/, '']);
  await first.type(/none for now/, CTRL_C);
  const { code, text } = await first.end();
  assert.deepEqual([code, my.has(TARGET)], [0, true]);
  assert.match(text, /did not finish.*`openclaw brief setup` goes on/);

  my.ok(['people', 'add', 'Teo', 'telegram:2']);
  const upgrade = start(t, my, 'install');
  await upgrade.answer([/Download it now/, 'n']);
  assert.doesNotMatch((await upgrade.end()).text, /Set up your household/);
});

test('without a terminal, setup names the plain commands', { skip }, (t) => {
  const my = home(t, { channels });
  const before = my.state();
  const { status, stderr } = my.run(['setup']);
  assert.deepEqual([status, my.state()], [2, before]);
  assert.match(stderr, /needs a terminal[^]*people add <name> <id> --owner/);
});

test('the plain commands do each step, and repeating them changes nothing', { skip }, (t) => {
  const my = home(t, { channels, ...pluginSettings({ circles: { Family: ['slack:u2'] } }) });
  my.ok(['install']);
  const steps = [
    ['people', 'add', 'Marit', '1', '--owner'],
    ['people', 'add', 'Teo', 'telegram:2', 'slack:U2', '--circle', 'family,cooks'],
    ['rooms', 'add', 'Kitchen', '-5', '--circle', 'family'],
    ['circles', 'add', 'cooks', 'Marit', 'Kitchen'],
    ['circles', 'remove', 'family', 'Teo'],
  ];
  assert.deepEqual(my.ok(['rooms']).withoutFile, ['telegram:-5']);
  for (const step of steps) {
    assert.deepEqual([my.ok(step).changed, my.ok(step).changed], [true, false], step.join(' '));
  }
  assert.deepEqual(settingsOf(my).circles, {
    Family: ['telegram:-5'],
    cooks: ['telegram:2', 'telegram:1', 'telegram:-5'],
  });
  assert.deepEqual(peopleOf(my), ['Marit telegram:1', 'Teo telegram:2 slack:U2']);
  assert.equal(my.ok(['explain', 'Marit']).sessionKey, 'agent:main:main');
  assert.deepEqual(my.ok(['circles', 'remove', 'cooks']).circles.length, 1);
});

test("a wrong call changes nothing, and nobody gets another's profile", { skip }, (t) => {
  const my = home(t, { channels });
  write(my.at(`${CONTACTS}/telegram-1.md`), '# Ann\nKeeps bees.\n');
  my.ok(['people', 'add', 'Teo', 'telegram:2', '--circle', 'family']);
  const before = my.state();
  for (const [args, cause] of [
    [['people', 'add', 'Teo', 'telegram:3'], /already Teo \(telegram:2\).* link telegram:2/],
    [['people', 'add', 'Bo', 'telegram:1', 'slack:U9'], /belongs to Ann/],
    [['people', 'add', 'Teo', 'telegram:2', 'telegram:1'], /merge them/],
    [['people', 'add', 'Bo', 'telegram:3', 'telegram:-5'], /is a room/],
    [['people', 'add', 'Bo', 'telegram:bo'], /no sender has an id like/],
    [['people', 'add', 'telegram:3', 'Bo'], /where a name must stand/],
    [['people', 'add', 'Bo\n---\nid: x', 'telegram:3'], /one line/],
    [['people', 'add', 'B'.repeat(61), 'telegram:3'], /1-60 characters/],
    [['people', 'add', 'Bo', 'telegram:3', '--circle', 'all'], /one word/],
    [['rooms', 'add', 'Hall', 'telegram:3'], /not a room's id/],
    [['rooms', 'add', 'Hall', 'telegram:-5:topic:7', '--circle', 'family'], /is a topic/],
    [['circles', 'add', 'cooks', 'Teo', 'Nobody'], /neither a known name/],
    [['circles', 'add', 'cooks', 'family'], /holds only people and rooms/],
    [['circles', 'remove', 'cooks'], /no circle cooks/],
  ]) {
    const { status, stderr } = my.run(args);
    assert.notEqual(status, 0, args.join(' '));
    assert.match(stderr, cause);
  }
  assert.deepEqual(my.state(), before);
});

test('any name is only text, and its file is new and inside the folder', async (t) => {
  const host = await world(t, { files: { 'memory/contacts/bo.md': 'Somebody wrote this.\n' } });
  const names = ['Bo', '../../AGENTS', 'Line Dancing', '"Al": [x] #1', '李雷', '🙂', '_draft'];
  for (const [at, name] of names.entries()) {
    const { file } = json('people', 'add', name, `telegram:${at + 1}`);
    assert.ok(file.startsWith(host.at('memory/contacts')), file);
    assert.equal(json('explain', name).speaker, `telegram:${at + 1}`);
  }
  assert.equal(host.read('memory/contacts/bo.md'), 'Somebody wrote this.\n');
  assert.deepEqual(json('audit').warnings, []);
  assert.equal(json('audit').resolvableIdentities, names.length);
});

test('a file without a name, or an unedited one, is named and kept', async (t) => {
  const files = { 'memory/contacts/telegram-1.md': '\ufeffKeeps bees.\r\n' };
  const host = await world(t, { files, config: profiles({ createOnMiss: true }) });
  await host.turn({ from: '2', name: 'xX_teo_Xx' });
  json('people', 'add', 'Ann', 'telegram:1');
  json('people', 'add', 'Teo', 'telegram:2');
  assert.deepEqual(host.list('memory/contacts'), ['telegram-1.md', 'telegram-2.md']);
  assert.equal(
    host.read('memory/contacts/telegram-1.md'),
    '\ufeff---\r\nname: "Ann"\r\n---\r\nKeeps bees.\r\n',
  );
  assert.equal(json('explain', 'Teo').speaker, 'telegram:2');
});

test('whoever has only sent /brief is listed, and so is their room', async (t) => {
  let command;
  const host = await world(t, { api: { registerCommand: (given) => (command = given) } });
  const sessionKey = 'agent:main:telegram:group:-9';
  await command.handler({
    channel: 'telegram',
    senderId: '42',
    from: 'telegram:group:-9',
    sessionKey,
  });
  const listed = () => json('people').withoutProfile.map(({ id, name }) => [id, name]);
  assert.deepEqual(listed(), [['telegram:42', null]]);
  assert.deepEqual(json('rooms').withoutFile, ['telegram:-9']);
  await host.turn({ from: '42', name: 'Bo' });
  assert.deepEqual(listed(), [['telegram:42', 'Bo']]);
});

test('with nobody set up, doctor says what to do next', { skip }, (t) => {
  const my = home(t, { channels, commands: { ownerAllowFrom: ['telegram:1'] } });
  my.ok(['install']);
  assert.match(my.run(['doctor']).stdout, /Nobody is set up yet.\nRun `openclaw brief setup` next/);
  my.ok(['people', 'add', 'Ann', 'telegram:1']);
  assert.match(my.run(['doctor']).stdout, /No problem found/);
});

test('doctor names a profile in a subfolder', async (t) => {
  await world(t, {
    files: {
      'memory/contacts/family/in-laws/gran.md': '---\nid: telegram:1\n---\n',
      'memory/contacts/family/telegram-2.md': 'By its name.\n',
      'memory/contacts/family/recipes.md': 'No profile.\n',
      'memory/contacts/_old/cy.md': '---\nid: telegram:3\n---\n',
      'memory/contacts/bo.md': '---\nid: telegram:2\n---\n',
      'memory/groups/work/desk.md': '---\nid: telegram:-5\n---\n',
    },
  });
  const found = json('doctor').findings.filter(({ check }) => check === 'people');
  assert.deepEqual(
    found.map(({ problem, message }) => [problem, /([\w-]+\.md) is in a sub/.exec(message)[1]]),
    [
      [true, 'gran.md'],
      [false, 'telegram-2.md'],
      [true, 'desk.md'],
    ],
  );
});

test('a message names the command as it must be typed here', { skip }, (t) => {
  const my = home(t, { channels });
  const check = (typed, env) => {
    assert.ok(my.run(['explain', 'Zed'], env).stderr.includes(`\`${typed} people\``), typed);
    assert.ok(my.run(['circles'], env).stdout.includes(`\`${typed} circles add`), typed);
    assert.ok(my.run(['index'], env).stderr.includes(`\`${typed} model install\``), typed);
    const help = my.run(['link', '--help'], env).stdout;
    assert.ok(help.includes(`Usage: ${typed} link`) && help.includes(`\n  ${typed} link`), help);
  };
  check(`node ${BIN}`);
  my.ok(['install']);
  check('openclaw brief');
  const work = { OPENCLAW_PROFILE: 'work', OPENCLAW_STATE_DIR: my.at('.openclaw') };
  check('openclaw --profile work brief', work);
  fs.writeFileSync(my.at('bin/clawbrief'), '', { mode: 0o755 });
  check('clawbrief');
});

test("explain leaves a command in somebody's own text as it is", async (t) => {
  const text = 'Likes to run `clawbrief doctor`.';
  await world(t, { files: { 'memory/contacts/telegram-1.md': text } });
  assert.ok(clawbrief('explain', 'telegram:1').stdout.includes(text));
});

test(
  'among many people, setup asks about 30 and shows 12, and a name lists 10',
  needsTerminal,
  async (t) => {
    const allowFrom = Array.from({ length: 45 }, (_, at) => String(at + 1));
    const my = home(t, {
      channels: { telegram: { dmPolicy: 'allowlist', allowFrom } },
      commands: { ownerAllowFrom: ['telegram:1'] },
    });
    for (const id of allowFrom.slice(0, 13))
      write(my.at(`${CONTACTS}/sam${id}.md`), `---\nid: telegram:${id}\nname: Sam\n---\n`);
    const terminal = start(t, my);
    await terminal.answer(
      ...allowFrom.slice(13, 43).map((id) => [new RegExp(`name of telegram:${id}`), '']),
      [/lists 2 more[^]*anybody else/, ''],
      ...theRest,
    );
    assert.match((await terminal.end()).text, /shows the other 1\./);
    assert.match(my.run(['explain', 'Sam']).stderr, /or one of 3 more/);
  },
);

test('setup offers to finish an install that the host has begun', needsTerminal, async (t) => {
  const my = home(t, { commands: { ownerAllowFrom: ['telegram:1'] } });
  write(my.at(`${CONTACTS}/ann.md`), '---\nid: telegram:1\n---\n# Ann\n');
  fs.cpSync(my.release(), my.at('.openclaw/extensions/intent-context'), { recursive: true });
  const setUp = async (...first) => {
    const terminal = start(t, my);
    await terminal.answer(...first, [/anybody else/, ''], ...theRest);
    const { code, text } = await terminal.end();
    assert.equal(code, 0, text);
    return text;
  };
  const before = my.state();
  await setUp([/Finish the install/, 'n']);
  assert.deepEqual(my.state(), before);
  assert.match(await setUp([/Finish the install/, '']), /one permission[^]*gateway restart\n$/);
  assert.deepEqual(my.ok(['install']).changes, []);
  assert.doesNotMatch(await setUp(), /Finish the install/);
});
