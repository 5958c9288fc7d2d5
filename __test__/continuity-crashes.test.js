// Crash notices, with gateways in other processes that are really killed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { StandIn } from '../examples/host.js';
import { clawvault } from '../handler.js';
import { FLAG, GUEST, KILL, OWNER, ROOM, elsewhere, vaultWorld } from './support/vault.js';
import { canaries, cases } from './support/world.js';

const CRASHED = /The gateway crashed (at|between) \d{4}-\d\d-\d\d \d\d:\d\d/;

/** A world whose last gateway started, took `steps`, and then ended as `ending` says. */
async function after(t, steps, ending, options) {
  const host = await vaultWorld(t, options);
  await host.stop();
  await elsewhere(host, ['start', ...steps], { ...ending, routes: options?.routes });
  host.log.length = 0;
  return host;
}

test('after a kill each conversation learns what it was doing, and anybody else only the time', async (t) => {
  const steps = [
    ['turn', { from: GUEST, room: ROOM, text: 'CANARY-ROOM' }],
    ['turn', { from: OWNER, text: 'CANARY-DONE' }],
    ['ask', { from: OWNER, text: 'CANARY-CUT' }],
  ];
  const host = await after(t, steps, KILL);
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
  const host = await after(t, [['ask', { from: OWNER, text: 'CANARY-FIRST' }]], KILL);
  await elsewhere(host, ['start', ['ask', { from: OWNER, text: 'CANARY-SECOND' }]], KILL);
  await elsewhere(host, [['assertPrompt', { from: OWNER, text: '' }, 'FIRST[^]*SECOND']]);
  await host.start();
  const context = host.context({ from: OWNER });
  const answer = await host.emit('before_prompt_build', { prompt: 'hi' }, context);
  assert.match(answer.prependContext, CRASHED);
  await host.emit('agent_end', { messages: [], success: false }, context);
  assert.equal((await host.turn({ from: OWNER })).told.match(/cut off/g).length, 2);
  assert.equal((await host.turn({ from: OWNER })).told, '');
});

for (const [name, steps, ending, crashed] of [
  ['a shutdown that is then killed', ['stop'], KILL, false],
  ['a stop that only the plugin hears of', [['stopPlugin', 'gateway stopping']], KILL, false],
  ['a clean exit that no event announced', [], {}, false],
  ['a kill of a command that had started services', ['stop', 'startServices'], KILL, false],
  ['an exit with an error', [], { code: 1 }, true],
  ['a kill after the plugin was turned off', [['stopPlugin', 'plugin replacement']], KILL, true],
  ['a kill after a restart within the process', ['stop', 'start'], KILL, true],
]) {
  test(`${name} is ${crashed ? 'a' : 'no'} crash`, async (t) => {
    const host = await after(t, steps, ending);
    await host.start();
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
  await elsewhere(host, [
    ['turn', { from: GUEST }],
    ['stopPlugin', 'cli message action complete'],
  ]);
  await elsewhere(host, ['start'], KILL);
  assert.ok(fs.existsSync(path.join(host.state, 'clawbrief/continuity/gateway.running')));
  await host.stop();
  await host.start();
  assert.equal((await host.turn({ from: OWNER })).told, '');
});

test('hooks alone tell of a crash until a reply has gone out', async (t) => {
  const own = { from: GUEST, key: 'agent:main:telegram:direct:2001' };
  const steps = [
    ['received', { from: GUEST, room: ROOM, text: 'CANARY-CHATTER' }],
    ['received', { ...own, text: 'CANARY-CUT' }],
  ];
  const host = await after(t, steps, KILL, { routes: ['hooks'] });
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
    `---\nworkingOn:\n  - >-\n    ${work}, and\n    more\n` +
    "blocked: []\nnextSteps:\n  - 'Ring: twice'\n---\n";
  const files = {
    'memory/handoffs/handoff-2026-07-24-0900.md': handoff('CANARY-OLDER'),
    'memory/handoffs/handoff-2026-07-25-1830.md': handoff('CANARY-HANDOFF'),
    'memory/handoffs/handoff-2026-07-26-0000.md': '\0\0\0',
  };
  const host = await after(t, [], KILL, { files });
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
