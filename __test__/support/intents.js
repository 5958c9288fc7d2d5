// A world with an intents store, whose owner is telegram:1001.
import fs from 'node:fs';
import path from 'node:path';
import { until } from './wait.js';
import { merge, pluginSettings, snapshot, world } from './world.js';

export const OWNER = { from: '1001' };

/** The part of the host's config that holds the plugin's `settings`, and the owner. */
export const intents = (settings) => ({
  commands: { ownerAllowFrom: ['telegram:1001'] },
  ...pluginSettings(settings),
});

export const pending = (id, type, conditions = {}, rest = {}) => ({
  id,
  status: 'pending',
  description: `about ${id}`,
  notify_agent: 'main',
  trigger: { type, conditions },
  action: { type: 'notify' },
  ...rest,
});
export const due = (id, rest) => pending(id, 'door', {}, { status: 'triggered', ...rest });
export const task = (id, rest) => due(id, { action: { type: 'agent_task' }, ...rest });
export const line = (agent, text, ago = 0) =>
  `${JSON.stringify({ agent, text, timestamp: new Date(Date.now() - ago).toISOString() })}\n`;

/** The records of a file in `folder`. */
export function records(folder, name = 'pending.json') {
  const file = path.join(folder, name);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : [];
}

/** Replaces a file in `folder` as another program would. */
export function replace(folder, name, text) {
  fs.writeFileSync(path.join(folder, 'theirs.tmp'), text);
  fs.renameSync(path.join(folder, 'theirs.tmp'), path.join(folder, name));
}

/**
 * Waits until the sender has gone through the whole store in `folder` once more, so that what it
 * has not started by then it has chosen to leave. The sign is its failing of a send whose process
 * is gone, which is planted in an archive that the store must not have of its own.
 */
export async function untilSenderHasLooked(folder) {
  // The first sign may come from a look that had already passed pending.json.
  for (const id of ['first sign', 'second sign']) {
    replace(folder, 'archive.json', JSON.stringify([due(id, { status: 'sending' })]));
    await until(() => records(folder, 'archive.json')[0].status === 'failed', `the ${id}`);
  }
  fs.rmSync(path.join(folder, 'archive.json'));
}

/** As `world`. `files` are in the store, as text or as a list of records. */
export async function store(t, { settings = {}, config = {}, files = {}, ...options } = {}) {
  const content = (value) => (Array.isArray(value) ? JSON.stringify(value, null, 2) : value);
  const inStore = Object.fromEntries(
    Object.entries(files).map(([name, value]) => [`../intents/${name}`, content(value)]),
  );
  const host = await world(t, {
    config: merge(intents(settings), config),
    files: inStore,
    ...options,
  });
  const folder = path.join(host.state, 'intents');
  const record = (id, name) => records(folder, name).find((found) => found.id === id);
  return Object.assign(host, {
    folder,
    record,
    file: (name) => path.join(folder, name),
    records: (name) => records(folder, name),
    save: (name, value) => replace(folder, name, content(value)),
    /** Waits until a record has `status`, and returns the record. */
    reaches(id, status, name) {
      const hasStatus = (found) => found.id === id && found.status === status;
      return until(() => records(folder, name).find(hasStatus), `${id} to be ${status}`);
    },
    /** Every file's bytes. */
    snapshot: () => snapshot(folder),
  });
}
