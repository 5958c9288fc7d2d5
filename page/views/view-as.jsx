// View as: the briefing of a turn that is only tried, with what is kept from it.
import { useSuggestions } from '../dialogs/people.jsx';
import { refresh, useAnswer } from '../live.js';
import { onEnter } from '../parts/dialog.jsx';
import { Badge, Empty, Heading, Loaded, Prose, Section } from '../parts/layout.jsx';
import { LeftOutList } from '../parts/left-out.jsx';
import { Picker } from '../parts/picker.jsx';
import { state, update } from '../state.js';
import { capitalised, counted } from '../words.js';

/** @typedef {{ turn: import('../api.d.ts').ViewAs }} AboutTurn */

const READERS = {
  operator: 'Only owners read this reply, so the agent may be told everything.',
  person: 'Only this person reads the reply. The agent is told what is theirs or shared with them.',
  room: 'Everybody in the room reads the reply. The agent is told only what the room may know.',
  unknown: 'It is not known who reads the reply, so the agent is told nothing personal.',
};

/** @param {AboutTurn} props */
function Briefing({ turn }) {
  const texts = [
    ...turn.bootstrapFiles.map(({ name, content }) => ({ title: `As ${name}`, text: content })),
    { title: 'With its instructions', text: turn.appendSystemContext },
    { title: 'Just before the message', text: turn.prependContext },
  ].filter(({ text }) => text);
  return (
    <Section title="What the agent is told" note="Word for word, as the model gets it.">
      {texts.length === 0 && (
        <Empty title="Nothing">
          Give them a profile under People, or try a question that a shared note answers.
        </Empty>
      )}
      {texts.map(({ title, text }, index) => (
        <figure key={index} class="card">
          <figcaption>{title}</figcaption>
          <pre>{text}</pre>
        </figure>
      ))}
      {turn.privateFacts > 0 && (
        <p class="callout">
          It is also told {counted(turn.privateFacts, 'private fact')}, which this page never shows.
        </p>
      )}
    </Section>
  );
}

/** @param {AboutTurn} props */
const KeptBack = ({ turn: { hidden, leftOut } }) => (
  <Section title="What is kept back">
    {hidden.length + leftOut.length === 0 && <Empty title="Nothing is kept back from this turn" />}
    {hidden.map(({ file, runs }) => (
      <figure key={file} class="card">
        <figcaption>{file}</figcaption>
        {runs.map(({ text, hiddenBecause }, index) =>
          hiddenBecause ? (
            <div key={index} class="hidden-text">
              <p class="small">
                Hidden: <Prose text={hiddenBecause} />
              </p>
              <pre>
                <mark>{text.trim()}</mark>
              </pre>
            </div>
          ) : (
            text.trim() && <pre key={index}>{text.trim()}</pre>
          ),
        )}
      </figure>
    ))}
    {leftOut.length > 0 && (
      <div class="card padded">
        <LeftOutList leftOut={leftOut} />
      </div>
    )}
  </Section>
);

/** @param {AboutTurn} props */
const Tools = ({ turn: { tools, unguarded } }) => (
  <Section title="Their tools">
    {unguarded && (
      <Empty title="No tool is held back">
        <Prose text={capitalised(unguarded)} />
      </Empty>
    )}
    {tools.length > 0 && (
      <ul class="card">
        {tools.map(({ tools: names, allowed, detail }) => (
          <li key={names} class="row tight">
            <div class="grow">
              {names}
              <p class="muted small">
                <Prose text={capitalised(detail)} />
              </p>
            </div>
            {allowed ? <Badge tone="ok">Yes</Badge> : <Badge>No</Badge>}
          </li>
        ))}
      </ul>
    )}
  </Section>
);

/** @param {AboutTurn} props */
const Notes = ({ turn: { notes } }) => (
  <Section title="Their notes">
    {notes.total === 0 ? (
      <Empty title="No note is shared with them">
        To share one, put <code>audience: family</code> or another circle in its frontmatter.
      </Empty>
    ) : (
      <ul class="card padded plain small">
        {notes.files.map((file) => (
          <li key={file}>{file}</li>
        ))}
        {notes.total > notes.files.length && (
          <li class="muted">And {counted(notes.total - notes.files.length, 'other')}.</li>
        )}
      </ul>
    )}
  </Section>
);

function Turn() {
  const { person, room, tried } = state.viewAs;
  const args = { person: person?.id, room: room?.id, message: tried };
  const { agents } = useSuggestions();
  return (
    <Loaded answer={useAnswer('viewAs', args, ['people', 'intents', 'health'])}>
      {(turn) => (
        <>
          <p class="callout">
            {agents.length > 1 && `The agent ${turn.agent} answers. `}
            {READERS[turn.audience]}
          </p>
          <div class="columns">
            <div class="stack">
              <Briefing turn={turn} />
              <KeptBack turn={turn} />
            </div>
            <div class="stack">
              <Notes turn={turn} />
              <Tools turn={turn} />
            </div>
          </div>
        </>
      )}
    </Loaded>
  );
}

export function ViewAsView() {
  const { person, room, typed } = state.viewAs;
  function tryIt() {
    update('viewAs', { tried: state.viewAs.typed });
    // The question may be the same, and a note have changed.
    refresh();
  }
  return (
    <>
      <Heading
        title="View as"
        lead="See what the agent would be told before it answers somebody. Nothing is sent."
      />
      <div class="card padded controls">
        <Picker
          label="Who writes"
          none={room ? 'Somebody with no profile' : 'Choose a person'}
          kind="person"
          value={person}
          onChange={(person) => update('viewAs', { person })}
        />
        <Picker
          label="Where"
          none="In a direct chat"
          kind="room"
          value={room}
          onChange={(room) => update('viewAs', { room })}
        />
        <label class="field wide">
          Their message
          <input
            value={typed}
            placeholder="When is the dentist?"
            onInput={({ currentTarget }) => update('viewAs', { typed: currentTarget.value })}
            onKeyDown={onEnter(tryIt)}
          />
        </label>
        <button class="primary" onClick={tryIt}>
          Try it
        </button>
      </div>
      {person || room ? (
        <Turn />
      ) : (
        <Empty title="Choose a person or a room">
          Then type a question that they might ask, to see which notes it brings up.
        </Empty>
      )}
    </>
  );
}
