// Prints the resident megabytes that a host gains by indexing the notes in a folder, or none. It is
// a process of its own, because the heap that wrote the notes shrinks by more than they take.
import fs from 'node:fs';
import path from 'node:path';
import { megabytes } from './measure.js';
import { vaultHost } from './vault.js';

const [notes] = process.argv.slice(2);
const host = vaultHost();
const borrowed = path.join(host.vault, 'notes');
if (notes) {
  fs.renameSync(notes, borrowed);
  process.prependListener('exit', () => fs.renameSync(borrowed, notes));
}
const before = megabytes();
await host.open();
fs.writeSync(1, `\n${megabytes() - before}`);
await host.stop();
