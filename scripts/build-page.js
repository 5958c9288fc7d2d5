// `npm run build:page`: bundles page/ into plugin/page.html, which is committed so that installing
// needs no build.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
export const BUILT = path.join(root, 'plugin/page.html');

/** @param {string} file */
const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');

/** @param {string} file */
async function bundle(file) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [file],
    bundle: true,
    minify: true,
    write: false,
    target: ['chrome111', 'firefox115', 'safari16.4'],
  });
  return outputFiles[0].text.trim();
}

export async function pageDocument() {
  const licence = read('node_modules/preact/LICENSE').trim();
  /** @type {Record<string, string>} */
  const parts = {
    notice: `<!--\nBuilt from page/ by \`npm run build:page\`. It includes Preact:\n\n${licence}\n-->`,
    style: `<style>${await bundle('page/style.css')}</style>`,
    script: `<script>${await bundle('page/main.jsx')}</script>`,
  };
  return read('page/index.html').replace(/<!-- (\w+) -->/g, (_, name) => parts[name]);
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  fs.writeFileSync(BUILT, await pageDocument());
