// The routes through a registry.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { before, test } from 'node:test';
import { records } from '../../support/intents.js';
import { oldHook, oldPlugin } from '../../support/originals.js';
import { released } from '../../support/package.js';
import { merge, profiles, snapshot } from '../../support/world.js';
import { until } from '../rig.js';
import { publish } from './registry.js';
import {
  BRAM,
  CASS,
  QUIZ,
  assertBriefed,
  dropIn,
  household,
  openclaw,
  openclawCalls,
  restart,
  rosterCount,
  run,
  seen,
} from './route.js';

const GRANT = 'plugins.entries.intent-context.hooks.allowConversationAccess';
let registry;
let tarballs;

before(async (t) => {
  tarballs = released(t);
  registry = await publish(t, ...tarballs);
});

const clawbrief = async (gw, ...args) =>
  JSON.parse((await run(gw, ['clawbrief', ...args, '--json'])).stdout);

test('openclaw plugins install npm:clawbrief', async (t) => {
  const gw = await household(t, async (rig) => {
    rig.env.npm_config_registry = registry;
    await openclaw(rig, 'plugins', 'install', 'npm:clawbrief', '--force', '--accept-capabilities');
    await openclaw(rig, 'config', 'set', GRANT, 'true');
  });

  await t.test('briefs the model', async () => {
    await assertBriefed(gw);
    assert.deepEqual(await seen(gw, BRAM, QUIZ), ['BRAM', 'QUIZ']);
  });

  await t.test(
    "the host has fetched this platform's addon alone, and doctor finds it",
    async () => {
      const fetched = fs.readdirSync(path.join(gw.stateDir, 'npm'), { recursive: true });
      assert.deepEqual(
        fetched
          .filter((name) => /clawbrief[^/]*\.node$/.test(name))
          .map((name) => name.split('node_modules/').at(-1)),
        [`clawbrief-linux-${process.arch}-gnu/clawbrief.linux-${process.arch}-gnu.node`],
      );
      const { stdout } = await gw.cli(['brief', 'doctor', '--json']);
      assert.ok(JSON.parse(stdout).passed.includes('addon'), stdout);
    },
  );

  await t.test('with the drop-ins too, nothing is injected, written or sent twice', async () => {
    for (const name of ['profile-injector', 'clawvault']) {
      dropIn(gw, name);
      await openclaw(gw, 'hooks', 'enable', name);
    }
    await restart(gw);
    await assertBriefed(gw);
    assert.deepEqual([await seen(gw, CASS, QUIZ), rosterCount(gw, CASS)], [['CASS', 'QUIZ'], 1]);
    const action = { type: 'notify', message_template: 'Ding dong' };
    gw.write('intents/archive.json', JSON.stringify([{ id: 'bell', status: 'triggered', action }]));
    const rings = () => gw.sent.filter(({ text }) => text === 'Ding dong').length;
    await until(rings, 'the notification');
    const bell = () => records(path.join(gw.stateDir, 'intents'), 'archive.json')[0];
    await until(() => bell().status === 'completed', 'its outcome');
    // No sender can claim it now, and a stop waits for any that already has.
    await gw.shutdown();
    assert.equal(rings(), 1);
  });

  await t.test('clawbrief install takes its place, and uninstall gives it back', async () => {
    await gw.shutdown();
    await run(gw, ['npm', 'install', '-g', 'clawbrief']);
    await clawbrief(gw, 'install');
    assert.match((await openclaw(gw, 'plugins', 'doctor')).stdout, /checks passed/);
    await clawbrief(gw, 'uninstall');
    await gw.boot();
    await assertBriefed(gw);
  });
});

test('openclaw plugins install of the tarball that ClawHub gets fetches the addon', async (t) => {
  const install = (rig) => {
    rig.env.npm_config_registry = registry;
    return openclaw(rig, 'plugins', 'install', tarballs.at(-1), '--force', '--accept-capabilities');
  };
  const gw = await household(t, install, {}, { boot: false });
  const { stdout, stderr } = await gw.cli(['brief', 'doctor', '--json']);
  assert.ok(stdout && JSON.parse(stdout).passed.includes('addon'), stdout + stderr);
});

test('npm install -g clawbrief, then clawbrief install, over all three originals', async (t) => {
  const OLD = ['MINE', 'OLD-CLAWVAULT', 'OLD-INTENT-CONTEXT', 'OLD-PROFILE-INJECTOR'];
  const entry = {
    hooks: { allowConversationAccess: true },
    config: { agents: { main: { actorFor: ['main'] } } },
  };
  const config = merge(profiles({ groupInclusion: { enabled: true } }), {
    hooks: { internal: { entries: { clawvault: { enabled: true }, mine: { enabled: true } } } },
    plugins: { entries: { 'intent-context': entry } },
  });
  const setup = async (rig) => {
    for (const name of ['profile-injector', 'clawvault'])
      oldHook(path.join(rig.stateDir, 'hooks', name), name);
    oldHook(path.join(rig.stateDir, 'hooks/mine'), 'mine', 'MINE');
    oldPlugin(path.join(rig.home, 'old'));
    await openclaw(rig, 'plugins', 'install', './old', '--force', '--accept-capabilities');
    await run(rig, ['npm', 'install', '-g', 'clawbrief', '--registry', registry]);
  };
  const gw = await household(t, setup, config);
  const settings = () => {
    const { hooks, plugins, session, bindings } = gw.savedConfig();
    return { hooks, plugins, session, bindings };
  };
  const original = settings();
  const stranger = () => seen(gw, 42);

  await t.test('Ctrl-C while the host links the plugin leaves the originals working', async () => {
    assert.deepEqual(await stranger(), OLD);
    await gw.shutdown();
    const earlierCalls = openclawCalls(gw).length;
    const installer = spawn('clawbrief', ['install'], {
      env: gw.env,
      cwd: gw.home,
      detached: true,
    });
    await until(
      () => !fs.existsSync(path.join(gw.stateDir, 'extensions/intent-context')),
      'the old plugin to be moved',
    );
    const isLinking = (call) => call.startsWith('plugins install');
    await until(() => openclawCalls(gw).slice(earlierCalls).some(isLinking), 'the link to begin');
    process.kill(-installer.pid, 'SIGINT');
    assert.match(
      String(await installer.stderr.toArray()),
      /interrupted\nEverything is back as it was/,
    );
    assert.deepEqual(settings(), original);
    await gw.boot();
    assert.deepEqual(await stranger(), OLD);
  });

  await t.test(
    'it takes over beside a running gateway, keeping settings and other hooks',
    async () => {
      const { doctor, notes } = await clawbrief(gw, 'install');
      assert.doesNotMatch(notes.join(), /cannot load/);
      assert.deepEqual(
        doctor.findings.filter(({ check }) =>
          ['addon', 'copies', 'hooks', 'plugin'].includes(check),
        ),
        [],
      );
      assert.deepEqual((await clawbrief(gw, 'install')).changes, []);
      await restart(gw);
      await assertBriefed(gw, 'MINE');
      assert.deepEqual(await seen(gw, CASS, QUIZ), ['BRAM', 'CASS', 'MINE', 'QUIZ', 'TOBIAH']);
    },
  );

  await t.test('an upgrade does not disturb the running gateway', async () => {
    fs.appendFileSync(path.join(gw.home, 'lib/node_modules/clawbrief/handler.js'), '// newer\n');
    assert.match((await clawbrief(gw, 'install')).changes.join(), /copy clawbrief/);
    assert.deepEqual(await seen(gw, BRAM), ['BRAM', 'MINE']);
  });

  await t.test('openclaw hooks disable and enable work', async () => {
    for (const [command, expected] of [
      ['disable', ['MINE']],
      ['enable', ['BRAM', 'MINE']],
    ]) {
      await gw.reloading(() => openclaw(gw, 'hooks', command, 'profile-injector'));
      assert.deepEqual(await seen(gw, BRAM), expected);
    }
  });

  await t.test('uninstall brings the originals back, and keeps the data', async () => {
    const data = () =>
      [path.join(gw.workspace, 'memory'), path.join(gw.stateDir, 'intents')].map(snapshot);
    const kept = data();
    await clawbrief(gw, 'uninstall');
    assert.deepEqual([settings(), data()], [merge(original, profiles({ enabled: true })), kept]);
    await restart(gw);
    assert.deepEqual(await stranger(), OLD);
  });
});
