// `npm run audit` and `npm run benchmark`: JSON about a contacts folder.
import path from 'node:path';
import { loadAddon, messageOf } from '../handler.js';

const [command, folder, runs = '50'] = process.argv.slice(2);
if (!folder || !/^[1-9]\d{0,5}$/.test(runs)) {
  console.error(
    `usage: npm run ${command} -- <contacts folder>${command === 'benchmark' ? ' [runs]' : ''}`,
  );
  process.exit(2);
}
try {
  // npm runs a script in the package's folder, not where the user stands.
  const contacts = path.resolve(process.env.INIT_CWD ?? '.', folder);
  console.log(
    command === 'audit'
      ? loadAddon().auditJson(contacts)
      : loadAddon().benchmarkJson(contacts, Number(runs)),
  );
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
