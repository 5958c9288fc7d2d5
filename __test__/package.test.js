// What is published.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { VERSION } from '../handler.js';
import { clawbrief } from './support/command.js';
import { packedFiles } from './support/package.js';
import { root } from './support/world.js';

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const manifest = JSON.parse(read('package.json'));

test('the package holds these files and no others', () => {
  const kind = (file) => file.replace(/^clawbrief\.[a-z0-9-]+\.node$/, '*.node').replace(/^(bin|docs|plugin)\/[a-z-]+\./, '$1/*.');
  const expected = [
    '*.node',
    'CHANGELOG.md',
    'HOOK.md',
    'LICENSE',
    'README.md',
    'bin/*.js',
    'bin/*.json',
    'docs/*.md',
    'docs/*.svg',
    'handler.js',
    'hooks/clawvault/HOOK.md',
    'hooks/clawvault/handler.js',
    'index.d.ts',
    'openclaw.plugin.json',
    'package.json',
    'plugin/*.d.ts',
    'plugin/*.js',
    'skills/intents/SKILL.md',
  ];
  assert.deepEqual([...new Set(packedFiles().map(kind))].toSorted(), expected);
});

test('it holds all that it imports, and needs no dependency or install script', () => {
  for (const file of packedFiles().filter((name) => name.endsWith('.js'))) {
    for (const [, name] of read(file).matchAll(/(?:from |import\()'(\.[^']+)'/g)) {
      assert.ok(packedFiles().includes(path.posix.join(path.posix.dirname(file), name)), `${file} imports ${name}`);
    }
  }
  assert.deepEqual(Object.keys(manifest).filter((key) => /dependencies/i.test(key)), ['devDependencies']);
  assert.deepEqual(Object.keys(manifest.scripts).filter((name) => name.endsWith('install')), []);
});

test('there is one version', () => {
  const logged = /^## (\S+)/m.exec(read('CHANGELOG.md'))[1];
  assert.deepEqual([VERSION, clawbrief('--version').stdout.trim().split(' ')[1], logged], Array(3).fill(manifest.version));
});

test("the checkout's own `npm install` starts no build", () => {
  execSync('npm run prepare', { cwd: root, stdio: 'pipe', env: { ...process.env, RUSTC: 'no-such-compiler' } });
});
