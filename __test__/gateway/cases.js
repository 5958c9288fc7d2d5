// A gateway on the workspace in ../cases, which Odile owns, with one session for all direct chats.
import fs from 'node:fs';
import path from 'node:path';
import { cases, profiles } from '../support/world.js';
import { install, start } from './rig.js';

export const ODILE = 700000001;
export const BRAM = 700000006;
export const CASS = 700000007;
export const QUIZ = -1007000000013;

export const copyCases = (gw) =>
  fs.cpSync(path.join(cases, 'workspace'), gw.workspace, { recursive: true });

/** `setup(gw)` runs once clawbrief is installed, and before the gateway starts. */
export const startOnCases = (setup) =>
  start({
    config: {
      session: { dmScope: 'main' },
      commands: { ownerAllowFrom: [`telegram:${ODILE}`] },
      ...profiles({ groupInclusion: { enabled: true } }),
    },
    setup(gw) {
      copyCases(gw);
      install(gw);
      setup(gw);
    },
  });
