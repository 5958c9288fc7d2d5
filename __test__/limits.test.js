// Input past the rows of docs/internals/limits.md, under a cap on memory and time. Each costs only
// itself, and is named.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CAPPED, confined } from './support/confined.js';
import { FILE, OWNER, all, filesOf, household } from './support/household.js';
import { line, pending, task } from './support/intents.js';
import { GIB, KIB, MIB, inflate, nested, quickly } from './support/limits.js';
import { FLAG, LAST, contents } from './support/vault.js';
import { until } from './support/wait.js';
import { canaries, profiles } from './support/world.js';

/** `text`, a list of records, with `record` as its first. */
const withFirst = (record, text) => `[${record},${text.slice(1)}`;

confined(
  'a file one byte over its limit, or of 1 GiB, is named and left as it is',
  CAPPED,
  async (t) => {
    const host = await household(t, { config: profiles({ createOnMiss: true }) });
    const limits = {
      profile: MIB,
      room: MIB,
      note: 2 * MIB,
      intents: 64 * MIB,
      activity: 128 * MIB,
    };
    await quickly('large files', async () => {
      for (const [part, limit] of Object.entries(limits)) {
        for (const size of [limit + 1, GIB]) {
          await host.shows(all(1), part);
          inflate(host.at(FILE[part]), size);
          await host.received({ room: '-5', from: '7' });
          await host.tool('log_activity', { text: 'more', type: 'door' }).catch(() => {});
          await host.shows(all(1, part), part);
          await host.logs(path.basename(FILE[part]), `${size} bytes, over the limit of ${limit}`);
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
      await host.logs(path.basename(file), `over the limit of ${limit}`);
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
        const ask = () => host.prompt({ ...OWNER, text: 'Where is the kayak?' });
        await until(async () => canaries(await ask()).includes(`NOTE-${n}`), name);
      });
    }
    assert.deepEqual(host.logged(/panic/), []);
  },
);

confined('deeply nested JSON costs only its own record', CAPPED, async (t) => {
  const deep = nested(1_000_000);
  const files = {
    [FILE.intents]: withFirst(
      `{"id":"deep","status":"pending","x":${deep}}`,
      filesOf(1)[FILE.intents],
    ),
    [FILE.activity]: `{"agent":${deep},"text":"x","timestamp":1}\n${filesOf(1)[FILE.activity]}`,
    '../intents/archive.json': '['.repeat(1_000_000),
    [LAST]: `{"workingOn":${deep.slice(600_000, -600_000)}}`,
    [FLAG]: '',
  };
  const host = await household(t, { files });
  await quickly('nested JSON', async () => {
    await host.shows(all(1));
    await host.logs('pending.json', 'nested too deeply');
    await host.logs('jsonl', 'line 1');
    await host.logs('archive.json');
    await host.logs('last-checkpoint.json');
  });
});

confined(
  'JSON that fits its file but would fill memory once parsed is refused',
  CAPPED,
  async (t) => {
    const zeros = `[${'0,'.repeat(10_000_000)}0]`;
    const files = {
      [FILE.intents]: withFirst(
        `{"id":"wide","status":"pending","x":${zeros}}`,
        filesOf(1)[FILE.intents],
      ),
      [FILE.activity]: `{"agent":${zeros},"text":"x","timestamp":1}\n${filesOf(1)[FILE.activity]}`,
      '../intents/archive.json': zeros,
    };
    const host = await household(t, { files });
    await quickly('wide JSON', async () => {
      await host.shows(all(1));
      await host.logs('pending.json', '4 MiB');
      await host.logs('jsonl', '4 MiB');
      await host.logs('archive.json', '1000000 records');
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
    const longest = (text, pattern) => {
      const found = text.split('\n').find((one) => pattern.test(one));
      return found.match(/(word ?)+/)[0].length;
    };
    const { told } = await host.turn({ ...OWNER, text: huge, reply: huge });
    for (const [pattern, limit] of [
      [/scout: /, 500],
      [/\[long\]/, 400],
      [/Working on/i, 1000],
    ])
      assert.ok(Math.abs(longest(told, pattern) - limit) < 10, String(pattern));
    const [profile] = (await host.prompt({ from: '7' })).split('</clawbrief>');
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
      [{ text: huge }, /more than 327680 bytes/],
      [{ text: 'x'.repeat(2001) }, /at most 2000 characters/],
      [{ text: 'x', type: 'x'.repeat(101) }, /at most 100 characters/],
      [{ text: 'x', type: 'door', data: { a: 'x'.repeat(256 * KIB) } }, /262144 bytes/],
      [{ text: 'x', type: 'door', data: { a: JSON.parse(nested(10)) } }, /10 levels/],
      [{ text: 'x', type: 'door', data: { a: JSON.parse(nested(1000)) } }, /nesting/],
      [{ text: 'x', type: 'door', data: { a: JSON.parse(nested(100_000)) } }, /nesting/],
    ])
      await assert.rejects(host.tool('log_activity', args), { status: 400, message });
    const { intents, more } = await host.tool('intent_list', { type: 'bell' });
    assert.deepEqual([intents.length, more], [100, 50]);
  });
});
