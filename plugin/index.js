// The plugin: it gives each turn what only a plugin can know, and registers the hooks for installs
// that have no others.
import { injectProfiles, shared } from '../handler.js';
import { registerCommands } from './commands.js';
import { registerContinuity } from './continuity.js';
import { registerPrivateChats } from './fact-tools.js';
import { registerGuard } from './guard.js';
import { Host } from './host.js';
import { registerPage } from './page.js';
import { startSender, stopSender } from './sender.js';
import { registerSources } from './sources.js';
import { registerConfirmation, registerSpeakers } from './speakers.js';
import { registerTools } from './tools.js';
import { registerTurns } from './turns.js';

const LIVE_SETTINGS = ['guard', 'circles', 'ownerRooms', 'shownFields'].map(
  (name) => `plugins.entries.intent-context.config.${name}`,
);

export default {
  id: 'intent-context',
  name: 'clawbrief',
  description:
    'Briefs an agent before each turn: who it is talking to, where it left off, ' +
    'and what is waiting for it.',

  /**
   * The host calls this for several instances, and in discovery too, so it starts nothing.
   * @param {import('./host.js').Api} api
   */
  register(api) {
    const host = new Host(api);
    // A reload restarts the channels, and would cut off the reply to the command that caused it.
    api.registerReload?.({ noopPrefixes: LIVE_SETTINGS });
    registerSpeakers(host);
    registerTurns(host);
    registerConfirmation(host);
    registerGuard(host);
    registerContinuity(host);
    registerCommands(host);
    registerTools(host);
    registerPrivateChats(host);
    registerSources(host);
    registerPage(host);
    api.registerHook?.(
      ['agent:bootstrap', 'message:received', 'command:new'],
      (event) => injectProfiles(event, host.logger, host.config()),
      { name: 'profile-injector', description: 'Contact and room profiles' },
    );
    api.registerService?.({
      id: 'clawbrief',
      async start(context) {
        host.start(context);
        await startSender(host);
      },
      async stop() {
        await stopSender(host);
        // An event that waits for the config file has not yet reached the engine.
        await shared.configRead;
        await host.attempt((engine) => engine.finishWrites());
        host.stop();
      },
    });
  },
};
