// Turns the suites' rows into tables, and puts them into docs/internals/performance.md.
import fs from 'node:fs';
import os from 'node:os';
import { chart } from './chart.js';
import { seed } from './measure.js';

/**
 * @typedef {object} Row one path at one size
 * @property {string} name
 * @property {number} value
 * @property {string} [unit] milliseconds, if there is none
 * @property {number} [floorMs]
 * @property {number} [blockingMs] the floor with blocking reads
 * @property {number} [goal] the least ratio of the floor to `value`, at the usual size
 * @property {number} [limit] the most that `value` may be, which can differ by size
 * @property {number} [usualLimit] the same, at the usual size only
 * @property {number} [growth] the most that `value` may be multiplied by, from the usual size to
 *   ten times that
 * @property {string} [chart] its name in the chart, if it is there
 */

const DOCS = new URL('../docs/internals/', import.meta.url);

const figure = (number) =>
  Number(number.toPrecision(Math.abs(number) >= 100 ? 3 : 2)).toLocaleString('en', {
    maximumFractionDigits: 4,
  });
const amount = (value, unit = 'ms') => `${figure(value)} ${unit}`.trim();
const ratio = (times) =>
  times >= 1 ? `${figure(times)}x faster` : `${figure(1 / times)}x as long`;

export function conditions() {
  const machine = `${os.availableParallelism()} cores of ${os.cpus()[0].model.trim()}, ${Math.round(os.totalmem() / 2 ** 30)} GB, ${os.type()} ${os.arch()}`;
  return `Measured on ${new Date().toISOString().slice(0, 10)}: ${machine}, Node ${process.versions.node}, seed ${seed}.`;
}

/** Each path of a suite: its row at each size, its goals in words, and whether it missed one. */
function paths({ rows }) {
  return (rows.usual ?? Object.values(rows)[0]).map((row, at) => {
    const sizes = Object.fromEntries(Object.entries(rows).map(([size, all]) => [size, all[at]]));
    const { usual, tenfold } = sizes;
    const grew = usual && tenfold && tenfold.value / usual.value;
    const limits = new Set(Object.values(sizes).map(({ limit = 0 }) => amount(limit, row.unit)));
    const goals = [
      usual?.goal && [ratio(row.goal), row.floorMs / row.value >= row.goal],
      usual?.usualLimit && [
        `up to ${amount(row.usualLimit, row.unit)}`,
        row.value <= row.usualLimit,
      ],
      row.limit !== undefined && [
        `up to ${[...limits].join(' and ')}`,
        Object.values(sizes).every(({ value, limit }) => value <= limit),
      ],
      grew && row.growth && [`growth ${row.growth}x`, grew <= row.growth],
    ].filter(Boolean);
    return {
      ...row,
      sizes,
      grew,
      goals: goals.map(([words, met]) => (met ? words : `**missed:** ${words}`)),
      missed: goals.some(([, met]) => !met),
    };
  });
}

export const misses = (suite) =>
  paths(suite)
    .filter(({ missed }) => missed)
    .map(({ name }) => `- ${suite.title}: ${name}`);

export function table(suite) {
  const against = (key) => (path) =>
    path[key] && `${amount(path[key], path.unit)}: ${ratio(path[key] / path.value)}`;
  const atSize = (size) => [
    size[0].toUpperCase() + size.slice(1),
    (path) => amount(path.sizes[size].value, path.unit),
  ];
  const all = paths(suite);
  const columns = [
    ['Path', ({ name }) => name],
    ...Object.keys(suite.rows).map(atSize),
    ['Growth', ({ grew, growth }) => growth && grew && `${figure(grew)}x`],
    [suite.floor ?? 'Floor', against('floorMs')],
    ['Blocking floor', against('blockingMs')],
    ['Goal', ({ goals }) => goals.join('; ')],
  ].filter(([, cell]) => all.some(cell));
  const line = (cells) => `| ${cells.join(' | ')} |`;
  return [
    line(columns.map(([title]) => title)),
    `|${'---|'.repeat(columns.length)}`,
    ...all.map((path) => line(columns.map(([, cell]) => cell(path) || ''))),
  ].join('\n');
}

/**
 * Replaces what stands between `<!-- name -->` and `<!-- /name -->`. What was not measured stays as
 * it is.
 */
export function publish(results, quality) {
  const file = new URL('performance.md', DOCS);
  const opening = `${conditions()}\n\n![Each path's time beside its floor's](performance.svg)`;
  const parts = {
    conditions: opening,
    ...Object.fromEntries(Object.entries(results).map(([name, suite]) => [name, table(suite)])),
    ...quality,
  };
  let page = fs.readFileSync(file, 'utf8');
  for (const [name, part] of Object.entries(parts)) {
    const marked = new RegExp(`(<!-- ${name} -->)[^]*(<!-- /${name} -->)`);
    if (!marked.test(page)) throw new Error(`performance.md has no <!-- ${name} --> section`);
    page = page.replace(marked, (_, open, close) => `${open}\n${part}\n\n${close}`);
  }
  fs.writeFileSync(file, page);
  const bars = Object.values(results).flatMap(({ rows }) =>
    (rows.usual ?? []).filter((row) => row.chart),
  );
  fs.writeFileSync(
    new URL('performance.svg', DOCS),
    chart(
      bars.map((row) => ({ name: row.chart, ours: row.value, floor: row.floorMs })),
      ratio,
    ),
  );
}
