// A gateway's day, for the holds and the soak: turns from everybody, tool calls, people's edits,
// and reloads.
import fs from 'node:fs';
import path from 'node:path';
import { StandIn } from '../examples/host.js';
import { random } from './measure.js';
import { contact } from './profiles.js';
import { note } from './recall.js';
import { OWNER, ROOM } from './whole.js';

let runs = 0;

/** The owner, a contact, a member of the room, or now and then a stranger. */
export function somebody({ contacts }) {
  const lot = random(100);
  if (lot < 35) return { from: OWNER };
  if (lot < 65) return { from: `${1000 + random(contacts.length)}` };
  return lot < 99
    ? { from: `${1000 + random(10)}`, room: ROOM }
    : { from: `${900_000 + random(1000)}` };
}

/** The host's calls for one turn, in order. Some turns call a tool, and some end in `/new`. */
export function turnCalls({ host, question }, from, lot = random(200)) {
  const who = {
    ...from,
    runId: `turn-${++runs}`,
    text: random(2) ? question() : 'thanks, talk later',
  };
  const messages = [
    { role: 'user', content: who.text },
    { role: 'assistant', content: 'Noted.' },
  ];
  const extras = [
    () =>
      host.tool('log_activity', {
        text: 'The parcel arrived.',
        type: 'home_event',
        data: { device: 'gate' },
      }),
    () => host.tool('intent_list', {}),
    () => host.reset({ ...from, messages }),
  ];
  return [
    () => host.received(who),
    () => host.bootstrap(who),
    () => host.prompt(who),
    () => host.emit('agent_end', { success: true, messages }, host.context(who)),
    () => host.sent({ ...who, text: 'Noted.' }),
    ...extras.slice(lot, lot + 1),
  ];
}

/** Somebody saves a contact and a note, and another program logs a line. */
export function edit({ contacts, notes, log }) {
  const person = random(contacts.length);
  const page = random(notes.length);
  fs.writeFileSync(contacts[person], contact(person, `slack:V${++runs}`));
  fs.writeFileSync(notes[page], note(page));
  const entry = { agent: 'scout', text: 'Looked at the garden.', timestamp: new Date() };
  fs.appendFileSync(log, `${JSON.stringify(entry)}\n`);
}

/**
 * The calls of a reload, after an edit to the settings that makes the profiles' indexes start
 * afresh.
 */
export function reloadCalls(world) {
  const { host: old } = world;
  const config = structuredClone(old.config);
  config.hooks.internal.entries['profile-injector'].identityResolution = {
    maxFiles: 100_000 + ++runs,
  };
  fs.writeFileSync(path.join(old.state, 'openclaw.json'), JSON.stringify(config));
  const host = new StandIn({ config, workspace: old.workspace });
  world.host = Object.assign(host, { state: old.state, log: old.log });
  return [
    ...old.services.map((service) => () => service.stop()),
    ...host.services.map((service) => () => service.start({ config })),
    () => host.emit('gateway_start', {}, {}),
  ];
}
