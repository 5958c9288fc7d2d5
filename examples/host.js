// A stand-in for OpenClaw that sends clawbrief the events that the real host sends, in the same
// order and shape. The demo, the tests and the benchmark drive it.
import profileInjector, { shared } from '../handler.js';
import clawvault from '../hooks/clawvault/handler.js';
import plugin from '../plugin/index.js';

/** The hooks in the managed folder, by name. */
export const HOOKS = { 'profile-injector': profileInjector, clawvault };

let runs = 0;

export class StandIn {
  /** What the plugin logged. */
  log = [];
  typed = new Map();
  hooks = [];
  services = [];
  tools = new Map();
  httpRoutes = [];

  /**
   * `config` is the host's whole config. `routes` says how clawbrief is installed: as managed
   * `hooks`, as a `plugin`, or both. `api` adds to what the plugin is given.
   */
  constructor({ config, workspace, routes = ['hooks', 'plugin'], api }) {
    Object.assign(this, { config, workspace });
    if (routes.includes('hooks'))
      this.hooks.push(...Object.values(HOOKS).map((handler) => ({ handler })));
    if (!routes.includes('plugin')) return;
    const note = (line) => this.log.push(line);
    plugin.register({
      config,
      logger: { info: note, warn: note, error: note },
      on: (name, handler) => this.typed.set(name, [...(this.typed.get(name) ?? []), handler]),
      registerHook: (events, handler) => this.hooks.push({ events, handler }),
      registerHttpRoute: (route) => this.httpRoutes.push(route),
      registerService: (service) => this.services.push(service),
      registerTool: (create, { name }) => this.tools.set(name, create),
      registerAgentToolResultMiddleware: (filter) => (this.resultFilter = filter),
      registerTextTransforms: (transforms) => (this.transforms = transforms),
      registerMemoryCorpusSupplement: (supplement) => (this.supplement = supplement),
      ...api,
    });
  }

  async start(context = {}) {
    for (const service of this.services)
      await service.start({ config: this.config, workspaceDir: this.workspace, ...context });
    await this.hook('gateway:startup', 'gateway:startup', {
      cfg: this.config,
      workspaceDir: this.workspace,
    });
    return this;
  }

  async stop() {
    await this.hook('gateway:shutdown', 'gateway:shutdown', { reason: 'gateway stopping' });
    for (const service of this.services) await service.stop();
  }

  /** Sends a hook event such as `agent:bootstrap`, and returns it. */
  async hook(name, sessionKey, context) {
    const [, type, action] = /^(\w+):(.*)$/.exec(name);
    const event = { type, action, sessionKey, context, timestamp: new Date(), messages: [] };
    for (const { events, handler } of this.hooks)
      if (!events || events.includes(name)) await handler(event);
    return event;
  }

  /** Sends a typed plugin event such as `before_prompt_build`, and returns the last answer. */
  async emit(name, event, context) {
    let answer;
    for (const handler of this.typed.get(name) ?? [])
      answer = (await handler(event, context)) ?? answer;
    return answer;
  }

  /**
   * The context of a typed event for a message `from` somebody, in a `room` or directly, under
   * default routing.
   */
  context({
    from,
    room,
    channel = 'telegram',
    agent = 'main',
    key,
    chat = room ?? from,
    ...rest
  } = {}) {
    const sessionKey = key ?? `agent:${agent}:${room ? `${channel}:group:${room}` : 'main'}`;
    const ids = {
      senderId: from,
      chatId: chat,
      channelId: chat,
      channel,
      messageProvider: channel,
    };
    const runId = rest.runId ?? `run-${++runs}`;
    return {
      runId,
      trace: { traceId: runId },
      agentId: agent,
      sessionKey,
      workspaceDir: this.workspace,
      trigger: 'user',
      ...ids,
      ...rest,
    };
  }

  /** `message:received`, which has neither the config nor the workspace. */
  received({ text = 'hello', name, ...who }) {
    const { sessionKey, channel, senderId, chatId } = this.context(who);
    const metadata = { provider: channel, senderId, senderName: name };
    return this.hook('message:received', sessionKey, {
      content: text,
      channelId: channel,
      conversationId: `${channel}:${chatId}`,
      metadata,
    });
  }

  /** `agent:bootstrap`, which has no sender. Returns the files. */
  async bootstrap(who, extra) {
    const { sessionKey, agentId, workspaceDir } = this.context(who);
    const context = {
      workspaceDir,
      bootstrapFiles: [],
      cfg: this.config,
      sessionKey,
      agentId,
      ...extra,
    };
    return (await this.hook('agent:bootstrap', sessionKey, context)).context.bootstrapFiles;
  }

  /** `before_prompt_build`. Returns the text that goes before the message. */
  async prompt({ text = 'hello', ...who }) {
    const event = { prompt: text, messages: [] };
    const answer = await this.emit('before_prompt_build', event, this.context(who));
    return answer?.prependContext ?? '';
  }

  /** `before_dispatch`. Resolves when the message may go on, or to what is said in its place. */
  async dispatch({ text = 'hello', ...who }) {
    const { sessionKey, channel, senderId, chatId } = this.context(who);
    const context = { sessionKey, senderId, channelId: channel, conversationId: chatId };
    return (await this.emit('before_dispatch', { content: text }, context))?.text;
  }

  /** `before_model_resolve`, with which a run begins. Returns `who`, with the run's id. */
  async begin({ text = 'hello', ...who }) {
    const context = this.context(who);
    await this.emit('before_model_resolve', { prompt: text }, context);
    return { ...who, runId: context.runId, trace: context.trace };
  }

  /** `before_agent_run`. Returns what is said in place of the run, if it is stopped. */
  async gate(who, event) {
    return (await this.emit('before_agent_run', { ...event }, this.context(who))).message;
  }

  /** `before_tool_call`, for one of the host's own tools in the run of `who`. */
  beforeTool(who, toolName, params, event) {
    const { sessionKey, runId, channel, senderId, chatId } = this.context(who);
    const context = { sessionKey, runId, channelId: chatId, requester: { channel, senderId } };
    return this.emit(
      'before_tool_call',
      { toolName, params, toolCallId: 'call', ...event },
      context,
    );
  }

  /** What the model is shown of a tool's `text`. */
  async afterTool(who, toolName, text) {
    const { sessionKey, runId } = this.context(who);
    const event = { toolName, toolCallId: 'call', result: { content: [{ type: 'text', text }] } };
    const { result } = (await this.resultFilter(event, { sessionKey, runId })) ?? event;
    return result.content[0].text;
  }

  /** `text` after the filters on the model's `input` or `output`, in the run of `who`. */
  filtered(who, direction, text) {
    shared.activeTrace = () => this.context(who).trace;
    const result = this.transforms[direction].reduce(
      (all, { from, to }) => all.replace(from, to),
      text,
    );
    delete shared.activeTrace;
    return result;
  }

  /** `message:sent`, which has only the chat. */
  async sent({ text, ...who }) {
    const { sessionKey, channel, chatId } = this.context(who);
    const event = { to: chatId, content: text, success: true };
    const chat = { channelId: channel, conversationId: chatId };
    await this.emit('message_sent', event, { ...chat, sessionKey });
    return this.hook('message:sent', sessionKey, { ...event, ...chat });
  }

  /**
   * `/new` or `/reset`: the hook event, which is returned, and then the typed one with the old
   * `messages`.
   */
  async reset({ command = 'new', messages = [], ...who }, extra) {
    const { sessionKey, agentId, workspaceDir, channel, senderId } = this.context(who);
    const context = {
      agentId,
      commandSource: channel,
      senderId,
      workspaceDir,
      cfg: this.config,
      ...extra,
    };
    const event = await this.hook(`command:${command}`, sessionKey, context);
    await this.emit(
      'before_reset',
      { messages, reason: command },
      { agentId, sessionKey, workspaceDir },
    );
    return event;
  }

  /**
   * Calls a tool in a turn `from` somebody or, without `who`, as `/tools/invoke` does. Returns its
   * result, or throws its refusal.
   */
  async tool(name, args, who) {
    const { agentId, sessionKey, channel, senderId, chatId } = this.context(who);
    const caller = who
      ? {
          messageChannel: channel,
          requesterSenderId: senderId,
          nativeChannelId: senderId && chatId,
          conversationReadOrigin: 'delegated',
        }
      : { senderIsOwner: true, conversationReadOrigin: 'direct-operator' };
    const deliveryContext = chatId && { channel, to: `${channel}:${chatId}`, accountId: 'default' };
    const context = { agentId, sessionKey, deliveryContext, ...caller, ...who?.context };
    const tool = this.tools.get(name)(context);
    const { details } = await tool.execute('call', args);
    return details;
  }

  /** A whole turn. `told` is everything that clawbrief put into the model's request. */
  async turn({ text = 'hello', reply = 'Noted.', name, ...who }) {
    who.runId ??= `run-${++runs}`;
    if (who.from) await this.received({ ...who, text, name });
    const files = await this.bootstrap(who);
    const prompt = await this.prompt({ ...who, text });
    const say = (role, words) => ({
      role,
      content: [{ type: 'text', text: words }],
      timestamp: Date.now(),
    });
    const end = {
      messages: [say('user', text), say('assistant', reply)],
      success: true,
      runId: who.runId,
    };
    await this.emit('agent_end', end, this.context(who));
    if (who.from) await this.sent({ ...who, text: reply });
    const sections = files.map((file) => `## ${file.path}\n${file.content}`);
    return { files, prompt, told: [...sections, prompt].join('\n').trim() };
  }
}
