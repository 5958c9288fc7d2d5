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

/** What forget goes through in the intents store, and the locks and markers that hold no words. */
const IN_INTENTS = /^(pending\.json|archive.*\.json|recent-activity\.jsonl|messages|sources|\..*)$/;

/** What we have written in the state folder `state` that forget did not go through. */
export function unregistered(state, report) {
  const namesIn = (folder) => fs.readdirSync(path.join(state, folder));
  return [
    ...namesIn('clawbrief').filter((name) => !report.ownFolders.includes(name)),
    ...namesIn('intents').filter((name) => !IN_INTENTS.test(name)),
  ];
}
