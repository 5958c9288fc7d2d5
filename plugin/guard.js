// Carries tool calls, their results and the model's text to the guard, and its rulings back.
import { messageOf, shared, textOf } from '../handler.js';

/** @typedef {import('./host.js').Host} Host */

const APPROVAL_MS = 60_000;
const UNCHECKED =
  'Not allowed: the call could not be checked. Say that you cannot do that just now.';
/** The tools whose results name the files that they made. */
const MAKERS = ['image_generate', 'music_generate', 'video_generate', 'tts'];

const ATTACHING_LINE = /^.*MEDIA:.*$/gim;
const MENTIONING_LINE = /@(?<!\w@).*/g;
const HOST_PASSAGES = [
  /\[Startup context loaded by runtime\][^]*END_QUOTED_NOTES/g,
  /<active_memory_plugin>[^]*?<\/active_memory_plugin>/g,
  /Exec \w+ \([^()\n]*\) :: .*/g,
];

/**
 * @param {Host} host
 * @param {any} context a tool hook's
 */
function callFacts(host, { sessionKey, agentId, runId, channelId, requester } = {}) {
  const { channel, senderId, senderIsOwner } = requester ?? {};
  const facts = host.facts({ sessionKey, agentId, runId, channel, senderId, chatId: channelId });
  return { ...facts, trace: host.trace(), senderIsOwner: senderIsOwner === true };
}

/** @param {any} event */
const callOf = ({ toolName, toolKind, toolCallId }) => ({
  name: textOf(toolName) ?? '',
  kind: textOf(toolKind),
  id: textOf(toolCallId),
});

/**
 * @param {Host} host
 * @param {any} event
 * @param {any} context
 */
async function checkCall(host, event, context) {
  const ruling = await host.attempt((engine) =>
    engine.checkToolCall(
      callFacts(host, context),
      callOf(event),
      JSON.stringify(event.params ?? {}),
    ),
  );
  if (!ruling) {
    return host.mustRefuse(context, context?.requester)
      ? { block: true, blockReason: UNCHECKED }
      : undefined;
  }
  const { args, refusal, approval, notice } = ruling;
  host.tellOwner(notice);
  if (approval) return { requireApproval: approvalRequest(host, approval, refusal) };
  if (refusal) return { block: true, blockReason: refusal };
  return args ? { params: JSON.parse(args) } : undefined;
}

/**
 * @param {Host} host
 * @param {import('../index.d.ts').Approval} approval
 * @param {string} [timeoutReason]
 */
function approvalRequest(host, { title, description, subject, always }, timeoutReason) {
  /** @param {string} decision */
  const onResolution = (decision) =>
    host.attempt(async (engine) => {
      if (decision === 'allow-always') await host.changeConfig(always);
      else if (decision !== 'allow-once') engine.declined(subject);
    });
  return { title, description, timeoutMs: APPROVAL_MS, timeoutReason, onResolution };
}

/**
 * A copy of `value` with each string put through `change`.
 * @param {any} value
 * @param {(text: string) => unknown} change
 * @returns {any}
 */
function withTexts(value, change) {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => withTexts(item, change));
  if (!value || typeof value !== 'object') return value;
  const entries = Object.entries(value).map(([key, item]) => [key, withTexts(item, change)]);
  return Object.fromEntries(entries);
}

/**
 * @param {Host} host
 * @param {any} event
 * @param {any} context
 */
async function screenResult(host, event, context) {
  const screened = await host.attempt((engine) => {
    /** @type {string[]} */
    const texts = [];
    withTexts(event.result, (text) => texts.push(text));
    return engine.screenResult(
      callFacts(host, context),
      callOf(event),
      event.isError === true,
      texts,
    );
  });
  const { texts, only } = screened ?? { only: host.mustRefuse(context) ? UNCHECKED : undefined };
  if (only) return { result: { content: [{ type: 'text', text: only }], details: {} } };
  let index = 0;
  return texts && { result: withTexts(event.result, () => texts[index++]) };
}

/**
 * The host's filters are given no context and cannot wait. The active trace tells the run.
 * @param {Host} host
 * @param {'checkedReply' | 'checkedPassage' | 'checkedMentions'} check
 */
const filter = (host, check) => (/** @type {string} */ text) => {
  try {
    return shared.engine?.[check]({ config: host.config(), trace: host.trace() }, text) ?? text;
  } catch (error) {
    shared.engine?.report(messageOf(error));
    return '';
  }
};

/** @param {Host} host */
export function registerGuard(host) {
  const { api } = host;
  api.on('before_tool_call', (event, context) =>
    host.isOperator(context) ? undefined : checkCall(host, event, context),
  );
  api.registerAgentToolResultMiddleware?.(
    (event, context) => (host.isOperator(context) ? undefined : screenResult(host, event, context)),
    { runtimes: ['openclaw', 'codex'] },
  );
  /** @param {string} line */
  const checkedMentions = (line) =>
    shared.keptInstances ? filter(host, 'checkedMentions')(line) : line;
  // A hook on outgoing messages would turn off live previews for everybody, and the one before a
  // final answer is ignored once a tool has changed anything.
  api.registerTextTransforms?.({
    input: [
      ...HOST_PASSAGES.map((from) => ({ from, to: filter(host, 'checkedPassage') })),
      { from: MENTIONING_LINE, to: checkedMentions },
    ],
    output: [{ from: ATTACHING_LINE, to: filter(host, 'checkedReply') }],
  });

  /** @type {(context: any, files: unknown) => Promise<void>} */
  const noteMedia = (context, files) =>
    host.attempt((engine) =>
      engine.noteMedia(callFacts(host, context), JSON.stringify(files ?? '')),
    );
  api.on(
    'message_received',
    async (event, { sessionKey, senderId, channelId, conversationId } = {}) => {
      const requester = { channel: channelId, senderId };
      if (event?.media)
        await noteMedia({ sessionKey, channelId: conversationId, requester }, event.media);
    },
  );
  api.on('after_tool_call', (event, context) => noteMedia(context, event?.result?.details), {
    matcher: MAKERS,
  });

  /** @param {string} sessionKey */
  const factsOf = (sessionKey) => host.facts({ sessionKey });
  api.registerMemoryCorpusSupplement?.({
    search: async (/** @type {any} */ { agentSessionKey, query, maxResults }) =>
      (await host.attempt((engine) =>
        engine.memorySearch(factsOf(agentSessionKey), query, maxResults),
      )) ?? [],
    get: async (/** @type {any} */ { agentSessionKey, lookup, fromLine, lineCount }) =>
      (await host.attempt((engine) =>
        engine.memoryGet(factsOf(agentSessionKey), lookup, fromLine, lineCount),
      )) ?? null,
  });
}
