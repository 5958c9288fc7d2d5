// The Brief tab of the Control UI: its document, and the route on which that asks for operations.
// The engine decides who gets a ticket, and whether one is good.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { readBody, serve } from './http.js';
import { operate } from './operations.js';

/**
 * @typedef {import('./host.js').Host} Host
 * @typedef {import('node:http').IncomingMessage} Request
 * @typedef {import('./http.js').Reply} Reply
 */

const DOCUMENT = '/plugins/intent-context/ui';
const OPERATIONS = '/plugins/intent-context/api';
const MAX_BODY_BYTES = 512 << 10;

const BROKEN = "clawbrief is not working. The gateway's log says why.";

/**
 * The frame is sandboxed, so its origin is `null`. Any site's frame can have that origin, which is
 * why the operations take a ticket and never a cookie.
 */
const OPERATION_HEADERS = {
  'Access-Control-Allow-Origin': 'null',
  'Access-Control-Allow-Headers': 'Authorization',
  'Access-Control-Max-Age': '600',
  'Cache-Control': 'no-store',
  'Content-Type': 'application/json',
};

/**
 * Lets the document run its own script and style, and reach the gateway alone.
 * @param {string} html
 */
function policyFor(html) {
  const hashOf = (/** @type {string} */ tag) => {
    const text = html.slice(html.indexOf(`<${tag}>`) + tag.length + 2, html.indexOf(`</${tag}>`));
    return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  };
  return [
    "default-src 'none'",
    `script-src ${hashOf('script')}`,
    `style-src ${hashOf('style')}`,
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'self'",
    "require-trusted-types-for 'script'",
    'sandbox allow-scripts',
  ].join('; ');
}

/** @type {{ html: string, policy: string } | undefined} */
let built;

async function readBuilt() {
  const html = await readFile(new URL('page.html', import.meta.url), 'utf8');
  return { html, policy: policyFor(html) };
}

/**
 * @param {Host} host
 * @param {Request} request
 * @returns {import('../index.d.ts').PageVisit}
 */
function visitOf(host, request) {
  const config = host.config();
  if (!config) throw new Error('the host gave the page no config');
  const auth = JSON.stringify(host.hostConfig().gateway?.auth ?? {});
  return { config, auth, authorization: request.headers.authorization };
}

/** @type {(host: Host, request: Request) => Promise<Reply>} */
async function documentFor(host, request) {
  built ??= await readBuilt();
  const opened = await host.attempt((engine) => engine.openPage(visitOf(host, request)));
  const start = encodeURIComponent(JSON.stringify(opened ?? { closed: BROKEN }));
  return {
    status: !opened ? 503 : opened.ticket ? 200 : 403,
    headers: {
      'Cache-Control': 'no-store',
      'Content-Security-Policy': built.policy,
      'Content-Type': 'text/html; charset=utf-8',
    },
    body: built.html.replace('data-start=""', `data-start="${start}"`),
  };
}

/** @type {(status: number, error: string) => Reply} */
const refusal = (status, error) => ({
  status,
  headers: OPERATION_HEADERS,
  body: JSON.stringify({ ok: false, error }),
});

/** @type {(host: Host, request: Request) => Promise<Reply | undefined>} */
async function outcomeOf(host, request) {
  if (request.method === 'OPTIONS') return { status: 204, headers: OPERATION_HEADERS, body: '' };
  const hasTicket = await host.attempt((engine) => engine.hasTicket(visitOf(host, request)));
  if (hasTicket === undefined) return refusal(503, BROKEN);
  if (!hasTicket) return refusal(401, 'The ticket is missing, wrong or too old.');
  if (request.method !== 'POST') return refusal(405, 'An operation takes a POST.');
  const body = await readBody(request, MAX_BODY_BYTES);
  if (!body) return undefined;
  if (body.length > MAX_BODY_BYTES) return refusal(413, 'That is too long. The limit is 512 KiB.');
  const name = request.url?.slice(`${OPERATIONS}/`.length) ?? '';
  const outcome = await operate(host, name, body.toString());
  return { status: 200, headers: OPERATION_HEADERS, body: outcome };
}

/** @param {Host} host */
export function registerPage(host) {
  host.api.session?.controls?.registerControlUiDescriptor?.({
    surface: 'tab',
    id: 'brief',
    slug: 'brief',
    label: 'Brief',
    description: 'Who is known, what the agent is told about them, and what is waiting',
    icon: 'users',
    group: 'control',
    path: `${DOCUMENT}/`,
    // Nobody else is given the cookie that opens the document.
    requiredScopes: ['operator.admin'],
  });
  serve(host, { path: DOCUMENT, auth: 'gateway' }, (request) => documentFor(host, request));
  serve(host, { path: OPERATIONS, auth: 'plugin' }, (request) => outcomeOf(host, request));
}
