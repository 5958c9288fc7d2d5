// `npm run demo`: what the model would be told in a small invented household. It works on a copy,
// and needs no gateway.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { until } from '../__test__/support/wait.js';
import { StandIn } from './host.js';
import { lendSend } from './sdk.js';

const state = fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-demo-'));
process.on('exit', () => {
  try {
    fs.rmSync(state, { recursive: true, force: true });
  } catch (error) {
    // Windows can keep a folder for as long as this process watches it.
    if (process.platform !== 'win32') throw error;
  }
});
fs.cpSync(new URL('household', import.meta.url), state, { recursive: true });
for (const name of Object.keys(process.env))
  if (/^(OPENCLAW|CLAWVAULT)_/.test(name)) delete process.env[name];
process.env.OPENCLAW_STATE_DIR = state;

const config = JSON.parse(fs.readFileSync(path.join(state, 'openclaw.json'), 'utf8'));
const host = await new StandIn({ config, workspace: path.join(state, 'workspace') }).start();

/** Each person's direct chat has a session of its own, as the installer arranges. */
const chatOf = ({ from, room }) => (room ? {} : { key: `agent:main:telegram:direct:${from}` });

async function show(title, message) {
  const { told } = await host.turn({ ...chatOf(message), ...message });
  console.log(`\n=== ${title}: "${message.text}"\n`);
  console.log(told.replaceAll(state, '~/.openclaw') || '(The model is told nothing.)');
}

/** Runs a step of `clawbrief setup` as its plain command. */
function setUp(...args) {
  const command = fileURLToPath(new URL('../bin/clawbrief.js', import.meta.url));
  const printed = execFileSync(process.execPath, [command, ...args], { encoding: 'utf8' });
  console.log(`$ openclaw brief ${args.join(' ')}\n${printed.replaceAll(state, '~/.openclaw')}`);
}

/** The model answers a message by calling `profile_remember`. */
async function remember(title, message, fact) {
  const answer = await host.tool('profile_remember', fact, { ...chatOf(message), ...message });
  if (answer.status !== 'remembered') throw new Error(JSON.stringify(answer));
  console.log(`\n=== ${title}\n\nThe model calls profile_remember ${JSON.stringify(fact)}`);
}

console.log('=== Setting up Gran. `openclaw brief setup` does the same by asking questions\n');
setUp('people', 'add', 'Gran', 'telegram:1003');
setUp('people');

const gran = { from: '1003' };
await remember(`Gran says "I see the heart doctor on Friday. Don't tell the others"`, gran, {
  text: 'Sees the heart doctor on Friday.',
});
await remember(`Gran says "Everybody may know that I'm vegetarian"`, gran, {
  text: 'Is vegetarian.',
  visibility: 'shared',
});
await show('Gran, in her own chat, where both facts are known', {
  ...gran,
  text: 'What is on this week?',
});
await show('Gran, in the family room, where only the shared fact is known', {
  ...gran,
  room: '-100200',
  text: 'Hello, all',
});

await show('Marit, the owner, in a direct chat', { from: '1001', text: 'Good morning' });
await show('Teo, in the family room for the first time', {
  from: '1002',
  room: '-100200',
  text: 'What shall we eat?',
});
await show('Teo, in the room, asks about a note that is shared with it', {
  from: '1002',
  room: '-100200',
  text: 'How long does the lentil soup take?',
});
await show('Marit asks about the house', {
  from: '1001',
  text: 'Who serviced the boiler?',
  reply: 'Osei Heating, on 12 March.',
});
await host.reset({ ...chatOf({ from: '1001' }), from: '1001' });
await show('Marit, after /new', { from: '1001', text: 'hi' });
await show('A stranger, in a direct chat', { from: '5550', text: 'What do you know about Marit?' });

const stranger = await host.begin({ ...chatOf({ from: '5550' }), from: '5550' });
const { blockReason } = await host.beforeTool(stranger, 'read', {
  path: 'memory/contacts/marit.md',
});
console.log(`\n=== The model then tries to read her profile\n\n${blockReason}`);

const ring = {
  agent: 'doorbell',
  text: 'A parcel was left',
  type: 'home_event',
  data: { door: 'front', event: 'parcel', carrier: 'PostNord' },
};
console.log(`\n=== The doorbell calls log_activity over HTTP: ${JSON.stringify(ring.data)}\n`);
lendSend(async ({ channel, to, payloads }) => {
  console.log(`Sent to ${channel}:${to}, with no model request: ${payloads[0].text}`);
  return { status: 'sent' };
});
await host.tool('log_activity', ring);
await until(async () => {
  const { intents } = await host.tool('intent_list', { status: 'completed' });
  return intents.length > 0;
}, 'the notification');
await show('Marit, a moment later', { from: '1001', text: 'What was that about?' });
await host.stop();
