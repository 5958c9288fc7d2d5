// Has clawbrief 0.1.0 live in a temporary HOME, and saves what it leaves there as home.json.
// Usage: make.js <a checkout of commit 90fc19c, after `node scripts/build.js dev`>
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { until } from '../../support/wait.js';

const [checkout, life] = process.argv.slice(2);
const old = (file) => import(pathToFileURL(path.resolve(checkout, file)));
const { StandIn } = await old('examples/host.js');
const { lendSend } = await old('examples/sdk.js');
const { records } = await old('__test__/support/intents.js');
const { oldHook, oldPlugin } = await old('__test__/support/originals.js');
const { write } = await old('__test__/support/world.js');

const home = life ? process.env.HOME : fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-old-'));
const at = (name) => path.join(home, '.openclaw', name);

const PACKAGE = '.openclaw/hooks/profile-injector/';
const MARIT = { from: '1001' };
const TEO = { from: '1002' };
const KITCHEN = { from: '1002', room: '-100200' };
const STRANGER = { from: '3001', name: 'Ines' };
const LODGER = { from: '4001' };

const CONFIG = {
  commands: { ownerAllowFrom: ['telegram:1001'] },
  channels: { telegram: { dmPolicy: 'open', allowFrom: ['*'] } },
  hooks: { internal: { entries: { 'profile-injector': { enabled: true } } } },
  plugins: {
    allow: ['telegram'],
    load: { paths: ['~/intent-context'] },
    entries: {
      'intent-context': {
        config: {
          notifyExecutorIntervalMs: 10,
          agents: {
            main: {
              actorFor: ['main'],
              watchedTriggerTypes: ['home_event'],
              ambientScope: 'all',
              audiences: ['telegram:-100200'],
            },
          },
        },
      },
    },
  },
};

const MEMORY = {
  '.clawvault.json': '{}',
  'contacts/marit.md':
    '---\nid: "telegram:1001"\nidentities:\n  - "whatsapp:+12025550141"\n---\n# Marit\n' +
    'Likes short answers. CANARY-MARIT\n\n## Private\nSaving for a kayak. CANARY-MARIT-PRIVATE\n',
  'contacts/teo.md':
    '---\nid: "telegram:1002"\n---\n# Teo\nCooks on weekdays. CANARY-TEO\n\n' +
    '## Private\nHas a job interview. CANARY-TEO-PRIVATE\n',
  'contacts/lodger.md': '---\nid: "telegram:4001"\n---\nCANARY-LODGER\n',
  'groups/kitchen.md':
    '---\nid: "telegram:-100200"\nmembers:\n  - "1001"\n---\nThe family chat. CANARY-KITCHEN\n',
  'house/boiler.md': '# Boiler\nServiced on 12 March by Osei Heating. CANARY-BOILER\n',
};

/** Two gateways, one after the other. Each is killed. */
const LIVES = {
  async first(host) {
    for (const [who, name] of [
      [MARIT, 'MARIT'],
      [TEO, 'TEO'],
      [KITCHEN, 'KITCHEN'],
      [STRANGER, 'STRANGER'],
      [LODGER, 'LODGER'],
    ])
      await host.turn({ ...who, text: `Please order the paint CANARY-SAID-${name}` });
    await host.reset(MARIT);
    await host.prompt({ ...KITCHEN, text: 'And the brushes CANARY-CUT-OFF' });
    await untilSaved('clawbrief/continuity/recaps', 'CUT-OFF');
    await untilSaved('clawbrief/senders', 'Ines');
  },

  async second(host) {
    const answers = {
      'CANARY-COMPLETED': () => ({ status: 'sent' }),
      'CANARY-FAILED': () => ({ status: 'failed', error: new Error('chat not found') }),
      'CANARY-DOUBTFUL': () => Promise.reject(new Error('the connection broke')),
      'CANARY-SENDING': () => new Promise(() => {}),
    };
    lendSend(async ({ payloads }) => answers[payloads[0].text]());
    const create = async (name, args, who = MARIT) => {
      const description = `CANARY-${name}`;
      await host.tool('intent_create', { trigger_type: name, description, ...args }, who);
      return recordOf(name).id;
    };
    const fire = (type) =>
      host.tool('log_activity', { agent: 'doorbell', text: 'CANARY-ACTIVITY', type, data: {} });

    const parcel = {
      trigger_type: 'home_event',
      trigger_data: { door: 'front', event: 'parcel' },
      action_message_template: 'Parcel from {{carrier}} at the {{door}} door',
    };
    await create('PENDING', parcel);
    const ring = { trigger_type: 'home_event', trigger_data: { event: 'ring' } };
    await create('PENDING-KITCHEN', ring, KITCHEN);
    await create('TASK', { action_type: 'agent_task' });
    await fire('TASK');
    await host.tool('intent_update', { id: await create('CANCELLED'), status: 'cancelled' }, MARIT);
    await create('EXPIRED', { expires_at: new Date(Date.now() + 1000).toISOString() });
    await until(() => recordOf('EXPIRED', 'archive.json'), 'the expiry');
    for (const [name, status] of [
      ['COMPLETED', 'completed'],
      ['FAILED', 'failed'],
      ['DOUBTFUL', 'failed'],
      ['SENDING', 'sending'],
    ]) {
      await create(name);
      await fire(name);
      await until(() => recordOf(name).status === status, `${name} to be ${status}`);
    }
  },
};

const recordOf = (name, file) =>
  records(at('intents'), file).find(({ description }) => description === `CANARY-${name}`);

const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile())
    .toSorted();

function untilSaved(folder, text) {
  const hasText = (file) => file.endsWith('.json') && fs.readFileSync(file, 'utf8').includes(text);
  return until(() => fs.existsSync(at(folder)) && filesIn(at(folder)).some(hasText), text);
}

/** The installed package keeps its manifests. Its handlers are emptied, and all else is left out. */
function textOf(name) {
  const text = fs.readFileSync(path.join(home, name), 'utf8').replaceAll(home, '<home>');
  const isInstalled = name.startsWith(PACKAGE) && fs.existsSync(at('clawbrief/install'));
  if (!isInstalled) return /^(bin|calls)/.test(name) ? undefined : text;
  if (name.endsWith('handler.js')) return '';
  return /(HOOK\.md|injector\/package\.json|plugin\.json)$/.test(name) ? text : undefined;
}

function saved() {
  const entries = filesIn(home).flatMap((file) => {
    const name = path.relative(home, file);
    const text = textOf(name);
    if (text === undefined) return [];
    const { mode, mtime } = fs.statSync(file);
    return [[name, { mode: (mode & 0o777).toString(8), mtime, text }]];
  });
  return Object.fromEntries(entries);
}

function makeHome() {
  const env = { HOME: home, PATH: path.join(home, 'bin'), TZ: 'UTC' };
  const clawbrief = (...args) =>
    execFileSync(process.execPath, [path.resolve(checkout, 'bin/clawbrief.js'), ...args], { env });
  const standIn = path.resolve(checkout, '__test__/support/openclaw.js');
  write(path.join(env.PATH, 'openclaw'), `#!/bin/sh\nexec '${process.execPath}' '${standIn}' "$@"`);
  fs.chmodSync(path.join(env.PATH, 'openclaw'), 0o755);

  write(at('openclaw.json'), JSON.stringify(CONFIG));
  for (const name of ['profile-injector', 'clawvault']) oldHook(at(`hooks/${name}`), name);
  for (const folder of ['extensions/intent-context', '../intent-context']) oldPlugin(at(folder));
  const originals = saved();

  for (const [name, text] of Object.entries(MEMORY)) write(at(`workspace/memory/${name}`), text);
  clawbrief('install');
  for (const name of Object.keys(LIVES)) {
    const args = [fileURLToPath(import.meta.url), checkout, name];
    assert.equal(spawnSync(process.execPath, args, { env, stdio: 'inherit' }).signal, 'SIGKILL');
  }
  clawbrief('forget', 'telegram:4001', '--yes');
  return { madeAt: new Date(), originals, files: saved() };
}

if (life) {
  const config = JSON.parse(fs.readFileSync(at('openclaw.json'), 'utf8'));
  await LIVES[life](await new StandIn({ config, workspace: at('workspace') }).start());
  process.kill(process.pid, 'SIGKILL');
}
write(
  fileURLToPath(new URL('home.json', import.meta.url)),
  `${JSON.stringify(makeHome(), null, 2)}\n`,
);
fs.rmSync(home, { recursive: true });
