// Four processes write every kind of file and are killed at random points. KILLS=1000 runs longer.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { intents, line, records } from './support/intents.js';
import { seeded } from './support/random.js';
import { contents, vaultWorld } from './support/vault.js';
import { merge, root } from './support/world.js';

const KILLS = Number(process.env.KILLS ?? 50);
const OWNERS = ['1', '2', '3', '4'];
const ROOM = 'memory/groups/telegram--5.md';
const LOG = '../intents/recent-activity.jsonl';
const WHOLE_ROOM = /^---\nmembers:\n( {2}- "\d+"\n)+---\nThe hall\n$/;

test(`${KILLS} kills among four writers lose no acknowledged write and damage no file`, async (t) => {
  const config = merge(intents({ notifyExecutorIntervalMs: 50 }), {
    commands: { ownerAllowFrom: OWNERS.map((id) => `telegram:${id}`) },
  });
  const host = await vaultWorld(t, {
    config,
    files: { [ROOM]: '---\nmembers:\n  - "1"\n---\nThe hall\n', [LOG]: '' },
  });
  await host.stop();
  const store = path.join(host.state, 'intents');
  const acknowledged = { member: [], activity: [], intent: [], checkpoint: [] };
  let lives = 0;

  await Promise.all(
    OWNERS.map(async (from) => {
      const random = seeded(Number(from));
      while (lives < KILLS) {
        const setup = JSON.stringify({
          config: host.config,
          workspace: host.workspace,
          from,
          life: ++lives,
        });
        const child = spawn(process.execPath, [
          path.join(root, '__test__/support/writer.js'),
          setup,
        ]);
        const closed = once(child, 'close');
        const output = { stdout: '', stderr: '' };
        for (const name of Object.keys(output))
          child[name].on('data', (data) => (output[name] += data));
        await Promise.race([once(child.stdout, 'data'), closed]);
        await sleep(random.below(120));
        child.kill('SIGKILL');
        await closed;
        assert.equal(
          output.stderr.replace(
            /^.*(Context death detected|another gateway is using it).*\n/gm,
            '',
          ),
          '',
        );
        for (const [, kind, id] of output.stdout.matchAll(/^(\w+) (\d+)\n/gm))
          acknowledged[kind].push(id);
        assert.match(host.read(ROOM), WHOLE_ROOM);
        assert.ok(Array.isArray(records(store)) && Array.isArray(records(store, 'archive.json')));
        // Something for pruning to do.
        fs.appendFileSync(host.at(LOG), line('old', 'stale', 9e8));
      }
    }).map((writer) =>
      writer.catch((error) => {
        lives = Infinity;
        throw error;
      }),
    ),
  );

  // The next gateway finishes a move to the archive that was cut off.
  await host.start();
  await host.stop();
  const json = Object.entries(contents(host.state))
    .filter(([file]) => file.endsWith('.json'))
    .map(([file, text]) => [file, JSON.parse(text)]);
  const under = (folder) =>
    json.filter(([file]) => path.dirname(file) === folder).flatMap(([, value]) => value);
  const found = {
    member: host.read(ROOM).match(/\d+/g),
    activity: host
      .read(LOG)
      .split('\n')
      .filter(Boolean)
      .map((entry) => JSON.parse(entry).text)
      .filter((text) => text !== 'stale'),
    intent: under(store).map((intent) => intent.description),
    checkpoint: [
      ...new Set(
        under(host.at('memory/.clawvault/checkpoints')).flatMap((checkpoint) =>
          checkpoint.workingOn.match(/\d+/g),
        ),
      ),
    ],
  };
  for (const [kind, ids] of Object.entries(acknowledged)) {
    const kept = new Set(found[kind]);
    t.diagnostic(`${ids.length} acknowledged writes of kind ${kind}`);
    assert.ok(ids.length > 0, `no ${kind} was written`);
    assert.deepEqual(
      ids.filter((id) => !kept.has(id)),
      [],
      `lost: ${kind}`,
    );
    assert.equal(kept.size, found[kind].length, `written twice: ${kind}`);
  }
});
