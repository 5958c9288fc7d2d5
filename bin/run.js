// Runs the command line, for `clawbrief` and for `openclaw brief`.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadAddon, messageOf, shared } from '../handler.js';

const root = path.resolve(fileURLToPath(new URL('..', import.meta.url)));

/**
 * @param {'stdout' | 'stderr'} name
 * @param {string} text
 * @returns {Promise<Error | undefined>} why it could not be written. A reader that has gone away
 *   is no fault.
 */
function write(name, text) {
  return new Promise((resolve) => {
    if (!text) return resolve(undefined);
    process[name].on('error', () => {});
    process[name].write(text, (error) =>
      resolve(/** @type {any} */ (error)?.code === 'EPIPE' ? undefined : (error ?? undefined)),
    );
  });
}

/**
 * @param {string[]} args
 * @param {boolean} standalone
 * @returns {import('../index.d.ts').CommandOutput}
 */
function runCommand(args, standalone) {
  try {
    const addon = loadAddon();
    const state = standalone && addon.profileState();
    if (state) process.env.OPENCLAW_STATE_DIR = state;
    const variables = addon.envFile();
    if (variables) process.loadEnvFile?.(variables);
    const program = { addon: shared.addonFile ?? '', package: root, node: process.execPath };
    return addon.runCommand(args, program);
  } catch (error) {
    return { stdout: '', stderr: `error: ${messageOf(error)}\n`, code: 1 };
  }
}

/**
 * @param {string[]} args
 * @param {{ standalone?: boolean }} [options] without the host, `OPENCLAW_PROFILE` stands for its
 *   `--profile`
 */
export async function run(args, { standalone = false } = {}) {
  const output = runCommand(args, standalone);
  const fault = await write('stdout', output.stdout);
  await write(
    'stderr',
    fault ? `error: cannot write the result: ${fault.message}\n` : output.stderr,
  );
  process.exitCode = fault ? 1 : output.code;
}
