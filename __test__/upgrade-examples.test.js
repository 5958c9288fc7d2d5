// The examples in the manual of 0.1.0 still work. Those that do not have a step in CHANGELOG.md.
// gateway/routes has the ways of installing, and package.test.js the audit and the benchmark.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { lendSend } from '../examples/sdk.js';
import { FALSE_CLOCK, confined, test } from './support/confined.js';
import { TARGET } from './support/installer.js';
import { OWNER, records, replace, store } from './support/intents.js';
import { oldHome, saved } from './support/old-home.js';
import { GUEST, ROOM, clawvault, indexedWorld } from './support/vault.js';
import { until } from './support/wait.js';
import { canaries, merge, pluginSettings, profiles, root, world } from './support/world.js';

confined('each command gives its result, as text and as JSON', FALSE_CLOCK, (t) => {
  const my = oldHome(t);
  my.ok(['install']);
  const idOf = (status) =>
    records(my.at('.openclaw/intents')).find((intent) => intent.status === status).id;
  const [pending, failed] = ['pending', 'failed'].map(idOf);
  const reading = {
    'explain telegram:1002': /Audience: +the person telegram:1002[^]*CANARY-TEO-PRIVATE/,
    'explain telegram:1002 --room telegram:-100200': /CANARY-KITCHEN/,
    'explain telegram:1001 --message boiler': /Osei Heating/,
    'explain --key agent:main:telegram:group:-100200': /CANARY-KITCHEN/,
    'explain telegram:1001 --key agent:main:main --agent main': /CANARY-MARIT-PRIVATE/,
    people: /teo\.md/,
    'forget telegram:1002': /teo\.md/,
    audit: /contacts/,
    'intents list --status failed': /CANARY-FAILED/,
    [`intents show ${failed}`]: /chat not found/,
    'recall boiler': /Osei Heating/,
    'install --hooks-only --dry-run': /Nothing to change/,
    'uninstall --dry-run': /this would/,
  };
  for (const [line, expected] of Object.entries(reading)) {
    assert.match(my.run(line.split(' ')).stdout, expected, line);
    my.ok(line.split(' '));
  }
  assert.match(my.run(['doctor']).stdout, /chat not found/);
  my.ok(['audit', my.at('.openclaw/workspace/memory/contacts')]);

  const teo = '.openclaw/workspace/memory/contacts/teo.md';
  const isLinked = () => fs.readFileSync(my.at(teo), 'utf8').includes('slack:U1');
  my.ok(['link', 'telegram:1002', 'slack:U1']);
  assert.ok(isLinked());
  my.ok(['unlink', 'slack:U1']);
  assert.ok(!isLinked());
  my.ok(['intents', 'cancel', pending]);
  my.ok(['intents', 'retry', failed]);
  const statusOf = (id) => records(my.at('.openclaw/intents')).find((it) => it.id === id).status;
  assert.deepEqual([pending, failed].map(statusOf), ['cancelled', 'triggered']);
  my.ok(['forget', 'telegram:1002', '--yes']);
  assert.ok(!my.has(teo));
});

confined('each setting is still known, and takes its value', FALSE_CLOCK, (t) => {
  const my = oldHome(t);
  for (const name of ['contacts/_EXAMPLE-contact.md', 'groups/_EXAMPLE-channel.md'])
    fs.writeFileSync(my.at(`.openclaw/workspace/memory/${name}`), '# <Name>\n');
  const forProfiles = profiles({
    createOnMiss: true,
    autoRoster: false,
    contactsDir: 'memory/contacts',
    groupDir: 'memory/groups',
    contactTemplate: 'memory/contacts/_EXAMPLE-contact.md',
    channelTemplate: 'memory/groups/_EXAMPLE-channel.md',
    identityResolution: { enabled: true, cacheTtlMs: 0, maxFiles: 100_000, scanConcurrency: 16 },
    groupInclusion: { enabled: true, maxContacts: 100, profileDepth: 'small', maxTotalChars: 1e6 },
  });
  const forContinuity = clawvault({
    vaultPath: '~/.openclaw/workspace/memory',
    maxContextResults: 50,
    maxRecapMessages: 50,
    maxSnippetChars: 2000,
    recapTurns: 100,
  });
  const forIntents = pluginSettings({
    intentsDir: '~/.openclaw/intents',
    triggerTypes: { home_event: 'From the doorbell. Fields: door (front, back), carrier' },
    maxContextChars: 6000,
    recentActivityWindowMs: 21_600_000,
    logRetentionMs: 172_800_000,
    notifyExecutorIntervalMs: 60_000,
    notifyTimeoutMs: 60_000,
    fallbackNotifyChannel: 'telegram',
    openclawBin: my.at('bin/openclaw'),
  });
  my.configure([forProfiles, forContinuity, forIntents].reduce(merge));
  const { passed, findings } = my.ok(['install']).doctor;
  assert.ok(passed.includes('settings'), JSON.stringify(findings));
});

test("the plugin's schema, by which the host refuses a config, has lost no setting or tool", () => {
  const namesIn = (schema, prefix = '') =>
    Object.entries({ ...schema?.properties, '*': schema?.additionalProperties })
      .filter(([, inner]) => typeof inner === 'object')
      .flatMap(([name, inner]) => [prefix + name, ...namesIn(inner, `${prefix}${name}.`)]);
  const [before, now] = [
    saved.files[`${TARGET}/openclaw.plugin.json`].text,
    fs.readFileSync(path.join(root, 'openclaw.plugin.json'), 'utf8'),
  ]
    .map((text) => JSON.parse(text))
    .map(({ configSchema, contracts }) => [...namesIn(configSchema), ...contracts.tools]);
  assert.ok(before.includes('agents.*.actorFor'));
  assert.deepEqual(
    before.filter((name) => !now.includes(name)),
    [],
  );
});

test('each tool call, each condition and a record from another program work', async (t) => {
  const sent = [];
  lendSend(async ({ payloads }) => (sent.push(payloads[0].text), { status: 'sent' }));
  const triggerTypes = { home_event: 'From the doorbell.' };
  const host = await store(t, { settings: { triggerTypes } });
  const record = {
    id: 'parcel-1',
    status: 'pending',
    description: 'A parcel is at the front door',
    trigger: { type: 'home_event', conditions: { event: 'parcel' } },
    notify_agent: 'main',
    action: {
      type: 'notify',
      channel: 'telegram',
      target: '1001',
      message_template: 'Parcel from {{carrier}}',
    },
    expires_at: new Date(Date.now() + 3_600_000).toISOString(),
  };
  replace(host.folder, 'pending.json', JSON.stringify([record]));
  const create = async (trigger_data, rest) => {
    const args = { trigger_type: 'home_event', description: record.description, trigger_data };
    await host.tool('intent_create', { ...args, ...rest }, OWNER);
    return host.records().at(-1).id;
  };
  const action_message_template = 'Parcel from {{carrier}} at the {{door}} door';
  const notices = [
    await create({ door: 'front', event: 'parcel' }, { action_message_template }),
    await create(
      { door: 'FRONT' },
      { action_message_template: '{{box.kg}} {{none}}', channel: 'telegram', target: '1001' },
    ),
  ];
  const asTask = { action_type: 'agent_task', notify_agent: 'main', expires_at: record.expires_at };
  const tasks = [];
  for (const conditions of [
    { code: '200' },
    { carrier_contains: 'nord', tags_contains: 'frag' },
    { min_code: 200, max_code: 200 },
    { 'box.kg': 2 },
    {},
  ])
    tasks.push(await create(conditions, asTask));
  const judged = await create({ description: 'It looks heavy' }, asTask);
  const missing = await create({ floor: 1 }, asTask);

  const data = { door: 'front', event: 'parcel', carrier: 'PostNord' };
  Object.assign(data, { code: 200, tags: ['fragile'], box: { kg: 2 } });
  const event = { agent: 'doorbell', text: 'A parcel was left', type: 'home_event', data };
  const { triggered } = await host.tool('log_activity', event);
  assert.deepEqual(triggered, [record.id, ...notices, ...tasks]);
  await until(() => sent.length === 3, 'the notifications');
  assert.deepEqual(sent.toSorted(), [
    '2 N/A',
    'Parcel from PostNord',
    'Parcel from PostNord at the front door',
  ]);

  const update = (args) => host.tool('intent_update', args, OWNER);
  await update({ id: judged, status: 'triggered', message: 'It is', trigger_data: { kg: 30 } });
  await update({ id: tasks[0], status: 'completed' });
  await update({ id: missing, status: 'cancelled' });
  assert.deepEqual(
    [judged, tasks[0], missing].map((id) => host.record(id).status),
    ['triggered', 'completed', 'cancelled'],
  );
  const said = async (...call) => JSON.stringify(await host.tool(...call, OWNER));
  assert.ok(
    (await said('intent_list', { status: 'cancelled', type: 'home_event' })).includes(missing),
  );
  assert.match(await said('list_trigger_types', {}), /From the doorbell/);
});

test('a profile answers to each of its ids, and a template is filled in', async (t) => {
  const host = await world(t, {
    config: profiles({ createOnMiss: true }),
    files: {
      'memory/contacts/marit.md':
        '---\nid: "telegram:1001"\nidentities:\n  - "whatsapp:+12025550141"\n---\nCANARY-MARIT',
      'memory/contacts/ann.md': '---\nidentities: slack:U1 telegram:7\n---\nCANARY-ANN',
      'memory/contacts/telegram-8.md': 'CANARY-BY-NAME',
      'memory/contacts/_EXAMPLE-contact.md':
        '---\nid: "<channel>:<user_id>"\n---\n# <Name>\nMet on YYYY-MM-DD.\n',
    },
  });
  const toldTo = async (channel, from) => (await host.turn({ channel, from, name: 'Ines' })).told;
  for (const [channel, from, name] of [
    ['whatsapp', '+12025550141', 'MARIT'],
    ['slack', 'U1', 'ANN'],
    ['telegram', '7', 'ANN'],
    ['telegram', '8', 'BY-NAME'],
  ])
    assert.deepEqual(canaries(await toldTo(channel, from)), [name]);
  assert.match(await toldTo('telegram', '9'), /"telegram:9"[^]*# Ines\nMet on \d{4}-\d\d-\d\d/);
});

test("a note's frontmatter and audience are read, and each message finds its note", async (t) => {
  const found = {
    'What have I bought?': 'Buying a ladder.',
    'Which is my favourite cafe?': 'My favorite café is Lund.',
    'Where does Mel live?': 'Melanie lives in Ystad.',
    'When does our trash go out?': 'The rubbish goes out on Monday.',
    'When is my apointment?': 'The appointment is at nine.',
    '我的护照在哪里？': '护照放在书房的抽屉里。',
  };
  const notes = Object.values(found).map((text, at) => [`memory/note-${at}.md`, text]);
  const host = await indexedWorld(t, {
    files: {
      ...Object.fromEntries(notes),
      'memory/a.md':
        `---\ntitle: Boiler\ntags: [heating]\ndate: 12 March 2026\n` +
        `audience: [telegram:${GUEST}, "telegram:${ROOM}"]\n---\nServiced by Osei.`,
    },
  });
  for (const [text, note] of Object.entries(found))
    assert.ok((await host.prompt({ ...OWNER, text })).includes(note), text);
  const recalls = async (who) =>
    /Boiler \(memory\/a\.md, 2026-03-12\): Serviced/.test(
      await host.prompt({ ...who, text: 'Who serviced our boiler?' }),
    );
  const readers = [OWNER, { from: GUEST }, { from: '9', room: ROOM }, { from: '9' }];
  assert.deepEqual(await Promise.all(readers.map(recalls)), [true, true, true, false]);
});
