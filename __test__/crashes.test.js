// Four processes write every kind of file and are killed at random points. KILLS=1000 runs longer.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { intents, line, records } from './support/intents.js';
import { seeded } from './support/random.js';
import { startScenario } from './support/scenario.js';
import { contents, vaultWorld } from './support/vault.js';
import { letTimePass } from './support/wait.js';
import { merge } from './support/world.js';

const KILLS = Number(process.env.KILLS ?? 50);
const OWNERS = ['1', '2', '3', '4'];
const ROOM = 'memory/groups/telegram--5.md';
const LOG = '../intents/recent-activity.jsonl';
const MESSAGES = 'messages/messages.json';
const WHOLE_ROOM = /^---\nmembers:\n( {2}- "\d+"\n)+---\nThe hall\n$/;

const HARMLESS_WARNINGS = /^.*(Context death detected|another gateway is using it).*\n/gm;

/** Runs a writer for `lifetimeMs` after its first write. Resolves to what it printed. */
async function writeUntilKilled({ config, workspace }, { from, life, lifetimeMs }) {
  const writer = startScenario('writing-gateway', { config, workspace, from, life });
  await Promise.race([writer.printed, writer.ended]);
  await letTimePass(lifetimeMs);
  return writer.kill();
}

/** The ids on disk, for each kind of write. It throws if any JSON file is damaged. */
function idsOnDisk(host) {
  const json = Object.entries(contents(host.state))
    .filter(([file]) => file.endsWith('.json'))
    .map(([file, text]) => [file, JSON.parse(text)]);
  const under = (folder) =>
    json.filter(([file]) => path.dirname(file) === host.at(folder)).flatMap(([, value]) => value);
  const entries = host.read(LOG).split('\n').filter(Boolean);
  const checkpoints = under('memory/.clawvault/checkpoints');
  const markdown = Object.entries(contents(host.state)).filter(([file]) => file.endsWith('.md'));
  const facts = (pattern) =>
    markdown.flatMap(([, text]) => [...text.matchAll(pattern)].map(([, id]) => id));
  return {
    privateFact: facts(/^- [\d-]+: Has private hat (\d+)$/gm),
    sharedFact: facts(/^- [\d-]+: Has shared hat (\d+)$/gm),
    member: host.read(ROOM).match(/\d+/g),
    activity: entries.map((entry) => JSON.parse(entry).text).filter((text) => text !== 'stale'),
    intent: under('../intents').map((intent) => intent.description),
    checkpoint: [...new Set(checkpoints.flatMap(({ workingOn }) => workingOn.match(/\d+/g)))],
  };
}

test(`${KILLS} kills among four writers lose no acknowledged write and damage no file`, async (t) => {
  const config = merge(intents({ notifyExecutorIntervalMs: 50 }), {
    commands: { ownerAllowFrom: OWNERS.map((id) => `telegram:${id}`) },
  });
  const host = await vaultWorld(t, {
    config,
    files: {
      [ROOM]: '---\nmembers:\n  - "1"\n---\nThe hall\n',
      [LOG]: '',
      'memory/contacts/ann.md': '',
    },
  });
  await host.stop();
  const store = path.join(host.state, 'intents');
  const acknowledged = {
    member: [],
    activity: [],
    intent: [],
    message: [],
    checkpoint: [],
    privateFact: [],
    sharedFact: [],
  };
  /** The text of each by its id. Only the latest that were told stay in the file. */
  const messages = new Map();
  let lives = 0;

  async function killWritersOf(from) {
    const random = seeded(Number(from));
    while (lives < KILLS) {
      const writer = { from, life: ++lives, lifetimeMs: random.below(120) };
      const { stdout, stderr } = await writeUntilKilled(host, writer);
      assert.equal(stderr.replace(HARMLESS_WARNINGS, ''), '');
      for (const [, kind, id] of stdout.matchAll(/^(\w+) (\d+)\n/gm)) acknowledged[kind].push(id);
      assert.match(host.read(ROOM), WHOLE_ROOM);
      assert.ok(Array.isArray(records(store)) && Array.isArray(records(store, 'archive.json')));
      for (const { id, text } of records(store, MESSAGES).record ?? []) messages.set(id, text);
      // Something for pruning to do.
      fs.appendFileSync(host.at(LOG), line('old', 'stale', 9e8));
    }
  }
  try {
    await Promise.all(OWNERS.map(killWritersOf));
  } finally {
    // One writer's failure stops the others.
    lives = Infinity;
  }

  // The next gateway finishes a move to the archive that was cut off.
  await host.start();
  await host.stop();
  const found = { ...idsOnDisk(host), message: [...messages.values()] };
  for (const [kind, ids] of Object.entries(acknowledged)) {
    const kept = new Set(found[kind]);
    t.diagnostic(`${ids.length} acknowledged writes of kind ${kind}`);
    assert.ok(ids.length > 0, `no ${kind} was written`);
    const lost = ids.filter((id) => !kept.has(id));
    assert.deepEqual(lost, [], `lost: ${kind}`);
    assert.equal(kept.size, found[kind].length, `written twice: ${kind}`);
  }
});
