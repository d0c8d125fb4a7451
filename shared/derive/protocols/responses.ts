// OpenAI's Responses API.
import * as z from 'zod/mini';
import { Text, Typed, typedEventsIn, wordsIn } from './fields.ts';
import type { ChatMessage, Fields, Protocol } from './protocol.ts';
import { boundResponses } from './responses-request.ts';

const LAST_EVENTS = ['response.completed', 'response.incomplete', 'response.failed'];
/** A stream reports these refusals inside HTTP 200. */
const STATUS_BY_CODE = new Map([
  ['rate_limit_exceeded', 429],
  ['context_length_exceeded', 400],
  ['invalid_prompt', 400],
]);
const OUT_OF_MONEY = /^(insufficient_quota|credit_balance_exhausted|\w+_(spend|usage)_limit_exceeded)$/;
/** A filter stopped the reply, and would stop it again. */
const FILTERS = ['bio_policy', 'misalignment_policy_violation'];

const Members = z.catch(z.nullish(z.looseObject({})), null);
const Response = z.object({
  model: Text,
  status: Text,
  output: z.array(Typed),
  error: Members,
  incomplete_details: Members,
  usage: Members,
});
type Response = z.infer<typeof Response>;
const Item = z.looseObject({ type: Text, role: Text, call_id: Text });
const Request = z.object({ instructions: z.string() });

export const responses: Protocol = {
  name: 'responses',
  route: '/responses',
  conversation: 'input',
  bound: boundResponses,
  isLastLine: (line) => typedEventsIn(line).some(({ type }) => LAST_EVENTS.includes(type)),
  join,
  condense(stream) {
    const response = join(stream);
    return [{ type: `response.${response.status}`, response }];
  },
  toCompletion(response) {
    const parsed = Response.safeParse(response).data;
    return parsed ? toCompletion(parsed) : response;
  },
  toMessages,
  instructionsIn: (request) => Request.safeParse(request).data?.instructions ?? '',
};

/** The last event holds the whole response, though some servers leave its items out. It repeats the request too. */
function join(stream: string): Fields {
  const events = typedEventsIn(stream);
  const last = events.findLast(({ response }) => Members.parse(response));
  const { instructions: _instructions, tools: _tools, ...response } = Members.parse(last?.response) ?? {};
  const itemsOf = (kind: string): unknown[] =>
    events.flatMap(({ type, item }) => (type === kind && item ? [item] : []));
  const lists = [response.output, itemsOf('response.output_item.done'), itemsOf('response.output_item.added')];
  const output = lists.find((list) => Array.isArray(list) && list.length > 0) ?? [];
  if (last && LAST_EVENTS.includes(last.type)) return { ...response, status: last.type.split('.')[1], output };
  const failure = events.find(({ type }) => type === 'error');
  if (failure) return { ...response, status: 'failed', output, error: failure.error ?? failure };
  return { ...response, status: 'in_progress', output, usage: null };
}

function toCompletion(response: Response): Fields {
  const { model, status, output, error, usage } = response;
  const ofType = (kind: string): Typed[] => output.filter(({ type }) => type === kind);
  const said = ofType('message').flatMap(({ content }) => content ?? []);
  const calls = output.filter(({ type }) => type.endsWith('_call')).map(toToolCall);
  const message = {
    content: wordsIn(said),
    refusal: wordsIn(said, 'refusal'),
    reasoning: wordsIn(ofType('reasoning').flatMap(({ summary, content }) => [summary ?? [], content ?? []].flat())),
    tool_calls: calls,
  };
  const code = String(error?.code);
  const isFiltered = FILTERS.includes(code);
  const hasFailed = !isFiltered && (Boolean(error) || status === 'failed');
  const finish = isFiltered ? 'content_filter' : finishOf(response, calls.length > 0);
  return {
    model,
    ...(hasFailed && {
      error: { ...error, type: error?.code, code: OUT_OF_MONEY.test(code) ? 429 : STATUS_BY_CODE.get(code) },
    }),
    choices: hasFailed && output.length === 0 ? [] : [{ message, finish_reason: finish }],
    usage: usage && {
      prompt_tokens: usage.input_tokens,
      completion_tokens: usage.output_tokens,
      total_tokens: usage.total_tokens,
      prompt_tokens_details: usage.input_tokens_details,
      completion_tokens_details: usage.output_tokens_details,
      cost: usage.cost,
    },
  };
}

function finishOf({ status, incomplete_details: details }: Response, hasCalls: boolean): string | null {
  if (status === 'completed') return hasCalls ? 'tool_calls' : 'stop';
  if (status === 'incomplete') return details?.reason === 'content_filter' ? 'content_filter' : 'length';
  return status === 'cancelled' ? 'abort' : null;
}

function toToolCall(item: Typed): Fields {
  const input = item.arguments ?? item.input ?? item.action ?? item.operation ?? {};
  const name = item.name ?? item.type.replace(/_call$/, '');
  const text = typeof input === 'string' ? input : JSON.stringify(input);
  return { id: item.call_id, item_id: item.id, function: { name, arguments: text } };
}

function toMessages(member: unknown): ChatMessage[] {
  const item = Item.safeParse(member).data;
  if (item?.type?.endsWith('_output')) {
    const content = item.tools ? JSON.stringify(item.tools) : printedIn(item.output);
    return [{ role: 'tool', content, tool_call_id: item.call_id }];
  }
  const role = item?.type === 'agent_message' ? 'user' : item?.role;
  return role && item?.content ? [{ role, content: wordsIn(item.content) }] : [];
}

function printedIn(output: unknown): string {
  const [stdout, stderr] = ['stdout', 'stderr'].map((stream) => (Array.isArray(output) ? wordsIn(output, stream) : ''));
  return `${wordsIn(output)}${stdout}${stderr}`;
}
