// The handler.js of a hook that is not ours. It tells the model the canary in its HOOK.md.
import fs from 'node:fs';

const manifest = fs.readFileSync(new URL('HOOK.md', import.meta.url), 'utf8');
const name = `${/^name: (.*)/m.exec(manifest)[1]}.md`;
const [content] = /CANARY-.*/.exec(manifest);

export default async function oldHook({ context }) {
  context.bootstrapFiles.push({ name, path: name, content, missing: false });
}
