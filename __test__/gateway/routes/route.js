// What every route shares: a household, a shell without Rust, and the proof that the model is
// briefed. Each route installs from a copy of the checkout, which is gone before the gateway
// starts.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { task } from '../../support/intents.js';
import { packedFiles } from '../../support/package.js';
import { merge, root, scratch, writeScript } from '../../support/world.js';
import { ODILE, QUIZ, copyCases } from '../cases.js';
import { ENTRY, start } from '../rig.js';

export { BRAM, CASS, ODILE, QUIZ } from '../cases.js';
export const remove = (folder) => fs.rmSync(folder, { recursive: true });

/**
 * Runs a program with the gateway's HOME and PATH. It rejects, with the output, unless the program
 * succeeds.
 */
export const run = (gw, [program, ...args], { cwd = gw.home, env } = {}) =>
  promisify(execFile)(program, args, { cwd, env: { ...gw.env, ...env } });

const CALLS = 'openclaw-calls';

/** Each `openclaw` command that has begun in the gateway's HOME. */
export const openclawCalls = (gw) =>
  fs.readFileSync(path.join(gw.home, CALLS), 'utf8').trim().split('\n');

export const openclaw = (gw, ...args) => run(gw, ['openclaw', ...args]);

/**
 * What a build needs. It shares the checkout's compiled dependencies, because there is no network.
 */
export const rust = (gw) => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(CARGO|RUST)/.test(name))),
  PATH: `${path.join(gw.home, 'bin')}:${process.env.PATH}`,
  CARGO_HOME: process.env.CARGO_HOME ?? path.join(os.homedir(), '.cargo'),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
  CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? path.join(root, 'target'),
  CARGO_NET_OFFLINE: 'true',
});

/** A git repository of the checkout as it is now, committed or not. */
export function repository(t) {
  const folder = scratch(t);
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  const listing = git(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  const files = listing.split('\0');
  for (const file of files.filter((name) => name && fs.existsSync(path.join(root, name))))
    fs.cpSync(path.join(root, file), path.join(folder, file));
  git(folder, 'init', '-q');
  git(folder, 'add', '.');
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  git(folder, ...author, 'commit', '-qm', 'Snapshot');
  return folder;
}

export function tarball(t) {
  const folder = scratch(t);
  const packed = execFileSync(
    'npm',
    ['pack', '--json', '--ignore-scripts', '--pack-destination', folder],
    { cwd: root, stdio: 'pipe' },
  );
  return path.join(folder, JSON.parse(packed)[0].filename);
}

/** Copies a hook's three files by hand, as docs/internals/installer.md says. */
export function dropIn(gw, name) {
  const addons = packedFiles().filter((file) => file.endsWith('.node'));
  const files = {
    'HOOK.md': name === 'clawvault' ? 'hooks/clawvault/HOOK.md' : 'HOOK.md',
    'handler.js': 'handler.js',
  };
  for (const [to, from] of [...Object.entries(files), ...addons.map((addon) => [addon, addon])]) {
    fs.cpSync(path.join(root, from), path.join(gw.stateDir, 'hooks', name, to));
  }
}

/**
 * Starts a gateway, with default routing and Odile as its owner, once `install` has run in its
 * HOME. `options` are those of `start`.
 */
export async function household(t, install, config = {}, options = {}) {
  const gw = await start({
    ...options,
    config: merge(
      { commands: { ownerAllowFrom: [`telegram:${ODILE}`], allowFrom: { telegram: ['*'] } } },
      config,
    ),
    async setup(rig) {
      copyCases(rig);
      const intent = task('boiler', { description: 'CANARY-INTENT' });
      rig.write('intents/pending.json', JSON.stringify([intent]));
      const bin = path.join(rig.home, 'bin');
      const noRust = path.join(rig.home, 'no-rust');
      const npm = execFileSync('sh', ['-c', 'command -v npm'], { encoding: 'utf8' }).trim();
      const noteCall = `echo "$*" >> '${path.join(rig.home, CALLS)}'`;
      writeScript(
        path.join(bin, 'openclaw'),
        noteCall,
        `exec '${process.execPath}' '${ENTRY}' "$@"`,
      );
      writeScript(path.join(bin, 'npm'), `exec '${npm}' "$@"`);
      for (const name of ['cargo', 'rustc']) writeScript(path.join(noRust, name), 'exit 127');
      Object.assign(rig.env, {
        PATH: `${bin}:${noRust}:${rig.env.PATH}`,
        npm_config_prefix: rig.home,
        npm_config_audit: 'false',
        npm_config_update_notifier: 'false',
      });
      await install(rig);
    },
  }).catch((error) => assert.fail(`${error.message}${error.stdout ?? ''}`));
  t.after(() => gw.stop());
  return gw;
}

export async function restart(gw) {
  await gw.shutdown();
  await gw.boot();
}

/** The canaries in the model's request for a direct message, or for one in `room`. */
export const seen = (gw, sender, room = sender) => gw.seen(() => gw.group(room, sender, 'hello'));

let resets = 0;

/**
 * Has Odile say something and start anew. Returns the canaries of her next turn, without what she
 * said on earlier calls.
 */
export async function afterReset(gw) {
  const said = `SAID-${++resets}`;
  await gw.turn(() => gw.dm(ODILE, `Remember CANARY-${said}`));
  await gw.turn(() => gw.dm(ODILE, '/new'));
  return (await seen(gw, ODILE))
    .map((name) => (name === said ? 'RECAP' : name))
    .filter((name) => !name.startsWith('SAID-'));
}

/** The model gets a profile, a recap and an intent, each once, and `others`. */
export const assertBriefed = async (gw, ...others) =>
  assert.deepEqual(
    await afterReset(gw),
    ['INTENT', 'ODILE-PRIVATE', 'RECAP', ...others].toSorted(),
  );

export function rosterCount(gw, id) {
  const file = path.join(gw.workspace, `memory/groups/telegram-${QUIZ}.md`);
  return fs.readFileSync(file, 'utf8').split(String(id)).length - 1;
}
