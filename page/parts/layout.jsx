// The pieces that every view is laid out with.
import { useLayoutEffect } from 'preact/hooks';

/** @typedef {import('preact').ComponentChildren} Children */
/**
 * @template Value
 * @typedef {{ value?: Value, error?: string, isBusy: boolean }} Answer
 */

/** @param {{ title: string, lead: string, children?: Children }} props */
export const Heading = ({ title, lead, children }) => (
  <div class="heading">
    <div>
      <h1>{title}</h1>
      <p class="muted">{lead}</p>
    </div>
    {children && <div class="actions">{children}</div>}
  </div>
);

/** @param {{ title: string, note?: string, action?: Children, children: Children }} props */
export const Section = ({ title, note, action, children }) => (
  <section aria-label={title}>
    <div class="heading">
      <div>
        <h2>{title}</h2>
        {note && <p class="muted">{note}</p>}
      </div>
      {action}
    </div>
    {children}
  </section>
);

/** @param {{ title: string, children?: Children }} props */
export const Empty = ({ title, children }) => (
  <div class="card empty">
    <strong>{title}</strong>
    {children && <p class="muted">{children}</p>}
  </div>
);

/** @param {{ tone?: 'ok' | 'warn' | 'danger' | 'info', children: Children }} props */
export const Badge = ({ tone, children }) => <span class={`badge ${tone ?? ''}`}>{children}</span>;

/**
 * A message from the engine, which puts commands and settings in backticks.
 * @param {{ text: string }} props
 */
export const Prose = ({ text }) => (
  <>
    {text
      .split(/`([^`]+)`/)
      .map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}
  </>
);

/** @param {{ text?: string | null }} props */
export const Failure = ({ text }) =>
  text ? (
    <p class="callout danger" role="alert">
      <Prose text={text} />
    </p>
  ) : null;

/**
 * Draws an answer once it has come, or says why it has not.
 * @template Value
 * @param {{ answer: Answer<Value>, children: (value: Value) => Children }} props
 */
export const Loaded = ({ answer: { value, error, isBusy }, children }) => (
  <div class="stack" aria-busy={isBusy}>
    <Failure text={error} />
    {value ? children(value) : !error && <p class="muted loading">Loading…</p>}
  </div>
);

/** @param {{ label: string, value: string, onInput: (value: string) => void }} props */
export const Search = ({ label, value, onInput }) => (
  <input
    type="search"
    aria-label={label}
    placeholder={label}
    value={value}
    onInput={({ currentTarget }) => onInput(currentTarget.value)}
  />
);

export const PAGE_ROWS = 25;

/** @param {{ total: number, offset: number, limit?: number, onMove: (offset: number) => void }} props */
export function Pager({ total, offset, limit = PAGE_ROWS, onMove }) {
  const lastOffset = Math.max(0, Math.ceil(total / limit) - 1) * limit;
  // The last row of a page can go while it is shown.
  useLayoutEffect(() => {
    if (offset > lastOffset) onMove(lastOffset);
  });
  if (total <= limit) return null;
  const [from, to, all] = [offset + 1, Math.min(total, offset + limit), total].map((number) =>
    number.toLocaleString('en'),
  );
  return (
    <div class="pager">
      <span class="muted">{`${from}–${to} of ${all}`}</span>
      <button disabled={offset === 0} onClick={() => onMove(offset - limit)}>
        Previous
      </button>
      <button disabled={offset >= lastOffset} onClick={() => onMove(offset + limit)}>
        Next
      </button>
    </div>
  );
}
