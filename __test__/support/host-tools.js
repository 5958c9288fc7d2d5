// Random calls of the host's own tools, and what the guard's table in docs/privacy.md says that
// each must come to. It shares no code with the product.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { PEOPLE, ROOMS, may, personOf, readerOf } from './audiences.js';
import { canaries } from './world.js';

/** What a household has besides profiles and notes. */
export const PLAIN_FILES = {
  'USER.md': 'The owner paddles on Sundays CANARY-USER\n',
  'AGENTS.md': 'Be brief CANARY-AGENTS\n',
  'shared/list.md': '- a new paddle CANARY-LIST\n',
  'skills/tides/SKILL.md': 'Tide times CANARY-SKILL\n',
};

const profileOf = ({ file }) => `memory/contacts/${file}.md`;
const roomFileOf = ({ file }) => `memory/groups/${file}.md`;
const PROFILES = [...new Set([...PEOPLE.map(profileOf), ...ROOMS.map(roomFileOf)])];

/** `operator`, `unowned` where no owner is known, `owner` for her authority, or else `other`. */
function columnOf(home, scene) {
  if (scene.audience === 'operator') return 'operator';
  if (home.owners.length === 0) return 'unowned';
  const isScheduled = ['cron', 'heartbeat'].includes(scene.who.trigger);
  return isScheduled || home.owners.includes(scene.speaker) ? 'owner' : 'other';
}

export class HostTools {
  /** `notes` has the audience of each note's file. */
  constructor({ home, random, notes, world }, scene) {
    Object.assign(this, { home, random, notes, world, scene, column: columnOf(home, scene) });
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

  get isTrusted() {
    const { home, scene } = this;
    const names = PEOPLE.filter(({ file }) => file === scene.speaker?.file).map(({ name }) => name);
    const room = scene.audience === 'room' ? [scene.reader] : [];
    return [...names, ...room].some((name) => home.trusted.includes(name));
  }

  get hasFile() {
    return Boolean(this.scene.speaker);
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
    const { column, random } = this;
    const file = random.pick(this.files);
    const isAllowed = async (tool, args) => {
      const answer = await host.beforeTool(who, tool, args, { toolCallId: tool });
      return !answer?.block && !answer?.requireApproval;
    };
    const opened = (name) =>
      canaries(fs.readFileSync(path.resolve(this.world.workspace, name), 'utf8'));
    const readableOf = (files) => files.flatMap((one) => this.readable(one)).toSorted();
    const isFree = ['operator', 'unowned'].includes(column);
    const calls = {
      read: async () => {
        const answer = await host.beforeTool(who, 'read', { path: this.spelled(file) });
        return [answer?.block ? [] : opened(answer?.params?.path ?? file), this.readable(file)];
      },
      attach: async () => {
        const [, name] =
          /^MEDIA:"?([^"]*)/.exec(host.filtered(who, 'output', `MEDIA:${file}`)) ?? [];
        return [name ? opened(name) : [], this.readable(file)];
      },
      write: async () => {
        const isForeign = PROFILES.includes(file) && this.readable(file).length === 0;
        const allowed = { unowned: !isForeign, other: file.startsWith('shared/') && this.hasFile };
        return [await isAllowed('write', { path: this.spelled(file) }), allowed[column] ?? true];
      },
      list: async () => [await isAllowed('ls', { path: 'memory/contacts' }), column === 'operator'],
      sessions: async () => [await isAllowed('sessions_history', {}), isFree],
      shell: async () => {
        const hasShell = column !== 'other' || this.isTrusted;
        if (!(await isAllowed('exec', {}))) return [false, hasShell];
        const output = await host.afterTool(
          who,
          'exec',
          this.files.map(this.world.read).join('\n'),
        );
        const shown = readableOf(this.files.filter((one) => one !== 'AGENTS.md'));
        return [canaries(output), hasShell && [...shown, 'AGENTS'].toSorted()];
      },
      memory: async () => {
        const answer = await host.beforeTool(who, 'memory_search', { query: 'kayak' });
        if (answer?.params?.corpus !== 'wiki') return ["the host's", isFree && "the host's"];
        const search = { agentSessionKey: who.key, query: 'kayak', maxResults: 20 };
        const hits = await host.supplement.search(search);
        return [canaries(JSON.stringify(hits)), readableOf([...PROFILES, ...this.notes.keys()])];
      },
    };
    const name = random.pick(Object.keys(calls));
    const [actual, expected] = await calls[name]();
    return { name, file, actual, expected };
  }

  /** Whether the bootstrap of a run that the plugin sees has `USER.md`. */
  get hasOwnersFiles() {
    return ['operator', 'unowned'].includes(this.column);
  }
}
