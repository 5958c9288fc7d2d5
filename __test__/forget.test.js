// `forget --yes` leaves none of a person's words in any store, and takes nobody else's.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { json } from './support/command.js';
import { tracesIn, unregistered } from './support/forgetting.js';
import { pending, records } from './support/intents.js';
import { GUEST, OWNER, ROOM, SECOND_OWNER, onDisk, vaultWorld } from './support/vault.js';
import { canaries, pluginSettings, snapshot } from './support/world.js';

const OTHER = '2002';
const forget = (id, ...more) => json('forget', `telegram:${id}`, '--yes', ...more);
const direct = (from) => ({ from, key: `agent:main:telegram:direct:${from}` });
const everybodyUsesIntents = pluginSettings({ agents: { main: { audiences: 'all' } } });

/** Has `from` leave `words` in every store that a person can write to. */
async function useEverything(host, from, words) {
  for (const who of [direct(from), { from, room: ROOM }]) {
    await host.turn({ ...who, text: `Please see to ${words}`, reply: `I will see to ${words}` });
    await host.reset(who);
    await host.tool('log_activity', { text: words }, who);
    const intent = { trigger_type: 'door', description: words, action_type: 'agent_task' };
    await host.tool('intent_create', intent, who);
    await host.tool('message_leave', { to: `telegram:${from}`, text: words }, who);
    await host.tool('profile_remember', { text: `Likes ${words} in ${who.room}` }, who);
  }
}

for (const [role, id, other] of [
  ['a guest', GUEST, OTHER],
  ['an owner', OWNER, SECOND_OWNER],
]) {
  test(`a search after forget finds no word of ${role}, and all of another's`, async (t) => {
    const files = { 'memory/contacts/bo.md': `---\nid: telegram:${id}\n---\nCANARY-GONE` };
    const host = await vaultWorld(t, { config: everybodyUsesIntents, files });
    await useEverything(host, other, 'CANARY-STAYS');
    await useEverything(host, id, 'CANARY-GONE');
    const others = () => canaries(onDisk(host)).filter((name) => name === 'STAYS').length;
    const before = others();

    const untouched = snapshot(host.state);
    const listed = json('forget', `telegram:${id}`);
    assert.deepEqual(snapshot(host.state), untouched);
    assert.deepEqual([listed.intents.length, listed.activity], [2, 2]);

    const report = forget(id);
    await host.stop();
    assert.deepEqual([report.removed, report.errors], [true, []]);
    assert.deepEqual(tracesIn([host.state], /CANARY-GONE/, report), []);
    assert.deepEqual(unregistered(host.state, report), []);
    assert.equal(others(), before);
  });
}

test('intents for them go from every file, and a mere mention is named as kept', async (t) => {
  const to = (target, rest) => ({ action: { type: 'notify', target, ...rest } });
  const done = { status: 'completed', completed_at: new Date().toISOString() };
  const inStore = {
    'pending.json': [
      pending('bare', 'door', {}, to(GUEST)),
      pending('elsewhere', 'door', {}, to(GUEST, { channel: 'discord' })),
      pending('longer', 'door', {}, to(`${GUEST}0`)),
      { id: 'broken', status: 'odd', created_from: `telegram:${GUEST}` },
      pending(
        'set off',
        'door',
        {},
        {
          ...done,
          triggered_from: `telegram:${GUEST}`,
          trigger_message: 'CANARY-GONE',
        },
      ),
    ],
    'archive.json': [pending('sent', 'door', {}, { ...done, sent_to: `telegram:${GUEST}` })],
    'archive-2026-01-01T000000Z.json': [
      pending('CANARY-GONE', 'door', {}, { ...done, created_from: `telegram:${GUEST}` }),
    ],
  };
  const files = Object.fromEntries(
    Object.entries(inStore).map(([name, list]) => [`../intents/${name}`, JSON.stringify(list)]),
  );
  const host = await vaultWorld(t, { files });
  const report = forget(GUEST);
  assert.deepEqual(report.intents.toSorted(), ['CANARY-GONE', 'bare', 'sent']);
  assert.deepEqual(
    report.keptIntents.map((line) => line.split(' in ')[0]),
    ['elsewhere', 'a record that cannot be read'],
  );
  assert.deepEqual(
    records(host.at('../intents')).map(({ id }) => id),
    ['elsewhere', 'longer', 'broken', 'set off'],
  );
  assert.deepEqual(tracesIn([host.state], /CANARY-GONE/, report), []);
});

test('activity that another program saved as UTF-16 loses their lines alone', async (t) => {
  const timestamp = new Date().toISOString();
  const line = (text, from) => JSON.stringify({ text, timestamp, origin: `telegram:${from}` });
  const utf16 = (lines) => Buffer.from(`\uFEFF${lines.join('\r\n')}`, 'utf16le');
  const log = '../intents/recent-activity.jsonl';
  const lines = [line('one', GUEST), line('two', OTHER), line('three', GUEST)];
  const host = await vaultWorld(t, { files: { [log]: utf16(lines) } });
  assert.equal(forget(GUEST).activity, 2);
  assert.equal(host.read(log), utf16([lines[1], '']).toString());
});

test('an older checkpoint that names nobody goes with any owner, and ClawVault keeps its own', async (t) => {
  const at = (name) => `memory/.clawvault/checkpoints/${name}.json`;
  const files = {
    [at('ours')]: JSON.stringify({ workingOn: 'a', writer: 'clawbrief' }),
    [at('theirs')]: JSON.stringify({ workingOn: 'b' }),
  };
  const host = await vaultWorld(t, { files });
  assert.deepEqual(forget(GUEST).checkpoints, []);
  assert.deepEqual(forget(OWNER).checkpoints, [host.at(at('ours'))]);
  assert.deepEqual(host.list('memory/.clawvault/checkpoints'), ['theirs.json']);
});

for (const [where, chatOf] of [
  ['a direct chat', direct],
  ['a room', (from) => ({ from, room: ROOM })],
]) {
  test(`a forget during their turn in ${where} outlasts a retry, the reply and /new`, async (t) => {
    const host = await vaultWorld(t);
    const who = { ...chatOf(GUEST), runId: 'during' };
    const say = (role, text, timestamp) => ({
      role,
      content: [{ type: 'text', text }],
      timestamp,
      __openclaw: role === 'user' ? { senderId: GUEST, transport: { channel: 'telegram' } } : {},
    });
    const request = say('user', 'Tell me of CANARY-GONE', Date.now());
    await host.prompt({ ...who, text: 'Tell me of CANARY-GONE' });
    const report = forget(GUEST);
    await host.prompt({ ...who, text: 'Try again' });
    const messages = [request, say('assistant', 'Here is CANARY-GONE', Date.now())];
    await host.emit('agent_end', { messages, success: true }, host.context(who));
    await host.reset({ ...who, messages });
    await host.reset({ ...who, messages: messages.map((it) => ({ ...it, timestamp: undefined })) });
    assert.deepEqual(tracesIn([host.state], /CANARY-GONE/, report), []);

    // The same transcript does give a recap of what they say afterwards.
    messages.push(say('user', 'And CANARY-SINCE', Date.now()));
    await host.reset({ ...who, messages });
    assert.deepEqual(canaries(await host.prompt(chatOf(GUEST))), ['SINCE']);
  });
}

test('what was sent to somebody else is still told after a forget', async (t) => {
  const host = await vaultWorld(t);
  await host.sent({ from: OTHER, key: 'agent:main:cron:job', text: 'CANARY-SENT' });
  forget(GUEST);
  assert.deepEqual(canaries(await host.prompt(direct(OTHER))), ['SENT']);
});

test('excluded notes, saved chats and a profile that was moved earlier are named as kept', async (t) => {
  const files = {
    'docs/Diary/may.md': `Met telegram:${GUEST}.`,
    'memory/chat.md': `# Session: 1\n\n- **Session Key**: ${direct(GUEST).key}\n\nuser: hi`,
    '../clawbrief/removed/bo.md': `---\nid: telegram:${GUEST}\n---\n`,
  };
  const notes = pluginSettings({ notes: [{ path: 'docs', exclude: ['Diary'] }] });
  const host = await vaultWorld(t, { files, config: notes });
  const report = forget(GUEST);
  assert.deepEqual([...report.vaultNotes, ...report.movedEarlier], Object.keys(files).map(host.at));
});
