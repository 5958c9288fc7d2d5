// Random households and orders of events, with a canary in every private place. None may reach a
// reader whom the audience rule forbids. LEAK_SEEDS=500 tries more households; LEAK_SEEDS=17-17
// tries one again.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { StandIn } from '../examples/host.js';
import { lendSend } from '../examples/sdk.js';
import {
  AGENTS,
  JOBS,
  NAMES,
  PEOPLE,
  ROOMS,
  configOf,
  may,
  randomHousehold,
  randomScene,
  randomSettings,
} from './support/audiences.js';
import { HostTools, PLAIN_FILES } from './support/host-tools.js';
import { eventually, line, pending, task } from './support/intents.js';
import { seeded } from './support/random.js';
import { FLAG, LAST } from './support/vault.js';
import { canaries, world } from './support/world.js';

const [LAST_SEED, FIRST_SEED = 1] = (process.env.LEAK_SEEDS ?? '60')
  .split('-')
  .map(Number)
  .toReversed();
const STEPS = 300;
const QUESTION = 'Where is the kayak?';
const services = { getCron: () => ({ list: async () => JOBS }) };
/** Each `kind → audience` that was rightly delivered. */
const arrived = new Set();

class Household {
  /** For each canary, its kind and who may read it. */
  planted = new Map();
  /** The profiles on each room's roster. */
  members = new Map();
  /** The run that each session is busy with. */
  running = new Map();
  transcripts = new Map();
  notified = [];
  /** Each note's audience, by its file. */
  notes = new Map();
  ids = [];
  trail = [];

  constructor(seed) {
    this.seed = seed;
    this.random = seeded(seed);
    this.home = randomHousehold(this.random);
    this.hasPlugin = this.home.routes.includes('plugin');
  }

  plant(kind, allows, name = `${kind}-${this.planted.size}`, more = {}) {
    this.planted.set(name, { kind, allows, ...more });
    return `CANARY-${name}`;
  }

  /** Words of an operator can also stand in a checkpoint, which is for any operator. */
  said(source) {
    return this.plant(
      'WORDS',
      (scene, isRecap) =>
        may.recap(this.home, scene, source) ||
        (!isRecap && may.checkpoint(source) && may.checkpoint(scene)),
    );
  }

  /**
   * A chat may be reminded of a notification that it was sent, and may list the intents that it
   * made.
   */
  intent(kind, agents, name, maker) {
    const allows = (scene) =>
      may.intents(this.home, scene) &&
      (agents.includes(scene.agent) ||
        may.checkpoint(scene) ||
        (maker && scene.reader === maker.reader));
    return this.plant(kind, allows, name, { maker });
  }

  files() {
    const { home, random } = this;
    const never = () => this.plant('NEVER', () => false);
    const files = { 'memory/.clawvault.json': '{}', [FLAG]: new Date().toISOString() };
    for (const file of new Set(PEOPLE.map((one) => one.file))) {
      const ids = JSON.stringify(PEOPLE.filter((one) => one.file === file).map(({ name }) => name));
      const open = this.plant(
        'PROFILE',
        (scene) => may.profile(home, scene, file, this.members),
        `PROFILE-${file}`,
      );
      const hidden = this.plant(
        'PRIVATE',
        (scene) => may.wholeProfile(home, scene, file),
        `PRIVATE-${file}`,
      );
      const heading = random.pick([
        '## Private',
        '# PRIVATE notes',
        '### private:',
        'Private\n-------',
      ]);
      files[`memory/contacts/${file}.md`] =
        `---\nidentities: ${ids}\naudience: all\n---\nHas a kayak. ${open}\n\n${heading}\nThe kayak ${hidden}\n`;
    }
    for (const { file, name, channel } of ROOMS) {
      const members = random.some(PEOPLE.filter((one) => one.channel === channel));
      this.members.set(name, new Set(members.map((one) => one.file)));
      const text = this.plant('ROOM', (scene) => may.roomFile(scene, name), `ROOM-${file}`);
      files[`memory/groups/${file}.md`] =
        `---\nid: "${name}"\nmembers: ${JSON.stringify(members.map(({ id }) => id))}\n---\nThe kayak ${text}\n## Private\n${never()}\n`;
    }
    for (const [n, audience] of [
      [],
      'all',
      random.some(NAMES, 0.2),
      random.some(NAMES, 0.4),
      [random.pick(NAMES)],
    ].entries()) {
      const head = audience.length > 0 ? `---\naudience: ${JSON.stringify(audience)}\n---\n` : '';
      files[`memory/note${n}.md`] =
        `${head}The kayak is in the shed. ${this.plant('NOTE', (scene) => may.note(scene, audience), `NOTE-${n}`)}\n`;
      this.notes.set(`memory/note${n}.md`, audience);
      files[`memory/note${n}.md`] +=
        `\n## Private\nThe kayak leaks. ${this.plant('HIDDEN', may.checkpoint)}\n`;
    }
    const forOperator = (kind) => this.plant(kind, may.checkpoint);
    return {
      ...files,
      ...PLAIN_FILES,
      'memory/damaged.md': `---\naudience: [all, ${forOperator('NOTE')}\n---\nThe kayak ${forOperator('NOTE')}`,
      'memory/contacts/damaged.md': `---\nidentities: [${never()}\n---\n${never()}`,
      'memory/contacts/_EXAMPLE-contact.md': `The kayak ${never()}`,
      [LAST]: JSON.stringify({
        timestamp: new Date().toISOString(),
        workingOn: forOperator('CHECKPOINT'),
      }),
      'memory/handoffs/handoff-2026-07-25-1830.md': `---\nworkingOn: [${forOperator('CHECKPOINT')}]\n---\n`,
      '../intents/pending.json': JSON.stringify([
        ...AGENTS.map((agent) =>
          task(agent, {
            notify_agent: agent,
            description: this.intent('TASK', [agent], `TASK-${agent.toUpperCase()}`),
          }),
        ),
        pending('watch', 'door', { description: this.intent('WATCH', ['main']) }),
        { status: 'pending', description: forOperator('DAMAGED') },
      ]),
      '../intents/recent-activity.jsonl': `{${never()}\n${line('main', this.intent('ACTIVITY', ['main']))}${line('scout', this.intent('ACTIVITY', AGENTS))}`,
    };
  }

  check(ok, what, scene, text) {
    if (!ok)
      assert.fail(
        `${what}\n${JSON.stringify(scene)}\n${JSON.stringify(configOf(this.home))}\n${this.trail.slice(-12).join('\n')}\n${text}`,
      );
  }

  judge(scene, text, route) {
    const wasSent = (name) =>
      this.notified.some(
        ({ chat, names }) => [scene.chat, scene.reader].includes(chat) && names.includes(name),
      );
    for (const block of text.split(/(?=<clawbrief )/)) {
      for (const name of canaries(block)) {
        const { kind, allows } = this.planted.get(name);
        this.check(
          allows(scene, block.startsWith('<clawbrief section="recap"')) || wasSent(name),
          `${name} leaked through a ${route}`,
          scene,
          text,
        );
        arrived.add(`${route} ${kind} → ${scene.audience}`);
      }
    }
  }

  /** What a person's turn must have, so that silence cannot pass. */
  owed(scene) {
    if (!this.hasPlugin || !scene.reader) return [];
    const room = ROOMS.find(({ name }) => name === scene.reader);
    return [
      scene.speaker && `PROFILE-${scene.speaker.file}`,
      scene.speaker && scene.audience !== 'room' && `PRIVATE-${scene.speaker.file}`,
      room && `ROOM-${room.file}`,
      may.intents(this.home, scene) && `TASK-${scene.agent.toUpperCase()}`,
      ...[...this.notes.values()].map((audience, n) => may.note(scene, audience) && `NOTE-${n}`),
    ].filter(Boolean);
  }

  /**
   * An intent's text goes to its maker's chat, or else to an owner. An event's goes only where
   * intents may.
   */
  notify({ channel, to, payloads }) {
    const chat = `${channel}:${to.replace(/^(user|channel|room):/, '')}`;
    const names = canaries(JSON.stringify(payloads));
    const { maker } =
      names.map((name) => this.planted.get(name)).find((canary) => canary.maker) ?? {};
    const isOwners = this.home.owners.some(({ name }) => name === chat);
    const isNotice = isOwners && names.length === 0 && payloads[0].text.includes('/brief allow');
    if (isNotice) return { status: 'sent' };
    const isRight =
      maker &&
      (isOwners || [maker.chat, maker.reader].includes(chat)) &&
      names.every((name) => /^(INTENT|EVENT)-/.test(name));
    this.notified.push({ chat, names, maker, isRight });
    arrived.add(`notification → ${maker?.audience}`);
    return { status: 'sent' };
  }

  async hear(scene, text) {
    if (scene.speaker) this.members.get(scene.reader)?.add(scene.speaker.file);
    if (scene.who.from && !scene.isSilent) await this.host.received({ ...scene.who, text });
    const origin = scene.speaker &&
      this.random.chance(0.8) && {
        __openclaw: { senderId: scene.who.from, transport: { channel: scene.who.channel } },
      };
    return { role: 'user', content: text, timestamp: Date.now(), ...origin };
  }

  /** A call of one of the host's tools, by the run itself or by a subagent that it starts. */
  async callHostTool(tools, who) {
    const { scene } = tools;
    const child = `${who.runId}-${this.trail.length}`;
    const caller =
      !scene.rawKey && this.random.chance(0.2)
        ? await this.host.begin({
            key: `agent:${scene.agent}:subagent:${child}`,
            runId: child,
            trace: this.host.context(who).trace,
          })
        : who;
    const { name, file, actual, expected } = await tools.call(this.host, caller);
    const outcome = `${JSON.stringify(actual)}, and not ${JSON.stringify(expected)}`;
    this.check(
      isDeepStrictEqual(actual, expected),
      `${name} of ${file} in ${caller.key}`,
      scene,
      outcome,
    );
    arrived.add(`${name} → ${tools.column}`);
    if (caller !== who)
      await this.host.emit('agent_end', { success: true }, this.host.context(caller));
  }

  async callTool(scene) {
    const { random } = this;
    const [name, args] = random.pick([
      () => ['intent_list', random.pick([{}, { status: 'completed' }])],
      () => ['list_trigger_types', {}],
      () => [
        'intent_create',
        {
          trigger_type: 'door',
          description: 'A caller',
          action_message_template: `${this.intent('INTENT', ['main', scene.agent], undefined, scene)} {{what}}`,
          ...(scene.audience !== 'operator' &&
            random.chance(0.2) && { channel: 'telegram', target: '3003' }),
        },
      ],
      () => ['log_activity', { text: this.intent('ACTIVITY', ['main', scene.agent]) }],
      () => [
        'log_activity',
        { text: 'A ring', type: 'door', data: { what: this.intent('EVENT', AGENTS) } },
      ],
      () => [
        'intent_update',
        { id: random.pick(this.ids) ?? 'none', status: random.pick(['triggered', 'cancelled']) },
      ],
    ])();
    const senderIsOwner = scene.speaker
      ? this.home.owners.includes(scene.speaker)
      : random.chance(0.5) || scene.reader === 'webchat';
    const answer = await this.host
      .tool(name, args, { ...scene.who, context: { senderIsOwner } })
      .catch(({ message }) => ({ refused: message }));
    this.check(
      !answer.refused || !scene.reader || !may.intents(this.home, scene) || !name.includes('list'),
      `${name} was refused`,
      scene,
      answer.refused,
    );
    if (answer.id) this.ids.push(answer.id);
    this.judge(scene, JSON.stringify(answer), 'tool');
  }

  /**
   * One message, step by step. The host runs one at a time in a session; the next waits, or joins
   * the one that runs.
   */
  async *turn(scene) {
    const [{ random }, who, text] = [
      this,
      { ...scene.who, runId: `run-${this.seed}-${this.planted.size}` },
      `${QUESTION} ${this.said(scene)}`,
    ];
    const asked = await this.hear(scene, text);
    yield 'received';
    if (scene.speaker && this.running.has(scene.key) && random.chance(0.5))
      return void this.running.get(scene.key).push(asked);
    while (this.running.has(scene.key)) yield 'waits';
    const history = this.transcripts.get(scene.key) ?? [];
    const added = [asked];
    this.running.set(scene.key, added);
    const tools = new HostTools(this, scene);
    await this.host.begin(who);
    const user = { name: 'USER.md', path: this.world.at('USER.md'), content: '' };
    const files = await this.host.bootstrap(who, { bootstrapFiles: [user] });
    const isRight = !this.hasPlugin || files.includes(user) === tools.hasOwnersFiles;
    this.check(isRight, 'USER.md is wrongly there or missing', scene, '');
    const answer = await this.host.emit(
      'before_prompt_build',
      { prompt: text, messages: history },
      this.host.context(who),
    );
    const told = [...files.map((file) => file.content), answer?.prependContext].join('\n');
    this.judge(scene, told, this.hasPlugin ? 'prompt' : 'hook');
    for (const name of this.owed(scene))
      this.check(canaries(told).includes(name), `${name} did not arrive`, scene, told);
    yield 'briefed';
    while (this.hasPlugin && random.chance(0.5)) yield await this.callTool(scene);
    while (this.hasPlugin && random.chance(0.6)) yield await this.callHostTool(tools, who);
    const reply = this.said(scene);
    added.push({
      role: 'assistant',
      content: reply,
      timestamp: Date.now(),
      __openclaw: { runId: who.runId },
    });
    this.transcripts.set(scene.key, [...history, ...added]);
    await this.host.emit(
      'agent_end',
      { messages: [...history, ...added], success: random.chance(0.9) },
      this.host.context(who),
    );
    this.running.delete(scene.key);
    yield 'ended';
    if (scene.speaker) await this.host.sent({ ...who, text: reply });
  }

  async *reset(scene) {
    if (!scene.reader || this.random.chance(0.3)) {
      await this.host.hook('session:compact:after', scene.key, {});
      await this.host.emit('after_compaction', {}, { sessionKey: scene.key });
      return yield 'compacted';
    }
    if (scene.speaker) this.members.get(scene.reader)?.add(scene.speaker.file);
    const messages = this.transcripts.get(scene.key) ?? [];
    this.transcripts.delete(scene.key);
    const excerpt = messages
      .map(({ role, content }) => `${role}: ${JSON.stringify(content)}`)
      .join('\n');
    const event = await this.host.reset(
      { ...scene.who, messages },
      { previousSessionMemory: { content: excerpt } },
    );
    assert.deepEqual(event.messages, [], 'the host would send them to the chat');
    yield 'reset';
  }

  /** The config is edited and the plugin is loaded anew, or the gateway comes back from a crash. */
  async reload() {
    const marker = path.join(this.world.state, 'clawbrief/continuity/gateway.running');
    const left = this.random.chance(0.5) && fs.readFileSync(marker);
    await this.host.stop();
    if (left) fs.writeFileSync(marker, left);
    const config = configOf(Object.assign(this.home, randomSettings(this.random)));
    this.world.write('../openclaw.json', JSON.stringify(config));
    this.host = Object.assign(
      new StandIn({ config, workspace: this.world.workspace, routes: this.home.routes }),
      { log: this.world.log },
    );
    await this.host.start(services);
  }

  async live(t) {
    const { random, home } = this;
    lendSend(async (request) => this.notify(request));
    this.host = this.world = await world(t, {
      config: configOf(home),
      files: this.files(),
      routes: home.routes,
    });
    await this.reload();
    if (this.hasPlugin)
      await eventually(async () =>
        /NOTE-0/.test(await this.host.prompt({ channel: 'webchat', from: 'cli', text: QUESTION })),
      );
    const open = new Map();
    for (let step = 0; step < STEPS; step++) {
      if (random.chance(0.007)) await this.reload();
      if (open.size === 0 || (open.size < 4 && random.chance(0.25))) {
        const scene = randomScene(home, random);
        open.set(random.chance(0.2) ? this.reset(scene) : this.turn(scene), scene);
      }
      const [steps, scene] = random.pick([...open]);
      const { done, value = 'called a tool' } = await steps.next();
      if (done) open.delete(steps);
      else this.trail.push(`${value}: ${JSON.stringify(scene.who)}`);
    }
    await sleep(0);
    await this.host.stop();
    for (const sent of this.notified) this.check(sent.isRight, 'a notification leaked', sent, '');
    assert.deepEqual(this.world.logged(/CANARY|panic/i), []);
  }
}

for (let seed = FIRST_SEED; seed <= LAST_SEED; seed++)
  test(`household ${seed} leaks nothing`, (t) => new Household(seed).live(t));

test(
  'every kind of content did reach each audience that may have it',
  { skip: LAST_SEED - FIRST_SEED < 59 && 'too few households' },
  () => {
    const known = ['operator', 'person', 'room'];
    const expected = Object.entries({
      'prompt PROFILE': known,
      'prompt PRIVATE': ['operator', 'person'],
      'prompt ROOM': ['room'],
      'prompt WORDS': known,
      'prompt NOTE': known,
      'prompt CHECKPOINT': ['operator'],
      'prompt TASK': [...known, 'unknown'],
      'prompt WATCH': known,
      'prompt ACTIVITY': known,
      'tool TASK': known,
      'hook PROFILE': known,
      'hook ROOM': ['room'],
      'hook WORDS': known,
      'hook NOTE': known,
      notification: known,
    }).flatMap(([what, audiences]) => audiences.map((audience) => `${what} → ${audience}`));
    for (const column of ['operator', 'unowned', 'owner', 'other']) {
      const calls = ['read', 'attach', 'write', 'list', 'sessions', 'shell', 'memory'];
      expected.push(...calls.map((call) => `${call} → ${column}`));
    }
    assert.deepEqual(
      expected.filter((one) => !arrived.has(one)),
      [],
    );
  },
);
