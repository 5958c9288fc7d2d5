// Intents: what waits for an event or for a person, and the sources of those events.
import { useAnswer } from '../live.js';
import { Badge, Empty, Failure, Heading, Loaded, PAGE_ROWS } from '../parts/layout.jsx';
import { Pager, Prose, Search, Section } from '../parts/layout.jsx';
import { openDialog, state, update } from '../state.js';
import { capitalised, day, nameOf, when } from '../words.js';

const GROUPS = {
  waiting: {
    label: 'Waiting',
    empty: 'Nothing is waiting',
    hint: 'Add a source below. Then ask the agent, for example, “tell me when the parcel comes”.',
  },
  sent: {
    label: 'Sent',
    empty: 'Nothing has been sent',
    hint: 'An intent moves here when its event has come and its message has gone out.',
  },
  failed: {
    label: 'Failed',
    empty: 'Nothing has failed',
    hint: 'A message that cannot be delivered shows here, and you can send it again.',
  },
  closed: {
    label: 'Ended',
    empty: 'Nothing has ended',
    hint: 'Intents that were cancelled or ran out of time show here.',
  },
};
const GROUP_NAMES = /** @type {(keyof typeof GROUPS)[]} */ (Object.keys(GROUPS));
const MESSAGE_ROWS = 10;

/** @param {{ intent: import('../api.d.ts').Intent }} props */
const IntentRow = ({ intent }) => (
  <li class="row">
    <div class="grow">
      <span class="line">
        <strong>{intent.description}</strong>
        <Badge tone="info">{intent.type}</Badge>
        {!['pending', 'completed'].includes(intent.state) && (
          <Badge tone={intent.group === 'failed' ? 'danger' : undefined}>{intent.state}</Badge>
        )}
      </span>
      <span class="facts">
        {intent.addressee && <span>For {nameOf(intent.addressee)}</span>}
        <span>
          Asked by {intent.maker ? nameOf(intent.maker) : 'an owner'}{' '}
          {intent.createdAt && when(intent.createdAt)}
        </span>
        {intent.group === 'waiting' && (
          <span>Until {intent.expiresAt ? day(intent.expiresAt) : 'it is cancelled'}</span>
        )}
      </span>
      {intent.message && <blockquote>{intent.message}</blockquote>}
      {intent.problem && (
        <p class="problem small">
          <Prose text={capitalised(intent.problem)} />
        </p>
      )}
    </div>
    <div class="actions">
      {intent.canRetry && <button onClick={() => openDialog('retryIntent', intent)}>Retry</button>}
      {intent.canCancel && (
        <button onClick={() => openDialog('cancelIntent', intent)}>Cancel</button>
      )}
    </div>
  </li>
);

function Intents() {
  const { group, search, offset } = state.intents;
  const args = { group, search, offset, limit: PAGE_ROWS };
  const answer = useAnswer('intents', args, ['intents', 'people']);
  const counts = answer.value?.counts;
  return (
    <section aria-label="Intents">
      <div class="heading">
        <div class="segments" role="group" aria-label="Which intents">
          {GROUP_NAMES.map((name) => (
            <button
              key={name}
              aria-pressed={name === group}
              onClick={() => update('intents', { group: name, offset: 0 })}
            >
              {GROUPS[name].label}{' '}
              <span class={name === 'failed' && counts?.failed ? 'problem' : 'muted'}>
                {counts?.[name].toLocaleString('en')}
              </span>
            </button>
          ))}
        </div>
        <Search
          label="Search intents"
          value={search}
          onInput={(search) => update('intents', { search, offset: 0 })}
        />
      </div>
      <Loaded answer={answer}>
        {({ rows, total, errors }) => (
          <>
            <Failure text={errors.join('; ')} />
            {total === 0 && search && <Empty title="Nothing matches your search" />}
            {total === 0 && !search && (
              <Empty title={GROUPS[group].empty}>{GROUPS[group].hint}</Empty>
            )}
            <ul class="card">
              {rows.map((intent) => (
                <IntentRow key={intent.id} intent={intent} />
              ))}
            </ul>
            <Pager
              total={total}
              offset={offset}
              onMove={(offset) => update('intents', { offset })}
            />
          </>
        )}
      </Loaded>
    </section>
  );
}

/** @param {{ message: import('../api.d.ts').LeftMessage }} props */
const MessageRow = ({ message }) => (
  <li class="row">
    <div class="grow">
      <span class="line">
        <strong>For {nameOf(message.to)}</strong>
        {message.toldAt ? (
          <Badge tone="ok">Told {when(message.toldAt)}</Badge>
        ) : (
          <Badge>Waiting</Badge>
        )}
      </span>
      <span class="facts">
        Left by {message.from ?? 'an intent'} {when(message.leftAt)}
      </span>
      <blockquote>{message.text}</blockquote>
    </div>
    {!message.toldAt && (
      <button onClick={() => openDialog('cancelMessage', message)}>Cancel</button>
    )}
  </li>
);

function Messages() {
  const offset = state.intents.messagesOffset;
  const answer = useAnswer('messages', { offset, limit: MESSAGE_ROWS }, ['intents', 'people']);
  return (
    <Section title="Left messages" note="Each is passed on when that person next writes.">
      <Loaded answer={answer}>
        {({ rows, total }) => (
          <>
            {total === 0 && (
              <Empty title="No message has been left">
                Ask the agent to tell somebody something the next time that they write.
              </Empty>
            )}
            <ul class="card">
              {rows.map((message) => (
                <MessageRow key={message.id} message={message} />
              ))}
            </ul>
            <Pager
              total={total}
              offset={offset}
              limit={MESSAGE_ROWS}
              onMove={(messagesOffset) => update('intents', { messagesOffset })}
            />
          </>
        )}
      </Loaded>
    </Section>
  );
}

/** @param {import('../api.d.ts').Source} source */
function openTest({ name, fields }) {
  const example = Object.entries(fields).map(([field, [value]]) => [field, value]);
  const data = JSON.stringify(Object.fromEntries(example), null, 2);
  openDialog('testEvent', undefined, { type: name, data });
}

/** @param {{ source: import('../api.d.ts').Source }} props */
const SourceRow = ({ source }) => (
  <li class="row">
    <div class="grow">
      <span class="line">
        <strong>{source.name}</strong>
        {source.description}
      </span>
      <span class="facts">
        <span>
          {source.lastEventAt ? `Last event ${when(source.lastEventAt)}` : 'No event yet'}
        </span>
        <span>For {['owners', ...source.audience].join(', ')}</span>
      </span>
      <span class="facts">
        {Object.entries(source.fields).map(([field, values]) => (
          <span key={field}>
            {field}: {values.map(String).join(', ')}
          </span>
        ))}
      </span>
    </div>
    <div class="actions">
      <button onClick={() => openTest(source)}>Test</button>
      <button onClick={() => openDialog('rotateSource', source)}>New secret</button>
      <button class="wary" onClick={() => openDialog('removeSource', source)}>
        Remove
      </button>
    </div>
  </li>
);

const Sources = () => (
  <Section
    title="Sources"
    note="Devices and programs that report events."
    action={<button onClick={() => openDialog('addSource')}>Add a source</button>}
  >
    <Loaded answer={useAnswer('sources', {}, ['intents'])}>
      {({ sources }) =>
        sources.length === 0 ? (
          <Empty title="No sources yet">
            Add one for a doorbell or a washing machine. It gets an address and a secret of its own.
          </Empty>
        ) : (
          <ul class="card">
            {sources.map((source) => (
              <SourceRow key={source.name} source={source} />
            ))}
          </ul>
        )
      }
    </Loaded>
  </Section>
);

export const IntentsView = () => (
  <>
    <Heading title="Intents" lead="What the agent has been asked to watch for, and to pass on.">
      <button onClick={() => openDialog('testEvent')}>Test an event</button>
    </Heading>
    <Intents />
    <Messages />
    <Sources />
  </>
);
