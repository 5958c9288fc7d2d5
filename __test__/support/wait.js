// The one way in which tests and benchmarks wait for a condition, and the one way to spend time.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

/**
 * Long enough for a loaded machine. It must stay under a minute, after which clawbrief looks at its
 * files anyway, or no test could tell that a watch is dead.
 */
const TIMEOUT_MS = 30_000;
const LONGEST_PAUSE_MS = 25;

/** The first truthy answer of `check`, or `undefined` if there is none in time. */
async function poll(check, timeoutMs) {
  const began = performance.now();
  for (;;) {
    const waited = performance.now() - began;
    const answer = await check();
    if (answer) return answer;
    if (waited > timeoutMs) return undefined;
    // A hundredth of the wait keeps a benchmark's figure true, and a long wait cheap.
    await sleep(Math.min(Math.max(waited / 100, 1), LONGEST_PAUSE_MS));
  }
}

const wordsOf = (what) => (typeof what === 'function' ? what() : what);

/**
 * Waits until `check` gives something truthy, and returns that. `what` names the condition in the
 * error. It can be a function, for words that are known only then.
 */
export async function until(check, what = String(check), timeoutMs = TIMEOUT_MS) {
  const answer = await poll(check, timeoutMs);
  if (!answer) throw new Error(`timed out waiting for ${wordsOf(what)}`);
  return answer;
}

/** Waits until `ask` gives `expected`, and asserts that it gives that again. */
export async function untilEqual(ask, expected, what) {
  await poll(async () => isDeepStrictEqual(await ask(), expected), TIMEOUT_MS);
  const actual = await ask();
  assert.deepEqual(actual, expected, what && `got ${JSON.stringify(actual)}: ${wordsOf(what)}`);
}

/**
 * Only for where elapsed time is itself the subject: a pace, an idle spell, or the moment of a
 * kill. To wait for work to end, use `until`.
 */
export const letTimePass = (ms) => sleep(ms);

/**
 * A file that has just changed is read again on every look, because a second write could leave its
 * time the same. After this it is old enough to be cached.
 */
export const letFilesAge = () => letTimePass(50);
