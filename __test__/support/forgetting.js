// The search that `forget --yes` must leave without a result.
import fs from 'node:fs';
import path from 'node:path';
import { contents } from './vault.js';

/** The files under `folders` that match `words`, and that forget's `report` does not name as kept. */
export function tracesIn(folders, words, report) {
  const kept = [...report.movedTo, ...report.movedEarlier, ...report.vaultNotes];
  const files = folders.flatMap((folder) => Object.entries(contents(folder)));
  return files
    .filter(([file, text]) => words.test(text) && !kept.includes(file))
    .map(([file]) => file);
}

/** What we have written among our own records in `state` that forget did not go through. */
export function unregistered(state, report) {
  const names = fs.readdirSync(path.join(state, 'clawbrief'));
  return names.filter((name) => !report.ownFolders.includes(name));
}
