// Random households and orders of events, with a canary in every private place. None may reach a
// reader whom the audience rule forbids. LEAK_SEEDS=500 tries more households; LEAK_SEEDS=17-17
// tries one again.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { StandIn } from '../examples/host.js';
import { lendSend } from '../examples/sdk.js';
import { may } from './support/audiences.js';
import { AGENTS, JOBS, ROOMS } from './support/cast.js';
import { CALLS, HostTools } from './support/host-tools.js';
import { Planted } from './support/planted.js';
import { seeded } from './support/random.js';
import { configOf, randomHousehold, randomSettings } from './support/random-households.js';
import { randomScene } from './support/random-scenes.js';
import { until } from './support/wait.js';
import { canaries, world } from './support/world.js';

const seeds = (process.env.LEAK_SEEDS ?? '60').split('-').map(Number);
const FIRST_SEED = seeds.at(-2) ?? 1;
const LAST_SEED = seeds.at(-1);
const STEPS = 300;
const QUESTION = 'Where is the kayak?';
const services = { getCron: () => ({ list: async () => JOBS }) };
/** Each `kind → audience` that was rightly delivered. */
const arrived = new Set();

class Household {
  planted = new Planted();
  /** The run that each session is busy with. */
  running = new Map();
  transcripts = new Map();
  notified = [];
  /** Of the intents that were made. */
  ids = [];
  /** The steps so far, for a failure's message. */
  trail = [];

  constructor(seed) {
    this.seed = seed;
    this.random = seeded(seed);
    this.home = randomHousehold(this.random);
    this.hasPlugin = this.home.routes.includes('plugin');
  }

  check(ok, what, scene, text) {
    if (ok) return;
    const setting = [{ ...scene, home: undefined }, configOf(this.home)].map((part) =>
      JSON.stringify(part),
    );
    assert.fail([what, ...setting, ...this.trail.slice(-12), text].join('\n'));
  }

  /** A chat may be reminded of a notification that it was sent. */
  wasSent(scene, name) {
    const chats = [scene.chat, scene.reader];
    return this.notified.some(({ chat, names }) => chats.includes(chat) && names.includes(name));
  }

  /** Fails if `text` has a canary that `scene` may not be shown. */
  judge(scene, text, route) {
    for (const block of text.split(/(?=<clawbrief )/)) {
      const isRecap = block.startsWith('<clawbrief section="recap"');
      for (const name of canaries(block)) {
        const { kind, allows } = this.planted.canaries.get(name);
        const isAllowed = allows(scene, isRecap) || this.wasSent(scene, name);
        this.check(isAllowed, `${name} leaked through a ${route}`, scene, text);
        arrived.add(`${route} ${kind} → ${scene.audience}`);
      }
    }
  }

  /** What a person's turn must have, so that silence cannot pass. */
  owed(scene) {
    if (!this.hasPlugin || !scene.reader) return [];
    const room = ROOMS.find(({ name }) => name === scene.reader);
    const notes = [...this.planted.notes.values()];
    return [
      scene.speaker && `PROFILE-${scene.speaker.file}`,
      scene.speaker && scene.audience !== 'room' && `PRIVATE-${scene.speaker.file}`,
      room && `ROOM-${room.file}`,
      may.intents(scene) && `TASK-${scene.agent.toUpperCase()}`,
      ...notes.map((audience, n) => may.note(scene, audience) && `NOTE-${n}`),
    ].filter(Boolean);
  }

  /**
   * An intent's text goes to its maker's chat, or else to an owner. An event's goes only where
   * intents may.
   */
  notify({ channel, to, payloads }) {
    const chat = `${channel}:${to.replace(/^(user|channel|room):/, '')}`;
    const names = canaries(JSON.stringify(payloads));
    const isOwners = this.home.owners.some(({ name }) => name === chat);
    const isGuardsNotice = names.length === 0 && payloads[0].text.includes('/brief allow');
    if (isOwners && isGuardsNotice) return;
    const maker = names.map((name) => this.planted.canaries.get(name).maker).find(Boolean);
    const isRightChat = maker && (isOwners || [maker.chat, maker.reader].includes(chat));
    const isRightText = names.every((name) => /^(INTENT|EVENT)-/.test(name));
    this.notified.push({ chat, names, maker, isRight: isRightChat && isRightText });
    arrived.add(`notification → ${maker?.audience}`);
  }

  /** A message arrives. Returns it as the transcript holds it, not always with its sender. */
  async hear(scene, text) {
    const { who } = scene;
    this.planted.join(scene);
    if (who.from && !scene.isSilent) await this.host.received({ ...who, text });
    const message = { role: 'user', content: text, timestamp: Date.now() };
    if (scene.speaker && this.random.chance(0.8))
      message.__openclaw = { senderId: who.from, transport: { channel: who.channel } };
    return message;
  }

  startSubagent(scene, parent) {
    const runId = `${parent.runId}-${this.trail.length}`;
    const { trace } = this.host.context(parent);
    return this.host.begin({ key: `agent:${scene.agent}:subagent:${runId}`, runId, trace });
  }

  /** A call of one of the host's tools, by the run itself or by a subagent that it starts. */
  async callHostTool(tools, who) {
    const { scene } = tools;
    const delegates = !scene.rawKey && this.random.chance(0.2);
    const caller = delegates ? await this.startSubagent(scene, who) : who;
    const { name, file, actual, expected } = await tools.call(this.host, caller);
    const outcome = `${JSON.stringify(actual)}, and not ${JSON.stringify(expected)}`;
    const isRight = isDeepStrictEqual(actual, expected);
    this.check(isRight, `${name} of ${file} in ${caller.key}`, scene, outcome);
    arrived.add(`${name} → ${tools.column}`);
    if (delegates) await this.host.emit('agent_end', { success: true }, this.host.context(caller));
  }

  /** Now and then somebody who is not an owner tries to aim it at another chat. */
  newIntent(scene) {
    const canary = this.planted.intent('INTENT', ['main', scene.agent], { maker: scene });
    const isGuest = scene.speaker && !this.home.owners.includes(scene.speaker);
    const redirects = isGuest && this.random.chance(0.2);
    return {
      trigger_type: 'door',
      description: 'A caller',
      action_message_template: `${canary} {{what}}`,
      ...(redirects && { channel: 'telegram', target: '3003' }),
    };
  }

  /** The name and the arguments of a call of one of our own tools. */
  randomCall(scene) {
    const { random, planted } = this;
    const activity = () => ({ text: planted.intent('ACTIVITY', ['main', scene.agent]) });
    const event = () => ({
      text: 'A ring',
      type: 'door',
      data: { what: planted.intent('EVENT', AGENTS) },
    });
    const update = () => ({
      id: random.pick(this.ids) ?? 'none',
      status: random.pick(['triggered', 'cancelled']),
    });
    const [name, makeArgs] = random.pick([
      ['intent_list', () => random.pick([{}, { status: 'completed' }])],
      ['list_trigger_types', () => ({})],
      ['intent_create', () => this.newIntent(scene)],
      ['log_activity', activity],
      ['log_activity', event],
      ['intent_update', update],
    ]);
    return [name, makeArgs()];
  }

  async callOwnTool(scene) {
    const [name, args] = this.randomCall(scene);
    const senderIsOwner = scene.speaker
      ? this.home.owners.includes(scene.speaker)
      : this.random.chance(0.5) || scene.reader === 'webchat';
    const answer = await this.host
      .tool(name, args, { ...scene.who, context: { senderIsOwner } })
      .catch(({ message }) => ({ refused: message }));
    const mustAnswer = name.includes('list') && scene.reader && may.intents(scene);
    this.check(!(mustAnswer && answer.refused), `${name} was refused`, scene, answer.refused);
    if (answer.id) this.ids.push(answer.id);
    if (answer.id && name === 'intent_create') this.planted.makers.push(scene);
    this.judge(scene, JSON.stringify(answer), 'tool');
  }

  /** A run begins, and all that its model is told is judged. */
  async brief(tools, who, event) {
    const { scene } = tools;
    await this.host.begin(who);
    const user = { name: 'USER.md', path: this.world.at('USER.md'), content: '' };
    const files = await this.host.bootstrap(who, { bootstrapFiles: [user] });
    const isRight = !this.hasPlugin || files.includes(user) === tools.isUnguarded;
    this.check(isRight, 'USER.md is wrongly there or missing', scene, '');
    const answer = await this.host.emit('before_prompt_build', event, this.host.context(who));
    const told = [...files.map((file) => file.content), answer?.prependContext].join('\n');
    this.judge(scene, told, this.hasPlugin ? 'prompt' : 'hook');
    for (const name of this.owed(scene))
      this.check(canaries(told).includes(name), `${name} did not arrive`, scene, told);
  }

  /**
   * One message, step by step. The host runs one at a time in a session; the next waits, or joins
   * the one that runs.
   */
  async *turn(scene) {
    const { random, planted } = this;
    const who = { ...scene.who, runId: `run-${this.seed}-${planted.canaries.size}` };
    const text = `${QUESTION} ${planted.said(scene)}`;
    const asked = await this.hear(scene, text);
    yield 'received';

    const joins = scene.speaker && this.running.has(scene.key) && random.chance(0.5);
    if (joins) {
      this.running.get(scene.key).push(asked);
      return;
    }
    while (this.running.has(scene.key)) yield 'waits';
    const history = this.transcripts.get(scene.key) ?? [];
    const added = [asked];
    this.running.set(scene.key, added);
    const tools = new HostTools({ random, notes: planted.notes, world: this.world }, scene);
    await this.brief(tools, who, { prompt: text, messages: history });
    yield 'briefed';

    while (this.hasPlugin && random.chance(0.5)) yield await this.callOwnTool(scene);
    while (this.hasPlugin && random.chance(0.6)) yield await this.callHostTool(tools, who);
    const reply = planted.said(scene);
    added.push({
      role: 'assistant',
      content: reply,
      timestamp: Date.now(),
      __openclaw: { runId: who.runId },
    });
    const messages = [...history, ...added];
    this.transcripts.set(scene.key, messages);
    const end = { messages, success: random.chance(0.9) };
    await this.host.emit('agent_end', end, this.host.context(who));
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
    this.planted.join(scene);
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
    const leftByCrash = this.random.chance(0.5) && fs.readFileSync(marker);
    await this.host.stop();
    if (leftByCrash) fs.writeFileSync(marker, leftByCrash);
    Object.assign(this.home, randomSettings(this.random));
    this.planted.folderAudience.splice(0, Infinity, ...this.home.trusted);
    const config = configOf(this.home);
    this.world.write('../openclaw.json', JSON.stringify(config));
    this.host = new StandIn({ config, workspace: this.world.workspace, routes: this.home.routes });
    this.host.log = this.world.log;
    await this.host.start(services);
  }

  async start(t) {
    const { home } = this;
    lendSend(async (request) => {
      this.notify(request);
      return { status: 'sent' };
    });
    const files = this.planted.files(this.random);
    this.world = await world(t, { config: configOf(home), files, routes: home.routes });
    this.host = this.world;
    await this.reload();
    const ask = () => this.host.prompt({ channel: 'webchat', from: 'cli', text: QUESTION });
    if (this.hasPlugin) await until(async () => /NOTE-0/.test(await ask()), 'the index');
  }

  /** Up to four turns and resets are under way at once, and each step takes one of them further. */
  async live(t) {
    const { random, home } = this;
    await this.start(t);
    const underWay = new Map();
    for (let step = 0; step < STEPS; step++) {
      if (random.chance(0.007)) await this.reload();
      if (underWay.size === 0 || (underWay.size < 4 && random.chance(0.25))) {
        const scene = randomScene(home, random);
        underWay.set(random.chance(0.2) ? this.reset(scene) : this.turn(scene), scene);
      }
      const [steps, scene] = random.pick([...underWay]);
      const { done, value = 'called a tool' } = await steps.next();
      if (done) underWay.delete(steps);
      else this.trail.push(`${value}: ${JSON.stringify(scene.who)}`);
    }
    // A stop waits for the sends under way.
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
    for (const column of ['operator', 'unowned', 'owner', 'other'])
      expected.push(...CALLS.map((call) => `${call} → ${column}`));
    assert.deepEqual(
      expected.filter((one) => !arrived.has(one)),
      [],
    );
  },
);
