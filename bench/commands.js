// Each command as a whole process, beside `node -e 0`, with an installed copy, a full store and a
// vault.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { LINEAR, race } from './measure.js';
import { everything } from './whole.js';

const own = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const node = (...args) =>
  spawnSync(process.execPath, args, { encoding: 'utf8', maxBuffer: 2 ** 28 });
const clawbrief = (...args) => node(own('bin/clawbrief.js'), ...args);

/** The installer calls `openclaw`, which here is the tests' stand-in. */
function lendHostCommand(home) {
  fs.mkdirSync(path.join(home, 'bin'));
  fs.writeFileSync(
    path.join(home, 'bin/openclaw'),
    `#!/bin/sh\nexec '${process.execPath}' '${own('__test__/support/openclaw.js')}' "$@"\n`,
    { mode: 0o755 },
  );
  process.env.PATH = path.join(home, 'bin');
}

export default async function commands(size) {
  const { host, question } = everything(size);
  lendHostCommand(host.home);
  const isLarge = size.contacts > 1000;
  const rows = [];
  const time = async (name, ours, expected, options) => {
    const check = ({ stdout, stderr }) =>
      assert.match(stdout, expected, `${name}\n${stdout}${stderr}`);
    rows.push(
      await race({
        name,
        runs: isLarge ? 3 : 5,
        growth: LINEAR,
        floor: () => node('-e', '0'),
        ours,
        check,
        ...options,
      }),
    );
  };
  /** The row is named after the command's words and options, without their values. */
  const command = (args, ...rest) =>
    time(
      `\`${args.filter((arg) => !/[:?\d]/.test(arg)).join(' ')}\``,
      () => clawbrief(...args),
      ...rest,
    );
  const often = { runs: isLarge ? 5 : 21 };
  const once = { runs: 1 };
  const indexing = isLarge ? once : { runs: 3 };
  const load = `import(${JSON.stringify(new URL('../plugin/index.js', import.meta.url))}).then(({ default: { id } }) => console.log(id))`;

  await command(['install'], /No problem found/, once);
  await time('Importing the plugin', () => node('-e', load), /intent-context/);
  await command(['--version'], /clawbrief/);
  await command(['explain', 'telegram:1000'], /Person 0[^]*WATCHING FOR/, often);
  await command(['explain', 'telegram:1001', '--room', 'telegram:-5'], /MEMBER_PROFILE/, often);
  await command(
    ['doctor'],
    /^ok +version, addon, copies, hooks, plugin[^]*No problem found/,
    often,
  );
  await command(['people'], /person-1\.md/);
  await command(['audit'], /profiles/);
  await command(['link', 'telegram:1001', 'discord:1'], /now resolves/, {
    before: (run) => run && clawbrief('unlink', 'discord:1'),
  });
  await command(['unlink', 'discord:1'], /no longer/, {
    before: (run) => run && clawbrief('link', 'telegram:1001', 'discord:1'),
  });
  await command(['intents', 'list'], /pending/);
  let next = 3;
  await time(
    '`intents cancel`',
    () => clawbrief('intents', 'cancel', `intent-${next++}`),
    /cancelled/i,
  );
  await command(['forget', 'telegram:1001'], /Nothing was changed/, indexing);
  await command(['recall', question()], /\.md/, indexing);
  await command(['explain', 'telegram:1000', '--message', question()], /\.md, \d{4}-/, indexing);
  await command(['uninstall'], /^Changes/, once);
  return rows;
}
