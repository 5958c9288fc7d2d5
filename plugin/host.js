// One plugin instance's view of the host: its config, its log, and the facts of a turn.
import { attempt, configText, shared, textOf } from '../handler.js';
import { deliver } from './transport.js';

/**
 * @typedef {import('../handler.js').Engine} Engine
 * @typedef {import('../handler.js').HostFacts} HostFacts
 * @typedef {import('../handler.js').Logger} Logger
 * @typedef {{ list(options: object): Promise<any[]> }} Cron
 * @typedef {{ getCron?: () => Cron | undefined }} ServiceContext
 * @typedef {{ id: string, start(context?: ServiceContext): unknown, stop(): unknown }} Service
 * @typedef {(event: any, context: any) => unknown} Handler
 * @typedef {{ current?(): any, mutateConfigFile?(request: object): Promise<unknown> }} LiveConfig
 * @typedef {(context: { program: any }) => void} CliRegistrar
 * @typedef {(events: string[], handler: Handler, options: object) => void} RegisterHook
 * @typedef {object} Api the parts of OpenClaw's plugin API that we use
 * @property {any} [config]
 * @property {(policy: object) => void} [registerReload]
 * @property {Logger} [logger]
 * @property {{ config?: LiveConfig }} [runtime]
 * @property {(name: string, handler: Handler, options?: object) => void} on
 * @property {RegisterHook} [registerHook]
 * @property {(register: CliRegistrar, options: object) => void} [registerCli]
 * @property {(command: object) => void} [registerCommand]
 * @property {(create: (context: any) => object, options: object) => void} [registerTool]
 * @property {(filter: Handler, options: object) => void} [registerAgentToolResultMiddleware]
 * @property {(transforms: object) => void} [registerTextTransforms]
 * @property {(supplement: object) => void} [registerMemoryCorpusSupplement]
 * @property {{ controls?: { registerControlUiDescriptor?(tab: object): void } }} [session]
 * @property {(route: object) => void} [registerHttpRoute]
 * @property {(service: Service) => void} [registerService]
 */

/**
 * The service runs in another instance than the turns do, so what it is lent is kept for the whole
 * process.
 */
const lent = /** @type {{ service?: ServiceContext }} */ (shared);

const NOTICE_TIMEOUT_MS = 60_000;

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
   * Most edits make no new instance, so the config is asked for anew each time.
   */
  hostConfig() {
    return this.api.runtime?.config?.current?.() ?? this.api.config;
  }

  /** The host's config as JSON. */
  config() {
    const source = this.hostConfig();
    if (!this.#config || this.#config.source !== source) {
      this.#config = { source, text: configText(source && { ...source }) };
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
   * @returns {HostFacts}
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
      sourceKey: textOf(context.inputProvenance?.sourceSessionKey),
      sourceTool: textOf(context.inputProvenance?.sourceTool),
      trace: textOf(context.trace?.traceId),
      runId: textOf(context.runId),
    };
  }

  /**
   * Whether the run is known to be the operator's, which the guard never touches.
   * @param {any} context
   */
  isOperator(context) {
    return typeof context?.runId === 'string' && shared.engine?.isOperator(context.runId) === true;
  }

  /**
   * Whether a fault must stop what a run that is not known to be the operator's is doing.
   * @param {any} context
   * @param {{ senderId?: unknown, senderIsOwner?: unknown }} [sender] as the host has them
   */
  mustRefuse(context, sender) {
    const config = this.hostConfig();
    const own = config?.plugins?.entries?.['intent-context']?.config;
    if (own?.guard?.enabled === false) return false;
    if (shared.engine) return Boolean(context?.runId);
    // Without the addon, only the host's word can tell who is no owner.
    const hasOwner = config?.commands?.ownerAllowFrom?.length > 0;
    return hasOwner && Boolean(sender?.senderId) && sender?.senderIsOwner === false;
  }

  /** The trace under which the host is now working, once `loadTrace` has been called. */
  trace() {
    return shared.activeTrace?.().traceId;
  }

  async loadTrace() {
    shared.traceLoading ??= import('openclaw/plugin-sdk/diagnostic-runtime').then(
      (sdk) => void (shared.activeTrace = sdk.createDiagnosticTraceContextFromActiveScope),
      // The guard then takes the strictest of the runs that are going on.
      () => {},
    );
    await shared.traceLoading;
    return this.trace();
  }

  /**
   * Sends without keeping the turn waiting.
   * @param {import('../index.d.ts').OwnerNotice} [notice]
   */
  tellOwner(notice) {
    if (!notice) return;
    void this.attempt(async () => {
      const send = { ...notice, token: '', timeoutMs: NOTICE_TIMEOUT_MS };
      const { reason } = await deliver(send, this.hostConfig());
      if (reason) throw new Error(`cannot tell the owner of a refusal: ${reason}`);
    });
  }

  /** @param {import('../index.d.ts').ListChange[]} changes to make in one write */
  async changeConfig(...changes) {
    const mutate = (/** @type {any} */ config) => {
      for (const { key, removed, added } of changes) {
        const parent = key.slice(0, -1).reduce((outer, name) => (outer[name] ??= {}), config);
        const name = key[key.length - 1];
        const kept = [parent[name] ?? []].flat().filter((entry) => !removed.includes(entry));
        parent[name] = [...new Set([...kept, ...added])];
      }
    };
    const write = this.api.runtime?.config?.mutateConfigFile;
    if (!write) throw new Error('this host does not let a plugin change its config');
    await write({ afterWrite: { mode: 'auto' }, mutate });
  }

  /**
   * Where a cron run's job delivers, which its context does not say.
   * @param {any} context
   * @returns {Promise<HostFacts['delivery']>}
   */
  async delivery(context) {
    const jobs = await lent.service?.getCron?.()?.list({ includeDisabled: true });
    const id = context.jobId ?? /:cron:([^:]+)/.exec(context.sessionKey)?.[1];
    const { delivery, sessionTarget, sessionKey } = jobs?.find((job) => job.id === id) ?? {};
    return (
      delivery && {
        mode: textOf(delivery.mode),
        channel: textOf(delivery.channel),
        to: textOf(delivery.to),
        session: sessionTarget === 'current' ? textOf(sessionKey) : undefined,
      }
    );
  }
}
