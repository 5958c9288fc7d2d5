// A file for one topic or thread of a room.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { json } from './support/command.js';
import { profiles, world } from './support/world.js';

const file = (id, text) => `---\nid: "${id}"\n---\n${text}\n`;
const files = {
  'memory/groups/team.md': file('telegram:-100', 'CANARY-ROOM'),
  'memory/groups/ads.md': file('telegram:-100:topic:7', 'CANARY-TOPIC\n## Private\nCANARY-HIDDEN'),
  'memory/groups/alone.md': file('telegram:-200:topic:7', 'CANARY-ALONE'),
  'memory/groups/thread.md': file('slack:C0DESK:thread:171.25', 'CANARY-THREAD'),
  'memory/groups/lark.md': file('feishu:oc_1:topic:om_2', 'CANARY-LARK'),
  'memory/groups/both.md':
    '---\nid: telegram:-300\nidentities: ["telegram:-300:topic:7"]\n---\nCANARY-BOTH',
};
const inOrder = (text) => [...text.matchAll(/CANARY-(\w+)/g)].map(([, name]) => name);

test("a topic gets its own file after its room's, and no other chat does", async (t) => {
  const host = await world(t, { files, config: profiles({ createOnMiss: true }) });
  const before = host.list('memory/groups');
  for (const [room, topic, expected] of [
    ['-100', ':topic:7', ['ROOM', 'TOPIC']],
    ['-100', ':topic:70', ['ROOM']],
    ['-100', '', ['ROOM']],
    ['-300', ':topic:7', ['BOTH']],
  ]) {
    const key = `agent:main:telegram:group:${room}${topic}`;
    assert.deepEqual(inOrder((await host.turn({ from: '1', room, key })).told), expected, key);
  }
  assert.deepEqual(host.list('memory/groups'), before);
});

test('a topic or thread needs no file for its room, on any channel', async (t) => {
  await world(t, { files });
  for (const [args, expected] of [
    [['telegram:1', '--room', 'alone'], 'ALONE'],
    [['--key', 'agent:main:slack:channel:c0desk:thread:171.25'], 'THREAD'],
    [['--key', 'agent:main:feishu:group:oc_1:topic:om_2:sender:ou_3'], 'LARK'],
  ]) {
    assert.deepEqual(inOrder(JSON.stringify(json('explain', ...args))), [expected]);
  }
});
