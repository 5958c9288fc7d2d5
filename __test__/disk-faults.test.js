// What disks, editors, git and clocks do to the files, for every part at once.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { FALSE_CLOCK, NAMESPACE, UNPRIVILEGED, confined, test } from './support/confined.js';
import { fallsAsleep, forbidInotify, ownDisk, run } from './support/disk.js';
import { FILE, OWNER, all, filesOf, household } from './support/household.js';
import { due, records } from './support/intents.js';
import { LAST, contents } from './support/vault.js';
import { letFilesAge, letTimePass, until } from './support/wait.js';
import { canaries, notOnWindows, profiles } from './support/world.js';

const creating = {
  config: profiles({ createOnMiss: true }),
  settings: { notifyExecutorIntervalMs: 100 },
};

/** How long an editor leaves a file missing or empty while it saves. */
const SAVING_MS = 60;

const storedIntents = (host) => records(host.at('../intents'));

/** A note may be missing for a moment after an edit, but is never stale. */
async function assertNothingStale(host, version) {
  const seen = await host.seen();
  assert.deepEqual(
    seen.filter((one) => one !== `NOTE-${version}`),
    all(version, 'note'),
  );
}

/** Makes each part write `id`, and gives the tools' refusals. */
async function writeEverything(host, id) {
  await host.received({ room: '-5', from: id });
  await host.turn({ ...OWNER, text: `Mend fence number ${id}` });
  await host.reset(OWNER);
  const calls = [
    host.tool('log_activity', { text: id }),
    host.tool('intent_create', { trigger_type: 'door', description: id }),
  ];
  return (await Promise.allSettled(calls)).flatMap(({ reason }) => reason?.message ?? []);
}

async function writesWork(host, id) {
  assert.deepEqual(await writeEverything(host, id), []);
  for (const name of [
    FILE.room,
    FILE.intents,
    FILE.activity,
    LAST,
    `memory/contacts/telegram-${id}.md`,
  ])
    assert.ok(host.read(name).includes(id), name);
  for (const entry of host.read(FILE.activity).trim().split('\n')) JSON.parse(entry);
}

/**
 * Between `fail` and `mend` nothing can be written. Turns go on, each failure names `cause`, and no
 * file changes.
 */
async function survives(host, cause, fail, mend) {
  await host.shows(all(1));
  await writesWork(host, '70001');
  await host.stop();
  const bell = due('bell', { description: 'The bell rang' });
  host.write(FILE.intents, JSON.stringify([...storedIntents(host), bell]));
  // A full disk still takes a line that fits the log's last page.
  const log = host.read(FILE.activity).trimEnd();
  host.write(FILE.activity, `${log}${' '.repeat(65_535 - Buffer.byteLength(log))}\n`);
  const before = contents(host.state);
  fail();
  await host.start();
  const refusals = await writeEverything(host, '70002');
  assert.deepEqual(
    refusals.map((message) => cause.test(message) && /intents/.test(message)),
    [true, true],
    String(refusals),
  );
  assert.deepEqual(await host.seen(), all(1));
  assert.match((await host.turn(OWNER)).told, /Mend fence number 70002/);
  for (const file of [
    /hall\.md/,
    /telegram-70002\.md/,
    /\.clawvault/,
    /recaps/,
    /pending\.json|intents/,
  ]) {
    const isNamed = () => host.logged(file).some((entry) => cause.test(entry));
    await until(isNamed, () => `${file} in\n${host.log.join('\n')}`);
  }
  const after = contents(host.state);
  // A line of the history may still fit into its file's last block.
  for (const [file, text] of Object.entries(before))
    assert.equal(
      /history/.test(file) ? after[file].slice(0, text.length) : after[file],
      text,
      file,
    );
  assert.deepEqual(host.notified, [], 'what cannot be recorded would be sent twice');
  mend();
  await writesWork(host, '70003');
  await until(() => storedIntents(host).find(({ id }) => id === 'bell').status === 'completed');
  assert.deepEqual(host.notified, ['The bell rang']);
}

confined('a full disk costs only the writes, and says so', NAMESPACE, async (t) => {
  const filler = path.join(ownDisk(), 'filler');
  const fill = () => assert.throws(() => fs.writeFileSync(filler, Buffer.alloc(2 << 20)), /ENOSPC/);
  await survives(await household(t, creating), /No space left/, fill, () => fs.rmSync(filler));
});

confined('a read-only disk costs only the writes, and says so', NAMESPACE, async (t) => {
  const disk = ownDisk();
  const remount = (how) => () => run('mount', '-o', `remount,bind,${how}`, disk);
  await survives(
    await household(t, creating),
    /Read-only file system/,
    remount('ro'),
    remount('rw'),
  );
});

confined(
  'files that we may not write cost only the writes, and say so',
  UNPRIVILEGED,
  async (t) => {
    const host = await household(t, creating);
    await survives(
      host,
      /Permission denied|read-only/,
      () => run('chmod', '-R', 'a-w', host.state),
      () => run('chmod', '-R', 'u+w', host.state),
    );
  },
);

confined(
  'a file or folder that we may not read is named, and is back once we may',
  UNPRIVILEGED,
  async (t) => {
    const host = await household(t);
    for (const [part, name] of [
      ...Object.entries(FILE),
      ...['profile', 'room', 'note'].map((one) => [one, path.dirname(FILE[one])]),
    ]) {
      await host.shows(all(1), `before ${name}`);
      fs.chmodSync(host.at(name), 0);
      await host.shows(all(1, part), name);
      await host.logs(new RegExp(`${path.basename(name)}/?: Permission denied`));
      fs.chmodSync(host.at(name), 0o700);
    }
    await host.shows(all(1), 'at the end');
  },
);

confined(
  'a folder in the vault that we may not read costs no idle time, and is followed once we may',
  UNPRIVILEGED,
  async (t) => {
    const host = await household(t);
    await host.shows(all(1));
    // A new watch meets the folder as it walks the vault.
    fs.chmodSync(host.at('memory/boats'), 0);
    fs.chmodSync(host.at('memory'), 0o755);
    await host.shows(all(1, 'note'));
    await fallsAsleep(/clawbrief-recal/);
    fs.chmodSync(host.at('memory/boats'), 0o700);
    await host.shows(all(1));
    host.write('memory/boats/walrus.md', 'The walrus is in the pond. CANARY-WALRUS');
    const ask = () => host.prompt({ ...OWNER, text: 'Where is the walrus?' });
    await until(async () => canaries(await ask()).includes('WALRUS'));
  },
);

confined(
  'with no watches left, every change still shows and notifications still go',
  NAMESPACE,
  async (t) => {
    forbidInotify('watches');
    const host = await household(t, creating);
    await host.shows(all(1));
    host.writeAll(2);
    await host.shows(all(2), 'edits');
    for (const part of ['profile', 'room', 'note'])
      fs.renameSync(host.at(FILE[part]), host.at(FILE[part].replace('.md', '-moved.md')));
    await host.shows(all(2), 'new names');
    host.write(FILE.intents, JSON.stringify([due('bell')]));
    await until(() => host.notified.length === 1);
    for (const folder of ['contacts', 'groups', 'memory', 'intents'])
      assert.equal(
        host.logged(new RegExp(`${folder}: it cannot be watched`)).length,
        1,
        `${folder} in\n${host.log.join('\n')}`,
      );
  },
);

test(
  'folders that are deleted, or moved away, and made again are followed and written to',
  notOnWindows('deletes watched folders'),
  async (t) => {
    const host = await household(t, { config: creating.config });
    const folders = ['memory', '../intents', '../clawbrief'].map(host.at);
    let version = 1;
    for (const remove of [
      (folder) => fs.rmSync(folder, { recursive: true, maxRetries: 5 }),
      (folder) => fs.renameSync(folder, `${folder}-${version}`),
    ]) {
      for (const looksMeanwhile of [true, false]) {
        await host.shows(all(version));
        await writesWork(host, `7000${version}`);
        folders.forEach(remove);
        if (looksMeanwhile) assert.deepEqual(await host.seen(), []);
        // Files that were made for the owner and the room meanwhile would collide with the ones
        // that come back.
        fs.rmSync(folders[0], { recursive: true, force: true });
        host.write('memory/.clawvault.json', '{}');
        host.writeAll(++version);
        await host.shows(all(version), `${remove}`);
        host.writeAll(++version);
        await host.shows(all(version), `an edit after ${remove}`);
        const intents = host.read(FILE.intents);
        host.write(FILE.intents, JSON.stringify([due(`bell${version}`)]));
        await host.turnsUntil(() => host.notified.includes(`about bell${version}`), 'the bell');
        await until(() => host.read(FILE.intents).includes('completed'));
        host.write(FILE.intents, intents);
      }
    }
  },
);

test('after git swaps hundreds of files, nothing of the other branch is told', async (t) => {
  const host = await household(t);
  const settings = ['user.name=Test', 'user.email=test@example.org', 'core.autocrlf=false'];
  const options = ['-C', host.state, ...settings.flatMap((setting) => ['-c', setting])];
  const git = (...args) => run('git', ...options, ...args);
  /** Each branch gives every id to another contact. */
  const idOf = (n, version) => String(5000 + ((n + version) % 150));
  git('init');
  for (const version of [1, 2]) {
    git('checkout', '-b', `v${version}`);
    host.writeAll(version);
    for (let n = 0; n < 150; n++) {
      host.write(
        `memory/contacts/c${n}.md`,
        `---\nid: telegram:${idOf(n, version)}\n---\nCANARY-C${n}\n`,
      );
      host.write(`memory/v${version}/${n % 10}/${n}.md`, `Filler ${n}`);
    }
    fs.rmSync(host.at(`memory/v${version - 1}`), { recursive: true, force: true });
    git('add', '-A', 'workspace', 'intents');
    git('commit', '-m', `v${version}`);
  }
  for (const version of [1, 2, 1, 2]) {
    git('checkout', `v${version}`);
    assert.deepEqual(
      (await host.seen()).filter((name) => !all(version).includes(name)),
      [],
    );
    for (let n = 0; n < 150; n += 7)
      assert.deepEqual(canaries(await host.prompt({ from: idOf(n, version) })), [`C${n}`]);
    await host.shows(all(version));
  }
});

for (const [name, save] of Object.entries({
  'a rename over the file'(file, text) {
    fs.writeFileSync(`${file}.tmp`, text);
    fs.renameSync(`${file}.tmp`, file);
  },
  'a rename to a backup, then a new file'(file, text) {
    fs.renameSync(file, `${file}~`);
    fs.writeFileSync(file, text);
  },
  'a same-size edit that keeps its time'(file, text) {
    fs.writeFileSync(file, text, { flag: 'r+' });
    fs.utimesSync(file, 1.8e9, 1.8e9);
  },
})) {
  test(`${name} shows at once, however soon it follows the last`, async (t) => {
    const host = await household(t);
    await host.shows(all(1));
    for (let version = 10; version < 40; version++) {
      host.writeAll(version, (file, text) => save(host.at(file), text));
      await assertNothingStale(host, version);
      if (version % 5 === 0) await host.shows(all(version));
      if (version % 10 === 0) await letFilesAge();
    }
  });
}

for (const [name, begin] of Object.entries({
  'moved to a backup': (file) => fs.renameSync(file, `${file}~`),
  emptied: (file) => fs.truncateSync(file),
})) {
  test(`createOnMiss makes no second file while an editor has ${name} the first`, async (t) => {
    const host = await household(t, creating);
    await host.shows(all(1));
    for (const part of ['profile', 'room']) {
      begin(host.at(FILE[part]));
      const [seen] = await Promise.all([
        host.seen(),
        letTimePass(SAVING_MS).then(() => host.write(FILE[part], filesOf(1)[FILE[part]])),
      ]);
      assert.deepEqual(
        [seen, host.list(path.dirname(FILE[part])).filter((file) => file.startsWith('telegram'))],
        [all(1), []],
      );
    }
    fs.rmSync(host.at(FILE.profile));
    await host.received(OWNER);
    assert.ok(
      host.list('memory/contacts').includes('telegram-1001.md'),
      'a profile that stays away is replaced',
    );

    const byName = host.at('memory/contacts/telegram-7.md');
    fs.writeFileSync(byName, 'No frontmatter.');
    await host.prompt({ from: '7' });
    begin(byName);
    const flag = fs.existsSync(byName) ? 'w' : 'wx';
    await Promise.all([
      host.received({ from: '7' }),
      letTimePass(SAVING_MS).then(() => fs.writeFileSync(byName, 'Saved.', { flag })),
    ]);
    assert.match(await host.prompt({ from: '7' }), /Saved\./);
  });
}

confined(
  'createOnMiss makes no file for somebody whose own may be one that has never been read',
  UNPRIVILEGED,
  async (t) => {
    const profile = (id) => `---\nid: telegram:${id}\n---\n`;
    const files = {
      'memory/contacts/large.md': profile(70001).padEnd(2 ** 20 + 1),
      'memory/contacts/wide.md': Buffer.from(profile(70002), 'utf16le'),
    };
    const host = await household(t, { ...creating, files });
    const stubs = async (...senders) => {
      for (const from of senders) await host.received({ from });
      return host
        .list('memory/contacts')
        .flatMap((name) => /^telegram-(\d+)/.exec(name)?.[1] ?? []);
    };
    assert.deepEqual(await stubs('70001', '70002', '70003'), ['70003']);
    fs.writeFileSync(host.at('memory/contacts/shut.md'), profile(70004), { mode: 0 });
    assert.deepEqual(await stubs('70004', '70005'), ['70003']);
    for (const cause of [
      /large\.md is damaged.*70001/,
      /wide\.md is damaged.*70002/,
      /shut\.md cannot be opened.*70005/,
    ])
      assert.equal(host.logged(cause).length, 1, String(cause));
    fs.chmodSync(host.at('memory/contacts/shut.md'), 0o600);
    await until(async () => String(await stubs('70004', '70005')) === '70003,70005');
  },
);

test('a member is not lost to a person who saves the room file from before they joined', async (t) => {
  const host = await household(t);
  for (const version of [2, 3, 4]) {
    await host.received({ room: '-5', from: '7' });
    host.write(FILE.room, filesOf(version)[FILE.room]);
    await host.received({ room: '-5', from: '7' });
    assert.equal(
      host.read(FILE.room),
      filesOf(version)[FILE.room].replace('"1001"\n', '"1001"\n  - "7"\n'),
    );
  }
});

for (const [name, make, cause] of [
  ['a FIFO', (file) => run('mkfifo', file), /not a regular file/],
  ['a link to itself', (file) => fs.symlinkSync(path.basename(file), file), /symbolic links/],
]) {
  test(
    `${name} beside a file, or in its place, costs only that file and is named`,
    notOnWindows('needs FIFOs and symlinks'),
    async (t) => {
      const host = await household(t, creating);
      await host.shows(all(1));
      for (const folder of ['memory', 'memory/contacts', 'memory/groups']) {
        make(host.at(`${folder}/x.md`));
        fs.symlinkSync('..', host.at(`${folder}/up`));
      }
      await writesWork(host, '70001');
      for (const [part, file] of Object.entries(FILE)) {
        fs.copyFileSync(host.at(file), host.at('kept'));
        make(host.at(path.basename(file)));
        fs.renameSync(host.at(path.basename(file)), host.at(file));
        await writeEverything(host, '70001');
        await host.shows(all(1, part), file);
        await host.logs(path.basename(file), cause);
        assert.ok(!fs.lstatSync(host.at(file)).isFile(), `${file} was replaced`);
        fs.renameSync(host.at('kept'), host.at(file));
        await host.shows(all(1), `after ${file}`);
      }
    },
  );

  test(
    `${name} in place of any file of our own stops no turn, reset or restart`,
    notOnWindows('needs FIFOs and symlinks'),
    async (t) => {
      const host = await household(t, creating);
      await writesWork(host, '70001');
      const ours = Object.keys(contents(host.state)).filter((file) =>
        /claw(brief|vault)\//.test(path.relative(host.state, file)),
      );
      await host.stop();
      const others = [
        'memory/.clawvault/dirty-death.flag',
        'memory/contacts/_EXAMPLE-contact.md',
        '../intents/archive.json',
        '../openclaw.json',
      ];
      for (const file of [...ours, ...others.map(host.at)]) {
        fs.rmSync(file, { force: true });
        make(file);
      }
      await host.start();
      await writeEverything(host, '70002');
      await host.shows(all(1));
      assert.match((await host.turn(OWNER)).told, /Mend fence number 70002/);
    },
  );
}

confined(
  'a clock that moves back stops nothing, and hides only activity that now lies ahead, saying so',
  FALSE_CLOCK,
  async (t) => {
    const host = await household(t, creating);
    await host.shows(all(1));
    await writesWork(host, '70001');
    const before = Date.now();
    process.env.FAKETIME = '-3h';
    assert.ok(Date.now() < before - 10_000_000);
    assert.deepEqual(await host.seen(), all(1, 'activity'));
    assert.equal(host.logged(/activity that is dated in the future/).length, 1);
    await writesWork(host, '70002');
    assert.match((await host.turn(OWNER)).told, /number 70001[^]*number 70002/);
    await host.tool('intent_create', { trigger_type: 'bell', description: 'The bell rang' });
    await host.tool('log_activity', { text: 'rang', type: 'bell' });
    await until(() => host.notified.length === 1);
    for (let version = 10; version < 30; version++) {
      host.writeAll(version);
      await assertNothingStale(host, version);
    }
    await host.shows(all(29));
  },
);
