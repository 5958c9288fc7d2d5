// The canaries of a random household: where each is planted, and which scenes may be shown it.
import { may } from './audiences.js';
import { AGENTS, NAMES, PEOPLE, ROOMS, namesIn, peopleOn, profileOf, roomFileOf } from './cast.js';
import { PLAIN_FILES } from './host-tools.js';
import { line, pending, task } from './intents.js';
import { FLAG, LAST } from './vault.js';

const PRIVATE_HEADINGS = ['## Private', '# PRIVATE notes', '### private:', 'Private\n-------'];

const markdown = (...lines) => `${lines.join('\n')}\n`;
const frontmatter = (...lines) => ['---', ...lines, '---'];

export class Planted {
  /** For each canary's name: its `kind`, the scenes that it `allows`, and an intent's `maker`. */
  canaries = new Map();
  /** The profiles on each room's roster. */
  rosters = new Map();
  /** Each note's audience, by its file. */
  notes = new Map();
  /** Whom the setting shares `papers` with at present. It is changed in place. */
  folderAudience = [];
  /** The scenes in which an intent was made. */
  makers = [];

  /** Returns a new canary. It has a number, unless it is given a `label`. */
  plant(kind, allows, { label = this.canaries.size, maker } = {}) {
    const name = `${kind}-${label}`;
    this.canaries.set(name, { kind, allows, maker });
    return `CANARY-${name}`;
  }

  forNobody() {
    return this.plant('NEVER', () => false);
  }

  forOperator(kind) {
    return this.plant(kind, may.checkpoint);
  }

  /** Words of an operator can also stand in a checkpoint, which is for any operator. */
  said(source) {
    const isInCheckpoint = (scene) => may.checkpoint(source) && may.checkpoint(scene);
    const allows = (scene, isRecap) =>
      may.recap(scene, source) || (!isRecap && isInCheckpoint(scene));
    return this.plant('WORDS', allows);
  }

  /**
   * For the turns of `agents`. What a chat made is for that chat and the operator, and an event is
   * also for whoever has made an intent that waits for it.
   */
  intent(kind, agents, { label, maker } = {}) {
    const allows = (scene) => {
      if (maker && may.intent(scene, maker)) return true;
      if (kind === 'EVENT' && this.makers.some((one) => may.intent(scene, one))) return true;
      const isInReach = maker
        ? !maker.speaker || scene.audience === 'unknown'
        : agents.includes(scene.agent) || scene.audience === 'operator';
      return may.intents(scene) && isInReach;
    };
    return this.plant(kind, allows, { label, maker });
  }

  /** Puts whoever speaks in a room on its roster. */
  join({ speaker, reader }) {
    if (speaker) this.rosters.get(reader)?.add(speaker.file);
  }

  /** Every file of the household, from the workspace. */
  files(random) {
    return {
      'memory/.clawvault.json': '{}',
      ...this.#profiles(random),
      ...this.#roomFiles(random),
      ...this.#notes(random),
      ...this.#listedFolder(),
      ...PLAIN_FILES,
      ...this.#damagedFiles(),
      ...this.#checkpoints(),
      ...this.#intentsStore(),
    };
  }

  #profiles(random) {
    const files = {};
    for (const file of new Set(PEOPLE.map((one) => one.file))) {
      const label = { label: file };
      const open = this.plant('PROFILE', (scene) => may.profile(scene, file, this.rosters), label);
      const hidden = this.plant('PRIVATE', (scene) => may.wholeProfile(scene, file), label);
      files[profileOf({ file })] = markdown(
        ...frontmatter(`identities: ${JSON.stringify(namesIn(file))}`, 'audience: all'),
        `Has a kayak. ${open}`,
        '',
        random.pick(PRIVATE_HEADINGS),
        `The kayak ${hidden}`,
      );
    }
    return files;
  }

  #roomFiles(random) {
    const files = {};
    for (const { file, name, channel } of ROOMS) {
      const members = random.some(peopleOn(channel));
      const ids = members.map(({ id }) => id);
      this.rosters.set(name, new Set(members.map((one) => one.file)));
      const open = this.plant('ROOM', (scene) => may.roomFile(scene, name), { label: file });
      files[roomFileOf({ file })] = markdown(
        ...frontmatter(`id: "${name}"`, `members: ${JSON.stringify(ids)}`),
        `The kayak ${open}`,
        '## Private',
        this.forNobody(),
      );
    }
    return files;
  }

  #notes(random) {
    const few = random.some(NAMES, 0.2);
    const many = random.some(NAMES, 0.4);
    const one = [random.pick(NAMES)];
    const files = {};
    for (const [n, audience] of [[], 'all', few, many, one].entries()) {
      const file = `memory/note${n}.md`;
      this.notes.set(file, audience);
      const front = audience.length > 0 ? frontmatter(`audience: ${JSON.stringify(audience)}`) : [];
      const open = this.plant('NOTE', (scene) => may.note(scene, audience), { label: n });
      files[file] = markdown(
        ...front,
        `The kayak is in the shed. ${open}`,
        '',
        '## Private',
        `The kayak leaks. ${this.forOperator('HIDDEN')}`,
      );
    }
    return files;
  }

  /** The folder `papers`, whose audience changes with the settings. */
  #listedFolder() {
    const files = {};
    const add = (name, audience, ...front) => {
      const label = this.notes.size;
      const file = `papers/${name}.md`;
      this.notes.set(file, audience);
      const open = this.plant('NOTE', (scene) => may.note(scene, audience), { label });
      const hidden = `The kayak leaks. ${this.forOperator('HIDDEN')}`;
      files[file] = markdown(
        ...front,
        `The kayak is on the rack. ${open}`,
        '',
        '## Private',
        hidden,
      );
    };
    add('shared', this.folderAudience);
    add('own', [], ...frontmatter('audience: []'));
    add('inner/kept', []);
    return { ...files, 'papers/excluded.md': `The kayak ${this.forNobody()}` };
  }

  /** Two lists that are never closed, and the template. */
  #damagedFiles() {
    const inNote = () => this.forOperator('NOTE');
    const never = () => this.forNobody();
    return {
      'memory/damaged.md': `---\naudience: [all, ${inNote()}\n---\nThe kayak ${inNote()}`,
      'memory/contacts/damaged.md': `---\nidentities: [${never()}\n---\n${never()}`,
      'memory/contacts/_EXAMPLE-contact.md': `The kayak ${never()}`,
    };
  }

  #checkpoints() {
    const now = new Date().toISOString();
    const work = () => this.forOperator('CHECKPOINT');
    return {
      [FLAG]: now,
      [LAST]: JSON.stringify({ timestamp: now, workingOn: work() }),
      'memory/handoffs/handoff-2026-07-25-1830.md': `---\nworkingOn: [${work()}]\n---\n`,
    };
  }

  #intentsStore() {
    const taskOf = (agent) => {
      const description = this.intent('TASK', [agent], { label: agent.toUpperCase() });
      return task(agent, { notify_agent: agent, description });
    };
    const intents = [
      ...AGENTS.map(taskOf),
      pending('watch', 'door', { description: this.intent('WATCH', ['main']) }),
      { status: 'pending', description: this.forOperator('DAMAGED') },
    ];
    const activity = [
      `{${this.forNobody()}\n`,
      line('main', this.intent('ACTIVITY', ['main'])),
      line('scout', this.intent('ACTIVITY', AGENTS)),
    ];
    return {
      '../intents/pending.json': JSON.stringify(intents),
      '../intents/recent-activity.jsonl': activity.join(''),
    };
  }
}
