// The intent tools as the model sees them. The engine checks each call and carries it out.
import { textOf } from '../handler.js';
import { FACT_TOOLS } from './fact-tools.js';
import { wakeSender } from './sender.js';

/** @param {string} description */
const text = (description) => ({ type: 'string', description });
/** @param {string} description */
const object = (description) => ({ type: 'object', additionalProperties: true, description });

/**
 * @typedef {object} ToolDefinition
 * @property {string} name
 * @property {string} label
 * @property {string} description
 * @property {object} properties its arguments, as JSON Schema
 * @property {string[]} [required]
 * @property {boolean} [fires] whether it can trigger an intent
 */

/** @type {ToolDefinition[]} */
export const TOOLS = [
  {
    name: 'log_activity',
    label: 'Log activity',
    description:
      'Note something that happened, for other agents to see. With type and data, also ' +
      'triggers each pending intent that the event matches.',
    properties: {
      text: text('What happened, in a sentence.'),
      agent: text('The name to log it under. For outside systems; leave it out.'),
      type: text('The trigger type of the event, from list_trigger_types.'),
      data: object(
        "The event's fields, which are matched against intents' conditions and fill " +
          'their templates.',
      ),
    },
    required: ['text'],
    fires: true,
  },
  {
    name: 'intent_create',
    label: 'Create an intent',
    description:
      'Wait for an event ("tell me when the parcel comes", "every time the door opens after ' +
      'ten") or for its absence ("if the washing is not done by six"), then send a message or ' +
      'leave a task for an agent. For a plain reminder at a time, use cron instead.',
    properties: {
      trigger_type: text('The kind of event, from list_trigger_types.'),
      description: text('What is awaited and why. It is the message if there is no template.'),
      notify_agent: text('The agent that is shown the intent once it fires. Default: you.'),
      trigger_data: object(
        'Conditions that must all hold: "k": value, "k_contains": text, "min_k" or "max_k": ' +
          'number, "k": ">100" or "!=home". A list of values means any; a.b is a nested field. ' +
          'Use "description": text only for what a watching agent must judge. None means any ' +
          'event of the type.',
      ),
      action_type: {
        ...text(
          'notify (default) sends a message at once. agent_task waits for the next turn of ' +
            'notify_agent.',
        ),
        enum: ['notify', 'agent_task'],
      },
      action_message_template: text("The message. {{k}} is replaced by the event's field k."),
      repeat: {
        type: 'boolean',
        description: 'Fire every time, until it is cancelled. With if_not_by: every day.',
      },
      cooldown: text('With repeat: the least time between two messages, such as "10m" or "2h".'),
      between: text('Only events in these hours count, in the user\'s time zone: "22:00-06:00".'),
      days: {
        type: 'array',
        items: { type: 'string' },
        description: 'Only on these days: mon, tue, wed, thu, fri, sat, sun.',
      },
      if_not_by: text(
        'Fire only if NO matching event has come by then: a time of day ("18:00") or an ISO ' +
          '8601 time. Word the message for that case. With repeat, events count from midnight ' +
          '(for a deadline in the small hours, from noon), or from the start of between.',
      ),
      expires_at: text('An ISO 8601 date or time. Default: in 30 days, or never with repeat.'),
      channel: text("The channel to notify on. Default: this chat's."),
      target: text(
        'Who to notify: the name of a person, a room or a circle, as the user said it ("Sam", ' +
          '"my partner", "family"). They can read the description. Default: this chat.',
      ),
    },
    required: ['trigger_type', 'description'],
  },
  {
    name: 'intent_update',
    label: 'Update an intent',
    description:
      'Mark an intent as triggered (you saw it happen), completed (you did the task) or ' +
      'cancelled. Cancelling also takes back a message from message_leave that still waits.',
    properties: {
      id: text("The intent's id."),
      status: { type: 'string', enum: ['triggered', 'completed', 'cancelled'] },
      message: text('What you saw, or what came of it.'),
      trigger_data: object("With triggered: the fields that fill the intent's template."),
    },
    required: ['id', 'status'],
    fires: true,
  },
  {
    name: 'intent_list',
    label: 'List intents',
    description:
      'List intents, newest first. Without a status, lists those that are not finished. Also ' +
      'shows whether each message from message_leave has been told.',
    properties: {
      status: {
        type: 'string',
        enum: ['pending', 'triggered', 'sending', 'completed', 'cancelled', 'expired', 'failed'],
      },
      type: text('Only this trigger type.'),
    },
  },
  {
    name: 'message_leave',
    label: 'Leave a message',
    description:
      'Leave a message for a person ("remind Sam next time he talks to you"). You are told it ' +
      'once, with its author, when they next write to you directly. Nothing is sent before then.',
    properties: {
      to: text('The name of a person or a circle, as the user said it, or "the owner".'),
      text: text('What to tell them.'),
    },
    required: ['to', 'text'],
  },
  {
    name: 'list_trigger_types',
    label: 'List trigger types',
    description:
      'List the kinds of event that an intent can wait for, with the fields and example values ' +
      'of their recent events. Call it before intent_create, and use those field names.',
    properties: {},
  },
];

/**
 * The host shows the model an error's message, and shows an HTTP caller only that of an error with
 * this name.
 * @param {number} status
 * @param {string} message
 */
const refusal = (status, message) =>
  Object.assign(new Error(message), { name: 'ToolInputError', status });

/**
 * Arguments nested so deeply that they cannot be written out become no JSON at all, which the
 * engine refuses.
 * @param {unknown} args
 */
function jsonOf(args) {
  try {
    return JSON.stringify(args);
  } catch {
    return '';
  }
}

/**
 * A tool's context has other names for some facts than a hook's has.
 * @param {import('./host.js').Host} host
 * @param {any} context
 */
function factsOf(host, context) {
  const facts = host.facts({
    sessionKey: context.sessionKey,
    agentId: context.agentId,
    workspaceDir: context.workspaceDir,
    channel: context.messageChannel,
    senderId: context.requesterSenderId,
    chatId: context.nativeChannelId,
  });
  return { ...facts, senderIsOwner: context.senderIsOwner === true };
}

/**
 * @param {import('./host.js').Host} host
 * @param {any} context the tool's context
 * @param {string} name
 * @param {unknown} args
 */
async function call(host, context, name, args) {
  const answer = await host.attempt((engine) => {
    const toolCall = {
      name,
      args: jsonOf(args ?? {}),
      origin: textOf(context.conversationReadOrigin),
      to: textOf(context.deliveryContext?.to),
      accountId: textOf(context.deliveryContext?.accountId),
    };
    return engine.callTool(factsOf(host, context), toolCall);
  });
  if (!answer) throw refusal(500, "clawbrief is not working; the gateway's log says why");
  if (answer.status !== 200) throw refusal(answer.status, answer.text);
  return { content: [{ type: 'text', text: answer.text }], details: JSON.parse(answer.text) };
}

/** @param {import('./host.js').Host} host */
export function registerTools(host) {
  for (const { properties, required, fires, ...about } of [...TOOLS, ...FACT_TOOLS]) {
    const parameters = {
      type: 'object',
      properties,
      ...(required && { required }),
      additionalProperties: false,
    };
    const create = (context = {}) => ({
      ...about,
      parameters,
      /** @type {(callId: string, args: unknown) => Promise<object>} */
      async execute(_callId, args) {
        const result = await call(host, context, about.name, args);
        if (fires) await wakeSender(host);
        return result;
      },
    });
    host.api.registerTool?.(create, { name: about.name });
  }
}
