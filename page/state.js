// Where the user is and what they have typed. It outlasts the reload that fetches a new ticket.
import { useLayoutEffect, useReducer } from 'preact/hooks';

/**
 * @typedef {import('./api.d.ts').Named} Named
 * @typedef {'people' | 'viewAs' | 'history' | 'intents' | 'health'} ViewName
 * @typedef {{ name: string, subject?: any, draft: Record<string, any>, error?: string }} OpenDialog
 */

const FIRST = {
  place: {
    view: /** @type {ViewName} */ ('people'),
    agent: /** @type {string | undefined} */ (undefined),
    dialog: /** @type {OpenDialog | null} */ (null),
    /** What the last action did. */
    notice: /** @type {string[]} */ ([]),
  },
  people: { search: '', newcomer: 0, person: 0, room: 0 },
  viewAs: {
    person: /** @type {Named | null} */ (null),
    room: /** @type {Named | null} */ (null),
    typed: '',
    tried: '',
  },
  history: { who: /** @type {Named | null} */ (null), refusalsOnly: false, offset: 0 },
  intents: {
    group: /** @type {import('./api.d.ts').IntentGroup} */ ('waiting'),
    search: '',
    offset: 0,
    messagesOffset: 0,
  },
};

/** @typedef {typeof FIRST} State */

/** Whoever opens a window can name it, so only a name that outlasted a reload is our own. */
function keptState() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType('navigation')
  );
  const kept = window.name;
  window.name = '';
  return kept && load?.type === 'reload' ? JSON.parse(kept) : undefined;
}

/** @type {State} */
export const state = keptState() ?? FIRST;

let drawApp = () => {};

export const redraw = () => drawApp();

/** For the root of the page, which draws all of it again after any change. */
export function useRedraw() {
  const [, draw] = useReducer((/** @type {number} */ count) => count + 1, 0);
  useLayoutEffect(() => {
    drawApp = () => draw(undefined);
  }, [draw]);
}

/**
 * @template {keyof State} Part
 * @param {Part} part
 * @param {Partial<State[Part]>} change
 */
export function update(part, change) {
  state[part] = { ...state[part], ...change };
  redraw();
}

/** @param {ViewName} view */
export function show(view) {
  update('place', { view, notice: [] });
  scrollTo(0, 0);
}

/**
 * @param {string} name one of those in `dialogs/index.js`
 * @param {unknown} [subject] whom or what it is about
 * @param {Record<string, unknown>} [draft] what its fields start with
 */
export const openDialog = (name, subject, draft = {}) =>
  update('place', { dialog: { name, subject, draft }, notice: [] });

/** @param {string[]} [notice] */
export const closeDialog = (notice = []) => update('place', { dialog: null, notice });

/** @param {Partial<OpenDialog>} change */
export function updateDialog(change) {
  const { dialog } = state.place;
  if (dialog) update('place', { dialog: { ...dialog, ...change } });
}

/** The sandbox has no storage and loses `history.state`, but the frame keeps its name. */
export function reload() {
  window.name = JSON.stringify(state);
  location.reload();
}
