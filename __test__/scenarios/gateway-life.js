// A stand-in gateway that takes `steps`, and then ends by `signal` or with `code`. A step is a name
// in STEPS, alone or in a list with its arguments.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { StandIn } from '../../examples/host.js';
import { until } from '../support/wait.js';

const { config, workspace, routes, steps, signal, code } = JSON.parse(process.argv[2]);
const host = new StandIn({ config, workspace, routes });
const recaps = path.join(process.env.OPENCLAW_STATE_DIR, 'clawbrief/continuity/recaps');

function isSaved(text) {
  const names = fs.existsSync(recaps) ? fs.readdirSync(recaps) : [];
  return names
    .filter((name) => name.endsWith('.json'))
    .some((name) => fs.readFileSync(path.join(recaps, name), 'utf8').includes(text));
}

const STEPS = {
  start: () => host.start(),
  stop: () => host.stop(),
  turn: (who) => host.turn(who),
  received: (who) => host.received(who),
  reset: (who) => host.reset(who),
  /** As the host's command line does, which is no gateway. */
  startServices: () => Promise.all(host.services.map((service) => service.start())),
  stopPlugin: (reason) => host.emit('gateway_stop', { reason }, {}),
  shell: (command) => execSync(command, { stdio: 'pipe' }),
  chmod: (file, mode) => fs.chmodSync(file, mode),

  /** A request that is still running. A model's answer takes longer than a write does. */
  async ask(who) {
    await host.prompt(who);
    await until(() => isSaved(who.text), 'the request to be saved');
  },

  async assertPrompt(who, pattern) {
    assert.match(await host.prompt(who), new RegExp(pattern));
  },

  async assertTurn(who, pattern) {
    const { told } = await host.turn(who);
    assert.match(told, new RegExp(pattern));
  },

  /** Opens the activity `log`, and writes `line` there once pruning has replaced that file. */
  async appendToPrunedLog(log, line) {
    const replaced = fs.openSync(log, 'a');
    await host.services.at(-1).start({});
    // It spins, because a pause could miss the moment before late lines are carried over.
    while (fs.readFileSync(log, 'utf8').includes('"old"'));
    fs.writeSync(replaced, line);
  },
};

for (const step of steps) {
  const [name, ...args] = [step].flat();
  await STEPS[name](...args);
}
if (signal) process.kill(process.pid, signal);
else process.exit(code);
