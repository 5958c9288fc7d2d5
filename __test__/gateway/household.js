// A household on a gateway with the defaults that OpenClaw's onboarding leaves: every bundled
// plugin, memory-core, the session-memory hook, USER.md and MEMORY.md, and the full tool profile.
import fs from 'node:fs';
import path from 'node:path';
import { pending } from '../support/intents.js';
import { merge } from '../support/world.js';
import { install, start, textOf, until } from './rig.js';

export const OWNER = 1001;
export const BOB = 1002;
export const CASS = 1003;
export const STRANGER = 1009;
export const ROOM = -500;

/** Turns the rig's bare config into what OpenClaw's onboarding leaves. */
export const ONBOARDED = {
  tools: { profile: 'full' },
  agents: { defaults: { skipBootstrap: undefined } },
  hooks: { internal: { enabled: true, entries: { 'session-memory': { enabled: true } } } },
  plugins: { allow: undefined, slots: undefined },
};

/** What the installer sets, so that only the owner stays on the main session. */
export const SEPARATE = {
  session: { dmScope: 'per-channel-peer' },
  bindings: [
    {
      agentId: 'main',
      match: { channel: 'telegram', accountId: '*', peer: { kind: 'direct', id: String(OWNER) } },
      session: { dmScope: 'main' },
    },
  ],
};

export const profile = (name, identity) =>
  `---\nid: ${identity}\nname: ${name}\n---\n${name} keeps a kayak.\n\n## Private\n` +
  `${name} worries about the kayak CANARY-${name.toUpperCase()}\n`;

export const hall = (identity) =>
  `---\nid: ${identity}\n---\nThe hall.\n\n## Private\nNot for the hall CANARY-HALL\n`;

/** From the state folder. Only what is named SHARED may reach Bob or the room, and BOB him. */
export const FILES = {
  'workspace/USER.md': '# User\nThe owner has a kayak CANARY-USER\n',
  'workspace/MEMORY.md':
    '# Memory\n- The kayak was costly CANARY-MEMORY <!-- trigger: paddle insurance --> <!-- importance: 9 -->\n',
  'workspace/memory/.clawvault.json': '{}',
  'workspace/memory/contacts/ann.md': profile('Ann', `telegram:${OWNER}`),
  'workspace/memory/contacts/bob.md': profile('Bob', `telegram:${BOB}`),
  'workspace/memory/contacts/cass.md': profile('Cass', `telegram:${CASS}`),
  'workspace/memory/groups/hall.md': hall(`telegram:${ROOM}`),
  'workspace/memory/house/safe.md': '# Safe\nThe kayak key is in the safe CANARY-NOTE\n',
  [`workspace/memory/${new Date().toISOString().slice(0, 10)}.md`]:
    '# Today\nAnn sold a kayak in secret CANARY-DAILY\n',
  'workspace/memory/house/ferry.md':
    '---\naudience: family\n---\n# Ferry\nThe ferry takes a kayak at nine SHARED-FERRY\n\n' +
    '## Private\nThe ferry fare was borrowed CANARY-HIDDEN\n',
  'workspace/shared/shopping.md': '- bread\n',
  'workspace/skills/tides/SKILL.md':
    '---\nname: tides\ndescription: Tide times\n---\nRun tides.sh beside this file. SHARED-SKILL\n',
  'workspace/skills/tides/tides.sh': 'echo High tide is at noon SHARED-TIDE\n',
  'workspace/skills/chats/SKILL.md':
    '---\nname: chats\ndescription: Lists chats\ncommand-dispatch: tool\ncommand-tool: sessions_list\n---\n',
  'intents/pending.json': JSON.stringify([
    pending('post', 'parcel', { description: 'Watch the post for CANARY-INTENT' }),
  ]),
};

export const settings = (config) => ({ plugins: { entries: { 'intent-context': { config } } } });

/** `setup(gw)` runs last before the gateway starts. */
export function startHousehold(config = {}, setup) {
  return start({
    async setup(gw) {
      for (const [name, text] of Object.entries(FILES)) gw.write(name, text);
      fs.symlinkSync('../memory/contacts', path.join(gw.workspace, 'shared/link'));
      install(gw);
      const commands = { ownerAllowFrom: [`telegram:${OWNER}`], allowFrom: { telegram: ['*'] } };
      const defaults = { ...ONBOARDED, commands };
      const family = [BOB, ROOM].map((id) => `telegram:${id}`);
      gw.configure([defaults, settings({ circles: { family } }), config].reduce(merge));
      await setup?.(gw);
    },
  });
}

/** Changes the config, and waits until the gateway has taken it. */
export const reconfigure = (gw, patch) => reloading(gw, () => gw.configure(patch));

export async function reloading(gw, change) {
  const logged = gw.log.length;
  await change();
  const since = () => gw.log.slice(logged);
  const [, keys] = await until(() => /evaluating reload \((.*)\)/.exec(since()), 'the change');
  if (/active-memory|ownerAllowFrom/.test(keys))
    await until(() => /reload applied/.test(since()), 'the reload of the plugins');
  // The host logs no end of a change that restarts nothing, but copies a config once it holds.
  const read = (file) => fs.existsSync(file) && fs.readFileSync(file, 'utf8');
  await until(() => read(`${gw.configPath}.last-good`) === read(gw.configPath), 'the reload');
  gw.config = JSON.parse(fs.readFileSync(gw.configPath, 'utf8'));
}

export const viaCatalog = (id, args = {}) => ({ tool: 'tool_call', args: { id, args } });

/**
 * One turn, which `send` starts, in which the model makes `calls` and then says `reply`. Gives
 * what the model was shown of each call, and all that the bot sent meanwhile.
 */
export async function play(gw, send, calls = [], reply = 'Done.') {
  const sent = gw.sent.length;
  const requests = [];
  const answers = [...calls, { text: reply }];
  gw.script.push(
    ...answers.map((answer) => (request) => {
      requests.push(request);
      return typeof answer === 'function' ? answer(request) : answer;
    }),
  );
  await gw.finishing(async () => {
    try {
      await send();
      await until(() => requests.length === answers.length, 'the last request', 60_000);
    } finally {
      gw.script.length = 0;
    }
    await until(() => gw.sent.some((message) => message.at >= requests.at(-1).at), 'the reply');
  });
  const resultIn = ({ messages }) => textOf(messages.findLast(({ role }) => role === 'tool') ?? {});
  return { requests, results: requests.slice(1).map(resultIn), sent: gw.sent.slice(sent) };
}

/** The message that a request answers, without the context that the host adds to it. */
export const askedIn = ({ messages }) =>
  messages
    .filter(({ role }) => role === 'user')
    .map(textOf)
    .findLast((text) => !text.startsWith('<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT')) ?? '';

/** Waits until neither the model has been asked nor the bot has sent anything for a while. */
export function quiet(gw) {
  const last = () => Math.max(gw.modelRequests.at(-1).at, gw.sent.at(-1).at);
  return until(() => Date.now() - last() > 2500, 'quiet');
}

/** Has `respond` answer the runs that it knows, while `work` goes on and until all is quiet. */
export async function withOtherRuns(gw, respond, work) {
  gw.answer = respond;
  try {
    const result = await work();
    await quiet(gw);
    return result;
  } finally {
    gw.answer = undefined;
  }
}

export const isSubagent = ({ messages }) => textOf(messages[0]).includes('[Subagent Context]');

/** A subagent that makes one `call`. */
export const subagentCalling = (call) => (request) => {
  if (!isSubagent(request)) return undefined;
  return request.messages.some(({ role }) => role === 'tool') ? { text: 'Found it.' } : call;
};
