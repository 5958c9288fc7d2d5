// What shows in place of the views when the document came without a ticket.
import { start } from './gateway.js';
import { Copyable } from './parts/copyable.jsx';

const COMMANDS = {
  people: 'Who is known',
  'explain <name>': 'What the agent is told about somebody',
  history: 'What it was told, and what was refused',
  'intents list': 'What is waiting',
  doctor: 'Whether all is well',
};

export function Closed() {
  const { closed, command = 'openclaw brief' } = start;
  return (
    <main class="closed">
      <h1>This page is closed</h1>
      <p>{closed}</p>
      <p>You can see the same things in a terminal on the gateway’s machine.</p>
      {Object.entries(COMMANDS).map(([words, purpose]) => (
        <div key={words}>
          <h3>{purpose}</h3>
          <Copyable what={`the command ${words}`} text={`${command} ${words}`} />
        </div>
      ))}
    </main>
  );
}
