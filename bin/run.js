// Runs the command line, for `clawbrief` and for `openclaw brief`.
// This folder is CommonJS, because starting Node's ES module loader takes about as long as most
// commands do.
const fs = require('node:fs');
const path = require('node:path');

const root = path.dirname(__dirname);

/** @returns {Promise<{ addon: import('../handler.js').Addon, name: string }>} */
async function load() {
  try {
    const start = `clawbrief.${process.platform}-${process.arch}`;
    const name =
      fs.readdirSync(root).find((file) => file.startsWith(start) && file.endsWith('.node')) ??
      start;
    return { addon: require(path.join(root, name)), name };
  } catch {
    // The hook's loader tries each C library, and says how to build what is missing.
    const { loadAddon, shared } = await import('../handler.js');
    return { addon: loadAddon(), name: shared.addonName ?? '' };
  }
}

/**
 * @param {'stdout' | 'stderr'} name
 * @param {string} text
 * @returns {Promise<Error | undefined>} why it could not be written. A reader that has gone away is no fault.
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
 * @param {{ standalone?: boolean }} [options] without the host, `OPENCLAW_PROFILE` stands for its `--profile`
 */
exports.run = async (args, { standalone } = {}) => {
  let output;
  try {
    const { addon, name } = await load();
    const state = standalone && addon.profileState();
    if (state) process.env.OPENCLAW_STATE_DIR = state;
    const variables = addon.envFile();
    if (variables) process.loadEnvFile?.(variables);
    output = addon.runCommand(args, { addon: name, package: root, node: process.execPath });
  } catch (error) {
    output = {
      stdout: '',
      stderr: `error: ${error instanceof Error ? error.message : error}\n`,
      code: 1,
    };
  }
  const fault = await write('stdout', output.stdout);
  await write(
    'stderr',
    fault ? `error: cannot write the result: ${fault.message}\n` : output.stderr,
  );
  process.exitCode = fault ? 1 : output.code;
};
