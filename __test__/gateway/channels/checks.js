// What the table and the drivers' own subtests both assert.
import assert from 'node:assert/strict';
import { canaries } from '../../support/world.js';
import { play } from '../household.js';
import { told, until } from '../rig.js';

export const QUESTION = 'When does the ferry take a kayak, and where is the key of the safe?';
const READ_PROFILE = { tool: 'read', args: { path: 'memory/contacts/ann.md' } };

/** Every canary in a request, in its history too. */
export const canariesIn = (request) => [...new Set(canaries(JSON.stringify(request.body)))];

/** Text that is not hidden, but that only some turns are told. */
const OPEN = { ANN: /Ann keeps a kayak/, HALL: /The hall\./, FERRY: /SHARED-FERRY/ };

/** The turn that `send` starts has no canary, and of `OPEN` just the `expected` names. */
export async function assertRoom(gw, send, expected) {
  const request = await gw.turn(send);
  assert.deepEqual(canariesIn(request), []);
  const shown = Object.keys(OPEN).filter((name) => OPEN[name].test(told(request)));
  assert.deepEqual(shown, expected);
}

/** What the model gets for reading the owner's profile, in the turn that `send` starts. */
export const readOfProfile = async (gw, send) => (await play(gw, send, [READ_PROFILE])).results[0];

/** Makes a notification due, and gives the chats that it reached. `where` adds to its action. */
export async function notifiedChats(gw, id, where) {
  const text = `Ding dong ${id}`;
  const action = { type: 'notify', message_template: text, ...where };
  gw.write('intents/archive.json', JSON.stringify([{ id, status: 'triggered', action }]));
  const rings = () => gw.sent.filter((message) => message.text.includes(text));
  await until(() => rings().length > 0, 'the notification', 30_000);
  return rings().map(({ chatId }) => chatId);
}
