// Each of continuity's events, beside plain Node doing the least that the event needs. Recall has a
// suite of its own.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import fsp from 'node:fs/promises';
import path from 'node:path';
import { FLAT, LINEAR, freshHost, race, random } from './measure.js';

const OWNER = '1000';
const alone = {
  commands: { ownerAllowFrom: [`telegram:${OWNER}`] },
  hooks: { internal: { entries: { 'profile-injector': { enabled: false } } } },
};
const config = {
  ...alone,
  plugins: { entries: { 'intent-context': { hooks: { allowConversationAccess: true } } } },
};
const TEXT =
  'Please move the dentist to Tuesday morning, and tell the café that we shall be late. ' +
  '会議は午前中です。';
const RUNS = 2000;
const FLUSHED_RUNS = 100;

/** Gives each of `count` people, from telegram:1000, a conversation on the shared session. */
export async function writeConversations(host, count) {
  for (let n = 0; n < count; n++) await host.prompt({ from: `${1000 + n}`, text: TEXT });
  await host.turn({ from: OWNER, text: TEXT });
}

/** With `maxContextResults: 0`, a turn does all but search. */
function withVault(base, options) {
  const entries = { ...base.hooks.internal.entries, clawvault: { maxContextResults: 0 } };
  const host = freshHost({ ...base, hooks: { internal: { entries } } }, options);
  fs.mkdirSync(path.join(host.workspace, 'memory'), { recursive: true });
  fs.writeFileSync(path.join(host.workspace, 'memory/.clawvault.json'), '{}');
  return host;
}

export default async function continuity({ contacts }) {
  let host = await withVault(config).start();
  await writeConversations(host, contacts);
  const small = path.join(host.state, 'floor.json');
  const read = () => fsp.readFile(small, 'utf8');
  const write = () => fsp.writeFile(small, TEXT.repeat(6), { flush: true });
  await write();
  const someone = () => `${1000 + random(Math.min(contacts, 200))}`;
  const ended = {
    success: true,
    messages: [
      { role: 'user', content: TEXT },
      { role: 'assistant', content: TEXT },
    ],
  };
  const owner = { from: OWNER, text: TEXT };
  const told = (pattern) => (text) => assert.match(text, pattern);
  const warm = { runs: RUNS, floor: read, growth: FLAT };
  const flushed = { runs: FLUSHED_RUNS, floor: write };
  const main = (name) => () =>
    host.hook(name, 'agent:main:main', { cfg: host.config, workspaceDir: host.workspace });
  const afterTurn = (name, ours) =>
    race({ name: `\`${name}\` (flushed)`, ...flushed, before: () => host.turn(owner), ours });
  const typed = (name, event) => () => host.emit(name, event, host.context(owner));
  const rows = [
    await race({
      name: '`before_prompt_build`, without a search',
      ...warm,
      ours: () => host.prompt({ from: someone(), text: TEXT }),
      check: told(/^$/),
    }),
    await race({
      name: '`agent:bootstrap`, beside the plugin',
      ...warm,
      ours: () => host.bootstrap(owner),
    }),
    await race({
      name: '`message:received`, beside the plugin',
      ...warm,
      ours: () => host.received(owner),
    }),
    await race({
      name: '`message:sent`, beside the plugin',
      ...warm,
      ours: () => host.sent(owner),
    }),
    await race({
      name: '`agent_end` (flushed)',
      ...flushed,
      before: (run) => host.prompt({ ...owner, runId: `${run}` }),
      ours: (run) => host.emit('agent_end', ended, host.context({ ...owner, runId: `${run}` })),
    }),
    await race({
      name: '`before_prompt_build`, with a recap',
      runs: FLUSHED_RUNS,
      floor: read,
      before: () => host.reset(owner),
      ours: () => host.prompt(owner),
      check: told(/section="recap"/),
    }),
    await race({
      name: '`command:new` and `before_reset` (flushed)',
      ...flushed,
      before: () => host.turn(owner),
      ours: () => host.reset(owner),
    }),
  ];
  for (const name of ['command:reset', 'session:auto-reset', 'session:compact:after'])
    rows.push(await afterTurn(name, main(name)));

  host = await withVault(config, { routes: ['plugin'] }).start();
  await writeConversations(host, contacts);
  for (const [name, event] of [
    ['session_end', { reason: 'daily' }],
    ['after_compaction', {}],
  ])
    rows.push(await afterTurn(name, typed(name, event)));
  const start = typed('gateway_start', {});
  const stop = typed('gateway_stop', {});
  rows.push(
    await race({
      name: 'A start, which looks over a conversation for each contact',
      growth: LINEAR,
      runs: 10,
      before: stop,
      ours: start,
    }),
    await race({ name: 'A stop', runs: 10, before: start, ours: stop }),
  );

  host = await withVault(alone, { routes: ['hooks'] }).start();
  const own = { ...owner, key: `agent:main:telegram:direct:${OWNER}` };
  await host.turn(own);
  rows.push(
    await race({
      name: '`agent:bootstrap`, hooks alone',
      ...warm,
      ours: () => host.bootstrap(own),
    }),
    await race({
      name: '`message:received`, hooks alone (flushed)',
      ...flushed,
      ours: () => host.received(own),
    }),
    await race({
      name: '`message:sent`, hooks alone (flushed)',
      ...flushed,
      before: () => host.received(own),
      ours: () => host.sent(own),
    }),
    await race({
      name: '`session:start`',
      runs: FLUSHED_RUNS,
      floor: read,
      ours: () => host.hook('session:start', own.key, { cfg: host.config, initialPrompt: TEXT }),
    }),
  );
  return rows;
}
