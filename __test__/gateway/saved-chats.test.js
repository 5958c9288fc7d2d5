// A chat that the real session-memory hook has saved is recalled for its own party alone,
// from a `memory` that is no vault. A listed folder reaches those whom it is shared with.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { pluginSettings, write, writeScript } from '../support/world.js';
import { ENTRY, install, start, told, until } from './rig.js';

const OWNER = 1001;
const GUEST = 2001;
const STRANGER = 2002;
let gw;

before(async () => {
  gw = await start({
    config: {
      commands: { ownerAllowFrom: [`telegram:${OWNER}`], allowFrom: { telegram: ['*'] } },
      ...pluginSettings({ circles: { family: [`telegram:${GUEST}`] } }),
      session: { dmScope: 'per-channel-peer' },
      hooks: { internal: { entries: { 'session-memory': { enabled: true } } } },
    },
    setup(rig) {
      write(
        path.join(rig.workspace, 'memory/house/boiler.md'),
        'The boiler is serviced in October. CANARY-BOILER',
      );
      rig.write('Home/ferry.md', 'The ferry leaves at nine. CANARY-FERRY');
      install(rig);
      // `notes` has the host's own command change the config.
      const bin = path.join(rig.stateDir, 'bin');
      writeScript(path.join(bin, 'openclaw'), `exec node '${ENTRY}' "$@"`);
      rig.env.PATH = `${bin}:${rig.env.PATH}`;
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

test("the model is given a note from a plain memory folder, in the owner's turn alone", async () => {
  const ask = (who) => gw.turn(() => gw.dm(who, 'When is the boiler serviced?'));
  assert.match(told(await ask(OWNER)), /\(memory\/house\/boiler\.md, [\d-]+\): .*CANARY-BOILER/);
  assert.doesNotMatch(JSON.stringify((await ask(GUEST)).body), /CANARY-BOILER/);
});

test('a folder that is shared with a circle reaches its member and no stranger, until it is removed', async () => {
  const folder = path.join(gw.stateDir, 'Home');
  const notes = (...args) =>
    gw.reloading(async () => {
      const { code, stderr } = await gw.cli(['brief', 'notes', ...args]);
      assert.equal(code, 0, stderr);
    });
  const ask = (who) => gw.turn(() => gw.dm(who, 'When does the ferry leave?'));
  await notes('add', folder, '--audience', 'family');
  await until(async () => /CANARY-FERRY/.test(told(await ask(GUEST))), 'the shared note', 30_000);
  assert.doesNotMatch(JSON.stringify((await ask(STRANGER)).body), /CANARY-FERRY/);
  await notes('remove', folder);
  await gw.turn(() => gw.dm(GUEST, '/new'));
  assert.doesNotMatch(JSON.stringify((await ask(GUEST)).body), /CANARY-FERRY/);
});
