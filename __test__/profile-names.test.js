// A file's name gives it to an id only while the file does not claim to be somebody else's.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { clawbrief, json } from './support/command.js';
import { vaultWorld } from './support/vault.js';
import { until } from './support/wait.js';
import { canaries, profiles, snapshot, world } from './support/world.js';

const SEVEN = 'memory/contacts/telegram-7.md';
const file = (front) => `---\n${front}\n---\nCANARY-FILE\n`;
const gets = async (host, from, channel) =>
  canaries(await host.prompt({ from, channel })).includes('FILE');
const listed = () => json('people').profiles.flatMap(({ identities }) => identities);
const reported = () =>
  json('doctor').findings.some(({ message }) => /telegram:7 does not get it/.test(message));

for (const [front, isSevens] of [
  ['id: telegram:9', false],
  ['id: slack:U9', false],
  ['identities: [telegram:9]', false],
  ['id: telegram:9\nidentities: [telegram:7]', true],
  ['identities: ["whatsapp:+12025550107"]', true],
  ['id: "<channel>:<user_id>"', true],
  ['name: Ann', true],
]) {
  for (const enabled of [true, false]) {
    const index = enabled ? 'on' : 'off';
    test(`telegram-7.md with ${JSON.stringify(front)}, and the index ${index}`, async (t) => {
      const config = profiles({ identityResolution: { enabled } });
      const host = await world(t, { config, files: { [SEVEN]: file(front) } });
      assert.equal(await gets(host, '7'), isSevens);
      assert.equal(listed().includes('telegram:7'), isSevens);
      assert.equal(json('forget', 'telegram:7').profiles.length, Number(isSevens));
      assert.equal(reported(), !isSevens);
      assert.equal(host.logged(/telegram:7 does not get it/).length, Number(!isSevens));
    });
  }
}

test('the name stops counting with the edit, and counts again when that is undone', async (t) => {
  const host = await world(t, { files: { [SEVEN]: file('id: telegram:7') } });
  assert.equal(await gets(host, '7'), true);
  host.write(SEVEN, file('id: telegram:9'));
  assert.deepEqual([await gets(host, '7'), await gets(host, '9')], [false, true]);
  assert.equal(json('audit').resolvableIdentities, 1);
  host.write(SEVEN, file('name: Ann'));
  assert.deepEqual([await gets(host, '7'), await gets(host, '9')], [true, false]);
});

test('a name that only turns out to be an id is logged when that id comes', async (t) => {
  const host = await world(t, { files: { 'memory/contacts/irc-bob.md': file('id: irc:ann') } });
  assert.deepEqual([await gets(host, 'ann', 'irc'), host.logged(/\.md/)], [true, []]);
  assert.equal(await gets(host, 'bob', 'irc'), false);
  assert.equal(host.logged(/irc-bob\.md: .* irc:bob does not get it/).length, 1);
});

test('doctor reports a name whose id is a plain word, where ids are such words', async (t) => {
  const atOdds = {
    'contacts/irc-bob.md': 'irc:ann',
    'contacts/irc-cy.md': 'telegram:3',
    'contacts/nextcloud-talk-dee.md': 'nextcloud-talk:eve',
    'contacts/x-fay.md': 'x:gus',
    'groups/irc-#hall.md': 'irc:#attic',
  };
  const onlyNames = {
    'contacts/irc-hal.md': 'irc:hal!~h@example.net',
    'contacts/irc-Ida.md': 'irc:ida',
    'contacts/slack-jo.md': 'slack:U1',
    'contacts/x-ray.md': 'telegram:4',
    'groups/irc-garden.md': 'irc:#garden',
  };
  const files = Object.entries({ ...atOdds, ...onlyNames }).map(([name, id]) => [
    `memory/${name}`,
    file(`id: "${id}"`),
  ]);
  const host = await world(t, { files: Object.fromEntries(files) });
  const messages = json('doctor').findings.map(({ message }) => message);
  assert.deepEqual(
    messages.filter((text) => /does not get it/.test(text)).map((text) => text.split(', line')[0]),
    Object.keys(atOdds).map((name) => host.at(`memory/${name}`)),
  );
});

test('a note for the id in the name does not reach the person whose file it is', async (t) => {
  const note = (id) => `---\naudience: telegram:${id}\n---\nThe kayak is here. CANARY-FOR-${id}\n`;
  const host = await vaultWorld(t, {
    files: { [SEVEN]: file('id: telegram:9'), 'memory/a.md': note(7), 'memory/b.md': note(9) },
  });
  const told = async (from) => canaries(await host.prompt({ from, text: 'Where is the kayak?' }));
  await until(async () => (await told('7')).length > 0);
  assert.deepEqual([await told('7'), await told('9')], [['FOR-7'], ['FILE', 'FOR-9']]);
});

test('createOnMiss leaves a file that has the name alone, and says so once', async (t) => {
  const host = await world(t, {
    config: profiles({ createOnMiss: true }),
    files: { [SEVEN]: file('id: telegram:9') },
  });
  const before = snapshot(host.workspace);
  for (let turn = 0; turn < 3; turn++) assert.equal((await host.turn({ from: '7' })).told, '');
  assert.deepEqual(snapshot(host.workspace), before);
  assert.equal(host.logged(/creates nothing: .*telegram-7\.md has the name for/).length, 1);
});

test('link keeps the id that a file has only by its name', async (t) => {
  const host = await world(t, { files: { [SEVEN]: 'CANARY-FILE\n' } });
  assert.equal(clawbrief('link', 'telegram:7', 'slack:U7').status, 0);
  assert.deepEqual([await gets(host, '7'), await gets(host, 'U7', 'slack')], [true, true]);
  assert.equal(clawbrief('link', 'slack:U7', 'telegram:8').status, 0);
  assert.deepEqual([await gets(host, '7'), await gets(host, '8')], [true, true]);
  assert.deepEqual(listed().toSorted(), ['slack:U7', 'telegram:7', 'telegram:8']);
  assert.equal(reported(), false);
});

test("a room's file that is named after its title answers to both", async (t) => {
  const host = await world(t, {
    files: { 'memory/groups/whatsapp-g-plot-2.md': file('id: "whatsapp:1203@g.us"') },
  });
  for (const room of ['1203@g.us', 'g-plot-2'])
    assert.deepEqual(canaries((await host.turn({ channel: 'whatsapp', room })).told), ['FILE']);
  assert.deepEqual(host.logged(/\.md/), []);
});
