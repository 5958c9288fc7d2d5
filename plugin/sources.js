// The route to which sources post their events. The engine judges each request; this reads its
// body, and hands a source's events over in the order in which they came.
import { textOf } from '../handler.js';
import { readBody, serve } from './http.js';
import { wakeSender } from './sender.js';

/**
 * @typedef {import('./host.js').Host} Host
 * @typedef {import('node:http').IncomingMessage} Request
 * @typedef {import('../index.d.ts').EventPost} Post
 * @typedef {Omit<import('../index.d.ts').SourceAnswer, 'hasFired'>} Answer
 * @typedef {{ post: Post, resolve: (answer: Answer) => void }} Waiting
 */

const ROUTE = '/plugins/intent-context/events';
const MAX_BATCH = 100;
const MAX_WAITING_EVENTS = 5000;
const MAX_WAITING_BYTES = 16 << 20;

/** @type {(status: number, error: string) => Answer} */
const retryLater = (status, error) => ({
  status,
  headers: { 'Retry-After': '10' },
  json: JSON.stringify({ ok: false, error }),
});
const BROKEN = retryLater(503, "clawbrief is not working; the gateway's log says why");
const BACKLOG = retryLater(429, 'this source posts faster than its events can be stored');

/** One source's events. Those that come during a write share the next one. */
class Queue {
  /** @type {Waiting[]} */
  #waiting = [];
  #bytes = 0;
  #isDraining = false;

  /**
   * @param {Host} host
   * @param {string} source
   */
  constructor(host, source) {
    this.host = host;
    this.source = source;
  }

  /**
   * @param {Post} post
   * @returns {Answer | Promise<Answer>}
   */
  add(post) {
    if (this.#waiting.length >= MAX_WAITING_EVENTS || this.#bytes >= MAX_WAITING_BYTES)
      return BACKLOG;
    return new Promise((resolve) => {
      this.#waiting.push({ post, resolve });
      this.#bytes += post.body.length;
      if (!this.#isDraining) void this.#drain();
    });
  }

  async #drain() {
    const { host, source } = this;
    this.#isDraining = true;
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0, MAX_BATCH);
      const posts = batch.map(({ post }) => post);
      const answers = await host.attempt((engine) =>
        engine.receiveEvents(host.config(), source, posts),
      );
      if (answers?.some(({ hasFired }) => hasFired)) await wakeSender(host);
      for (const [index, { post, resolve }] of batch.entries()) {
        this.#bytes -= post.body.length;
        resolve(answers?.[index] ?? BROKEN);
      }
    }
    this.#isDraining = false;
  }
}

/**
 * The text fields of a multipart body. The engine refuses one that cannot be read.
 * @param {Buffer} body
 * @param {string} [type]
 */
async function multipartFields(body, type) {
  if (!type?.toLowerCase().startsWith('multipart/form-data')) return undefined;
  const parser = new Response(new Uint8Array(body), { headers: { 'content-type': type } });
  const form = await parser.formData().catch(() => undefined);
  const texts = form && [...form].filter(([, value]) => typeof value === 'string');
  return /** @type {[string, string][] | undefined} */ (texts);
}

/**
 * @param {Host} host
 * @param {Map<string, Queue>} queues
 * @param {Request} request
 * @returns {Promise<Answer | undefined>}
 */
async function answerTo(host, queues, request) {
  const head = {
    method: request.method ?? '',
    url: request.url ?? '',
    authorization: request.headers.authorization,
    contentType: request.headers['content-type'],
    idempotencyKey: textOf(request.headers['idempotency-key']),
  };
  const admission = await host.attempt((engine) => engine.admitEvent(host.config(), head));
  if (!admission) return BROKEN;
  if ('status' in admission) return admission;
  const { source, maxBytes } = admission;
  const body = await readBody(request, maxBytes);
  if (!body) return undefined;
  const form = await multipartFields(body, head.contentType);
  const queue = queues.get(source) ?? new Queue(host, source);
  queues.set(source, queue);
  return queue.add({ head, body, form });
}

/** @param {Host} host */
export function registerSources(host) {
  const queues = new Map();
  serve(host, { path: ROUTE, auth: 'plugin' }, async (request) => {
    const answer = await answerTo(host, queues, request);
    if (!answer) return undefined;
    const headers = { ...answer.headers, 'Content-Type': 'application/json' };
    return { status: answer.status, headers, body: `${answer.json}\n` };
  });
}
