// The commands beside a real gateway, and our reading of the host's config against the host's own.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { BIN } from '../support/command.js';
import { canaries, cases, profiles } from '../support/world.js';
import { install, start, told } from './rig.js';

const ODILE = 700000001;
const BRAM = 700000006;
const QUIZ = -1007000000013;
const OWNER_ENTRIES = [
  'telegram:1001',
  'TELEGRAM:1001',
  ' telegram: 1001 ',
  'tg:1001',
  '1001',
  1001,
  'telegram:1002',
  'discord:1001',
  '*',
  'telegram:*',
  '@user1001',
  'telegram:user:1001',
  'accessGroup:1001',
];
let gw;

/**
 * A plugin that asks the host about each entry. Only inside a gateway does the host know its
 * channels' prefixes.
 */
function installProbe(rig) {
  rig.write(
    'probe/package.json',
    JSON.stringify({ name: 'probe', type: 'module', openclaw: { extensions: ['./index.js'] } }),
  );
  rig.write(
    'probe/openclaw.plugin.json',
    JSON.stringify({
      id: 'probe',
      activation: { onStartup: true },
      configSchema: { type: 'object' },
    }),
  );
  rig.write(
    'probe/index.js',
    `
    import { resolveCommandAuthorization } from 'openclaw/plugin-sdk/command-auth-native';
    const ctx = { Provider: 'telegram', Surface: 'telegram', SenderId: '1001', From: 'telegram:1001', ChatType: 'direct' };
    const owns = (entry) => resolveCommandAuthorization({ ctx, cfg: { commands: { ownerAllowFrom: [entry] } }, commandAuthorized: true }).senderIsOwner;
    const handler = () => ({ text: ${JSON.stringify(OWNER_ENTRIES)}.map(owns).join() });
    export default { id: 'probe', register: (api) => api.registerCommand({ name: 'owners', description: 'Probe', requireAuth: false, handler }) };`,
  );
  const { allow, load } = rig.config.plugins;
  rig.configure({
    plugins: {
      allow: [...allow, 'probe'],
      load: { paths: [...load.paths, path.join(rig.stateDir, 'probe')] },
    },
  });
}

before(async () => {
  gw = await start({
    config: {
      session: { dmScope: 'main' },
      commands: { ownerAllowFrom: [`telegram:${ODILE}`] },
      ...profiles({ groupInclusion: { enabled: true } }),
    },
    setup(rig) {
      fs.cpSync(path.join(cases, 'workspace'), rig.workspace, { recursive: true });
      rig.write('workspace/memory/.clawvault.json', '{}');
      rig.write('workspace/memory/boiler.md', '# Boiler\nThe boiler is serviced every October.\n');
      rig.write(
        'intents/pending.json',
        JSON.stringify([
          {
            id: 'a1',
            status: 'triggered',
            description: 'Order glaze',
            notify_agent: 'main',
            action: { type: 'agent_task' },
          },
        ]),
      );
      install(rig);
      installProbe(rig);
    },
  });
});
after(() => gw?.stop());

const clawbrief = (args, env) =>
  spawnSync(process.execPath, [BIN, ...args], { env: { ...gw.env, ...env }, encoding: 'utf8' });
const blocks = (text) => text.match(/<clawbrief [^]*?<\/clawbrief>/g).join('\n');

test('explain prints the very text that the model receives, in a direct chat and in a room', async () => {
  const text = 'When is the boiler serviced?';
  for (const [args, send, expected] of [
    [[], () => gw.dm(ODILE, text), /ODILE-PRIVATE[^]*October[^]*Order glaze/],
    [['--room', `telegram:${QUIZ}`], () => gw.group(QUIZ, ODILE, text), /QUIZ[^]*BRAM/],
  ]) {
    const explain = ['explain', `telegram:${ODILE}`, '--message', text, ...args];
    const printed = clawbrief(explain).stdout;
    const report = JSON.parse(clawbrief([...explain, '--json']).stdout);
    const request = told(await gw.turn(send));
    assert.match(printed, expected);
    assert.deepEqual([blocks(printed), report.prependContext], [blocks(request), blocks(request)]);
    for (const { content } of report.bootstrapFiles)
      assert.ok(request.includes(content.trim()) && printed.includes(content.trim()));
    assert.deepEqual(canaries(printed), canaries(request));
  }
});

test("the gateway's next turn reflects link and forget", async () => {
  assert.equal(clawbrief(['link', `telegram:${BRAM}`, 'telegram:66']).status, 0);
  assert.deepEqual(canaries(told(await gw.turn(() => gw.dm(66, 'hello')))), ['BRAM']);
  assert.equal(clawbrief(['forget', 'telegram:66', '--yes']).status, 0);
  assert.deepEqual(canaries(told(await gw.turn(() => gw.dm(BRAM, 'hello')))), []);
  assert.deepEqual(canaries(told(await gw.turn(() => gw.group(QUIZ, ODILE, 'hello')))), [
    'QUIZ',
    'TOBIAH',
  ]);
});

test('/brief answers anybody, with no model turn', async () => {
  assert.equal(await gw.turn(() => gw.dm(ODILE, '/brief')), undefined);
  assert.match(gw.sent.at(-1).text, /telegram:700000001.*odile\.md/);
  assert.equal(await gw.turn(() => gw.group(QUIZ, 42, '/brief')), undefined);
  assert.match(gw.sent.at(-1).text, /telegram:42.*no profile.*telegram:-1007000000013/);
});

test('openclaw brief doctor passes on its arguments, its output and its exit code', async () => {
  const { code, stdout } = await gw.cli(['brief', 'doctor', '--json']);
  assert.deepEqual(
    [
      code,
      JSON.parse(stdout)
        .findings.filter(({ problem }) => problem)
        .map(({ check }) => check),
    ],
    [1, ['profiles']],
  );
});

test('owners are matched as the host matches them', async () => {
  await gw.turn(() => gw.dm(1001, '/owners'));
  const hosts = gw.sent.at(-1).text;
  const ours = OWNER_ENTRIES.map((entry) => {
    gw.write('owners.json', JSON.stringify({ commands: { ownerAllowFrom: [entry] } }));
    const { stdout } = clawbrief(['explain', 'telegram:1001', '--json'], {
      OPENCLAW_CONFIG_PATH: path.join(gw.stateDir, 'owners.json'),
    });
    return JSON.parse(stdout).audience === 'operator';
  });
  assert.equal(ours.join(), hosts);
});
