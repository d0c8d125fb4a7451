import * as z from 'zod/mini';
import { utf8 } from '../../digest.ts';
import type { Policy } from '../../formats/run.ts';
import type { Tokens } from '../price.ts';
import { allowanceOf, toChatBody, worstTokens } from '../request.ts';
import { MOST_MESSAGES } from './trajectory.ts';

export type AgentBody = { model: string; messages: unknown[] } & Record<string, unknown>;

/** What an agent may set. None of it can cost more than its bytes and the allowance. All else is left out. */
const PASSED = [
  ...['tools', 'tool_choice', 'parallel_tool_calls', 'functions', 'function_call', 'response_format', 'stop'],
  ...['top_p', 'seed', 'presence_penalty', 'frequency_penalty'],
];
const PRICED_APART = ['web_search_options', 'search_parameters', 'plugins', 'audio', 'prediction'];
const TEXT_PARTS = ['text', 'refusal', 'thinking', 'reasoning'];

const Asked = z.looseObject({
  messages: z
    .array(
      z.looseObject({
        role: z.string(),
        content: z.nullish(z.union([z.string(), z.array(z.looseObject({ type: z.string() }))])),
      }),
    )
    .check(z.minLength(1), z.maxLength(MOST_MESSAGES)),
  tools: z.nullish(z.array(z.looseObject({ type: z.string() }))),
  stream: z.nullish(z.boolean()),
  max_tokens: z.nullish(z.int().check(z.positive())),
  max_completion_tokens: z.nullish(z.int().check(z.positive())),
});
type Asked = z.infer<typeof Asked>;

/**
 * The request that is sent for one that an agent made, or why none is. The model, the allowance and the policy's
 * settings are the runner's. A body that it returns comes back unchanged, which is how a verifier knows one.
 */
export function toAgentBody(
  subject: { provider: string | null; model: string },
  policy: Policy,
  given: unknown,
): { body: AgentBody; allowance: number } | { refusal: string } {
  const parsed = Asked.safeParse(given);
  if (!parsed.success) {
    const field = parsed.error.issues[0]?.path.join('.');
    return { refusal: `The body is no chat request in JSON${field ? `: check its ${field.slice(0, 60)}` : ''}.` };
  }
  // Parsing reorders members, and the messages must stay as they came.
  const asked = given as Asked;
  const unbounded = findUnbounded(asked);
  if (unbounded)
    return { refusal: `${unbounded} could cost more than is reserved for a call. Send text and functions only.` };
  const most = allowanceOf(policy);
  // Anthropic's thinking takes half of the allowance, and has a minimum, so there the allowance cannot be lowered.
  const wanted = policy.thinking === 'on' ? most : (asked.max_completion_tokens ?? asked.max_tokens ?? most);
  const allowance = Math.min(most, wanted);
  const open = [
    ...(policy.temperature === null ? ['temperature'] : []),
    ...(policy.thinking === null && !policy.reasoningEffort ? ['reasoning_effort'] : []),
  ];
  const passed = [...PASSED, ...open].flatMap((field) =>
    (asked[field] ?? null) === null ? [] : [[field, asked[field]]],
  );
  const body = {
    ...toChatBody(subject, { ...policy, maxOutputTokens: allowance }, []),
    messages: asked.messages,
    ...Object.fromEntries(passed),
    ...(asked.stream && { stream: true, stream_options: { include_usage: true } }),
  };
  return { body, allowance };
}

function findUnbounded(asked: Asked): string | undefined {
  if ((asked.n ?? 1) !== 1 || (asked.best_of ?? 1) !== 1) return 'More than one choice';
  if (asked.tools?.some(({ type }) => type !== 'function')) return "A provider's own tool";
  const hasMedia = asked.messages.some(
    ({ content, audio, images }) =>
      audio || images || (Array.isArray(content) && content.some(({ type }) => !TEXT_PARTS.includes(type))),
  );
  if (hasMedia) return 'An image, a sound or a file';
  const apart = PRICED_APART.find((field) => asked[field]);
  return apart && `The field ${apart}`;
}

/** Tools and formats reach the model as text too, so every byte of the request counts as a token. */
export function worstOfRequest(request: string, allowance: number, policy: Policy): Tokens {
  return { input: utf8(request).length + worstTokens([], policy).input, output: allowance };
}
