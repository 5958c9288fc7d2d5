// Carries `before_prompt_build` to the engine on a runtime that keeps our text.
import { shared, textOf } from '../handler.js';

/** @type {WeakMap<object, number>} */
const instances = new WeakMap();

/** @param {import('./host.js').Host} host */
function instanceOf(host) {
  if (!instances.has(host)) {
    instances.set(host, shared.keptInstances ?? 0);
    shared.keptInstances = (shared.keptInstances ?? 0) + 1;
  }
  return instances.get(host) ?? 0;
}

/**
 * @param {any} event
 * @param {any} context
 * @returns {import('../index.d.ts').RuntimeSigns}
 */
export const runtimeSigns = (event, context) => ({
  provider: textOf(context?.modelProviderId),
  hasProjectKeys: context?.activeProjectKeys !== undefined,
  hasTrace: context?.trace !== undefined,
  hasCurrentMessage: event?.currentUserMessage !== undefined,
});

/**
 * @param {import('./host.js').Host} host
 * @param {{ event: any, context: any, facts: import('../handler.js').HostFacts, message?: string }} run
 */
export async function keptPrompt(host, { event, context, facts, message }) {
  const signs = runtimeSigns(event, context);
  /** @type {any[]} */
  const messages = Array.isArray(event?.messages) ? event.messages : [];
  const sizes = messages.map((earlier) => earlier?.usage?.totalTokens);
  const session = {
    signs,
    prompt: textOf(event?.prompt) ?? '',
    messages: messages.length,
    instance: instanceOf(host),
    tokens: sizes.findLast((size) => typeof size === 'number' && size > 0),
  };
  const kept = await host.attempt((engine) => engine.keptPrompt(facts, session, message));
  // Without a list, the runtime would go on with all that it adds by itself.
  if (!kept) return !host.isOperator(context) && host.mustRefuse(context) ? { toolsAllow: [] } : {};
  const { notice, ...answer } = kept;
  host.tellOwner(notice);
  return answer;
}
