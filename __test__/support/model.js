// The model that `npm test` installs. Only a test that asks for it here gets it.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const MODEL_DIR = fileURLToPath(new URL('../../target/model', import.meta.url));

const isMissing = !fs.existsSync(path.join(MODEL_DIR, 'model.bin'));

/** The options of a test that needs the model. Without it the test is skipped, but fails in CI. */
export const needsModel = {
  skip: isMissing && !process.env.CI && 'there is no model in target/model; `npm test` installs it',
};

/** A copy of the model in `folder`, which a test may damage. Returns the file. */
export function copyModel(folder) {
  const file = path.join(folder, 'model.bin');
  fs.mkdirSync(folder, { recursive: true });
  fs.copyFileSync(path.join(MODEL_DIR, 'model.bin'), file, fs.constants.COPYFILE_FICLONE);
  return file;
}
