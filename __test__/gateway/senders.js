// What the tests of sources share: a source on a real gateway, and a real program that posts to it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { root } from '../support/world.js';
import { until } from './rig.js';

/** Runs `clawbrief sources` on the state of `gw`, and gives its report. */
export async function sources(gw, ...args) {
  const script = path.join(root, 'bin/clawbrief.js');
  const child = spawn(process.execPath, [script, 'sources', ...args, '--json'], { env: gw.env });
  const [stdout, stderr] = await Promise.all([child.stdout.toArray(), child.stderr.toArray()]);
  assert.notEqual(stdout.length, 0, stderr.join(''));
  return JSON.parse(stdout.join(''));
}

/** Has the operator wait for an event from `source`, and be sent `message`. */
export async function waitFor(gw, source, conditions, message) {
  const { status, body } = await gw.invoke('intent_create', {
    trigger_type: source.name,
    description: 'From a real sender',
    trigger_data: conditions,
    action_message_template: message,
  });
  assert.equal(status, 200, JSON.stringify(body));
}

/** Runs `program` in the HOME of `gw` until test `t` ends. Gives a way to wait while it lives. */
export function runSender(t, gw, program, args) {
  const child = spawn(program, args, { env: gw.env, cwd: gw.home });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  const closed = once(child, 'close');
  t.after(() => child.kill('SIGKILL') && closed);
  return (check, what) =>
    until(
      () => (child.exitCode === null ? check() : assert.fail(`${program} has ended:\n${output}`)),
      () => `${what}; ${program} said:\n${output}`,
    );
}
