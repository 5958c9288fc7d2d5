// What `npm pack` makes of the checkout.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { addonNames } from '../../handler.js';
import { pack } from '../../scripts/pack.js';
import { root, scratch, write } from './world.js';

let packed;

/** The files that `npm pack` would take, relative to the checkout. */
export function packedFiles() {
  packed ??= JSON.parse(
    execSync('npm pack --dry-run --json --ignore-scripts', { cwd: root, stdio: 'pipe' }),
  );
  return packed[0].files.map((file) => file.path);
}

/** The name of the addon that the tests use. */
export const ownAddon = () => addonNames().find((name) => fs.existsSync(path.join(root, name)));

/** A copy of the package with this platform's addon, and a stand-in for one that is not. */
export function withTwoAddons(t) {
  const folder = scratch(t, 'clawbrief release-');
  for (const file of packedFiles().filter((name) => !name.endsWith('.node') || name === ownAddon()))
    fs.cpSync(path.join(root, file), path.join(folder, file));
  const other = process.platform === 'darwin' ? 'win32-x64-msvc' : 'darwin-arm64';
  write(path.join(folder, `clawbrief.${other}.node`), 'not for this platform');
  return folder;
}

/** The tarballs of a release of that copy, clawbrief's own last. */
export const released = (t) => pack(withTwoAddons(t), scratch(t));
