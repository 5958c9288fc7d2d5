// The profile-injector hook. With HOOK.md and the addon it is a complete hook, so it imports no
// other file of ours. It also lends the plugin what both need: the one engine of the process, and a
// safe way to call it.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

/**
 * @typedef {typeof import('./index.d.ts')} Addon
 * @typedef {import('./index.d.ts').Clawbrief} Engine
 * @typedef {import('./index.d.ts').HostFacts} HostFacts
 * @typedef {{ info(line: string): void, warn(line: string): void }} Logger
 */

/**
 * @typedef {object} HookEvent
 * @property {string} [type]
 * @property {string} [action]
 * @property {string} [sessionKey]
 * @property {any} [context]
 * @property {unknown[]} [messages]
 */

/**
 * @typedef {object} Shared
 * @property {Addon} [addon]
 * @property {string} [addonFile]
 * @property {Engine} [engine]
 * @property {boolean} [toldOfFailure]
 * @property {boolean} [hasPlugin]
 * @property {number} [keptInstances] the plugin instances that have seen a runtime keep our text
 * @property {Promise<unknown>} [configRead]
 * @property {WeakMap<object, unknown>} [seen]
 * @property {Map<unknown, number>} [historyLengths]
 * @property {Map<string, any>} [senders]
 * @property {WeakSet<object>} [guardedBootstraps]
 * @property {Promise<void>} [traceLoading]
 * @property {() => { traceId: string }} [activeTrace]
 */

// --- What every copy of the package shares -------------------------------------------------------

export const VERSION = '0.2.0';

const globals = /** @type {Record<symbol, Shared>} */ (/** @type {unknown} */ (globalThis));

/**
 * The host loads a fresh copy of this package for each plugin instance. They all share the first
 * one's addon.
 * @type {Shared}
 */
export const shared = (globals[Symbol.for(`clawbrief@${VERSION}`)] ??= {});

// --- Loading the addon ---------------------------------------------------------------------------

/**
 * The names that the addon can have on this platform. Only loading it tells which C library Linux
 * has.
 */
export function addonNames() {
  const libraries = { linux: ['-gnu', '-musl'], win32: ['-msvc'] }[String(process.platform)] ?? [
    '',
  ];
  return libraries.map((library) => `clawbrief.${process.platform}-${process.arch}${library}.node`);
}

/**
 * The package in which an addon is published.
 * @param {string} addonName
 */
export const packageOf = (addonName) => addonName.replace(/\.(.*)\.node$/, '-$1');

/**
 * A clone and an installed copy have the addon beside this file. From a registry it comes as an
 * optional dependency.
 * @returns {Addon}
 */
export function loadAddon() {
  if (shared.addon) return shared.addon;
  const require = createRequire(import.meta.url);
  const files = addonNames().map((name) => fileURLToPath(new URL(name, import.meta.url)));
  const causes = [];
  for (const place of [...files, ...addonNames().map(packageOf)]) {
    try {
      shared.addonFile = require.resolve(place);
      return (shared.addon = require(shared.addonFile));
    } catch (error) {
      causes.push(messageOf(error).split('\n')[0]);
    }
  }
  throw new Error(
    `cannot load ${files[0]} (${causes[0]}). ` +
      'Install clawbrief with its optional dependencies. ' +
      'Or build it with `npm ci && npm run build` in a clawbrief checkout, ' +
      'which needs Rust (https://rustup.rs), and copy it there.',
  );
}

// --- Calling the engine --------------------------------------------------------------------------

function newEngine() {
  const engine = new (loadAddon().Clawbrief)();
  // A gateway whose hook was turned off while it ran is never told that it is stopping.
  process.once('exit', (code) => engine.exiting(Number(code)));
  return engine;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Calls the engine and passes on its log lines. A fault is logged and gives `undefined`, so it
 * never breaks a turn.
 * @template T
 * @param {Logger} logger
 * @param {(engine: Engine) => T | Promise<T>} work
 * @returns {Promise<T | undefined>}
 */
export async function attempt(logger, work) {
  try {
    return await work((shared.engine ??= newEngine()));
  } catch (error) {
    if (shared.engine) shared.engine.report(messageOf(error));
    else if (!shared.toldOfFailure) logger.warn(`[clawbrief] ${messageOf(error)}`);
    shared.toldOfFailure = true;
    return undefined;
  } finally {
    for (const { level, text } of shared.engine?.takeLog() ?? []) logger[level](text);
  }
}

// --- The facts of an event -----------------------------------------------------------------------

/** @type {WeakMap<object, string>} */
const configTexts = new WeakMap();

/**
 * What chooses a runtime in `models.providers`, whose keys and long catalogues are left out.
 * @param {Record<string, any>} [providers]
 */
function runtimeSettings(providers) {
  const entries = Object.entries(providers ?? {}).map(([id, provider]) => {
    const { agentRuntime, api, baseUrl } = provider ?? {};
    const models = provider?.models?.filter?.((/** @type {any} */ model) => model?.agentRuntime);
    return [id, { agentRuntime, api, baseUrl, models }];
  });
  return Object.fromEntries(entries);
}

/**
 * The parts of the host's config that the engine reads, as JSON. The host replaces its config and
 * never edits it.
 * @param {any} cfg
 * @returns {string | undefined}
 */
export function configText(cfg) {
  if (!cfg || typeof cfg !== 'object') return undefined;
  let text = configTexts.get(cfg);
  if (text === undefined) {
    const { agents, bindings, channels, commands, gateway, hooks, plugins, session, skills } = cfg;
    text = JSON.stringify({
      agents,
      bindings,
      channels,
      commands,
      gateway: { roles: gateway?.roles },
      hooks,
      models: { providers: runtimeSettings(cfg.models?.providers) },
      plugins,
      session,
      skills: { load: skills?.load },
    });
    configTexts.set(cfg, text);
  }
  return text;
}

/**
 * Ids arrive as strings or as numbers.
 * @param {unknown} value
 */
export const textOf = (value) =>
  typeof value === 'string'
    ? value
    : typeof value === 'number' || typeof value === 'bigint'
      ? String(value)
      : undefined;

/**
 * Each kind of hook event keeps the same facts under other names.
 * @param {HookEvent} event
 * @param {string} [config] stands in where the event has none
 * @returns {HostFacts}
 */
function hookFacts({ sessionKey, type, context }, config) {
  const { metadata, channelContext, sessionEntry } = (context ??= {});
  const provider =
    type === 'message' ? (context.channelId ?? metadata?.provider) : context.commandSource;
  return {
    config: configText(context.cfg) ?? config,
    sessionKey: textOf(context.sessionKey || sessionKey),
    agentId: textOf(context.agentId),
    workspaceDir: textOf(context.workspaceDir),
    channel: textOf(context.messageChannel ?? context.messageProvider ?? provider),
    senderId: textOf(context.senderId ?? metadata?.senderId ?? channelContext?.sender?.id),
    isCommand: type === 'command',
    senderName: textOf(context.senderName ?? metadata?.senderName),
    chatId: textOf(
      context.conversationId ??
        context.chatId ??
        channelContext?.chat?.id ??
        sessionEntry?.delivery?.context?.to,
    ),
  };
}

/**
 * Calls `use` once the engine has a config for `facts`. Some hook events come without one, and then
 * a worker reads its file if that has changed. Later events wait too, so that all keep their order.
 * @template T
 * @param {Engine} engine
 * @param {HostFacts} facts
 * @param {(facts: HostFacts) => T | Promise<T>} use
 */
function withConfig(engine, facts, use) {
  facts.isConfigRead = facts.config === undefined;
  const reading = facts.isConfigRead && engine.readConfigFile();
  if (reading) {
    const read = Promise.allSettled([shared.configRead, reading]);
    shared.configRead = read;
    void read.then(() => shared.configRead === read && delete shared.configRead);
  }
  return shared.configRead ? shared.configRead.then(() => use(facts)) : use(facts);
}

// --- What both hooks do: keeping the owner's files out -------------------------------------------

/**
 * Takes `USER.md` and `MEMORY.md` out of a bootstrap that is not the operator's. Each of our hooks
 * is given the event, and the first does it.
 * @param {HookEvent} event
 * @param {Logger} logger
 * @param {string} [config]
 */
export async function dropOwnersFiles(event, logger, config) {
  const files = event?.context?.bootstrapFiles;
  const guarded = (shared.guardedBootstraps ??= new WeakSet());
  if (!Array.isArray(files) || files.length === 0 || guarded.has(files)) return;
  guarded.add(files);
  await attempt(logger, (engine) =>
    withConfig(engine, hookFacts(event, config), (facts) => {
      const paths = files.map((file) => textOf(file?.path) ?? '');
      const dropped = engine.ownersFiles(facts, paths);
      files.splice(0, files.length, ...files.filter((file) => !dropped.includes(file?.path)));
    }),
  );
}

// --- The profile-injector hook -------------------------------------------------------------------

/**
 * The profile-injector hook, as the host calls it or as the plugin does.
 * @param {HookEvent} event
 * @param {Logger} logger
 * @param {string} [config]
 */
export function injectProfiles(event, logger, config) {
  return attempt(logger, async (engine) => {
    const name = `${event.type}:${event.action}`;
    if (name === 'message:received' || name === 'command:new') {
      return withConfig(engine, hookFacts(event, config), (facts) => {
        const checking = engine.checkChat(facts, textOf(event.context?.accountId));
        return checking ? checking.then(() => engine.heard(facts)) : engine.heard(facts);
      });
    }
    const files = event.context?.bootstrapFiles;
    if (name === 'agent:bootstrap' && Array.isArray(files)) {
      // Other hooks add to this list too, and an odd entry of theirs must not cost every profile.
      const present = files.map((file) => ({ name: textOf(file?.name), path: textOf(file?.path) }));
      const added = await withConfig(engine, hookFacts(event, config), (facts) =>
        engine.profileFiles(facts, present),
      );
      files.push(...added);
    }
  });
}

/**
 * @param {HookEvent} event
 * @returns {Promise<void>} resolves once any write is on disk, and never rejects
 */
export default async function profileInjector(event) {
  await dropOwnersFiles(event, console);
  await injectProfiles(event, console);
}

// --- The clawvault hook --------------------------------------------------------------------------

/** Where callers of the ClawVault hook put an event's whole name. */
const NAME_FIELDS = ['type', 'event', 'eventName', 'name', 'hook', 'trigger'];

/**
 * The clawvault hook, as the host calls it or as the plugin does.
 * @param {HookEvent & Record<string, any>} event
 * @param {Logger} logger
 * @param {string} [config]
 */
export function clawvaultEvent(event, logger, config) {
  return attempt(logger, async (engine) => {
    const context = event.context ?? {};
    const messages = event.messages;
    // Where both routes are installed, each is given the event, with the same context and messages.
    const seen = (shared.seen ??= new WeakMap());
    if (messages && seen.get(context) === messages) return;
    seen.set(context, messages);
    const session = context.previousSessionEntry ?? context.sessionEntry ?? context;
    const first = /** @type {any} */ (
      messages?.find?.((/** @type {any} */ message) => message?.role === 'user')
    );
    const details = {
      names: [`${event.type}:${event.action}`, ...NAME_FIELDS.map((field) => event[field])].filter(
        (name) => typeof name === 'string',
      ),
      text: textOf(context.content) ?? textOf(context.initialPrompt) ?? (first && contentOf(first)),
      failed: context.success === false,
      source: textOf(context.commandSource ?? context.reason),
      sessionId: textOf(session.sessionId),
      model: textOf(session.model),
      tokenEstimate: [session.totalTokens, context.tokensBefore].find(Number.isFinite),
      excerpt: textOf(
        context.previousSessionMemory?.content ?? context.previousSessionMemory?.withheld,
      ),
      hasPlugin: shared.hasPlugin,
    };
    const answer = await withConfig(engine, hookFacts(event, config), (facts) =>
      engine.continuityEvent(facts, details),
    );
    if (answer?.files.length) context.bootstrapFiles?.push(...answer.files);
    if (answer?.message) messages?.push(answer.message);
  });
}

/**
 * The text of a transcript's message.
 * @param {{ content?: any }} message
 * @returns {string}
 */
export const contentOf = ({ content }) =>
  Array.isArray(content)
    ? content.map((part) => (part?.type === 'text' ? part.text : '')).join('\n')
    : (textOf(content) ?? '');

/**
 * The export that `hooks/clawvault/HOOK.md` names.
 * @param {HookEvent} event
 * @returns {Promise<void>} resolves once any write is on disk, and never rejects
 */
export async function clawvault(event) {
  await dropOwnersFiles(event, console);
  await clawvaultEvent(event, console);
}
