// Requests to the page's two routes, as its frame makes them.

export const DOCUMENT = '/plugins/intent-context/ui/';
export const OPERATIONS = '/plugins/intent-context/api/';

/** What a document starts with: a ticket, or the reason why it is closed. */
export const startOf = (html) => JSON.parse(decodeURIComponent(/data-start="(.*?)"/.exec(html)[1]));

/** Asks the gateway at `origin` for an operation. Gives the status, the headers and the outcome. */
export async function askWith(origin, ticket, name = 'people', body = '{}') {
  const headers = ticket ? { authorization: `Bearer ${ticket}` } : {};
  const response = await fetch(origin + OPERATIONS + name, { method: 'POST', headers, body });
  return { status: response.status, headers: response.headers, ...(await response.json()) };
}
