// Intents through the plugin, beside plain Node reading and parsing the same two files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import fsp from 'node:fs/promises';
import path from 'node:path';
import { letFilesAge, letTimePass } from '../__test__/support/wait.js';
import { lendSend } from '../examples/sdk.js';
import { FLAT, LINEAR, anyOf, freshHost, race, random } from './measure.js';

const WORDS = 'parcel arrived front door boiler refund from the garden gate Müller 会議 🌱'.split(
  ' ',
);
const TYPES = ['home_event', 'transaction', 'email', 'presence'];
const AGENTS = ['main', 'scout', 'pax', 'marlin'];
const OWNER = { from: '1000' };
const main = {
  watchedTriggerTypes: TYPES.slice(0, 2),
  actorFor: ['main'],
  ambientScope: AGENTS.slice(1),
};
export const config = {
  commands: { ownerAllowFrom: [`telegram:${OWNER.from}`] },
  plugins: {
    entries: {
      'intent-context': { hooks: { allowConversationAccess: true }, config: { agents: { main } } },
    },
  },
};

const words = (count) => Array.from({ length: count }, () => anyOf(WORDS)).join(' ');
const fromNow = (ms) => new Date(Date.now() + ms).toISOString();
const entry = (agent, text, ago) =>
  `${JSON.stringify({ agent, text, timestamp: fromNow(-ago) })}\n`;

/**
 * Writes a store into `state`, with three triggered tasks and a day of activity. Returns the paths
 * of its two files.
 */
export function writeIntents(state, { intents, activity }) {
  const pending = path.join(state, 'intents/pending.json');
  const log = path.join(state, 'intents/recent-activity.jsonl');
  const record = (_, n) => ({
    id: `intent-${n}`,
    status: n < 3 ? 'triggered' : 'pending',
    description: words(8),
    notify_agent: n < 3 ? 'main' : anyOf(AGENTS),
    trigger: {
      type: TYPES[n % TYPES.length],
      conditions: { device: `device-${n}`, min_level: random(100) },
    },
    action:
      n < 3
        ? { type: 'agent_task' }
        : { type: 'notify', message_template: `${words(4)} {{level}}` },
    created_at: fromNow(-3_600_000),
    created_by: 'main',
    expires_at: fromNow(86_400_000 + random(86_400_000)),
  });
  fs.mkdirSync(path.dirname(pending), { recursive: true });
  fs.writeFileSync(pending, JSON.stringify(Array.from({ length: intents }, record), null, 2));
  const line = (_, n) => entry(anyOf(AGENTS), words(8), 86_400_000 * (1 - n / activity));
  fs.writeFileSync(log, Array.from({ length: activity }, line).join(''));
  return { pending, log };
}

export default async function intents(size) {
  let onSend;
  lendSend(async () => {
    onSend();
    return { status: 'sent' };
  });
  const host = freshHost(config);
  const { pending, log } = writeIntents(host.state, size);
  const floor = async () => {
    const [records, lines] = await Promise.all([
      fsp.readFile(pending, 'utf8'),
      fsp.readFile(log, 'utf8'),
    ]);
    const entries = lines.split('\n').filter(Boolean);
    return [JSON.parse(records), entries.map((line) => JSON.parse(line))];
  };
  const turn = () => host.prompt(OWNER);
  const isWhole = (text) => assert.match(text, /ACTION NEEDED[^]*WATCHING FOR[^]*RECENT ACTIVITY/);
  const isLarge = size.intents > 1000;
  const runs = isLarge ? 15 : 100;
  const writes = isLarge ? 3 : 10;
  await letFilesAge();
  const rows = [
    await race({
      name: 'First turn',
      goal: 3,
      growth: LINEAR,
      runs: 1,
      floor,
      ours: turn,
      check: isWhole,
    }),
  ];
  await host.start();
  // A turn comes some time after the start.
  await letTimePass(100);
  rows.push(
    await race({
      name: 'Turn',
      chart: 'Intents and activity',
      goal: 50,
      runs,
      floor,
      ours: turn,
      check: isWhole,
    }),
    await race({
      name: 'Turn, back to back',
      growth: FLAT,
      runs: 3000,
      ours: turn,
      check: isWhole,
    }),
    await race({
      name: 'Turn just after a line is appended',
      goal: 10,
      runs,
      floor,
      ours: turn,
      before: (run) => fs.appendFileSync(log, entry('scout', `appended ${run}.`, 0)),
      check: (text, run) => assert.ok(text.includes(`appended ${run}.`)),
    }),
  );

  // A pause lets the sender finish with the last write, as it would between a model's calls.
  const tool = (name, args, check, label = '') =>
    race({
      name: `\`${name}\`${label}`,
      runs: writes,
      before: () => letTimePass(size.intents / 25 + 30),
      ours: (run) => host.tool(name, args(run)),
      check,
    });
  const ids = [];
  const create = (run) => ({
    trigger_type: 'home_event',
    description: words(8),
    trigger_data: { device: `new-${run}` },
  });
  const event = (run) => ({ text: words(8), type: 'home_event', data: { device: `new-${run}` } });
  rows.push(
    await tool(
      'list_trigger_types',
      () => ({}),
      ({ types }) => assert.equal(types.length, TYPES.length),
    ),
    await tool(
      'intent_list',
      () => ({}),
      (result) => assert.equal(result.intents.length + (result.more ?? 0), size.intents),
    ),
    await tool(
      'log_activity',
      () => ({ text: words(8) }),
      ({ ok }) => assert.ok(ok),
      ' (flushed)',
    ),
    await tool(
      'log_activity',
      event,
      ({ triggered }) => assert.deepEqual(triggered, []),
      ', an event that matches nothing',
    ),
    await tool('intent_create', create, ({ id }) => ids.push(id), ' (flushed)'),
    await race({
      name: "From `log_activity` to the host's send",
      usualLimit: 50,
      growth: LINEAR,
      runs: writes,
      before: () => letTimePass(size.intents / 10 + 50),
      ours: (run) =>
        Promise.all([
          host.tool('log_activity', event(run)),
          new Promise((sent) => (onSend = sent)),
        ]),
      check: ([{ triggered }], run) => assert.deepEqual(triggered, [ids[run]]),
    }),
  );
  for (let run = 0; run < writes; run++)
    ids[run] = (await host.tool('intent_create', create(run))).id;
  rows.push(
    await tool(
      'intent_update',
      (run) => ({ id: ids[run], status: 'cancelled' }),
      ({ ok }) => assert.ok(ok),
      ' (flushed)',
    ),
  );
  await host.stop();
  return rows;
}
