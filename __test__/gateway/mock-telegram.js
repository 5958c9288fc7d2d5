// A Telegram Bot API that hands out `updates`, and records in `gw.sent` all that the bot sends.
import { serve, until } from './serve.js';

const BOT = {
  id: 999,
  is_bot: true,
  first_name: 'Rig',
  username: 'rig_bot',
  has_topics_enabled: true,
};
const SENDS = /^(editMessageText|send(Message|Document|Photo|Audio|Voice|Video|MediaGroup))$/;

export const chatOf = (id, forum) =>
  id > 0
    ? { id, type: 'private' }
    : { id, type: 'supergroup', title: `Room ${id}`, is_forum: forum };

/** A file goes as a form, whose whole text is recorded as `upload`. */
function fieldsOf(form) {
  const field = (name) => new RegExp(`name="${name}"\\r\\n\\r\\n([^]*?)\\r\\n--`).exec(form)?.[1];
  return { chat_id: field('chat_id'), text: field('caption') ?? '', upload: form };
}

export async function mockTelegram(gw, updates) {
  const files = [];
  const server = await serve(async (req, res, json, raw) => {
    const method = req.url.split('?')[0].split('/').pop();
    if (req.url.startsWith('/file/')) return res.end(files[parseInt(method)].content);
    const body = req.headers['content-type']?.includes('multipart') ? fieldsOf(raw) : json;
    let result = true;
    if (method === 'getMe') result = BOT;
    if (method === 'getWebhookInfo') result = { url: '', pending_update_count: 0 };
    if (method === 'getChat') result = chatOf(Number(body.chat_id), false);
    if (method === 'getFile') {
      const file_path = `documents/${body.file_id}-${files[body.file_id].name}`;
      result = { file_id: body.file_id, file_unique_id: body.file_id, file_path };
    }
    if (method === 'getUpdates') {
      gw.lastPollAt = Date.now();
      while (updates[0]?.update_id < body.offset) updates.shift();
      await until(() => updates.length || res.destroyed, 'updates', 1000).catch(() => {});
      result = updates;
    }
    if (SENDS.test(method)) {
      const { chat_id: chat, message_thread_id: threadId, text, upload } = body;
      const n = gw.sent.push({
        at: Date.now(),
        method,
        chatId: String(chat),
        threadId,
        text,
        upload,
      });
      const date = Math.floor(Date.now() / 1000);
      result = { message_id: 100_000 + n, date, from: BOT, chat: chatOf(Number(chat)), text };
    }
    res.writeHead(200, { 'content-type': 'application/json' });
    res.end(JSON.stringify({ ok: true, result }));
  });
  /** Keeps a file of { name, type, content } for the bot to fetch, and returns its `document`. */
  const upload = (file) => {
    const id = String(files.push(file) - 1);
    const about = { file_name: file.name, mime_type: file.type, file_size: file.content.length };
    return { file_id: id, file_unique_id: id, ...about };
  };
  return { ...server, upload };
}
