// Packs a release: a package for each addon at the root, and clawbrief itself, which has none and
// depends on those. Only the packed manifest names them, because `npm ci` refuses a dependency that
// is not published yet.  Usage: pack.js <folder for the tarballs>
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { packageOf } from '../handler.js';

/** What ClawHub takes in an upload that is not staged, by the names in npm's report. */
const LIMITS = /** @type {const} */ ([
  ['unpackedSize', 50_000_000, 'bytes unpacked'],
  ['size', 18_000_000, 'bytes packed'],
  ['entryCount', 10_000, 'files'],
]);

/** @type {Record<string, string[]>} */
const LIBC = { gnu: ['glibc'], musl: ['musl'] };

/**
 * @param {string} cwd
 * @param {string} [options]
 * @returns {any} npm's report
 */
const npmPack = (cwd, options = '') =>
  JSON.parse(
    execSync(`npm pack --json --ignore-scripts ${options}`, { cwd, stdio: 'pipe' }).toString(),
  )[0];

/**
 * Packs `files` of `source` under another manifest.
 * @param {string} source
 * @param {string[]} files
 * @param {object} manifest
 * @param {string} destination
 */
function packAs(source, files, manifest, destination) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'clawbrief-pack-'));
  try {
    for (const file of files) fs.cpSync(path.join(source, file), path.join(folder, file));
    fs.writeFileSync(path.join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
    const report = npmPack(folder);
    const tarball = path.join(destination, report.filename);
    fs.cpSync(path.join(folder, report.filename), tarball);
    return { ...report, tarball };
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/**
 * @param {string} addon such as `clawbrief.linux-x64-gnu.node`
 * @param {any} manifest clawbrief's own
 */
function addonManifest(addon, { version, license, repository }) {
  const platform = addon.split('.')[1];
  const [system, cpu, library] = platform.split('-');
  return {
    name: packageOf(addon),
    version,
    description: `The addon of clawbrief for ${platform}.`,
    license,
    repository,
    main: addon,
    os: [system],
    cpu: [cpu],
    libc: LIBC[library],
  };
}

/**
 * @param {any} manifest as it is in the checkout
 * @param {string[]} packages those of the addons
 */
function mainManifest(manifest, packages) {
  // OpenClaw then fails an install in which npm has passed over the addon.
  const install = { ...manifest.openclaw.install, requiredPlatformPackages: packages };
  return {
    ...manifest,
    openclaw: { ...manifest.openclaw, install },
    devDependencies: undefined,
    optionalDependencies: Object.fromEntries(packages.map((name) => [name, manifest.version])),
  };
}

/**
 * @param {string} source a checkout with its addons
 * @param {string} destination
 * @returns {string[]} the tarballs, in the order in which to publish them
 */
export function pack(source, destination) {
  const manifest = JSON.parse(fs.readFileSync(path.join(source, 'package.json'), 'utf8'));
  /** @type {string[]} */
  const files = npmPack(source, '--dry-run').files.map((/** @type {any} */ file) => file.path);
  const addons = files.filter((file) => file.endsWith('.node'));
  if (addons.length === 0) throw new Error('there is no addon: run scripts/build-all.js first');

  const others = files.filter((file) => !addons.includes(file));
  const main = packAs(source, others, mainManifest(manifest, addons.map(packageOf)), destination);
  for (const [field, limit, unit] of LIMITS) {
    if (main[field] > limit)
      throw new Error(`${main.filename} has ${main[field]} ${unit}, and ClawHub takes ${limit}`);
  }
  const packed = addons.map((addon) =>
    packAs(source, [addon, 'LICENSE'], addonManifest(addon, manifest), destination),
  );
  return [...packed, main].map(({ tarball }) => tarball);
}

if (process.argv[1] && fs.realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const root = fileURLToPath(new URL('..', import.meta.url));
  console.log(pack(root, process.argv[2] ?? '.').join('\n'));
}
