// `openclaw brief …` on the host's command line, and `/brief` in a chat.
import { textOf } from '../handler.js';
import { deliver } from './transport.js';

const ASIDE_TIMEOUT_MS = 20_000;

const descriptor = {
  name: 'brief',
  description: 'See what the agent is told and why, and fix it',
  hasSubcommands: true,
};

/**
 * Sends what a command has for a direct chat, and says whether it went.
 * @param {import('./host.js').Host} host
 * @param {import('../index.d.ts').OwnerNotice} aside
 */
async function sendAside(host, aside) {
  const send = { ...aside, token: '', timeoutMs: ASIDE_TIMEOUT_MS };
  const { reason } = await deliver(send, host.hostConfig());
  if (reason) host.logger.warn(`[clawbrief] /brief cannot write to a direct chat: ${reason}`);
  return !reason;
}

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
    description: 'See and change what the agent keeps about you: me, forget, link',
    // Somebody who has no profile yet needs it most, and it tells them only about themselves.
    requireAuth: false,
    acceptsArgs: true,
    async handler(/** @type {any} */ context) {
      const facts = { ...host.facts(context), chatId: textOf(context.from), isCommand: true };
      await host.attempt((engine) => engine.heardCommand(facts));
      const text = await host.attempt(async (engine) => {
        const args = textOf(context.args) ?? '';
        const reply = await engine.chatCommand(facts, args, textOf(context.accountId));
        if (reply.changes.length > 0) await host.changeConfig(...reply.changes);
        const isSent = !reply.aside || (await sendAside(host, reply.aside));
        return isSent ? reply.text : (reply.ifNotSent ?? reply.text);
      });
      return { text: text ?? "That did not work. The gateway's log says why." };
    },
  });
}
