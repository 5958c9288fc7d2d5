// A gateway's stand-in as a process of its own, on the state folder in its environment. Each send
// adds a line to `sent.log`. Usage: sending-process.js create COUNT | serve [STEP], where STEP
// names the moment at which it kills itself.
import fs from 'node:fs';
import path from 'node:path';
import { StandIn } from '../../examples/host.js';
import { lendSend } from '../../examples/sdk.js';

const [mode, detail] = process.argv.slice(2);
const state = process.env.OPENCLAW_STATE_DIR;
const at = (step) => step === detail && process.kill(process.pid, 'SIGKILL');

lendSend(async ({ payloads }) => {
  at('before the send');
  if (detail === 'hang') return new Promise(() => {});
  fs.appendFileSync(path.join(state, 'sent.log'), `${payloads[0].text}\n`);
  at('after the send');
  return { status: 'sent' };
});
const host = new StandIn({
  config: JSON.parse(fs.readFileSync(path.join(state, 'openclaw.json'), 'utf8')),
});
at('before the claim');
await host.start();
process.stdin.on('end', () => host.stop()).resume();
console.log('ready');
const count = mode === 'create' ? Number(detail) : 0;
for (let n = 0; n < count; n++) {
  const name = `${process.pid}-${n}`;
  await host.tool('intent_create', { trigger_type: name, description: name });
  fs.writeSync(1, `created ${name}\n`);
  await host.tool('log_activity', { text: name, type: name });
  fs.writeSync(1, `fired ${name}\n`);
}
