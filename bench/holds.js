// How long each call keeps the event loop busy, in the states that are most likely to make it wait.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import fsp from 'node:fs/promises';
import path from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { loadAddon } from '../handler.js';
import { quantile, random, timed } from './measure.js';
import { edit, reloadCalls, somebody, turnCalls } from './traffic.js';
import { OWNER, ROOM, acceptSends, everything, hasMemories, untilIndexed } from './whole.js';

const LIMIT_MS = 5;
const CROWD = 5000;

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

/** Has another process lock `folder`, and returns what ends it. */
async function lock(folder) {
  fs.mkdirSync(folder, { recursive: true });
  const holder = spawn('flock', [folder, 'cat'], { stdio: ['pipe', 'pipe', 'inherit'] });
  holder.stdin.write('held');
  await once(holder.stdout, 'data');
  return () => {
    holder.stdin.end();
    return once(holder, 'exit');
  };
}

export default async function eventLoop(size) {
  acceptSends();
  const world = everything(size);
  const { host, vault, question, room, contacts, log } = world;
  const times = (count, scene) => async (make) => {
    for (let n = 0; n < count; n++) await scene(make, n);
  };
  const rows = [{ name: 'Loading the addon, once', value: await timed(loadAddon) }];
  globalThis.gc();

  // More turns wait for the index than Node has workers.
  const index = { isBuilt: false };
  let slowestRead = 0;
  const reading = async () => {
    for (; !index.isBuilt; await sleep(10))
      slowestRead = Math.max(slowestRead, await timed(() => fsp.stat(room)));
  };
  const ask = () =>
    host
      .prompt({ from: OWNER, text: question() })
      .then((told) => (index.isBuilt ||= hasMemories(told)));
  rows.push(
    await holds(
      'From the start until every index is built',
      async (make) => {
        await make([() => host.start()]);
        const reader = reading();
        for (
          const deadline = Date.now() + 120_000;
          !index.isBuilt && Date.now() < deadline;
          await sleep(5)
        )
          await make([ask, ...turnCalls(world, somebody(world))]);
        assert.ok(index.isBuilt, 'nothing was recalled');
        await reader;
      },
      2,
    ),
    { name: "The longest wait of the host's own file I/O meanwhile", value: slowestRead },
    await holds(
      'Warm turns',
      times(400, (make) => make(turnCalls(world, somebody(world)))),
    ),
    await holds(
      'Turns just after edits',
      times(100, (make) => (edit(world), make(turnCalls(world, somebody(world))))),
    ),
    await holds(
      'Tools',
      times(100, (make, n) => {
        let id;
        return make([
          () => host.tool('list_trigger_types', {}),
          () => host.tool('intent_list', {}),
          () =>
            host
              .tool('intent_create', {
                trigger_type: 'home_event',
                description: 'A parcel',
                trigger_data: { device: `new-${n}` },
              })
              .then((made) => (id = made.id)),
          () =>
            n % 2
              ? host.tool('intent_update', { id, status: 'cancelled' })
              : host.tool('log_activity', {
                  text: 'It came.',
                  type: 'home_event',
                  data: { device: `new-${n}` },
                }),
          () => host.prompt({ from: OWNER }),
        ]);
      }),
    ),
    await holds(
      'Strangers, who are noted and join the roster',
      times(50, (make, n) => make(turnCalls(world, { from: `${800_000 + n}`, room: ROOM }))),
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
      times(40, (make, n) =>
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
      const scene = async (make) => {
        const release = await lock(folder);
        await times(24, (_, n) =>
          make(
            turnCalls(
              world,
              n % 2 ? { from: OWNER } : { from: `${500_000 + random(100_000)}`, room: ROOM },
              (n >> 1) % 6,
            ),
          ),
        )(make);
        await release();
      };
      rows.push(await holds(`Another process holds the lock on ${name}`, scene, 2));
    }
  }

  rows.push(
    await holds(
      'Reloads that drop the profile indexes',
      times(40, async (make) => {
        await make(reloadCalls(world));
        await make(turnCalls(world, { from: '1001', room: ROOM }));
      }),
    ),
  );
  await untilIndexed(world);
  rows.push(await holds('Stopping', (make) => make([() => world.host.stop()])));
  return rows;
}
