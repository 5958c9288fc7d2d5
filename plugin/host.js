// One plugin instance's view of the host: its config, its log, and the facts of a turn.
import { attempt, configText, shared, textOf } from '../handler.js';

/**
 * @typedef {import('../handler.js').Engine} Engine
 * @typedef {import('../handler.js').Facts} Facts
 * @typedef {import('../handler.js').Logger} Logger
 * @typedef {{ list(options: object): Promise<any[]> }} Cron
 * @typedef {{ getCron?: () => Cron | undefined }} ServiceContext
 * @typedef {{ id: string, start(context?: ServiceContext): unknown, stop(): unknown }} Service
 * @typedef {object} Api the parts of OpenClaw's plugin API that we use
 * @property {any} [config]
 * @property {any} [pluginConfig]
 * @property {Logger} [logger]
 * @property {{ config?: { current?(): any } }} [runtime]
 * @property {(name: string, handler: (event: any, context: any) => unknown) => void} on
 * @property {(events: string[], handler: (event: any) => unknown, options: object) => void} [registerHook]
 * @property {(register: (context: { program: any }) => void, options: object) => void} [registerCli]
 * @property {(command: object) => void} [registerCommand]
 * @property {(create: (context: any) => object, options: object) => void} [registerTool]
 * @property {(service: Service) => void} [registerService]
 */

/**
 * The service runs in another instance than the turns do, so what it is lent is kept for the whole
 * process.
 */
const lent = /** @type {{ service?: ServiceContext }} */ (shared);

export class Host {
  /** @type {{ source: unknown, text: string | undefined } | undefined} */
  #config;

  /** @param {Api} api */
  constructor(api) {
    this.api = api;
    this.logger = api.logger ?? console;
  }

  /** @param {ServiceContext} [context] */
  start(context) {
    this.#config = undefined;
    lent.service = context;
  }

  stop() {
    this.#config = undefined;
  }

  /**
   * An edit outside the plugin's own entry makes no new instance, so the config is asked for anew
   * each time.
   */
  hostConfig() {
    return this.api.runtime?.config?.current?.() ?? this.api.config;
  }

  /** The host's config as JSON. */
  config() {
    const source = this.hostConfig();
    if (!this.#config || this.#config.source !== source) {
      const own = source?.plugins?.entries?.['intent-context'];
      const entries = {
        ...source?.plugins?.entries,
        'intent-context': { ...own, config: this.api.pluginConfig ?? own?.config },
      };
      this.#config = {
        source,
        text: configText({ ...source, plugins: { ...source?.plugins, entries } }),
      };
    }
    return this.#config.text;
  }

  /**
   * @template T
   * @param {(engine: Engine) => T | Promise<T>} work
   */
  attempt(work) {
    return attempt(this.logger, work);
  }

  /**
   * The facts in a typed hook's context.
   * @param {any} context
   * @returns {Facts}
   */
  facts(context = {}) {
    return {
      config: this.config(),
      sessionKey: textOf(context.sessionKey),
      agentId: textOf(context.agentId),
      workspaceDir: textOf(context.workspaceDir),
      channel: textOf(context.channel ?? context.messageProvider),
      senderId: textOf(context.senderId ?? context.channelContext?.sender?.id),
      chatId: textOf(context.chatId ?? context.channelContext?.chat?.id ?? context.channelId),
      trigger: textOf(context.trigger),
      provenance: textOf(context.inputProvenance?.kind),
      runId: textOf(context.runId),
    };
  }

  /**
   * Where a cron run's job delivers, which its context does not say.
   * @param {any} context
   * @returns {Promise<Facts['delivery']>}
   */
  async delivery(context) {
    const jobs = await lent.service?.getCron?.()?.list({ includeDisabled: true });
    const id = context.jobId ?? /:cron:([^:]+)/.exec(context.sessionKey)?.[1];
    const delivery = jobs?.find((job) => job.id === id)?.delivery;
    return (
      delivery && {
        mode: textOf(delivery.mode),
        channel: textOf(delivery.channel),
        to: textOf(delivery.to),
      }
    );
  }
}
