// A Matrix homeserver without encryption. crabline's keeps locks in the account's real home folder,
// whatever HOME says, and cannot have somebody join a room without speaking.
import { serve, until } from '../../serve.js';

export const BOT = '@rig:matrix.test';

/** `rooms` gives each room's `name` and `members`. One without a name is a direct chat. */
export async function mockMatrix(t, rooms, sent) {
  const events = [];
  let hasSynced = false;

  function add(room_id, sender, type, content, state_key) {
    const event_id = `$Event${events.length}`;
    const origin_server_ts = Date.now();
    events.push({ room_id, sender, type, content, state_key, event_id, origin_server_ts });
    return event_id;
  }
  const join = (room, user, more) =>
    add(room, user, 'm.room.member', { membership: 'join', ...more }, user);
  const direct = {};
  for (const [room, { name, members }] of Object.entries(rooms)) {
    add(room, members[0], 'm.room.create', { room_version: '10' }, '');
    if (name) add(room, members[0], 'm.room.name', { name }, '');
    else direct[members[0]] = [room];
    for (const user of [BOT, ...members]) join(room, user, { is_direct: !name });
  }

  const inRoom = (room, from = 0) => events.slice(from).filter((event) => event.room_id === room);
  const stateOf = (room, type, key = '') =>
    inRoom(room).findLast((event) => event.type === type && event.state_key === key)?.content;
  function membersOf(room) {
    const joins = inRoom(room).filter((event) => event.type === 'm.room.member');
    return { joined: Object.fromEntries(joins.map((event) => [event.state_key, {}])) };
  }
  async function sync(since) {
    hasSynced ||= since > 0;
    await until(() => events.length > since, 'events', 1000).catch(() => {});
    const news = Object.keys(rooms).map((id) => [id, { timeline: { events: inRoom(id, since) } }]);
    return {
      next_batch: String(events.length),
      account_data: { events: since > 0 ? [] : [{ type: 'm.direct', content: direct }] },
      rooms: { join: Object.fromEntries(news) },
    };
  }
  function post(room, content) {
    sent.push({ at: Date.now(), chatId: room, text: content.body });
    return { event_id: add(room, BOT, 'm.room.message', content) };
  }
  const routes = [
    [/\/versions$/, () => ({ versions: ['v1.11'] })],
    [/\/whoami$/, () => ({ user_id: BOT, device_id: 'RIG' })],
    [/\/capabilities$/, () => ({ capabilities: {} })],
    [/\/pushrules\/$/, () => ({ global: {} })],
    [/\/filter$/, () => ({ filter_id: '1' })],
    [/\/sync$/, (_, { query }) => sync(Number(query.get('since')))],
    [/\/account_data\/m\.direct$/, () => direct],
    [/\/joined_rooms$/, () => ({ joined_rooms: Object.keys(rooms) })],
    [/\/rooms\/(.+)\/joined_members$/, ([room]) => membersOf(room)],
    [/\/rooms\/(.+)\/state\/([^/]+)\/?(.*)$/, (parts) => stateOf(...parts)],
    [/\/event\/(.+)$/, ([id]) => events.find((event) => event.event_id === id)],
    [/\/rooms\/(.+)\/send\/m\.room\.message\//, ([room], { body }) => post(room, body)],
    [/\/send\//, () => ({ event_id: '$Reaction' })],
    [/\/(typing|receipt|profile)\//, () => ({})],
  ];
  const server = await serve(async (req, res, body) => {
    const { pathname, searchParams: query } = new URL(req.url, server.url);
    const route = decodeURIComponent(pathname);
    const [pattern, respond] = routes.find(([known]) => known.test(route)) ?? [];
    const answer = await respond?.(pattern.exec(route).slice(1), { query, body });
    res.writeHead(answer ? 200 : 404, { 'content-type': 'application/json' });
    res.end(JSON.stringify(answer ?? { errcode: 'M_NOT_FOUND', error: route }));
  });
  t.after(server.close);

  return {
    url: server.url,
    isConnected: () => hasSynced,
    join,
    /** Gives the message's id, which can be the `threadId` of later ones. */
    write({ chatId, threadId }, person, body) {
      const thread = threadId && { 'm.relates_to': { rel_type: 'm.thread', event_id: threadId } };
      return add(chatId, person.id, 'm.room.message', { msgtype: 'm.text', body, ...thread });
    },
  };
}
