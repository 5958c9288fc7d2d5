// `clawbrief install` and `uninstall` with a stand-in for the host's commands. gateway/routes/ has
// the real host.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { addonNames } from '../handler.js';
import { TARGET, home, skip } from './support/installer.js';
import { oldHook, oldPlugin } from './support/originals.js';
import { packedFiles } from './support/package.js';
import { merge, pluginSettings, root, snapshot, write } from './support/world.js';

/** A home with all three originals, their settings and their data. */
function used(t) {
  const my = home(t, {
    hooks: {
      token: 't',
      internal: {
        entries: {
          'profile-injector': { enabled: true, createOnMiss: true },
          mine: { enabled: true },
        },
      },
    },
    plugins: {
      allow: ['telegram'],
      load: { paths: ['${HOME}/other', '~/old'] },
      entries: { 'intent-context': { config: { agents: { pax: {} } } } },
    },
  });
  oldHook(my.at(TARGET), 'profile-injector');
  oldHook(my.at('.openclaw/hooks/vault.bak'), 'clawvault');
  oldHook(my.at('.openclaw/workspace/hooks/clawvault'), 'clawvault');
  oldHook(my.at('.openclaw/hooks/mine'), 'mine');
  oldPlugin(my.at('old'));
  oldPlugin(my.at('.openclaw/extensions/intent-context'));
  for (const file of ['workspace/memory/contacts/a.md', 'workspace/memory/.clawvault.json'])
    write(my.at(`.openclaw/${file}`), '{}');
  write(my.at('.openclaw/intents/pending.json'), '[]');
  return my;
}

const filesIn = (folder) =>
  snapshot(folder)
    .filter(([, bytes]) => bytes !== false)
    .map(([name]) => name);

describe('the installer', { skip }, () => {
  test('copies the packed files, says what it grants and what is left, and changes nothing the second time', (t) => {
    const my = home(t);
    const { status, stdout } = my.run(['install']);
    assert.equal(status, 0);
    assert.deepEqual(filesIn(my.at(TARGET)), packedFiles().toSorted());
    const order = [
      /grants the plugin its one permission/,
      /\nDoctor\n/,
      /Now run\n {2}openclaw gateway restart\n$/,
    ];
    assert.match(stdout, new RegExp(order.map(({ source }) => source).join('[^]*')));
    assert.deepEqual(my.config().plugins, {
      load: { paths: [my.at(TARGET)] },
      entries: { 'intent-context': { enabled: true, hooks: { allowConversationAccess: true } } },
    });
    assert.deepEqual(my.calls(), ['config patch', 'plugins install']);
    const installed = snapshot(my.at('.'));
    for (const from of [root, my.at(TARGET)])
      assert.deepEqual(my.ok(['install'], { from }).changes, []);
    assert.deepEqual(snapshot(my.at('.')), installed);
  });

  test('takes over from the originals, and uninstall restores them', (t) => {
    const my = used(t);
    const before = my.state();
    const untouched = snapshot(my.at('.'));
    const planned = my.ok(['install', '--dry-run']).changes;
    assert.deepEqual(snapshot(my.at('.')), untouched);

    const { changes, backup, doctor } = my.ok(['install']);
    assert.deepEqual(changes, planned);
    assert.ok(doctor.passed.includes('copies') && doctor.passed.includes('plugin'));
    assert.deepEqual(fs.readdirSync(my.at('.openclaw/hooks')), ['mine', 'profile-injector']);
    assert.deepEqual(fs.readdirSync(backup), [
      '1-intent-context',
      '2-clawvault',
      '3-clawvault',
      'openclaw.json',
      'profile-injector',
    ]);
    assert.deepEqual(JSON.parse(fs.readFileSync(path.join(backup, 'openclaw.json'))), before[0]);
    assert.equal(fs.statSync(backup).mode & 0o077, 0);
    const plugins = {
      allow: ['telegram', 'intent-context'],
      load: { paths: [my.at(TARGET), '${HOME}/other'] },
      entries: { 'intent-context': { enabled: true, hooks: { allowConversationAccess: true } } },
    };
    assert.deepEqual(
      my.config(),
      merge(before[0], {
        hooks: { internal: { enabled: true, entries: { clawvault: { enabled: true } } } },
        plugins,
      }),
    );

    const installed = snapshot(my.at('.'));
    assert.notDeepEqual(my.ok(['uninstall', '--dry-run']).changes, []);
    assert.deepEqual(snapshot(my.at('.')), installed);
    my.ok(['uninstall'], { from: my.at(TARGET) });
    assert.deepEqual(my.state(), before);
    assert.deepEqual(my.ok(['uninstall']).changes, []);
  });

  test('an upgrade leaves the loaded addon alone, keeps what was switched off, and still restores the originals', (t) => {
    const my = used(t);
    const [, files] = my.state();
    my.ok(['install']);
    my.configure({
      hooks: { internal: { entries: { clawvault: { enabled: false } } } },
      plugins: { entries: { 'intent-context': { enabled: false } } },
    });
    const addon = my.at(`${TARGET}/${packedFiles().find((file) => file.endsWith('.node'))}`);
    const loaded = fs.statSync(addon);
    const config = my.config();
    const from = my.release();
    fs.appendFileSync(path.join(from, 'handler.js'), '// newer\n');
    const { backup } = my.ok(['install'], { from });
    assert.match(fs.readFileSync(my.at(`${TARGET}/handler.js`), 'utf8'), /newer\n$/);
    const kept = fs.statSync(path.join(backup, 'profile-injector', path.basename(addon)));
    assert.deepEqual([kept.ino, kept.mtimeMs], [loaded.ino, loaded.mtimeMs]);
    assert.deepEqual(my.config(), config);
    my.ok(['uninstall']);
    assert.deepEqual(my.state()[1], files);
    assert.equal(my.config().hooks.internal.entries.clawvault.enabled, false);
  });

  test('doctor finds the addon overwritten with as many bytes', (t) => {
    const my = home(t);
    my.ok(['install']);
    const addon = addonNames().find((name) => fs.existsSync(path.join(root, name)));
    const own = path.join(root, addon);
    const copy = my.at(`${TARGET}/${addon}`);
    assert.doesNotMatch(my.run(['doctor']).stdout, /the addon /);
    fs.writeFileSync(copy, Buffer.alloc(fs.statSync(own).size));
    assert.match(my.run(['doctor']).stdout, /the addon .* does not load/);
  });

  test('a package that does not work replaces nothing', (t) => {
    const my = used(t);
    const before = my.state();
    const from = my.release();
    const manifest = JSON.parse(fs.readFileSync(path.join(from, 'package.json')));
    write(
      path.join(from, 'package.json'),
      JSON.stringify({
        ...manifest,
        files: manifest.files.filter((file) => file !== 'handler.js'),
      }),
    );
    const { status, stderr } = my.run(['install'], { from });
    assert.equal(status, 1);
    assert.match(stderr, /did not resolve a profile[^]*Cannot find module.*handler\.js/);
    assert.deepEqual(my.state(), before);
  });

  const faults = (commands, hows) =>
    commands.flatMap((command) =>
      ['before', 'after'].flatMap((when) => hows.map((how) => `${command}:${when}:${how}`)),
    );

  for (const FAULT of [
    ...faults(['config patch', 'plugins install'], ['exit', 'SIGINT']),
    'config patch:after:SIGTERM',
  ]) {
    test(`install goes back after ${FAULT}`, (t) => {
      const my = used(t);
      const before = my.state();
      const { status, stderr } = my.run(['install'], { FAULT });
      assert.equal(status, 1);
      assert.match(
        stderr,
        FAULT.endsWith('exit')
          ? /the host said exit.*\nEverything is back/
          : /interrupted\nEverything is back/,
      );
      assert.deepEqual(my.state(), before);
      assert.deepEqual(my.ok(['uninstall']).changes, []);
    });
  }

  for (const FAULT of faults(['config patch', 'plugins install'], ['SIGKILL'])) {
    test(`after ${FAULT}, install finishes the job or uninstall undoes it`, (t) => {
      for (const commands of [['uninstall'], ['install', 'uninstall']]) {
        const my = used(t);
        const before = my.state();
        assert.equal(my.run(['install'], { FAULT }).signal, 'SIGKILL');
        assert.deepEqual(filesIn(my.at(TARGET)), packedFiles().toSorted());
        for (const command of commands) assert.notDeepEqual(my.ok([command]).changes, []);
        assert.deepEqual(my.state(), before);
      }
    });
  }

  for (const FAULT of [
    'plugins uninstall:after:SIGINT',
    'config patch:before:exit',
    'config patch:after:SIGINT',
    'config patch:before:SIGKILL',
  ]) {
    test(`uninstall loses no setting after ${FAULT}`, (t) => {
      const my = used(t);
      const before = my.state();
      my.ok(['install']);
      const installed = my.state();
      assert.notEqual(my.run(['uninstall'], { FAULT }).status, 0);
      if (!FAULT.endsWith('SIGKILL')) assert.deepEqual(my.state(), installed);
      my.ok(['uninstall']);
      assert.deepEqual(my.state(), before);
    });
  }

  test('uninstall goes on if the host will not forget the plugin', (t) => {
    const my = used(t);
    const before = my.state();
    my.ok(['install']);
    assert.match(
      my.ok(['uninstall'], { FAULT: 'plugins uninstall:before:exit' }).notes.join(),
      /the host said exit/,
    );
    assert.deepEqual(my.state(), before);
  });

  test('if the config cannot be put back, the folder that it names stays', (t) => {
    const my = used(t);
    const before = my.state();
    assert.match(
      my.run(['install'], { FAULT: 'plugins install:before:exit', FAULT_STAYS: '1' }).stderr,
      /Going back failed too/,
    );
    assert.ok(my.has(`${TARGET}/openclaw.plugin.json`));
    my.ok(['uninstall']);
    assert.deepEqual(my.state(), before);
  });

  test('hooks that ran without an entry go on running, before and after an uninstall', (t) => {
    const open = { hooks: { internal: { enabled: true } } };
    const my = home(t, open);
    my.ok(['install', '--hooks-only']);
    const entries = {
      'profile-injector': { enabled: true },
      clawvault: { enabled: true },
      'boot-md': { enabled: true },
    };
    assert.deepEqual(my.config(), merge(open, { hooks: { internal: { entries } } }));
    my.ok(['uninstall']);
    assert.deepEqual(my.config(), open);
    my.ok(['install']);
    my.configure({
      hooks: { internal: { entries: { 'profile-injector': { autoRoster: false } } } },
    });
    my.ok(['uninstall']);
    assert.equal(my.config().hooks.internal.entries['boot-md'].enabled, true);
  });

  test('where the host refuses to halve its config, uninstall leaves the hook entries and says so', (t) => {
    const my = home(t);
    my.ok(['install']);
    const fault = { FAULT: 'config patch:before:size-drop', FAULT_IN: 'hooks' };
    assert.match(my.ok(['uninstall'], fault).notes.join(), /refuses to halve/);
    assert.deepEqual([Object.keys(my.config()), my.has(TARGET)], [['hooks'], false]);
  });

  test('--hooks-only leaves an old plugin as it is', (t) => {
    const my = used(t);
    const { plugins } = my.config();
    my.ok(['install', '--hooks-only']);
    assert.deepEqual(
      [my.config().plugins, my.has('.openclaw/extensions/intent-context')],
      [plugins, true],
    );
  });

  test('without openclaw it installs the files and says what is left', (t) => {
    const my = home(t);
    const { notes, next } = my.ok(['install'], { PATH: '' });
    assert.match(notes.join(), /not on the PATH/);
    assert.match(next[0], /^node .*clawbrief\.js.* install$/);
    assert.deepEqual([my.config(), my.has(`${TARGET}/handler.js`)], [{}, true]);
  });

  test('a pack keeps its other hooks, a folder of plugins its path, and a linked hook its checkout', (t) => {
    const my = home(t, { plugins: { load: { paths: ['~/library'] } } });
    write(
      my.at('.openclaw/hooks/z/package.json'),
      JSON.stringify({ openclaw: { hooks: ['./a', './b'] } }),
    );
    oldHook(my.at('.openclaw/hooks/z/a'), 'clawvault');
    oldHook(my.at('.openclaw/hooks/z/b'), 'mine');
    oldPlugin(my.at('library/old'));
    oldHook(my.at('checkout'), 'profile-injector');
    fs.symlinkSync('../../checkout', my.at(TARGET));
    assert.ok(my.ok(['install']).doctor.passed.includes('copies'));
    assert.deepEqual(my.config().plugins.load.paths, [my.at(TARGET), '~/library']);
    assert.deepEqual(
      [my.has('.openclaw/hooks/z/b/HOOK.md'), fs.readdirSync(my.at('checkout'))],
      [true, ['HOOK.md', 'handler.js']],
    );
    my.ok(['uninstall']);
    assert.deepEqual(
      [fs.readlinkSync(my.at(TARGET)), my.has('.openclaw/hooks/z/a/HOOK.md')],
      ['../../checkout', true],
    );
  });

  test('it refuses to move data, or to work on a config or record that it cannot read', (t) => {
    const intentsDir = '~/.openclaw/extensions/intent-context/data';
    const breakages = [
      [(my) => my.configure(pluginSettings({ intentsDir })), /data is in use/],
      [(my) => write(my.at('.openclaw/openclaw.json'), '{\n"a": }'), /openclaw\.json: line 2/],
      [
        (my) => write(my.at('.openclaw/clawbrief/install/record.json'), '{'),
        /record\.json: this clawbrief cannot read it/,
      ],
    ];
    for (const [damage, cause] of breakages) {
      const my = used(t);
      damage(my);
      const { status, stderr } = my.run(['install']);
      assert.deepEqual(
        [status, my.has('calls'), my.has(`${TARGET}/package.json`)],
        [1, false, false],
      );
      assert.match(stderr, cause);
    }
  });

  test('with OPENCLAW_PROFILE it changes that profile alone', (t) => {
    const my = home(t);
    write(my.at('.openclaw-work/openclaw.json'), '{}');
    const { next } = my.ok(['install'], { OPENCLAW_PROFILE: 'work' });
    assert.deepEqual([my.config(), next.at(-1)], [{}, 'openclaw --profile work gateway restart']);
    assert.match(
      fs.readFileSync(my.at('.openclaw-work/openclaw.json'), 'utf8'),
      /allowConversationAccess/,
    );
  });

  test('install.sh says how to get Rust', (t) => {
    const my = home(t);
    for (const program of [process.execPath, '/usr/bin/dirname'])
      fs.symlinkSync(program, my.at(`bin/${path.basename(program)}`));
    const { status, stderr } = spawnSync('/bin/bash', [path.join(root, 'install.sh')], {
      encoding: 'utf8',
      env: { HOME: my.at('.'), PATH: my.at('bin') },
    });
    assert.equal(status, 1);
    assert.match(stderr, /rustup\.rs/);
  });
});
