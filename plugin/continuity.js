// Carries the gateway's start and stop, the end of each run, each reset and each sent message to
// continuity.
import { clawvaultEvent, contentOf, shared, textOf } from '../handler.js';

/** @typedef {import('../index.d.ts').TranscriptMessage} TranscriptMessage */

const HOOK_EVENTS = [
  'gateway:startup',
  'gateway:shutdown',
  'agent:bootstrap',
  'message:received',
  'message:sent',
  'command:new',
  'command:reset',
  'session:auto-reset',
  'session:compact:after',
];
const UNFINISHED = ['toolUse', 'error'];
const MAX_MESSAGES = 200;
const MAX_RUNS = 1000;

/**
 * How long each recent run's transcript was when it began. Another instance of the plugin may see
 * it end.
 */
const historyLengths = (shared.historyLengths ??= new Map());

/** @param {any} messages */
function endsWithReply(messages) {
  const [last] = transcript(messages?.slice?.(-1), 0);
  return last?.isReply === true && Boolean(last.text?.trim());
}

/**
 * @param {any} event `before_prompt_build`
 * @param {any} context
 */
export function noteHistory(event, context) {
  // A run that is tried again keeps its id, and its request lies before the later tries.
  const isKnown = context?.runId && historyLengths.has(context.runId);
  // After a reply, the id is that of a new request.
  if (isKnown && !endsWithReply(event?.messages)) return;
  if (historyLengths.size >= MAX_RUNS) historyLengths.delete(historyLengths.keys().next().value);
  // Codex gives the message apart, and its `agent_end` has the messages of its own turn alone.
  const history = event?.currentUserMessage === undefined ? event?.messages : [];
  historyLengths.set(context?.runId, history?.length ?? 0);
}

/**
 * The host reports each call that went through `tool_call` after the run's last message.
 * @param {any} message
 */
const isNestedCall = (message) => message?.customType === 'openclaw.nested-tool.v1';

/**
 * The host calls an attempt a success even if the model answered with an error.
 * @param {any} event `agent_end`
 */
export function hasFailed(event) {
  const last = event?.messages?.findLast?.((/** @type {any} */ one) => !isNestedCall(one));
  return event?.success === false || last?.stopReason === 'error';
}

/**
 * The messages from `messages[from]` on.
 * @param {any} messages
 * @param {number} from
 * @returns {any[]}
 */
function since(messages, from) {
  if (!Array.isArray(messages)) return [];
  // A transcript that has not grown was compacted during the run.
  const hasGrown = from < messages.length && !isNestedCall(messages[from]);
  return messages.slice(hasGrown ? from : 0);
}

/**
 * The arguments, as JSON, of each call of the `message` tool that worked.
 * @param {any[]} messages
 */
function messageCalls(messages) {
  const hasWorked = (/** @type {any} */ call) => call?.toolName === 'message' && !call.isError;
  const worked = new Set(messages.filter(hasWorked).map((result) => result.toolCallId));
  const parts = messages.flatMap((message) => message?.content);
  const direct = parts.filter((part) => part?.type === 'toolCall' && worked.has(part.id));
  const nested = messages.filter((message) => isNestedCall(message) && hasWorked(message.details));
  const all = [...direct.map((call) => call.arguments), ...nested.map((it) => it.details.input)];
  return all.map((given) => JSON.stringify(given ?? null));
}

/**
 * People's messages and the agent's final replies, from `messages[from]` on.
 * @param {any} messages
 * @param {number} from
 * @returns {TranscriptMessage[]}
 */
function transcript(messages, from) {
  return since(messages, from)
    .filter(
      (message) =>
        message?.role === 'user' ||
        (message?.role === 'assistant' && !UNFINISHED.includes(message.stopReason)),
    )
    .slice(-MAX_MESSAGES)
    .map(({ role, content, timestamp, provenance, __openclaw: origin }) => ({
      isReply: role === 'assistant',
      text: contentOf({ content }),
      at: typeof timestamp === 'number' ? timestamp : undefined,
      channel: textOf(origin?.transport?.channel ?? origin?.senderIdentity?.pluginId),
      senderId: textOf(origin?.senderId),
      provenance: textOf(provenance?.kind),
      runId: textOf(origin?.runId),
    }));
}

/** @param {import('./host.js').Host} host */
export function registerContinuity(host) {
  shared.hasPlugin = true;
  host.api.registerHook?.(
    HOOK_EVENTS,
    (event) => clawvaultEvent(event, host.logger, host.config()),
    {
      name: 'clawvault',
      description: 'Crash notices, checkpoints, recaps and recall',
    },
  );

  /**
   * @param {string} name
   * @param {any} event
   * @param {any} context
   * @param {number} [from] where its part of the transcript starts
   */
  const carry = async (name, event, context, from = 0) => {
    await host.attempt((engine) =>
      engine.continuityEvent(host.facts({ sessionKey: event?.sessionKey, ...context }), {
        names: [name],
        reason: textOf(event?.reason),
        failed: hasFailed(event),
        source: textOf(context?.messageProvider),
        sessionId: textOf(event?.sessionId ?? context?.sessionId),
        messages: transcript(event?.messages, from),
        messageCalls: messageCalls(since(event?.messages, from)),
      }),
    );
  };
  for (const name of [
    'gateway_start',
    'gateway_stop',
    'before_reset',
    'session_end',
    'after_compaction',
  ]) {
    host.api.on(name, (event, context) => carry(name, event, context));
  }
  host.api.on('message_sent', async (event, context) => {
    await host.attempt((engine) =>
      engine.continuityEvent(host.facts({ sessionKey: context?.sessionKey }), {
        names: ['message_sent'],
        text: textOf(event?.content),
        to: textOf(event?.to),
        toChannel: textOf(context?.channelId),
        failed: event?.success === false,
      }),
    );
  });
  host.api.on('agent_end', (event, context) =>
    carry('agent_end', event, context, historyLengths.get(context?.runId)),
  );
}
