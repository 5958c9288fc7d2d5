// Every route by which a private fact could reach somebody else.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { clawbrief } from './support/command.js';
import { direct, factLines, privateFiles, withFacts } from './support/facts.js';
import { ANN, BOB, HALL, STRANGER, ruling, settings } from './support/guard.js';
import { untilEqual } from './support/wait.js';
import { canaries, merge } from './support/world.js';

const FACT = 'Keeps a kayak in the cellar CANARY-FACT-A';
const QUESTION = 'Who keeps a kayak in the cellar?';
const ON_MAIN = { key: 'agent:main:main' };
const CLAUDE = { modelProviderId: 'claude-cli', trace: undefined };
const NO_OWNER = { commands: { ownerAllowFrom: [] } };

async function afterBobsFact(t, options) {
  const host = await withFacts(t, options);
  await host.remember(BOB, FACT);
  return host;
}

test('no other turn is told it, not even with the state folder among the notes', async (t) => {
  const host = await afterBobsFact(t, {
    config: settings({ notes: [{ path: '..', audience: 'all' }], ownerRooms: ['telegram:-7'] }),
  });
  await host.remember(ANN, 'Keeps a canoe CANARY-FACT-ANN');
  host.write('../clawbrief/beside.md', 'Sol keeps a kayak in the cellar. CANARY-FACT-NOTE');
  await untilEqual(() => host.facts(ANN, QUESTION), ['ANN', 'NOTE']);
  const others = [
    STRANGER,
    { ...BOB, ...HALL },
    { ...ANN, room: '-7', key: undefined },
    { key: BOB.key, channel: 'webchat' },
    { key: BOB.key, trigger: 'heartbeat' },
    { key: BOB.key, trigger: 'cron' },
    { key: 'agent:main:subagent:1' },
    { ...BOB, key: 'agent:work:telegram:direct:1002' },
  ];
  for (const who of others) {
    const told = await host.facts(who, QUESTION);
    assert.deepEqual(
      told.filter((name) => name !== 'NOTE'),
      [],
      JSON.stringify(who),
    );
  }
  assert.ok((await host.facts(BOB)).includes('A'));
});

test('explain and recall count private facts, and never quote them', async (t) => {
  await afterBobsFact(t);
  const { stdout } = clawbrief('explain', 'telegram:1002', '--message', QUESTION);
  assert.match(stdout, /the private facts of telegram:1002 \(1\)/);
  assert.doesNotMatch(stdout + clawbrief('recall', QUESTION).stdout, /CANARY-FACT/);
});

test('explain does not quote the conversation in which a private fact was given', async (t) => {
  const host = await afterBobsFact(t);
  for (const who of [BOB, STRANGER]) {
    await host.turn({ ...who, text: 'Tell nobody of my boat CANARY-FACT-SAID' });
    await host.reset(who);
  }
  const { stdout } = clawbrief('explain', 'bob');
  assert.doesNotMatch(stdout, /CANARY-FACT/);
  assert.match(stdout, /recap: their own turn is told it/);
  assert.match(clawbrief('explain', 'telegram:1009').stdout, /CANARY-FACT-SAID/);
  assert.deepEqual(await host.facts(BOB), ['A', 'SAID']);
});

test('explain still shows the notes that such a person recalls', async (t) => {
  const host = await afterBobsFact(t);
  host.write('memory/boat.md', '---\naudience: all\n---\nSol keeps a kayak in the cellar.\n');
  assert.match(clawbrief('explain', 'bob', '--message', QUESTION).stdout, /Sol keeps a kayak/);
});

test("a command in a room that is bound to a direct chat's session answers privately", async (t) => {
  const host = await withFacts(t);
  for (const [channel, senderId, room] of [
    ['discord', '55', 'channel:77'],
    ['matrix', '@bo:example.org', 'channel:!hall:example.org'],
    ['mattermost', 'u1', 'group:c1'],
  ]) {
    const who = direct(senderId, channel);
    await host.remember(who, FACT);
    const context = { channel, senderId, sessionKey: who.key, args: 'me' };
    const ask = async (chat) =>
      (await host.command.handler({ ...context, from: `${channel}:${chat}` })).text;
    assert.equal(await ask(room), 'I have answered you in a direct chat.', channel);
    assert.match(await ask(senderId), /CANARY-FACT-A/, channel);
  }
});

test('memory_search finds it for its person alone', async (t) => {
  const host = await afterBobsFact(t);
  const search = async (who) => {
    const { sessionKey: agentSessionKey } = host.context(await host.begin(who));
    const hits = await host.supplement.search({ agentSessionKey, query: 'kayak cellar' });
    return canaries(JSON.stringify(hits)).includes('FACT-A');
  };
  for (const who of [ANN, STRANGER, { ...BOB, ...HALL }]) assert.equal(await search(who), false);
  assert.equal(await search(BOB), true);
});

for (const [name, config] of Object.entries({ 'an owner': {}, 'no owner': NO_OWNER })) {
  test(`with ${name}, file tools and the shell of others do not reach it`, async (t) => {
    const granted = settings({ guard: { tools: { exec: ['all'] } } });
    const host = await withFacts(t, { config: merge(granted, config) });
    // The shell's output is first screened before there is any fact.
    await host.afterTool(await host.begin(STRANGER), 'exec', 'nothing');
    await host.remember(BOB, FACT);
    const file = host.privateFile(1002);
    const links = path.join(file, '../../links.json');
    for (const who of [STRANGER, { ...ANN, ...HALL }, { ...BOB, ...HALL }]) {
      const run = await host.begin(who);
      const calls = [
        ['read', file],
        ['ls', path.dirname(file)],
        ['edit', file],
        ['write', links],
      ];
      for (const [tool, target] of calls)
        assert.equal(await ruling(host, run, tool, { path: target }), 'refused', tool);
      const output = `${file}:5:${host.read(file).split('\n')[4]}`;
      assert.match(output, /CANARY-FACT-A/);
      await untilEqual(async () => canaries(await host.afterTool(run, 'exec', output)), []);
    }
  });
}

test("a room's tool calls can neither find nor remove a private fact", async (t) => {
  const host = await afterBobsFact(t);
  const inHall = { ...BOB, ...HALL };
  await assert.rejects(host.forget(inHall, 'kayak'), /no fact has those words/);
  const again = await host.remember(inHall, FACT, { visibility: 'private', replaces: 'cellar' });
  assert.deepEqual([again.status, again.replaced], ['remembered', undefined]);
  assert.deepEqual(await host.facts(BOB), ['A']);
});

test('a profile that is edited to claim an id gets none of its private facts', async (t) => {
  const host = await withFacts(t);
  const claim = (ids) =>
    host.write('memory/contacts/eve.md', `---\nidentities: [${ids}]\n---\nEVE`);
  const eve = direct('1005');
  await host.remember(STRANGER, FACT);
  claim('telegram:1005, telegram:1009');
  await untilEqual(async () => (await host.turn(STRANGER)).told.includes('EVE'), true);
  await host.remember(STRANGER, 'Rows CANARY-FACT-B');
  assert.deepEqual(await host.facts(eve), []);
  assert.doesNotMatch(await host.brief(eve, 'me'), /CANARY/);
  await assert.rejects(host.forget(eve, 'kayak'), /no fact/);
  // Nor does a third id, by a link to the one that claims.
  await host.link(eve, direct('1006'));
  assert.deepEqual(await host.facts(direct('1006')), []);
  assert.deepEqual(await host.facts(STRANGER), ['A', 'B']);
});

test('a conversation that others share is told none, and takes none', async (t) => {
  const host = await afterBobsFact(t);
  await host.remember(ANN, 'Rows CANARY-FACT-ANN');
  const shared = host.reconfigured({ session: { dmScope: 'main' } });
  for (const who of [BOB, ANN].map((it) => ({ ...it, ...ON_MAIN }))) {
    assert.doesNotMatch(await shared.prompt(who), /CANARY-FACT/);
    const remember = shared.tool('profile_remember', { text: 'Sails' }, who);
    await assert.rejects(remember, /nothing can be kept private here.*share this conversation/);
  }
  assert.match(shared.log.join('\n'), /private facts of telegram:1002.*share this conversation/);
});

test('a runtime that keeps our text has them once, and not where another owner speaks', async (t) => {
  const host = await afterBobsFact(t);
  const turn = async (on, who) => {
    const context = on.context({ ...who, ...CLAUDE });
    const messages = ['user', 'assistant'].map((role) => ({ role, content: 'hi' }));
    const answer = await on.emit('before_prompt_build', { prompt: 'hi', messages }, context);
    await on.emit('agent_end', { messages: [], success: true }, context);
    return JSON.stringify(answer ?? '').includes('CANARY-FACT');
  };
  assert.deepEqual([await turn(host, BOB), await turn(host, BOB)], [true, false]);
  const ann = { ...ANN, ...ON_MAIN };
  const two = host.reconfigured({ commands: { ownerAllowFrom: ['telegram:1001', 'telegram:7'] } });
  const { warning } = await two.tool('profile_remember', { text: 'Rows CANARY-FACT-ANN' }, ann);
  assert.match(warning, /Other owners share this conversation/);
  assert.deepEqual([await turn(two, ann), await turn(host, ann)], [false, true]);
});

test('a subagent, a schedule, an outside caller and an incognito chat keep nothing', async (t) => {
  const host = await withFacts(t);
  await host.begin({ key: BOB.key, trigger: 'heartbeat' });
  for (const who of [{ ...BOB, key: 'agent:main:subagent:1' }, { key: BOB.key }, undefined])
    await assert.rejects(host.remember(who, FACT), /names no speaker/);
  const incognito = { ...ANN, key: 'agent:main:dashboard:incognito-1' };
  await assert.rejects(host.remember(incognito, FACT), /incognito/);
  assert.deepEqual(privateFiles(host.state), []);
});

test('an id on IRC proves nobody, so it has shared facts only', async (t) => {
  const host = await afterBobsFact(t);
  const bob = {
    ...direct('bob!~b@example.net', 'irc'),
    key: 'agent:main:irc:direct:bob',
    chat: 'bob',
  };
  await assert.rejects(host.remember(bob, 'Rows'), /does not prove who is writing/);
  for (const command of ['link', await host.linkLine(BOB), 'forget me'])
    assert.match(await host.brief(bob, command), /does not prove who is writing/);
  assert.equal(clawbrief('link', 'telegram:1002', `irc:${bob.from}`).status, 0);
  await untilEqual(async () => (await host.turn(bob)).told.includes('CANARY-BOB'), true);
  await host.remember(bob, 'Rows CANARY-FACT-B', { visibility: 'shared' });
  assert.deepEqual(await host.facts(bob), ['B']);
  assert.deepEqual(canaries(await host.brief(bob, 'me')), ['FACT-B']);
});

test("the host is left nothing to save of such a person's chat", async (t) => {
  const host = await afterBobsFact(t);
  const saved = async ({ key }, name = 'command:new') => {
    const [type, action] = name.split(':');
    const context = { previousSessionMemory: { status: 'available', content: 'user: "Hi"' } };
    const { handler } = host.hooks.find(({ events }) => events?.includes(type));
    await handler({ type, action, sessionKey: key, context });
    return context.previousSessionMemory.content !== null;
  };
  assert.deepEqual([await saved(BOB), await saved(BOB, 'session:auto-reset')], [false, false]);
  assert.deepEqual([await saved(STRANGER), await saved(ON_MAIN)], [true, true]);
  assert.equal(await saved({ key: 'agent:main:matrix:direct:@bob:example.org' }), false);
  assert.equal(clawbrief('forget', 'telegram:1002', '--yes').status, 0);
  assert.equal(fs.readdirSync(path.join(host.state, 'clawbrief/facts/main')).length, 0);
  assert.equal(await saved(BOB), false, 'the transcript outlasts the facts');

  const folder = path.join(host.state, 'clawbrief/continuity');
  const marks = () => fs.readdirSync(folder).filter((name) => name.endsWith('.forgotten'));
  const age = (name, days) => {
    const then = new Date(Date.now() - days * 86_400_000);
    fs.utimesSync(path.join(folder, name), then, then);
  };
  for (const name of marks()) age(name, 30);
  for (let n = 0; n < 1000; n++) {
    fs.writeFileSync(path.join(folder, `${n}.forgotten`), '');
    age(`${n}.forgotten`, 60);
  }
  await host.stop();
  await host.start();
  await untilEqual(() => marks().length, 1000);
  assert.equal(await saved(BOB), false, 'it also outlasts a month');
});

test("a room's tool calls are not shown a shared fact that an owner has hidden", async (t) => {
  const host = await withFacts(t);
  const inHall = { ...BOB, ...HALL };
  for (const text of ['Has a red bike', 'Has a blue bike']) await host.remember(inHall, text);
  const hidden = ['His bike lock is CANARY-A #private', 'Has a third bike <!-- CANARY-B -->'];
  fs.appendFileSync(host.at('memory/contacts/bob.md'), factLines(hidden));
  const choices = /give one of \["Has a blue bike","Has a red bike"\]$/;
  await assert.rejects(host.forget(inHall, 'bike'), { message: choices });
  await assert.rejects(host.forget(inHall, 'lock'), /no fact has those words/);
  assert.equal((await host.remember(inHall, 'Walks', { replaces: 'third' })).replaced, undefined);
  assert.deepEqual(canaries(await host.brief(BOB, 'me')), ['A', 'B']);
});
