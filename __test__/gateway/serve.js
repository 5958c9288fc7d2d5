// What the mocks share: a server on loopback, and waiting.
import { once } from 'node:events';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `check` returns something truthy, and returns that. */
export async function until(check, what = 'condition', timeoutMs = 120_000) {
  for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(25)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`timed out waiting for ${what}`);
}

/** `handle` is given the body parsed, if it is JSON, and as it came. */
export async function serve(handle) {
  const server = http.createServer(async (req, res) => {
    const raw = Buffer.concat(await req.toArray().catch(() => [])).toString();
    const body = req.headers['content-type']?.includes('json') && raw ? JSON.parse(raw) : {};
    await handle(req, res, body, raw);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    close: () => server.close().closeAllConnections(),
  };
}
