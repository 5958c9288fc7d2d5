// Posting to a source, and the recipes that the manual prints for that.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { root } from './world.js';

/** Serves the plugin's routes in the stand-in `host` on loopback, as the gateway does. */
export async function serveRoutes(host) {
  const server = http.createServer((request, response) => {
    const route = host.httpRoutes.find(({ path }) => request.url.startsWith(path));
    return route ? route.handler(request, response) : response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

const agent = new http.Agent({ keepAlive: true, maxSockets: 256 });

/**
 * Posts `data` to a source's `url` with its `secret`. Text and bytes go as they are, and anything
 * else as JSON. Gives the status, the headers and the fields of the answer.
 */
export async function post({ url, secret }, data = {}, { headers, method = 'POST' } = {}) {
  const isRaw = typeof data === 'string' || Buffer.isBuffer(data);
  const request = http.request(url, {
    agent,
    method,
    headers: {
      'content-type': 'application/json',
      ...(secret && { authorization: `Bearer ${secret}` }),
      ...headers,
    },
  });
  const [response] = await once(request.end(isRaw ? data : JSON.stringify(data)), 'response');
  const answer = JSON.parse(Buffer.concat(await response.toArray()).toString());
  return { status: response.statusCode, headers: response.headers, ...answer };
}

/** The block of code in docs/sources.md that posts to `source`, with its port and its secret. */
export function recipeFor({ name, url, secret }) {
  const page = fs.readFileSync(path.join(root, 'docs/sources.md'), 'utf8');
  const printed = `http://127.0.0.1:18789/plugins/intent-context/events/${name}`;
  const blocks = [...page.matchAll(/^```\w+\r?\n([^]*?)^```/gm)].map(([, code]) => code);
  const recipe = blocks.find((code) => code.includes(printed));
  assert.ok(recipe, `the manual has no recipe for ${name}`);
  return recipe.replace(printed, url).replace('SECRET', secret);
}
