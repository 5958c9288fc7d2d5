// Carries each turn to the engine, and its briefing back.

/** @param {import('./host.js').Host} host */
export function registerTurns(host) {
  host.api.on('before_prompt_build', (_event, context) =>
    host.attempt(async (engine) => {
      const facts = host.facts(context);
      if (facts.trigger === 'cron') facts.delivery = await host.delivery(context);
      const prependContext = await engine.prompt(facts);
      return prependContext ? { prependContext } : undefined;
    }),
  );
}
