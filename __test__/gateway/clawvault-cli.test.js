// The real `clawvault` command reads our checkpoint, and we deliver its checkpoint and its handoff.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { FLAG, GUEST, OWNER } from '../support/vault.js';
import { canaries, world } from '../support/world.js';

const BIN = path.join(import.meta.dirname, 'node_modules/.bin');

test('checkpoints and handoffs pass both ways', async (t) => {
  process.env.PATH = [BIN, process.env.PATH].join(path.delimiter);
  const host = await world(t, { config: { commands: { ownerAllowFrom: [`telegram:${OWNER}`] } } });
  const vault = host.at('memory');
  const cli = (...args) => {
    const env = {
      HOME: host.state,
      PATH: path.dirname(process.execPath),
      CLAWVAULT_NO_LLM: '1',
      CLAWVAULT_PATH: vault,
      NO_COLOR: '1',
    };
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      [path.join(BIN, 'clawvault'), ...args],
      { cwd: host.state, env, encoding: 'utf8' },
    );
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  };
  cli('init', vault);
  assert.equal(
    (await host.turn({ from: OWNER, text: 'Welcome to ClawVault' })).told,
    '',
    'what `init` writes is not recalled',
  );

  await host.turn({ from: OWNER, text: 'Draft the CANARY-OURS lease' });
  await host.reset({ from: OWNER });
  assert.match(cli('recover', '--list'), /CANARY-OURS/);
  assert.equal(JSON.parse(cli('recover', '--json')).died, false);
  host.write(FLAG, new Date().toISOString());
  const { checkpoint } = JSON.parse(cli('recover', '--clear', '--json'));
  assert.deepEqual(
    [canaries(checkpoint.workingOn), checkpoint.sessionKey],
    [['OURS'], 'agent:main:main'],
  );

  const long = `CANARY-NEXT: ${'ring the agent and '.repeat(8)}sign`;
  cli('sleep', 'CANARY-HANDOFF', '--next', long, '--blocked', 'CANARY-BLOCKED', '--no-git');
  cli('checkpoint', '--working-on', 'CANARY-THEIRS', '--focus', 'CANARY-FOCUS');
  assert.equal((await host.turn({ from: GUEST, text: 'hi' })).told, '');
  const { told } = await host.turn({ from: OWNER, text: 'hi' });
  assert.deepEqual(canaries(told), ['BLOCKED', 'FOCUS', 'HANDOFF', 'NEXT', 'OURS', 'THEIRS']);
  assert.ok(told.includes(`- Next steps: ${long}\n`) && told.includes('`clawvault wake`'), told);
  assert.ok(!fs.existsSync(host.at(FLAG)));
  assert.equal(JSON.parse(cli('recover', '--json')).died, false);
});
