// Drives a store's outbox: asks it what is due, sends that, and reports back. A process has one
// sender for each store.
import { AsyncResource } from 'node:async_hooks';
import { shared } from '../handler.js';
import { deliver } from './transport.js';

/**
 * @typedef {import('./host.js').Host} Host
 * @typedef {import('../index.d.ts').Outbox} Outbox
 */

/**
 * How long a stopping gateway waits for sends under way, which would otherwise be left in doubt.
 */
const DRAIN_MS = 3000;

/**
 * By folder, for every plugin instance. A stopped sender stays, so that a late tool call does not
 * start another.
 * @type {Map<string, Sender>}
 */
const senders = (shared.senders ??= new Map());

class Sender {
  stopped = false;
  /** @type {import('../index.d.ts').Report[]} */
  #reports = [];
  /** @type {Set<Promise<unknown>>} */
  #busy = new Set();
  #isPassing = false;
  #needsPass = false;
  #isTidying = false;
  /** @type {NodeJS.Timeout | undefined} */
  #retryTimer;
  #ticker;
  /**
   * As it was at the last pass. Outcomes still come in after the host has retired this instance.
   * @type {{ text?: string, whole?: unknown }}
   */
  #config = {};

  /**
   * @param {Host} host
   * @param {Outbox} outbox
   */
  constructor(host, outbox) {
    this.host = host;
    this.outbox = outbox;
    // The host ties what runs inside a tool call to that request. A send must outlive it.
    this.wake = AsyncResource.bind(() => this.#wake());
    outbox.watch(() => {
      if (!this.stopped) this.wake();
    });
    this.#ticker = setInterval(() => this.#tick(), outbox.intervalMs).unref();
    this.#tick();
  }

  async stop() {
    this.stopped = true;
    clearInterval(this.#ticker);
    this.outbox.close();
    // An event may have claimed a send, or counted one that it held back, since the last pass.
    this.wake();
    const drained = (async () => {
      while (this.#busy.size > 0) await Promise.all(this.#busy);
    })();
    let timer;
    await Promise.race([
      drained,
      new Promise((resolve) => (timer = setTimeout(resolve, DRAIN_MS))),
    ]);
    clearTimeout(timer);
  }

  /** Finds a change that the watch missed, and tidies the store. */
  #tick() {
    this.wake();
    if (this.#isTidying) return;
    this.#isTidying = true;
    const tidied = this.host.attempt(() => this.outbox.tidy(this.host.config()));
    this.#track(tidied.then(() => (this.#isTidying = false)));
  }

  #wake() {
    this.#needsPass = true;
    if (!this.#isPassing) this.#track(this.#pass());
  }

  async #pass() {
    this.#isPassing = true;
    while (this.#needsPass) {
      this.#needsPass = false;
      clearTimeout(this.#retryTimer);
      const reports = [...this.#reports];
      const batch = await this.host.attempt(() => {
        if (!this.stopped)
          this.#config = { text: this.host.config(), whole: this.host.hostConfig() };
        return this.outbox.pass(this.#config.text, reports);
      });
      if (!batch) break;
      this.#reports.splice(0, reports.length);
      for (const send of batch.sends) this.#track(this.#send(send));
      if (batch.waitMs !== undefined && !this.stopped)
        this.#retryTimer = setTimeout(this.wake, batch.waitMs).unref();
    }
    this.#isPassing = false;
    // What this one has just written down may be a retry, or may wait for the disk. That is its
    // successor's to finish.
    const successor = senders.get(this.outbox.folder);
    if (this.stopped && !successor?.stopped) successor?.wake();
  }

  /** @param {import('../index.d.ts').Dispatch} send */
  async #send(send) {
    const outcome = await deliver(send, this.#config.whole);
    this.#reports.push({ token: send.token, ...outcome });
    this.wake();
  }

  /** @param {Promise<unknown>} work */
  #track(work) {
    this.#busy.add(work);
    void work.then(() => this.#busy.delete(work));
  }
}

/**
 * The service starts. On a reload the host may start the new instance before it stops the old.
 * @param {Host} host
 */
export function startSender(host) {
  return host.attempt((engine) => {
    const outbox = engine.outbox(host.config());
    const present = senders.get(outbox.folder);
    if (present && !present.stopped) void present.stop();
    senders.set(outbox.folder, new Sender(host, outbox));
    return outbox.createFolder();
  });
}

/**
 * A tool may have triggered something. `openclaw chat` and `openclaw agent --local` run tools but
 * no services, and only while no gateway runs. There the sender starts now, or nothing would send.
 * @param {Host} host
 */
export function wakeSender(host) {
  return host.attempt((engine) => {
    const outbox = engine.outbox(host.config());
    const present = senders.get(outbox.folder);
    if (!present) senders.set(outbox.folder, new Sender(host, outbox));
    else if (!present.stopped) present.wake();
  });
}

/** @param {Host} host */
export async function stopSender(host) {
  const own = [...senders.values()].filter((sender) => sender.host === host && !sender.stopped);
  await Promise.all(own.map((sender) => sender.stop()));
}
