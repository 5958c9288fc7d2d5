// A gateway that writes until it is killed, and prints each write once clawbrief has acknowledged
// it.
import fs from 'node:fs';
import { StandIn } from '../../examples/host.js';

const { config, workspace, from, life } = JSON.parse(process.argv[2]);
console.info = () => {};
const host = await new StandIn({
  config,
  workspace,
  routes: ['plugin'],
  api: { logger: console },
}).start();
const who = { from, key: `agent:main:telegram:direct:${from}` };

/** Each person has a few facts, since one may add only so many in an hour. */
function remember(id, visibility) {
  const person = String(Math.floor(id / 20));
  const speaker = { from: person, key: `agent:main:telegram:direct:${person}` };
  // Only so many strangers are taken, so each is given a profile that an owner might have written.
  const profile = `${workspace}/memory/contacts/telegram-${person}.md`;
  fs.appendFileSync(profile, '');
  return host.tool(
    'profile_remember',
    { text: `Has ${visibility} hat ${id}`, visibility },
    speaker,
  );
}

const writes = {
  member: (id) => host.received({ room: '-5', from: id }),
  activity: (id) => host.tool('log_activity', { text: id }),
  // Every other one soon expires, so that moves to the archive are cut off too.
  intent(id) {
    const lifetimeMs = id % 2 ? 1e7 : 1500;
    return host.tool('intent_create', {
      trigger_type: 'door',
      description: id,
      expires_at: new Date(Date.now() + lifetimeMs).toISOString(),
    });
  },
  privateFact: (id) => remember(id, 'private'),
  sharedFact: (id) => remember(id, 'shared'),
  // Each is told at once, so that clearing one is cut off too.
  async message(id) {
    await host.tool('message_leave', { to: `telegram:${from}`, text: id }, who);
    await host.turn({ ...who, key: `${who.key}:thread:messages` });
  },
  async checkpoint(id) {
    await host.turn({ ...who, text: `Mend fence number ${id}` });
    await host.reset(who);
  },
};
const FIRST_ID = life * 100_000;
// The kill is timed from the first line, and on a busy machine would always beat the slowest kind.
if (life % 10 === 1) {
  for (const write of Object.values(writes)) await write(String(FIRST_ID));
  const lines = Object.keys(writes).map((kind) => `${kind} ${FIRST_ID}\n`);
  fs.writeSync(1, lines.join(''));
}
await Promise.all(
  Object.entries(writes).map(async ([kind, write]) => {
    for (let id = FIRST_ID + 1; ; id++) {
      await write(String(id));
      fs.writeSync(1, `${kind} ${id}\n`);
    }
  }),
);
