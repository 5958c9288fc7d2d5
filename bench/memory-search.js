// Times the search behind the host's memory_search, by keywords, as it works without a key for
// embeddings. meaning.js runs it on the host's own Node, in a temporary home.
import assert from 'node:assert/strict';
import { quantile, timed } from './measure.js';

const HOST = new URL('../__test__/gateway/node_modules/openclaw/dist/', import.meta.url);
const fromHost = (file) => import(new URL(file, HOST).href);

const [workspace, questions] = process.argv.slice(2);
const cfg = { agents: { defaults: { workspace } }, memory: { search: { provider: 'none' } } };
const memoryCore = await fromHost('extensions/memory-core/runtime-api.js');
const { createPluginStateKeyedStore } = await fromHost('plugin-sdk/plugin-state-store-runtime.js');
// A gateway does this when it registers the plugin.
memoryCore.configureMemoryCoreDreamingState((options) =>
  createPluginStateKeyedStore('memory-core', options),
);
const { manager, error } = await memoryCore.getMemorySearchManager({ cfg, agentId: 'main' });
assert.ok(manager, error);
const indexMs = await timed(() => manager.sync({ reason: 'cli', force: true }));

const times = [];
let hits = 0;
for (const question of JSON.parse(questions))
  times.push(await timed(async () => (hits += (await manager.search(question)).length)));
assert.ok(hits > 0, 'memory_search finds nothing');
await manager.close();
process.stdout.write(JSON.stringify({ indexMs, queryMs: quantile(times, 0.5) }), () =>
  process.exit(),
);
