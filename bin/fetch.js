// Fetches a file from some byte on, for `clawbrief model install`.  Usage: fetch.js <url> <offset>
// It prints a line of JSON about the reply, and then the body. It is a process of its own because
// Node reads its settings for proxies and certificates only as it starts.
import { pipeline } from 'node:stream/promises';

const [url, offset] = process.argv.slice(2);
try {
  const { status, headers, body } = await fetch(url, { headers: { range: `bytes=${offset}-` } });
  const length = headers.has('content-length') ? Number(headers.get('content-length')) : null;
  process.stdout.write(`${JSON.stringify({ status, length })}\n`);
  await pipeline(body ?? [], process.stdout, { end: false });
} catch (/** @type {any} */ error) {
  process.stderr.write(error.cause?.message || error.cause?.code || error.message);
  process.exitCode = 1;
}
