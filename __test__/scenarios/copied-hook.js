// Runs two bootstraps through the copy of the hook at `handler`, and prints the files.
import { pathToFileURL } from 'node:url';

const { handler } = JSON.parse(process.argv[2]);
const { default: hook } = await import(pathToFileURL(handler));
const sessionKey = 'agent:main:telegram:direct:1';
const context = { cfg: {}, bootstrapFiles: [] };
for (let run = 0; run < 2; run++)
  await hook({ type: 'agent', action: 'bootstrap', sessionKey, context });
console.log(JSON.stringify(context.bootstrapFiles));
