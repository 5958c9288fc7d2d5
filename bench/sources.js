// Events over HTTP through the plugin's route, beside a plain Node server that appends each body to
// a file and flushes it.
import assert from 'node:assert/strict';
import fsp from 'node:fs/promises';
import path from 'node:path';
import { json } from '../__test__/support/command.js';
import { post, serveRoutes } from '../__test__/support/sources.js';
import { letTimePass } from '../__test__/support/wait.js';
import { lendSend } from '../examples/sdk.js';
import { config, writeIntents } from './intents.js';
import { freshHost, quantile, race, timed } from './measure.js';

const TYPE = 'home_event';
const RUNS = 20;
const A_SECOND = 500;
const SECONDS = 60;
/** One event in this many fires an intent of its own. */
const FIRING_EVERY = 1500;

function plainServer(file) {
  async function handler(request, response) {
    await fsp.appendFile(file, Buffer.concat(await request.toArray()), { flush: true });
    response.end('{}');
  }
  return serveRoutes({ httpRoutes: [{ path: '/', handler }] });
}

/** Calls `send` at a steady pace, whether or not earlier calls have ended. Gives their results. */
async function atPace(send) {
  const began = performance.now();
  const calls = [];
  while (calls.length < A_SECOND * SECONDS) {
    const isDue = performance.now() - began >= (calls.length * 1000) / A_SECOND;
    if (isDue) calls.push(send(calls.length));
    else await letTimePass(1);
  }
  return Promise.all(calls);
}

export default async function sources(size) {
  const sent = [];
  let onSend;
  lendSend(async ({ payloads }) => {
    sent.push(payloads[0].text);
    onSend?.();
    return { status: 'sent' };
  });
  const host = freshHost(config);
  writeIntents(host.state, size);
  await host.start();
  const [server, plain] = await Promise.all([
    serveRoutes(host),
    plainServer(path.join(host.home, 'plain.log')),
  ]);
  const added = json('sources', 'add', TYPE);
  const source = { ...added, url: server.origin + added.path };
  const expect = (device) =>
    host.tool('intent_create', {
      trigger_type: TYPE,
      description: device,
      trigger_data: { device },
    });
  // A pause lets the sender finish with the last write.
  const pause = () => letTimePass(size.intents / 25 + 50);
  const idle = (run) => ({ device: `idle-${run}`, level: run });
  const floor = (run) => post({ url: plain.origin }, idle(run));

  const unmatched = await race({
    name: 'An event that matches nothing, until its answer',
    runs: 10 * RUNS,
    floor,
    ours: (run) => post(source, idle(run)),
    check: ({ triggered }) => assert.equal(triggered, 0),
  });
  let answered;
  const toSend = await race({
    name: "From the POST to the host's send",
    limit: size.intents < 10_000 ? 5 : 25,
    runs: RUNS,
    async before(run) {
      await answered;
      await expect(`new-${run}`);
      await pause();
    },
    ours(run) {
      answered = post(source, { device: `new-${run}` });
      return new Promise((resolve) => (onSend = resolve));
    },
    check: (_, run) => assert.equal(sent.at(-1), `new-${run}`),
  });

  const deviceOf = (number) => `${number % FIRING_EVERY === 0 ? 'firing' : 'idle'}-${number}`;
  const firing = Array.from({ length: (A_SECOND * SECONDS) / FIRING_EVERY }, (_, n) =>
    deviceOf(n * FIRING_EVERY),
  );
  for (const device of firing) await expect(device);
  const waits = [];
  const statuses = await atPace(async (number) => {
    const headers = { 'idempotency-key': `event-${number}` };
    const answer = post(source, { device: deviceOf(number) }, { headers });
    waits.push(await timed(() => answer));
    return (await answer).status;
  });
  await pause();
  await host.stop();
  server.close();
  plain.close();
  const refused = statuses.filter((status) => status !== 200).length;
  const notSentOnce = firing.filter((own) => sent.filter((text) => text === own).length !== 1);
  return [
    toSend,
    unmatched,
    { name: 'The same, in plain appends', unit: 'x', value: unmatched.value / unmatched.floorMs },
    {
      name: `Events lost, at ${A_SECOND} a second for ${SECONDS} s`,
      unit: '',
      value: refused + notSentOnce.length,
      limit: 0,
    },
    { name: 'An answer at that pace, at the 99th percentile', value: quantile(waits, 0.99) },
  ];
}
