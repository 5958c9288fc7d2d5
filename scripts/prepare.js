// npm runs this in the checkout for its own `npm install` and `npm pack`, which must not need Rust, and for another
// project that installs clawbrief from git, which has no addon until it is built.
import fs from 'node:fs';
import { build, root } from './build.js';

const project = process.env.npm_config_local_prefix;
if (project && fs.realpathSync(project) !== fs.realpathSync(root)) build('release');
