// Stand-ins for the extensions that clawbrief replaces. Each tells the model that it ran, with a
// canary.
import path from 'node:path';
import { scenarioText } from './scenario.js';
import { write } from './world.js';

export function oldHook(folder, name, canary = `OLD-${name.toUpperCase()}`) {
  const manifest = [
    '---',
    `name: ${name}`,
    'description: old',
    'metadata: { "openclaw": { "events": ["agent:bootstrap"] } }',
    '---',
    `CANARY-${canary}\n`,
  ];
  write(path.join(folder, 'HOOK.md'), manifest.join('\n'));
  write(path.join(folder, 'handler.js'), scenarioText('old-hook'));
}

/** Makes `folder` a plugin whose code is the scenario `<name>-plugin`. */
export function writePlugin(folder, name, manifest) {
  const files = {
    'package.json': {
      name,
      version: '1.0.0',
      type: 'module',
      openclaw: { extensions: ['./index.js'] },
    },
    'openclaw.plugin.json': {
      id: name,
      activation: { onStartup: true },
      configSchema: { type: 'object' },
      ...manifest,
    },
  };
  for (const [file, json] of Object.entries(files))
    write(path.join(folder, file), JSON.stringify(json));
  write(path.join(folder, 'index.js'), scenarioText(`${name}-plugin`));
}

export const oldPlugin = (folder) => writePlugin(folder, 'old', { id: 'intent-context' });
