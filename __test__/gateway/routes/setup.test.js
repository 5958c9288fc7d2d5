// `openclaw plugins install` and then `openclaw brief setup` end where `clawbrief install` does.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { oldHook } from '../../support/originals.js';
import { released } from '../../support/package.js';
import { inTerminal } from '../../support/terminal.js';
import { snapshot } from '../../support/world.js';
import { serve } from '../serve.js';
import { publish } from './registry.js';
import { BRAM, assertBriefed, household, openclaw, run, seen } from './route.js';

async function setUp(t, gw) {
  // It would ask for the name of everybody whom the household's files mention.
  const [memory, aside] = ['memory', '../aside'].map((name) => path.join(gw.workspace, name));
  fs.renameSync(memory, aside);
  let downloads = 0;
  const hub = await serve((_, response) => response.writeHead(404).end(String(++downloads)));
  t.after(hub.close);
  const env = { ...gw.env, HF_ENDPOINT: hub.url };
  const terminal = inTerminal(t, 'openclaw brief setup', { cwd: gw.home, env });
  await terminal.answer(
    [/Finish the install/, ''],
    [/name of the owner/, ''],
    [/anybody else/, ''],
    [/any other room/, ''],
    [/any other folder/, ''],
    [/Download it now/, 'y'],
  );
  const { code, text } = await terminal.end();
  assert.equal(code, 0, text);
  assert.ok(downloads > 0, `the download needs a file of the copy that has been moved:\n${text}`);
  assert.match(text, /Now run\n {2}openclaw gateway restart\n/);
  fs.cpSync(aside, memory, { recursive: true });
}

/** What the host goes by, and what it and doctor make of that, with no trace of which HOME. */
async function stateOf(gw) {
  const { hooks, plugins, session, bindings, commands } = gw.savedConfig();
  const json = async (...args) => JSON.parse((await gw.cli([...args, '--json'])).stdout);
  const { plugin, install } = await json('plugins', 'inspect', 'intent-context');
  const { passed, findings } = await json('brief', 'doctor');
  const state = {
    config: { hooks, plugins, session, bindings, commands },
    plugin: [plugin.status, plugin.source, install.source, install.installPath],
    doctor: { passed, findings },
  };
  return JSON.parse(JSON.stringify(state).replaceAll(gw.home, '~'));
}

const hookFiles = (gw) =>
  snapshot(path.join(gw.stateDir, 'hooks')).map(([name, bytes]) => [name, bytes.length]);

test('both routes end in the same state, over an older hook', async (t) => {
  const registry = await publish(t, ...released(t));
  const through = (commands) =>
    household(
      t,
      async (gw) => {
        gw.env.npm_config_registry = registry;
        oldHook(path.join(gw.stateDir, 'hooks/clawvault'), 'clawvault');
        await commands(gw);
      },
      {},
      { boot: false },
    );

  const [byHost, byInstaller] = await Promise.all([
    through(async (gw) => {
      await openclaw(gw, 'plugins', 'install', 'npm:clawbrief', '--force', '--accept-capabilities');
      await setUp(t, gw);
    }),
    through(async (gw) => {
      await run(gw, ['npm', 'install', '-g', 'clawbrief']);
      await run(gw, ['clawbrief', 'install']);
      await run(gw, ['npm', 'uninstall', '-g', 'clawbrief']);
    }),
  ]);
  assert.deepEqual(...(await Promise.all([byHost, byInstaller].map(stateOf))));
  assert.deepEqual(hookFiles(byHost), hookFiles(byInstaller));
  assert.ok(!fs.existsSync(path.join(byHost.stateDir, 'hooks/clawvault')));

  await byHost.boot();
  await assertBriefed(byHost);
  assert.deepEqual(await seen(byHost, BRAM), ['BRAM']);
});
