// Stand-ins for the extensions that clawbrief replaces. Each tells the model that it ran, with a
// canary.
import path from 'node:path';
import { write } from './world.js';

export function oldHook(folder, name, canary = `OLD-${name.toUpperCase()}`) {
  write(
    path.join(folder, 'HOOK.md'),
    `---\nname: ${name}\ndescription: old\nmetadata: { "openclaw": { "events": ["agent:bootstrap"] } }\n---\n`,
  );
  write(
    path.join(folder, 'handler.js'),
    `export default async ({ context }) => void context.bootstrapFiles.push({ name: '${name}.md', path: '${name}.md', content: 'CANARY-${canary}', missing: false });`,
  );
}

export function oldPlugin(folder) {
  const manifest = {
    name: 'old-intent-context',
    version: '1.0.0',
    type: 'module',
    openclaw: { extensions: ['./index.js'] },
  };
  write(path.join(folder, 'package.json'), JSON.stringify(manifest));
  write(
    path.join(folder, 'openclaw.plugin.json'),
    JSON.stringify({
      id: 'intent-context',
      activation: { onStartup: true },
      configSchema: { type: 'object' },
    }),
  );
  write(
    path.join(folder, 'index.js'),
    "export default { id: 'intent-context', register: (api) => api.on('before_prompt_build', () => ({ prependContext: 'CANARY-OLD-INTENT-CONTEXT' })) };",
  );
}
