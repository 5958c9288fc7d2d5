// `npm test` sets everything up, and runs the Rust tests, the JS tests on the built addon, and the
// quicker gateway tests. The other commands use the addon as it is, and `.ci/run` calls the last
// three. Names pick files or, for channels, rows of their table.
//
//   npm run test:gateway [names]    the gateway tests, quick and long
//   npm run test:long               the gateway tests that `npm test` leaves out
//   npm run test:routes [names]     the ways of installing
//   npm run test:channels [names]   the other channels and runtimes
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { build, root, run, types } from './build.js';
import { gateway, isolated, node24 } from './isolated.js';

const LONG = [
  'administrator',
  'conversation',
  'facts',
  'guard-routes',
  'guard-useful',
  'page',
  'page-alone',
  'saved-chats',
  'send-queue',
  'sources',
];

/** @param {string} file */
const isLong = (file) => LONG.includes(path.basename(file, '.test.js'));

/** @param {string} folder */
const testsIn = (folder) =>
  fs
    .readdirSync(folder)
    .filter((name) => name.endsWith('.test.js'))
    .map((name) => path.join(folder, name));

/**
 * Installs a folder's packages, unless they were installed since its lockfile changed.
 * @param {string} folder
 * @param {() => void} [then]
 */
function install(folder, then) {
  const lock = fs.readFileSync(path.join(folder, 'package-lock.json'), 'utf8');
  const done = path.join(folder, 'node_modules/.clawbrief-installed');
  if (fs.existsSync(done) && fs.readFileSync(done, 'utf8') === lock) return;
  run('npm', ['ci', '--ignore-scripts', '--include=dev', '--loglevel=error'], { cwd: folder });
  then?.();
  fs.writeFileSync(done, lock);
}

/**
 * npm installs a git package's development dependencies too, and the route tests have no network.
 */
function fillCache() {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-cache-'));
  for (const name of ['package-lock.json', 'package.json'])
    fs.copyFileSync(path.join(root, name), path.join(cwd, name));
  run(
    'npm',
    ['install', '--force', '--ignore-scripts', '--include=dev', '--no-audit', '--loglevel=error'],
    { cwd },
  );
  fs.rmSync(cwd, { recursive: true });
}

/** Downloads it once. Without it the tests that need it are skipped, but not in CI. */
function installModel() {
  const { status } = spawnSync(process.execPath, ['bin/clawbrief.js', 'model', 'install'], {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, CLAWBRIEF_MODEL_DIR: path.join(root, 'target/model') },
  });
  if (status === 0) return;
  console.log('SKIPPED: the tests that need the model.');
  if (process.env.CI) process.exit(1);
}

// A test gets the model only by asking for it.
delete process.env.CLAWBRIEF_MODEL_DIR;

const [only, ...names] = process.argv.slice(2);
if (!only) {
  install(root);
  if ((await types(build('release'))) !== fs.readFileSync(path.join(root, 'index.d.ts'), 'utf8')) {
    console.error('index.d.ts is not what the build generates. Run `npm run build:dev`.');
    process.exit(1);
  }
  installModel();
  run('cargo', ['test', '--locked', '--workspace']);
  run(process.execPath, [
    '--test',
    '--test-reporter=spec',
    ...testsIn(path.join(root, '__test__')),
  ]);
}

if (spawnSync('unshare', [...isolated, 'true']).status === 0) {
  install(gateway, () => {
    // OpenClaw's own install scripts refuse an older Node, so Node 24 comes first.
    run('npm', ['rebuild', 'node'], { cwd: gateway });
    run('npm', ['rebuild'], {
      cwd: gateway,
      env: { ...process.env, PATH: `${path.dirname(node24)}:${process.env.PATH}` },
    });
  });
  const folder = only === 'routes' || only === 'channels' ? path.join(gateway, only) : gateway;
  if (folder !== gateway) install(folder);
  if (only === 'routes') fillCache();
  if (only === 'channels') process.env.CHANNEL_ROWS = names.join();
  const namesFiles = names.length > 0 && only !== 'channels';
  const files = namesFiles
    ? names.map((name) => path.join(folder, `${name}.test.js`))
    : testsIn(folder).filter((file) => only === 'gateway' || isLong(file) === (only === 'long'));
  run('unshare', [
    ...isolated,
    node24,
    '--test',
    '--test-reporter=spec',
    '--test-concurrency=2',
    ...files,
  ]);
  if (!only)
    console.log(
      'Not run: `npm run test:long`, `test:routes`, `test:channels` and `test:home-assistant`.',
    );
} else {
  console.log(
    'SKIPPED: the gateway tests need Linux, with `unshare` and `ip`, ' +
      'and leave to make a network namespace.',
  );
  if (process.env.CI) process.exit(1);
}
