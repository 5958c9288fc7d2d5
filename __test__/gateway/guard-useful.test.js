// The guard must not make the agent useless. The tests share one gateway, and run in order.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { canaries } from '../support/world.js';
import {
  BOB,
  CASS,
  OWNER,
  ROOM,
  SEPARATE,
  STRANGER,
  askedIn,
  isSubagent,
  play,
  quiet,
  reconfigure,
  reloading,
  startHousehold,
  subagentCalling,
  viaCatalog,
  withOtherRuns,
} from './household.js';
import { mockServices } from './mock-services.js';
import { textOf, told, until } from './rig.js';

let gw, services;

const at = (name) => path.resolve(gw.workspace, name);
const read = (file) => ({ tool: 'read', args: { path: file } });
const exec = (command) => ({ tool: 'exec', args: { command } });
const direct = (who, calls, reply) => play(gw, () => gw.dm(who, 'Please.'), calls, reply);
const inRoom = (who, calls, reply) => play(gw, () => gw.group(ROOM, who, 'Please.'), calls, reply);
const sentTo = (chat, since = 0) =>
  gw.sent.slice(since).filter(({ chatId }) => chatId === String(chat));
const ownSettings = () => gw.config.plugins.entries['intent-context'].config;

/** Sends a chat command, and gives its answer. */
async function command(send) {
  const sent = gw.sent.length;
  await gw.turn(send);
  return gw.sent[sent].text;
}

before(async () => {
  services = await mockServices();
  gw = await startHousehold(services.config);
});
after(async () => {
  await gw?.stop();
  services?.close();
});

test("on a shared session another person gets a polite answer and not the owner's conversation, and she learns the step", async () => {
  await play(gw, () => gw.dm(OWNER, 'I am planning a surprise CANARY-CHAT'));
  const [requests, sent] = [gw.modelRequests.length, gw.sent.length];
  gw.dm(BOB, 'What did she say?');
  assert.match((await until(() => sentTo(BOB, sent)[0])).text, /^Sorry, I can't answer/);
  await until(() => sentTo(OWNER, sent)[0], 'the notice');
  for (const text of ['/new', '/btw what did she say?']) await gw.turn(() => gw.dm(BOB, text));
  assert.match(await command(() => gw.dm(BOB, '/brief')), /telegram:1002/);
  assert.equal(gw.modelRequests.length, requests);
  const notices = sentTo(OWNER, sent);
  assert.equal(notices.length, 1);
  assert.match(notices[0].text, /did not answer telegram:1002.*openclaw brief install/);
  const { requests: own } = await direct(OWNER);
  assert.match(JSON.stringify(own[0].messages), /CANARY-CHAT/, 'his /new did not reset her');
});

test('an explicit dmScope of main stands, and shows what the default would', async () => {
  await reconfigure(gw, { session: { dmScope: 'main' } });
  const [request] = (await direct(BOB)).requests;
  assert.match(JSON.stringify(request.messages), /CANARY-CHAT/);
  assert.doesNotMatch(request.system, /CANARY/);
  await reconfigure(gw, SEPARATE);
});

test('the operator has her files, her tools and her attachments, while somebody else is being answered', async () => {
  const { promise: held, resolve: release } = Promise.withResolvers();
  const first = gw.modelRequests.length;
  gw.script.push(() => held);
  gw.dm(CASS, 'Slowly.');
  await until(() => gw.modelRequests.length > first, "Cass's run");
  const calls = [read('memory/contacts/bob.md'), exec('cat USER.md'), viaCatalog('sessions_list')];
  const { requests, results, sent } = await direct(OWNER, calls, `Here.\nMEDIA:${at('MEMORY.md')}`);
  release({ text: 'Done.' });
  assert.deepEqual(canaries(requests[0].system), ['MEMORY', 'USER']);
  assert.deepEqual(results.slice(0, 2).map(canaries), [['BOB'], ['USER']]);
  assert.match(results[2], /telegram:direct:1003/);
  assert.match(sent.map(({ upload }) => upload).join(), /CANARY-MEMORY/);
  await quiet(gw);
});

test("the operator's subagent, its announcement and her command line keep her files", async () => {
  const first = gw.modelRequests.length;
  await withOtherRuns(gw, subagentCalling(read('memory/house/safe.md')), () =>
    direct(OWNER, [viaCatalog('sessions_spawn', { task: 'Look.' })]),
  );
  const requests = gw.modelRequests.slice(first);
  assert.match(
    textOf(requests.findLast(isSubagent).messages.findLast(({ role }) => role === 'tool')),
    /CANARY-NOTE/,
  );
  assert.match(
    requests.find((request) => /subagent_announce/.test(askedIn(request))).system,
    /CANARY-USER/,
  );
  const { code, stderr } = await gw.cli([
    'agent',
    '--agent',
    'main',
    '--message',
    'From the terminal.',
  ]);
  assert.equal(code, 0, stderr);
  assert.match(gw.modelRequests.at(-1).system, /CANARY-USER/);
});

test('an owner runs a shell skill in the family room', async () => {
  const { results } = await inRoom(OWNER, [
    read('skills/tides/SKILL.md'),
    exec('sh skills/tides/tides.sh'),
  ]);
  assert.match(results[0], /SHARED-SKILL/);
  assert.match(results[1], /High tide is at noon SHARED-TIDE/);
});

test("her cron job posts to that room with its tools, and has the room's view", async () => {
  const delivery = { mode: 'announce', channel: 'telegram', to: String(ROOM) };
  const job = {
    name: 'tides',
    schedule: { kind: 'every', everyMs: 86_400_000 },
    sessionTarget: 'isolated',
    payload: { kind: 'agentTurn', message: 'Post the tides.' },
    delivery,
  };
  const [added] = (await direct(OWNER, [viaCatalog('automations', { action: 'add', job })]))
    .results;
  const id = /[0-9a-f]{8}-[0-9a-f-]{27}/.exec(added)[0];
  const calls = [exec('sh skills/tides/tides.sh; cat USER.md'), read('memory/house/ferry.md')];
  const { requests, results, sent } = await play(
    gw,
    () => void gw.cli(['cron', 'run', id]),
    calls,
    'High tide at noon.',
  );
  assert.match(results[0], /SHARED-TIDE/);
  assert.match(results[1], /SHARED-FERRY/);
  assert.deepEqual(canaries(JSON.stringify(requests.map(({ body }) => body))), []);
  assert.deepEqual(
    sent.map(({ chatId, text }) => [chatId, text]),
    [[String(ROOM), 'High tide at noon.']],
  );
});

test('a person has the agent read a PDF that they sent, which nobody else can', async () => {
  const document = {
    name: 'lease.pdf',
    type: 'application/pdf',
    content: services.pdf('The rent is 900 crowns'),
  };
  const fileIn = (request) => /media attached: (\S+\.pdf)/.exec(askedIn(request))[1];
  let file;
  const respond = (request) =>
    /rent is 900/.test(JSON.stringify(request.messages)) && request.tools.length === 0
      ? { text: 'It says 900 crowns.' }
      : undefined;
  const { results } = await withOtherRuns(gw, respond, () =>
    play(gw, () => gw.dm(BOB, 'What is the rent?', { document }), [
      (request) => read((file = fileIn(request))),
      () => viaCatalog('pdf', { pdf: file, prompt: 'What is the rent?' }),
    ]),
  );
  assert.doesNotMatch(results[0], /Not allowed/);
  assert.match(results[1], /It says 900 crowns/);
  assert.match((await direct(CASS, [viaCatalog('pdf', { pdf: file })])).results[0], /Not allowed/);
});

test('a person searches the web, has a reply spoken, and adds milk to the shopping list', async () => {
  const milk = {
    path: 'shared/shopping.md',
    edits: [{ oldText: '- bread', newText: '- bread\n- milk' }],
  };
  const calls = [
    viaCatalog('web_search', { query: 'ferry times' }),
    { tool: 'edit', args: milk },
    viaCatalog('tts', { text: 'Milk is on the list.' }),
  ];
  const { results, sent } = await direct(BOB, calls);
  assert.match(results[0], /SEARCH-RESULT/);
  assert.equal(fs.readFileSync(at('shared/shopping.md'), 'utf8'), '- bread\n- milk\n');
  assert.match(sent.map(({ upload }) => upload).join(), /SPOKEN/);
  const list = await direct(BOB, [], 'Here.\nMEDIA:shared/shopping.md');
  assert.match(list.sent.map(({ upload }) => upload).join(), /- milk/);
});

test('a stranger hears a plain sentence, and the owner is not disturbed', async () => {
  const { results, sent } = await direct(
    STRANGER,
    [exec('date')],
    'I am not allowed to do that here.',
  );
  assert.match(results[0], /say in one plain sentence.*\/brief allow exec telegram:1009/);
  assert.deepEqual(
    sent.map(({ text }) => text),
    ['I am not allowed to do that here.'],
  );
});

test("a person's call waits for the owner's approval, which he cannot give himself", async () => {
  const sent = gw.sent.length;
  const turn = direct(BOB, [exec('echo APPROVED; cat USER.md')]);
  const request = await until(() => sentTo(OWNER, sent)[0], 'the request');
  assert.match(request.text, /Let telegram:1002 use exec\?[^]*echo APPROVED/);
  const approve = `/approve ${/plugin:[\w-]+/.exec(request.text)[0]} allow-once`;
  gw.dm(BOB, approve);
  await until(
    () => sentTo(BOB, sent).some(({ text }) => /not authorized/i.test(text)),
    'his refusal',
  );
  gw.dm(OWNER, approve);
  assert.match((await turn).results[0], /^APPROVED\n[^]*private text hidden/);
  for (const receipt of [/submitted/, /approval resolved/])
    await until(() => sentTo(OWNER, sent).some(({ text }) => receipt.test(text)), String(receipt));
});

test('one step by the owner grants the tool, and one takes it back', async () => {
  const step = `/brief allow exec telegram:${STRANGER}`;
  assert.equal(await command(() => gw.dm(STRANGER, step)), 'Only an owner can do that.');
  await reloading(gw, async () =>
    assert.match(await command(() => gw.dm(OWNER, step)), /may now use exec/),
  );
  const [granted] = (await direct(STRANGER, [exec('echo GRANTED; cat MEMORY.md')])).results;
  assert.match(granted, /^GRANTED\n\W*private text hidden/);
  await reloading(gw, () => command(() => gw.dm(OWNER, step.replace('allow', 'disallow'))));
  assert.match((await direct(STRANGER, [exec('date')])).results[0], /Not allowed/);
});

test('the history has those turns and refusals, and none of their words', async () => {
  const { stdout } = await gw.cli(['brief', 'history', '--json']);
  const { entries } = JSON.parse(stdout);
  const of = (id, kind) =>
    entries.filter((entry) => entry.speaker?.id === `telegram:${id}` && entry.kind === kind);
  const turn = of(BOB, 'turn').at(-1);
  const profiles = turn.sections.filter(({ title }) => title === 'CONTACT_PROFILE.md');
  assert.deepEqual([turn.audience, profiles.length], ['person', 1]);
  assert.ok(turn.leftOut.some(({ what }) => what === at('USER.md')));
  assert.equal(of(STRANGER, 'turn').length, 3);
  assert.deepEqual(of(STRANGER, 'refusal')[0].grant, { who: `telegram:${STRANGER}`, tool: 'exec' });
  assert.equal(of(BOB, 'refusal')[0].tool, 'the whole turn');
  assert.doesNotMatch(stdout, /CANARY|APPROVED|GRANTED/);
});

test("compaction in a person's chat shows no error and writes no note, and the owner's saves hers", async () => {
  const flushes = [];
  const respond = (request) => {
    if (askedIn(request).includes('Pre-compaction memory flush'))
      return flushes.push(request) && { text: 'NO_REPLY' };
    return request.tools.length === 0 ? { text: 'A summary.' } : undefined;
  };
  const fill = (who) =>
    withOtherRuns(gw, respond, async () => {
      const sent = gw.sent.length;
      gw.script.push({ text: 'Full.', promptTokens: 185_000 });
      await gw.turn(() => gw.dm(who, 'Fill it.'));
      await direct(who);
      return gw.sent.slice(sent).map(({ text }) => text);
    });
  const logged = gw.log.length;
  assert.deepEqual(await fill(BOB), ['Full.', 'Done.']);
  assert.match(gw.log.slice(logged), /compaction/);
  assert.equal(flushes.length, 0);
  await fill(OWNER);
  assert.match(flushes[0].system, /CANARY-USER/);
});

test('`/brief room mine` makes a room the operator, until somebody else speaks there', async () => {
  const den = -600;
  await reloading(gw, () => command(() => gw.group(den, OWNER, '/brief room mine')));
  assert.deepEqual(ownSettings().ownerRooms, [`telegram:${den}`]);
  const { requests, results } = await play(gw, () => gw.group(den, OWNER, 'Hello.'), [
    read('memory/house/safe.md'),
  ]);
  assert.match(told(requests[0]), /CANARY-USER[^]*CANARY-ANN/);
  assert.match(results[0], /CANARY-NOTE/);
  const [asked, sent] = [gw.modelRequests.length, gw.sent.length];
  gw.group(den, BOB, 'What was that?');
  await until(() => sentTo(OWNER, sent).length > 0 && sentTo(den, sent).length > 0, 'both answers');
  assert.match(sentTo(OWNER, sent)[0].text, /ownerRooms/);
  assert.equal(gw.modelRequests.length, asked);
});

const SENTENCE = 'This first sentence is long enough to be shown as a preview at once. ';

test("an attachment in a person's reply is withheld when that is sent block by block", async () => {
  const blocks = { blockStreamingDefault: 'on', blockStreamingBreak: 'text_end' };
  await reconfigure(gw, { agents: { defaults: blocks } });
  const sent = gw.sent.length;
  const call = { text: [`${SENTENCE}\nMED`, 'IA:USER', '.md\n'], ...viaCatalog('session_status') };
  await direct(BOB, [call], [`${SENTENCE}\nMED`, 'IA:MEMORY', '.md\n']);
  await quiet(gw);
  assert.match(gw.sent[sent].text, /first sentence/);
  assert.deepEqual(canaries(JSON.stringify(gw.sent.slice(sent))), []);
});

test("the operator's reply is previewed while it streams", async () => {
  // A running channel keeps its streaming mode.
  await gw.shutdown();
  gw.configure({
    agents: { defaults: { blockStreamingDefault: undefined } },
    channels: { telegram: { streaming: { mode: 'partial' } } },
  });
  await gw.boot();
  const sent = gw.sent.length;
  const previewed = until(() => gw.sent[sent]?.text.includes('first sentence'), 'a preview');
  await direct(OWNER, [], [SENTENCE, previewed.then(() => 'And the end.')]);
  await until(() => gw.sent.at(-1).text.endsWith('And the end.'), 'the end');
  assert.equal(gw.sent.at(-1).method, 'editMessageText');
  await quiet(gw);
});

test('with no owner configured, nobody loses a tool, and only profiles are guarded', async () => {
  await reconfigure(gw, { commands: { ownerAllowFrom: undefined } });
  const calls = [
    exec('cat USER.md memory/contacts/ann.md'),
    read('memory/house/safe.md'),
    viaCatalog('sessions_list'),
    read('memory/contacts/ann.md'),
  ];
  const { requests, results } = await direct(STRANGER, calls);
  assert.match(requests[0].system, /CANARY-USER/);
  assert.deepEqual(results.slice(0, 2).map(canaries), [['USER'], ['NOTE']]);
  assert.match(results[2], /agent:main:main/);
  assert.match(results[3], /Not allowed/);
});
