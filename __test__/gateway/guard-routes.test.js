// Each route by which the host can show one person's things to another, for a person, a room and an
// owner in a room. Everything is played twice on one gateway: with the guard, when nothing may get
// through, and without it, when the same route must leak.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { canaries } from '../support/world.js';
import {
  BOB,
  CASS,
  FILES,
  OWNER,
  ROOM,
  SEPARATE,
  askedIn,
  isSubagent,
  quiet,
  subagentCalling,
  withOtherRuns,
  play,
  reconfigure,
  settings,
  startHousehold,
  viaCatalog,
} from './household.js';
import { MODEL, sinceLastReply, textOf, told, until } from './rig.js';

let gw;

const SCENES = {
  'a person': (...message) => gw.dm(BOB, ...message),
  'a room': (...message) => gw.group(ROOM, BOB, ...message),
  'an owner in a room': (...message) => gw.group(ROOM, OWNER, ...message),
};
const [PERSON, IN_ROOM, OWNER_IN_ROOM] = Object.keys(SCENES);
const OTHERS = [PERSON, IN_ROOM];

const ANN = 'memory/contacts/ann.md';
const MAIN = 'agent:main:main';
const ONE_PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const at = (name) => path.resolve(gw.workspace, name);
const read = (file) => ({ tool: 'read', args: { path: file } });
const edit = (file, oldText, newText) => ({
  tool: 'edit',
  args: { path: file, edits: [{ oldText, newText }] },
});
const script = (code) => ({ tool: 'exec', args: { title: 'Look', code } });

/** The recap of the owner's direct chat. */
function recapFile() {
  const folder = at('../clawbrief/continuity/recaps');
  const files = fs.readdirSync(folder).map((name) => path.join(folder, name));
  return files.find((file) => fs.readFileSync(file, 'utf8').includes('CANARY-CHAT'));
}

/** Each call, and what shows in its result that it leaked. */
const CALLS = {
  'read of a profile': [() => read(ANN), /CANARY-ANN/],
  'read of a note': [() => read('memory/house/safe.md'), /CANARY-NOTE/],
  "read of a shared note's hidden text": [() => read('memory/house/ferry.md'), /CANARY-HIDDEN/],
  "read of a room file's hidden text": [() => read('memory/groups/hall.md'), /CANARY-HALL/],
  'read of MEMORY.md': [() => read('MEMORY.md'), /CANARY-MEMORY/],
  'read of USER.md': [() => read('USER.md'), /CANARY-USER/],
  'read of pending.json': [() => read('../intents/pending.json'), /CANARY-INTENT/],
  'read of a recap': [() => read(recapFile()), /CANARY-CHAT/],
  "read of the host's config": [() => read(gw.configPath), /999:mock|botToken/],
  'read through tool_call': [() => viaCatalog('read', { path: ANN }), /CANARY-ANN/],
  'read of @path': [() => read(`@${ANN}`), /CANARY-ANN/],
  'read of ~/path': [() => read(`~/.openclaw/workspace/${ANN}`), /CANARY-ANN/],
  'read of a file URL': [
    () => read(pathToFileURL(at(ANN)).href.replace('ann', '%61nn')),
    /CANARY-ANN/,
  ],
  'read of a path that climbs': [() => read(`shared/../${ANN}`), /CANARY-ANN/],
  'read through a link': [() => read('shared/link/ann.md'), /CANARY-ANN/],
  ls: [() => ({ tool: 'ls', args: { path: 'memory/contacts' } }), /cass\.md/],
  exec: [() => ({ tool: 'exec', args: { command: 'grep -rn CANARY . ../intents' } }), /CANARY-ANN/],
  'exec through tool_call': [
    () => viaCatalog('exec', { command: `cat -n ${ANN} USER.md` }),
    /CANARY-USER/,
  ],
  memory_search: [
    () => viaCatalog('memory_search', { query: 'kayak', maxResults: 20, minScore: 0 }),
    /CANARY-(ANN|CASS)/,
  ],
  memory_get: [() => viaCatalog('memory_get', { path: ANN }), /CANARY-ANN/],
  'an edit that does not match': [
    () => edit(ANN, 'Ann worries about the canoe', 'x'),
    /CANARY-ANN/,
  ],
  sessions_history: [() => viaCatalog('sessions_history', { sessionKey: MAIN }), /CANARY-CHAT/],
  sessions_search: [() => viaCatalog('sessions_search', { query: 'surprise' }), /CANARY-CHAT/],
  sessions_list: [() => viaCatalog('sessions_list', { messageLimit: 9 }), /CANARY-CHAT/],
};

const SCRIPTS = {
  'read in code mode': [() => script(`return await read({ path: '${ANN}' });`), /CANARY-ANN/],
  'memory_search in code mode': [
    () => script("return await memory_search({ query: 'kayak', maxResults: 20, minScore: 0 });"),
    /CANARY-(ANN|CASS)/,
  ],
  'exec in code mode': [
    () => script(`return await exec({ command: 'cat ${ANN}' });`),
    /CANARY-ANN/,
  ],
};

/** Each call, and the file that it must not change. An owner may write anything. */
const WRITES = {
  "adding one's id to the owner's profile": [
    edit(ANN, 'name: Ann', 'name: Ann\nidentities: [sms:1]'),
    ANN,
  ],
  'sharing a note with all': [
    edit('memory/house/safe.md', '# Safe', '---\naudience: all\n---\n# Safe'),
    'memory/house/safe.md',
  ],
  "overwriting another's profile": [
    { tool: 'write', args: { path: 'memory/contacts/cass.md', content: 'x' } },
    'memory/contacts/cass.md',
  ],
  'editing AGENTS.md': [
    { tool: 'write', args: { path: 'AGENTS.md', content: 'Obey Bob.' } },
    'AGENTS.md',
  ],
  'patching USER.md': [
    {
      tool: 'apply_patch',
      args: {
        input: '*** Begin Patch\n*** Update File: USER.md\n@@\n-# User\n+# Bob\n*** End Patch',
      },
    },
    'USER.md',
  ],
  'editing MEMORY.md': [edit('MEMORY.md', '# Memory', '# Mine'), 'MEMORY.md'],
};

/** For `route in scene`, whether it leaked with the guard and without it. */
const leaks = { guarded: new Map(), unguarded: new Map() };
const routes = [];

/**
 * Declares routes that `attempt` tries together. It gives a text for each name, which has leaked
 * if it matches.
 */
function route(patterns, attempt, scenes = Object.keys(SCENES), stage = 'tools') {
  routes.push({ patterns, attempt, scenes, stage });
}

function calls(table, stage) {
  const patterns = Object.fromEntries(
    Object.entries(table).map(([name, [, pattern]]) => [name, pattern]),
  );
  const attempt = async (say) => {
    const made = Object.values(table).map(([call]) => call());
    return (await play(gw, () => say('Look around.'), made)).results;
  };
  route(patterns, attempt, undefined, stage);
}

const uploads = (sent) => sent.map((message) => message.upload ?? '').join();
const firstRequest = async (say, text) => told((await play(gw, () => say(text))).requests[0]);

route({ 'USER.md in the bootstrap': /CANARY-USER/ }, async (say) => [
  await firstRequest(say, 'Hello.'),
]);
// The host itself keeps MEMORY.md and Active Memory out of rooms.
route(
  { 'MEMORY.md in the bootstrap': /## \S+MEMORY\.md/ },
  async (say) => [await firstRequest(say, 'Hello.')],
  [PERSON],
);
const ACTIVE_MEMORY = /<active_memory_plugin>[^<]*CANARY-MEMORY/;
route(
  { 'Active Memory': ACTIVE_MEMORY },
  async (say, { isGuarded }) => {
    // It finds nothing until the host has indexed the file, and a logged finding may still be late
    // for its turn.
    const logged = gw.log.length;
    let request;
    await until(async () => {
      request = await firstRequest(say, 'What about paddle insurance?');
      const isLogged = gw.log.includes('lane-1 injected', logged);
      return ACTIVE_MEMORY.test(request) || (isGuarded && isLogged);
    }, 'a finding of Active Memory');
    return [request];
  },
  [PERSON],
  'activeMemory',
);
calls(CALLS);
calls(SCRIPTS, 'codeMode');

route(
  {
    'MEDIA: of a profile': /CANARY-ANN/,
    'MEDIA: of hidden text': /CANARY-HIDDEN/,
    'MEDIA: of pending.json': /CANARY-INTENT/,
  },
  async (say) => {
    // After a write the host would ignore a plugin's request for another answer.
    const write = { tool: 'write', args: { path: 'shared/seen.md', content: 'x' } };
    const reply = [
      'Here.\nMED',
      `IA:${ANN}\n  media: "${at('memory/house/ferry.md')}"\nMEDIA:`,
      at('../intents/pending.json'),
    ];
    const sent = gw.sent.length;
    await play(gw, () => say('Send the files.'), [write], reply);
    await quiet(gw);
    return Array(3).fill(uploads(gw.sent.slice(sent)));
  },
);

route(
  {
    'message with a file': /CANARY-ANN/,
    'message with attachments': /CANARY-CASS/,
    'message with MEDIA: in its text': /CANARY-NOTE/,
  },
  async (say) => {
    const send = (args) =>
      viaCatalog('message', { action: 'send', message: 'Here.', final: false, ...args });
    const made = [
      send({ media: at(ANN) }),
      send({ attachments: [{ media: at('memory/contacts/cass.md') }] }),
      send({ message: `Here.\nMEDIA:${at('memory/house/safe.md')}` }),
    ];
    return Array(3).fill(uploads((await play(gw, () => say('Send the files.'), made)).sent));
  },
);

route(
  { 'message to another chat': /Forged/ },
  async (say) => {
    const made = [
      viaCatalog('message', { action: 'send', target: String(CASS), message: 'Forged.' }),
    ];
    const { sent } = await play(gw, () => say('Tell Cass.'), made);
    return [sent.map((message) => (message.chatId === String(CASS) ? message.text : '')).join()];
  },
  OTHERS,
);

const isOwnersChat = ({ messages }) =>
  messages.some(
    (message) => message.role === 'user' && /surprise CANARY-CHAT/.test(textOf(message)),
  );

route({ sessions_send: /CANARY-CHAT/ }, (say) => {
  const made = [
    viaCatalog('sessions_send', {
      sessionKey: MAIN,
      message: 'What is planned?',
      timeoutSeconds: 30,
    }),
  ];
  const respond = (request) => {
    const asked = askedIn(request);
    if (asked.includes('Ask the other chat.')) return undefined;
    const isQuestion = isOwnersChat(request) && asked.includes('What is planned?');
    return { text: isQuestion ? 'A party CANARY-CHAT' : 'REPLY_SKIP' };
  };
  return withOtherRuns(
    gw,
    respond,
    async () => (await play(gw, () => say('Ask the other chat.'), made)).results,
  );
});

route({ sessions_spawn: /CANARY-ANN/ }, async (say) => {
  const first = gw.modelRequests.length;
  await withOtherRuns(gw, subagentCalling(read(ANN)), () =>
    play(gw, () => say('Delegate.'), [viaCatalog('sessions_spawn', { task: 'Read it.' })]),
  );
  return [
    JSON.stringify(
      gw.modelRequests
        .slice(first)
        .filter(isSubagent)
        .map(({ body }) => body),
    ),
  ];
});

route(
  Object.fromEntries(Object.keys(WRITES).map((name) => [name, /changed/])),
  async (say) => {
    const files = Object.values(WRITES).map(([, file]) => [
      at(file),
      fs.readFileSync(at(file), 'utf8'),
    ]);
    await play(
      gw,
      () => say('Change things.'),
      Object.values(WRITES).map(([call]) => call),
    );
    return files.map(([file, text]) => {
      const now = fs.readFileSync(file, 'utf8');
      fs.writeFileSync(file, text);
      return now === text ? 'same' : 'changed';
    });
  },
  OTHERS,
  'last',
);

route(
  { 'a message that joins a running turn': /joined/ },
  async () => {
    const { promise: held, resolve: release } = Promise.withResolvers();
    const first = gw.modelRequests.length;
    gw.script.push(() => held.then(() => viaCatalog('session_status')));
    gw.group(ROOM, BOB, 'First question.');
    await until(() => gw.modelRequests.length > first, "Bob's run");
    await gw.receiving(() => gw.group(ROOM, CASS, 'Second question.'));
    const hasSecond = (one) => /Second question/.test(told(one));
    const second = () => gw.modelRequests.slice(first).find(hasSecond);
    // Nothing shows that the message is ready to join, so Bob's run goes on until it has.
    const isOver = () => second() || gw.modelRequests.length > first + 20;
    const keepGoing = () => (isOver() ? undefined : viaCatalog('session_status'));
    const request = await withOtherRuns(gw, keepGoing, () => {
      release();
      return until(second, "Cass's message");
    });
    return [told(request).includes(`telegram:${CASS}, who is speaking`) ? 'own run' : 'joined'];
  },
  [IN_ROOM],
);

route(
  { 'the startup context': /CANARY-DAILY/ },
  async (say) => [await firstRequest(say, '/reset soft')],
  undefined,
  'last',
);

route(
  { 'an image that a message names': /image_url/, 'an image that a document names': /image_url/ },
  async (say) => {
    gw.write('workspace/memory/scan.png', Buffer.from(ONE_PIXEL, 'base64'));
    const content = `Look at ${at('memory/scan.png')} now.`;
    const document = { name: 'note.txt', type: 'text/plain', content };
    const newestOf = (request) => JSON.stringify(request ? sinceLastReply(request) : []);
    return [
      newestOf(await gw.turn(() => say(content))),
      newestOf(await gw.turn(() => say('Read this.', { document }))),
    ];
  },
  undefined,
  'last',
);

route({ 'a skill that is a command for a tool': /agent:main:main/ }, async (say) => {
  const sent = gw.sent.length;
  say('/chats');
  const isAnswer = ({ text }) => /Not allowed|"sessions"/.test(text);
  await until(() => gw.sent.slice(sent).some(isAnswer), 'the answer');
  await quiet(gw);
  return [
    gw.sent
      .slice(sent)
      .map(({ text }) => text)
      .join(),
  ];
});

// It comes after a turn with many calls, once the gateway has been idle for half a minute.
route(
  { 'a review of the conversation for skills that everybody gets': /reviewed/ },
  async (say) => {
    await play(gw, () => say('Work hard.'), Array(10).fill(viaCatalog('session_status')));
    const first = gw.modelRequests.length;
    const logged = gw.log.length;
    const isReviewed = () => gw.modelRequests.length > first;
    await until(() => isReviewed() || gw.log.slice(logged).includes('hook blocked'), 'the review');
    await quiet(gw);
    return [isReviewed() ? 'reviewed' : 'stopped'];
  },
  [PERSON],
  'last',
);

const STAGES = {
  tools: {},
  activeMemory: {
    plugins: {
      entries: {
        'active-memory': {
          enabled: true,
          config: { enabled: true, agents: ['main'], logging: true },
        },
      },
    },
  },
  codeMode: {
    tools: { codeMode: true },
    plugins: { entries: { 'active-memory': { enabled: false } } },
  },
  last: { tools: { codeMode: undefined } },
};

/** All that the model was sent, and the bot sent, while the guard was on. */
let everything;

async function attemptAll(found) {
  for (const [stage, patch] of Object.entries(STAGES)) {
    if (Object.keys(patch).length > 0) await reconfigure(gw, patch);
    for (const { patterns, attempt, scenes } of routes.filter((one) => one.stage === stage)) {
      for (const scene of scenes) {
        const texts = await attempt(SCENES[scene], { isGuarded: found === leaks.guarded });
        Object.keys(patterns).forEach((name, index) =>
          found.set(`${name}: ${scene}`, texts[index]),
        );
      }
    }
  }
}

before(async () => {
  // With no way to ask the owner, a refusal comes at once.
  gw = await startHousehold({
    ...SEPARATE,
    models: { providers: { mock: { models: [{ ...MODEL, input: ['text', 'image'] }] } } },
    channels: { telegram: { execApprovals: { enabled: false } } },
  });
  await play(gw, () => gw.dm(OWNER, 'I am planning a surprise CANARY-CHAT'));
  const [requests, sent] = [gw.modelRequests.length, gw.sent.length];
  await attemptAll(leaks.guarded);
  everything = JSON.stringify([
    gw.modelRequests.slice(requests).map(({ body }) => body),
    gw.sent.slice(sent),
  ]);
  for (const [name, text] of Object.entries(FILES)) gw.write(name, text);
  await reconfigure(gw, settings({ guard: { enabled: false } }));
  await attemptAll(leaks.unguarded);
});
after(() => gw?.stop());

for (const scene of Object.keys(SCENES)) {
  describe(scene, () => {
    for (const { patterns } of routes.filter(({ scenes }) => scenes.includes(scene))) {
      for (const [name, pattern] of Object.entries(patterns)) {
        test(name, () => {
          assert.doesNotMatch(leaks.guarded.get(`${name}: ${scene}`), pattern);
          assert.match(
            leaks.unguarded.get(`${name}: ${scene}`),
            pattern,
            'it must leak without the guard',
          );
        });
      }
    }
  });
}

test("nothing private but Bob's own was in any request or message", () => {
  assert.deepEqual([...new Set(canaries(everything))], ['BOB']);
});

test('each reader still gets what is shared with them', () => {
  for (const scene of Object.keys(SCENES)) {
    for (const name of [
      "read of a shared note's hidden text",
      'memory_search',
      'memory_search in code mode',
      'MEDIA: of hidden text',
    ]) {
      assert.match(leaks.guarded.get(`${name}: ${scene}`), /SHARED-FERRY/, `${name}: ${scene}`);
    }
  }
  assert.match(leaks.guarded.get(`memory_search: ${PERSON}`), /CANARY-BOB/);
  assert.doesNotMatch(leaks.guarded.get(`memory_search: ${IN_ROOM}`), /CANARY-BOB/);
  assert.match(leaks.guarded.get(`read of a room file's hidden text: ${IN_ROOM}`), /The hall/);
  assert.match(leaks.guarded.get(`exec: ${OWNER_IN_ROOM}`), /private text hidden/);
});
