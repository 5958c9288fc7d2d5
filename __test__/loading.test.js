// The hook and the plugin load anywhere, and fail without harm.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import hook, { VERSION, addonNames } from '../handler.js';
import { canaries, root, world } from './support/world.js';

/** Copies `names` to a folder of their own, and runs two bootstraps through that copy in a new process. */
async function dropIn(t, names) {
  const host = await world(t, { files: { 'memory/contacts/telegram-1.md': 'CANARY-ANN' } });
  fs.mkdirSync(host.at('../any folder'));
  for (const name of names) fs.copyFileSync(path.join(root, name), host.at(`../any folder/${name}`));
  const script = `
    const { default: hook } = await import(${JSON.stringify(pathToFileURL(host.at('../any folder/handler.js')))});
    const context = { cfg: {}, bootstrapFiles: [] };
    for (const _ of [1, 2]) await hook({ type: 'agent', action: 'bootstrap', sessionKey: 'agent:main:telegram:direct:1', context });
    console.log(JSON.stringify(context.bootstrapFiles));`;
  return spawnSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' });
}

test('three files are a complete hook', async (t) => {
  const addon = addonNames().find((name) => fs.existsSync(path.join(root, name)));
  assert.deepEqual(canaries((await dropIn(t, ['HOOK.md', 'handler.js', addon])).stdout), ['ANN']);
});

test('a missing addon is named once, with how to build it', async (t) => {
  const { status, stdout, stderr } = await dropIn(t, ['handler.js']);
  assert.deepEqual([status, stdout.trim()], [0, '[]']);
  assert.equal(stderr.match(/cannot load .*clawbrief\.[\w-]+\.node.*npm run build/g).length, 1);
});

test('no event makes the hook or the plugin throw', async (t) => {
  const host = await world(t);
  const contexts = [undefined, null, 7, { bootstrapFiles: [null], cfg: 'x', senderId: {} }, { bootstrapFiles: Object.freeze([]), cfg: { agents: 1 } }];
  for (const context of contexts) {
    for (const name of ['agent:bootstrap', 'message:received', 'command:new']) await host.hook(name, 5, context);
    assert.equal(await host.emit('before_prompt_build', context, context), undefined);
  }
  assert.equal(await hook(), undefined);
});

test('every file has the same version', () => {
  assert.equal(JSON.parse(fs.readFileSync(`${root}/package.json`, 'utf8')).version, VERSION);
  assert.equal(/^version = "(.*)"/m.exec(fs.readFileSync(`${root}/Cargo.toml`, 'utf8'))[1], VERSION);
});

test('the demo tells each audience only its own', () => {
  const { stdout, status } = spawnSync(process.execPath, [`${root}/examples/demo.js`], { encoding: 'utf8' });
  const scene = (title) => stdout.split('\n=== ').find((text) => text.startsWith(title));
  assert.equal(status, 0);
  assert.match(scene('Marit'), /kayak/);
  assert.match(scene('Teo'), /Kitchen table[^]*metric[^]*walnuts/);
  assert.doesNotMatch(scene('Teo'), /kayak|interview/);
  assert.match(scene('The doorbell'), /Sent to telegram:1001.*: Parcel from PostNord at the front door/);
  assert.doesNotMatch(scene('Teo'), /plumber|seed order/);
  assert.match(scene('A stranger'), /told nothing/);
});
