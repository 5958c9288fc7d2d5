// The page's document and its tickets. `gateway/page.test.js` uses the page itself in a browser.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { BUILT, pageDocument } from '../scripts/build-page.js';
import { json } from './support/command.js';
import { FALSE_CLOCK, confined, test } from './support/confined.js';
import { DOCUMENT, OPERATIONS, askWith, startOf } from './support/page.js';
import { post, serveRoutes } from './support/sources.js';
import { merge, snapshot, world } from './support/world.js';

const TOKEN = { mode: 'token', token: 'gateway-token' };
const roles = (scope) => ({ definitions: { somebody: { scopes: [scope] } } });

/** A host whose routes are served. Its `configure` changes the config as a hot reload does. */
async function served(t, gateway = { auth: TOKEN }) {
  let config;
  const host = await world(t, {
    config: { gateway },
    files: { 'memory/contacts/ann.md': '---\nid: telegram:1001\nname: CANARY-ANN\n---\n' },
    api: { runtime: { config: { current: () => config } } },
  });
  const { origin, close } = await serveRoutes(host);
  t.after(close);
  return Object.assign(host, {
    origin,
    configure: (change) => (config = merge(host.config, change)),
    ask: (...request) => askWith(origin, ...request),
    async open(headers) {
      const response = await fetch(origin + DOCUMENT, { headers });
      const html = await response.text();
      return { status: response.status, headers: response.headers, html, ...startOf(html) };
    },
  });
}

test('the document is what page/ builds, is under 150 KB and has its licence notice', async () => {
  const html = fs.readFileSync(BUILT, 'utf8');
  assert.ok(html === (await pageDocument()), 'run `npm run build:page`');
  assert.ok(Buffer.byteLength(html) < 150_000);
  assert.match(html, /Preact[^]*Copyright[^]*Permission is hereby granted/);
});

test('it holds a ticket and no data, and may load nothing', async (t) => {
  const host = await served(t);
  const { status, headers, html, ticket } = await host.open();
  assert.equal(status, 200);
  assert.doesNotMatch(html, /CANARY/);
  assert.equal(headers.get('cache-control'), 'no-store');
  assert.equal(headers.get('access-control-allow-origin'), null);
  assert.equal(
    headers.get('content-security-policy').replace(/'sha256-\S{44}'/g, 'HASH'),
    "default-src 'none'; script-src HASH; style-src HASH; connect-src 'self'; base-uri 'none'; " +
      "form-action 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'; " +
      'sandbox allow-scripts',
  );
  const answer = await host.ask(ticket);
  assert.equal(answer.value.rows[0].name, 'CANARY-ANN');
  assert.equal(answer.headers.get('access-control-allow-credentials'), null);
  assert.notEqual((await host.open()).ticket, ticket);
  assert.ok(!JSON.stringify([snapshot(host.state), host.log]).includes(ticket));
});

test("only a ticket opens an operation, and it opens no source's route", async (t) => {
  const host = await served(t);
  const { ticket } = await host.open();
  const door = json('sources', 'add', 'door');
  const before = snapshot(host.state);
  const forget = JSON.stringify({ person: 'telegram:1001', remove: true });
  for (const wrong of [undefined, ticket.slice(0, -1), door.secret, TOKEN.token]) {
    const { status, value } = await host.ask(wrong, 'forget', forget);
    assert.deepEqual([status, value], [401, undefined]);
  }
  const url = host.origin + new URL(door.url).pathname;
  assert.equal((await post({ url, secret: ticket })).status, 401);
  assert.deepEqual(snapshot(host.state), before);
});

test('a bad request is refused with its cause', async (t) => {
  const host = await served(t);
  const { ticket } = await host.open();
  const headers = { authorization: `Bearer ${ticket}` };
  assert.equal((await fetch(`${host.origin}${OPERATIONS}people`, { headers })).status, 405);
  assert.equal((await host.ask(ticket, 'people', '{}'.padEnd(512 << 10))).ok, true);
  assert.equal((await host.ask(ticket, 'people', '{}'.padEnd((512 << 10) + 1))).status, 413);
  assert.match((await host.ask(ticket, 'nonsense')).error, /no such operation/);
  assert.equal((await host.ask(ticket, 'people', '{')).isBadInput, true);
});

test('it opens under a token or a password, and with roles that are all administrators', async (t) => {
  const host = await served(t, {});
  for (const gateway of [
    {},
    { auth: TOKEN },
    { auth: { mode: 'password', password: 'words' } },
    { auth: { identityScopes: { ann: ['operator.admin'] } }, roles: roles('operator.admin') },
  ]) {
    host.configure({ gateway });
    assert.equal((await host.ask((await host.open()).ticket)).ok, true, JSON.stringify(gateway));
  }
});

test('where no administrator is proved it is closed, even to an earlier ticket', async (t) => {
  const host = await served(t);
  for (const [reason, gateway] of [
    [/trusted proxy/, { auth: { mode: 'trusted-proxy' } }],
    [/no token or password/, { auth: { mode: 'none' } }],
    [/limited rights/, { roles: roles('operator.write') }],
    [/limited rights/, { auth: { identityScopes: { bob: ['operator.read'] } } }],
  ]) {
    host.configure({});
    const earlier = await host.open();
    host.configure({ gateway });
    const { status, ticket, closed, command } = await host.open();
    assert.deepEqual([status, ticket], [403, undefined]);
    assert.match(closed, reason);
    assert.match(command, /brief/);
    assert.equal((await host.ask(earlier.ticket)).status, 401);
  }
});

test("a bearer's token, which may be a read-only device's, earns no ticket", async (t) => {
  const host = await served(t);
  const { status, ticket } = await host.open({ authorization: 'Bearer device-token' });
  assert.deepEqual([status, ticket], [403, undefined]);
});

test('a ticket outlasts a settings edit, and ends with the token', async (t) => {
  const host = await served(t);
  const { ticket } = await host.open();
  host.configure({ session: { dmScope: 'per-channel-peer' } });
  assert.equal((await host.ask(ticket)).status, 200);
  host.configure({ gateway: { auth: { token: 'another' } } });
  assert.equal((await host.ask(ticket)).status, 401);
});

confined('a ticket expires', FALSE_CLOCK, async (t) => {
  const host = await served(t);
  const { ticket } = await host.open();
  process.env.FAKETIME = '+4m';
  assert.equal((await host.ask(ticket)).status, 200);
  process.env.FAKETIME = '+10m';
  assert.equal((await host.ask(ticket)).status, 401);
});
