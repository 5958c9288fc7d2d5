// Voice notes, attachments, retries, messages from other sessions and tool policies, on a gateway
// with the tool profile that onboarding sets.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { due, records, replace } from '../support/intents.js';
import { needsModel } from '../support/model.js';
import { cachedVectors, installModel } from '../support/vectors.js';
import { canaries } from '../support/world.js';
import { BOB, OWNER, SEPARATE, play, reconfigure, settings, viaCatalog } from './household.js';
import { addPlugin, install, start, told, until } from './rig.js';

const QUESTION = 'Who serviced the boiler?';
let gw;

before(async () => {
  gw = await start({
    setup(rig) {
      install(rig);
      addPlugin(rig, 'scheduler', { manifest: { contracts: { tools: ['schedule'] } } });
      rig.write('workspace/memory/.clawvault.json', '{}');
      rig.write('workspace/memory/boiler.md', '# Boiler\nOsei serviced it. CANARY-BOILER\n');
      rig.write('workspace/memory/washer.md', '# Washing machine\nIt leaks. CANARY-WASHER\n');
      const { baseUrl } = rig.config.models.providers.mock;
      const openai = {
        baseUrl,
        apiKey: 'mock',
        models: [],
        request: { allowPrivateNetwork: true },
      };
      const listener = { provider: 'openai', model: 'whisper-1', baseUrl, capabilities: ['audio'] };
      rig.configure({
        ...SEPARATE,
        commands: { ownerAllowFrom: [`telegram:${OWNER}`] },
        tools: {
          profile: 'coding',
          alsoAllow: ['message', 'schedule'],
          media: { models: [listener] },
        },
        models: { providers: { openai } },
        plugins: { allow: [...rig.config.plugins.allow, 'openai'] },
      });
    },
  });
});
after(() => gw?.stop());

const section = (request, name) =>
  new RegExp(`<clawbrief section="${name}">([^]*?)</clawbrief>`).exec(told(request))?.[1] ?? '';

/** The last request and reply in the owner's recap. */
async function lastExchange() {
  await gw.turn(() => gw.dm(OWNER, '/new'));
  const recap = section(await gw.turn(() => gw.dm(OWNER, 'hi')), 'recap');
  const lines = [...recap.matchAll(/^- .*?, (?:you|telegram:\d+): (.*)/gm)];
  return lines.slice(-2).map(([, said]) => said);
}

const voice = { name: 'note.ogg', type: 'audio/ogg', content: 'OggS'.padEnd(3000) };
const document = { name: 'washer.txt', type: 'text/plain', content: 'The washing machine leaks.' };
/** What is sent, what the model answers before its reply, and the words that count. */
const MESSAGES = {
  'a voice note': [['', { voice }], [], QUESTION],
  'a voice note with a caption': [['Hello.', { voice }], [], `Hello. ${QUESTION}`],
  'a document': [[QUESTION, { document }], [], QUESTION],
  'a run that is tried again after a 503': [[QUESTION], [{ status: 503 }], QUESTION],
  'a run that is tried again after an empty reply': [[QUESTION], [{ text: '' }], QUESTION],
};

for (const [name, [message, failures, words]] of Object.entries(MESSAGES)) {
  test(`recall and the recap have the person's words in ${name}`, async () => {
    gw.transcript = QUESTION;
    const { requests } = await play(gw, () => gw.dm(OWNER, ...message), failures, 'Osei did.');
    assert.deepEqual(canaries(told(requests.at(-1))), ['BOILER']);
    assert.deepEqual(await lastExchange(), [words, 'Osei did.']);
  });
}

const SENDERS = {
  "the owner's conversation": (message) => {
    const send = viaCatalog('message', { action: 'send', target: String(BOB), message });
    return play(gw, () => gw.dm(OWNER, 'Ask Bob.'), [send]);
  },
  'the command line': (message) =>
    gw.cli(['message', 'send', '--channel', 'telegram', '--target', String(BOB), '-m', message]),
  // The host itself shows this one.
  'a cron job': (message) => {
    const job = {
      name: 'permit',
      enabled: true,
      schedule: { kind: 'at', at: new Date(Date.now() + 500).toISOString() },
      sessionTarget: 'isolated',
      wakeMode: 'now',
      payload: { kind: 'agentTurn', message: 'Remind him.' },
      delivery: { mode: 'announce', channel: 'telegram', to: String(BOB) },
    };
    return play(gw, () => gw.invoke('schedule', job), [], message);
  },
};

for (const [index, [name, send]] of Object.entries(SENDERS).entries()) {
  test(`what ${name} sent to a chat is in its next request, once`, async () => {
    const message = `Shall I renew permit ${index}?`;
    await send(message);
    const times = async (id) =>
      told(await gw.turn(() => gw.dm(id, 'yes'))).split(message).length - 1;
    assert.equal(await times(1009), 0);
    assert.equal(await times(BOB), 1);
  });
}

test('our tools are there under each profile, unless doctor says that they are hidden', async () => {
  const isHidden = async () => {
    const { results } = await play(gw, () => gw.dm(OWNER, 'List.'), [viaCatalog('intent_list')]);
    return !/intents/.test(results[0]) || /unknown|not found/i.test(results[0]);
  };
  const findings = async () => {
    const { stdout } = await gw.cli(['brief', 'doctor', '--json']);
    return JSON.parse(stdout).findings.filter(({ check }) => check === 'tools');
  };
  assert.equal(await isHidden(), false, 'coding');
  await reconfigure(gw, { tools: { profile: 'messaging' } });
  assert.equal(await isHidden(), false, 'messaging');
  assert.deepEqual(await findings(), []);

  await reconfigure(gw, { tools: { profile: 'minimal' } });
  assert.equal(await isHidden(), true, 'minimal');
  const [{ fix }] = await findings();
  const [, list] = /^openclaw config set tools\.alsoAllow '(.*)'$/.exec(fix);
  await reconfigure(gw, { tools: { alsoAllow: JSON.parse(list) } });
  assert.equal(await isHidden(), false, 'after the fix');
});

test('a .cmd as openclawBin is given a message that no shell has seen', async () => {
  const program = path.join(gw.stateDir, 'bin/openclaw.cmd');
  const script = path.join(gw.stateDir, 'bin/record-arguments.mjs');
  gw.write(program, '@echo off\r\n"%~dp0\\record-arguments.mjs" %*\r\n');
  fs.copyFileSync(new URL('../scenarios/record-arguments.js', import.meta.url), script);
  await gw.reloading(() => gw.configure(settings({ openclawBin: program })));

  const folder = path.join(gw.stateDir, 'intents');
  const send = (id, description) => {
    fs.mkdirSync(folder, { recursive: true });
    replace(folder, 'pending.json', JSON.stringify([due(id, { description })]));
    const hasEnded = ({ id: own, status, last_error }) =>
      own === id && (status === 'completed' || last_error);
    return until(() => records(folder).find(hasEnded), id, 90_000);
  };
  const text = '100% "sure" & %PATH% | more';
  assert.equal((await send('a', text)).status, 'completed');
  assert.equal(JSON.parse(fs.readFileSync(`${script}.json`, 'utf8')).at(-1), text);

  gw.write(program, '@echo off\r\necho %*\r\n');
  assert.match((await send('b', text)).last_error, /cannot run openclawBin: .*without shell/);
});

test('a note is found by a paraphrase once the model is installed', needsModel, async () => {
  const note = '# Kayak\nMy kayak is stored in the garden shed. CANARY-KAYAK\n';
  gw.write('workspace/memory/kayak.md', note);
  const recalled = async () => {
    const request = await gw.turn(() => gw.dm(OWNER, 'Where did I put my canoe?'));
    return canaries(section(request, 'memories'));
  };
  assert.deepEqual(await recalled(), []);
  installModel(gw.stateDir);
  await gw.turn(() => gw.dm(OWNER, 'hi'));
  await until(() => cachedVectors(gw.stateDir) >= 3, 'the vectors of the three notes');
  assert.deepEqual(await recalled(), ['KAYAK']);
});
