// Adding members loses nothing, and touches nothing else.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { findingsLike, json } from './support/command.js';
import { runScenario } from './support/scenario.js';
import { canaries, notOnWindows, profiles, root, world } from './support/world.js';

const ROOM = 'memory/groups/telegram--5.md';
const before = '---\nmembers:\n  - "1"\n---\nRoom\n';
const after = '---\nmembers:\n  - "1"\n  - "2"\n---\nRoom\n';
const hooksAlone = { files: { [ROOM]: before }, routes: ['hooks'] };

test('two processes adding 200 members each keep all 400', async (t) => {
  const host = await world(t, hooksAlone);
  const join = (first) => runScenario('joining-members', { room: '-5', first, count: 200 });
  await Promise.all([join(1000), join(1200)]);
  assert.deepEqual(
    host.read(ROOM).match(/\d{4}/g).toSorted(),
    Array.from({ length: 400 }, (_, n) => String(1000 + n)),
  );
  assert.deepEqual(host.list('memory/groups'), ['telegram--5.md']);
});

test(
  'an edit keeps the mode and the encoding, and goes through a link',
  notOnWindows('needs modes and symlinks'),
  async (t) => {
    const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
    const host = await world(t, {
      files: { 'rooms/five.md': utf16(before), 'memory/groups/_keep': '' },
    });
    fs.chmodSync(host.at('rooms/five.md'), 0o640);
    const { mode } = fs.statSync(host.at('rooms/five.md'));
    fs.symlinkSync(host.at('rooms/five.md'), host.at(ROOM));
    await host.received({ room: '-5', from: '2' });
    assert.deepEqual(fs.readFileSync(host.at('rooms/five.md')), utf16(after));
    assert.deepEqual(
      [fs.statSync(host.at(ROOM)).mode, fs.lstatSync(host.at(ROOM)).isSymbolicLink()],
      [mode, true],
    );
  },
);

test("it uses the workspace of the key's agent, from a JSON5 config", async (t) => {
  const host = await world(t, {
    routes: ['hooks'],
    files: { [ROOM]: before, '../pax/rooms/telegram--5.md': before },
  });
  const settings =
    "hooks: { internal: { entries: { 'profile-injector': { groupDir: 'rooms', } } } }";
  host.write(
    '../openclaw.json',
    `// mine\n{ agents: { entries: { main: {}, pax: { workspace: '~/pax' } } }, ${settings} }`,
  );
  await host.received({ agent: 'pax', room: '-5', from: '2' });
  assert.deepEqual([host.read('../pax/rooms/telegram--5.md'), host.read(ROOM)], [after, before]);
});

test('the recorded /new event adds its sender', async (t) => {
  const host = await world(t, hooksAlone);
  const { context } = JSON.parse(
    fs.readFileSync(`${root}/__test__/events/hook.command-new.json`, 'utf8'),
  ).event;
  const event = await host.hook('command:new', 'agent:main:telegram:group:-5', {
    ...context,
    cfg: {},
    workspaceDir: host.workspace,
    senderId: '2',
  });
  assert.deepEqual([host.read(ROOM), event.messages], [after, []]);
});

test('nothing is written with autoRoster off, without a room file, or with a config that cannot be read', async (t) => {
  const host = await world(t, { ...hooksAlone, config: profiles({ autoRoster: false }) });
  await host.received({ room: '-5', from: '2' });
  host.write('../openclaw.json', '{ hooks: ');
  await host.received({ room: '-5', from: '2' });
  host.write('../openclaw.json', '{}');
  await host.received({ room: '-6', from: '2' });
  assert.deepEqual([host.read(ROOM), host.list('memory/groups').length], [before, 1]);
  assert.equal(host.logged(/openclaw\.json: line 1 is not valid JSON5/).length, 1);
});

test('a file that cannot be edited safely is left alone and reported', async (t) => {
  for (const text of [
    '---\nmembers: [1\n---\n',
    '---\nmembers:\n  count: 1\n---\n',
    '---\nmembers: []\n',
    '---\nmembers: []\n---\ncaf\xe9',
  ]) {
    // The plugin of an earlier round would still be running, and could take this round's log line.
    const host = await world(t, { ...hooksAlone, files: { [ROOM]: Buffer.from(text, 'latin1') } });
    for (const from of ['2', '3']) await host.received({ room: '-5', from });
    assert.equal(fs.readFileSync(host.at(ROOM), 'latin1'), text);
    assert.equal(host.logged(/cannot add to the roster of .*telegram--5\.md: \w/).length, 1, text);
  }
});

const needsLease = {
  skip: process.platform !== 'linux' && 'only Linux tells that an editor has a file open',
};

test('an editor that keeps saving the file meanwhile loses nothing', needsLease, async (t) => {
  const host = await world(t, hooksAlone);
  const editor = { isSaving: true };
  const saves = runScenario('saving-editor', { file: host.at(ROOM), saves: 400 }).finally(() => {
    editor.isSaving = false;
  });
  const adding = async () => {
    for (let from = 10; editor.isSaving; from++) {
      await host.received({ room: '-5', from: String(from) });
      // The editor's end is an event, which promises alone would never let in.
      await setImmediate();
    }
  };
  await Promise.all([saves, adding()]);
  await host.received({ room: '-5', from: '2' });
  assert.match(host.read(ROOM), /"2"\]\n---\nsave 400\.$/);
});

test('in a file for rooms on two channels, an id from the second is written in full', async (t) => {
  const host = await world(t, {
    files: { [ROOM]: '---\nid: telegram:-5\nidentities: [discord:9]\nmembers: ["1"]\n---\n' },
  });
  await host.received({ channel: 'discord', room: '9', from: '1' });
  assert.match(host.read(ROOM), /members: \["1", "discord:1"\]/);
});

test('members typed with a name or without commas count, and one that cannot be read is reported', async (t) => {
  const room = "---\nmembers:\n  - 1001 (Ann)\n  - 1002 1003\n  - Dee's phone\n---\n";
  const people = ['1001', '1002', '1003'].map((id) => [
    `memory/contacts/telegram-${id}.md`,
    `CANARY-${id}`,
  ]);
  const host = await world(t, {
    files: { [ROOM]: room, ...Object.fromEntries(people) },
    config: profiles({ groupInclusion: { enabled: true } }),
  });
  await host.received({ room: '-5', from: '1003' });
  const { files } = await host.turn({ room: '-5', from: '1001' });
  assert.deepEqual(canaries(files.map(({ content }) => content).join()), ['1001', '1002', '1003']);
  const cause = /telegram--5\.md.*line 5: this member is nobody/;
  assert.deepEqual([host.logged(cause).length, findingsLike(cause).length], [1, 1]);
  assert.match(
    json('forget', 'telegram:1002', '--yes').errors.join(),
    /line 4: this entry holds other ids too/,
  );
  assert.equal(host.read(ROOM), room);
});

test('a roster under a title is reported, and gets no second block above it', async (t) => {
  const titled = `# Kitchen\n${before}`;
  const host = await world(t, { files: { [ROOM]: titled } });
  await host.received({ room: '-5', from: '2' });
  const cause = /telegram--5\.md.*line 2: text stands above this frontmatter/;
  assert.deepEqual(
    [host.read(ROOM), host.logged(cause).length, findingsLike(cause).length],
    [titled, 1, 1],
  );
});
