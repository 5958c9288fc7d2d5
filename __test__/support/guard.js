// A household for the guard's tests: Ann owns the gateway, and Bob and the hall are her family.
import { merge, pluginSettings, world } from './world.js';

const direct = (from) => ({ from, key: `agent:main:telegram:direct:${from}` });
export const ANN = direct('1001');
export const BOB = direct('1002');
export const STRANGER = direct('1009');
/** To lay over a person. */
export const HALL = { room: '-500', key: undefined };

const FILES = {
  'USER.md': 'The owner has a kayak CANARY-USER\n',
  'MEMORY.md': '- The kayak was costly CANARY-MEMORY\n',
  'memory/.clawvault.json': '{}',
  'memory/contacts/ann.md':
    '---\nid: telegram:1001\n---\n## Private\nAnn fears the kayak CANARY-ANN\n',
  'memory/contacts/bob.md':
    '---\nid: telegram:1002\nidentities: [sms:+12025550102]\n---\n' +
    '## Private\nBob fears the kayak CANARY-BOB\n',
  'memory/groups/hall.md':
    '---\nid: telegram:-500\n---\nThe hall.\n## Private\nNot for it CANARY-HALL\n',
  'memory/safe.md': '# Safe\nThe kayak key is in the safe CANARY-NOTE\n',
  'memory/ferry.md':
    '---\naudience: family\n---\nThe ferry leaves at nine CANARY-FERRY\n\n' +
    '## Private\nThe ferry fare was borrowed CANARY-HIDDEN\n',
  'shared/list.md': '- bread\n- milk\n',
  'skills/tides/SKILL.md': 'Tide times.\n',
};

export const settings = pluginSettings;

export function guarded(t, { config = {}, files, ...options } = {}) {
  const base = {
    commands: { ownerAllowFrom: ['telegram:1001'] },
    session: { dmScope: 'per-channel-peer' },
    ...settings({ circles: { family: ['telegram:1002', 'telegram:-500'] } }),
  };
  return world(t, { config: merge(base, config), files: { ...FILES, ...files }, ...options });
}

/** `allowed`, `refused` or `asked`. */
export async function ruling(host, run, tool, args = {}) {
  const answer = await host.beforeTool(run, tool, args);
  if (answer?.requireApproval) return 'asked';
  return answer?.block ? 'refused' : 'allowed';
}
