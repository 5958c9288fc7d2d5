// Crash notices, with gateways in other processes that are really killed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { StandIn } from '../examples/host.js';
import { clawvault } from '../handler.js';
import { elsewhere, FLAG, GUEST, OWNER, ROOM, vaultWorld } from './support/vault.js';
import { canaries, cases } from './support/world.js';

const KILL = { signal: 'SIGKILL' };
const CRASHED = /The gateway crashed (at|between) \d{4}-\d\d-\d\d \d\d:\d\d/;
/** A request that is running. The model's answer takes longer than a write does. */
const asking = (who) =>
  `await host.prompt(${JSON.stringify(who)}); await new Promise((done) => setTimeout(done, 400))`;

/** A world whose last gateway ran `script` and then ended as `ending` says. */
async function after(t, script, ending, options) {
  const host = await vaultWorld(t, options);
  await host.stop();
  await elsewhere(host, `await host.start(); ${script}`, { ...ending, routes: options?.routes });
  host.log.length = 0;
  return host;
}

test('after a kill each conversation learns what it was doing, and anybody else only the time', async (t) => {
  const host = await after(
    t,
    `
    await host.turn({ from: '${GUEST}', room: '${ROOM}', text: 'CANARY-ROOM' });
    await host.turn({ from: '${OWNER}', text: 'CANARY-DONE' });
    ${asking({ from: OWNER, text: 'CANARY-CUT' })}`,
    KILL,
  );
  await host.start();
  assert.equal(host.logged(/^\[clawvault\] Context death detected/).length, 1);
  assert.equal(await host.prompt({ trigger: 'heartbeat' }), '');
  for (const [who, expected] of [
    [{ from: GUEST }, []],
    [{ from: OWNER, room: ROOM }, ['ROOM']],
    [{ from: OWNER }, ['CUT', 'DONE']],
  ]) {
    const { told } = await host.turn(who);
    assert.match(told, CRASHED);
    assert.deepEqual(canaries(told), expected);
    assert.equal(
      /cut off.*: CANARY-(\w+)/.exec(told)?.[1],
      expected.find((name) => name === 'CUT'),
    );
    assert.equal((await host.turn(who)).told, '');
  }
});

test('a notice outlives a failed turn and a second crash, even before the host says that it has started', async (t) => {
  const host = await after(t, asking({ from: OWNER, text: 'CANARY-FIRST' }), KILL);
  await elsewhere(
    host,
    `await host.start(); ${asking({ from: OWNER, text: 'CANARY-SECOND' })}`,
    KILL,
  );
  await elsewhere(
    host,
    `if (!/FIRST[^]*SECOND/.test(await host.prompt({ from: '${OWNER}', text: '' }))) throw new Error('not told')`,
  );
  await host.start();
  const context = host.context({ from: OWNER });
  assert.match(
    (await host.emit('before_prompt_build', { prompt: 'hi' }, context)).prependContext,
    CRASHED,
  );
  await host.emit('agent_end', { messages: [], success: false }, context);
  assert.equal((await host.turn({ from: OWNER })).told.match(/cut off/g).length, 2);
  assert.equal((await host.turn({ from: OWNER })).told, '');
});

for (const [name, script, ending, crashed] of [
  ['a shutdown that is then killed', 'await host.stop()', KILL, false],
  [
    'a stop that only the plugin hears of',
    "await host.emit('gateway_stop', { reason: 'gateway stopping' }, {})",
    KILL,
    false,
  ],
  ['a clean exit that no event announced', '', {}, false],
  [
    'a kill of a command that had started services',
    'await host.stop(); await Promise.all(host.services.map((one) => one.start()))',
    KILL,
    false,
  ],
  ['an exit with an error', '', { code: 1 }, true],
  [
    'a kill after the plugin was turned off',
    "await host.emit('gateway_stop', { reason: 'plugin replacement' }, {})",
    KILL,
    true,
  ],
  [
    'a kill after a restart within the process',
    'await host.stop(); await host.start()',
    KILL,
    true,
  ],
]) {
  test(`${name} is ${crashed ? 'a' : 'no'} crash`, async (t) => {
    const host = await (await after(t, script, ending)).start();
    assert.equal(CRASHED.test((await host.turn({ from: OWNER })).told), crashed);
    assert.deepEqual(host.logged(/context death$/), [
      '[clawvault] Checking for context death',
      ...(crashed ? [] : ['[clawvault] Clean startup - no context death']),
    ]);
  });
}

test('a reload, a second copy of the plugin and another process are no crash', async (t) => {
  const host = await vaultWorld(t);
  await host.prompt({ from: OWNER, text: 'still running' });
  await host.emit('gateway_stop', { reason: 'plugin replacement' }, {});
  await host.emit('gateway_start', {}, {});
  await new StandIn({ config: host.config, workspace: host.workspace, routes: ['plugin'] }).start();
  await elsewhere(
    host,
    `await host.turn({ from: '${GUEST}' }); await host.emit('gateway_stop', { reason: 'cli message action complete' }, {})`,
  );
  await elsewhere(host, 'await host.start()', KILL);
  assert.ok(fs.existsSync(path.join(host.state, 'clawbrief/continuity/gateway.running')));
  await host.stop();
  await host.start();
  assert.equal((await host.turn({ from: OWNER })).told, '');
});

test('hooks alone tell of a crash until a reply has gone out', async (t) => {
  const own = { from: GUEST, key: 'agent:main:telegram:direct:2001' };
  const host = await after(
    t,
    `
    await host.received({ from: '${GUEST}', room: '${ROOM}', text: 'CANARY-CHATTER' });
    await host.received(${JSON.stringify({ ...own, text: 'CANARY-CUT' })})`,
    KILL,
    { routes: ['hooks'] },
  );
  await host.start();
  assert.match((await host.bootstrap(own))[0].content, /cut off.*CANARY-CUT/);
  assert.match((await host.turn(own)).told, /cut off.*CANARY-CUT/);
  assert.equal((await host.turn(own)).told, '');
  assert.match((await host.turn({ from: GUEST })).told, /crashed.*restarted\.$/);
  assert.match(
    (await host.turn({ from: OWNER, room: ROOM })).told,
    /telegram:2001: CANARY-CHATTER$/,
    'no run had taken it up',
  );
});

test('after a crash the operator alone gets the checkpoint and the newest handoff, and the startup event gets them too', async (t) => {
  const handoff = (work) =>
    `---\nworkingOn:\n  - >-\n    ${work}, and\n    more\nblocked: []\nnextSteps:\n  - 'Ring: twice'\n---\n`;
  const files = {
    'memory/handoffs/handoff-2026-07-24-0900.md': handoff('CANARY-OLDER'),
    'memory/handoffs/handoff-2026-07-25-1830.md': handoff('CANARY-HANDOFF'),
    'memory/handoffs/handoff-2026-07-26-0000.md': '\0\0\0',
  };
  const host = await after(t, '', KILL, { files });
  fs.cpSync(path.join(cases, 'vault'), host.at('memory'), { recursive: true });
  const event = { type: 'Gateway.Startup', context: { cfg: host.config }, messages: [] };
  await clawvault(event);
  assert.match(event.messages[0], CRASHED);
  assert.deepEqual(canaries(event.messages.join()), ['CHECKPOINT', 'HANDOFF']);
  for (const who of [{ from: GUEST }, { from: OWNER, room: ROOM }])
    assert.deepEqual(canaries((await host.turn(who)).told), []);
  const { told } = await host.turn({ from: OWNER });
  assert.deepEqual(canaries(told), ['CHECKPOINT', 'HANDOFF']);
  assert.match(
    told,
    /handoffs\/handoff-2026-07-25-1830\.md.*\n- Working on: CANARY-HANDOFF, and more\n- Next steps: Ring: twice\n/,
  );
  assert.ok(!fs.existsSync(host.at(FLAG)));
});

test('the hook knows an event wherever its name is, and with or without a context', async (t) => {
  const host = await vaultWorld(t, {
    routes: ['hooks'],
    files: { [FLAG]: '2026-07-26T11:45:00Z' },
  });
  const named = ['type', 'event', 'eventName', 'name', 'hook', 'trigger'].map((field) => ({
    [field]: 'Gateway/startup',
  }));
  for (const name of [{ type: 'gateway', action: 'startup' }, ...named]) {
    for (const context of [undefined, null, {}]) {
      const event = { ...name, context, messages: [] };
      await clawvault(event);
      assert.match(event.messages.join(), /unfinished checkpoint/, JSON.stringify(event));
    }
  }
  assert.deepEqual(host.logged(/^\[clawbrief\]/), []);
});
