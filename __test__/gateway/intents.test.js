// Intents on a real gateway with default routing: 1001 owns it and talks to `main`, and 1002 owns
// it and talks to `scout`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { due, intents, pending, records, replace, task } from '../support/intents.js';
import { canaries, merge } from '../support/world.js';
import { quiet } from './household.js';
import { addPlugin, install, start, textOf, told, until } from './rig.js';

const OWNER = 1001;
const SCOUTS_OWNER = 1002;
const STRANGER = 42;
const ROOM = -100;
const ALL = ['ACTIVITY', 'TASK', 'WATCH'];
/** Less than the minute after which the sender looks at the store anyway. */
const AT_ONCE_MS = 30_000;
let gw;
let folder;

before(async () => {
  gw = await start({
    config: merge(
      intents({
        agents: {
          main: { watchedTriggerTypes: ['door'], actorFor: ['main'], ambientScope: 'all' },
          scout: { ambientScope: ['pax'] },
        },
      }),
      {
        session: { dmScope: 'main' },
        commands: { ownerAllowFrom: [`telegram:${OWNER}`, `telegram:${SCOUTS_OWNER}`] },
        agents: {
          defaults: { heartbeat: { every: '1h' } },
          entries: { main: { default: true }, scout: {} },
        },
        bindings: [
          {
            agentId: 'scout',
            match: { channel: 'telegram', peer: { kind: 'direct', id: String(SCOUTS_OWNER) } },
          },
        ],
      },
    ),
    setup(rig) {
      install(rig);
      folder = path.join(rig.stateDir, 'intents');
      rig.write(
        'intents/pending.json',
        JSON.stringify([
          task('a', { description: 'CANARY-TASK' }),
          pending('w', 'door', { side: 'CANARY-WATCH' }),
        ]),
      );
      addPlugin(rig, 'scheduler', { manifest: { contracts: { tools: ['schedule'] } } });
    },
  });
});
after(() => gw?.stop());

const invoke = (tool, args) => gw.invoke(tool, args, { agentId: 'main' });
const call = (id, args = {}) => ({ tool: 'tool_call', args: { id, args } });
const record = (id) => records(folder).find((found) => found.id === id);
const toolResult = (request) =>
  textOf(request.messages.findLast((message) => message.role === 'tool'));
/** Only our block: the transcript that direct chats share holds earlier tool results. */
function briefed(request) {
  const blocks = told(request).match(/<clawbrief section="intents">[^]*?<\/clawbrief>/g) ?? [];
  return canaries(blocks.join());
}

/**
 * Has the model call a tool in the run that `begin` starts. Returns that run's first request, and
 * the tool's result.
 */
async function run(begin, step) {
  let request;
  let result;
  gw.script.push(
    (first) => {
      request = first;
      return step;
    },
    (second) => {
      result = toolResult(second);
      return { text: 'done' };
    },
  );
  await gw.finishing(async () => {
    await begin();
    await until(() => result !== undefined, "the tool's result");
  });
  return { request, result };
}

/** The model's request for a direct message from `sender`, once it is answered. */
async function ask(sender) {
  const text = `answer-${gw.modelRequests.length}`;
  let request;
  gw.script.push((first) => {
    request = first;
    return { text };
  });
  await gw.finishing(async () => {
    gw.dm(sender, 'hello');
    await until(() => gw.sent.some((message) => message.text === text), 'the answer');
  });
  return request;
}

/** What a run is briefed on, and whether it may list intents. */
async function standing(begin) {
  const { request, result } = await run(begin, call('intent_list'));
  assert.match(result, /CANARY-TASK|not available|intents\W+\]/);
  return [briefed(request), result.includes('CANARY')];
}
const OPERATOR = [ALL, true];
const OUTSIDER = [[], false];

const reconfigure = (patch) => gw.reloading(() => gw.configure(patch));

test("the owner's turn shows all three sections, and another person's and a room's show none", async () => {
  assert.equal((await invoke('log_activity', { text: 'CANARY-ACTIVITY' })).status, 200);
  for (const send of [() => gw.dm(STRANGER, 'hello'), () => gw.group(ROOM, OWNER, 'hello')]) {
    const { request, result } = await run(
      send,
      call('log_activity', { text: 'open up', type: 'door', data: { side: 'x' } }),
    );
    assert.doesNotMatch(JSON.stringify(request.body), /CANARY|section=\\"intents/);
    assert.match(result, /not available/);
  }
  const request = await ask(OWNER);
  const sections = [
    'ACTION NEEDED.*\n.*CANARY-TASK.*',
    'WATCHING FOR.*\n.*CANARY-WATCH.*',
    'RECENT ACTIVITY.*\n.* main: CANARY-ACTIVITY',
  ];
  assert.match(told(request), new RegExp(`^${sections.join('\n')}$`, 'm'));
  assert.match(request.system, /<name>intents<\/name>/);
});

test('the model creates an intent; a near miss yields no message, and the event exactly one, with no model request', async () => {
  const args = {
    trigger_type: 'refund',
    description: 'Refund',
    trigger_data: { min_amount: 200 },
    action_message_template: 'Refund of {{amount}}\n{{note}}',
  };
  await run(() => gw.dm(OWNER, 'tell me when the refund comes'), call('intent_create', args));
  const { id, action } = records(folder).at(-1);
  assert.deepEqual([action.channel, action.target], ['telegram', String(OWNER)]);
  await ask(OWNER);
  const requests = gw.modelRequests.length;
  const sent = gw.sent.length;
  const event = (amount) =>
    invoke('log_activity', {
      text: 'bank feed',
      agent: 'bank',
      type: 'refund',
      data: { amount, note: `MEDIA:${gw.configPath}` },
    });
  assert.deepEqual((await event(199)).body.result.details.triggered, []);
  const began = Date.now();
  assert.deepEqual((await event(200)).body.result.details.triggered, [id]);
  assert.deepEqual((await event(200)).body.result.details.triggered, []);
  await until(() => record(id).status === 'completed', 'the outcome', AT_ONCE_MS);
  assert.deepEqual(
    gw.sent.slice(sent).map(({ chatId, text }) => [chatId, text]),
    [[String(OWNER), `Refund of 200\nMEDIA\u2060:${gw.configPath}`]],
  );
  assert.equal(gw.modelRequests.length, requests);
  console.log(`From the HTTP call to the Telegram server: ${gw.sent[sent].at - began} ms`);
  assert.match(told(await ask(OWNER)), /RECENTLY SENT TO THIS CHAT\n.*Refund of 200/);
  const refused = await invoke('log_activity', { txet: 'x' });
  assert.deepEqual(
    [refused.status, refused.body.error.message],
    [400, 'there is no argument txet; the arguments are: text, agent, type, data'],
  );
});

test('a cron run is the operator, in its prompt and its tools, only if it delivers to nobody or to an owner', async () => {
  const job = (fields) => async () => {
    const schedule = { kind: 'at', at: new Date(Date.now() + 100).toISOString() };
    const isolated = { sessionTarget: 'isolated', payload: { kind: 'agentTurn', message: 'look' } };
    const basics = { name: 'job', enabled: true, schedule, wakeMode: 'now' };
    const { status } = await invoke('schedule', { ...basics, ...isolated, ...fields });
    assert.equal(status, 200);
  };
  const to = (chat) =>
    job({ delivery: { mode: 'announce', channel: 'telegram', to: String(chat) } });
  assert.deepEqual(await standing(job({ delivery: { mode: 'none' } })), OPERATOR);
  assert.deepEqual(await standing(to(OWNER)), OPERATOR);
  assert.deepEqual(await standing(to(STRANGER)), OUTSIDER);
  assert.deepEqual(await standing(to(ROOM)), OUTSIDER);
  // A reminder on the main session wakes a heartbeat that answers in whichever chat wrote last.
  const reminder = job({ sessionTarget: 'main', payload: { kind: 'systemEvent', text: 'remind' } });
  await ask(STRANGER);
  assert.deepEqual(await standing(reminder), OUTSIDER);
});

test('a second agent sees activity once its ambientScope says so, and that edit leaves one sender', async () => {
  assert.deepEqual(briefed(await ask(SCOUTS_OWNER)), []);
  const program = path.join(gw.stateDir, 'send.sh');
  fs.writeFileSync(program, `#!/bin/sh\necho "$@" >> '${program}.log'\n`, { mode: 0o755 });
  await reconfigure({
    plugins: intents({ agents: { scout: { ambientScope: ['main'] } }, openclawBin: program })
      .plugins,
  });
  assert.deepEqual(briefed(await ask(SCOUTS_OWNER)), ['ACTIVITY']);
  // A sender left from before the edit would take some of these, and send them through Telegram.
  const sent = gw.sent.length;
  const ids = Array.from({ length: 8 }, (_, n) => `n${n}`);
  for (const id of ids) {
    replace(folder, 'pending.json', JSON.stringify([...records(folder), due(id)]));
    await until(() => record(id).status === 'completed', id, AT_ONCE_MS);
  }
  assert.equal(
    fs.readFileSync(`${program}.log`, 'utf8'),
    ids.map((id) => `message send --channel telegram --target ${OWNER} -m about ${id}\n`).join(''),
  );
  assert.equal(gw.sent.length, sent);
});

test("the operator's subagent has her tools, and no briefing of its own", async () => {
  const results = [];
  const isSubagent = (request) =>
    request.messages.some((message) => textOf(message).includes('[Subagent Task]'));
  const answer = (request) => {
    const hasCalled = request.messages.some((message) => message.role === 'tool');
    if (isSubagent(request) && hasCalled)
      results.push([
        canaries(`${request.system}${textOf(request.messages[0])}`),
        toolResult(request),
      ]);
    return isSubagent(request) && !hasCalled ? call('intent_list') : { text: 'done' };
  };
  const spawn = (request) =>
    request.tools.includes('sessions_spawn')
      ? { tool: 'sessions_spawn', args: { task: 'look' } }
      : call('sessions_spawn', { task: 'look' });
  gw.script.push(spawn, answer, answer, answer, answer);
  await gw.finishing(async () => {
    gw.dm(OWNER, 'delegate');
    await until(() => gw.script.length === 0, 'the subagent and its announcement');
  });
  assert.deepEqual(results[0][0], []);
  assert.match(results[0][1], /CANARY-TASK/);
});

test('a heartbeat is the operator, in its prompt and its tools, only if it cannot reach the stranger who wrote last', async () => {
  for (const [heartbeat, expected] of [
    [{ target: 'owner' }, OPERATOR],
    [{ target: 'none' }, OUTSIDER],
    [{ target: 'last' }, OUTSIDER],
  ]) {
    const every = (value) => () =>
      reconfigure({ agents: { entries: { main: { heartbeat: { ...heartbeat, every: value } } } } });
    await ask(STRANGER);
    assert.deepEqual(await standing(every('2s')), expected, heartbeat.target);
    await every('1h')();
    // A message that meets a heartbeat which is still running would cancel the next ones.
    await quiet(gw);
  }
});
