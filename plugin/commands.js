// `openclaw brief …` on the host's command line, and `/brief` in a chat.
import { textOf } from '../handler.js';

const descriptor = {
  name: 'brief',
  description: 'See what the agent is told and why, and fix it',
  hasSubcommands: true,
};

/** @param {import('./host.js').Host} host */
export function registerCommands(host) {
  host.api.registerCli?.(
    ({ program }) => {
      const command = program.command(descriptor.name).description(descriptor.description);
      const passThrough = command.helpOption(false).allowUnknownOption().argument('[args...]');
      passThrough.action(async (/** @type {string[]} */ args) =>
        (await import('../bin/run.js')).run(args),
      );
    },
    { descriptors: [descriptor] },
  );

  host.api.registerCommand?.({
    name: 'brief',
    description: 'Show your id, and which profile the agent has for you',
    // Somebody who has no profile yet needs it most, and it tells them only about themselves.
    requireAuth: false,
    acceptsArgs: true,
    async handler(/** @type {any} */ context) {
      const facts = { ...host.facts(context), chatId: textOf(context.from), isCommand: true };
      await host.attempt((engine) => engine.heardCommand(facts));
      const text = await host.attempt(async (engine) => {
        const reply = await engine.chatCommand(facts, textOf(context.args) ?? '');
        if (reply.change) await host.changeConfig(reply.change);
        return reply.text;
      });
      return { text: text ?? "That did not work. The gateway's log says why." };
    },
  });
}
