// Runs the programs in ../scenarios, each in a process of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { root } from './world.js';

export const scenarioFile = (name) => path.join(root, '__test__/scenarios', `${name}.js`);

/** The text of a scenario that must be put somewhere else in order to run. */
export const scenarioText = (name) => fs.readFileSync(scenarioFile(name), 'utf8');

/**
 * Starts a scenario, whose one argument is `data` as JSON. `wrapper` is a command that it runs
 * under. `stdout` and `stderr` grow as it prints, and `ended` resolves to them with its
 * `status` and `signal`.
 */
export function startScenario(name, data, { wrapper = [], timeout } = {}) {
  const command = [...wrapper, process.execPath, scenarioFile(name), JSON.stringify(data)];
  const child = spawn(command[0], command.slice(1), { timeout });
  const running = {
    stdout: '',
    stderr: '',
    ended: once(child, 'close').then(([status, signal]) => {
      const { stdout, stderr } = running;
      return { status, signal, stdout, stderr };
    }),
    /** Resolves as soon as it has printed anything. */
    printed: once(child.stdout, 'data'),
    closeInput() {
      child.stdin.end();
      return running.ended;
    },
    kill() {
      child.kill('SIGKILL');
      return running.ended;
    },
  };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (text) => (running[stream] += text));
  return running;
}

/** Runs a scenario to its end, which must be a success. Resolves to what it printed. */
export async function runScenario(name, data, options) {
  const result = await startScenario(name, data, options).ended;
  if (result.status !== 0)
    throw new Error(`${name} ended with ${result.signal ?? result.status}\n${result.stderr}`);
  return result;
}
