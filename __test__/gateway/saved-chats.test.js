// A chat that the real session-memory hook has saved is recalled for its own party alone.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { write } from '../support/world.js';
import { install, start, told, until } from './rig.js';

const OWNER = 1001;
const GUEST = 2001;
let gw;

before(async () => {
  gw = await start({
    config: {
      commands: { ownerAllowFrom: [`telegram:${OWNER}`], allowFrom: { telegram: ['*'] } },
      session: { dmScope: 'per-channel-peer' },
      hooks: { internal: { entries: { 'session-memory': { enabled: true } } } },
    },
    setup(rig) {
      write(path.join(rig.workspace, 'memory/.clawvault.json'), '{}');
      install(rig);
    },
  });
});
after(() => gw?.stop());

test("a guest's saved chat is recalled for the guest, and not for the owner", async () => {
  await gw.turn(() => gw.dm(GUEST, 'My kayak is in the shed. CANARY-GUEST'));
  await gw.turn(() => gw.dm(GUEST, '/new'));
  const saved = () =>
    fs.readdirSync(path.join(gw.workspace, 'memory')).find((name) => name.endsWith('.md'));
  await until(saved, 'the saved chat');
  const ask = (who) => gw.turn(() => gw.dm(who, 'Where is my kayak?'));
  const recalled = /\.md, [\d-]+\): They: My kayak is in the shed\. CANARY-GUEST/;
  await until(async () => recalled.test(told(await ask(GUEST))), 'the recalled line', 30_000);
  assert.doesNotMatch(JSON.stringify((await ask(OWNER)).body), /CANARY-GUEST/);
});
