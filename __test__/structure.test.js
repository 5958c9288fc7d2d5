// The shape of the source: which folder may use which, and that no files import each other.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { importsByFile, scriptImportsByFile } from './support/imports.js';
import { root } from './support/world.js';

const sourceOf = (file) => fs.readFileSync(path.join(root, 'src', file), 'utf8');

/** Each folder's place in `lib.rs`, where blank lines part the layers. */
function layers() {
  const groups = sourceOf('lib.rs').split('\n\n');
  const modulesOf = (group) =>
    [...group.matchAll(/^(?:pub )?mod (\w+);/gm)].map(([, name]) => name);
  return new Map(groups.flatMap((group, layer) => modulesOf(group).map((name) => [name, layer])));
}

/** One circle through each file that is in any. */
function circles(imports) {
  const found = new Set();
  for (const start of imports.keys()) {
    const trails = new Map([[start, [start]]]);
    for (const [file, trail] of trails) {
      if (imports.get(file).has(start)) {
        const first = trail.indexOf(trail.toSorted()[0]);
        found.add([...trail.slice(first), ...trail.slice(0, first)].join(' → '));
        break;
      }
      for (const next of imports.get(file)) {
        if (!trails.has(next)) trails.set(next, [...trail, next]);
      }
    }
  }
  return [...found];
}

test('a circle is found however long it is', () => {
  const imports = Object.entries({ a: ['b'], b: ['c', 'd'], c: ['a'], d: [] });
  const graph = new Map(imports.map(([file, used]) => [file, new Set(used)]));
  assert.deepEqual(circles(graph), ['a → b → c']);
});

test('each module uses only the layers above it in lib.rs', () => {
  const layerOf = layers();
  const moduleOf = (file) => file.split(/[/.]/)[0];
  const imports = importsByFile();
  assert.ok(imports.get('engine/setup.rs').has('profiles/settings.rs'), 'a re-export is followed');
  const wrong = [...imports].flatMap(([file, used]) => {
    const own = moduleOf(file);
    const isBelow = (other) => other !== own && layerOf.get(other) >= layerOf.get(own);
    return [...used]
      .filter((other) => isBelow(moduleOf(other)))
      .map((other) => `${file} → ${other}`);
  });
  assert.deepEqual(wrong, []);
});

test('each folder among our own records is named by the registry of stores', () => {
  const namesItsOwn = (file) => /\.own\(\)\s*\.join\((?!&)/.test(sourceOf(file));
  assert.deepEqual([...importsByFile().keys()].filter(namesItsOwn), ['host/stores.rs']);
});

test('no Rust files import each other in a circle', () => {
  assert.deepEqual(circles(importsByFile()), []);
});

test('no shipped JavaScript files do', () => {
  assert.deepEqual(circles(scriptImportsByFile()), []);
});

test('only the command line and the log, which respell it, say `clawbrief` for the command', () => {
  const respelt = /^(cli|install|util|recall|intents.notify)\b/;
  const says = (file) => /^(?! *\/\/).*`clawbrief [a-z]/m.test(sourceOf(file));
  const files = [...importsByFile().keys()].filter((file) => !respelt.test(file));
  assert.deepEqual(files.filter(says), [], 'write `openclaw brief`, which is always there');
});

test('a command inside a sentence stands in backticks, where it is respelt', () => {
  const isBare = (file) => /^(?! *\/\/).*(run: \{|: clawbrief [a-z])/m.test(sourceOf(file));
  assert.deepEqual([...importsByFile().keys()].filter(isBare), []);
});
