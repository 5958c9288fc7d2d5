// Each part's own limits on counts, lengths and waits, under a cap on memory and time.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { lendSend } from '../examples/sdk.js';
import { shared } from '../handler.js';
import { CAPPED, FAST_CLOCK, NAMESPACE, confined } from './support/confined.js';
import { forbidInotify, holdLock } from './support/disk.js';
import { FILE, OWNER, all, filesOf, household } from './support/household.js';
import { due, pending, records, task, untilSenderHasLooked } from './support/intents.js';
import { GIB, MIB, inflate, quickly } from './support/limits.js';
import { FLAG, clawvault } from './support/vault.js';
import { until } from './support/wait.js';
import { canaries } from './support/world.js';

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
      const notification = await until(() => host.notified[0]);
      assert.ok(Math.abs(notification.length - 4000) < 10);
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
    const title = `${'x '.repeat(96)}narwhal ${'x '.repeat(100)}platypus`;
    const files = {
      'memory/title.md': `---\ntitle: ${title}\n---\nCANARY-TITLE`,
      // Each of these words is rarer than the kayak. Only the kayak can put the longer note first.
      'memory/short.md': `${crowd.join(' ')}`,
      'memory/long.md': `${crowd.join(' ')} kayak`,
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
        /^- (x .*) \(memory\/title\.md/m.exec(await ask('What about the narwhal?'))[1].length,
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
      const among = (count) => ask(`Where is our kayak ${crowd.slice(0, count).join(' ')}?`);
      const isLongFirst = async (count) => /long\.md[^]*short\.md/.test(await among(count));
      assert.deepEqual([await isLongFirst(23), await isLongFirst(24)], [true, false]);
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
    forbidInotify('instances');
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
        await until(async () => canaries(await ask()).includes(`NOTE-${n}`));
      }
      await until(async () => (await indexers()) === 64);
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
      const named = { 0: oldest, 1050: newer };
      for (let n = 0; n < 2000; n++) await host.prompt(named[n] ?? { from: '23' });
      for (const who of [oldest, newer]) {
        const messages = [say('user', 'hello', who.from), say('assistant', 'CANARY-REPLY')];
        await host.emit('agent_end', { messages, success: true }, host.context(who));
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
      await host.logs('pending.json', 'no id of 1-200');
      save(many(25, () => ({})));
      await host.logs('pending.json', '5 more records have faults');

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
      const folder = host.at('../intents');
      const countOf = (wanted) => records(folder).filter(({ status }) => status === wanted).length;
      await until(() => waiting.length === 16);
      await untilSenderHasLooked(folder);
      assert.equal(countOf('sending'), 16);
      await until(() => {
        for (const finish of waiting) finish();
        return waiting.length === 18;
      });
      await until(() => countOf('completed') === 18);

      lendSend(() => Promise.reject(new Error('e'.repeat(MIB))));
      save([due('failing')]);
      const reason = await until(() => records(folder)[0].last_error);
      assert.equal(reason.length, 300);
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
      const waited = Date.now() - began;
      assert.ok(waited >= 10_000 && waited < 60_000, `${waited} ms`);
    };
    t.after(await holdLock(host.at('memory/groups')));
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
