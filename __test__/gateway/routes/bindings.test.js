// The installer's bindings, put to the host's own router on random configs. No gateway runs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { resolveAgentRoute, resolveDefaultAgentBoundAccountId } from 'openclaw/plugin-sdk/routing';
import { TARGET, home } from '../../support/installer.js';
import { seeded } from '../../support/random.js';
import { write } from '../../support/world.js';

const PEOPLE = { telegram: ['1', '2'], slack: ['U1', 'U2'] };
const AGENTS = ['main', 'pax', 'scout'];

function household(pick) {
  const channel = () => {
    const names = pick([[], ['work'], ['default', 'work'], ['home', 'work']]);
    const accounts = Object.fromEntries(names.map((name) => [name, {}]));
    return { accounts, defaultAccount: pick([undefined, names.at(-1)]) };
  };
  const channels = { telegram: channel(), slack: channel() };
  const binding = () => {
    const name = pick(Object.keys(PEOPLE));
    const direct = [...PEOPLE[name], '*'].map((id) => ({ kind: 'direct', id }));
    return {
      agentId: pick(AGENTS),
      match: {
        channel: name,
        accountId: pick([undefined, '*', ...Object.keys(channels[name].accounts)]),
        peer: pick([undefined, undefined, undefined, ...direct, { kind: 'group', id: '*' }]),
        teamId: name === 'slack' ? pick([undefined, undefined, 'T1']) : undefined,
      },
      session: pick([undefined, undefined, undefined, { dmScope: 'per-account-channel-peer' }]),
    };
  };
  const entries = { main: {}, pax: {}, scout: {} };
  return {
    commands: { ownerAllowFrom: ['telegram:1', 'slack:U1'] },
    plugins: { slots: { memory: 'none' } },
    agents: pick([
      { entries: { ...entries, pax: { default: true } } },
      { entries, ownership: 'explicit' },
      { entries, ownership: 'explicit', defaults: { systemAgent: { agentId: 'scout' } } },
    ]),
    channels,
    bindings: Array.from({ length: pick([1, 2, 4, 6]) }, binding),
  };
}

const accountsOf = (cfg, channel) => {
  const names = Object.keys(cfg.channels[channel].accounts);
  return names.length > 0 ? names : ['default'];
};

/** As Telegram's plugin chooses it. */
const telegramDefault = (cfg) =>
  (cfg.agents.ownership ? null : resolveDefaultAgentBoundAccountId(cfg, 'telegram')) ??
  cfg.channels.telegram.defaultAccount ??
  accountsOf(cfg, 'telegram')[0];

/** The agent and the session of `id`'s direct chat, for each account and team. */
const routes = (cfg, channel, id) =>
  accountsOf(cfg, channel).flatMap((accountId) =>
    ['T1', 'T2'].map((teamId) => {
      let route;
      try {
        route = resolveAgentRoute({
          cfg,
          channel,
          accountId,
          teamId,
          peer: { kind: 'direct', id },
        });
      } catch (error) {
        assert.equal(error.name, 'AgentSelectionRequiredError');
        return {};
      }
      const isApart =
        channel === 'telegram' &&
        route.matchedBy === 'default' &&
        accountId !== telegramDefault(cfg);
      return { agent: route.agentId, session: isApart ? 'apart' : route.sessionKey };
    }),
  );

const agentsOf = (list) => list.map(({ agent }) => agent);

test("an owner's routes stay as they were, and everybody else leaves main for the same agent", (t) => {
  const { pick } = seeded(1);
  const my = home(t);
  my.ok(['install', '--hooks-only']);
  const { hooks } = my.config();
  for (let round = 0; round < 60; round++) {
    write(my.at('.openclaw/openclaw.json'), JSON.stringify({ ...household(pick), hooks }));
    fs.rmSync(my.at('.openclaw/clawbrief'), { recursive: true });
    const before = my.config();
    const install = () => my.ok(['install', '--hooks-only'], { from: my.at(TARGET) });
    install();
    const after = my.config();
    const context = JSON.stringify(after);
    for (const [channel, [owner, other]] of Object.entries(PEOPLE)) {
      assert.deepEqual(routes(after, channel, owner), routes(before, channel, owner), context);
      const was = routes(before, channel, other);
      const is = routes(after, channel, other);
      assert.deepEqual(agentsOf(is), agentsOf(was), context);
      assert.ok(!is.some(({ session }) => session?.endsWith(':main')), context);
    }
    assert.equal(telegramDefault(after), telegramDefault(before), context);
    assert.deepEqual(
      after.bindings.filter(({ comment }) => !comment),
      before.bindings,
    );
    assert.deepEqual(install().changes, [], context);
  }
});
