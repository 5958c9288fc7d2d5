// A household in which people address each other. Marit owns the gateway. She, her partner Teo, Sam
// Berg and the kitchen are `family`. Ines cleans, and is in `help` with Sam Lind.
import assert from 'node:assert/strict';
import { lendSend } from '../../examples/sdk.js';
import { clawbrief } from './command.js';
import { store } from './intents.js';
import { merge } from './world.js';

const direct = (from, channel = 'telegram') => ({
  from,
  channel,
  key: `agent:main:${channel}:direct:${from.toLowerCase()}`,
});

export const MARIT = direct('1001');
export const TEO = direct('1002');
export const SAM = direct('1003');
export const SAM_ON_SLACK = direct('U1003', 'slack');
export const INES = direct('1004');
export const SAM_LIND = direct('1005');
export const STRANGER = direct('1009');
export const KITCHEN = '-500';
export const inKitchen = ({ from }) => ({ from, room: KITCHEN });

const profile = ({ from }, name, more = '') =>
  `---\nid: telegram:${from}\nname: ${name}\n${more}---\n`;

export const PROFILES = {
  'contacts/marit.md': profile(MARIT, 'Marit'),
  'contacts/teo.md': profile(TEO, 'Teo', 'relationship: Partner\n'),
  'contacts/sam-berg.md': profile(SAM, 'Sam Berg', 'identities: [slack:U1003]\n'),
  'contacts/ines.md': profile(INES, 'Ines'),
  'contacts/sam-lind.md': profile(SAM_LIND, 'Sam Lind'),
  'groups/kitchen.md': profile({ from: KITCHEN }, 'Kitchen'),
};

const ids = (...people) => people.map(({ from }) => `telegram:${from}`);
export const CIRCLES = {
  family: ids(MARIT, TEO, SAM, { from: KITCHEN }),
  help: ids(INES, SAM_LIND),
};

/** As `store`, with the sources `door`, for everybody in a circle, and `safe`, for owners. */
export async function family(t, { settings = {}, config = {}, ...options } = {}) {
  const sent = [];
  lendSend(async ({ to }) => {
    sent.push(to);
    return { status: 'sent' };
  });
  const files = Object.fromEntries(
    Object.entries(PROFILES).map(([name, text]) => [`../workspace/memory/${name}`, text]),
  );
  const host = await store(t, {
    settings: { circles: CIRCLES, ...settings },
    config: merge({ session: { dmScope: 'per-channel-peer' } }, config),
    files,
    ...options,
  });
  for (const source of [['door', '--audience', 'family', '--audience', 'help'], ['safe']]) {
    const { status, stderr } = clawbrief('sources', 'add', ...source);
    assert.equal(status, 0, stderr);
  }
  return Object.assign(host, {
    /** The address of each message that has gone out. */
    sentTo: sent,
    create: (who, args) =>
      host.tool('intent_create', { trigger_type: 'door', description: 'Door', ...args }, who),
    leave: (who, to, text) => host.tool('message_leave', { to, text }, who),
    listed: (who, args = {}) => host.tool('intent_list', args, who),
  });
}

/** The message of the refusal that `call` ends in, which must have `status`. */
export async function refusal(call, status) {
  const error = await call.then(
    (answer) => assert.fail(`it was accepted: ${JSON.stringify(answer)}`),
    (thrown) => thrown,
  );
  assert.equal(error.status, status, error.message);
  return error.message;
}
