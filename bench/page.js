// The Brief tab on a full history: its size, the time from a click to each view in Chromium, each
// request's time and hold on the event loop, and what the history adds to a turn.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { hasBrowser, launch } from '../__test__/gateway/browser.js';
import { DOCUMENT, askWith, startOf } from '../__test__/support/page.js';
import { serveRoutes } from '../__test__/support/sources.js';
import { letFilesAge } from '../__test__/support/wait.js';
import { merge, pluginSettings } from '../__test__/support/world.js';
import { StandIn } from '../examples/host.js';
import { shared } from '../handler.js';
import { median, quantile, race, random } from './measure.js';
import { OWNER, ROOM, everything, untilIndexed } from './whole.js';

const VIEWS = ['People', 'View as', 'History', 'Intents', 'Health'];
const DOCUMENT_LIMIT_KB = 150;
const TURN_LIMIT_US = 20;
const VIEW_LIMIT_MS = 200;
const HOLD_LIMIT_MS = 5;
const BLOCKS = 100;
const TURNS_IN_BLOCK = 50;
const RUNS = 15;
const FILES = 31;
const FILE_BYTES = 512 << 10;
/** A household's notes, since the goal is for many contacts and intents. */
const MAX_NOTES = 1000;

/**
 * What a bootstrap and a prompt cost with the history, less that without it. The two take turns in
 * blocks, because the first turn under another config fills caches again.
 */
async function addedToTurn(host, who) {
  const config = merge(host.config, pluginSettings({ history: false }));
  const without = new StandIn({ config, workspace: host.workspace });
  const cost = (side) =>
    median(TURNS_IN_BLOCK, async () => {
      await side.bootstrap(who);
      await side.prompt({ ...who, text: '' });
    });
  const added = [];
  for (let block = 0; block < BLOCKS; block++)
    added.push((await cost(host)) - (await cost(without)));
  return 1000 * quantile(added, 0.5);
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

/** Runs in the page. The view has shown once a frame is drawn in which nothing is awaited. */
async function timeClick(button) {
  const began = performance.now();
  button.click();
  do await new Promise(requestAnimationFrame);
  while (document.querySelector('[aria-busy=true]'));
  await new Promise((resolve) => setTimeout(resolve));
  const ms = performance.now() - began;
  const failure = document.querySelector('[role=alert]');
  if (failure) throw new Error(failure.textContent);
  return ms;
}

/** The median time from a click to each view, in a browser that has just opened the page. */
async function clicks({ host, question }) {
  const { origin, close } = await serveRoutes(host);
  const browser = await launch();
  const [tab] = browser.pages();
  const click = (view) => tab.getByRole('navigation').getByText(view).evaluate(timeClick);
  await tab.goto(origin + DOCUMENT);
  await tab.locator('summary').first().waitFor();
  await click('View as');
  const narrow = tab.getByLabel('Narrow the list').first();
  if (await narrow.isVisible()) await narrow.fill(`telegram:${OWNER}`);
  await tab.getByLabel('Who writes').selectOption(`telegram:${OWNER}`);
  await tab.getByLabel('Their message').fill(question());
  await tab.getByLabel('Their message').press('Enter');
  await click('Health');

  const times = Object.fromEntries(VIEWS.map((view) => [view, []]));
  for (let run = 0; run < RUNS; run++)
    for (const view of VIEWS) times[view].push(await click(view));
  await browser.close();
  close();
  return VIEWS.map((view) => ({
    name: `From a click to "${view}"`,
    limit: VIEW_LIMIT_MS,
    value: quantile(times[view], 0.5),
  }));
}

/** The routes of `host`, which add to `holds` all the time that a request has the event loop. */
const watched = (host, holds) => ({
  httpRoutes: host.httpRoutes.map(({ path, handler }) => ({
    path,
    async handler(request, response) {
      const before = performance.eventLoopUtilization();
      await handler(request, response);
      holds.push(performance.eventLoopUtilization(before).active);
    },
  })),
});

/** Requests one at a time, with no browser to take the processor from them. */
async function requests({ host, question, contacts }) {
  const holds = [];
  const { origin, close } = await serveRoutes(watched(host, holds));
  const html = await (await fetch(origin + DOCUMENT)).text();
  const { ticket } = startOf(html);
  const asking = (name, operation, args = {}, options = {}) =>
    race({
      name: `Request: ${name}`,
      limit: VIEW_LIMIT_MS,
      runs: RUNS,
      ours: () => askWith(origin, ticket, operation, JSON.stringify(args)),
      check: ({ ok, error }) => assert.ok(ok, error),
      ...options,
    });
  const changeProfile = (run) => {
    fs.appendFileSync(contacts[1], `- ${run}\n`);
    return letFilesAge();
  };
  const search = { search: 'person 7' };
  const kilobytes = Buffer.byteLength(html) / 1000;
  const rows = [
    { name: 'The document', unit: 'KB', limit: DOCUMENT_LIMIT_KB, value: kilobytes },
    await asking('people, the first since the start', 'people', {}, { runs: 1 }),
    await asking('people', 'people'),
    await asking('people, searched', 'people', search),
    await asking('people, after a profile has changed', 'people', {}, { before: changeProfile }),
    await asking('view as', 'viewAs', { person: 'Person 0', message: question() }),
    await asking('history', 'history'),
    await asking('history, searched', 'history', search),
    await asking('intents', 'intents'),
    await asking('intents, searched', 'intents', { search: 'parcel' }),
    await asking('testing an event', 'testEvent', { type: 'email', data: '{}' }),
    await asking('health', 'health'),
    await asking('what has changed', 'revisions'),
  ];
  close();
  const name = 'The longest that any of these had the event loop';
  return [...rows, { name, limit: HOLD_LIMIT_MS, value: Math.max(...holds) }];
}

export default async function page(size) {
  const world = everything({ ...size, notes: Math.min(size.notes, MAX_NOTES) });
  const { host } = world;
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

  rows.push(...(await requests(world)));
  if (hasBrowser) rows.push(...(await clicks(world)));
  else console.error('SKIPPED: the clicks need `chromium`, and one run of `npm run test:gateway`.');
  await host.stop();
  return rows;
}
