// Recall through our plugin and through the real ClawVault's, by turns, on one vault and with the
// same questions.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { megabytes, race, random, timed } from './measure.js';
import { questionOn, writeVault } from './recall.js';
import { vaultHost } from './vault.js';

const PACKAGE = new URL('../__test__/gateway/node_modules/clawvault/', import.meta.url);

export default async function clawvault({ notes: count }) {
  if (!fs.existsSync(PACKAGE))
    return console.error(
      'The race against ClawVault is skipped: `npm run test:gateway` installs it.',
    );
  const { version } = JSON.parse(fs.readFileSync(new URL('package.json', PACKAGE), 'utf8'));
  assert.equal(version, '3.5.2');
  const host = vaultHost();
  const files = writeVault(host.vault, count);
  fs.writeFileSync(
    path.join(host.vault, '.clawvault.json'),
    JSON.stringify({ name: 'memory', version: '1.0.0', categories: [] }),
  );
  const questions = Array.from({ length: 3 }, () => questionOn(files[random(count)]));

  const empty = megabytes();
  const first = await timed(async () => {
    await host.open();
    await host.ask(questions[0]);
  });
  const withOurs = megabytes();

  const hooks = {};
  const { default: plugin } = await import(new URL('dist/openclaw-plugin.js', PACKAGE).href);
  plugin.register({
    pluginConfig: { vaultPath: host.vault },
    logger: console,
    registerTool() {},
    on: (name, handler) => (hooks[name] = handler),
  });
  const theirs = async (run) => {
    const { prependSystemContext } = await hooks.before_prompt_build(
      { prompt: questions[run], messages: [] },
      { agentId: 'main', workspaceDir: host.workspace },
    );
    assert.match(prependSystemContext, /note-\d+/);
  };
  const theirFirst = await timed(() => theirs(0));
  const withTheirs = megabytes();
  const turn = await race({
    name: 'A turn with recall',
    chart: 'Recall, against ClawVault',
    runs: questions.length,
    floor: theirs,
    // ClawVault's garbage is not ours to pay for.
    before: () => globalThis.gc(),
    ours: (run) => host.ask(questions[run]),
    check: (lines) => assert.ok(lines.length),
  });
  await host.stop();
  return [
    { name: 'The first turn, with indexing', value: first, floorMs: theirFirst },
    turn,
    { name: 'Memory that clawbrief adds', unit: 'MB', value: withOurs - empty },
    { name: 'Memory that ClawVault adds', unit: 'MB', value: withTheirs - withOurs },
  ];
}
