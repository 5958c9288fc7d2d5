// Discord's REST API and its gateway socket, as far as the plugin uses them. crabline's server has
// neither slash commands nor group DMs.
import { WebSocketServer } from 'ws';
import { serve } from '../../serve.js';

export const BOT = { id: '900000000000000001', username: 'rig', discriminator: '0', bot: true };
export const GUILD = {
  id: '900000000000000002',
  name: 'Home',
  roles: [],
  members: [],
  voice_states: [],
};
export const TYPE = { text: 0, direct: 1, groupDirect: 3, thread: 11 };

const OP = { dispatch: 0, heartbeat: 1, identify: 2, hello: 10, heartbeatAck: 11 };
const SOCKET_LIMITS = {
  shards: 1,
  session_start_limit: { total: 1000, remaining: 1000, reset_after: 0, max_concurrency: 1 },
};
const SLASH_COMMAND = 2;
const DISCORD_EPOCH = 1_420_070_400_000;

let count = 0;
const snowflake = () => String((BigInt(Date.now() - DISCORD_EPOCH) << 22n) + BigInt(++count));

const userOf = ({ id, name }) => ({ id, username: name, global_name: name, discriminator: '0' });
const memberOf = (user) => ({ user, roles: [], joined_at: new Date(0).toISOString() });

const messageOf = (channel, author, content) => ({
  id: snowflake(),
  type: 0,
  channel_id: channel.id,
  guild_id: channel.guild_id,
  author,
  content,
  timestamp: new Date().toISOString(),
  attachments: [],
  embeds: [],
  mentions: [],
  mention_roles: [],
  mention_everyone: false,
});

/** `channels` are as Discord's API gives them. What the bot says is added to `sent`. */
export async function mockDiscord(t, channels, sent) {
  const channelOf = (id) => channels.find((channel) => channel.id === id);
  const directWith = (id) =>
    channels.find(({ type, recipients }) => type === TYPE.direct && recipients[0].id === id);
  const commands = new Map();
  let dispatch;

  function post(chatId, { content }) {
    if (content) sent.push({ at: Date.now(), chatId, text: content });
    return messageOf(channelOf(chatId), BOT, content);
  }
  // An interaction's token starts with its channel's id.
  const routes = [
    [/^GET \/gateway\/bot$/, () => ({ url: server.url.replace('http', 'ws'), ...SOCKET_LIMITS })],
    [/^GET \/(users|(oauth2\/)?applications)\/@me$/, () => BOT],
    [/^GET \/users\/@me\/guilds$/, () => [GUILD]],
    [/^POST \/users\/@me\/channels$/, (body) => directWith(body.recipient_id)],
    [/^GET \/guilds\/\d+$/, () => GUILD],
    [/^GET \/applications\/\d+\/commands$/, () => [...commands.values()]],
    [/^(POST|PUT) \/applications\/\d+\/commands$/, register],
    [/^GET \/channels\/(\d+)$/, (_, id) => channelOf(id)],
    [/^GET \/channels\/\d+\/messages$/, () => []],
    [/^POST \/channels\/(\d+)\/messages$/, (body, id) => post(id, body)],
    [/^PATCH \/channels\/(\d+)\/messages\/\d+$/, (body, id) => post(id, body)],
    [/^POST \/interactions\/\d+\/(\d+)-\d+\/callback$/, (body, id) => post(id, body.data ?? {})],
    [/^(?:POST|PATCH) \/webhooks\/\d+\/(\d+)-/, (body, id) => post(id, body)],
    [/^DELETE |\/typing$|\/reactions\//, () => ({})],
  ];
  function register(body) {
    const added = [body].flat().map((command) => ({ id: snowflake(), ...command }));
    for (const command of added) commands.set(command.name, command);
    return Array.isArray(body) ? added : added[0];
  }
  const server = await serve((req, res, body) => {
    const call = `${req.method} ${decodeURIComponent(req.url.split('?')[0])}`;
    const [pattern, respond] = routes.find(([route]) => route.test(call)) ?? [];
    const answer = respond?.(body, pattern.exec(call)[1]);
    res.writeHead(answer ? 200 : 404, { 'content-type': 'application/json' });
    res.end(JSON.stringify(answer ?? { code: 0, message: `the mock has no ${call}` }));
  });
  t.after(server.close);

  new WebSocketServer({ server: server.server }).on('connection', (socket) => {
    let sequence = 0;
    const send = (frame) => socket.send(JSON.stringify(frame));
    socket.on('message', (data) => {
      const { op } = JSON.parse(data);
      if (op === OP.heartbeat) send({ op: OP.heartbeatAck });
      if (op !== OP.identify) return;
      dispatch = (name, d) => send({ op: OP.dispatch, s: ++sequence, t: name, d });
      dispatch('READY', { v: 10, user: BOT, application: BOT, guilds: [], session_id: 'rig' });
      dispatch('GUILD_CREATE', { ...GUILD, channels: channels.filter((it) => it.guild_id) });
    });
    send({ op: OP.hello, d: { heartbeat_interval: 45_000 } });
  });

  return {
    url: server.url,
    isConnected: () => Boolean(dispatch) && commands.has('brief'),
    write(chatId, person, text) {
      const channel = channelOf(chatId);
      const member = channel.guild_id && memberOf(userOf(person));
      dispatch('MESSAGE_CREATE', { ...messageOf(channel, userOf(person), text), member });
    },
    /** Picks a command that the bot has registered, with the rest of `text` as its first option. */
    command(chatId, person, text) {
      const channel = channelOf(chatId);
      const [, name, value] = /^\/(\S+) ?(.*)/.exec(text);
      const { id, options } = commands.get(name);
      const given = value ? [{ name: options[0].name, type: options[0].type, value }] : [];
      dispatch('INTERACTION_CREATE', {
        id: snowflake(),
        type: SLASH_COMMAND,
        application_id: BOT.id,
        token: `${chatId}-${snowflake()}`,
        channel,
        channel_id: chatId,
        guild_id: channel.guild_id,
        ...(channel.guild_id ? { member: memberOf(userOf(person)) } : { user: userOf(person) }),
        data: { id, name, type: 1, options: given },
      });
    },
  };
}
