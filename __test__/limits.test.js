// Input past the rows of docs/internals/limits.md, under a cap on memory and time. Each costs only
// itself, and is named.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lendSend } from '../examples/sdk.js';
import { shared } from '../handler.js';
import { CAPPED, FAST_CLOCK, NAMESPACE, confined } from './support/confined.js';
import { FILE, OWNER, all, filesOf, household } from './support/household.js';
import { due, eventually, line, pending, records, task } from './support/intents.js';
import { FLAG, LAST, clawvault, contents } from './support/vault.js';
import { canaries, profiles } from './support/world.js';

const KIB = 2 ** 10;
const MIB = 2 ** 20;
const GIB = 2 ** 30;
/**
 * Processor time, which a busy machine does not stretch. Work that is quadratic in these inputs
 * takes minutes.
 */
const MAX_SECONDS = 10;
const nested = (depth, open = '[', close = ']') => open.repeat(depth) + close.repeat(depth);

async function quickly(what, work) {
  const began = process.cpuUsage();
  await work();
  const seconds = process.cpuUsage(began).user / 1e6;
  assert.ok(seconds < MAX_SECONDS, `${what} took ${seconds} s`);
}

/** Waits for a log line that has all of `parts`, making turns meanwhile. */
const says = (host, ...parts) =>
  eventually(
    async () =>
      (await host.seen()) && host.log.some((entry) => parts.every((part) => entry.includes(part))),
    5000,
  ).catch(() => assert.fail(`no line has ${parts} in\n${host.log.join('\n')}`));

/** A sparse file, which takes no room. */
function inflate(file, size) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, '');
  fs.truncateSync(file, size);
}

confined(
  'a file one byte over its limit, or of 1 GiB, is named and left as it is',
  CAPPED,
  async (t) => {
    const host = await household(t, { config: profiles({ createOnMiss: true }) });
    await quickly('large files', async () => {
      for (const [part, limit] of Object.entries({
        profile: MIB,
        room: MIB,
        note: 2 * MIB,
        intents: 64 * MIB,
        activity: 128 * MIB,
      })) {
        for (const size of [limit + 1, GIB]) {
          await host.shows(all(1), part);
          inflate(host.at(FILE[part]), size);
          await host.received({ room: '-5', from: '7' });
          await host.tool('log_activity', { text: 'more', type: 'door' }).catch(() => {});
          await host.shows(all(1, part), part);
          await says(host, path.basename(FILE[part]), `${size} bytes, over the limit of ${limit}`);
          assert.equal(fs.statSync(host.at(FILE[part])).size, size);
          host.writeAll(1);
        }
      }
    });
  },
);

confined('every other file that is read can have 1 GiB', CAPPED, async (t) => {
  const host = await household(t, { config: profiles({ createOnMiss: true }) });
  await host.turn({ ...OWNER, text: 'Mend the fence' });
  await host.reset(OWNER);
  await host.stop();
  const ours = Object.keys(contents(path.join(host.state, 'clawbrief')));
  const named = {
    'memory/contacts/_EXAMPLE-contact.md': MIB,
    [LAST]: MIB,
    'memory/handoffs/handoff-2026-07-25-1830.md': MIB,
    '../intents/archive.json': 64 * MIB,
    [ours.find((file) => file.includes('recaps'))]: 2 * MIB,
  };
  for (const file of [
    ...Object.keys(named),
    ...ours,
    FLAG,
    'memory/.clawvault.json',
    '../clawbrief/continuity/gateway.running',
  ])
    inflate(host.at(file), GIB);
  await quickly('large files', async () => {
    await host.start();
    await host.turn({ from: '7' });
    await host.shows(all(1));
    await host.reset(OWNER);
    for (const [file, limit] of Object.entries(named))
      await says(host, path.basename(file), `over the limit of ${limit}`);
  });
});

confined(
  'a config that is too large, too deep or endless is named, and nothing is written',
  CAPPED,
  async (t) => {
    const host = await household(t);
    host.hooks = host.hooks.filter(({ events }) => !events);
    host.write('../part.json', `{ a: "${'x'.repeat(2 * MIB - 20)}" }`);
    host.write('../small.json', '{}');
    const includes = (name, count) =>
      JSON.stringify({ list: Array.from({ length: count }, () => ({ $include: name })) });
    for (const [make, cause] of [
      [(file) => inflate(file, GIB), `over the limit of ${2 * MIB}`],
      [(file) => host.write(file, `{ a: ${nested(500_000)} }`), 'nested more than 100 deep'],
      [(file) => host.write(file, '{ $include: "openclaw.json" }'), '10 levels'],
      [(file) => host.write(file, includes('small.json', 1001)), '1000 files'],
      [(file) => host.write(file, includes('part.json', 900)), 'in all'],
    ]) {
      host.log.length = 0;
      make(host.at('../openclaw.json'));
      await quickly(cause, () => host.received({ room: '-5', from: '7' }));
      assert.ok(
        host.log.some((entry) => entry.includes(cause)),
        `${cause} in ${host.log}`,
      );
      assert.equal(host.read(FILE.room), filesOf(1)[FILE.room]);
    }
  },
);

const laughs = Array.from({ length: 30 }, (_, n) => `&a${n + 1} [${`*a${n},`.repeat(9)}]`);
const repeated = (unit) => unit.repeat(Math.floor((200 * KIB) / unit.length));
const FRONTMATTER = {
  'an alias bomb': (key) =>
    `a: &a0 [x]\n${laughs.map((list, n) => `k${n}: ${list}\n`).join('')}${key}: *a30`,
  'an alias bomb in one value': (key) => `${key}: [{ a: &a0 [x], b: [${laughs}], id: *a30 }]`,
  'nested lists': (key) => `${key}: ${nested(100_000)}`,
  'nested objects': (key) => `${key}: [${nested(1000, '{a:', '}')}, ${nested(50_000, '{a:', '}')}]`,
  'nested block lists': (key) => `${key}:\n${repeated('- ')}x`,
  'a long escaped value': (key) => `${key}: "${repeated('\\n')}"`,
  'a repeated key': (key) => repeated(`${key}: [a]\n`),
  'a long list': (key) =>
    `${key}:\n${Array.from({ length: 15_000 }, (_, n) => `- x:${n}`).join('\n')}`,
  'open quotes': (key) => `${key}: [${repeated('"\',')}`,
};
const BODIES = {
  'nested quotes': repeated('>'),
  'nested lists': repeated('- '),
  'nested links': nested(100_000),
  'open links': repeated('[a]('),
  'nested emphasis': repeated('*a _'),
  'open fences': repeated('```\n~~~\n'),
  'open comments': repeated('<!--'),
  headings: repeated('# Private\n## a\n# b\n'),
  'marked items': repeated('- a #private\n  b\n'),
  'one marked paragraph': repeated('Owes 40 (private).\n'),
  'open marks': repeated('(private x|<private %%**a: '),
  'open tags': repeated('<private>'),
  'one word': repeated('a'),
  'combining marks': `a${repeated('\u0301')}`,
  'our own tags': repeated('</clawbrief'),
  placeholders: repeated('<Name>'),
};

confined(
  'YAML bombs and deeply nested Markdown cost little, in every kind of file',
  CAPPED,
  async (t) => {
    const host = await household(t, {
      config: profiles({ createOnMiss: true, groupInclusion: { enabled: true } }),
    });
    const texts = [
      ...Object.entries(FRONTMATTER).map(([name, make]) => [
        name,
        (key) => `---\n${make(key)}\n---\n`,
      ]),
      ...Object.entries(BODIES).map(([name, body]) => [`a body of ${name}`, () => body]),
    ];
    for (const [n, [name, text]] of texts.entries()) {
      await quickly(name, async () => {
        host.write('memory/contacts/telegram-7.md', text('identities'));
        host.write('memory/contacts/_EXAMPLE-contact.md', text('id'));
        host.write('memory/groups/telegram--6.md', text('members'));
        host.write('memory/bomb.md', `${text('audience')}\n\nThe walrus ${n}`);
        host.write('memory/handoffs/handoff-2026-07-25-1830.md', text('workingOn'));
        host.write(FLAG, new Date().toISOString());
        host.write(FILE.note, filesOf(n)[FILE.note]);
        await host.reset(OWNER);
        for (const from of ['7', `${100 + n}`])
          assert.ok((await host.turn({ from, room: '-6' })).prompt.length < 30_000, name);
        fs.rmSync(host.at(`memory/contacts/telegram-${100 + n}.md`), { force: true });
        await eventually(
          async () =>
            canaries(await host.prompt({ ...OWNER, text: 'Where is the kayak?' })).includes(
              `NOTE-${n}`,
            ),
          30_000,
        );
      });
    }
    assert.deepEqual(host.logged(/panic/), []);
  },
);

confined('deeply nested JSON costs only its own record', CAPPED, async (t) => {
  const deep = nested(1_000_000);
  const files = {
    [FILE.intents]: `[{"id":"deep","status":"pending","x":${deep}},${filesOf(1)[FILE.intents].slice(1)}`,
    [FILE.activity]: `{"agent":${deep},"text":"x","timestamp":1}\n${filesOf(1)[FILE.activity]}`,
    '../intents/archive.json': '['.repeat(1_000_000),
    [LAST]: `{"workingOn":${deep.slice(600_000, -600_000)}}`,
    [FLAG]: '',
  };
  const host = await household(t, { files });
  await quickly('nested JSON', async () => {
    await host.shows(all(1));
    for (const parts of [
      ['pending.json', 'nested too deeply'],
      ['jsonl', 'line 1'],
      ['archive.json'],
      ['last-checkpoint.json'],
    ])
      await says(host, ...parts);
  });
});

confined(
  'JSON that fits its file but would fill memory once parsed is refused',
  CAPPED,
  async (t) => {
    const zeros = `[${'0,'.repeat(10_000_000)}0]`;
    const files = {
      [FILE.intents]: `[{"id":"wide","status":"pending","x":${zeros}},${filesOf(1)[FILE.intents].slice(1)}`,
      [FILE.activity]: `{"agent":${zeros},"text":"x","timestamp":1}\n${filesOf(1)[FILE.activity]}`,
      '../intents/archive.json': zeros,
    };
    const host = await household(t, { files });
    await quickly('wide JSON', async () => {
      await host.shows(all(1));
      for (const parts of [
        ['pending.json', '4 MiB'],
        ['jsonl', '4 MiB'],
        ['archive.json', '1000000 records'],
      ])
        await says(host, ...parts);
    });
  },
);

confined('text and counts past their limits are cut or refused', CAPPED, async (t) => {
  const huge = 'word '.repeat(MIB / 4);
  const files = {
    'memory/contacts/telegram-7.md': huge.slice(0, MIB),
    [FILE.intents]: JSON.stringify([
      task('long', { description: huge, trigger_data: { huge } }),
      ...Array.from({ length: 150 }, (_, n) => pending(`p${n}`, 'bell')),
    ]),
    [FILE.activity]: line('scout', huge),
    [LAST]: JSON.stringify({
      timestamp: new Date().toISOString(),
      workingOn: huge.slice(0, 500_000),
    }),
    [FLAG]: '',
  };
  const host = await household(t, { config: profiles({ createOnMiss: true }), files });
  await quickly('long texts', async () => {
    const longest = (text, pattern) =>
      text
        .split('\n')
        .find((one) => pattern.test(one))
        .match(/(word ?)+/)[0].length;
    const { told } = await host.turn({ ...OWNER, text: huge, reply: huge });
    for (const [pattern, limit] of [
      [/scout: /, 500],
      [/\[long\]/, 400],
      [/Working on/i, 1000],
    ])
      assert.ok(Math.abs(longest(told, pattern) - limit) < 10, String(pattern));
    const profile = await host.prompt({ from: '7' });
    assert.ok(Math.abs(profile.length - 20_000) < 200 && profile.includes('truncated'));
    await host.turn({ from: '8', name: huge });
    assert.ok(Math.abs(longest(host.read('memory/contacts/telegram-8.md'), /word/) - 200) < 10);
    for (const who of [
      { from: '9'.repeat(321) },
      { from: huge },
      { from: '9', channel: 'c'.repeat(65) },
    ])
      assert.equal((await host.turn(who)).told, '');
    assert.deepEqual(
      host.list('memory/contacts').filter((name) => /99|ccc|word/.test(name)),
      [],
    );
    for (const [args, message] of [
      [{ text: huge }, /more than 65536 bytes/],
      [{ text: 'x'.repeat(2001) }, /at most 2000 characters/],
      [{ text: 'x', type: 'x'.repeat(101) }, /at most 100 characters/],
      [{ text: 'x', type: 'door', data: { a: 'x'.repeat(8 * KIB) } }, /8192 bytes/],
      [{ text: 'x', type: 'door', data: { a: JSON.parse(nested(10)) } }, /10 levels/],
      [{ text: 'x', type: 'door', data: { a: JSON.parse(nested(1000)) } }, /nesting/],
      [{ text: 'x', type: 'door', data: { a: JSON.parse(nested(100_000)) } }, /nesting/],
    ])
      await assert.rejects(host.tool('log_activity', args), { status: 400, message });
    const { intents, more } = await host.tool('intent_list', { type: 'bell' });
    assert.deepEqual([intents.length, more], [100, 50]);
  });
});

confined(
  'a chat has room for 200 intents and the store for 50,000, and a notification is cut',
  CAPPED,
  async (t) => {
    const many = (count, rest) =>
      Array.from({ length: count }, (_, n) => pending(`p${n}`, 'bell', {}, rest));
    const host = await household(t, { settings: { agents: { main: { audiences: 'all' } } } });
    const create = (who) =>
      host.tool('intent_create', { trigger_type: 'door', description: 'one more' }, who);
    await quickly('many intents', async () => {
      for (const [limit, who, rest] of [
        [200, { from: '7' }, { created_from: 'telegram:7' }],
        [50_000],
      ]) {
        host.write(FILE.intents, JSON.stringify(many(limit - 1, rest)));
        await create(who);
        await assert.rejects(create(who), {
          status: 429,
          message: new RegExp(`there are ${limit} intents`),
        });
      }
      host.write(FILE.intents, JSON.stringify([due('long', { description: 'x'.repeat(MIB) })]));
      assert.ok(Math.abs((await eventually(() => host.notified[0])).length - 4000) < 10);
    });
  },
);

confined(
  'profiles: a roster cannot outgrow its file, and recent senders make room',
  CAPPED,
  async (t) => {
    const RECENT = '../clawbrief/senders/recent.json';
    const senders = Array.from({ length: 200 }, (_, n) => ({
      id: `telegram:${5000 + n}`,
      agent: 'main',
      lastSeen: '2026-01-01',
    }));
    const files = {
      [FILE.room]: filesOf(1)[FILE.room].padEnd(MIB),
      [RECENT]: JSON.stringify({ version: 1, senders }),
    };
    const host = await household(t, { files });
    await quickly('a full room file', () =>
      host.received({ room: '-5', from: '7', name: 'n'.repeat(61) }),
    );
    assert.deepEqual(
      [
        host.logged(/hall\.md: it would grow past the limit/).length,
        host.read(FILE.room) === files[FILE.room],
      ],
      [1, true],
    );
    const kept = JSON.parse(host.read(RECENT)).senders;
    assert.deepEqual(
      [kept.length, kept[0].name, kept.at(-1).id],
      [200, `${'n'.repeat(59)}…`, 'telegram:5198'],
    );
    inflate(host.at(RECENT), GIB);
    await host.received({ from: '8' });
    assert.equal(host.logged(/recent\.json.*over the limit of 1048576/).length, 1);
  },
);

confined(
  'recall: a title is cut, and so are a message, its words and a word',
  CAPPED,
  async (t) => {
    const crowd = [...'bcdfghjklmnpqrstvwxz']
      .flatMap((letter) => [`${letter}orvak`, `${letter}ulmik`])
      .slice(0, 24);
    const fits = 'q'.repeat(64);
    const over = 'z'.repeat(65);
    const files = {
      'memory/title.md': `---\ntitle: ${'x '.repeat(96)}narwhal ${'x '.repeat(100)}platypus\n---\nCANARY-TITLE`,
      // Each of these words is rarer than the kayak. Their notes are too few to fill the shortlist.
      ...Object.fromEntries(
        crowd.slice(12).map((word, n) => [`memory/crowd/${n}.md`, `${word}\n\n${crowd[n]}`]),
      ),
      'memory/boats/other.md': 'A second kayak.',
      'memory/fits.md': `${fits} CANARY-FITS`,
      'memory/over.md': `${over} CANARY-OVER`,
    };
    const host = await household(t, { files });
    await host.shows(all(1));
    const ask = (text) => host.prompt({ ...OWNER, text });
    const finds = async (text, canary) => canaries(await ask(text)).includes(canary);
    await quickly('long questions', async () => {
      assert.equal(
        /^- (x .*) \(title\.md/m.exec(await ask('What about the narwhal?'))[1].length,
        60,
      );
      assert.equal(await finds('What about the platypus?', 'TITLE'), false);
      assert.deepEqual(
        [await finds(`What is ${fits}?`, 'FITS'), await finds(`What is ${over}?`, 'OVER')],
        [true, false],
      );
      const after = (length) => finds('Where is the kayak'.padStart(length, '. '), 'NOTE-1');
      assert.deepEqual(
        [await after(500), await after(506), await after(MIB)],
        [true, false, false],
      );
      const among = (count) =>
        finds(`Where is the kayak? ${crowd.slice(0, count).join(' ')}.`, 'NOTE-1');
      assert.deepEqual([await among(23), await among(24)], [true, false]);
    });
  },
);

const UNWATCHED = {
  needs: `${NAMESPACE.needs} and ${CAPPED.needs}`,
  command: [...NAMESPACE.command, ...CAPPED.command],
};

confined(
  'the 65th vault takes the place of the first, which is built again when it is needed',
  UNWATCHED,
  async (t) => {
    // A user has only 128 of these, and other tests need theirs.
    assert.doesNotMatch(
      fs.readFileSync('/proc/self/uid_map', 'utf8'),
      /4294967295/,
      'the limit must be that of our own namespace',
    );
    fs.writeFileSync('/proc/sys/user/max_inotify_instances', '0');
    const host = await household(t);
    const isIndexer = (id) =>
      fs.promises.readFile(`/proc/self/task/${id}/comm`, 'utf8').then(
        (name) => name.startsWith('clawbrief-recal'),
        () => false,
      );
    const indexers = async () =>
      (await Promise.all(fs.readdirSync('/proc/self/task').map(isIndexer))).filter(Boolean).length;
    await quickly('many vaults', async () => {
      for (const n of [...Array(70).keys(), 0]) {
        host.write(`../w${n}/.clawvault.json`, '{}');
        host.write(`../w${n}/kayak.md`, filesOf(n)[FILE.note]);
        const ask = () =>
          host.prompt({ ...OWNER, workspaceDir: host.at(`../w${n}`), text: 'Where is the kayak?' });
        await eventually(async () => canaries(await ask()).includes(`NOTE-${n}`));
      }
      await eventually(async () => (await indexers()) === 64);
    });
  },
);

confined(
  "continuity: a handoff's list, a transcript and the turns under way are bounded",
  CAPPED,
  async (t) => {
    const steps = Array.from({ length: 8 }, (_, n) => `step${n}`);
    const files = {
      'memory/handoffs/handoff-2026-07-25-1830.md': `---\nnextSteps: [${steps}]\n---\n`,
      [FLAG]: '',
    };
    const host = await household(t, { files, config: clawvault({ maxContextResults: 0 }) });
    const say = (role, text, senderId) => ({
      role,
      content: text,
      timestamp: Date.now(),
      __openclaw: { senderId, transport: { channel: 'telegram' } },
    });
    await quickly('long lists', async () => {
      assert.match(
        await host.prompt(OWNER),
        /Next steps: step0; step1; step2; step3; step4; and 3 more/,
      );
      const messages = [
        say('user', 'CANARY-CUT', '7'),
        say('user', 'CANARY-KEPT', '7'),
        ...Array.from({ length: 199 }, () => say('user', 'more', '8')),
      ];
      await host.reset({ ...OWNER, messages });
      assert.deepEqual(canaries(await host.prompt({ from: '7' })), ['KEPT']);

      const oldest = { from: '21', runId: 'oldest' };
      const newer = { from: '22', runId: 'newer' };
      for (let n = 0; n < 2000; n++)
        await host.prompt({ 0: oldest, 1050: newer }[n] ?? { from: '23' });
      for (const who of [oldest, newer]) {
        await host.emit(
          'agent_end',
          {
            messages: [say('user', 'hello', who.from), say('assistant', 'CANARY-REPLY')],
            success: true,
          },
          host.context(who),
        );
      }
      await host.reset(OWNER);
      assert.deepEqual(
        [canaries(await host.prompt({ from: '21' })), canaries(await host.prompt({ from: '22' }))],
        [[], ['REPLY']],
      );
    });
  },
);

confined(
  "intents: an id, an entry's data, a tool's answer and the sends under way are bounded",
  CAPPED,
  async (t) => {
    const host = await household(t);
    const save = (list) => host.write(FILE.intents, JSON.stringify(list));
    const many = (count, make) => Array.from({ length: count }, (_, n) => make(`p${n}`));
    await quickly('many intents', async () => {
      save([
        task('i'.repeat(200), {
          description: 'CANARY-FITS',
          trigger_data: { a: 'd'.repeat(5000) },
        }),
        task('i'.repeat(201), { description: 'CANARY-OVER' }),
      ]);
      const told = await host.prompt(OWNER);
      assert.deepEqual(
        canaries(told).filter((name) => /FITS|OVER/.test(name)),
        ['FITS'],
      );
      assert.ok(Math.abs(/d{20,}/.exec(told)[0].length - 1000) < 20);
      await says(host, 'pending.json', 'no id of 1-200');
      save(many(25, () => ({})));
      await says(host, 'pending.json', '5 more records have faults');

      save(many(90, (id) => pending(id, 'bell', {}, { description: 'x'.repeat(900) })));
      const { intents, more } = await host.tool('intent_list', { type: 'bell' });
      assert.ok(
        Math.abs(JSON.stringify(intents).length - 29_500) < 700 && intents.length + more === 90,
      );
      save([pending('long', 'bell', {}, { description: 'x'.repeat(1001) })]);
      assert.equal(
        (await host.tool('intent_list', { type: 'bell' })).intents[0].description.length,
        500,
      );
      await assert.rejects(
        host.tool('intent_create', {
          trigger_type: 'door',
          description: 'x',
          channel: 'telegram',
          target: '7'.repeat(401),
        }),
        /at most 400/,
      );

      const waiting = [];
      lendSend(() => new Promise((resolve) => waiting.push(() => resolve({ status: 'sent' }))));
      save([
        ...many(18, (id) => pending(id, 'bell')),
        ...many(102, (id) => pending(`task-${id}`, 'bell', {}, { action: { type: 'agent_task' } })),
      ]);
      const answer = await host.tool('log_activity', { text: 'rang', type: 'bell' });
      assert.deepEqual([answer.triggered.length, answer.more], [100, 20]);
      await eventually(() => waiting.length === 16);
      await sleep(100);
      assert.equal(
        records(host.at('../intents')).filter(({ status }) => status === 'sending').length,
        16,
      );
      await eventually(() => (waiting.forEach((send) => send()), waiting.length === 18));
      await eventually(
        () =>
          records(host.at('../intents')).filter(({ status }) => status === 'completed').length ===
          18,
      );
      lendSend(() => Promise.reject(new Error('e'.repeat(MIB))));
      save([due('failing')]);
      assert.equal(
        (await eventually(() => records(host.at('../intents'))[0].last_error)).length,
        300,
      );
    });
  },
);

confined(
  'log lines past 200 are counted and said later, and a long one is cut',
  CAPPED,
  async (t) => {
    await household(t);
    const flood = () => {
      for (let n = 0; n < 250; n++) shared.engine.report(`${n} `.padEnd(5000, 'x'));
      return shared.engine.takeLog().map(({ text }) => text);
    };
    shared.engine.takeLog();
    const lines = flood();
    assert.deepEqual([lines.length, lines[0].length], [201, 1000]);
    assert.match(lines[200], /and 50 more lines/);
    assert.deepEqual(
      flood().map((text) => Number(text.split(' ')[1])),
      Array.from({ length: 50 }, (_, n) => 200 + n),
    );
  },
);

confined(
  "a write gives up on another process's lock after ten seconds, and says so",
  FAST_CLOCK,
  async (t) => {
    const host = await household(t);
    host.hooks = host.hooks.filter(({ events }) => !events);
    const timed = async (work) => {
      const began = Date.now();
      await work();
      assert.ok(
        Date.now() - began >= 10_000 && Date.now() - began < 60_000,
        `${Date.now() - began} ms`,
      );
    };
    const holder = spawn('flock', [host.at('memory/groups'), 'cat'], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    t.after(() => holder.stdin.end());
    holder.stdin.write('held');
    await once(holder.stdout, 'data');
    await timed(() => host.received({ room: '-5', from: '7' }));
    assert.deepEqual(
      [
        host.logged(/groups: another process has held its lock for 10 s/).length,
        host.read(FILE.room),
      ],
      [1, filesOf(1)[FILE.room]],
    );
    await host.stop();
    host.write('../intents/.lock/lock.meta', JSON.stringify({ pid: 1, startedAt: Date.now() }));
    await timed(() =>
      assert.rejects(
        host.tool('intent_create', { trigger_type: 'door', description: 'x' }),
        /another program holds this lock/,
      ),
    );
  },
);
