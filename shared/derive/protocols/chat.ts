// OpenAI's chat completions.
import * as z from 'zod/mini';
import type { Policy } from '../../formats/run.ts';
import { allowanceOf, toChatBody, worstTokens } from '../request.ts';
import { Content, textOf } from '../response/parts.ts';
import { joinStream } from '../response/stream.ts';
import {
  Allowance,
  cacheOptionsOf,
  conversationOf,
  fieldsLeftOut,
  findMalformed,
  named,
  Parts,
  partsOf,
  pick,
  refuseUnbounded,
  Text,
  Typed,
} from './fields.ts';
import type { Bounded, Protocol, Subject } from './protocol.ts';

/** What an agent may set. None of it can cost more than its bytes and the allowance. All else is left out. */
const PASSED = [
  ...['tools', 'tool_choice', 'parallel_tool_calls', 'functions', 'function_call', 'response_format', 'stop'],
  ...['top_p', 'seed', 'presence_penalty', 'frequency_penalty', 'verbosity'],
];
const FOR_CACHE = ['prompt_cache_key', 'prompt_cache_retention', 'prompt_cache_options', 'cache_control'];
const PRICED_APART = ['web_search_options', 'search_parameters', 'plugins', 'audio', 'prediction'];
const TEXT_PARTS = ['text', 'refusal', 'thinking', 'reasoning'];

const Asked = z.looseObject({
  messages: conversationOf(z.looseObject({ role: z.string(), content: z.nullish(Parts) })),
  tools: z.nullish(z.array(Typed)),
  stream: z.nullish(z.boolean()),
  prompt_cache_options: z.nullish(z.looseObject({})),
  max_tokens: Allowance,
  max_completion_tokens: Allowance,
});
type Asked = z.infer<typeof Asked>;
const Message = z.object({ role: Text, content: z.catch(z.nullish(Content), null), tool_call_id: Text });

export const chat: Protocol = {
  name: 'chat',
  route: '/chat/completions',
  conversation: 'messages',
  bound: (subject, policy, given) => findMalformed(Asked, given, 'chat') ?? bound(subject, policy, given as Asked),
  isLastLine: (line) => /^data: ?\[DONE\]/.test(line),
  join: joinStream,
  condense(stream) {
    const { choices, ...fields } = joinStream(stream);
    return [{ ...fields, choices: choices.map(({ message, ...choice }) => ({ ...choice, delta: message })) }];
  },
  toCompletion: (response) => response,
  toMessages(member) {
    const message = Message.safeParse(member).data;
    return message ? [{ ...message, role: message.role ?? '', content: textOf(message.content) }] : [];
  },
  instructionsIn: () => '',
};

function bound(subject: Subject, policy: Policy, asked: Asked): Bounded | { refusal: string } {
  const unbounded = findUnbounded(asked);
  if (unbounded) return refuseUnbounded(unbounded);
  const { max_completion_tokens: newer, max_tokens: older, stream, stream_options: _, ...others } = asked;
  const most = allowanceOf(policy);
  // Anthropic's thinking takes half of the allowance, and has a minimum, so there the allowance cannot be lowered.
  const allowance = Math.min(most, policy.thinking === 'on' ? most : (newer ?? older ?? most));
  const open = [
    ...(policy.temperature === null ? ['temperature'] : []),
    ...(policy.thinking === null && !policy.reasoningEffort ? ['reasoning_effort'] : []),
    // Gemini caches unasked, and refuses a field that it does not know.
    ...(subject.provider?.startsWith('gemini') ? [] : FOR_CACHE),
  ];
  const body = {
    ...toChatBody(subject, { ...policy, maxOutputTokens: allowance }, []),
    messages: asked.messages,
    ...pick({ ...asked, prompt_cache_options: undefined, ...cacheOptionsOf(asked) }, [...PASSED, ...open]),
    ...(stream && { stream: true, stream_options: { include_usage: true } }),
  };
  return { body, allowance, overhead: worstTokens([], policy).input, removed: fieldsLeftOut(others, body) };
}

function findUnbounded(asked: Asked): string | undefined {
  if ((asked.n ?? 1) !== 1 || (asked.best_of ?? 1) !== 1) return 'More than one choice';
  if (asked.tools?.some(({ type }) => type !== 'function' && type !== 'custom')) return "A provider's own tool";
  const hasMedia = asked.messages.some(
    ({ content, audio, images }) =>
      audio ||
      (Array.isArray(images) ? images.length > 0 : images) ||
      partsOf(content).some(({ type }) => !TEXT_PARTS.includes(type)),
  );
  if (hasMedia) return 'An image, a sound or a file';
  const apart = PRICED_APART.find((field) => asked[field]);
  return apart && named('field', apart);
}
