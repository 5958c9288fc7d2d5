// What the plugin's HTTP routes share.

/**
 * @typedef {import('node:http').IncomingMessage} Request
 * @typedef {{ status: number, headers: Record<string, string>, body: string }} Reply
 */

/** A request that never ends would hold up every reload of the plugin. */
const BODY_TIMEOUT_MS = 30_000;

/**
 * The body, or its start if it is longer than `maxBytes`. It gives nothing if the sender has gone.
 * @param {Request} request
 * @param {number} maxBytes
 */
export async function readBody(request, maxBytes) {
  const timer = setTimeout(() => request.destroy(), BODY_TIMEOUT_MS);
  const chunks = [];
  let length = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      chunks.push(chunk);
      length += chunk.length;
      if (length > maxBytes) break;
    }
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
  // A sender that cannot finish writing would never read the refusal.
  request.resume();
  return Buffer.concat(chunks);
}

/**
 * Answers every request under a path. With `auth: 'plugin'` the host checks no credential.
 * @param {import('./host.js').Host} host
 * @param {{ path: string, auth: 'gateway' | 'plugin' }} route
 * @param {(request: Request) => Promise<Reply | undefined>} replyTo nothing if the sender has gone
 */
export function serve(host, route, replyTo) {
  host.api.registerHttpRoute?.({
    ...route,
    match: 'prefix',
    /** @type {(request: Request, response: import('node:http').ServerResponse) => Promise<true>} */
    async handler(request, response) {
      const reply = await replyTo(request);
      if (reply) response.writeHead(reply.status, reply.headers).end(reply.body);
      return true;
    },
  });
}
