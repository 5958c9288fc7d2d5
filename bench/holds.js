// How long each call keeps the event loop busy, in the states that are most likely to make it wait.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import fsp from 'node:fs/promises';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { holdLock } from '../__test__/support/disk.js';
import { letTimePass } from '../__test__/support/wait.js';
import { loadAddon } from '../handler.js';
import { quantile, random, timed } from './measure.js';
import { edit, reloadCalls, somebody, turnCalls } from './traffic.js';
import { INDEX_TIMEOUT_MS } from './vault.js';
import { OWNER, ROOM, acceptSends, everything, hasMemories, untilIndexed } from './whole.js';

const LIMIT_MS = 5;
const CROWD = 5000;
// The pace of the traffic while the indexes are built.
const TURN_EVERY_MS = 5;
const READ_EVERY_MS = 10;

/**
 * Runs `scene`, which is given a function that makes calls one by one. A call's hold is all the
 * time for which the loop was busy until it settled, or until `patience` ran out. That is at least
 * its longest stretch.
 */
async function holds(name, scene, patience = 2000) {
  const times = [];
  const unsettled = [];
  await scene(async (calls) => {
    for (const call of calls) {
      await nextTurn();
      let timer;
      const before = performance.eventLoopUtilization();
      unsettled.push(call());
      await Promise.race([
        unsettled.at(-1),
        new Promise((resolve) => (timer = setTimeout(resolve, patience))),
      ]);
      times.push(performance.eventLoopUtilization(before).active);
      clearTimeout(timer);
    }
  });
  await Promise.all(unsettled);
  return { name, limit: LIMIT_MS, value: quantile(times, 0.99) };
}

/** A scene that plays `scene` `count` times. */
const repeated = (count, scene) => async (make) => {
  for (let n = 0; n < count; n++) await scene(make, n);
};

/** More turns wait for the index than Node has workers, while the host does file I/O of its own. */
async function whileIndexing(world) {
  const { host, question, room } = world;
  const index = { isBuilt: false };
  let slowestRead = 0;
  const readSteadily = async () => {
    while (!index.isBuilt) {
      slowestRead = Math.max(slowestRead, await timed(() => fsp.stat(room)));
      await letTimePass(READ_EVERY_MS);
    }
  };
  const ask = async () => {
    const told = await host.prompt({ from: OWNER, text: question() });
    index.isBuilt ||= hasMemories(told);
  };
  const scene = async (make) => {
    await make([() => host.start()]);
    const reading = readSteadily();
    const deadline = Date.now() + INDEX_TIMEOUT_MS;
    while (!index.isBuilt && Date.now() < deadline) {
      await make([ask, ...turnCalls(world, somebody(world))]);
      await letTimePass(TURN_EVERY_MS);
    }
    assert.ok(index.isBuilt, 'nothing was recalled');
    await reading;
  };
  const row = await holds('From the start until every index is built', scene, 2);
  return [
    row,
    { name: "The longest wait of the host's own file I/O meanwhile", value: slowestRead },
  ];
}

/** Every tool. The intent that it makes is cancelled in odd rounds, and fired in even ones. */
function toolCalls(host, round) {
  const data = { device: `new-${round}` };
  let id;
  const create = async () => {
    const intent = { trigger_type: 'home_event', description: 'A parcel', trigger_data: data };
    ({ id } = await host.tool('intent_create', intent));
  };
  const cancel = () => host.tool('intent_update', { id, status: 'cancelled' });
  const fire = () => host.tool('log_activity', { text: 'It came.', type: 'home_event', data });
  return [
    () => host.tool('list_trigger_types', {}),
    () => host.tool('intent_list', {}),
    create,
    round % 2 ? cancel : fire,
    () => host.prompt({ from: OWNER }),
  ];
}

/** Turns of the owner and of strangers, while another process holds the lock on `folder`. */
const whileLocked = (world, folder) => async (make) => {
  fs.mkdirSync(folder, { recursive: true });
  const release = await holdLock(folder);
  for (let n = 0; n < 24; n++) {
    const who = n % 2 ? { from: OWNER } : { from: `${500_000 + random(100_000)}`, room: ROOM };
    const extra = Math.floor(n / 2) % 6;
    await make(turnCalls(world, who, extra));
  }
  await release();
};

export default async function eventLoop(size) {
  acceptSends();
  const world = everything(size);
  const { host, vault, room, contacts, log } = world;
  const rows = [{ name: 'Loading the addon, once', value: await timed(loadAddon) }];
  globalThis.gc();

  rows.push(
    ...(await whileIndexing(world)),
    await holds(
      'Warm turns',
      repeated(400, (make) => make(turnCalls(world, somebody(world)))),
    ),
    await holds(
      'Turns just after edits',
      repeated(100, (make) => {
        edit(world);
        return make(turnCalls(world, somebody(world)));
      }),
    ),
    await holds(
      'Tools',
      repeated(100, (make, n) => make(toolCalls(host, n))),
    ),
    await holds(
      'Strangers, who are noted and join the roster',
      repeated(50, (make, n) => make(turnCalls(world, { from: `${800_000 + n}`, room: ROOM }))),
    ),
  );

  const crowd = Array.from({ length: CROWD }, (_, n) => `  - "${700_000 + n}"\n`).join('');
  fs.writeFileSync(
    path.join(path.dirname(room), 'crowd.md'),
    `---\nid: "telegram:-6"\nmembers:\n${crowd}  - "1001"\n---\nA crowd.\n`,
  );
  rows.push(
    await holds(
      `A room of ${CROWD.toLocaleString('en')} that people join`,
      repeated(40, (make, n) =>
        make(turnCalls(world, { from: n % 2 ? '1001' : `${600_000 + n}`, room: '-6' })),
      ),
    ),
  );

  const locked = {
    rooms: path.dirname(room),
    contacts: path.dirname(contacts[0]),
    senders: path.join(host.state, 'clawbrief/senders'),
    recaps: path.join(host.state, 'clawbrief/continuity/recaps'),
    resets: path.join(host.state, 'clawbrief/continuity/resets'),
    checkpoints: path.join(vault, '.clawvault'),
    intents: path.dirname(log),
  };
  if (spawnSync('flock', ['--version']).error)
    console.error('The held locks are skipped: there is no `flock` command.');
  else {
    for (const [name, folder] of Object.entries(locked)) {
      const scene = whileLocked(world, folder);
      rows.push(await holds(`Another process holds the lock on ${name}`, scene, 2));
    }
  }

  rows.push(
    await holds(
      'Reloads that drop the profile indexes',
      repeated(40, async (make) => {
        await make(reloadCalls(world));
        await make(turnCalls(world, { from: '1001', room: ROOM }));
      }),
    ),
  );
  await untilIndexed(world);
  rows.push(await holds('Stopping', (make) => make([() => world.host.stop()])));
  return rows;
}
