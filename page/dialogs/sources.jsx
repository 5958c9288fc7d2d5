// The dialogs that add, rotate and remove sources. A secret stays in its dialog, and is never kept.
import { useState } from 'preact/hooks';
import { ask } from '../gateway.js';
import { Copyable } from '../parts/copyable.jsx';
import { Choices, Dialog, Field } from '../parts/dialog.jsx';
import { listOf } from '../words.js';
import { useSuggestions } from './people.jsx';

/**
 * @typedef {import('../api.d.ts').SourceWithSecret} SourceWithSecret
 * @typedef {import('../parts/dialog.jsx').DialogProps<import('../api.d.ts').Source>} AboutSource
 */

const useSecret = () => useState(/** @type {SourceWithSecret | undefined} */ (undefined));

/** @param {{ source: SourceWithSecret }} props */
const Secret = ({ source }) => (
  <Dialog title={`The secret of ${source.name}`} dismiss="Done">
    <p>
      Have the device post its events to this address, with the secret as a bearer token. Copy the
      secret now, because it is shown only this once.
    </p>
    <div>
      <h3>Address</h3>
      <Copyable what="the address" text={source.url} />
    </div>
    <div>
      <h3>Secret</h3>
      <Copyable what="the secret" text={source.secret} />
    </div>
    {source.loopbackOnly && (
      <p class="callout warn">
        Outside a container the gateway listens only on its own machine, so another device needs a
        proxy to reach it.
      </p>
    )}
  </Dialog>
);

/** @param {import('../parts/dialog.jsx').DialogProps} props */
export function AddSource({ draft }) {
  const [added, setAdded] = useSecret();
  const { circles } = useSuggestions();
  if (added) return <Secret source={added} />;
  const { name, description } = draft;
  const audience = [...(draft.circles ?? []), ...listOf(draft.others)];
  return (
    <Dialog
      title="Add a source"
      action="Add"
      isReady={Boolean(name)}
      run={async () => setAdded(await ask('addSource', { name, description, audience }))}
    >
      <Field name="name" label="Name" hint="One word, such as doorbell." />
      <Field name="description" label="What it reports" hint="Optional. The agent reads this." />
      <Choices name="circles" label="Circles that may use it" choices={circles} />
      <Field
        name="others"
        label="Others who may use it"
        hint="Optional. Names with commas between them, or all. Owners always may."
      />
    </Dialog>
  );
}

/** @param {AboutSource} props */
export function RotateSource({ subject: { name } }) {
  const [rotated, setRotated] = useSecret();
  if (rotated) return <Secret source={rotated} />;
  return (
    <Dialog
      title={`Give ${name} a new secret?`}
      action="Make a new secret"
      isDestructive
      run={async () => setRotated(await ask('rotateSource', { name }))}
    >
      <p>
        The old secret stops working at once. Events are refused until the device has the new one.
      </p>
    </Dialog>
  );
}

/** @param {AboutSource} props */
export const RemoveSource = ({ subject: { name } }) => (
  <Dialog
    title={`Remove ${name}?`}
    action="Remove"
    isDestructive
    run={() => ask('removeSource', { name })}
  >
    <p>Its secret stops working, and its recent events are deleted. This cannot be undone.</p>
  </Dialog>
);
