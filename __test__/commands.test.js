// explain, recall and intents, checks of settings, and the conventions that every command keeps.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import { VERSION } from '../handler.js';
import { BIN, clawbrief, json } from './support/command.js';
import { intents } from './support/intents.js';
import { clawvault } from './support/vault.js';
import { canaries, merge, profiles, snapshot, world } from './support/world.js';

const QUIZ = '-1007000000013';
const everyone = profiles({ groupInclusion: { enabled: true } });
const creating = profiles({ createOnMiss: true });

test('explain gives what a turn gives, with sizes and reasons', async (t) => {
  const host = await world(t, { withCases: true, config: everyone });
  const report = json('explain', 'telegram:700000001', '--room', `telegram:${QUIZ}`);
  const turn = await host.turn({ from: '700000001', room: QUIZ });
  assert.deepEqual(
    report.bootstrapFiles,
    turn.files.map(({ name, path, content }) => ({ name, path, content })),
  );
  assert.deepEqual([report.audience, report.prependContext], ['room', turn.prompt]);
  assert.deepEqual(report.sections[1], {
    part: 'profiles',
    title: 'MEMBER_PROFILE_700000001.md',
    chars: turn.files[1].content.length,
    budget: 30_000,
  });
  assert.ok(report.leftOut.some(({ what }) => /lines 17-18 of .*odile\.md/.test(what)));
  const { stdout, status } = clawbrief('explain', '--key', 'agent:main:slack:direct:u0odile001');
  assert.deepEqual([status, canaries(stdout)], [0, ['ODILE-PRIVATE']]);
});

test('explain names both files of a collision, shows neither, and writes nothing', async (t) => {
  const host = await world(t, { withCases: true, config: creating });
  const before = snapshot(host.state);
  const { stdout } = clawbrief('explain', 'slack:U0TWIN0009');
  assert.match(stdout, /dunya\.md and .*slack-u0twin0009\.md/);
  assert.deepEqual(canaries(stdout), []);
  assert.match(
    clawbrief('explain', 'telegram:5', '--room', 'telegram:-6').stdout,
    /no file claims that id/,
  );
  assert.deepEqual(snapshot(host.state), before);
});

test('explain says so when the plugin may not brief', async (t) => {
  await world(t, { withCases: true, routes: ['hooks'] });
  const { stdout } = clawbrief('explain', 'telegram:700000001');
  assert.match(stdout, /told nothing[^]*allowConversationAccess/);
  assert.deepEqual(canaries(stdout), []);
});

test('--agent picks the workspace', async (t) => {
  const config = { agents: { entries: { main: { default: true }, pax: {} } } };
  await world(t, {
    config,
    files: { '../workspace-pax/memory/contacts/telegram-1.md': 'CANARY-PAX' },
  });
  assert.deepEqual(
    [[], ['--agent', 'pax']].map((args) =>
      canaries(clawbrief('explain', 'telegram:1', ...args).stdout),
    ),
    [[], ['PAX']],
  );
});

test('every command has help with an example, and a wrong call exits 2 on stderr', async (t) => {
  await world(t);
  assert.equal(clawbrief('--version').stdout, `clawbrief ${VERSION}\n`);
  const [listing] = clawbrief('--help').stdout.split('Options:');
  const commands = [...listing.matchAll(/^ {2}(\w+)/gm)].map((match) => match[1]);
  assert.ok(commands.includes('explain'));
  for (const command of commands.filter((name) => name !== 'help'))
    assert.match(clawbrief(command, '--help').stdout, /--json[^]*Examples?:/, command);
  for (const [args, hint] of [
    [['explian'], /'explain'/],
    [['explain', '1001'], /channel:id/],
    [['people', '--agent', 'x'], /there is: main/],
    [[], /Usage/],
  ]) {
    const { status, stdout, stderr } = clawbrief(...args);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, hint);
  }
});

test('no control character from a file reaches the output, but JSON keeps the text', async (t) => {
  const text = 'a\x1b]0;x\x07\x9b2J\u202e';
  await world(t, { files: { 'memory/contacts/telegram-1.md': text } });
  for (const args of [[], ['--json']])
    assert.doesNotMatch(clawbrief('explain', 'telegram:1', ...args).stdout, /[^\P{Cc}\n]|\u202e/u);
  assert.ok(json('explain', 'telegram:1').prependContext.includes(text));
});

test(
  'colour appears only on a terminal, and not with NO_COLOR',
  { skip: process.platform !== 'linux' },
  async (t) => {
    await world(t);
    const onTerminal = (NO_COLOR) =>
      spawnSync('script', ['-qec', `'${process.execPath}' '${BIN}' people`, '/dev/null'], {
        env: { ...process.env, NO_COLOR },
        encoding: 'utf8',
      }).stdout;
    assert.deepEqual(
      [onTerminal(''), onTerminal('1'), clawbrief('people').stdout].map((text) =>
        text.includes('\x1b[1m'),
      ),
      [true, false, false],
    );
  },
);

test('a closed pipe is not an error', async (t) => {
  await world(t, { withCases: true });
  const child = spawn(process.execPath, [BIN, 'people']);
  child.stdout.destroy();
  const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
  assert.deepEqual([code, stderr], [0, []]);
});

const vault = {
  'memory/.clawvault.json': '{}',
  'memory/boiler.md': '# Boiler\nThe boiler is serviced every October. Ask telegram:700000006.\n',
};

test('recall searches as a turn does, and explain uses up no recap', async (t) => {
  const host = await world(t, {
    files: vault,
    config: { commands: { ownerAllowFrom: ['telegram:1'] } },
  });
  const text = 'When is the boiler serviced?';
  const [memory] = json('recall', ...text.split(' ')).memories;
  assert.deepEqual([memory.path, memory.score > 0], ['memory/boiler.md', true]);
  assert.match(clawbrief('recall', 'thanks').stdout, /^Nothing in /);
  await host.turn({ from: '1', text: 'CANARY-SAID' });
  await host.hook('command:new', 'agent:main:main', {
    cfg: host.config,
    workspaceDir: host.workspace,
  });
  const shown = [1, 2, 3, 4].map(
    () => json('explain', 'telegram:1', '--message', text).prependContext,
  );
  const prompt = await host.prompt({ from: '1', text });
  assert.match(prompt, /CANARY-SAID[^]*boiler\.md|boiler\.md[^]*CANARY-SAID/);
  assert.deepEqual(new Set(shown), new Set([prompt]));
});

test('intents lists, shows, cancels and retries', async (t) => {
  const notify = { type: 'notify', channel: 'telegram', target: '1' };
  const records = [
    {
      id: 'wait',
      status: 'pending',
      description: 'Parcel',
      trigger: { type: 'door' },
      action: notify,
    },
    {
      id: 'doubt',
      status: 'failed',
      doubtful: true,
      last_error: 'timed out',
      description: 'Kiln',
      action: notify,
    },
  ];
  const host = await world(t, {
    routes: [],
    files: { '../intents/pending.json': JSON.stringify(records) },
  });
  assert.deepEqual(clawbrief('intents', 'list').stdout.split('\n'), [
    'pending    wait  Parcel',
    '           by an owner, for telegram:1, with no end',
    'in doubt   doubt  Kiln',
    '           by an owner, for telegram:1',
    '           timed out',
    '',
  ]);
  assert.deepEqual(json('intents', 'show', 'doubt').record, records[1]);
  assert.deepEqual(
    [clawbrief('intents', 'retry', 'wait').status, clawbrief('intents', 'show', 'none').status],
    [1, 1],
  );
  assert.deepEqual(
    [json('intents', 'retry', 'doubt').status, json('intents', 'cancel', 'wait').status],
    ['triggered', 'cancelled'],
  );
  assert.deepEqual(
    json('intents', 'list', '--status', 'triggered').intents.map(({ id }) => id),
    ['doubt'],
  );
  host.write('../intents/pending.json', '[{');
  const { status, stdout } = clawbrief('intents', 'list');
  assert.deepEqual([status, /pending\.json/.test(stdout)], [1, true]);
});

test("commands take the host's own variables, and explain knows its limits", async (t) => {
  const config = {
    env: { vars: { FOLDER: 'people' } },
    session: { dmScope: 'per-channel-peer' },
    ...profiles({ contactDir: '${FOLDER}' }),
  };
  await world(t, {
    config,
    files: {
      '../.env': 'OPENCLAW_WORKSPACE_DIR=~/other\n',
      '../other/people/telegram-1.md': 'x'.repeat(20_001),
    },
  });
  assert.ok(
    json('explain', 'telegram:1').leftOut.some(({ what }) => what === 'part of CONTACT_PROFILE.md'),
  );
});

test("doctor's fixes name the profile, and a command that is there", async (t) => {
  await world(t, { routes: ['hooks'], config: profiles({ enabled: false }) });
  const env = { ...process.env, PATH: '', OPENCLAW_PROFILE: 'work' };
  const { stdout } = spawnSync(process.execPath, [BIN, 'doctor'], { env, encoding: 'utf8' });
  assert.match(
    stdout,
    /fix {2}openclaw --profile work config set[^]*fix {2}OPENCLAW_PROFILE=work node .*clawbrief\.js'? install/,
  );
});

const settingsFindings = () => json('doctor').findings.filter(({ check }) => check === 'settings');

test('a name that is no setting is reported by doctor and in the log, with the nearest real one', async (t) => {
  const typos = {
    createOnMis: true,
    autoroster: true,
    contacDir: 'a',
    maxContacts: 3,
    groupInclusion: { enable: true },
    identityResolutions: {},
  };
  const hooks = merge(
    profiles({ ...typos, 'groupInclusion.maxTotalChars': 9, remark: 'mine' }),
    clawvault({ vaultpath: '/v' }),
  );
  const host = await world(t, {
    config: merge(hooks, intents({ intentDir: 'a', agents: { main: { actorsFor: [] } } })),
  });
  await host.turn({ from: '1' });
  const findings = settingsFindings();
  const short = ({ problem, message }) => [
    problem,
    message
      .replaceAll(/\S+\.(profile-injector|clawvault|config)\./g, '')
      .replace(' is not a setting, and is ignored', ''),
  ];
  assert.deepEqual(findings.map(short), [
    [true, 'createOnMis; did you mean createOnMiss?'],
    [true, 'autoroster; did you mean autoRoster?'],
    [true, 'contacDir; did you mean contactDir?'],
    [true, 'maxContacts; did you mean groupInclusion.maxContacts?'],
    [true, 'groupInclusion.enable; did you mean groupInclusion.enabled?'],
    [true, 'identityResolutions; did you mean identityResolution?'],
    [
      true,
      'groupInclusion.maxTotalChars is ignored, because a key holds a dot; ' +
        'write each part as an object inside the last',
    ],
    [false, 'remark'],
    [true, 'vaultpath; did you mean vaultPath?'],
    [true, 'intentDir; did you mean intentsDir?'],
    [true, 'agents.main.actorsFor; did you mean agents.main.actorFor?'],
  ]);
  for (const { message } of findings)
    assert.equal(host.log.filter((line) => line.endsWith(message)).length, 1, message);
});

test("each setting in the docs' tables and the manifest is a real one", async (t) => {
  const read = (file) => fs.readFileSync(new URL(`../${file}`, import.meta.url), 'utf8');
  const documented = (heading) => {
    const cells = read('docs/settings.md')
      .split(`## ${heading}`)[1]
      .split('\n## ')[0]
      .match(/^\| `[^|]+/gm);
    return cells.flatMap((cell) => cell.match(/(?<=`)[\w.<>]+(?=`)/g));
  };
  const nest = (value, key) => ({ [key.replace('<id>', 'main')]: value });
  const unset = (names) =>
    names.map((name) => name.split('.').reduceRight(nest, null)).reduce(merge);
  const { properties } = JSON.parse(read('openclaw.plugin.json')).configSchema;
  const inManifest = [
    ...Object.keys(properties).filter((key) => key !== 'guard'),
    ...Object.keys(properties.guard.properties).map((key) => `guard.${key}`),
    ...Object.keys(properties.agents.additionalProperties.properties).map(
      (key) => `agents.<id>.${key}`,
    ),
  ];
  assert.deepEqual(
    ['Folders of notes', 'Intents', 'Privacy'].flatMap(documented).toSorted(),
    inManifest.toSorted(),
  );
  const entries = {
    'profile-injector': { ...unset(documented('Profiles')), contactDir: '.', env: { A: 'b' } },
    clawvault: unset(documented('Recall and continuity')),
  };
  await world(t, {
    config: merge({ hooks: { internal: { entries } } }, intents(unset(inManifest))),
  });
  assert.deepEqual(settingsFindings(), []);
});

test('a bad setting is a warning on stderr, even beside an error, but doctor says it once', async (t) => {
  await world(t, {
    config: merge(
      profiles({ autoRoster: 'no' }),
      clawvault({ vaultpath: '/v', maxContextResults: 0 }),
    ),
  });
  assert.match(
    clawbrief('recall', 'boiler').stderr,
    /^warning: .*autoRoster must be.*\nwarning: .*vaultpath is not a setting.*\nerror: recall is off/,
  );
  assert.deepEqual([clawbrief('forget', 'telegram:1').status, clawbrief('doctor').stderr], [0, '']);
});

test('doctor notes intent settings for an agent that does not exist', async (t) => {
  await world(t, { config: intents({ agents: { Main: {}, mian: {} } }) });
  assert.deepEqual(
    settingsFindings().map(
      ({ message }) => /entry for '(\w+)', but the agents are: main$/.exec(message)[1],
    ),
    ['mian'],
  );
});

test('an empty answer or a room in place of a person does not mislead', async (t) => {
  const host = await world(t, {
    files: { '../intents/pending.json': '[{ "id": "a", "status": "pending" }]' },
  });
  assert.equal(
    clawbrief('intents', 'list', '--status', 'failed').stdout,
    'None matches, of 1 intent.\n',
  );
  assert.match(clawbrief('people').stdout, /^0 profiles in .*\n.* setup` asks/);
  host.write('memory/contacts/telegram-1001.md', 'Ann');
  assert.match(
    clawbrief('people').stdout,
    /^1 profile in .*\n {2}telegram-1001\.md {2}telegram:1001\n$/,
  );
  const { status, stderr } = clawbrief('explain', 'telegram:-100200');
  assert.deepEqual([status, /is a room.*--room/.test(stderr)], [2, true]);
});

test('explain takes any person where rooms share the main session', async (t) => {
  await world(t, { config: { session: { groupScope: 'main' } } });
  assert.deepEqual(
    ['telegram:1', 'slack:U1', 'matrix:@A:b.c', 'whatsapp:+12025550141'].map(
      (id) => json('explain', id).audience,
    ),
    // On Matrix a direct chat has a room's id, in a real turn too.
    ['person', 'person', 'room', 'person'],
  );
});
