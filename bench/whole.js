// A gateway with all three parts on: its start, its turns, and what it costs while idle.
import assert from 'node:assert/strict';
import path from 'node:path';
import { letTimePass, until } from '../__test__/support/wait.js';
import { lendSend } from '../examples/sdk.js';
import * as intents from './intents.js';
import {
  FLAT,
  LINEAR,
  RECALL,
  anyOf,
  freshHost,
  median,
  megabytes,
  race,
  random,
  readAll,
  timed,
} from './measure.js';
import * as profiles from './profiles.js';
import { questionOn, writeVault } from './recall.js';
import { INDEX_TIMEOUT_MS, writeNotes } from './vault.js';

export const OWNER = '1000';
export const ROOM = '-5';
/** Idle time counts from this long after the last turn. */
const WIND_DOWN_MS = 500;
const IDLE_MS = 2000;

/**
 * Writes contacts, a room, a store and a vault, and gives a host for them that is not yet started.
 */
export function everything(size, options) {
  const host = freshHost({ ...profiles.config, ...intents.config }, options);
  const vault = path.join(host.workspace, 'memory');
  writeNotes(vault, { '.clawvault.json': '{}' });
  const notes = writeVault(vault, size.notes);
  const questions = Array.from({ length: 500 }, () => questionOn(anyOf(notes)));
  const question = () => anyOf(questions);
  return {
    host,
    vault,
    notes,
    question,
    ...profiles.writeProfiles(host.workspace, size.contacts),
    ...intents.writeIntents(host.state, size),
  };
}

export const acceptSends = () => lendSend(async () => ({ status: 'sent' }));
export const hasMemories = (text) => /\.md, \d{4}-/.test(text);

/** Asks until the vault's index answers. */
export async function untilIndexed({ host, question }) {
  const isIndexed = async () => hasMemories(await host.prompt({ from: OWNER, text: question() }));
  await until(isIndexed, () => `the index\n${host.log.join('\n')}`, INDEX_TIMEOUT_MS);
}

export default async function whole(size) {
  let brief;
  const world = everything(size, { api: { registerCommand: ({ handler }) => (brief = handler) } });
  const { host, question, contacts, notes, pending, log } = world;
  const before = megabytes();
  const began = performance.now();
  const since = () => performance.now() - began;
  const rows = [{ name: 'Loading the addon and starting', value: await timed(() => host.start()) }];
  assert.match(await host.prompt({ from: OWNER, text: question() }), /Person 0[^]*WATCHING FOR/);
  rows.push({ name: 'From the start to the first briefing', growth: LINEAR, value: since() });
  await untilIndexed(world);
  rows.push({ name: 'From the start to the first recall', growth: LINEAR, value: since() });
  rows.push({ name: 'Memory added', unit: 'MB', growth: LINEAR, value: megabytes() - before });

  const asking = (text, expected) => ({
    runs: 2000,
    ours: () => host.prompt({ from: OWNER, text: text() }),
    check: (told) => assert.match(told, expected),
  });
  const anyone = () => `${1001 + random(Math.min(size.contacts - 1, 50))}`;
  const turn = await race({
    name: "An owner's prompt: profile, recall and intents",
    chart: 'All three parts',
    growth: RECALL,
    ...asking(question, /Person 0[^]*\.md, [^]*WATCHING FOR/),
  });
  rows.push(
    turn,
    await race({
      name: "An owner's prompt of small talk",
      growth: FLAT,
      ...asking(() => 'thanks, talk later', /Person 0[^]*WATCHING FOR/),
    }),
    await race({
      name: "Another person's prompt",
      growth: RECALL,
      runs: 2000,
      ours: () => host.prompt({ from: anyone(), text: question() }),
      check: (told) => assert.match(told, /Person \d/),
    }),
    await race({
      name: 'Every event of a direct turn (flushed)',
      growth: RECALL,
      runs: 200,
      ours: () => host.turn({ from: OWNER, text: question() }),
      check: ({ told }) => assert.ok(hasMemories(told)),
    }),
    await race({
      name: 'Every event of a room turn (flushed)',
      growth: RECALL,
      runs: 200,
      ours: () => host.turn({ from: '1001', room: ROOM, text: question() }),
      check: ({ files }) => assert.equal(files.length, 11),
    }),
    await race({
      name: '`/brief`',
      growth: FLAT,
      runs: 500,
      check: ({ text }) => assert.match(text, /telegram:1001/),
      ours: () =>
        brief({
          channel: 'telegram',
          senderId: '1001',
          from: 'telegram:1001',
          sessionKey: 'agent:main:main',
        }),
    }),
  );

  await letTimePass(WIND_DOWN_MS);
  const cpu = process.cpuUsage();
  await letTimePass(IDLE_MS);
  const { user, system } = process.cpuUsage(cpu);
  rows.push({
    name: 'CPU of the whole process while idle',
    unit: '%',
    limit: 0.1,
    value: (user + system) / IDLE_MS / 10,
  });
  // Only the usual size's floor is reported, and at ten times that it takes seconds.
  if (size.notes <= 10_000)
    turn.floorMs = await median(3, () => readAll([contacts[0], pending, log, ...notes]));
  await host.stop();
  return rows;
}
