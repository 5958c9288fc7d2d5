// Carries each turn to the engine, and its briefing back.
import { textOf } from '../handler.js';
import { noteHistory } from './continuity.js';

/** @param {import('./host.js').Host} host */
export function registerTurns(host) {
  host.api.on('before_prompt_build', (event, context) =>
    host.attempt(async (engine) => {
      const facts = host.facts(context);
      if (facts.trigger === 'cron') facts.delivery = await host.delivery(context);
      noteHistory(event, context);
      // Some runtimes put earlier messages into `prompt`, and then give the request apart.
      const prependContext = await engine.prompt(
        facts,
        textOf(event?.currentUserMessage ?? event?.prompt),
      );
      return prependContext ? { prependContext } : undefined;
    }),
  );
}
