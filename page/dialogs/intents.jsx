// The dialogs that retry, cancel and try out intents.
import { useState } from 'preact/hooks';
import { ask } from '../gateway.js';
import { useAnswer } from '../live.js';
import { Dialog, Field } from '../parts/dialog.jsx';
import { Badge } from '../parts/layout.jsx';
import { capitalised, counted, nameOf } from '../words.js';

/** @typedef {import('../parts/dialog.jsx').DialogProps<import('../api.d.ts').Intent>} AboutIntent */

/** @param {AboutIntent} props */
export const RetryIntent = ({ subject }) => (
  <Dialog
    title="Send this again?"
    action="Send again"
    run={() => ask('retryIntent', { id: subject.id })}
  >
    <blockquote>{subject.message ?? subject.description}</blockquote>
    <p class="muted">If the first message did arrive after all, they will get it twice.</p>
  </Dialog>
);

/** @param {{ what: string, text: string, effect: string, run: () => Promise<import('../api.d.ts').Done> }} props */
const Cancel = ({ what, text, effect, run }) => (
  <Dialog
    title={`Cancel this ${what}?`}
    action="Cancel it"
    dismiss="Keep it"
    isDestructive
    run={run}
  >
    <blockquote>{text}</blockquote>
    <p class="muted">{effect}</p>
  </Dialog>
);

/** @param {AboutIntent} props */
export const CancelIntent = ({ subject }) => (
  <Cancel
    what="intent"
    text={subject.description}
    effect="It will send nothing more. To have it back, ask the agent again."
    run={() => ask('cancelIntent', { id: subject.id })}
  />
);

/** @param {import('../parts/dialog.jsx').DialogProps<import('../api.d.ts').LeftMessage>} props */
export const CancelMessage = ({ subject }) => (
  <Cancel
    what="message"
    text={subject.text}
    effect={`${nameOf(subject.to)} will not be told.`}
    run={() => ask('cancelMessage', { id: subject.id })}
  />
);

/** @param {{ intent: import('../api.d.ts').TestedIntent }} props */
const Tested = ({ intent: { description, fires, conditions, reason, message } }) => (
  <li class="row">
    <div class="grow">
      <strong>{description}</strong>
      {conditions.map(({ key, wanted, found, holds }) => (
        <p key={key} class="small">
          {holds ? '✓' : '✗'} <code>{key}</code> wants {JSON.stringify(wanted)}, and the event has{' '}
          {found.map((value) => JSON.stringify(value)).join(', ') || 'no such field'}.
        </p>
      ))}
      {reason && <p class="muted small">{capitalised(reason)}</p>}
      {message && <blockquote>{message}</blockquote>}
    </div>
    {fires ? <Badge tone="ok">Would fire</Badge> : <Badge>Would not fire</Badge>}
  </li>
);

/** @param {import('../parts/dialog.jsx').DialogProps} props */
export function TestEvent({ draft }) {
  const sources = useAnswer('sources', {}, []).value?.sources ?? [];
  const [tested, setTested] = useState(
    /** @type {import('../api.d.ts').TestedEvent | undefined} */ (undefined),
  );
  async function test() {
    setTested(undefined);
    setTested(await ask('testEvent', { type: draft.type, data: draft.data || '{}' }));
  }
  return (
    <Dialog
      title="Test an event"
      action="Test"
      dismiss="Close"
      isReady={Boolean(draft.type)}
      run={test}
    >
      <p>See which intents an event would fire. Nothing is sent or changed.</p>
      <Field name="type" label="Type of event" suggestions={sources.map(({ name }) => name)} />
      <Field name="data" label="Its data" hint='JSON, such as {"event": "parcel"}' lines={4} />
      <div role="status">
        {tested?.total === 0 && <p class="callout">No intent is waiting for this type of event.</p>}
        {tested && tested.total > 0 && (
          <ul class="card">
            {tested.rows.map((intent) => (
              <Tested key={intent.id} intent={intent} />
            ))}
          </ul>
        )}
        {tested && tested.total > tested.rows.length && (
          <p class="muted">And {counted(tested.total - tested.rows.length, 'other')}.</p>
        )}
      </div>
    </Dialog>
  );
}
