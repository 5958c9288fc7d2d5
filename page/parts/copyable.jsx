// A command or a secret, with a button that copies it.
import { useRef, useState } from 'preact/hooks';
import { Prose } from './layout.jsx';

/** @param {{ what: string, text: string, isProse?: boolean }} props */
export function Copyable({ what, text, isProse }) {
  const shown = useRef(/** @type {HTMLSpanElement | null} */ (null));
  const [label, setLabel] = useState('Copy');
  const copy = () => {
    if (shown.current) getSelection()?.selectAllChildren(shown.current);
    // The host does not lend `navigator.clipboard` to the frame.
    setLabel(document.execCommand('copy') ? 'Copied' : 'Selected');
  };
  return (
    <div class="copyable">
      <span ref={shown} class={isProse ? '' : 'literal'}>
        {isProse ? <Prose text={text} /> : text}
      </span>
      <button aria-label={`${label} ${what}`} onClick={copy} onBlur={() => setLabel('Copy')}>
        {label}
      </button>
    </div>
  );
}
