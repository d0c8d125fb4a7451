import type { Heard, Response } from './model-server.ts';

/** What a model does in one turn: it has a shell command run, or says its last words. */
export type Move = ({ run: string } | { say: string }) & { thought?: string };

const THOUGHT = 'The sum is wrong.';
/** As long and as random as a provider's, so that the sanitizer meets what it will really meet. */
const SEALED_THOUGHT = `gAAAAAB${Buffer.from(Array.from({ length: 600 }, (_, n) => (n * n * 31 + n * 7) % 251)).toString('base64')}`;

/** Each reply counts 1,000 input tokens, of which 600 were read from the cache and 300 written to it, and 20 of output. */
const DETAILS = { cached_tokens: 600, cache_write_tokens: 300 };

const halves = (text: string) => [text.slice(0, 7), text.slice(7)];
export const toEvent = (data: { type: string }) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;

function toResponse({ body }: Heard, whole: object, events: string[]): Response {
  if (!body.stream) return { body: whole };
  return { headers: { 'content-type': 'text/event-stream' }, body: events.join('') };
}

/** A whole reply of the Messages API, and the events of its stream. */
export function messagesReply(move: Move, id = 1, fields: object = {}) {
  const thinking = { type: 'thinking', thinking: move.thought ?? THOUGHT, signature: SEALED_THOUGHT };
  const [block, empty, pieces] =
    'run' in move
      ? [
          { type: 'tool_use', id: `toolu_${id}`, name: 'Bash', input: { command: move.run } },
          { input: {} },
          halves(JSON.stringify({ command: move.run })).map((text) => ({
            type: 'input_json_delta',
            partial_json: text,
          })),
        ]
      : [
          { type: 'text', text: move.say },
          { text: '' },
          halves(move.say).map((text) => ({ type: 'text_delta', text })),
        ];
  const whole = {
    ...{ id: `msg_${id}`, type: 'message', role: 'assistant', model: 'test-model', content: [thinking, block] },
    stop_reason: 'run' in move ? 'tool_use' : 'end_turn',
    usage: { input_tokens: 100, cache_read_input_tokens: 600, cache_creation_input_tokens: 300, output_tokens: 20 },
    ...fields,
  };
  const blockAt = (index: number, begun: object, deltas: object[]) => [
    { type: 'content_block_start', index, content_block: begun },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
  const { stop_reason, usage } = whole;
  const events = [
    {
      type: 'message_start',
      message: { ...whole, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    ...blockAt(0, { type: 'thinking', thinking: '', signature: '' }, [
      { type: 'thinking_delta', thinking: thinking.thinking },
      { type: 'signature_delta', signature: SEALED_THOUGHT },
    ]),
    { type: 'ping' },
    ...blockAt(1, { ...block, ...empty }, pieces),
    {
      type: 'message_delta',
      delta: { stop_reason },
      usage: { input_tokens: null, output_tokens: usage.output_tokens },
    },
    { type: 'message_stop' },
  ];
  return { whole, events: events.map(toEvent) };
}

/** Codex gives its newer models one tool, which runs JavaScript. mini-swe-agent's is `bash`. */
function toCallItem(cmd: string, id: number, request: string) {
  const ids = { id: `fc_${id}`, call_id: `call_${id}` };
  if (request.includes('"type":"custom","name":"exec"')) {
    const input = `text((await tools.exec_command(${JSON.stringify({ cmd })})).output);`;
    return { type: 'custom_tool_call', ...ids, name: 'exec', input };
  }
  const [name, input] = request.includes('"exec_command"') ? ['exec_command', { cmd }] : ['bash', { command: cmd }];
  return { type: 'function_call', ...ids, name, arguments: JSON.stringify(input) };
}

/** A whole reply of the Responses API, and the events of its stream. */
export function responsesReply(move: Move, id = 1, fields: object = {}, request = '') {
  const summary = [{ type: 'summary_text', text: move.thought ?? THOUGHT }];
  const output = [
    { type: 'reasoning', id: `rs_${id}`, summary, encrypted_content: SEALED_THOUGHT },
    'run' in move
      ? toCallItem(move.run, id, request)
      : {
          ...{ type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed' },
          content: [{ type: 'output_text', text: move.say, annotations: [] }],
        },
  ];
  const whole = {
    ...{
      id: `resp_${id}`,
      object: 'response',
      created_at: 1767225600,
      model: 'test-model',
      status: 'completed',
      output,
    },
    usage: {
      ...{ input_tokens: 1000, input_tokens_details: DETAILS, total_tokens: 1020 },
      ...{ output_tokens: 20, output_tokens_details: { reasoning_tokens: 5 } },
    },
    ...fields,
  };
  const events = [
    { type: 'response.created', response: { ...whole, status: 'in_progress', output: [], usage: null, error: null } },
    ...output.flatMap((item, place) =>
      ['added', 'done'].map((step) => ({ type: `response.output_item.${step}`, output_index: place, item })),
    ),
    { type: `response.${whole.status}`, response: whole },
  ];
  return { whole, events: events.map(toEvent) };
}

/** A whole chat completion, and the events of its stream. */
export function chatReply(move: Move, id = 1, fields: object = {}) {
  const call = (command: string) => ({ name: 'bash', arguments: JSON.stringify({ command }) });
  const message = {
    ...{ role: 'assistant', reasoning_content: move.thought ?? THOUGHT },
    ...('run' in move
      ? { content: null, tool_calls: [{ index: 0, id: `call_${id}`, type: 'function', function: call(move.run) }] }
      : { content: move.say }),
  };
  const ending = { index: 0, finish_reason: 'run' in move ? 'tool_calls' : 'stop' };
  const head = { id: `chatcmpl-${id}`, created: 1767225600, model: 'test-model' };
  const usage = { prompt_tokens: 1000, prompt_tokens_details: DETAILS, completion_tokens: 20, total_tokens: 1020 };
  const whole = { ...head, object: 'chat.completion', choices: [{ ...ending, message }], usage, ...fields };
  const chunks = [
    { choices: [{ index: 0, delta: message }] },
    { choices: [{ ...ending, delta: {} }], usage: whole.usage },
  ];
  const events = [...chunks.map((chunk) => JSON.stringify({ ...head, ...chunk })), '[DONE]'];
  return { whole, events: events.map((data) => `data: ${data}\n\n`) };
}

export const REPLIES = { chat: chatReply, responses: responsesReply, messages: messagesReply };

/** Answers a request with this move, in the request's own protocol, streamed if it asked for that. */
export function play(heard: Heard, move: Move, fields: object = {}): Response {
  const { whole, events } = REPLIES[heard.protocol](move, heard.index + 1, fields, heard.text);
  return toResponse(heard, whole, events);
}

/** For `startModelServer`: makes these moves in order, and then repeats the last. */
export function standInModel(moves: Move[]) {
  return (heard: Heard) => play(heard, (moves[heard.index] ?? moves.at(-1)) as Move);
}
