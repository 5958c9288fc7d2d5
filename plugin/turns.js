// Carries each message to the engine on its way to the model, and its briefing back.
import { setTimeout as sleep } from 'node:timers/promises';
import { dropOwnersFiles, textOf } from '../handler.js';
import { hasFailed, noteHistory } from './continuity.js';
import { keptPrompt, runtimeSigns } from './runtimes.js';

const POLL_MS = 100;
/** The host gives up on a message that no run has taken after five minutes. */
const MAX_WAIT_MS = 240_000;
const BROKEN = "I can't answer here just now. The gateway's log says why.";

/**
 * @param {import('./host.js').Host} host
 * @param {any} context
 */
async function runFacts(host, context) {
  const facts = host.facts(context);
  facts.trace ??= await host.loadTrace();
  if (facts.trigger === 'cron') facts.delivery = await host.delivery(context);
  return facts;
}

/**
 * Holds a message while another sender's run has its session, or answers it without the model.
 * @param {import('./host.js').Host} host
 * @param {any} event
 * @param {any} context
 */
async function admit(host, event, context) {
  const { sessionKey, senderId, channelId: channel, conversationId: chatId } = context;
  const facts = await runFacts(host, { sessionKey, senderId, channel, chatId });
  const deadline = Date.now() + MAX_WAIT_MS;
  for (;;) {
    const isOverdue = Date.now() > deadline;
    const holdup = await host.attempt((engine) =>
      engine.admit(facts, textOf(event?.content) ?? '', isOverdue),
    );
    if (!holdup) return undefined;
    host.tellOwner(holdup.notice);
    if (holdup.reply) return { handled: true, text: holdup.reply };
    await sleep(POLL_MS);
  }
}

/**
 * @param {import('./host.js').Host} host
 * @param {any} event
 * @param {any} context
 */
async function gate(host, event, context) {
  if (host.isOperator(context)) return { outcome: 'pass' };
  const holdup = await host.attempt((engine) => {
    const facts = { ...host.facts(context), senderIsOwner: event?.senderIsOwner === true };
    return engine.gateRun(facts, textOf(event?.systemPrompt) ?? '', textOf(event?.prompt) ?? '');
  });
  host.tellOwner(holdup?.notice);
  const isBroken = holdup === undefined && host.mustRefuse(context, event);
  const message = isBroken ? BROKEN : holdup?.reply;
  return message ? { outcome: 'block', reason: 'privacy', message } : { outcome: 'pass' };
}

/** @param {import('./host.js').Host} host */
export function registerTurns(host) {
  const { api } = host;
  api.on('before_dispatch', (event, context = {}) => admit(host, event, context));
  api.on('before_model_resolve', async (event, context) => {
    await host.attempt(async (engine) =>
      engine.beginRun(await runFacts(host, context), textOf(event?.prompt) ?? ''),
    );
  });
  // Under a name of its own, so that it goes on when a part's hook is disabled.
  api.registerHook?.(
    ['agent:bootstrap'],
    (event) => dropOwnersFiles(event, host.logger, host.config()),
    { name: 'clawbrief-guard', description: 'Keeps USER.md and MEMORY.md to the owner' },
  );
  api.on('before_prompt_build', (event, context) =>
    host.attempt(async (engine) => {
      const facts = await runFacts(host, context);
      noteHistory(event, context);
      // Some runtimes put earlier messages into `prompt`, and then give the request apart.
      const message = textOf(event?.currentUserMessage ?? event?.prompt);
      if (engine.keepsText(runtimeSigns(event, context)))
        return keptPrompt(host, { event, context, facts, message });
      const prependContext = await engine.prompt(facts, message);
      return prependContext ? { prependContext } : undefined;
    }),
  );
  api.on('before_agent_run', (event, context) => gate(host, event, context));
  api.on('subagent_spawned', (_event, context) =>
    host.attempt((engine) =>
      engine.noteSubagent(context.requesterSessionKey ?? '', context.childSessionKey ?? ''),
    ),
  );
  api.on('agent_end', async (event, context) => {
    await host.attempt((engine) => engine.endRun(textOf(context?.runId) ?? '', hasFailed(event)));
  });
}
