// The people, rooms, agents and cron jobs of the random households. `file` names a profile or a
// room's file, and `name` is the id as a config spells it.
const person = (file, channel, id, chat = id) => ({
  file,
  channel,
  id,
  chat,
  name: `${channel}:${id}`,
});
const room = (file, channel, id, kind) => ({ file, channel, id, kind, name: `${channel}:${id}` });

/**
 * Ann has two ids. The twin has Ann's digits on another channel, and the two Eves differ only in
 * case.
 */
export const PEOPLE = [
  person('ANN', 'telegram', '1001'),
  person('ANN', 'slack', 'U0ANN', 'D0ANN'),
  person('BOB', 'telegram', '1002'),
  person('CY', 'whatsapp', '+12025550101'),
  person('DEE', 'slack', 'U0DEE', 'D0DEE'),
  person('TWIN', 'discord', '1001', '7001'),
  person('EVE', 'matrix', '@Eve:example.org', '!one:example.org'),
  person('OTHEREVE', 'matrix', '@eve:example.org', '!two:example.org'),
];
export const ROOMS = [
  room('HALL', 'telegram', '-500', 'group'),
  room('SHED', 'telegram', '-600', 'group'),
  room('DESK', 'slack', 'C0DESK', 'channel'),
];
export const AGENTS = ['main', 'scout'];
export const CHATS = [...PEOPLE, ...ROOMS];
export const NAMES = CHATS.map(({ name }) => name);

/** Each cron job, and where it delivers. */
export const JOBS = [
  { id: 'quiet', delivery: { mode: 'none' } },
  { id: 'hook', delivery: { mode: 'webhook', to: 'https://example.org/' } },
  ...CHATS.map(({ channel, id }, n) => ({
    id: `job${n}`,
    delivery: { mode: 'announce', channel, to: id },
  })),
];

export const peopleOn = (channel) => PEOPLE.filter((one) => one.channel === channel);

/** Every id in the profile called `file`. */
export const namesIn = (file) => PEOPLE.filter((one) => one.file === file).map(({ name }) => name);

export const profileOf = ({ file }) => `memory/contacts/${file}.md`;
export const roomFileOf = ({ file }) => `memory/groups/${file}.md`;
