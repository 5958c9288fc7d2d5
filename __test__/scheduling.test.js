// What runs on the event loop, what waits for a worker, and what a stop waits for.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { HOOKS } from '../examples/host.js';
import { configText, injectProfiles, shared } from '../handler.js';
import { holdLock } from './support/disk.js';
import { FILE, OWNER, all, household } from './support/household.js';
import { intents, store } from './support/intents.js';
import { contents, vaultWorld } from './support/vault.js';
import { canaries, profiles, write } from './support/world.js';

const LOCKS = { skip: process.platform !== 'linux' && 'needs the flock command' };
const STOPS = {
  'the gateway': (host) => host.hook('gateway:shutdown', 'gateway:shutdown', {}),
  'the plugin': (host) => Promise.all(host.services.map((service) => service.stop())),
};

for (const [name, stop] of Object.entries(STOPS)) {
  test(`a stop of ${name} waits for a hook that the host did not wait for`, LOCKS, async (t) => {
    const host = await household(t);
    await host.turn({ ...OWNER, room: '-5' });
    const release = await holdLock(host.at('memory/groups'));
    const received = host.received({ room: '-5', from: '70001' });
    await new Promise(setImmediate);
    setTimeout(release, 300);

    await stop(host);
    assert.match(host.read(FILE.room), /70001/);
    const stopped = contents(host.state);
    await received;
    assert.deepEqual(contents(host.state), stopped);
  });

  test(`a stop of ${name} waits for a hook whose config is still being read`, LOCKS, async (t) => {
    const host = await household(t);
    await host.turn({ ...OWNER, room: '-5' });
    const release = await holdLock(host.at('memory/groups'));
    write(host.at('../openclaw.json'), JSON.stringify(host.config, null, 2));
    const { sessionKey } = host.context({ room: '-5', from: '70001' });
    const context = { channelId: 'telegram', conversationId: 'telegram:-5', senderId: '70001' };
    const event = { type: 'message', action: 'received', sessionKey, context };
    const received = injectProfiles(event, console);
    assert.ok(shared.configRead);
    setTimeout(release, 300);

    await stop(host);
    assert.match(host.read(FILE.room), /70001/);
    await received;
  });
}

test('no part tries to read on the event loop, in a first turn or after an edit', async (t) => {
  const host = await household(t, { config: profiles({ createOnMiss: true }) });
  for (let version = 2; version < 5; version++) {
    host.writeAll(version);
    for (const who of [OWNER, { from: `${version}` }, { from: `${version}`, room: '-5' }]) {
      await host.turn({ ...who, text: ' ' });
      await host.reset(who);
    }
    await host.shows(all(version));
  }
  assert.deepEqual(host.logged(/event loop/), []);
});

test("the plugin's start makes the intents folder, and only a worker does that", async (t) => {
  const host = await store(t);
  assert.ok(fs.existsSync(host.folder));

  const intentsDir = host.at('other-intents');
  const outbox = shared.engine.outbox(configText(intents({ intentsDir })));
  outbox.watch(() => {});
  assert.ok(!fs.existsSync(intentsDir));
  const making = outbox.createFolder();
  assert.ok(making instanceof Promise);
  await making;
  assert.ok(fs.existsSync(intentsDir));
  assert.equal(outbox.createFolder(), undefined);
  outbox.close();
});

test('a message whose config a worker must read still comes before its bootstrap', async (t) => {
  const files = { 'memory/kayak.md': 'The kayak is in the shed. CANARY-KAYAK' };
  const host = await vaultWorld(t, { routes: ['hooks'], files });
  const who = { ...OWNER, key: `agent:main:telegram:direct:${OWNER.from}` };
  await host.turn(who);
  write(host.at('../openclaw.json'), JSON.stringify(host.config, null, 2));
  // The host would not call the clawvault hook until the other one has answered.
  host.hooks = host.hooks.filter(({ handler }) => handler === HOOKS.clawvault);

  const received = host.received({ ...who, text: 'Where is the kayak?' });
  const bootstrap = host.bootstrap(who);
  const reading = shared.engine.readConfigFile();
  assert.ok(reading instanceof Promise);
  const told = (await bootstrap).map((file) => file.content).join();
  assert.deepEqual(canaries(told), ['KAYAK']);
  await Promise.all([received, reading]);
});
