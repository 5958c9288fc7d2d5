// A world with an intents store, whose owner is telegram:1001.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { merge, world } from './world.js';

export const OWNER = { from: '1001' };

/** The part of the host's config that holds the plugin's `settings`, and the owner. */
export const intents = (settings) => ({
  commands: { ownerAllowFrom: ['telegram:1001'] },
  plugins: { entries: { 'intent-context': { config: settings } } },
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

/** Polls until `check` returns something truthy, and returns that. */
export async function eventually(check, timeoutMs = 10_000) {
  for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(5)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`never came true: ${check}`);
}

/** The records of a file in `folder`. */
export function records(folder, name = 'pending.json') {
  const file = path.join(folder, name);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : [];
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
    /** Replaces a file as another program would. */
    save(name, value) {
      fs.writeFileSync(path.join(folder, 'theirs.tmp'), content(value));
      fs.renameSync(path.join(folder, 'theirs.tmp'), path.join(folder, name));
    },
    reaches: (id, status, name) =>
      eventually(() => record(id, name)?.status === status && record(id, name)),
    /** Every file's bytes. */
    snapshot: () =>
      fs
        .readdirSync(folder)
        .toSorted()
        .map((name) => [name, fs.readFileSync(path.join(folder, name), 'latin1')]),
  });
}
