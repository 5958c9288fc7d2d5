// Whether anything grows over many mixed turns, with edits and reloads, while the model is on and
// the page is open. It reads /proc, so it needs Linux.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { MODEL_DIR } from '../__test__/support/model.js';
import { DOCUMENT, askWith, startOf } from '../__test__/support/page.js';
import { serveRoutes } from '../__test__/support/sources.js';
import { letTimePass } from '../__test__/support/wait.js';
import { RESTART_PROBE, hasModel, makeVectors, untilMeaning } from './meaning-notes.js';
import { anyOf, megabytes } from './measure.js';
import { edit, reloadCalls, somebody, turnCalls } from './traffic.js';
import { asOwner, writeNotes } from './vault.js';
import { OWNER, acceptSends, everything, untilIndexed } from './whole.js';

const TURNS = 100_000;
const RELOADS = 50;
const AT_ONCE = 50;
/** The caches fill during this many reloads, and growth is counted from then on. */
const WARM_UP = 10;
/** Each note needs its vectors before the soak begins. */
const MAX_NOTES = 1000;
const VIEWS = ['people', 'history', 'intents', 'health'];

/** Opens the page. `refresh` asks what has changed, and then for one of its views. */
async function openPage(host) {
  const { origin, close } = await serveRoutes(host);
  const { ticket } = startOf(await (await fetch(origin + DOCUMENT)).text());
  async function refresh() {
    for (const operation of ['revisions', anyOf(VIEWS)]) {
      const { ok, error } = await askWith(origin, ticket, operation);
      assert.ok(ok, error);
    }
  }
  return { refresh, close };
}

/** What the process holds once it has been idle for a while. */
async function resourcesAtRest() {
  await letTimePass(300);
  // The listing's own descriptor is closed by the time it is read.
  const descriptors = fs
    .readdirSync('/proc/self/fdinfo')
    .map((name) => `/proc/self/fdinfo/${name}`)
    .filter((file) => fs.existsSync(file));
  const watches = descriptors.flatMap(
    (file) => fs.readFileSync(file, 'utf8').match(/^inotify/gm) ?? [],
  );
  return {
    Memory: megabytes(),
    Threads: fs.readdirSync('/proc/self/task').length,
    Descriptors: descriptors.length,
    Watches: watches.length,
  };
}

export default async function soak(size) {
  if (process.platform !== 'linux') return console.error('The soak is skipped: it needs Linux.');
  if (!hasModel) return console.error('The soak is skipped: `npm test` installs the model.');
  // Time is not what is measured here, and on a disk the flushes would take minutes.
  if (fs.existsSync('/dev/shm'))
    Object.assign(process.env, { TMPDIR: '/dev/shm', SPARE_NOTES: '' });
  acceptSends();
  const world = everything({ ...size, notes: Math.min(size.notes, MAX_NOTES) });
  writeNotes(world.vault, { [RESTART_PROBE.name]: RESTART_PROBE.note });
  process.env.CLAWBRIEF_MODEL_DIR = MODEL_DIR;
  makeVectors();
  const inOrder = async (calls) => {
    for (const call of calls) await call();
  };
  await world.host.start();
  await untilIndexed(world);
  let warm;
  for (let reload = 1; reload <= RELOADS; reload++) {
    await inOrder(reloadCalls(world));
    const page = await openPage(world.host);
    for (let done = 0; done < TURNS / RELOADS; done += AT_ONCE) {
      edit(world);
      const turn = () => inOrder(turnCalls(world, somebody(world)));
      await Promise.all([page.refresh(), ...Array.from({ length: AT_ONCE }, turn)]);
    }
    page.close();
    if (reload === WARM_UP) warm = await resourcesAtRest();
  }
  const last = await resourcesAtRest();
  assert.match(await world.host.prompt({ from: '1000' }), /Person 0[^]*WATCHING FOR/);
  await untilMeaning(asOwner(world.host, OWNER));
  await world.host.stop();
  const after = (reloads) =>
    `after ${((TURNS * reloads) / RELOADS).toLocaleString('en')} turns and ${reloads} reloads`;
  return Object.keys(last).flatMap((name) => {
    const unit = name === 'Memory' ? 'MB' : '';
    const slack = name === 'Memory' ? 1.1 : 1;
    return [
      { name: `${name} ${after(WARM_UP)}`, unit, value: warm[name] },
      { name: `${name} ${after(RELOADS)}`, unit, value: last[name], limit: warm[name] * slack },
    ];
  });
}
