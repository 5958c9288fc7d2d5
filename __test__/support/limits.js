// What the tests of limits share: sizes, oversized inputs, and a cap on processor time.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';

export const KIB = 2 ** 10;
export const MIB = 2 ** 20;
export const GIB = 2 ** 30;
/**
 * Processor time, which a busy machine does not stretch. Work that is quadratic in these inputs
 * takes minutes.
 */
const MAX_SECONDS = 10;

export const nested = (depth, open = '[', close = ']') => open.repeat(depth) + close.repeat(depth);

export async function quickly(what, work) {
  const began = process.cpuUsage();
  await work();
  const seconds = process.cpuUsage(began).user / 1e6;
  assert.ok(seconds < MAX_SECONDS, `${what} took ${seconds} s`);
}

/** A sparse file, which takes no room. */
export function inflate(file, size) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, '');
  fs.truncateSync(file, size);
}
