// What the history adds to a turn, and the page's operations on a full history.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { letFilesAge } from '../__test__/support/wait.js';
import { merge, pluginSettings } from '../__test__/support/world.js';
import { StandIn } from '../examples/host.js';
import { shared } from '../handler.js';
import { Host } from '../plugin/host.js';
import { operate } from '../plugin/operations.js';
import { quantile, random, timed } from './measure.js';
import { OWNER, ROOM, everything, untilIndexed } from './whole.js';

const TURN_LIMIT_US = 20;
const VIEW_LIMIT_MS = 200;
const HOLD_LIMIT_MS = 5;
const TURNS = 4000;
const RUNS = 15;
const FILES = 31;
const FILE_BYTES = 512 << 10;
/** A household's notes, since the goal is for many contacts and intents. */
const MAX_NOTES = 1000;

/** The median of what a bootstrap and a prompt cost with the history, less that without it. */
async function addedToTurn(host, who) {
  const config = merge(host.config, pluginSettings({ history: false }));
  const hosts = [host, new StandIn({ config, workspace: host.workspace })];
  const times = [[], []];
  for (let run = 0; run < 2 * TURNS; run++) {
    const side = random(2);
    const turn = async () => {
      await hosts[side].bootstrap(who);
      await hosts[side].prompt({ ...who, text: '' });
    };
    times[side].push(await timed(turn));
  }
  return 1000 * (quantile(times[0], 0.5) - quantile(times[1], 0.5));
}

/** Fills the history to its limit with copies of a real entry, for many people. */
function fillHistory(state, contacts) {
  const folder = path.join(state, 'clawbrief/history');
  const [first] = fs.readdirSync(folder);
  const entry = JSON.parse(fs.readFileSync(path.join(folder, first), 'utf8').split('\n')[1]);
  for (const name of fs.readdirSync(folder)) fs.rmSync(path.join(folder, name));
  for (let file = 0; file < FILES; file++) {
    const at = new Date(Date.now() - (FILES - file) * 10 * 3_600_000).toISOString();
    const line = () => ({ ...entry, at, speaker: `telegram:${1000 + random(contacts)}` });
    let text = '';
    while (text.length < FILE_BYTES) text += `\n${JSON.stringify(line())}`;
    fs.writeFileSync(path.join(folder, `${at.slice(0, 10)}.${file}.jsonl`), text);
  }
}

export default async function history(size) {
  const world = everything({ ...size, notes: Math.min(size.notes, MAX_NOTES) });
  const { host, question, contacts } = world;
  await host.start();
  await untilIndexed(world);
  const rows = [];
  for (const [name, who] of [
    ['What the history adds to a direct turn', { from: OWNER }],
    ['The same in a room of ten', { from: OWNER, room: ROOM }],
  ])
    rows.push({ name, unit: 'µs', limit: TURN_LIMIT_US, value: await addedToTurn(host, who) });
  await shared.engine.finishWrites();
  fillHistory(host.state, size.contacts);
  await letFilesAge();

  const plugin = new Host({ config: host.config });
  const holds = [];
  async function ask(name, args = {}) {
    await nextTurn();
    const before = performance.eventLoopUtilization();
    let outcome;
    const ms = await timed(
      async () => (outcome = await operate(plugin, name, JSON.stringify(args))),
    );
    holds.push(performance.eventLoopUtilization(before).active);
    assert.match(outcome, /^\{"ok":true/);
    return ms;
  }
  async function view(name, operation, args, before) {
    const times = [];
    for (let run = 0; run < RUNS; run++) {
      await before?.(run);
      times.push(await ask(operation, args));
    }
    rows.push({ name, limit: VIEW_LIMIT_MS, value: quantile(times, 0.5) });
  }
  rows.push({ name: 'People, the first time', limit: VIEW_LIMIT_MS, value: await ask('people') });
  await view('People', 'people');
  await view('People, searched', 'people', { search: 'person 7' });
  await view('People, after a profile has changed', 'people', {}, (run) => {
    fs.appendFileSync(contacts[1], `- ${run}\n`);
    return letFilesAge();
  });
  await view('View as', 'viewAs', { person: 'Person 0', message: question() });
  await view('History', 'history');
  await view('History, searched', 'history', { search: 'person 7' });
  await view('Intents', 'intents');
  await view('Intents, searched', 'intents', { search: 'parcel' });
  await view('Health', 'health');
  await view('Asking what has changed', 'revisions');
  const hold = quantile(holds, 0.99);
  rows.push({ name: 'Event-loop hold, at the 99th percentile', limit: HOLD_LIMIT_MS, value: hold });
  await host.stop();
  return rows;
}
