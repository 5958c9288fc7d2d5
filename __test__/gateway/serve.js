// What the mocks share: a server on loopback, and waiting.
import { once } from 'node:events';
import http from 'node:http';
import * as wait from '../support/wait.js';

/** A real gateway can take a minute over its first turn. */
const TIMEOUT_MS = 120_000;

export const until = (check, what, timeoutMs = TIMEOUT_MS) => wait.until(check, what, timeoutMs);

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
    server,
    port,
    url: `http://127.0.0.1:${port}`,
    close: () => server.close().closeAllConnections(),
  };
}
