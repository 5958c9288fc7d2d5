// Runs the command line, for `clawbrief` and for `openclaw brief`.
import { fileURLToPath } from 'node:url';
import { loadAddon, messageOf, shared } from '../handler.js';

/**
 * @param {'stdout' | 'stderr'} name
 * @param {string} text
 * @returns {Promise<Error | undefined>} why it could not be written. A reader that has gone away is no fault.
 */
function write(name, text) {
  return new Promise((resolve) => {
    if (!text) return resolve(undefined);
    process[name].on('error', () => {});
    process[name].write(text, (error) => resolve(/** @type {any} */ (error)?.code === 'EPIPE' ? undefined : (error ?? undefined)));
  });
}

/** @param {string[]} args */
export async function run(args) {
  let output;
  try {
    const addon = loadAddon();
    const variables = addon.envFile();
    if (variables) process.loadEnvFile?.(variables);
    const folder = fileURLToPath(new URL('..', import.meta.url));
    output = addon.runCommand(args, { addon: shared.addonName ?? '', package: folder, node: process.execPath });
  } catch (error) {
    output = { stdout: '', stderr: `error: ${messageOf(error)}\n`, code: 1 };
  }
  const fault = await write('stdout', output.stdout);
  await write('stderr', fault ? `error: cannot write the result: ${fault.message}\n` : output.stderr);
  process.exitCode = fault ? 1 : output.code;
}
