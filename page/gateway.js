// Asks the gateway for one operation, with the ticket that came in the document.
import { state } from './state.js';

/**
 * @typedef {import('./api.d.ts').Operations} Operations
 * @type {{ ticket?: string, closed?: string, command?: string }}
 */
export const start = JSON.parse(decodeURIComponent(document.body.dataset.start ?? ''));

/** Longer than any operation waits for a lock. */
const TIMEOUT_MS = 60_000;

export class Unreachable extends Error {
  constructor() {
    super('The gateway did not answer. Try again in a moment.');
  }
}

export class TicketEnded extends Error {
  constructor() {
    super('The page had to sign in again, so nothing was changed. Please try once more.');
  }
}

/**
 * @template {keyof Operations} Name
 * @param {Name} name
 * @param {Operations[Name]['args']} args
 * @returns {Promise<Operations[Name]['answer']>}
 */
export async function ask(name, args) {
  const response = await fetch(`/plugins/intent-context/api/${name}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${start.ticket}` },
    body: JSON.stringify({ ...args, agent: state.place.agent }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => undefined);
  if (response?.status === 401) throw new TicketEnded();
  /** @type {import('./api.d.ts').Outcome<Name> | undefined} */
  const outcome = await response?.json().catch(() => undefined);
  if (!outcome) throw new Unreachable();
  if (!outcome.ok) throw new Error(outcome.error);
  return outcome.value;
}
