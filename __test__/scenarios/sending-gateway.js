// A stand-in gateway on the state folder in its environment, which runs until its input closes. It
// makes and fires `creates` intents, and each send adds a line to `sent.log`. `fault` is "hang", or
// the moment at which it kills itself.
import fs from 'node:fs';
import path from 'node:path';
import { StandIn } from '../../examples/host.js';
import { lendSend } from '../../examples/sdk.js';

const { creates = 0, fault } = JSON.parse(process.argv[2]);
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
