// What clawbrief 0.1.0 stored still opens, and its install can be upgraded and undone.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { VERSION } from '../handler.js';
import { FALSE_CLOCK, confined } from './support/confined.js';
import { TARGET } from './support/installer.js';
import { records } from './support/intents.js';
import { KITCHEN, MARIT, TEO, oldHome, saved } from './support/old-home.js';
import { until } from './support/wait.js';
import { canaries, snapshot } from './support/world.js';

const CRASHED = /The gateway crashed (at|between) /;
const STRANGER = { from: '3001' };
const FORGOTTEN = { from: '4001' };

/** The owner's, which 0.1.0 showed to a chat in `audiences` too. */
const OPEN_INTENTS = ['ACTIVITY', 'PENDING', 'TASK'];
const NOTIFICATIONS = ['COMPLETED', 'DOUBTFUL', 'FAILED', 'SENDING'];
const TO_MARIT = [...OPEN_INTENTS, ...NOTIFICATIONS, 'MARIT', 'MARIT-PRIVATE', 'SAID-MARIT'];
const TO_KITCHEN = [
  ...OPEN_INTENTS,
  'CUT-OFF',
  'KITCHEN',
  'PENDING-KITCHEN',
  'SAID-KITCHEN',
  'TEO',
];

/** The next turn of `who` is told of the crash and of `expected`, and of nothing else. */
async function assertTold(host, who, expected) {
  const { told } = await host.turn(who);
  assert.deepEqual([...new Set(canaries(told))], expected.toSorted());
  assert.match(told, CRASHED);
  return told;
}

/** Starts a gateway, and waits until it has settled the send that the crash cut off. */
async function started(my) {
  const host = await my.start();
  const isSending = ({ status }) => status === 'sending';
  await until(() => !records(my.at('.openclaw/intents')).some(isSending), 'the cut-off send');
  return host;
}

confined('each turn is told what 0.1.0 kept for it, and no more', FALSE_CLOCK, async (t) => {
  const my = oldHome(t);
  const host = await started(my);
  await assertTold(host, FORGOTTEN, []);
  await assertTold(host, STRANGER, ['SAID-STRANGER']);
  await assertTold(host, TEO, ['SAID-TEO', 'TEO', 'TEO-PRIVATE']);
  assert.match(await assertTold(host, KITCHEN, TO_KITCHEN), /cut off.*CANARY-CUT-OFF/);
  await assertTold(host, MARIT, TO_MARIT);
  // The notice is told once. The recap of the reset lasts for two more turns.
  const { told } = await host.turn(MARIT);
  assert.doesNotMatch(told, CRASHED);
  assert.match(told, /before \/new[^<]*CANARY-SAID-MARIT/);
  assert.deepEqual(
    host.log.filter((line) => /damaged|cannot/.test(line)),
    [],
  );
});

confined('a crash that 0.1.0 recorded is told after a clean stop', FALSE_CLOCK, async (t) => {
  const my = oldHome(t);
  fs.rmSync(my.at('.openclaw/clawbrief/continuity/gateway.running'));
  assert.match(await assertTold(await started(my), KITCHEN, TO_KITCHEN), /cut off/);
});

confined('its checkpoint is known as ours, and stays beside the next', FALSE_CLOCK, async (t) => {
  const my = oldHome(t);
  const vault = '.openclaw/workspace/memory/.clawvault';
  const host = await started(my);
  await host.turn({ ...MARIT, text: 'Book the ferry to the island' });
  // While this flag is up, the last checkpoint is replaced only if it is known to be ours.
  fs.writeFileSync(my.at(`${vault}/dirty-death.flag`), saved.madeAt);
  await host.reset(MARIT);
  assert.match(fs.readFileSync(my.at(`${vault}/last-checkpoint.json`), 'utf8'), /ferry/);
  const kept = snapshot(my.at(`${vault}/checkpoints`)).map(([, text]) => JSON.parse(text));
  assert.equal(kept.length, 2);
  assert.equal(kept[0].workingOn, 'Please order the paint CANARY-SAID-MARIT');
});

confined('its intents keep their status, and only due ones are sent', FALSE_CLOCK, async (t) => {
  const my = oldHome(t);
  const host = await started(my);
  const all = () =>
    ['pending.json', 'archive.json'].flatMap((name) => records(my.at('.openclaw/intents'), name));
  const fates = all().map((it) => [
    canaries(it.description)[0],
    it.doubtful ? 'doubtful' : it.status,
  ]);
  assert.deepEqual(Object.fromEntries(fates), {
    PENDING: 'pending',
    'PENDING-KITCHEN': 'pending',
    TASK: 'triggered',
    CANCELLED: 'cancelled',
    COMPLETED: 'completed',
    FAILED: 'failed',
    DOUBTFUL: 'doubtful',
    SENDING: 'doubtful',
    EXPIRED: 'expired',
  });
  assert.equal(my.ok(['intents', 'list']).intents.length, fates.length);

  const listed = async (who) => canaries(JSON.stringify(await host.tool('intent_list', {}, who)));
  assert.ok((await listed(KITCHEN)).includes('PENDING-KITCHEN'));
  assert.deepEqual(await listed(TEO).catch(() => []), []);

  for (const data of [{ door: 'front', event: 'parcel', carrier: 'PostNord' }, { event: 'ring' }]) {
    const count = my.sent.length;
    await host.tool('log_activity', { agent: 'doorbell', text: 'Ding', type: 'home_event', data });
    await until(() => my.sent.length > count, 'the notification');
  }
  await host.stop();
  assert.deepEqual(my.sent, [
    ['1001', 'Parcel from PostNord at the front door'],
    ['-100200', 'CANARY-PENDING-KITCHEN'],
  ]);
});

confined('its senders and its roster are listed', FALSE_CLOCK, (t) => {
  const { stdout } = oldHome(t).run(['people']);
  assert.match(stdout, /telegram:3001 +"Ines"/);
  assert.match(stdout, /Teo.*telegram:1002 +in telegram:-100200/);
});

confined('install upgrades it, and uninstall restores the originals', FALSE_CLOCK, async (t) => {
  const my = oldHome(t);
  const { findings } = JSON.parse(my.run(['doctor', '--json']).stdout);
  assert.ok(findings.some(({ message }) => /the host loads an older intent-context/.test(message)));

  const { doctor } = my.ok(['install']);
  const { version } = JSON.parse(fs.readFileSync(my.at(`${TARGET}/package.json`), 'utf8'));
  assert.equal(version, VERSION);
  for (const check of ['addon', 'copies', 'hooks', 'plugin', 'settings', 'transcripts', 'vault'])
    assert.ok(doctor.passed.includes(check), JSON.stringify(doctor.findings));
  assert.deepEqual(my.ok(['install']).changes, []);

  // The owner stays on the main session. Everybody else starts a conversation of their own.
  assert.equal(my.config().session.dmScope, 'per-channel-peer');
  const host = await started(my);
  await assertTold(host, MARIT, TO_MARIT);
  await assertTold(host, KITCHEN, TO_KITCHEN);
  await assertTold(host, { ...TEO, key: 'agent:main:telegram:direct:1002' }, [
    'TEO',
    'TEO-PRIVATE',
  ]);
  await host.stop();

  const data = () => ['workspace', 'intents'].map((name) => snapshot(my.at(`.openclaw/${name}`)));
  const kept = data();
  my.ok(['uninstall'], { from: my.at(TARGET) });
  const { '.openclaw/openclaw.json': config, ...originals } = saved.originals;
  const [configNow, files] = my.state();
  assert.deepEqual(configNow, JSON.parse(config.text));
  assert.deepEqual(
    files.filter(([name]) => !/^\.openclaw.(workspace|intents)/.test(name)),
    Object.entries(originals).map(([name, { text }]) => [name, text]),
  );
  assert.deepEqual(data(), kept);
});
