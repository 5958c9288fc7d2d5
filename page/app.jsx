// The frame around the views: the way between them, the open dialog and what was last done.
import { DIALOGS } from './dialogs/index.js';
import { useSuggestions } from './dialogs/people.jsx';
import { live } from './live.js';
import { Prose } from './parts/layout.jsx';
import { show, state, update, useRedraw } from './state.js';
import { HealthView } from './views/health.jsx';
import { HistoryView } from './views/history.jsx';
import { IntentsView } from './views/intents.jsx';
import { PeopleView } from './views/people.jsx';
import { ViewAsView } from './views/view-as.jsx';

const VIEWS = {
  people: { label: 'People', View: PeopleView },
  viewAs: { label: 'View as', View: ViewAsView },
  history: { label: 'History', View: HistoryView },
  intents: { label: 'Intents', View: IntentsView, isForAllAgents: true },
  health: { label: 'Health', View: HealthView, isForAllAgents: true },
};
const VIEW_NAMES = /** @type {(keyof typeof VIEWS)[]} */ (Object.keys(VIEWS));

function AgentChoice() {
  const { agents } = useSuggestions();
  if (agents.length < 2) return null;
  return (
    <label class="agent">
      Agent
      <select
        value={state.place.agent ?? agents[0]}
        onChange={({ currentTarget }) => update('place', { agent: currentTarget.value })}
      >
        {agents.map((agent) => (
          <option key={agent}>{agent}</option>
        ))}
      </select>
    </label>
  );
}

function Notice() {
  const { notice } = state.place;
  return (
    <div role="status">
      {notice.length > 0 && (
        <div class="notice">
          <div>
            {notice.map((message) => (
              <p key={message}>
                <Prose text={message} />
              </p>
            ))}
          </div>
          <button onClick={() => update('place', { notice: [] })}>OK</button>
        </div>
      )}
    </div>
  );
}

export function App() {
  useRedraw();
  const { view, dialog } = state.place;
  const { View } = VIEWS[view];
  const Dialog = dialog && DIALOGS[dialog.name];
  return (
    <>
      <header class="top">
        <nav aria-label="Views">
          {VIEW_NAMES.map((name) => (
            <button key={name} aria-current={name === view && 'page'} onClick={() => show(name)}>
              {VIEWS[name].label}
            </button>
          ))}
        </nav>
        {live.revisions && !('isForAllAgents' in VIEWS[view]) && <AgentChoice />}
      </header>
      <main>
        {live.trouble && (
          <p class="callout warn" role="alert">
            <Prose text={live.trouble} />
          </p>
        )}
        {live.revisions && <View />}
      </main>
      {Dialog && <Dialog key={dialog.name} subject={dialog.subject} draft={dialog.draft} />}
      <Notice />
    </>
  );
}
