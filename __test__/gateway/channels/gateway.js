// The household on a gateway whose only channel is a driver's.
import fs from 'node:fs';
import path from 'node:path';
import { task } from '../../support/intents.js';
import { ENTRY } from '../rig.js';
import { hall, profile, settings, startHousehold } from '../household.js';

export const HALL = 'memory/groups/hall.md';

/** Types and source maps are most of a package's files, and copying them takes seconds. */
const isNeeded = (file) => !/\.(d\.[cm]?ts|map)$/.test(file);

/** Lays a package out as `openclaw plugins install` does, which would need a registry. */
function installPlugin(gw, name) {
  const source = path.join(import.meta.dirname, 'node_modules', name);
  const folder = path.join(gw.stateDir, 'npm/node_modules', name);
  const { version } = JSON.parse(fs.readFileSync(path.join(source, 'package.json'), 'utf8'));
  fs.cpSync(source, folder, { recursive: true, verbatimSymlinks: true, filter: isNeeded });
  fs.symlinkSync(fs.realpathSync(path.dirname(ENTRY)), path.join(folder, 'node_modules/openclaw'));
  gw.write('npm/package.json', JSON.stringify({ dependencies: { [name]: version } }));
  gw.configure({ plugins: { entries: { [path.basename(name)]: { enabled: true } } } });
}

/** Moves the household's people and room to the driver's channel, routed as the installer would. */
function moveHousehold(gw, { channel, owner, bob, room }) {
  const identity = ({ id }) => `${channel}:${id}`;
  const quoted = (who) => JSON.stringify(identity(who));
  gw.write('workspace/memory/contacts/ann.md', profile('Ann', quoted(owner)));
  gw.write('workspace/memory/contacts/bob.md', profile('Bob', quoted(bob)));
  gw.write(`workspace/${HALL}`, hall(quoted(room)));
  gw.write('intents/pending.json', JSON.stringify([task('oil', { description: 'CANARY-INTENT' })]));
  if (channel !== 'telegram') gw.configure({ channels: { telegram: undefined } });
  gw.configure(settings({ circles: { family: [bob, room].map(identity) } }));
  const match = { channel, accountId: '*', peer: { kind: 'direct', id: String(owner.id) } };
  gw.configure({
    commands: { ownerAllowFrom: [identity(owner)], allowFrom: { [channel]: ['*'] } },
    session: { dmScope: 'per-channel-peer' },
    bindings: [{ agentId: 'main', match, session: { dmScope: 'main' } }],
  });
}

/** Starts a gateway on the service that `connect` plays, until test `t` ends. */
export async function startOn(t, connect) {
  let driver;
  const gw = await startHousehold({}, async (rig) => {
    // Hooks run in the order of adding, so the gateway stops before its service does.
    t.after(() => rig.stop());
    driver = await connect(rig, t);
    if (driver.plugin) installPlugin(rig, driver.plugin);
    moveHousehold(rig, driver);
    rig.configure(driver.config);
    rig.isConnected = driver.isConnected;
  });
  return { gw, driver };
}
