// Tells the engine what it must know of a sender and their chat before it works out their turn.
import { textOf } from '../handler.js';

/**
 * The host's word on whether a sender is an owner, where it can link them to an administrator. No
 * other hook is given that before the prompt is built.
 * @param {import('./host.js').Host} host
 * @param {any} message the host's context of a message
 */
async function isOwner(host, message) {
  const cfg = host.hostConfig();
  if (!cfg?.gateway?.roles && !cfg?.gateway?.auth?.identityScopes) return false;
  const sdk = await import('openclaw/plugin-sdk/command-auth-native');
  const answer = sdk.resolveCommandAuthorization({ ctx: message, cfg, commandAuthorized: false });
  return answer.senderIsOwner === true;
}

/**
 * @param {import('./host.js').Host} host
 * @param {any} event `reply_dispatch`
 */
async function noteMessage(host, event) {
  const message = event?.ctx ?? {};
  const facts = host.facts({
    sessionKey: event?.sessionKey ?? message.SessionKey,
    channel: message.Provider,
    senderId: message.SenderId,
    chatId: message.NativeChannelId ?? message.OriginatingTo,
  });
  facts.senderName = textOf(message.SenderName);
  await host.attempt((engine) => engine.checkChat(facts, textOf(message.AccountId)));
  facts.senderIsOwner = await host.attempt(() => isOwner(host, message));
  await host.attempt((engine) => engine.noteStanding(facts));
  noteSpeaker(host, facts);
}

/**
 * A turn does not wait for its roster to be written.
 * @param {import('./host.js').Host} host
 * @param {import('./host.js').HostFacts} facts
 */
function noteSpeaker(host, facts) {
  void host.attempt((engine) => engine.heardInTurn(facts));
}

/**
 * Register these before the other hooks of a turn, which the host calls in that order.
 * @param {import('./host.js').Host} host
 */
export function registerSpeakers(host) {
  const { api } = host;
  api.on('before_dispatch', async (_event, context = {}) => {
    const { sessionKey, senderId, channelId: channel, conversationId: chatId } = context;
    const facts = host.facts({ sessionKey, senderId, channel, chatId });
    await host.attempt((engine) => engine.checkChat(facts, textOf(context.accountId)));
  });
  api.on('reply_dispatch', (event) => noteMessage(host, event), {
    eligibleDispatchKinds: ['agent'],
  });
  // The host skips both of those in a restricted session.
  api.on('before_model_resolve', async (_event, context) => {
    const facts = host.facts(context);
    await host.attempt((engine) => engine.checkChat(facts, textOf(context?.accountId)));
  });
  api.on('agent_end', (_event, context) => noteSpeaker(host, host.facts(context)));
}

/**
 * Stops a run that was briefed as an administrator's, if they have ceased to be one.
 * @param {import('./host.js').Host} host
 */
export function registerConfirmation(host) {
  host.api.on('before_agent_run', async (event, context) => {
    const message = await host.attempt((engine) =>
      engine.confirmStanding(textOf(context?.runId) ?? '', event?.senderIsOwner !== false),
    );
    return message ? { outcome: 'block', reason: 'privacy', message } : undefined;
  });
}
