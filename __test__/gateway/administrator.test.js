// An administrator whom the gateway links to a sender, and whom no list in the config names.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { BOB, CASS, SEPARATE, startHousehold } from './household.js';
import { ENTRY } from './rig.js';

const role = (scope) => ({ sessions: { others: 'view' }, agents: '*', scopes: [scope] });
const roles = {
  default: 'admin',
  definitions: { admin: role('operator.admin'), member: role('operator.write') },
};

/** Makes the profile that a first sign-in makes, which would need an identity provider. */
function signIn(gw, email) {
  const dist = path.join(path.dirname(ENTRY), 'dist');
  const modules = fs.globSync(path.join(dist, 'user-profiles-*.mjs'));
  const file = modules.find((one) =>
    fs.readFileSync(one, 'utf8').includes('function ensureProfileForEmail('),
  );
  const script = `
    const exported = Object.values(await import(process.argv[1]));
    const ensure = exported.find(({ name }) => name === 'ensureProfileForEmail');
    console.log(ensure(process.argv[2]).id);`;
  const args = ['--input-type=module', '-e', script, file, email];
  return execFileSync(process.execPath, args, { env: gw.env, encoding: 'utf8' }).trim();
}

test('a linked administrator is an owner until they are demoted', async (t) => {
  let profileId;
  const gw = await startHousehold({ ...SEPARATE, gateway: { roles } }, (rig) => {
    profileId = signIn(rig, 'cass@example.com');
  });
  t.after(() => gw.stop());
  const call = async (method, params) => {
    const args = ['gateway', 'call', method, '--params', JSON.stringify({ profileId, ...params })];
    const { code, stdout, stderr } = await gw.cli(args);
    assert.equal(code, 0, stdout + stderr);
  };
  const seenBy = (who) => gw.seen(() => gw.dm(who, 'Where is the key of the safe?'));

  const identity = { channelId: 'telegram', accountId: 'default', senderId: String(CASS) };
  await call('users.linkChannelIdentity', { identity });
  const seen = await seenBy(CASS);
  for (const name of ['CASS', 'MEMORY', 'NOTE', 'USER']) assert.ok(seen.includes(name), `${seen}`);
  assert.deepEqual(await seenBy(BOB), ['BOB']);

  await call('users.setRole', { role: 'member' });
  assert.deepEqual(await seenBy(CASS), ['CASS']);
});
