// What counts as a person's words, and what a turn hears of messages that others sent to its chat.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { clawbrief } from './support/command.js';
import { GUEST, OWNER, ROOM, clawvault, indexedWorld, vaultWorld } from './support/vault.js';
import { canaries } from './support/world.js';

const ANN = { from: OWNER };
const files = {
  'memory/boiler.md': '# Boiler\nOsei serviced it in March. CANARY-BOILER\n',
  'memory/washer.md': '# Washing machine\nThe filter is behind the flap. CANARY-WASHER\n',
};
const QUESTION = 'Who serviced the boiler?';
const voice = (said) => `[Audio transcript (machine-generated, untrusted)]: "${said}"`;
const attached = `[media attached: /${'staging/'.repeat(80)}washing-machine.txt (text/plain)]`;
const content = '<file name="a.txt" mime="text/plain">\nwashing machine filter\n</file>';

/** The lines of the recap that follows a reset, without their times. */
async function recap(host, who = ANN) {
  await host.reset(who);
  const prompt = await host.prompt({ ...who, text: 'hi' });
  return [...prompt.matchAll(/^- .*?, (?:you|telegram:\d+): (.*)/gm)].map(([, said]) => said);
}

test('recall and the recap take the words without what the host put around them', async (t) => {
  const host = await indexedWorld(t, { files });
  for (const text of [
    voice(QUESTION),
    `[Audio]\nTranscript:\n${QUESTION}`,
    `${attached}\n${QUESTION}\n\n${content}`,
    `[Queued messages while agent was busy]\n\n---\nQueued #1 (from Ann)\n${QUESTION}`,
  ]) {
    const { prompt } = await host.turn({ ...ANN, text });
    assert.deepEqual(canaries(prompt), ['BOILER'], text);
    assert.deepEqual((await recap(host)).slice(-2), [QUESTION, 'Noted.'], text);
  }
  for (const text of [voice('Thanks, good night'), `${attached}\n${content}`])
    assert.deepEqual(canaries(await host.prompt({ ...ANN, text })), [], text);
});

test('a recap keeps both ends of a long message', async (t) => {
  const host = await vaultWorld(t);
  const middle = 'One boat leaves at nine. '.repeat(2000);
  await host.turn({ ...ANN, text: `Compare. ${middle}Which?`, reply: `Here. ${middle}Book it?` });
  const [asked, replied] = await recap(host);
  assert.match(asked, /^Compare\..* … .*Which\?$/);
  assert.match(replied, /^Here\..* … .*Book it\?$/);
  assert.ok(replied.length <= 220);
});

const user = { role: 'user', content: QUESTION };
const assistant = (text, stopReason = 'stop') => ({ role: 'assistant', content: text, stopReason });
/** The transcript when the first try has ended, and when the second begins. */
const RETRIES = {
  'an error': [[user, assistant('Os', 'error')], [user]],
  'an empty reply': [
    [user, assistant('')],
    [user, user],
  ],
  'a try that seemed to have ended': [[user], [user]],
};

for (const [cause, [ended, resumed]] of Object.entries(RETRIES)) {
  test(`a run that is tried again after ${cause} keeps its words`, async (t) => {
    const host = await indexedWorld(t, { files });
    const context = host.context(ANN);
    const build = (prompt, messages) =>
      host.emit('before_prompt_build', { prompt, messages }, context);
    const first = await build(QUESTION, []);
    await host.emit('agent_end', { success: true, messages: ended }, context);
    const second = await build('Continue the current task.', resumed);
    const messages = [...resumed, assistant('Osei.')];
    await host.emit('agent_end', { success: true, messages }, context);
    assert.deepEqual(canaries(first.prependContext), ['BOILER']);
    assert.equal(second.prependContext, first.prependContext);
    const lines = (await recap(host)).filter((line) => line !== 'zzyzx');
    assert.deepEqual(lines, [QUESTION, 'Osei.']);
  });
}

test('a request that has the id of an answered run is a new one', async (t) => {
  const host = await indexedWorld(t, { files });
  const transcript = [];
  async function ask(who, prompt, reply) {
    const context = host.context(who);
    const event = { prompt, messages: [...transcript] };
    const answer = await host.emit('before_prompt_build', event, context);
    transcript.push({ role: 'user', content: prompt }, assistant(reply));
    await host.emit('agent_end', { success: true, messages: [...transcript] }, context);
    return canaries(answer?.prependContext ?? '');
  }
  const device = { ...ANN, runId: 'the-session' };
  const filter = 'Where is the filter of the washing machine?';
  await ask(device, QUESTION, 'Osei.');
  await ask(ANN, 'Thanks', 'Any time.');
  assert.deepEqual(await ask(device, filter, 'Behind the flap.'), ['WASHER']);
  await ask(device, QUESTION, 'Still Osei.');
  assert.deepEqual((await recap(host)).slice(-6), [
    'Thanks',
    'Any time.',
    filter,
    'Behind the flap.',
    QUESTION,
    'Still Osei.',
  ]);
});

const JOB = 'agent:main:cron:permit';
const heard = async (host, who) => canaries(await host.prompt({ ...who, text: 'yes' }));

test('what another session sent is told to the next turn of that chat alone', async (t) => {
  const host = await vaultWorld(t);
  const bob = { from: GUEST };
  const room = { from: OWNER, room: ROOM };
  await host.sent({ ...bob, key: JOB, text: 'Renew it? CANARY-BOB' });
  await host.sent({ ...room, key: JOB, text: 'CANARY-ROOM' });
  for (const other of [ANN, { ...bob, room: '-7' }, { ...bob, channel: 'discord' }])
    assert.deepEqual(await heard(host, other), []);
  assert.deepEqual(await heard(host, { chat: GUEST, trigger: 'heartbeat' }), []);
  for (const [who, canary] of [
    [bob, 'BOB'],
    [room, 'ROOM'],
  ]) {
    const run = { ...who, runId: canary };
    assert.deepEqual(await heard(host, run), [canary]);
    assert.deepEqual(await heard(host, run), [canary], 'a second try of the run');
    assert.deepEqual(await heard(host, who), []);
  }
});

test('a direct chat is known by its own id too, and only the newest three are told', async (t) => {
  const host = await vaultWorld(t);
  for (const [index, to] of ['user:UANN', 'channel:DANN', 'user:UANN', 'channel:DANN'].entries())
    await host.sent({ channel: 'slack', chat: to, key: JOB, text: `CANARY-${index}` });
  const ann = { channel: 'slack', from: 'UANN', chat: 'DANN' };
  assert.deepEqual(await heard(host, ann), ['1', '2', '3']);
});

test("a session's own messages, and those that failed, are not told", async (t) => {
  const host = await vaultWorld(t);
  await host.turn({ ...ANN, reply: 'CANARY-REPLY' });
  await host.sent({ ...ANN, key: `agent:main:telegram:default:direct:${OWNER}`, text: 'CANARY-A' });
  await host.turn({ ...ANN, agent: 'scout', reply: 'CANARY-SCOUT' });
  const failed = { to: OWNER, content: 'CANARY-FAILED', success: false };
  await host.emit('message_sent', failed, { channelId: 'telegram' });
  assert.deepEqual(await heard(host, ANN), []);
});

test('a sent message obeys forget, and maxRecapMessages at 0', async (t) => {
  const host = await vaultWorld(t);
  await host.turn({ from: GUEST });
  await host.sent({ from: GUEST, key: JOB, text: 'CANARY-SENT' });
  assert.equal(clawbrief('forget', `telegram:${GUEST}`, '--yes').status, 0);
  assert.deepEqual(await heard(host, { from: GUEST }), []);

  const keepingNone = await vaultWorld(t, { config: clawvault({ maxRecapMessages: 0 }) });
  await keepingNone.sent({ from: GUEST, key: JOB, text: 'CANARY-SENT' });
  assert.deepEqual(await heard(keepingNone, { from: GUEST }), []);
});
