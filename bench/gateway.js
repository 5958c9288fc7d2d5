// What clawbrief adds to a real gateway's start and turns. Two gateways have the same files and
// OpenClaw's defaults, one of them with every part of clawbrief on, and they take turns.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { FILES, ONBOARDED } from '../__test__/gateway/household.js';
import { install, start, told } from '../__test__/gateway/rig.js';
import { MODEL_DIR } from '../__test__/support/model.js';
import { letTimePass } from '../__test__/support/wait.js';
import * as intents from './intents.js';
import { QUESTIONS, hasModel, makeVectors, writeEnglishNotes } from './meaning-notes.js';
import { anyOf, quantile } from './measure.js';
import * as profiles from './profiles.js';
import { OWNER, ROOM } from './whole.js';

const STARTS = 10;
const TURNS = 60;
/** A chat's first turns load code and make its session, and are not counted. */
const WARM_UP = 3;
/** What one gateway does after a turn must not slow the other's. */
const WIND_DOWN_MS = 250;
const START_LIMIT_PERCENT = 5;
const TURN_LIMIT_PERCENT = 2;
const MEMBER = 1001;
/** A normal variable is below this many standard deviations 95% of the time. */
const Z_95 = 1.645;

const CHATS = {
  "The owner's turn": {
    send: (gw, text) => gw.dm(Number(OWNER), text),
    briefing: /Person 0[^]*WATCHING FOR/,
  },
  "Another person's turn": { send: (gw, text) => gw.dm(MEMBER, text), briefing: /Person 1\b/ },
  'A turn in a room of ten': {
    send: (gw, text) => gw.group(Number(ROOM), MEMBER, text),
    briefing: /Person 9\b/,
  },
};

function gatewayWith(size, addClawbrief) {
  return start({
    env: { CLAWBRIEF_MODEL_DIR: MODEL_DIR },
    setup(gw) {
      for (const name of ['workspace/USER.md', 'workspace/MEMORY.md']) gw.write(name, FILES[name]);
      profiles.writeProfiles(gw.workspace, size.contacts);
      intents.writeIntents(gw.stateDir, size);
      writeEnglishNotes(path.join(gw.workspace, 'memory'), size.notes);
      addClawbrief?.(gw);
      const session = { dmScope: 'per-channel-peer' };
      gw.configure({ ...ONBOARDED, commands: intents.config.commands, session });
    },
  });
}

function addClawbrief(gw) {
  install(gw);
  gw.configure(profiles.config);
  gw.configure(intents.config);
  makeVectors({ HOME: gw.home, OPENCLAW_STATE_DIR: gw.stateDir });
}

/** Gives each side's times from `time(gateway)`. The side that goes first changes with each run. */
async function byTurns(pair, runs, time) {
  const times = pair.map(() => []);
  for (let run = 0; run < runs; run++)
    for (const side of run % 2 ? [1, 0] : [0, 1]) times[side].push(await time(pair[side], run));
  return times;
}

/** The true median lies below this one of `numbers`, with at least 95% confidence (a sign test). */
function upperBoundOfMedian(numbers) {
  const standardDeviation = Math.sqrt(numbers.length) / 2;
  const rank = Math.ceil(numbers.length / 2 + Z_95 * standardDeviation);
  return quantile(numbers, rank / numbers.length);
}

/** Going first changes a side's time a lot, so each difference is over a run in either order. */
function differences(ours, plain) {
  const inRun = (run) => ours[run] - plain[run];
  const length = ours.length / 2;
  return Array.from({ length }, (_, round) => (inRun(2 * round) + inRun(2 * round + 1)) / 2);
}

/**
 * The host sometimes stalls for many seconds, which would decide a mean. Its times also vary by
 * more than clawbrief adds, so a goal is met only if the upper bound meets it.
 */
function rowsOf(name, [ours, plain], limit) {
  const floorMs = quantile(plain, 0.5);
  const percents = differences(ours, plain).map((ms) => (100 * ms) / floorMs);
  return [
    { name, value: quantile(ours, 0.5), floorMs },
    { name: `${name}: the slowest`, value: Math.max(...ours), floorMs: Math.max(...plain) },
    { name: `${name}: what clawbrief adds`, unit: '%', value: quantile(percents, 0.5) },
    { name: `${name}: its upper bound`, unit: '%', limit, value: upperBoundOfMedian(percents) },
  ];
}

/** When the host took up its last message. The wait for its next poll is no part of a turn. */
function lastReceipt(gw) {
  const lines = fs.readFileSync(gw.config.logging.file, 'utf8').split('\n');
  const receipt = lines.findLast((line) => line.includes('"message":"message received: '));
  return Date.parse(JSON.parse(receipt).time);
}

async function timeStart(gw) {
  await gw.boot();
  await gw.shutdown();
  return gw.startupMs;
}

async function turnRows([ours, plain], name, { send, briefing }) {
  const texts = Array.from({ length: TURNS }, () => anyOf(QUESTIONS));
  async function timeTurn(gw, run) {
    const request = await gw.turn(() => send(gw, texts[run]));
    assert.equal(briefing.test(told(request)), gw === ours);
    await letTimePass(WIND_DOWN_MS);
    return gw.sent.at(-1).at - lastReceipt(gw);
  }
  await byTurns([ours, plain], WARM_UP, timeTurn);
  return rowsOf(name, await byTurns([ours, plain], TURNS, timeTurn), TURN_LIMIT_PERCENT);
}

export default async function gateway(size) {
  if (!hasModel)
    return console.error('The real gateway is skipped: `npm test` installs the model.');
  const pair = [await gatewayWith(size, addClawbrief), await gatewayWith(size)];
  for (const gw of pair) await gw.shutdown();
  const rows = rowsOf('The start', await byTurns(pair, STARTS, timeStart), START_LIMIT_PERCENT);
  for (const gw of pair) await gw.boot();
  for (const [name, chat] of Object.entries(CHATS))
    rows.push(...(await turnRows(pair, name, chat)));
  for (const gw of pair) await gw.stop();
  return rows;
}
