// The dialogs that change people and rooms.
import { ask } from '../gateway.js';
import { useAnswer } from '../live.js';
import { Choices, Dialog, Field, setDraft } from '../parts/dialog.jsx';
import { Failure, Loaded, Prose } from '../parts/layout.jsx';
import { Picker } from '../parts/picker.jsx';
import { capitalised, listOf, nameWithId, named } from '../words.js';

/**
 * @typedef {import('../api.d.ts').Party} Party
 * @typedef {import('../parts/dialog.jsx').DialogProps<Party>} AboutParty
 */

const ID_HINT = 'Such as telegram:12345. Sending /brief to the agent shows it.';
const LINK_WARNING = 'Whoever writes from that id is then treated as the same person.';
const GRANT_WARNING = 'A tool that runs commands or reads any file can reach everybody’s notes.';

/** The circles and the agents that there are, and the tools to suggest. */
export const useSuggestions = () =>
  useAnswer('people', { kind: 'room', limit: 1 }, ['people']).value ?? {
    circles: [],
    tools: [],
    agents: [],
  };

const CircleFields = () => (
  <>
    <Choices name="circles" label="Circles" choices={useSuggestions().circles} />
    <Field
      name="newCircles"
      label="New circle"
      hint="Optional. A circle, such as family, is a group that you can share notes with."
    />
  </>
);

/** @param {Record<string, any>} draft */
const circlesIn = (draft) => [...(draft.circles ?? []), ...listOf(draft.newCircles)];

/** @param {import('../parts/dialog.jsx').DialogProps<'person' | 'room'>} props */
export const Add = ({ subject: kind, draft }) => (
  <Dialog
    title={`Add a ${kind}`}
    action="Add"
    isReady={Boolean(draft.name && draft.ids)}
    run={() =>
      ask('add', { kind, name: draft.name, ids: listOf(draft.ids), circles: circlesIn(draft) })
    }
  >
    <Field name="name" label="Name" />
    <Field name="ids" label="Id" hint={ID_HINT} />
    <CircleFields />
  </Dialog>
);

/** @param {AboutParty} props */
export const LinkId = ({ subject, draft }) => (
  <Dialog
    title={`Link an id to ${nameWithId(named(subject))}`}
    action="Link"
    isReady={Boolean(draft.id)}
    run={() => ask('link', { person: subject.ids[0], id: draft.id })}
  >
    <p>Use this when they also write from another app. {LINK_WARNING}</p>
    <Field name="id" label="Their other id" hint={ID_HINT} />
  </Dialog>
);

/** @param {AboutParty} props */
export const LinkNewcomer = ({ subject, draft }) => (
  <Dialog
    title={`Link ${subject.ids[0]} to somebody`}
    action="Link"
    isReady={Boolean(draft.person)}
    run={() => ask('link', { person: draft.person.id, id: subject.ids[0] })}
  >
    <p>Use this when it is somebody you know, on another app. {LINK_WARNING}</p>
    <Picker
      label="Who is it?"
      none="Choose a person"
      kind="person"
      value={draft.person ?? null}
      onChange={(person) => setDraft('person', person)}
    />
  </Dialog>
);

/** @param {AboutParty} props */
export function Circles({ subject, draft }) {
  const wanted = circlesIn(draft);
  const joins = wanted.filter((circle) => !subject.circles.includes(circle));
  const leaves = subject.circles.filter((circle) => !wanted.includes(circle));
  return (
    <Dialog
      title={`Circles of ${nameWithId(named(subject))}`}
      action="Save"
      isReady={joins.length + leaves.length > 0}
      run={() => ask('setCircles', { who: subject.ids[0], joins, leaves })}
    >
      <p>They get the notes and tools that are shared with each circle that they are in.</p>
      <CircleFields />
    </Dialog>
  );
}

/** @param {Party} party */
export const ownTools = ({ grants }) =>
  grants.filter(({ through }) => !through).map(({ tool }) => tool);

/** @param {AboutParty} props */
export function Tools({ subject, draft }) {
  const own = ownTools(subject);
  const inherited = subject.grants.filter(({ through }) => through);
  const takenBack = own.filter((tool) => !draft.kept.includes(tool));
  const changes = [
    ...listOf(draft.tool).map((tool) => ({ tool, allow: true })),
    ...takenBack.map((tool) => ({ tool, allow: false })),
  ];
  async function save() {
    const messages = [];
    for (const change of changes) {
      const done = await ask('grant', { who: subject.ids[0], ...change });
      messages.push(...done.messages);
    }
    return { messages };
  }
  return (
    <Dialog
      title={`Tools for ${nameWithId(named(subject))}`}
      action="Save"
      isReady={changes.length > 0}
      run={save}
    >
      <Choices name="kept" label="Granted now" choices={own} />
      {inherited.map(({ tool, through }) => (
        <p key={`${tool} ${through}`} class="muted">
          They have <code>{tool}</code> through {through}.
        </p>
      ))}
      <Field
        name="tool"
        label="Grant a tool"
        hint={GRANT_WARNING}
        suggestions={useSuggestions().tools}
      />
    </Dialog>
  );
}

/** @param {import('../parts/dialog.jsx').DialogProps<{ who: import('../api.d.ts').Named, tool: string }>} props */
export function GrantRefused({ subject: { who, tool } }) {
  const newcomers = useAnswer('people', { kind: 'newcomer', search: who.id }, []);
  return (
    <Dialog
      title={`Grant ${tool} to ${nameWithId(who)}?`}
      action="Grant"
      isReady={!newcomers.isBusy}
      run={() => ask('grant', { who: who.id, tool, allow: true })}
    >
      {newcomers.value?.rows.some(({ ids }) => ids.includes(who.id)) && (
        <p class="callout warn">They have no profile, and could have given themselves any name.</p>
      )}
      <p>
        From now on the agent may use <code>{tool}</code> for them. {GRANT_WARNING}
      </p>
      <p class="muted">You can take it back under People.</p>
    </Dialog>
  );
}

/** @param {{ title: string, groups: import('../api.d.ts').Forgotten['held'] }} props */
const Listing = ({ title, groups }) =>
  groups.length === 0 ? null : (
    <div class="listing">
      <h3>{title}</h3>
      {groups.map(({ title, lines }) => (
        <div key={title}>
          <Prose text={capitalised(title)} />
          {lines.map((line) => (
            <p key={line} class="muted small">
              {line}
            </p>
          ))}
        </div>
      ))}
    </div>
  );

/** @param {AboutParty} props */
export function Forget({ subject }) {
  const person = subject.ids[0];
  const name = nameWithId(named(subject));
  const preview = useAnswer('forget', { person, remove: false }, []);
  async function forget() {
    const { errors, movedTo } = await ask('forget', { person, remove: true });
    if (errors.length > 0) throw new Error(`Not everything was removed: ${errors.join('; ')}`);
    const moves = movedTo.map((file) => `The profile was moved to \`${file}\`.`);
    return { messages: [`${name} is forgotten.`, ...moves] };
  }
  return (
    <Dialog
      title={`Forget ${name}?`}
      action="Forget"
      isDestructive
      isReady={Boolean(preview.value)}
      run={forget}
    >
      <p>This removes what clawbrief keeps about them, and it cannot be undone.</p>
      <Loaded answer={preview}>
        {({ held, kept, errors }) => (
          <>
            <Listing title="What goes" groups={held} />
            <Listing title="What stays" groups={kept} />
            <Failure text={errors.join('; ')} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
