// The hook and the plugin load anywhere, and fail without harm.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import hook, { VERSION, addonNames } from '../handler.js';
import { startScenario } from './support/scenario.js';
import { vaultWorld } from './support/vault.js';
import { canaries, root, world } from './support/world.js';

/**
 * Copies `names` to a folder of their own, and runs two bootstraps through that copy in a new
 * process.
 */
async function dropIn(t, names) {
  const host = await world(t, { files: { 'memory/contacts/telegram-1.md': 'CANARY-ANN' } });
  fs.mkdirSync(host.at('../any folder'));
  for (const name of names)
    fs.copyFileSync(path.join(root, name), host.at(`../any folder/${name}`));
  return startScenario('copied-hook', { handler: host.at('../any folder/handler.js') }).ended;
}

test('three files are a complete hook', async (t) => {
  const addon = addonNames().find((name) => fs.existsSync(path.join(root, name)));
  const { stdout } = await dropIn(t, ['HOOK.md', 'handler.js', addon]);
  assert.deepEqual(canaries(stdout), ['ANN']);
});

test('a missing addon is named once, with how to build it', async (t) => {
  const { status, stdout, stderr } = await dropIn(t, ['handler.js']);
  assert.deepEqual([status, stdout.trim()], [0, '[]']);
  assert.equal(stderr.match(/cannot load .*clawbrief\.[\w-]+\.node.*npm run build/g).length, 1);
});

test('no event makes the hook or the plugin throw', async (t) => {
  const host = await world(t);
  const contexts = [
    undefined,
    null,
    7,
    { bootstrapFiles: [null], cfg: 'x', senderId: {} },
    { bootstrapFiles: Object.freeze([]), cfg: { agents: 1 } },
  ];
  for (const context of contexts) {
    for (const name of ['agent:bootstrap', 'message:received', 'command:new'])
      await host.hook(name, 5, context);
    assert.equal(await host.emit('before_prompt_build', context, context), undefined);
  }
  assert.equal(await hook(), undefined);
});

test('a worker thread can load it, and end or be ended while its calls are under way', async (t) => {
  const host = await vaultWorld(t, { files: { 'memory/contacts/telegram-1001.md': 'CANARY-ANN' } });
  await host.stop();
  const { config, workspace } = host;
  const data = { config, workspace, pendingFile: host.at('../intents/pending.json') };
  const threads = startScenario('worker-threads', data, { timeout: 60_000 });
  const { status, stdout, stderr } = await threads.ended;
  assert.deepEqual(
    [status, canaries(stdout), /panic/.test(stderr)],
    [0, ['ANN', 'ANN', 'ANN'], false],
    stderr,
  );
});

test('half a surrogate pair or a NUL in a message costs only that character', async (t) => {
  const host = await vaultWorld(t);
  await host.turn({ from: '1001', text: 'Mend \ud83c the\0fence 🌱' });
  await host.reset({ from: '1001' });
  assert.match(await host.prompt({ from: '1001' }), /Mend \ufffd the fence 🌱/);
});

test('every file has the same version', () => {
  const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
  assert.equal(JSON.parse(read('package.json')).version, VERSION);
  assert.equal(/^version = "(.*)"/m.exec(read('Cargo.toml'))[1], VERSION);
  for (const hook of ['HOOK.md', 'hooks/clawvault/HOOK.md'])
    assert.equal(/^clawbrief: "(.*)"/m.exec(read(hook))[1], VERSION);
});

test('the demo tells each audience only its own', () => {
  const { stdout, status } = spawnSync(process.execPath, [`${root}/examples/demo.js`], {
    encoding: 'utf8',
  });
  const scene = (title) => stdout.split(/^=== /m).find((text) => text.startsWith(title));
  assert.equal(status, 0);
  assert.match(scene('Setting up'), /Gran is now known as telegram:1003/);
  assert.match(scene('Gran, in her own chat'), /vegetarian[^]*heart doctor/);
  assert.match(scene('Gran, in the family room'), /vegetarian/);
  const [, afterHerChat] = stdout.split('=== Gran, in the family room');
  assert.doesNotMatch(afterHerChat, /heart doctor/);
  assert.match(scene('Marit'), /kayak/);
  assert.match(scene('Teo'), /Kitchen table[^]*metric[^]*walnuts/);
  assert.doesNotMatch(scene('Teo'), /kayak|interview/);
  assert.match(
    scene('The doorbell'),
    /Sent to telegram:1001.*: Parcel from PostNord at the front door/,
  );
  assert.doesNotMatch(scene('Teo'), /plumber|seed order/);
  assert.match(scene('A stranger'), /told nothing/);
});
