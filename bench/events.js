// Events against a large store: one that matches nothing beside a plain append, one that fires beside
// a plain rewrite of the file, and a minute of 500 a second.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import fsp from 'node:fs/promises';
import { letTimePass, until } from '../__test__/support/wait.js';
import { lendSend } from '../examples/sdk.js';
import { config, writeIntents } from './intents.js';
import { FLAT, freshHost, quantile, race, timed } from './measure.js';

const PER_SECOND = 500;
const SECONDS = Number(process.env.FLOOD_SECONDS ?? 60);

async function flushed(file, flags, bytes) {
  const handle = await fsp.open(file, flags);
  await handle.writeFile(bytes);
  await handle.datasync();
  await handle.close();
}

/** Reports events at a steady pace, whether or not the earlier ones are answered. */
async function flood(report) {
  const began = performance.now();
  const answers = [];
  while (answers.length < PER_SECOND * SECONDS) {
    const due = Math.min((performance.now() - began) / 1000, SECONDS) * PER_SECOND;
    while (answers.length < due) answers.push(timed(() => report(answers.length)));
    await letTimePass(1);
  }
  return Promise.all(answers);
}

export default async function events(size) {
  let onSend = () => {};
  lendSend(async () => {
    onSend();
    return { status: 'sent' };
  });
  const host = freshHost(config);
  const { pending, log } = writeIntents(host.state, size);
  await host.start();
  const report = (device) =>
    host.tool('log_activity', { text: `from ${device}`, type: 'home_event', data: { device } });
  const repeating = async (device) => {
    const args = { trigger_type: 'home_event', description: device, trigger_data: { device } };
    return (await host.tool('intent_create', { ...args, repeat: true })).id;
  };
  const door = await repeating('door');
  const flapping = await repeating('flapping');
  const bytes = fs.readFileSync(pending);
  // The sender finishes with the last write, as it would between a household's events.
  const pause = () => letTimePass(size.intents / 50 + 50);
  await pause();
  const answers = [];
  const rows = [
    await race({
      name: 'An event that matches nothing',
      growth: FLAT,
      runs: 200,
      floor: () => flushed(`${host.state}/floor.log`, 'a', `${'x'.repeat(100)}\n`),
      ours: () => report('window'),
      check: ({ triggered }) => assert.deepEqual(triggered, []),
    }),
    await race({
      name: "From an event that fires to the host's send",
      limit: 25,
      runs: 15,
      floor: () => flushed(`${host.state}/floor.json`, 'w', bytes),
      before: pause,
      ours: () =>
        new Promise((resolve) => {
          const answer = report('door');
          onSend = () => resolve({ answer });
        }),
      check: ({ answer }) => answers.push(answer),
    }),
  ];
  for (const { triggered } of await Promise.all(answers)) assert.deepEqual(triggered, [door]);

  const times = await flood((n) => report(n % 2 ? 'flapping' : 'idle'));
  const records = () => JSON.parse(fs.readFileSync(pending, 'utf8'));
  await until(() => !records().some(({ status }) => status === 'sending'));
  await host.stop();
  const all = records();
  const lines = fs.readFileSync(log, 'utf8').match(/"from (flapping|idle)"/g).length;
  const fired = all.filter((record) => record.firing_of === flapping).length;
  const counted = fired + all.find(({ id }) => id === flapping).held_back;
  const name = `${PER_SECOND} events a second for ${SECONDS} s, half of them from a flapping sensor`;
  const lost = times.length - lines + Math.abs(Math.floor(times.length / 2) - counted);
  return [
    ...rows,
    { name: `${name}: lost`, value: lost, unit: '', limit: 0 },
    { name: `${name}: 99th percentile of the answer`, value: quantile(times, 0.99) },
  ];
}
