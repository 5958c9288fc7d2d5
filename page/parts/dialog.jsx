// A dialog that runs one action, and its fields. What is typed stays until the action has worked.
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { TicketEnded } from '../gateway.js';
import { refresh, renewTicket } from '../live.js';
import { closeDialog, state, updateDialog } from '../state.js';
import { Failure } from './layout.jsx';

/** @typedef {import('./layout.jsx').Children} Children */
/**
 * @template [Subject=undefined]
 * @typedef {{ subject: Subject, draft: Record<string, any> }} DialogProps
 */

/**
 * The sandbox stops a form from being submitted, so Enter in a field is handled here.
 * @param {() => unknown} submit
 */
export const onEnter = (submit) => (/** @type {KeyboardEvent} */ event) => {
  const isInField = event.target instanceof HTMLInputElement && event.target.type !== 'search';
  if (event.key !== 'Enter' || event.isComposing || !isInField) return;
  event.preventDefault();
  submit();
};

/**
 * The second half of a double click lands on whatever the first has put there: a button that
 * confirms, or the one that closes a secret.
 * @param {() => unknown} act
 */
const onFirstClick = (act) => (/** @type {MouseEvent} */ event) => event.detail > 1 || act();

/**
 * @param {object} props
 * @param {string} props.title
 * @param {string} [props.action] the main button
 * @param {() => Promise<import('../api.d.ts').Done | void>} [props.run] `Done` closes the dialog
 * @param {boolean} [props.isReady] whether enough has been filled in or shown
 * @param {boolean} [props.isDestructive]
 * @param {string} [props.dismiss] the other button
 * @param {Children} props.children
 */
export function Dialog(props) {
  const { title, action, run, isReady = true, isDestructive, dismiss = 'Cancel' } = props;
  const titleId = useId();
  const element = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [isRunning, setRunning] = useState(false);

  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing gives the focus back to the button that opened it.
    return () => dialog?.close();
  }, []);

  async function submit() {
    if (!run || !isReady || isRunning) return;
    setRunning(true);
    updateDialog({ error: undefined });
    try {
      const done = await run();
      if (done) closeDialog(done.messages);
    } catch (error) {
      updateDialog({ error: /** @type {Error} */ (error).message });
      if (error instanceof TicketEnded) renewTicket();
    }
    setRunning(false);
    refresh();
  }

  // While the action runs, its outcome must still have somewhere to show.
  const leave = () => isRunning || closeDialog();
  const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== 'Escape') return onEnter(submit)(event);
    event.preventDefault();
    leave();
  };

  return (
    <dialog
      ref={element}
      aria-labelledby={titleId}
      onKeyDown={onKeyDown}
      onCancel={() => closeDialog()}
    >
      <h2 id={titleId}>{title}</h2>
      {props.children}
      <Failure text={state.place.dialog?.error} />
      <div class="actions">
        <button onClick={onFirstClick(leave)}>{dismiss}</button>
        {action && (
          <button
            class={isDestructive ? 'destructive' : 'primary'}
            aria-disabled={!isReady || isRunning}
            onClick={onFirstClick(submit)}
          >
            {action}
          </button>
        )}
      </div>
    </dialog>
  );
}

/** @type {(name: string, value: unknown) => void} */
export const setDraft = (name, value) =>
  updateDialog({ draft: { ...state.place.dialog?.draft, [name]: value } });

/**
 * A field of the open dialog's draft.
 * @param {{ name: string, label: string, hint?: string, suggestions?: string[], lines?: number }} props
 */
export function Field({ name, label, hint, suggestions, lines }) {
  const id = useId();
  const shared = {
    id,
    value: state.place.dialog?.draft[name] ?? '',
    spellcheck: false,
    autocomplete: 'off',
    autocapitalize: /** @type {const} */ ('off'),
    'aria-describedby': hint && `${id}-hint`,
    onInput: (/** @type {{ currentTarget: { value: string } }} */ { currentTarget }) =>
      setDraft(name, currentTarget.value),
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {lines ? <textarea rows={lines} {...shared} /> : <input list={`${id}-list`} {...shared} />}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
      {hint && (
        <p id={`${id}-hint`} class="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

/**
 * Tick boxes for a list in the open dialog's draft.
 * @param {{ name: string, label: string, choices: string[] }} props
 */
export function Choices({ name, label, choices }) {
  /** @type {string[]} */
  const chosen = state.place.dialog?.draft[name] ?? [];
  const toggled = (/** @type {string} */ choice) =>
    chosen.includes(choice) ? chosen.filter((one) => one !== choice) : [...chosen, choice];
  if (choices.length === 0) return null;
  return (
    <fieldset>
      <legend>{label}</legend>
      {choices.map((choice) => (
        <label key={choice} class="check">
          <input
            type="checkbox"
            checked={chosen.includes(choice)}
            onChange={() => setDraft(name, toggled(choice))}
          />
          {choice}
        </label>
      ))}
    </fieldset>
  );
}
