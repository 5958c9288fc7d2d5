// Counts, times and names, as the page says them.

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString('en')} ${count === 1 ? one : many}`;

/** @param {import('./api.d.ts').Named} named */
export const nameOf = ({ name, id }) => name ?? id;

/**
 * Two people can have one name, and a stranger chooses their own.
 * @param {import('./api.d.ts').Named} named
 */
export const nameWithId = ({ name, id }) => (name && name !== id ? `${name} (${id})` : id);

/** @type {(party: import('./api.d.ts').Party) => import('./api.d.ts').Named} */
export const named = ({ name, ids }) => ({ name, id: ids[0] });

/**
 * A setting, a path or an id at the start keeps its spelling.
 * @param {string} text
 */
export const capitalised = (text) =>
  text.replace(/^[a-z](?=[a-z']*[,:;]?(?: |$))/, (first) => first.toUpperCase());

/**
 * The entries of a list that was typed with commas.
 * @param {string} [text]
 */
export const listOf = (text = '') =>
  text
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean);

const isDateAlone = (/** @type {string} */ time) => !time.includes('T');

/** A date alone is the reader's day, where `Date` would take it as UTC's. */
export const dateOf = (/** @type {string} */ time) =>
  new Date(isDateAlone(time) ? `${time}T00:00` : time);

const DAY_MS = 86_400_000;
const relative = new Intl.RelativeTimeFormat('en', { numeric: 'auto' });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const calendar = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short' });
const longCalendar = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium' });

/** @param {string} time */
export const timeOfDay = (time) => clock.format(dateOf(time));

/**
 * Such as "yesterday" or "3 May".
 * @param {string} time
 */
export function day(time) {
  const date = dateOf(time);
  const midnight = (/** @type {Date} */ moment) => new Date(moment).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(date) - midnight(new Date())) / DAY_MS);
  if (Math.abs(days) <= 1) return relative.format(days, 'day');
  return (Math.abs(days) < 180 ? calendar : longCalendar).format(date);
}

/**
 * Such as "5 minutes ago" or "yesterday at 18:30".
 * @param {string} time
 */
export function when(time) {
  if (isDateAlone(time)) return day(time);
  const minutes = Math.trunc((dateOf(time).getTime() - Date.now()) / 60_000);
  if (minutes === 0) return 'just now';
  if (Math.abs(minutes) < 60) return relative.format(minutes, 'minute');
  return `${day(time)} at ${timeOfDay(time)}`;
}
