#!/usr/bin/env node
void require('./run.js').run(process.argv.slice(2), { standalone: true });
