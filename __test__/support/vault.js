// A world with a vault and an owner, and gateways in other processes that can be killed.
import fs from 'node:fs';
import path from 'node:path';
import { startScenario } from './scenario.js';
import { until } from './wait.js';
import { isWindows, merge, world } from './world.js';

export const OWNER = '1001';
export const SECOND_OWNER = '1002';
export const GUEST = '2001';
export const ROOM = '-500';
export const LAST = 'memory/.clawvault/last-checkpoint.json';
export const FLAG = 'memory/.clawvault/dirty-death.flag';

/** The part of the host's config that holds the clawvault hook's `settings`. */
export const clawvault = (settings) => ({
  hooks: { internal: { entries: { clawvault: settings } } },
});

/** As `world`, with two owners and a vault at `memory/`. */
export function vaultWorld(t, { config = {}, files, ...options } = {}) {
  const owners = {
    commands: { ownerAllowFrom: [`telegram:${OWNER}`, `telegram:${SECOND_OWNER}`] },
  };
  return world(t, {
    config: merge(owners, config),
    files: { 'memory/.clawvault.json': '{}', ...files },
    ...options,
  });
}

/** As `vaultWorld`, once the vault's index is built. */
export async function indexedWorld(t, { files, ...options } = {}) {
  const host = await vaultWorld(t, {
    files: { 'memory/ready.md': 'Zzyzx.', ...files },
    ...options,
  });
  const isIndexed = async () => /Zzyzx/.test(await host.prompt({ from: OWNER, text: 'zzyzx' }));
  await until(isIndexed, 'the index');
  return host;
}

/** The text of every file under `folder`, by path. */
export function contents(folder) {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
  const files = names
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile());
  return Object.fromEntries(files.map((file) => [file, fs.readFileSync(file, 'utf8')]));
}

/** Everything that clawbrief has on disk for `host`, the workspace included. */
export const onDisk = (host) => JSON.stringify(contents(host.state));

export const KILL = { signal: 'SIGKILL' };
const WITH_FULL_DISK = ['sh', '-c', 'ulimit -f 0 && exec "$@"', 'sh'];

/**
 * Takes `steps` of scenarios/gateway-life.js in another process, on the same state folder. That
 * process then ends by `signal`, or else with `code`. With `fullDisk` it can make files, but put no
 * byte in them.
 */
export async function elsewhere(host, steps, { signal = null, code = 0, routes, fullDisk } = {}) {
  const { config, workspace } = host;
  const life = { config, workspace, routes, steps, signal, code };
  const wrapper = fullDisk ? WITH_FULL_DISK : [];
  const ended = await startScenario('gateway-life', life, { wrapper }).ended;
  // Windows reports no signal for a process that ends itself with one.
  const endedAsTold = isWindows || ended.signal === signal;
  if (!endedAsTold || /Error/.test(ended.stderr)) throw new Error(ended.stderr);
}
