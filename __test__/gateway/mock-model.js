// An OpenAI-compatible model that records each request in `gw.modelRequests`, and answers from
// `gw.script`. An answer is { text }, { tool, args } or both, or an async function of the request
// that returns one, or { status } for an error. `text` can be a list of pieces, or of promises of
// them, which are streamed.
import { serve } from './serve.js';

export const textOf = ({ content }) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');

const JSON_TYPE = { 'content-type': 'application/json' };

const isSystem = ({ role }) => role === 'system' || role === 'developer';

export function mockModel(gw) {
  return serve(async (req, res, body) => {
    if (req.url.endsWith('/audio/transcriptions')) {
      return res.writeHead(200, JSON_TYPE).end(JSON.stringify({ text: gw.transcript }));
    }
    if (!req.url.endsWith('/chat/completions')) return res.writeHead(404).end();
    const request = {
      at: Date.now(),
      system: body.messages.filter(isSystem).map(textOf).join('\n'),
      messages: body.messages.filter((message) => !isSystem(message)),
      tools: (body.tools ?? []).map((tool) => tool.function.name),
      body,
    };
    const n = gw.modelRequests.push(request);
    const next = gw.answer?.(request) ?? gw.script.shift();
    const answer = (typeof next === 'function' ? await next(request) : next) ?? {
      text: `reply-${n}`,
    };
    if (answer.status) return res.writeHead(answer.status).end('{"error":{"message":"Busy"}}');
    const send = (choice, extra) => {
      const chunk = { id: `c${n}`, object: 'chat.completion.chunk', model: body.model, ...extra };
      res.write(`data: ${JSON.stringify({ ...chunk, choices: [{ index: 0, ...choice }] })}\n\n`);
    };
    res.writeHead(200, { 'content-type': 'text/event-stream' });
    for await (const content of [answer.text ?? []].flat()) {
      send({ delta: { role: 'assistant', content } });
    }
    if (answer.tool) {
      const called = { name: answer.tool, arguments: JSON.stringify(answer.args ?? {}) };
      const call = { index: 0, id: `call_${n}`, type: 'function', function: called };
      send({ delta: { role: 'assistant', tool_calls: [call] } });
    }
    const tokens = answer.promptTokens ?? 100;
    const usage = { prompt_tokens: tokens, completion_tokens: 5, total_tokens: tokens + 5 };
    send({ delta: {}, finish_reason: answer.tool ? 'tool_calls' : 'stop' }, { usage });
    res.end('data: [DONE]\n\n');
  });
}
