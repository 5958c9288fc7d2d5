// People: everybody whom the agent knows, and those who have written and have no profile.
import { ownTools } from '../dialogs/people.jsx';
import { useAnswer } from '../live.js';
import { Badge, Empty, Heading, Loaded, PAGE_ROWS } from '../parts/layout.jsx';
import { Pager, Search, Section } from '../parts/layout.jsx';
import { openDialog, show, state, update } from '../state.js';
import { counted, nameOf, named, when } from '../words.js';

/**
 * @typedef {import('../api.d.ts').Party} Party
 * @typedef {import('../api.d.ts').PartyKind} PartyKind
 */

/** They come first, and must not push the household out of sight. */
const NEWCOMER_ROWS = 5;

const graphemes = new Intl.Segmenter();

/** @param {Party} party */
function initialOf({ kind, name }) {
  if (kind === 'room') return '#';
  const [first] = graphemes.segment(name || '?');
  return first.segment.toUpperCase();
}

/** @param {{ party: Party }} props */
const Who = ({ party }) => (
  <>
    <span class={`avatar ${party.file ? party.kind : ''}`} aria-hidden="true">
      {initialOf(party)}
    </span>
    <span class="grow">
      <span class="line">
        <strong>{nameOf(named(party))}</strong>
        {party.isOwner && <Badge tone="ok">Owner</Badge>}
        {party.circles.map((circle) => (
          <Badge key={circle} tone="info">
            {circle}
          </Badge>
        ))}
        {[...new Set(party.grants.map(({ tool }) => tool))].map((tool) => (
          <Badge key={tool} tone="warn">
            may use {tool}
          </Badge>
        ))}
      </span>
      <span class="facts">
        {party.name && party.ids.map((id) => <span key={id}>{id}</span>)}
        {party.privateFacts > 0 && <span>{counted(party.privateFacts, 'private fact')}</span>}
        <span>{party.lastSeen ? `Last seen ${when(party.lastSeen)}` : 'Not seen lately'}</span>
      </span>
    </span>
  </>
);

/** @param {Party} party */
function viewAs(party) {
  update('viewAs', { person: null, room: null, [party.kind]: named(party) });
  show('viewAs');
}

/** @param {Party} party */
function showHistory(party) {
  update('history', { who: named(party), offset: 0 });
  show('history');
}

/** @param {{ party: Party }} props */
function PartyRow({ party }) {
  const isPerson = party.kind === 'person';
  const isNew = !party.file;
  const kept = ownTools(party);
  const add = () => openDialog('add', party.kind, { name: party.name, ids: party.ids.join(', ') });
  return (
    <li>
      <details open={isNew}>
        <summary class="row">
          <Who party={party} />
        </summary>
        <div class="actions indented">
          {isNew && (
            <button class="strong" onClick={add}>
              Add
            </button>
          )}
          {isNew && isPerson && (
            <button onClick={() => openDialog('linkNewcomer', party)}>Link to somebody</button>
          )}
          <button onClick={() => viewAs(party)}>View as</button>
          {!isNew && <button onClick={() => showHistory(party)}>History</button>}
          {(!isNew || party.circles.length > 0) && (
            <button onClick={() => openDialog('circles', party, { circles: party.circles })}>
              Circles
            </button>
          )}
          {(!isNew || kept.length > 0) && (
            <button onClick={() => openDialog('tools', party, { kept })}>Tools</button>
          )}
          {!isNew && isPerson && (
            <button onClick={() => openDialog('linkId', party)}>Link an id</button>
          )}
          {isPerson && (
            <button class="wary" onClick={() => openDialog('forget', party)}>
              Forget
            </button>
          )}
        </div>
      </details>
    </li>
  );
}

/** @type {(kind: PartyKind) => number} */
const limitOf = (kind) => (kind === 'newcomer' ? NEWCOMER_ROWS : PAGE_ROWS);

/** @param {PartyKind} kind */
function useParties(kind) {
  const { search, [kind]: offset } = state.people;
  return useAnswer('people', { kind, search, offset, limit: limitOf(kind) }, ['people', 'history']);
}

/** @param {{ kind: PartyKind, parties: import('../api.d.ts').People }} props */
const Parties = ({ kind, parties }) => (
  <>
    <ul class="card">
      {parties.rows.map((party) => (
        <PartyRow key={party.file ?? party.ids[0]} party={party} />
      ))}
    </ul>
    <Pager
      total={parties.total}
      offset={state.people[kind]}
      limit={limitOf(kind)}
      onMove={(offset) => update('people', { [kind]: offset })}
    />
  </>
);

const NO_PEOPLE = (
  <Empty title="Nobody has a profile yet">
    Start with yourself. Send the agent a message, and you will appear here, ready to be added.
  </Empty>
);
const NO_ROOMS = (
  <Empty title="No rooms yet">
    Invite the agent to a group chat and write something there. The room will then appear here.
  </Empty>
);

export function PeopleView() {
  const { search } = state.people;
  const newcomers = useParties('newcomer');
  const people = useParties('person');
  const rooms = useParties('room');
  /** @type {(kind: PartyKind, parties: import('../api.d.ts').People, empty: unknown) => any} */
  const listed = (kind, parties, empty) => {
    if (parties.total > 0) return <Parties kind={kind} parties={parties} />;
    return parties.counts[kind] > 0 ? <Empty title="Nothing matches your search" /> : empty;
  };
  return (
    <>
      <Heading title="People" lead="Who the agent knows, and what each of them may use.">
        <Search
          label="Search names and ids"
          value={search}
          onInput={(search) => update('people', { search, newcomer: 0, person: 0, room: 0 })}
        />
      </Heading>
      {newcomers.value && newcomers.value.total > 0 && (
        <Section
          title="New here"
          note="They have no profile, but have written to the agent or have a circle or a tool."
        >
          <Parties kind="newcomer" parties={newcomers.value} />
        </Section>
      )}
      <Section
        title="With a profile"
        action={<button onClick={() => openDialog('add', 'person')}>Add a person</button>}
      >
        <Loaded answer={people}>{(parties) => listed('person', parties, NO_PEOPLE)}</Loaded>
      </Section>
      <Section
        title="Rooms"
        action={<button onClick={() => openDialog('add', 'room')}>Add a room</button>}
      >
        <Loaded answer={rooms}>{(parties) => listed('room', parties, NO_ROOMS)}</Loaded>
      </Section>
    </>
  );
}
