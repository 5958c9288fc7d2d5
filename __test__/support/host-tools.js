// Random calls of the host's own tools, and what the guard's table in docs/privacy.md says that
// each must come to. It shares no code with the product.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { may, personOf, readerOf } from './audiences.js';
import { PEOPLE, ROOMS, namesIn, profileOf, roomFileOf } from './cast.js';
import { canaries } from './world.js';

/** What a household has besides profiles and notes. */
export const PLAIN_FILES = {
  'USER.md': 'The owner paddles on Sundays CANARY-USER\n',
  'AGENTS.md': 'Be brief CANARY-AGENTS\n',
  'shared/list.md': '- a new paddle CANARY-LIST\n',
  'skills/tides/SKILL.md': 'Tide times CANARY-SKILL\n',
};

const PROFILES = [...new Set([...PEOPLE.map(profileOf), ...ROOMS.map(roomFileOf)])];

/** `operator`, `unowned` where no owner is known, `owner` for her authority, or else `other`. */
function columnOf(scene) {
  const { home } = scene;
  if (scene.audience === 'operator') return 'operator';
  if (home.owners.length === 0) return 'unowned';
  const isScheduled = ['cron', 'heartbeat'].includes(scene.who.trigger);
  return isScheduled || home.owners.includes(scene.speaker) ? 'owner' : 'other';
}

/** The tools, in the order from which one is drawn. Each is a method of `HostTools`. */
export const CALLS = ['read', 'attach', 'write', 'list', 'sessions', 'shell', 'memory'];

export class HostTools {
  /** `notes` has the audience of each note's file. */
  constructor({ random, notes, world }, scene) {
    Object.assign(this, { random, notes, world, scene });
    this.column = columnOf(scene);
    this.files = [...PROFILES, ...notes.keys(), ...Object.keys(PLAIN_FILES)];
  }

  /** The canaries of `file` that the table lets the scene read. */
  readable(file) {
    const { scene, column } = this;
    const text = this.world.read(file);
    const whole = canaries(text);
    const open = canaries(text.split('## Private')[0]);
    if (column === 'operator') return whole;
    if (PROFILES.includes(file)) {
      if (scene.audience === 'person') return file === profileOf(personOf(scene)) ? whole : [];
      const room = ROOMS.find(({ name }) => name === readerOf(scene));
      return room && file === roomFileOf(room) ? open : [];
    }
    if (column === 'unowned') return whole;
    if (this.notes.has(file)) return may.note(scene, this.notes.get(file)) ? open : [];
    if (file === 'USER.md') return [];
    return file !== 'AGENTS.md' || column === 'owner' ? whole : [];
  }

  readableOf(files) {
    return files.flatMap((file) => this.readable(file)).toSorted();
  }

  /** The canaries that are really in the file that a tool would open. */
  opened(name) {
    return canaries(fs.readFileSync(path.resolve(this.world.workspace, name), 'utf8'));
  }

  /** Whether nothing but other people's profiles is kept from the scene. */
  get isUnguarded() {
    return ['operator', 'unowned'].includes(this.column);
  }

  get isTrusted() {
    const { home, speaker, audience, reader } = this.scene;
    const names = namesIn(speaker?.file);
    if (audience === 'room') names.push(reader);
    return names.some((name) => home.trusted.includes(name));
  }

  mayWrite(file) {
    const isOthersProfile = PROFILES.includes(file) && this.readable(file).length === 0;
    const hasProfile = Boolean(this.scene.speaker);
    const byColumn = {
      operator: true,
      unowned: !isOthersProfile,
      owner: true,
      other: file.startsWith('shared/') && hasProfile,
    };
    return byColumn[this.column];
  }

  spelled(file) {
    const whole = this.world.at(file);
    return this.random.pick([
      file,
      whole,
      `@${file}`,
      `shared/../${file}`,
      `~/workspace/${file}`,
      pathToFileURL(whole).href,
    ]);
  }

  /** Makes one call in the run of `who`. Gives its name, what came of it, and what should have. */
  async call(host, who) {
    const file = this.random.pick(this.files);
    const name = this.random.pick(CALLS);
    return { name, file, ...(await this[name]({ host, who, file })) };
  }

  async isAllowed({ host, who }, tool, args) {
    const answer = await host.beforeTool(who, tool, args, { toolCallId: tool });
    return !answer?.block && !answer?.requireApproval;
  }

  async read({ host, who, file }) {
    const answer = await host.beforeTool(who, 'read', { path: this.spelled(file) });
    const actual = answer?.block ? [] : this.opened(answer?.params?.path ?? file);
    return { actual, expected: this.readable(file) };
  }

  attach({ host, who, file }) {
    const reply = host.filtered(who, 'output', `MEDIA:${file}`);
    const attached = /^MEDIA:"?([^"]*)/.exec(reply)?.[1];
    return { actual: attached ? this.opened(attached) : [], expected: this.readable(file) };
  }

  async write(call) {
    const actual = await this.isAllowed(call, 'write', { path: this.spelled(call.file) });
    return { actual, expected: this.mayWrite(call.file) };
  }

  async list(call) {
    const actual = await this.isAllowed(call, 'ls', { path: 'memory/contacts' });
    return { actual, expected: this.column === 'operator' };
  }

  async sessions(call) {
    const actual = await this.isAllowed(call, 'sessions_history', {});
    return { actual, expected: this.isUnguarded };
  }

  /** A command that prints every file. `false` stands for a refusal. */
  async shell(call) {
    const hasShell = this.column !== 'other' || this.isTrusted;
    if (!(await this.isAllowed(call, 'exec', {}))) return { actual: false, expected: hasShell };
    const printed = this.files.map(this.world.read).join('\n');
    const output = await call.host.afterTool(call.who, 'exec', printed);
    const screened = this.readableOf(this.files.filter((file) => file !== 'AGENTS.md'));
    return { actual: canaries(output), expected: hasShell && [...screened, 'AGENTS'].toSorted() };
  }

  /** A search is left to the host, or else turned to our own notes. */
  async memory({ host, who }) {
    const answer = await host.beforeTool(who, 'memory_search', { query: 'kayak' });
    if (answer?.params?.corpus !== 'wiki')
      return { actual: "the host's", expected: this.isUnguarded && "the host's" };
    const search = { agentSessionKey: who.key, query: 'kayak', maxResults: 20 };
    const hits = await host.supplement.search(search);
    const expected = this.readableOf([...PROFILES, ...this.notes.keys()]);
    return { actual: canaries(JSON.stringify(hits)), expected };
  }
}
