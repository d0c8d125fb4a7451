// Anthropic's Messages API.
import * as z from 'zod/mini';
import { jsonIn } from '../../text.ts';
import { TokenCount } from '../response/parts.ts';
import { Parts, partsOf, Text, Typed, typedEventsIn, wordsIn } from './fields.ts';
import { boundMessages } from './messages-request.ts';
import type { ChatMessage, Fields, Protocol } from './protocol.ts';

const FINISH_REASONS = new Map([
  ['end_turn', 'stop'],
  ['stop_sequence', 'stop'],
  ['tool_use', 'tool_calls'],
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['server_timeout', 'abort'],
  ['schema_enforcement_failed', 'abort'],
]);
/** The fields of a block that arrive in pieces. `partial_json` adds up to a tool's input. */
const PIECES = ['text', 'thinking', 'partial_json'];

const Members = z.catch(z.looseObject({}), {});
const Cached = z.catch(TokenCount, 0);
const Usage = z.looseObject({
  input_tokens: TokenCount,
  cache_read_input_tokens: Cached,
  cache_creation_input_tokens: Cached,
  cache_creation: Members,
  output_tokens_details: Members,
});
const Response = z.looseObject({ content: z.array(Typed), stop_reason: Text, stop_details: Members });
const Message = z.object({ role: z.string(), content: Parts });

export const messages: Protocol = {
  name: 'messages',
  route: '/messages',
  conversation: 'messages',
  bound: boundMessages,
  isLastLine: (line) => typedEventsIn(line).some(({ type }) => type === 'message_stop'),
  join,
  condense(stream) {
    const message = join(stream);
    return [{ type: 'message_start', message }, ...(message.stop_reason ? [{ type: 'message_stop' }] : [])];
  },
  toCompletion(response) {
    const parsed = Response.safeParse(response).data;
    return parsed ? toCompletion(parsed) : response;
  },
  toMessages,
  instructionsIn: (request) => wordsIn(Members.parse(request).system),
};

function join(stream: string): Fields {
  const events = typedEventsIn(stream);
  const ofType = (kind: string): Typed[] => events.filter(({ type }) => type === kind);
  const start = Members.parse(ofType('message_start')[0]?.message);
  const endings = ofType('message_delta');
  // Counts are cumulative, and a later event may leave one empty.
  const counts = [start, ...endings].flatMap(({ usage }) => Object.entries(Members.parse(usage)));
  const usage = Object.fromEntries([...counts.toReversed(), ...counts.filter(([, count]) => count)]);
  const message: Fields = {
    ...start,
    ...Object.fromEntries(endings.flatMap(({ delta }) => Object.entries(Members.parse(delta)))),
    content: [start.content ?? [], joinBlocks(events)].flat(),
    usage,
  };
  if (ofType('message_stop').length > 0 && message.stop_reason) return message;
  // The first event's usage is not yet the reply's.
  return { ...message, stop_reason: null, usage: null, error: ofType('error')[0]?.error ?? start.error };
}

function joinBlocks(events: Typed[]): Fields[] {
  const blocks = new Map<unknown, Fields>();
  for (const { type, index, content_block: begun, delta } of events) {
    if (type === 'content_block_start') blocks.set(index, { ...Members.parse(begun) });
    const [block, pieces] = [blocks.get(index), Members.parse(delta)];
    if (type !== 'content_block_delta' || !block) continue;
    if (pieces.type === 'signature_delta') block.signature = pieces.signature;
    for (const field of PIECES) {
      if (typeof pieces[field] === 'string') block[field] = `${Text.parse(block[field]) ?? ''}${pieces[field]}`;
    }
  }
  return [...blocks.values()].map(({ partial_json: text, ...block }) =>
    text && typeof text === 'string' ? { ...block, input: jsonIn(text) ?? text } : block,
  );
}

function toCompletion(response: z.infer<typeof Response>): Fields {
  const { model, content, stop_reason: stop, stop_details: details, usage, error } = response;
  const message = {
    content: wordsIn(content),
    reasoning: wordsIn(content, 'thinking'),
    ...(stop === 'refusal' && { refusal: details.explanation }),
    tool_calls: content
      .filter(({ type }) => type === 'tool_use')
      .map(({ id, name, input }) => ({ id, function: { name, arguments: JSON.stringify(input) } })),
  };
  const choice = { message, finish_reason: FINISH_REASONS.get(stop ?? '') ?? stop };
  const counted = Usage.safeParse(usage).data;
  return { model, error, choices: [choice], usage: counted && toChatUsage(counted) };
}

/** `input_tokens` counts only what was neither read from the cache nor written to it. `output_tokens` holds thinking. */
function toChatUsage(usage: z.infer<typeof Usage>): Fields {
  const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = usage;
  return {
    prompt_tokens: usage.input_tokens + read + written,
    completion_tokens: usage.output_tokens,
    prompt_tokens_details: {
      cached_tokens: read,
      cache_write_tokens: written,
      cache_write_1h_tokens: usage.cache_creation.ephemeral_1h_input_tokens,
    },
    completion_tokens_details: { reasoning_tokens: usage.output_tokens_details.thinking_tokens },
    cost: usage.cost,
  };
}

/** Tools' results come inside a user's message, before its own words. */
function toMessages(member: unknown): ChatMessage[] {
  const message = Message.safeParse(member).data;
  if (!message) return [];
  const results = partsOf(message.content)
    .filter(({ type }) => type === 'tool_result')
    .map(({ tool_use_id: id, content }) => ({ role: 'tool', content: wordsIn(content), tool_call_id: Text.parse(id) }));
  const content = wordsIn(message.content);
  return content ? [...results, { role: message.role, content }] : results;
}
