// History: each turn and each refusal of the last two weeks.
import { useAnswer } from '../live.js';
import { Badge, Empty, Heading, Loaded, PAGE_ROWS, Pager, Prose } from '../parts/layout.jsx';
import { LeftOutList } from '../parts/left-out.jsx';
import { Picker } from '../parts/picker.jsx';
import { openDialog, state, update } from '../state.js';
import { capitalised, counted, dateOf, day, nameOf, timeOfDay } from '../words.js';

/** @typedef {import('../api.d.ts').HistoryEntry} Entry */

const READERS = {
  operator: 'owners alone',
  person: 'this person alone',
  room: 'everybody in the room',
  unknown: 'somebody unknown',
};
const RIGHTS = {
  owner: 'an owner’s rights',
  person: 'the speaker’s own rights',
  nobody: 'nobody’s rights',
};

/** @param {{ turns: number, refusals: number }} counts */
const totals = ({ turns, refusals }) =>
  `${counted(turns, 'turn')}, ${counted(refusals, 'refusal')}`;

/** @param {{ days: import('../api.d.ts').History['days'] }} props */
function Chart({ days }) {
  const most = Math.max(1, ...days.map(({ turns, refusals }) => Math.max(turns, refusals)));
  const sum = (/** @type {'turns' | 'refusals'} */ key) =>
    days.reduce((total, one) => total + one[key], 0);
  const height = (/** @type {number} */ count) => ({ height: `${(100 * count) / most}%` });
  return (
    <figure class="card padded chart">
      <figcaption>
        <strong>The last {days.length} days</strong>
        <span class="key turns">{counted(sum('turns'), 'turn')}</span>
        <span class="key refusals">{counted(sum('refusals'), 'refusal')}</span>
      </figcaption>
      <div class="days">
        {days.map((one) => {
          const label = `${capitalised(day(one.date))}: ${totals(one)}`;
          return (
            <div key={one.date} role="img" aria-label={label} title={label}>
              <div class="bars">
                {one.turns > 0 && <div class="turns" style={height(one.turns)} />}
                {one.refusals > 0 && <div class="refusals" style={height(one.refusals)} />}
              </div>
              {dateOf(one.date).getDate()}
            </div>
          );
        })}
      </div>
    </figure>
  );
}

/** @param {Entry} entry */
function speakerOf({ speaker, audience }) {
  if (speaker) return nameOf(speaker);
  return audience === 'operator' ? 'An owner or a scheduled job' : 'No known speaker';
}

/** @param {{ entry: Entry }} props */
const Who = ({ entry }) => (
  <span>
    <strong>{speakerOf(entry)}</strong>
    {entry.speaker?.name && <span class="muted small"> {entry.speaker.id}</span>}
    {entry.room && ` in ${nameOf(entry.room)}`}
  </span>
);

/** @param {{ entry: Entry & { kind: 'turn' } }} props */
const Turn = ({ entry }) => (
  <details>
    <summary class="row">
      <time dateTime={entry.at}>{timeOfDay(entry.at)}</time>
      <span class="grow">
        <Who entry={entry} />
        <span class="facts">
          <span>
            Told{' '}
            {[...new Set(entry.sections.map(({ title }) => title))].join(' · ') || 'nothing new'}
          </span>
          {entry.leftOut.length > 0 && <span>{entry.leftOut.length} left out</span>}
        </span>
      </span>
    </summary>
    <div class="indented listing">
      <p>
        The reply was for {READERS[entry.audience]}, and the agent had {RIGHTS[entry.authority]}.
      </p>
      {entry.sections.length > 0 && <h3>Told</h3>}
      <ul class="plain">
        {entry.sections.map(({ title, files, chars }, index) => (
          <li key={index}>
            {capitalised(title)}
            <span class="facts">
              {files.map((file) => (
                <span key={file}>{file}</span>
              ))}
              <span>{counted(chars, 'character')}</span>
            </span>
          </li>
        ))}
      </ul>
      {entry.leftOut.length > 0 && <h3>Left out</h3>}
      <LeftOutList leftOut={entry.leftOut} />
    </div>
  </details>
);

/** @param {{ entry: Entry & { kind: 'refusal' } }} props */
function Refusal({ entry }) {
  const { grant, speaker, room } = entry;
  const name = [speaker, room].find((one) => one?.id === grant?.who)?.name ?? null;
  const subject = grant && { who: { id: grant.who, name }, tool: grant.tool };
  return (
    <div class="row">
      <time dateTime={entry.at}>{timeOfDay(entry.at)}</time>
      <div class="grow">
        <span class="line">
          <Who entry={entry} />
          <Badge tone="warn">Refused {entry.tool}</Badge>
        </span>
        <p class="muted small">
          <Prose text={capitalised(entry.reason)} />
        </p>
      </div>
      {subject && <button onClick={() => openDialog('grantRefused', subject)}>Grant</button>}
    </div>
  );
}

/** @param {{ rows: Entry[] }} props */
function Timeline({ rows }) {
  const days = [...new Set(rows.map(({ at }) => day(at)))];
  return days.map((name) => (
    <section key={name}>
      <h2>{capitalised(name)}</h2>
      <ul class="card timeline">
        {rows
          .filter(({ at }) => day(at) === name)
          .map((entry) => (
            <li key={`${entry.at} ${entry.kind} ${entry.speaker?.id}`}>
              {entry.kind === 'turn' ? <Turn entry={entry} /> : <Refusal entry={entry} />}
            </li>
          ))}
      </ul>
    </section>
  ));
}

export function HistoryView() {
  const { who, refusalsOnly, offset } = state.history;
  const args = { who: who?.id, refusalsOnly, offset, limit: PAGE_ROWS };
  const answer = useAnswer('history', args, ['history', 'people']);
  return (
    <>
      <Heading
        title="History"
        lead="What the agent was told, and about whom. Nobody’s messages are kept here."
      />
      <div class="controls">
        <Picker
          label="Person or room"
          none="Everybody"
          value={who}
          onChange={(who) => update('history', { who, offset: 0 })}
        />
        <label class="check">
          <input
            type="checkbox"
            checked={refusalsOnly}
            onChange={() => update('history', { refusalsOnly: !refusalsOnly, offset: 0 })}
          />
          Only refusals
        </label>
      </div>
      <Loaded answer={answer}>
        {({ days, rows, total, enabled }) => (
          <>
            {!enabled && (
              <p class="callout warn">
                New turns are not recorded, because the setting <code>history</code> is off.
              </p>
            )}
            <Chart days={days} />
            {total === 0 && enabled && (
              <Empty title={refusalsOnly ? 'Nothing was refused' : 'No turns yet'}>
                {refusalsOnly
                  ? 'When the agent is stopped from using a tool for somebody, it shows here.'
                  : 'Send the agent a message, and its turn will appear here.'}
              </Empty>
            )}
            <Timeline rows={rows} />
            <Pager
              total={total}
              offset={offset}
              onMove={(offset) => update('history', { offset })}
            />
          </>
        )}
      </Loaded>
    </>
  );
}
