// A world with a vault and an owner, and gateways in other processes that can be killed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { merge, world } from './world.js';

export const [OWNER, SECOND_OWNER, GUEST, ROOM] = ['1001', '1002', '2001', '-500'];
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

/**
 * Runs `script` in another process, which has a stand-in `host` in the same state folder that is
 * not yet started. It then ends by `signal`, or else with `code`. With `fullDisk` it can make
 * files, but put no byte in them.
 */
export async function elsewhere(
  { config, workspace },
  script,
  { signal, code = 0, routes, fullDisk } = {},
) {
  const source = `
    import { StandIn } from ${JSON.stringify(new URL('../../examples/host.js', import.meta.url))};
    const host = new StandIn(${JSON.stringify({ config, workspace, routes })});
    ${script};
    ${signal ? `process.kill(process.pid, '${signal}')` : `process.exit(${code})`};`;
  const [program, ...args] = [
    ...(fullDisk ? ['sh', '-c', 'ulimit -f 0 && exec "$@"', 'sh'] : []),
    process.execPath,
  ];
  const child = spawn(program, [...args, '--input-type=module', '-e', source], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const [errors, ended] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
  // Windows reports no signal for a process that ends itself with one.
  if (
    (process.platform !== 'win32' && ended[1] !== (signal ?? null)) ||
    /Error/.test(errors.join(''))
  )
    throw new Error(errors.join(''));
}
