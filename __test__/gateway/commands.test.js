// The commands beside a real gateway, and our reading of the host's config against the host's own.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { BIN } from '../support/command.js';
import { task } from '../support/intents.js';
import { canaries } from '../support/world.js';
import { BRAM, ODILE, QUIZ, startOnCases } from './cases.js';
import { addPlugin, told } from './rig.js';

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

before(async () => {
  gw = await startOnCases((rig) => {
    rig.write('workspace/memory/.clawvault.json', '{}');
    rig.write('workspace/memory/boiler.md', '# Boiler\nThe boiler is serviced every October.\n');
    rig.write('intents/pending.json', JSON.stringify([task('a1', { description: 'Order glaze' })]));
    addPlugin(rig, 'owner-probe', { config: { entries: OWNER_ENTRIES } });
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
  assert.deepEqual(await gw.seen(() => gw.dm(66, 'hello')), ['BRAM']);
  assert.equal(clawbrief(['forget', 'telegram:66', '--yes']).status, 0);
  assert.deepEqual(await gw.seen(() => gw.dm(BRAM, 'hello')), []);
  assert.deepEqual(await gw.seen(() => gw.group(QUIZ, ODILE, 'hello')), ['QUIZ', 'TOBIAH']);
});

test('/brief answers anybody, with no model turn', async () => {
  assert.equal(await gw.turn(() => gw.dm(ODILE, '/brief')), undefined);
  assert.match(gw.sent.at(-1).text, /telegram:700000001.*odile\.md/);
  assert.equal(await gw.turn(() => gw.group(QUIZ, 42, '/brief')), undefined);
  assert.match(gw.sent.at(-1).text, /telegram:42.*no profile.*telegram:-1007000000013/);
});

test('openclaw brief doctor passes on its arguments, its output and its exit code', async () => {
  const { code, stdout } = await gw.cli(['brief', 'doctor', '--json']);
  const problems = JSON.parse(stdout).findings.filter(({ problem }) => problem);
  assert.deepEqual([code, problems.map(({ check }) => check)], [1, ['profiles']]);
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
