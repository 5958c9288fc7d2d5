// A stand-in gateway on the state folder in its environment, which runs until its input closes. It
// makes and fires `creates` intents, and each send adds a line to `sent.log`. `fault` is "hang", or
// the moment at which it kills itself. With `schedules`, it reports events for a repeating intent
// and sets short deadlines instead.
import fs from 'node:fs';
import path from 'node:path';
import { StandIn } from '../../examples/host.js';
import { lendSend } from '../../examples/sdk.js';

const { creates = 0, schedules = 0, fault } = JSON.parse(process.argv[2]);
const state = process.env.OPENCLAW_STATE_DIR;

function mayDie(moment) {
  if (moment === fault) process.kill(process.pid, 'SIGKILL');
}

lendSend(async ({ payloads }) => {
  mayDie('before the send');
  if (fault === 'hang') return new Promise(() => {});
  fs.appendFileSync(path.join(state, 'sent.log'), `${payloads[0].text}\n`);
  mayDie('after the send');
  return { status: 'sent' };
});
const config = JSON.parse(fs.readFileSync(path.join(state, 'openclaw.json'), 'utf8'));
const host = new StandIn({ config });
mayDie('before the claim');
await host.start();
process.stdin.on('end', () => host.stop()).resume();
console.log('ready');
for (let n = 0; n < creates; n++) {
  const name = `${process.pid}-${n}`;
  await host.tool('intent_create', { trigger_type: name, description: name });
  fs.writeSync(1, `created ${name}\n`);
  await host.tool('log_activity', { text: name, type: name });
  fs.writeSync(1, `fired ${name}\n`);
}
for (let n = 0; n < schedules; n++) {
  const name = `${process.pid}-${n}`;
  const event = { text: name, type: 'door', data: { name } };
  const { triggered } = await host.tool('log_activity', event);
  if (triggered.length > 0) fs.writeSync(1, `fired door ${name}\n`);
  const deadline = {
    trigger_type: 'washer',
    description: name,
    action_message_template: `washer ${name}`,
    if_not_by: new Date(Date.now() + 40).toISOString(),
  };
  // On a busy machine the deadline can pass before the call is made.
  const made = await host.tool('intent_create', deadline).catch(() => undefined);
  if (made) fs.writeSync(1, `set washer ${name}\n`);
}
