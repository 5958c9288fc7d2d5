// What is published.
import assert from 'node:assert/strict';
import { execFileSync, execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { VERSION, packageOf } from '../handler.js';
import { pack } from '../scripts/pack.js';
import { clawbrief } from './support/command.js';
import { home, skip, TARGET } from './support/installer.js';
import { ownAddon, packedFiles, released, withTwoAddons } from './support/package.js';
import { scenarioText } from './support/scenario.js';
import { cases, notOnWindows, root, scratch, write } from './support/world.js';

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const manifest = JSON.parse(read('package.json'));

test('the package holds these files and no others', () => {
  const kind = (file) =>
    file
      .replace(/^clawbrief\.[a-z0-9-]+\.node$/, '*.node')
      .replace(/^(bin|docs|docs\/internals|plugin)\/[a-z-]+\./i, '$1/*.');
  const expected = [
    '*.node',
    'CHANGELOG.md',
    'HOOK.md',
    'LICENSE',
    'README.md',
    'bin/*.js',
    'docs/*.md',
    'docs/internals/*.md',
    'docs/internals/*.svg',
    'handler.js',
    'hooks/clawvault/HOOK.md',
    'hooks/clawvault/handler.js',
    'index.d.ts',
    'openclaw.plugin.json',
    'package.json',
    'plugin/*.d.ts',
    'plugin/*.html',
    'plugin/*.js',
    'scripts/prepare.js',
    'scripts/profiles.js',
    'skills/facts/SKILL.md',
    'skills/intents/SKILL.md',
  ];
  assert.deepEqual([...new Set(packedFiles().map(kind))].toSorted(), expected);
});

test('it holds all that it imports, and needs no dependency or install script', () => {
  for (const file of packedFiles().filter((name) => name.endsWith('.js'))) {
    for (const [, name] of read(file).matchAll(/(?:from |import\()'(\.[^']+)'/g)) {
      assert.ok(
        packedFiles().includes(path.posix.join(path.posix.dirname(file), name)),
        `${file} imports ${name}`,
      );
    }
  }
  assert.deepEqual(
    Object.keys(manifest).filter((key) => /dependencies/i.test(key)),
    ['devDependencies'],
  );
  assert.deepEqual(
    Object.keys(manifest.scripts).filter((name) => name.endsWith('install')),
    [],
  );
});

test('there is one version', () => {
  const logged = /^## (\S+)/m.exec(read('CHANGELOG.md'))[1];
  assert.deepEqual(
    [VERSION, clawbrief('--version').stdout.trim().split(' ')[1], logged],
    Array(3).fill(manifest.version),
  );
});

test('the host that the gateway tests use is named to ClawHub, and no later one is refused', () => {
  const tested = JSON.parse(read('__test__/gateway/package.json')).dependencies.openclaw;
  const { build, compat } = manifest.openclaw;
  assert.deepEqual(
    [build.openclawVersion, /NEWEST_TESTED: &str = "(.*)"/.exec(read('src/host/version.rs'))[1]],
    [tested, tested],
  );
  assert.equal(compat.pluginApi, `>=${compat.minGatewayVersion}`);
});

test('a release has a package for each addon, and the installer joins the two', { skip }, (t) => {
  const my = home(t);
  const packages = released(t).map((tarball) => {
    const folder = my.at(`bin/node_modules/${path.basename(tarball, `-${VERSION}.tgz`)}`);
    fs.mkdirSync(folder, { recursive: true });
    execFileSync('tar', ['-xzf', tarball, '--strip-components=1', '-C', folder]);
    const addons = fs.readdirSync(folder).filter((name) => name.endsWith('.node'));
    return { folder, addons, ...JSON.parse(fs.readFileSync(path.join(folder, 'package.json'))) };
  });
  const main = packages.pop();
  const own = packages.find(({ name }) => name === packageOf(ownAddon()));
  const other = packages.find((one) => one !== own);
  assert.deepEqual(main.addons, []);
  assert.deepEqual(main.optionalDependencies, { [other.name]: VERSION, [own.name]: VERSION });
  assert.deepEqual(
    main.openclaw.install.requiredPlatformPackages.toSorted(),
    [other.name, own.name].toSorted(),
  );
  assert.deepEqual(
    [own.addons, own.os, own.cpu],
    [[ownAddon()], [process.platform], [process.arch]],
  );
  assert.notDeepEqual(other.os, own.os);

  assert.ok(my.ok(['install'], { from: main.folder }).doctor.passed.includes('addon'));
  assert.deepEqual(my.ok(['install'], { from: main.folder }).changes, []);
  fs.rmSync(own.folder, { recursive: true });
  assert.match(my.run(['doctor'], { from: main.folder }).stderr, /optional dependencies/);
  assert.deepEqual(my.ok(['install'], { from: my.at(TARGET) }).changes, []);
});

test("a release that is over ClawHub's limit is refused", (t) => {
  const folder = withTwoAddons(t);
  fs.truncateSync(path.join(folder, 'CHANGELOG.md'), 50_000_000);
  assert.throws(() => pack(folder, scratch(t)), /bytes unpacked, and ClawHub takes 50000000/);
});

test("the checkout's own `npm install` starts no build", () => {
  execSync('npm run prepare', {
    cwd: root,
    stdio: 'pipe',
    env: { ...process.env, RUSTC: 'no-such-compiler' },
  });
});

/** The space shows any path that a script leaves unquoted. */
const PREFIX = 'clawbrief package-';

test('an unpacked package installs with no Rust, and has the audit and the benchmark', (t) => {
  const folder = scratch(t, PREFIX);
  for (const file of packedFiles())
    fs.cpSync(path.join(root, file), path.join(folder, 'package', file));
  write(path.join(folder, 'project/package.json'), '{}');
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/i.test(name))),
    RUSTC: 'no-such-compiler',
  };
  const npm = (where, line) =>
    execSync(`npm ${line}`, {
      cwd: path.join(folder, where),
      env,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  npm('project', 'install --offline --no-audit ../package');
  assert.equal(
    npm('project', 'exec --offline -- clawbrief --version').trim(),
    `clawbrief ${VERSION}`,
  );
  const contacts = path.join(cases, 'workspace/memory/contacts');
  for (const script of ['audit', 'benchmark'])
    assert.equal(
      JSON.parse(npm('package', `run --silent ${script} -- "${contacts}"`)).contactsDir,
      contacts,
    );
});

// On macOS /bin/bash is 3.2, and on Debian /bin/sh knows only POSIX.
test(
  'install.sh builds and then installs, passing on its arguments, in the oldest shells',
  notOnWindows('has no /bin/sh'),
  (t) => {
    const folder = scratch(t, PREFIX);
    const programs = {
      'scripts/build.js': scenarioText('stand-in-build'),
      'bin/clawbrief.js': scenarioText('print-arguments'),
      'install.sh': read('install.sh'),
    };
    for (const [name, text] of Object.entries(programs)) write(path.join(folder, name), text);
    for (const shell of ['/bin/sh', '/bin/bash'].filter((name) => fs.existsSync(name))) {
      const run = (BUILD, ...args) => {
        const env = { ...process.env, BUILD };
        return JSON.parse(execFileSync(shell, [path.join(folder, 'install.sh'), ...args], { env }));
      };
      assert.deepEqual(
        [run('0'), run('0', '--agent', 'a b')],
        [['install'], ['install', '--agent', 'a b']],
      );
      assert.throws(() => run('3'), { status: 3, stdout: Buffer.alloc(0) });
    }
  },
);
