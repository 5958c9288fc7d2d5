// A HOME as clawbrief 0.1.0 left it, ten minutes later. cases/release-0.1.0/make.js made it.
import fs from 'node:fs';
import path from 'node:path';
import { StandIn } from '../../examples/host.js';
import { lendSend } from '../../examples/sdk.js';
import { home } from './installer.js';
import { cases, write } from './world.js';

export const MARIT = { from: '1001' };
export const TEO = { from: '1002' };
export const KITCHEN = { from: '1002', room: '-100200' };

export const saved = JSON.parse(
  fs.readFileSync(path.join(cases, 'release-0.1.0/home.json'), 'utf8'),
);

/** As `home`. It sets this process's clock and HOME, so the test must run under `FALSE_CLOCK`. */
export function oldHome(t) {
  const hosts = [];
  t.after(() => Promise.all(hosts.map((host) => host.stop())));
  const my = home(t);
  for (const [name, { mode, mtime, text }] of Object.entries(saved.files)) {
    write(my.at(name), text.replaceAll('<home>', my.at('.')));
    fs.chmodSync(my.at(name), mode);
    fs.utimesSync(my.at(name), new Date(mtime), new Date(mtime));
  }
  process.env.FAKETIME = '+0';
  const seconds = Math.round((Date.parse(saved.madeAt) - Date.now()) / 1000) + 600;
  process.env.FAKETIME = seconds < 0 ? `${seconds}` : `+${seconds}`;
  for (const name of Object.keys(process.env))
    if (/^(OPENCLAW|CLAWVAULT)_/.test(name)) delete process.env[name];
  process.env.HOME = my.at('.');

  /** Each notification, as its target and its text. */
  const sent = [];
  lendSend(async ({ to, payloads }) => {
    sent.push([to, payloads[0].text]);
    return { status: 'sent' };
  });
  const { LD_PRELOAD, FAKETIME, NO_FAKE_STAT, FAKETIME_DONT_FAKE_MONOTONIC } = process.env;
  const clock = { LD_PRELOAD, FAKETIME, NO_FAKE_STAT, FAKETIME_DONT_FAKE_MONOTONIC };
  const { run } = my;
  return Object.assign(my, {
    sent,
    run: (args, env) => run(args, { ...clock, ...env }),
    /** Starts a stand-in gateway with the config as it is now. */
    start() {
      hosts.push(new StandIn({ config: my.config(), workspace: my.at('.openclaw/workspace') }));
      return hosts.at(-1).start();
    },
  });
}
