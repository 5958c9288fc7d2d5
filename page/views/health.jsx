// Health: what `doctor` finds, and how far the notes are indexed.
import { start } from '../gateway.js';
import { refresh, useAnswer } from '../live.js';
import { Copyable } from '../parts/copyable.jsx';
import { Badge, Empty, Heading, Loaded, Prose, Section } from '../parts/layout.jsx';
import { capitalised, counted } from '../words.js';

/** @typedef {import('../api.d.ts').Health} Health */

/** @param {{ finding: Health['findings'][number] }} props */
const Finding = ({ finding: { problem, message, fix, runnable } }) => (
  <li class="padded listing">
    <p>
      {problem ? <Badge tone="danger">Problem</Badge> : <Badge tone="info">Note</Badge>}{' '}
      <Prose text={capitalised(message)} />
    </p>
    {fix && (
      <Copyable what="the fix" text={runnable ? fix : capitalised(fix)} isProse={!runnable} />
    )}
  </li>
);

/** @param {{ health: Health }} props */
function Findings({ health: { findings, passed } }) {
  const problems = findings.filter(({ problem }) => problem);
  const notes = findings.filter(({ problem }) => !problem);
  return (
    <section aria-label="Findings">
      <p class={`callout ${problems.length > 0 ? 'warn' : 'ok'}`}>
        <strong>
          {problems.length > 0 ? `${counted(problems.length, 'problem')} to fix.` : 'All is well.'}
        </strong>{' '}
        {counted(passed.length, 'check')} passed.
        {findings.some(({ runnable }) => runnable) &&
          ' Run commands in a terminal on the gateway’s machine.'}
      </p>
      <ul class="card">
        {[...problems, ...notes].map((finding) => (
          <Finding key={finding.message} finding={finding} />
        ))}
      </ul>
    </section>
  );
}

/** @param {{ folders: Health['searched'] }} props */
const Folders = ({ folders }) => (
  <Section title="Notes" note="The folders that are searched before each turn.">
    {folders.length === 0 && (
      <Empty title="No notes are searched">
        Run <code>{start.command} setup</code> in a terminal, and it will look for folders of notes.
      </Empty>
    )}
    <ul class="card">
      {folders.map(({ path, exists, audience, files }) => (
        <li key={path} class="row">
          <div class="grow">
            {path}
            <span class="facts">
              For {['owners', ...audience].join(', ')}, and whomever a note names
            </span>
          </div>
          {!exists && <Badge tone="warn">Not there yet</Badge>}
          {exists && files !== undefined && <Badge>{counted(files, 'note')} indexed</Badge>}
        </li>
      ))}
    </ul>
  </Section>
);

/** @param {{ vectors: Health['vectors'] }} props */
const Model = ({ vectors }) => (
  <Section title="Search by meaning">
    <div class="card padded listing">
      {vectors ? (
        <>
          <p>
            The model has read {vectors.withVectors.toLocaleString('en')} of{' '}
            {counted(vectors.notes, 'note')}.
            {vectors.withVectors < vectors.notes && ' The rest are found by their words meanwhile.'}
          </p>
          <progress
            aria-label="Notes that the model has read"
            value={vectors.withVectors}
            max={vectors.notes}
          />
        </>
      ) : (
        <>
          <p>
            Notes are found by their words. With a small model, which runs on the gateway’s own
            machine, they are found by their meaning too.
          </p>
          <Copyable what="the command" text={`${start.command} model install`} />
        </>
      )}
    </div>
  </Section>
);

export const HealthView = () => (
  <>
    <Heading title="Health" lead="Whether everything is set up well, and how to fix what is not.">
      <button onClick={refresh}>Check again</button>
    </Heading>
    <Loaded answer={useAnswer('health', {}, ['health'])}>
      {(health) => (
        <>
          <Findings health={health} />
          <Folders folders={health.searched} />
          <Model vectors={health.vectors} />
        </>
      )}
    </Loaded>
  </>
);
