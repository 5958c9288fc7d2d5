// The manual: its links lead somewhere, and the pages for users stay short.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { root } from './support/world.js';

const MAX_WORDS = 7000;

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const pagesIn = (folder, options) =>
  fs
    .readdirSync(path.join(root, folder), options)
    .filter((name) => name.endsWith('.md'))
    .map((name) => path.join(folder, name));

const withoutCodeBlocks = (file) => read(file).replace(/^```[^]*?^```/gm, '');

function relativeLinks(file) {
  const prose = withoutCodeBlocks(file).replace(/`[^`\n]*`/g, '');
  const links = prose.match(/(?<=\]\()[^)]+/g) ?? [];
  return links.filter((link) => !URL.canParse(link));
}

/** The anchors that GitHub gives to a page's headings. */
function anchors(file) {
  const headings = withoutCodeBlocks(file).match(/(?<=^#+ ).+/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function resolves(page, link) {
  const [name, anchor] = link.split('#');
  const target = name ? path.join(path.dirname(page), name) : page;
  if (!fs.existsSync(path.join(root, target))) return false;
  return anchor === undefined || anchors(target).includes(anchor);
}

test('every relative link and anchor resolves', () => {
  const nested = ['docs', 'hooks', 'skills'].flatMap((folder) =>
    pagesIn(folder, { recursive: true }),
  );
  const pages = [...pagesIn('.'), ...pagesIn('__test__/cases'), ...nested];
  const links = pages.flatMap((page) => relativeLinks(page).map((link) => ({ page, link })));
  assert.notEqual(links.length, 0);
  assert.deepEqual(
    links.filter(({ page, link }) => !resolves(page, link)),
    [],
  );
});

test('the pages for users stay under the word limit', () => {
  const words = ['README.md', ...pagesIn('docs')].flatMap((page) => read(page).match(/\S+/g));
  assert.ok(words.length < MAX_WORDS, `${words.length} words; move some to docs/internals/`);
});
