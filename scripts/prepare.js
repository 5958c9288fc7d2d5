// npm runs this for another project that installs clawbrief from git, which has no addon until it
// is built. It also runs it for the checkout's own `npm install` and `npm pack`, and for an
// unpacked package, and those must not need Rust.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fs.realpathSync(fileURLToPath(new URL('..', import.meta.url)));
const builder = new URL('build.js', import.meta.url);
const project = process.env.npm_config_local_prefix;
if (fs.existsSync(builder) && project && fs.realpathSync(project) !== root)
  (await import(builder.href)).build('release');
