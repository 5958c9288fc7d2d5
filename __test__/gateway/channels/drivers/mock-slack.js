// Slack's Web API and its Socket Mode, which is the plugin's default. crabline's server has neither
// that mode nor slash commands.
import { WebSocketServer } from 'ws';
import { serve } from '../../serve.js';

const TEAM = 'T0HOME0001';
const APP = 'A0RIG00001';
const SENDS = /^chat\.(postMessage|postEphemeral|update|(start|append|stop)Stream)$/;

let count = 0;
const timestamp = () => `${Math.floor(Date.now() / 1000)}.${String(++count).padStart(6, '0')}`;

/** A streamed reply comes in chunks. */
const wordsOf = ({ text, markdown_text: markdown, chunks = '[]' }) =>
  text ??
  markdown ??
  JSON.parse(chunks)
    .map((chunk) => chunk.text ?? '')
    .join('');

const typeOf = (chat) => (chat.is_im ? 'im' : chat.is_mpim ? 'mpim' : 'channel');

/** `chats` are as `conversations.info` gives them. What the bot says is added to `sent`. */
export async function mockSlack(t, chats, sent) {
  const chatOf = (id) => chats.find((chat) => chat.id === id || chat.user === id);
  function post(fields) {
    const { id } = chatOf(fields.channel);
    const text = wordsOf(fields);
    if (text) sent.push({ at: Date.now(), chatId: id, text });
    return { channel: id, ts: fields.ts ?? timestamp() };
  }
  const methods = {
    'apps.connections.open': () => ({ url: server.url.replace('http', 'ws') }),
    'auth.test': () => ({ user_id: 'U0RIG00001', bot_id: 'B0RIG00001', team_id: TEAM }),
    'conversations.info': ({ channel }) => ({ channel: chatOf(channel) }),
    'conversations.open': ({ users }) => ({ channel: chatOf(users) }),
    'conversations.history': () => ({ messages: [] }),
    'conversations.replies': () => ({ messages: [] }),
    'users.info': ({ user }) => ({ user: { id: user, name: user.toLowerCase(), profile: {} } }),
  };
  const server = await serve((req, res, json, raw) => {
    const [, method, chatId] = req.url.split('/');
    const fields = raw.startsWith('{') ? json : Object.fromEntries(new URLSearchParams(raw));
    if (method === 'respond') post({ ...fields, channel: chatId });
    const answer = SENDS.test(method) ? post(fields) : methods[method]?.(fields);
    res.writeHead(200, { 'content-type': 'application/json' });
    res.end(JSON.stringify({ ok: true, ...answer }));
  });
  t.after(server.close);

  let socket;
  new WebSocketServer({ server: server.server }).on('connection', (connected) => {
    socket = connected;
    socket.send(JSON.stringify({ type: 'hello' }));
  });
  function send(type, fields) {
    const payload = { team_id: TEAM, api_app_id: APP, ...fields };
    socket.send(JSON.stringify({ type, envelope_id: timestamp(), payload }));
  }

  return {
    url: `${server.url}/`,
    isConnected: () => Boolean(socket),
    write({ chatId, threadTs }, person, text) {
      const ts = timestamp();
      const where = { channel: chatId, channel_type: typeOf(chatOf(chatId)), thread_ts: threadTs };
      const event = { type: 'message', user: person.id, text, ts, event_ts: ts, ...where };
      send('events_api', { type: 'event_callback', event_id: ts, event });
    },
    command({ chatId }, person, command, text) {
      send('slash_commands', {
        command,
        text,
        user_id: person.id,
        user_name: person.id.toLowerCase(),
        channel_id: chatId,
        channel_name: chatOf(chatId).name ?? 'directmessage',
        trigger_id: timestamp(),
        response_url: `${server.url}/respond/${chatId}`,
      });
    },
  };
}
