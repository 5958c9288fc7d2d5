// What `npm pack` makes of the checkout.
import { execSync } from 'node:child_process';
import { root } from './world.js';

let packed;

/** The files that `npm pack` would take, relative to the checkout. */
export function packedFiles() {
  packed ??= JSON.parse(
    execSync('npm pack --dry-run --json --ignore-scripts', { cwd: root, stdio: 'pipe' }),
  );
  return packed[0].files.map((file) => file.path);
}
