// Carries the page's operations to Rust, and has the host make the changes to its config.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf, shared } from '../handler.js';
import { wakeSender } from './sender.js';

const root = path.resolve(fileURLToPath(new URL('..', import.meta.url)));

/** Each of these changes a list in the config, and so must see what the last one wrote. */
const CHANGING_CONFIG = ['add', 'setCircles', 'grant'];
const queue = /** @type {{ lastConfigChange?: Promise<string> }} */ (shared);

/** @param {string} error */
const failed = (error) => JSON.stringify({ ok: false, error, isBadInput: false });

/**
 * @param {import('./host.js').Host} host
 * @param {string} name
 * @param {string} args
 */
async function run(host, name, args) {
  const operated = await host.attempt(async (engine) => {
    await engine.readConfigFile();
    const program = { addon: shared.addonFile ?? '', package: root, node: process.execPath };
    return engine.operate(name, args, program);
  });
  if (!operated) return failed("That did not work. The gateway's log says why.");
  if (name === 'retryIntent') await wakeSender(host);
  try {
    if (operated.changes.length > 0) await host.changeConfig(...operated.changes);
    return operated.outcome;
  } catch (error) {
    return failed(`OpenClaw did not save the setting: ${messageOf(error)}`);
  }
}

/**
 * Runs one operation of `page/api.d.ts`. Whoever calls it must know that an administrator asks.
 * @param {import('./host.js').Host} host
 * @param {string} name
 * @param {string} args as JSON
 * @returns {Promise<string>} an `Outcome` as JSON. It never rejects.
 */
export function operate(host, name, args) {
  if (!CHANGING_CONFIG.includes(name)) return run(host, name, args);
  const earlier = Promise.resolve(queue.lastConfigChange);
  return (queue.lastConfigChange = earlier.then(() => run(host, name, args)));
}
