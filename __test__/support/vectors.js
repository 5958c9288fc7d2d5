// The cache of the notes' vectors, as docs/internals/formats.md gives it.
import fs from 'node:fs';
import path from 'node:path';
import { copyModel } from './model.js';

const HEADER_BYTES = 256;
const RECORD_BYTES = 404;

export const cacheFile = (state) => path.join(state, 'clawbrief/vectors/vectors.bin');

/** How many vectors the cache in the state folder holds. */
export function cachedVectors(state) {
  const about = fs.statSync(cacheFile(state), { throwIfNoEntry: false });
  return about ? Math.floor((about.size - HEADER_BYTES) / RECORD_BYTES) : 0;
}

/** Puts the model in the state folder in one step, as `model install` does. */
export function installModel(state) {
  const unfinished = path.join(state, 'clawbrief/unfinished');
  copyModel(unfinished);
  fs.renameSync(unfinished, path.join(state, 'clawbrief/model'));
}
