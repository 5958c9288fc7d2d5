// Hidden text in profiles, room files and shared notes: who gets it, and what `explain` says of it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { json } from './support/command.js';
import { HIDDEN, HIDDEN_FIELDS } from './support/hidden.js';
import { OWNER, indexedWorld } from './support/vault.js';
import { FACTS_LINE, canaries, merge, pluginSettings, profiles } from './support/world.js';

const ANN = 'memory/contacts/ann.md';
const HALL = 'memory/groups/hall.md';
const NOTE = 'memory/ferry.md';
const FERRY = 'When does the ferry leave?';
const IN_ROOM = { room: '-5', from: '1', text: FERRY };
const everyone = profiles({ groupInclusion: { enabled: true } });

/** A profile, a room file and a note for that room and person, each with `front` and `body`. */
function filesWith({ front = '', body = '' }) {
  const file = (ids, text) => `---\n${ids}\n${front}\n---\n${text}\n\n${body}\n`;
  return {
    [ANN]: file('id: telegram:1', 'CANARY-ANN'),
    [HALL]: file('id: telegram:-5\nmembers: [1]', 'CANARY-HALL'),
    [NOTE]: file('audience: [telegram:-5, telegram:1]', 'The ferry leaves at nine. CANARY-NOTE'),
  };
}

/** A host whose index is built. */
async function open(t, files, config = {}) {
  const host = await indexedWorld(t, { config: merge(everyone, config), files });
  return Object.assign(host, { seen: async (who) => canaries((await host.turn(who)).told) });
}

for (const [name, body] of Object.entries(HIDDEN)) {
  test(`${name} is hidden in a profile, a room file and a shared note`, async (t) => {
    const host = await open(t, filesWith({ body }));
    assert.deepEqual(await host.seen(IN_ROOM), ['ANN', 'HALL', 'NOTE']);
    assert.deepEqual(await host.seen({ ...IN_ROOM, text: 'Where is my walrus?' }), ['ANN', 'HALL']);
    const { prompt } = await host.turn({ from: '1', text: FERRY });
    assert.ok(prompt.includes(host.read(ANN).trim()), 'her own profile is whole');
    assert.deepEqual(canaries(prompt), ['ANN', 'HIDDEN', 'NOTE']);
    assert.deepEqual(await host.seen({ from: OWNER, text: FERRY }), ['HIDDEN', 'NOTE']);
  });
}

test('frontmatter is hidden, but for the listed fields and those of shownFields', async (t) => {
  const files = filesWith({ front: `${HIDDEN_FIELDS}\nrole: CANARY-ROLE\ndiet: CANARY-DIET` });
  // A note shows each property that is not withheld, and a profile only the listed ones.
  const usual = ['ANN', 'DIET', 'HALL', 'NOTE', 'ROLE', 'ROLE', 'ROLE'];
  const host = await open(t, files);
  assert.deepEqual(await host.seen(IN_ROOM), usual);
  const changed = host.reconfigured(pluginSettings({ shownFields: ['Diet'] }));
  assert.deepEqual(
    canaries((await changed.turn(IN_ROOM)).told),
    [...usual, 'DIET', 'DIET'].toSorted(),
  );
});

test('`private: true` hides the whole file from others, and the log names it', async (t) => {
  const host = await open(t, filesWith({ front: 'private: true\nname: CANARY-NAME' }));
  assert.equal((await host.turn(IN_ROOM)).told, FACTS_LINE);
  assert.deepEqual(await host.seen({ from: '1', text: FERRY }), ['ANN', 'NAME']);
  assert.deepEqual(await host.seen({ from: OWNER, text: FERRY }), ['NAME', 'NOTE']);
  for (const file of [/ann\.md.*whole file/, /hall\.md.*whole file/, /ferry\.md.*whole file/])
    assert.equal(host.logged(file).length, 1, String(file));
});

test('a hidden title or tag of a note is neither matched nor shown', async (t) => {
  const front = '---\naudience: all\ntags: [walrus] # private\n---\n';
  const host = await open(t, {
    [NOTE]: `${front}# Boats %%narwhal%%\nThe ferry leaves at nine.\n`,
  });
  assert.match(await host.prompt(IN_ROOM), /^- Boats \(memory\/ferry\.md/m);
  for (const text of ['Where is my walrus?', 'Where is my narwhal?']) {
    assert.equal(await host.prompt({ ...IN_ROOM, text }), '');
    assert.equal((await host.prompt({ from: OWNER, text })).match(/ferry\.md/g).length, 1);
  }
});

test('text that was just hidden is not quoted', async (t) => {
  const host = await open(t, filesWith({ body: 'It is blue. CANARY-BLUE' }));
  assert.ok((await host.seen(IN_ROOM)).includes('BLUE'));
  for (const [name, text] of Object.entries(filesWith({ body: '%%It is blue. CANARY-BLUE%%' })))
    host.write(name, text);
  assert.ok(!(await host.seen(IN_ROOM)).includes('BLUE'));
});

test("a member's other ids reach the room neither in the file, its path nor its name", async (t) => {
  const host = await open(t, {
    'memory/contacts/whatsapp-+12025550101.md':
      '---\nid: "whatsapp:+12025550101"\nidentities: [telegram:1, slack:U0ANN]\n---\n' +
      '# +12025550101\nCANARY-ANN\n',
    'memory/contacts/bo.md': '---\nid: slack:U0BO\nidentities: [telegram:2]\n---\nCANARY-BO\n',
    'memory/contacts/slack-U0CY.md': 'CANARY-CY\n',
    [HALL]: '---\nid: telegram:-5\nmembers: [1, slack:U0BO, slack:U0CY]\n---\n',
  });
  const { files, told } = await host.turn(IN_ROOM);
  assert.deepEqual(
    files.slice(1).map(({ name, content }) => [name, content]),
    [
      ['MEMBER_PROFILE_1.md', '---\nid: "telegram:1"\n---\nCANARY-ANN\n'],
      ['MEMBER_PROFILE_2.md', '---\nid: "telegram:2"\n---\nCANARY-BO\n'],
      ['MEMBER_PROFILE_other.md', 'CANARY-CY\n'],
    ],
  );
  assert.doesNotMatch(told, /12025550101|U0ANN|U0BO|U0CY/);
  assert.ok(told.includes(`is the file ${files[1].path}, above`));
});

test('a roster is a bounded list of names', async (t) => {
  const many = Array.from({ length: 100 }, (_, n) => `- ${100 + n} (P${n})`);
  const members = ['- 1', '- 11', '- 2', '- 3', '- id: 4\n  name: Di', '- { id: 5, name: Ed }'];
  const host = await open(
    t,
    {
      [ANN]: '---\nidentities: [telegram:1, telegram:11]\nname: Ann\n---\n',
      'memory/contacts/telegram-2.md': '# Bo <!-- CANARY-HIDDEN -->\n',
      'memory/contacts/telegram-3.md': '---\nprivate: true\nname: CANARY-HIDDEN\n---\n',
      [HALL]: `---\nid: telegram:-5\nmembers:\n${[...members, ...many].join('\n')}\n---\n`,
    },
    profiles({ groupInclusion: { enabled: false } }),
  );
  const [room, ...others] = await host.bootstrap(IN_ROOM);
  assert.match(room.content, /^members: "Ann, Bo, Di, Ed, P0, .*, P23 and 77 more"$/m);
  assert.deepEqual(others, []);
});

test('explain names the file, the lines and the reason, and never the text', async (t) => {
  const host = await open(t, filesWith({ body: `${HIDDEN['a tagged item']}\n\n## Secret\nx` }));
  const report = json('explain', 'telegram:1', '--room', 'telegram:-5', '--message', FERRY);
  const hidden = report.leftOut.filter(({ what }) => what.startsWith('hidden text'));
  const about = (file) =>
    hidden
      .filter(({ what }) => what.endsWith(host.at(file)))
      .map(({ what, reason }) => `${/lines? ([\d-]+)/.exec(what)[1]}: ${reason}`);
  const expected = [
    '7: it is marked as private',
    "9-10: the section's heading or label marks it as private",
  ];
  assert.deepEqual([about(ANN), about(NOTE)], [expected, expected]);
  assert.match(about(HALL)[0], /^3-4: this frontmatter is not shown/);
  assert.doesNotMatch(JSON.stringify(report), /walrus/);
});

test('a comment that is never closed hides the rest, and the log and doctor say so', async (t) => {
  const host = await open(t, filesWith({ body: '<!-- to do\n\n# More\nCANARY-HIDDEN' }));
  assert.deepEqual(await host.seen(IN_ROOM), ['ANN', 'HALL', 'NOTE']);
  assert.equal(host.logged(/(ann|hall|ferry)\.md.*may not be closed/).length, 3);
  const findings = json('doctor').findings.map(({ message }) => message);
  assert.ok(findings.some((message) => /ann\.md, line 7: .*may not be closed/.test(message)));
});

test('a circle stands in an audience, and a change of it holds on the next turn', async (t) => {
  const note = (front, canary) => `---\n${front}\n---\nThe ferry leaves. CANARY-${canary}\n`;
  const host = await open(
    t,
    {
      'memory/a.md': note('audience: [Family, telegram:3]', 'FAMILY'),
      'memory/b.md': note('audience: [family, friends]', 'UNKNOWN'),
      'memory/c.md': note('audience: all\nexcept: family', 'EXCEPT'),
    },
    pluginSettings({ circles: { family: ['telegram:1', 'telegram:-5'] } }),
  );
  const readers = [{ from: '1' }, { from: '2' }, { from: '3' }, { from: '2', room: '-5' }];
  const told = async (gateway) => {
    const turns = readers.map((who) => gateway.prompt({ ...who, text: FERRY }));
    return (await Promise.all(turns)).map((prompt) => canaries(prompt).join());
  };
  assert.deepEqual(await told(host), ['FAMILY', '', 'FAMILY', 'FAMILY']);
  assert.equal(host.logged(/b\.md:2: audience: .*no circle has that name/).length, 1);
  const changed = host.reconfigured(pluginSettings({ circles: { family: ['telegram:2'] } }));
  assert.deepEqual(await told(changed), ['', 'FAMILY', 'FAMILY', '']);
});
