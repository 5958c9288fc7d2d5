// What a turn was not told, and why.
import { capitalised } from '../words.js';
import { Prose } from './layout.jsx';

/** @param {{ leftOut: import('../api.d.ts').LeftOut[] }} props */
export const LeftOutList = ({ leftOut }) => (
  <ul class="plain">
    {leftOut.map(({ what, reason }, index) => (
      <li key={index}>
        {capitalised(what)}
        <p class="muted small">
          <Prose text={capitalised(reason)} />
        </p>
      </li>
    ))}
  </ul>
);
