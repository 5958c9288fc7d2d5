// The real `claude` program as a gateway's runtime, talking to a mock of Anthropic's streaming
// Messages API. The mock records and answers as ../mock-model.js does, in that one's shapes.
import fs from 'node:fs';
import path from 'node:path';
import { writeScript } from '../../support/world.js';
import { textOf } from '../mock-model.js';
import { serve } from '../serve.js';

const PROGRAM = path.join(
  import.meta.dirname,
  'node_modules/@anthropic-ai/claude-code-linux-x64/claude',
);
const MODEL = 'anthropic/claude-sonnet-5';
/** What the program puts before a hook's refusal. */
const REFUSED = /^PreToolUse:\w+ hook error: /;

export const lacksClaude = !fs.existsSync(PROGRAM) && 'the claude program is for Linux on x64';

/** Each result of a tool becomes a message of its own, after the rest of the one that held it. */
function unfolded({ role, content }) {
  const parts = Array.isArray(content) ? content : [];
  const results = parts.filter(({ type }) => type === 'tool_result');
  const asMessage = (part) => ({ role: 'tool', content: textOf(part).replace(REFUSED, '') });
  return [{ role, content }, ...results.map(asMessage)];
}

function stream(res, id, model, { text, tool, args = {}, promptTokens = 100 }) {
  const send = (type, data) =>
    res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const [block, delta] = tool
    ? [
        { type: 'tool_use', id: `toolu_${id}`, name: tool, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(args) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ];
  const usage = { input_tokens: promptTokens, output_tokens: 5 };
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [] };
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', { message: { ...message, usage } });
  send('content_block_start', { index: 0, content_block: block });
  send('content_block_delta', { index: 0, delta });
  send('content_block_stop', { index: 0 });
  send('message_delta', { delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage });
  send('message_stop');
  res.end();
}

/** The program has its own tool in place of the host's `read`. */
function withOwnTool(gw, answer) {
  if (answer.tool !== 'read') return answer;
  return { tool: 'Read', args: { file_path: path.resolve(gw.workspace, answer.args.path) } };
}

function mockMessages(gw) {
  return serve(async (req, res, body) => {
    if (!req.url.split('?')[0].endsWith('/v1/messages')) return res.writeHead(404).end();
    const request = {
      at: Date.now(),
      system: textOf({ content: body.system }),
      messages: body.messages.flatMap(unfolded),
      tools: (body.tools ?? []).map((tool) => tool.name),
      body,
    };
    const n = gw.modelRequests.push(request);
    const next = gw.answer?.(request) ?? gw.script.shift();
    const answer = typeof next === 'function' ? await next(request) : next;
    stream(res, n, body.model, withOwnTool(gw, answer ?? { text: `reply-${n}` }));
  });
}

/** Has `gw`, which is still to start, run its turns on `claude-cli` until test `t` ends. */
export async function useClaude(gw, t) {
  const server = await mockMessages(gw);
  t.after(server.close);
  // The host takes Anthropic's variables out of the program's environment.
  writeScript(
    path.join(gw.home, 'bin/claude'),
    `export ANTHROPIC_BASE_URL=${server.url} ANTHROPIC_API_KEY=mock`,
    'export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1',
    `exec '${PROGRAM}' "$@"`,
  );
  gw.env.PATH = `${path.join(gw.home, 'bin')}:${gw.env.PATH}`;
  const { allow } = gw.config.plugins;
  gw.configure({
    models: { mode: 'merge' },
    plugins: { allow: allow && [...allow, 'anthropic'] },
    agents: {
      defaults: {
        model: { primary: MODEL },
        models: { [MODEL]: { agentRuntime: { id: 'claude-cli' } } },
      },
    },
  });
}
