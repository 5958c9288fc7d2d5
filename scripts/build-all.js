// Builds the addons that the package ships, checks them, and leaves them at the root.  Usage:
// build-all.js [platform…] Zig links them, so one Linux or macOS machine builds all but Windows's.
// The tools go under target/tools. `build-all.js --lint` builds nothing: it runs clippy on the code
// for Windows and macOS.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { root, run } from './build.js';

const MAX_BYTES = 12_000_000;
const GLIBC = '2.17';
/** The oldest macOS that Node 20 supports on both CPUs. */
const MACOS = '11.0';
const ZIG = ['ziglang==0.15.2', 'cargo-zigbuild==0.24.1'];
/** conda-forge's standard libraries fit only its own compiler of the same version. */
const CONDA_RUST = '1.94.0';

/**
 * Rust's name for each platform.
 * @type {Record<string, string>}
 */
const TARGETS = {
  'linux-x64-gnu': 'x86_64-unknown-linux-gnu',
  'linux-arm64-gnu': 'aarch64-unknown-linux-gnu',
  'darwin-arm64': 'aarch64-apple-darwin',
  'darwin-x64': 'x86_64-apple-darwin',
  'linux-x64-musl': 'x86_64-unknown-linux-musl',
  'linux-arm64-musl': 'aarch64-unknown-linux-musl',
  'win32-x64-msvc': 'x86_64-pc-windows-msvc',
};
const USUAL = ['linux-x64-gnu', 'linux-arm64-gnu', 'darwin-arm64', 'darwin-x64'];

const tools = path.join(root, 'target/tools');
const output = path.join(root, 'target/cross');
const cargoHome = process.env.CARGO_HOME ?? path.join(os.homedir(), '.cargo');

/** @param {string} program */
const has = (program) => spawnSync(program, ['--version']).status === 0;

/**
 * The folder of a tool, which `fill` makes unless an earlier run finished doing so.
 * @param {string} name
 * @param {(folder: string) => void} fill
 */
function tool(name, fill) {
  const folder = path.join(tools, name);
  const done = path.join(folder, '.complete');
  if (!fs.existsSync(done)) {
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(tools, { recursive: true });
    fill(folder);
    fs.writeFileSync(done, '');
  }
  return folder;
}

/** @param {string} folder */
const usePrograms = (folder) => (process.env.PATH = folder + path.delimiter + process.env.PATH);

/**
 * Puts a Rust that has these targets on the PATH: the present one, conda-forge's, or rustup's.
 * @param {string[]} targets
 */
function useRust(targets) {
  const sysroot = () => run('rustc', ['--print', 'sysroot'], { stdio: 'pipe' }).trim();
  if (
    has('rustc') &&
    targets.every((target) => fs.existsSync(path.join(sysroot(), 'lib/rustlib', target)))
  )
    return;
  const inConda = [...USUAL, 'win32-x64-msvc'].map((platform) => TARGETS[platform]);
  if (has('micromamba') && targets.every((target) => inConda.includes(target))) {
    const packages = ['rust', ...inConda.map((target) => `rust-std-${target}`)].map(
      (name) => `${name}=${CONDA_RUST}`,
    );
    const create = [
      'create',
      '--quiet',
      '--yes',
      '--override-channels',
      '--channel',
      'conda-forge',
      ...packages,
    ];
    usePrograms(
      path.join(
        tool(`rust-${CONDA_RUST}`, (folder) => run('micromamba', [...create, '--prefix', folder])),
        'bin',
      ),
    );
  } else run('rustup', ['target', 'add', ...targets]);
}

function useZig() {
  const folder = tool(ZIG.join('_').replaceAll('==', '-'), (into) =>
    run('python3', [
      '-m',
      'pip',
      'install',
      '--quiet',
      '--disable-pip-version-check',
      '--target',
      into,
      ...ZIG,
    ]),
  );
  usePrograms(path.join(folder, 'bin'));
  usePrograms(path.join(folder, 'ziglang'));
}

/**
 * The watcher links two of Apple's frameworks. Stubs that only name them stand in for the SDK:
 * macOS finds the symbols at load.
 */
function frameworks() {
  return tool('frameworks', (folder) => {
    for (const name of ['CoreFoundation', 'CoreServices']) {
      const installed = `/System/Library/Frameworks/${name}.framework/Versions/A/${name}`;
      const stub =
        '--- !tapi-tbd\ntbd-version: 4\ntargets: [ x86_64-macos, arm64-macos ]\n' +
        `install-name: '${installed}'\n...\n`;
      fs.mkdirSync(path.join(folder, `${name}.framework`), { recursive: true });
      fs.writeFileSync(path.join(folder, `${name}.framework/${name}.tbd`), stub);
    }
  });
}

/** @param {string} target */
function rustFlags(target) {
  // Panic messages hold the paths of source files.
  const flags = [
    `--remap-path-prefix=${path.resolve(root)}=clawbrief`,
    `--remap-path-prefix=${cargoHome}=cargo`,
  ];
  // A library's own name on macOS is otherwise the path at which it was linked.
  if (target.endsWith('darwin'))
    flags.push(`-Lframework=${frameworks()}`, '-Clink-arg=-Wl,-install_name,@rpath/clawbrief.node');
  // A shared library must use the musl that Node has loaded, and Windows does not come with the C
  // runtime's DLL.
  if (target.endsWith('musl')) flags.push('-Ctarget-feature=-crt-static');
  if (target.endsWith('msvc')) flags.push('-Ctarget-feature=+crt-static');
  return flags;
}

/** @param {string} target */
function compile(target) {
  const cargo = target.endsWith('msvc') ? 'cargo' : 'cargo-zigbuild';
  const args = [
    `--target=${target.endsWith('gnu') ? `${target}.${GLIBC}` : target}`,
    `--config=target.${target}.rustflags=${JSON.stringify(rustFlags(target))}`,
  ];
  // Flags from the environment would replace ours, and may tie the addon to this machine's CPU.
  const env = {
    ...process.env,
    RUSTFLAGS: undefined,
    CARGO_ENCODED_RUSTFLAGS: undefined,
    MACOSX_DEPLOYMENT_TARGET: MACOS,
  };
  // Cargo leaves out LTO if it builds the rlib too.
  run(
    cargo,
    [
      'rustc',
      '--locked',
      '--release',
      '--lib',
      '--crate-type=cdylib',
      '--target-dir',
      output,
      ...args,
    ],
    { env },
  );
}

/**
 * Why an addon may not be shipped.
 * @param {Buffer} addon
 * @param {string[]} folders of the machine that built it
 */
export function faults(addon, folders) {
  const text = addon.toString('latin1');
  const glibcs = new Set(text.match(/(?<=\0GLIBC_)[\d.]+(?=\0)/g));
  const tooNew = [...glibcs].filter(
    (version) => version.localeCompare(GLIBC, 'en', { numeric: true }) > 0,
  );
  return [
    ...(addon.length > MAX_BYTES
      ? [`it has ${addon.length} bytes, over the limit of ${MAX_BYTES}`]
      : []),
    ...tooNew.map((version) => `it needs glibc ${version}, which is newer than ${GLIBC}`),
    ...folders
      .filter((folder) => addon.includes(folder))
      .map((folder) => `it holds the path ${folder}`),
  ];
}

/**
 * Copies a platform's addon to the root if it is fit to ship.
 * @param {string} platform
 */
function deliver(platform) {
  const folder = path.join(output, TARGETS[platform], 'release');
  const library =
    { darwin: 'libclawbrief.dylib', win32: 'clawbrief.dll' }[platform.split('-')[0]] ??
    'libclawbrief.so';
  const addon = fs.readFileSync(path.join(folder, library));
  const name = `clawbrief.${platform}.node`;
  const found = faults(addon, [path.join(root, 'src'), path.join(root, 'target'), cargoHome]);
  for (const fault of found) console.error(`${name} cannot be shipped: ${fault}`);
  if (found.length > 0) return false;
  // Writing into an addon that a process has loaded would crash that process.
  fs.writeFileSync(path.join(root, `${name}.${process.pid}`), addon);
  fs.renameSync(path.join(root, `${name}.${process.pid}`), path.join(root, name));
  console.log(`${name}: ${(addon.length / 1e6).toFixed(2)} MB`);
  return true;
}

function lint() {
  const targets = [TARGETS['win32-x64-msvc'], TARGETS['darwin-arm64']];
  useRust(targets);
  const args = targets.map((target) => `--target=${target}`);
  run('cargo', [
    'clippy',
    '--locked',
    '--all-targets',
    '--target-dir',
    output,
    ...args,
    '--',
    '-D',
    'warnings',
  ]);
}

/** @param {string[]} platforms */
function buildAll(platforms) {
  const unknown = platforms.find((platform) => !Object.hasOwn(TARGETS, platform));
  if (unknown) {
    console.error(
      `there is no platform "${unknown}". Choose from: ${Object.keys(TARGETS).join(', ')}`,
    );
    return false;
  }
  const targets = platforms.map((platform) => TARGETS[platform]);
  if (targets.some((target) => target.endsWith('msvc') !== (process.platform === 'win32'))) {
    console.error('win32-x64-msvc is built on Windows, and the other platforms on Linux or macOS.');
    return false;
  }
  useRust(targets);
  if (process.platform !== 'win32') useZig();
  targets.forEach(compile);
  return platforms.map(deliver).every(Boolean);
}

if (fs.realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const args = process.argv.slice(2);
  if (args.join() === '--lint') lint();
  else if (!buildAll(args.length > 0 ? args : USUAL)) process.exitCode = 1;
}
