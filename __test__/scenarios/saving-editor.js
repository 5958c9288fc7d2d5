// An editor that saves a room's `file` again and again, and fails if a save is lost.
import fs from 'node:fs';
import { letTimePass, until } from '../support/wait.js';

const { file, saves } = JSON.parse(process.argv[2]);
for (let save = 1; save <= saves; save++) {
  const words = `save ${save}.`;
  fs.writeFileSync(`${file}.swp`, `---\nmembers: []\n---\n${words}`);
  fs.renameSync(`${file}.swp`, file);
  await letTimePass(1);
  // Ours can stand in its place for an instant, before it is taken back.
  await until(() => fs.readFileSync(file, 'utf8').endsWith(words), `save ${save}, which is lost`);
}
