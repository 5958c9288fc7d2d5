// Cases 1-18 and 25 of cases/README.md, through the hook and the plugin.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { canaries, cases, profiles, root, world } from './support/world.js';

const everyone = profiles({ groupInclusion: { enabled: true } });
const creating = profiles({ createOnMiss: true, groupInclusion: { enabled: true } });
const QUIZ = 'memory/groups/telegram--1007000000013.md';
const SIGNAL = 'Qm9va0Ns/dWIrSW52ZW50ZWQ+R3JvdXBJZDAwMDAwMTc=';

/** The canaries that a direct chat with `id` is told. */
async function direct(host, id) {
  const [, channel, from] = /^(.*?):(.*)$/.exec(id);
  return canaries((await host.turn({ channel, from })).told);
}

const names = (files) => files.map((file) => file.name);

test('1, 2, 4-9, 11: each id resolves to its own file, or to nobody', async (t) => {
  const host = await world(t, { withCases: true });
  const expected = {
    'ODILE-PRIVATE': [
      'telegram:700000001',
      'slack:U0ODILE001',
      'sms:+12025550101',
      'phone:+12025550101',
      'imessage:ODILE@example.com',
      'facetime:odile@example.com',
      'whatsapp:100000000000001@lid',
      'signal:uuid:00000000-0000-4000-8000-000000000001',
      'googlechat:users/100000000000000000001',
    ],
    TOBIAH: ['telegram:700000002'],
    WREN: ['telegram:700000004'],
    BAKER: ['telegram:700000005'],
    BRAM: [
      'telegram:700000006',
      'discord:900000000000000006',
      'whatsapp:+12025550106',
      'irc:bram!~b@host.example.net',
    ],
    CASS: ['telegram:700000007'],
    YSOLDE: ['msteams:00000000-0000-4000-8000-00000000ab08'],
    DUNYA: ['telegram:700000009'],
    FEN: ['matrix:@Fen:example.org'],
  };
  for (const [canary, ids] of Object.entries(expected))
    for (const id of ids) assert.deepEqual(await direct(host, id), [canary], id);
  const nobody = [
    'whatsapp:+12025550101',
    'discord:700000001',
    'telegram:700000099',
    'telegram:700000066',
    'matrix:@fen:example.org',
  ];
  for (const id of nobody) assert.deepEqual(await direct(host, id), [], id);
});

test('3: the template is never injected, and renders a name as text', async (t) => {
  const host = await world(t, { withCases: true, config: creating });
  assert.equal(
    (await host.turn({ channel: '_EXAMPLE', from: 'contact' })).told.includes('<Name>'),
    false,
  );
  await host.received({ from: '700000003', room: '-1007000000013', name: 'Ann "$&" Lee' });
  const text = host
    .read('memory/contacts/telegram-700000003.md')
    .replace(/\d{4}-\d\d-\d\d/, 'TODAY');
  const front = '---\nid: "telegram:700000003"\nname: "Ann \\"$&\\" Lee"\nfirst_seen: TODAY\n---\n';
  const hints =
    '<!-- replace the hints below -->\n- Likes: [a thing]\n- Review on: {{YYYY-MM-DD}}\n';
  assert.equal(text, `${front}# Ann "$&" Lee\n${hints}`);
});

test('4, 5, 7, 10, 12: the audit', () => {
  const audit = (folder) =>
    JSON.parse(
      execFileSync(process.execPath, [
        `${root}/scripts/profiles.js`,
        'audit',
        `${cases}/workspace/memory/${folder}`,
      ]),
    );
  const bases = (files) => files.map((file) => path.basename(file));
  const report = audit('contacts');
  assert.deepEqual(
    [report.markdownFiles, report.indexedFiles, report.resolvableIdentities],
    [11, 10, 20],
  );
  assert.deepEqual(Object.keys(report.explicitIdentityCollisions), ['slack:U0TWIN0009']);
  assert.deepEqual(bases(report.explicitIdentityCollisions['slack:U0TWIN0009']), [
    'dunya.md',
    'slack-u0twin0009.md',
  ]);
  assert.deepEqual(bases(report.placeholderFiles), ['telegram-700000004.md']);
  assert.deepEqual(report.filesWithoutResolvableIdentity, []);
  const about = (name) => report.warnings.filter(({ file }) => path.basename(file) === name);
  assert.match(
    about('telegram-700000004.md')[0].cause,
    /placeholder; write id: "telegram:700000004"/,
  );
  assert.match(
    about('telegram-700000005.md')[0].cause,
    /channel:id; write id: "telegram:700000005"/,
  );
  const lines = about('cass.md').map(({ line }) => line);
  assert.deepEqual(lines.slice(0, 2), [4, 5]);
  assert.deepEqual(bases(audit('people').filesWithoutResolvableIdentity), ['greer.md']);
});

test('8: a cut never splits a character, and an edit keeps BOM and CRLF', async (t) => {
  const room =
    '\ufeff---\r\nmembers:\r\n  - "00000000-0000-4000-8000-00000000ab08"\r\n---\r\nRoom\r\n';
  const ysolde =
    fs.readFileSync(`${cases}/workspace/memory/contacts/ysolde.md`, 'utf8').slice(1) +
    'and more '.repeat(20);
  const marker = '\n\n... (profile truncated by profile-injector)';
  const maxTotalChars = ysolde.indexOf('🌱') + 1 + marker.length;
  const files = {
    'memory/groups/msteams-r1.md': room,
    'memory/contacts/ysolde.md': `\ufeff${ysolde}`,
  };
  const host = await world(t, {
    files,
    config: profiles({ groupInclusion: { enabled: true, maxTotalChars } }),
  });
  const turn = await host.turn({ channel: 'msteams', room: 'r1', from: 'b2' });
  assert.equal(turn.files[1].content, ysolde.slice(0, ysolde.indexOf('🌱')) + marker);
  assert.equal(
    host.read('memory/groups/msteams-r1.md'),
    room.replace('08"\r\n', '08"\r\n  - "b2"\r\n'),
  );
});

test('10, 15: a collision costs only its claimants, and is logged once', async (t) => {
  const host = await world(t, { withCases: true, config: creating });
  const before = [host.list('memory/contacts'), host.list('memory/groups')];
  assert.deepEqual(await direct(host, 'slack:U0TWIN0009'), []);
  const { files, told } = await host.turn({
    key: 'agent:main:slack:channel:c0garden15',
    channel: 'slack',
    from: 'U0TWIN0009',
  });
  assert.deepEqual(names(files), ['CHANNEL_PROFILE.md', 'MEMBER_PROFILE_U0ODILE001.md']);
  assert.deepEqual(canaries(told), ['GARDEN']);
  assert.deepEqual([host.list('memory/contacts'), host.list('memory/groups')], before);
  assert.equal(host.logged(/Identity collision/).length, 1);
  assert.match(host.logged(/Identity collision/)[0], /dunya\.md and .*slack-u0twin0009\.md/);
});

test('12: ids in prose resolve for nobody', async (t) => {
  const host = await world(t, {
    withCases: true,
    config: profiles({ contactDir: 'memory/people' }),
  });
  for (const id of ['telegram:700000012', 'phone:+12025550112', 'telegram:700000001'])
    assert.deepEqual(await direct(host, id), []);
});

test('13: the roster is read in order and gains one line', async (t) => {
  const host = await world(t, { withCases: true, config: everyone });
  const before = host.read(QUIZ);
  const stat = fs.statSync(host.at(QUIZ));
  const { files, told } = await host.turn({
    key: 'agent:main:telegram:group:-1007000000013:topic:4',
    from: '700000001',
  });
  assert.deepEqual(names(files), [
    'CHANNEL_PROFILE.md',
    ...[1, 2, 6].map((n) => `MEMBER_PROFILE_70000000${n}.md`),
  ]);
  assert.deepEqual(files[0], {
    name: 'CHANNEL_PROFILE.md',
    path: host.at(QUIZ),
    content: [
      '---',
      'id: "telegram:-1007000000013"',
      'name: "Quiz night"',
      'members: "Odile Varnhagen, Person: Tobiah Quell and 1 more"',
      '---',
      'No spoilers before Friday. CANARY-QUIZ\n',
    ].join('\n'),
    missing: false,
  });
  assert.deepEqual(canaries(told), ['BRAM', 'QUIZ', 'TOBIAH']);
  assert.equal(fs.statSync(host.at(QUIZ)).ctimeMs, stat.ctimeMs);
  await host.received({ room: '-1007000000013', from: '700000007' });
  assert.equal(host.read(QUIZ), before.replace('vibe:', '  - 700000007\nvibe:'));
});

test('14, 16: unquoted snowflakes and phone numbers keep every character', async (t) => {
  const host = await world(t, {
    withCases: true,
    config: creating,
    files: { 'memory/contacts/discord-900000000000000007.md': 'CANARY-7' },
  });
  const groups = host.list('memory/groups');
  const discord = await host.bootstrap({ key: 'agent:main:discord:channel:900000000000000014' });
  assert.deepEqual(
    discord.flatMap((file) => canaries(file.content)),
    ['SYNTH', 'BRAM', '7'],
  );
  const plot = await host.bootstrap({ channel: 'whatsapp', room: '120363000000000016@g.us' });
  assert.deepEqual(
    plot.map((file) => path.basename(file.path)),
    ['whatsapp-g-allotment.md', 'bram.md', 'odile.md'],
  );
  assert.deepEqual(host.list('memory/groups'), groups);
});

test('15: a list of objects gains an object', async (t) => {
  const host = await world(t, { withCases: true });
  const before = host.read('memory/groups/slack-C0GARDEN15.md');
  await host.received({
    key: 'agent:main:slack:channel:c0garden15',
    channel: 'slack',
    from: 'U0NEW00001',
  });
  assert.equal(
    host.read('memory/groups/slack-C0GARDEN15.md'),
    before.replace('no id"\n', 'no id"\n  - id: "U0NEW00001"\n'),
  );
});

test('17: an encoded name is found in its exact case, and takes a first member', async (t) => {
  const host = await world(t, { withCases: true });
  assert.deepEqual(await host.bootstrap({ channel: 'signal', room: SIGNAL.toLowerCase() }), []);
  const { files } = await host.turn({ channel: 'signal', room: SIGNAL, from: '+12025550199' });
  assert.match(host.read(files[0].path), /^members: \["\+12025550199"\]$/m);
  host.write(files[0].path, 'CANARY-BY-NAME');
  assert.deepEqual(canaries((await host.turn({ channel: 'signal', room: SIGNAL })).told), [
    'BY-NAME',
  ]);
});

test('18: a room made from a template without frontmatter gets a roster', async (t) => {
  const host = await world(t, { withCases: true, config: creating });
  await host.turn({ room: '-55', from: '700000002' });
  const body = host.read('memory/groups/_EXAMPLE-channel.md');
  const made = host.read('memory/groups/telegram--55.md').replace(/\d{4}-\d\d-\d\d/, 'YYYY-MM-DD');
  assert.equal(made, `---\nid: "telegram:-55"\nmembers: ["700000002"]\n---\n${body}`);
});

for (const row of JSON.parse(fs.readFileSync(`${cases}/session-keys.json`, 'utf8'))) {
  test(`25: ${row.note}`, async (t) => {
    const session = row.note.includes('identityLinks')
      ? { identityLinks: { odile: ['telegram:700000001'] } }
      : {};
    if (row.note.includes('groupScope')) session.groupScope = 'main';
    const host = await world(t, {
      withCases: true,
      config: { session, ...profiles({ autoRoster: false }) },
    });
    const { told } = await host.turn({
      key: row.sessionKey,
      channel: row.channel,
      from: row.senderId ?? undefined,
      chat: row.chatId,
    });
    const isRoom = /:(group|channel):/.test(row.sessionKey) || Boolean(row.chatId);
    const openText = (file) => {
      const body = host.read(file).replace(/^\ufeff?---\r?\n[^]*?\n---/, '');
      return body.split('## Private')[0].trim();
    };
    const shown = (folder) =>
      host
        .list(`memory/${folder}`)
        .filter((name) => told.includes(openText(`memory/${folder}/${name}`)));
    assert.deepEqual(shown('contacts'), row.expect.contact ? [row.expect.contact] : []);
    assert.deepEqual(shown('groups'), row.expect.room ? [row.expect.room] : []);
    assert.equal(
      told.includes('CANARY-ODILE-PRIVATE'),
      row.expect.contact === 'odile.md' && !isRoom,
    );
  });
}
