// The tools for facts as the model sees them, and what keeps a private chat out of the host's notes.

const about = {
  type: 'string',
  description: "Only for an owner in a direct chat: somebody else's name or id. Else leave it out.",
};

/** @type {import('./tools.js').ToolDefinition[]} */
export const FACT_TOOLS = [
  {
    name: 'profile_remember',
    label: 'Remember a fact',
    description:
      'Remember a lasting fact about the person who is speaking ("remember that I\'m ' +
      'vegetarian", "don\'t tell the others"). Use it in place of a note or a memory file.',
    properties: {
      text: { type: 'string', description: 'One fact, in a short sentence of their language.' },
      visibility: {
        type: 'string',
        enum: ['private', 'shared'],
        description:
          'private (default in a direct chat) is told to them alone. shared (default in a room) ' +
          'goes in their profile, which rooms and owners see.',
      },
      replaces: { type: 'string', description: 'Words of the earlier fact that this corrects.' },
      about,
    },
    required: ['text'],
  },
  {
    name: 'profile_forget',
    label: 'Forget a fact',
    description: 'Forget one fact that the person who is speaking had you remember.',
    properties: {
      text: { type: 'string', description: 'The fact, or words that only it has.' },
      about,
    },
    required: ['text'],
  },
];

const RESETS = ['command:new', 'command:reset', 'session:auto-reset'];

/**
 * At a reset, the host's `session-memory` hook saves the last messages under `memory/`, where the
 * owner's search finds them. A hook on a whole type of event runs before that one does.
 * @param {import('./host.js').Host} host
 */
export function registerPrivateChats(host) {
  /** @param {import('../handler.js').HookEvent} event */
  async function withhold({ type, action, sessionKey, context }) {
    if (!context || !RESETS.includes(`${type}:${action}`)) return;
    // An owner can reset anybody's conversation, so the sender says nothing of whose it is.
    const facts = host.facts({ sessionKey, workspaceDir: context.workspaceDir });
    const isPrivate = await host.attempt((engine) => engine.isPrivateChat(facts));
    if (!isPrivate) return;
    // Our own recap still needs the words.
    const withheld = context.previousSessionMemory?.content;
    const empty = { status: 'available', content: null, originClass: 'agent' };
    context.previousSessionMemory = { ...empty, withheld };
  }
  host.api.registerHook?.(['command', 'session'], withhold, {
    name: 'clawbrief-private-chats',
    description: "Keeps a chat that has private facts out of the owner's notes",
  });
}
