// Keeps what is shown up to date: it asks what has changed, and each answer follows its topics.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { TicketEnded, Unreachable, ask } from './gateway.js';
import { redraw, reload, state } from './state.js';

/**
 * @typedef {import('./api.d.ts').Operations} Operations
 * @typedef {import('./api.d.ts').Revisions} Revisions
 */

const POLL_MS = 1500;
/** The Control UI renews its cookie every 150 seconds, unless the machine sleeps. */
const COOKIE_RENEWAL_MS = 160_000;

export const live = {
  revisions: /** @type {Revisions | undefined} */ (undefined),
  /** Counts the occasions to ask for everything again. */
  refreshes: 0,
  /** Why what is shown may be old. */
  trouble: '',
};

export function refresh() {
  live.refreshes += 1;
  redraw();
}

/** Until then the host's cookie may be too old to load the document with. */
let cookieRenewedBy = 0;

/** Whether some answer was lost on its way. */
let hasMissed = false;

async function poll() {
  try {
    live.revisions = await ask('revisions', {});
    live.trouble = '';
    if (hasMissed) refresh();
    hasMissed = false;
  } catch (error) {
    if (error instanceof TicketEnded) {
      // A dialog may show a secret that is given only once.
      if (!state.place.dialog) renewTicket();
    } else if (error instanceof Unreachable) {
      live.trouble = 'The gateway is not answering. This page will catch up when it does.';
    } else {
      live.trouble = /** @type {Error} */ (error).message;
    }
  }
  redraw();
}

export function renewTicket() {
  if (!live.revisions) {
    // A ticket that never worked would have the page reload without end.
    live.trouble = 'The gateway refused this page. Reload the Control UI.';
  } else if (Date.now() < cookieRenewedBy) {
    live.trouble = 'This page was asleep. Wait a few minutes, or reload the Control UI.';
  } else {
    reload();
  }
}

export async function followRevisions() {
  for (;;) {
    const began = Date.now();
    if (!document.hidden) await poll();
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const hasSlept = Date.now() - began > COOKIE_RENEWAL_MS;
    if (hasSlept) cookieRenewedBy = Date.now() + COOKIE_RENEWAL_MS;
  }
}

/**
 * The answer to an operation, asked for again when its arguments or one of `topics` change. The
 * last answer stays until the next has come.
 * @template {keyof Operations} Name
 * @param {Name} name
 * @param {Operations[Name]['args']} args
 * @param {(keyof Revisions)[]} topics
 * @returns {import('./parts/layout.jsx').Answer<Operations[Name]['answer']>}
 */
export function useAnswer(name, args, topics) {
  const question = JSON.stringify({ args, agent: state.place.agent });
  const revision = JSON.stringify([live.refreshes, topics.map((one) => live.revisions?.[one])]);
  const [answer, setAnswer] = useState(
    /** @type {{ question?: string, value?: Operations[Name]['answer'], error?: string }} */ ({}),
  );
  const lastRequest = useRef(Promise.resolve());

  useLayoutEffect(() => {
    let isWanted = true;
    const request = async () => {
      if (!isWanted) return;
      try {
        setAnswer({ question, value: await ask(name, JSON.parse(question).args) });
      } catch (error) {
        if (error instanceof Unreachable || error instanceof TicketEnded) hasMissed = true;
        else setAnswer({ question, error: /** @type {Error} */ (error).message });
      }
    };
    // One at a time, so that answers come in order and fast typing piles nothing up.
    lastRequest.current = lastRequest.current.then(request);
    return () => void (isWanted = false);
  }, [name, question, revision]);

  return { value: answer.value, error: answer.error, isBusy: answer.question !== question };
}
