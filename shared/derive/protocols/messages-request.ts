import * as z from 'zod/mini';
import { sumOf } from '../../collections.ts';
import { utf8 } from '../../digest.ts';
import type { Policy } from '../../formats/run.ts';
import { allowanceOf } from '../request.ts';
import {
  Allowance,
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

const PASSED = ['system', 'tool_choice', 'stop_sequences', 'temperature', 'top_p', 'top_k', 'stream', 'cache_control'];
/** Each has the provider add what it has stored, or do work that the reply's usage leaves out. */
const HELD_BY_PROVIDER = ['container', 'mcp_servers', 'thread', 'resumption', 'compaction'];
const BLOCKS = ['text', 'thinking', 'redacted_thinking', 'tool_use', 'tool_result', 'tool_addition', 'tool_removal'];
const RESULT_BLOCKS = ['text', 'tool_reference'];
const SMALLEST_THINKING_BUDGET = 1024;
/** The provider explains tools to the model in some hundreds of tokens. */
const OVERHEAD_TOKENS = 2048;
/** The agent runs these, but the provider defines them, in words that are not in the request. */
const DEFINED_BY_PROVIDER = /^(bash|text_editor|memory|wait)_\d{8}$/;
const DEFINITION_TOKENS = 4096;

const Tool = z.looseObject({ type: z.nullish(z.string()) });
type Tool = z.infer<typeof Tool>;
const Block = z.looseObject({
  type: z.string(),
  content: z.nullish(z.union([Parts, Typed])),
  tool: z.optional(z.looseObject({ type: z.string(), definition: z.optional(Tool) })),
});
type Block = z.infer<typeof Block>;
const Message = z.looseObject({ role: z.string(), content: z.nullish(z.union([z.string(), z.array(Block)])) });
type Message = z.infer<typeof Message>;
const Asked = z.looseObject({
  messages: conversationOf(Message),
  system: z.nullish(Parts),
  tools: z.nullish(z.array(Tool)),
  stream: z.nullish(z.boolean()),
  /** 0 only fills the cache. */
  max_tokens: z.nullish(z.int().check(z.nonnegative())),
  thinking: z.nullish(z.looseObject({ type: z.string(), budget_tokens: Allowance })),
  output_config: z.nullish(z.looseObject({})),
  context_management: z.nullish(z.looseObject({ edits: z.nullish(z.array(Typed)) })),
});
type Asked = z.infer<typeof Asked>;

export function boundMessages({ model }: Subject, policy: Policy, given: unknown): Bounded | { refusal: string } {
  const malformed = findMalformed(Asked, given, 'Messages');
  if (malformed) return malformed;
  const asked = given as Asked;
  const tools = asked.tools?.filter((tool) => !isWebTool(tool)) ?? [];
  const blocks = asked.messages.flatMap(blocksOf);
  const unbounded = findUnbounded(asked, tools, blocks);
  if (unbounded) return refuseUnbounded(unbounded);
  const removed = (asked.tools ?? []).filter(isWebTool).map(({ type }) => named("provider's own tool", type));
  const most = allowanceOf(policy);
  const allowance = Math.min(most, policy.thinking === 'on' ? most : (asked.max_tokens ?? most));
  const thinking = thinkingFor(policy, asked, allowance);
  // The provider refuses to clear thinking where there is none.
  const edits = (asked.context_management?.edits ?? []).filter(
    ({ type }) => !type.startsWith('clear_thinking') || (thinking && thinking.type !== 'disabled'),
  );
  const effort = policy.reasoningEffort ?? asked.output_config?.effort;
  const body = {
    model,
    messages: asked.messages.map((message) => withoutMedia(withEffortOf(policy, message), removed)),
    max_tokens: allowance,
    ...pick({ ...asked, temperature: policy.temperature ?? asked.temperature }, PASSED),
    ...unlessEmpty('tools', tools),
    ...(thinking && { thinking }),
    ...unlessEmpty('output_config', pick({ ...asked.output_config, effort }, ['effort', 'format', 'task_budget'])),
    ...(edits.length > 0 && { context_management: { edits } }),
  };
  const overhead = OVERHEAD_TOKENS + expandedTokens(tools, blocks);
  return { body, allowance, overhead, removed: [...removed, ...fieldsLeftOut(asked, body)] };
}

function blocksOf({ content }: Message): Block[] {
  return Array.isArray(content) ? content : [];
}

function isWebTool({ type }: Tool): boolean {
  return /^web_(search|fetch)_/.test(type ?? '');
}

function findUnbounded(asked: Asked, tools: Tool[], blocks: Block[]): string | undefined {
  const held = HELD_BY_PROVIDER.find((field) => asked[field] && JSON.stringify(asked[field]) !== '[]');
  if (held) return named('field', held);
  const edit = asked.context_management?.edits?.find(({ type }) => !type.startsWith('clear_'));
  if (edit) return named('edit of the context', edit.type);
  const stray = [...blocks, ...partsOf(asked.system)].find(({ type }) => !BLOCKS.includes(type));
  if (stray) return named('block', stray.type);
  const hosted = withAdded(tools, blocks).find((tool) => (tool.type ?? 'custom') !== 'custom' && !isPredefined(tool));
  return hosted && named("provider's own tool", hosted.type);
}

function withAdded(tools: Tool[], blocks: Block[]): Tool[] {
  return [...tools, ...blocks.flatMap(({ tool }) => (tool?.definition ? [tool.definition] : []))];
}

function isPredefined({ type }: Tool): boolean {
  return DEFINED_BY_PROVIDER.test(type ?? '');
}

/** A system message may set an effort for the rest of the conversation. */
function withEffortOf({ reasoningEffort: effort }: Policy, message: Message): Message {
  return effort && message.output_config ? { ...message, output_config: { effort } } : message;
}

function resultsIn({ content }: Block): Typed[] {
  return typeof content === 'string' ? [] : [content ?? []].flat();
}

/** An agent may read a picture of its project. Refusing that would refuse every later call too. */
function withoutMedia(message: Message, removed: string[]): Fields {
  const isText = ({ type }: Typed): boolean => RESULT_BLOCKS.includes(type);
  if (blocksOf(message).flatMap(resultsIn).every(isText)) return message;
  removed.push(REMOVED_MEDIA);
  const content = blocksOf(message).map((block) => {
    const results = resultsIn(block).map((each) => (isText(each) ? each : { type: 'text', text: LEFT_OUT }));
    return results.length > 0 ? { ...block, content: results } : block;
  });
  return { ...message, content };
}

/** The provider puts a tool's whole definition wherever a reference names it. */
function expandedTokens(tools: Tool[], blocks: Block[]): number {
  const all = withAdded(tools, blocks);
  const sizeOf = (tool: Tool): number => (isPredefined(tool) ? DEFINITION_TOKENS : utf8(JSON.stringify(tool)).length);
  const sizes = new Map(all.map((tool) => [tool.name, sizeOf(tool)]));
  const references = blocks.flatMap((block) => [...resultsIn(block), block.tool ?? []].flat());
  const referred = sumOf(references, ({ tool_name, name }) => sizes.get(tool_name ?? name) ?? 0);
  return referred + sumOf(all.filter(isPredefined), sizeOf);
}

/** Models differ in how they are told to think, so the agent's own way is kept. A budget must fit the allowance. */
function thinkingFor(policy: Policy, { thinking: own }: Asked, allowance: number): Typed | undefined {
  if (policy.thinking === 'off') return { type: 'disabled' };
  const isMissing = policy.thinking === 'on' && (!own || own.type === 'disabled');
  const thinking = isMissing ? { type: 'enabled', budget_tokens: allowance } : own;
  if (!thinking?.budget_tokens || thinking.budget_tokens < allowance) return thinking ?? undefined;
  const budget = Math.floor(allowance / 2);
  return budget >= SMALLEST_THINKING_BUDGET ? { ...thinking, budget_tokens: budget } : undefined;
}
