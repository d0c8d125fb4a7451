import * as z from 'zod/mini';
import type { Policy } from '../../formats/run.ts';
import { allowanceOf } from '../request.ts';
import {
  Allowance,
  cacheOptionsOf,
  conversationOf,
  fieldsLeftOut,
  findMalformed,
  LEFT_OUT,
  named,
  Parts,
  partsOf,
  pick,
  REMOVED_MEDIA,
  refuseUnbounded,
  Typed,
  unlessEmpty,
} from './fields.ts';
import type { Bounded, Fields, Subject } from './protocol.ts';

const PASSED = [
  ...['instructions', 'tool_choice', 'parallel_tool_calls', 'text', 'temperature', 'top_p', 'truncation', 'stream'],
  ...['prompt_cache_key', 'prompt_cache_retention'],
];
/** Each has the provider add what it has stored, or work on after the reply. */
const HELD_BY_PROVIDER = ['previous_response_id', 'conversation', 'prompt', 'background', 'context_management'];
const ITEMS = [
  ...['message', 'agent_message', 'reasoning', 'additional_tools', 'tool_search_call', 'tool_search_output'],
  ...['configuration_update', 'shell_call', 'shell_call_output'],
  ...['function_call', 'custom_tool_call', 'local_shell_call', 'apply_patch_call'].flatMap((call) => [
    call,
    `${call}_output`,
  ]),
];
const TEXT_PARTS = ['input_text', 'output_text', 'text', 'refusal', 'reasoning_text', 'encrypted_content'];
const AGENTS_TOOLS = ['function', 'custom', 'namespace', 'local_shell', 'apply_patch'];
const ENCRYPTED_REASONING = 'reasoning.encrypted_content';
/** For the provider's own instructions, and its words on the tools that it defines. */
const OVERHEAD_TOKENS = 2048;

const Tool = z.looseObject({ type: z.string(), tools: z.nullish(z.array(Typed)) });
type Tool = z.infer<typeof Tool>;
const Item = z.looseObject({
  type: z.nullish(z.string()),
  content: z.nullish(Parts),
  /** The parts of a shell's output have no type. */
  output: z.nullish(z.union([Parts, z.array(z.looseObject({ stdout: z.string(), type: z.optional(z.never()) }))])),
  reasoning: z.nullish(z.looseObject({})),
  tools: z.nullish(z.array(Tool)),
});
type Item = z.infer<typeof Item>;
const Asked = z.looseObject({
  input: z.union([z.string(), conversationOf(Item)]),
  instructions: z.nullish(z.string()),
  tools: z.nullish(z.array(Tool)),
  stream: z.nullish(z.boolean()),
  max_output_tokens: Allowance,
  reasoning: z.nullish(z.looseObject({})),
  prompt_cache_options: z.nullish(z.looseObject({})),
  include: z.nullish(z.array(z.string())),
});
type Asked = z.infer<typeof Asked>;

export function boundResponses({ model }: Subject, policy: Policy, given: unknown): Bounded | { refusal: string } {
  const malformed = findMalformed(Asked, given, 'Responses');
  if (malformed) return malformed;
  const asked = given as Asked;
  const items = typeof asked.input === 'string' ? [{ role: 'user', content: asked.input }] : asked.input;
  const unbounded = findUnbounded(asked, items);
  if (unbounded) return refuseUnbounded(unbounded);
  const removed: string[] = [];
  const allowance = Math.min(allowanceOf(policy), asked.max_output_tokens ?? Number.POSITIVE_INFINITY);
  const body = {
    model,
    input: items.map((item) => boundItem(item, policy, removed)),
    max_output_tokens: allowance,
    store: false,
    ...pick({ ...asked, temperature: policy.temperature ?? asked.temperature }, PASSED),
    ...unlessEmpty('tools', withoutSearch(asked.tools ?? [], removed)),
    ...unlessEmpty('reasoning', reasoningFor(policy, asked.reasoning)),
    ...cacheOptionsOf(asked),
    ...(asked.include?.includes(ENCRYPTED_REASONING) && { include: [ENCRYPTED_REASONING] }),
  };
  return { body, allowance, overhead: OVERHEAD_TOKENS, removed: [...removed, ...fieldsLeftOut(asked, body)] };
}

function findUnbounded(asked: Asked, items: Item[]): string | undefined {
  const held = HELD_BY_PROVIDER.find((field) => asked[field]);
  if (held) return named('field', held);
  const stray = items.map(kindOf).find((kind) => !ITEMS.includes(kind));
  if (stray !== undefined) return named('item', stray);
  if (items.some(({ content }) => !partsOf(content).every(isText))) return 'An image, a sound or a file';
  const outer = [asked, ...items].flatMap(({ tools }) => tools ?? []).filter((tool) => !isSearch(tool));
  const hosted = [...outer, ...outer.flatMap(({ tools }) => tools ?? [])].find((tool) => !runsInAgent(tool));
  return hosted && named("provider's own tool", hosted.type);
}

/** An item needs no type if it is a message, or if it is the mere id of one that the provider has stored. */
function kindOf({ type, content }: Item): string {
  if (type && type !== 'message') return type;
  return (content ?? null) === null ? 'item_reference' : 'message';
}

function isText({ type }: { type?: string }): boolean {
  return type === undefined || TEXT_PARTS.includes(type);
}

function runsInAgent({ type, execution, environment }: Typed): boolean {
  if (type === 'shell') return !environment || Typed.safeParse(environment).data?.type === 'local';
  return AGENTS_TOOLS.includes(type) || (type === 'tool_search' && execution === 'client');
}

function isSearch({ type }: Typed): boolean {
  return type.startsWith('web_search');
}

/** Codex offers the provider's search in every request, and works without it. */
function withoutSearch(tools: Tool[], removed: string[]): Tool[] {
  removed.push(...tools.filter(isSearch).map(({ type }) => named("provider's own tool", type)));
  return tools.filter((tool) => !isSearch(tool));
}

function boundItem(item: Item, policy: Policy, removed: string[]): Fields {
  // It holds for the rest of the conversation, so it would undo the policy's effort.
  if (item.type === 'configuration_update' && item.reasoning)
    return { ...item, reasoning: pick(reasoningFor(policy, item.reasoning), ['effort']) };
  // The provider would look up reasoning that comes without its content, and count it as input.
  if (item.type === 'reasoning' && !item.encrypted_content && partsOf(item.content).length === 0)
    return { ...item, id: undefined };
  const output = Array.isArray(item.output) ? item.output : [];
  if (!output.every(isText)) removed.push(REMOVED_MEDIA);
  return {
    ...item,
    ...(item.tools && { tools: withoutSearch(item.tools, removed) }),
    ...(output.length > 0 && {
      output: output.map((part) => (isText(part) ? part : { type: 'input_text', text: LEFT_OUT })),
    }),
  };
}

/** `mode` is left out, since its other values have the model answer several times. */
function reasoningFor({ thinking, reasoningEffort }: Policy, reasoning: Asked['reasoning']): Fields {
  const effort = reasoningEffort ?? (thinking && (thinking === 'on' ? 'medium' : 'none')) ?? reasoning?.effort;
  return pick({ ...reasoning, effort }, ['effort', 'summary', 'context']);
}
