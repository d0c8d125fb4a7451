// What every set of rules for reading a response is built from. Released rules use it, so none of it may change.
import * as z from 'zod/mini';
import { Count } from '../../formats/common.ts';
import type { Usage } from '../../formats/run.ts';
import { excerpt } from '../../text.ts';
import { ADVICE, type ProviderFault } from '../advice.ts';
import type { Meaning } from './types.ts';

export const Content = z.union([z.string(), z.array(z.object({ type: z.string(), text: z.optional(z.string()) }))]);
export const Completion = z.object({ choices: z.array(z.unknown()) });
export const TokenCount = Count.check(z.maximum(2 ** 40));
const Metered = z.object({
  usage: z.object({
    prompt_tokens: TokenCount,
    completion_tokens: TokenCount,
    completion_tokens_details: z.catch(z.optional(z.object({ reasoning_tokens: Count })), undefined),
  }),
});

export function textOf(content: z.infer<typeof Content> | null | undefined): string {
  if (!Array.isArray(content)) return content ?? '';
  return content.map((part) => (part.type === 'text' ? (part.text ?? '') : '')).join('');
}

/** OpenAI writes `error.message`, Nebius `detail`, and other servers `error` or `message`. */
export function complaintIn(body: unknown): string {
  const fields = z.record(z.string(), z.unknown()).safeParse(body).data;
  const inner = fields?.error ?? fields?.detail ?? fields?.message;
  if (inner === undefined || inner === null) return '';
  const text = typeof inner === 'string' ? inner : complaintIn(inner) || JSON.stringify(inner);
  return excerpt(text.replace(/\s+/g, ' '), 300);
}

/** The two counts that every server gives, as it gives them. */
export function plainUsageIn(body: unknown): Usage | null {
  const usage = Metered.safeParse(body).data?.usage;
  // No request has zero tokens, so a server that says so has not counted.
  if (!usage || usage.prompt_tokens === 0) return null;
  const reasoning = usage.completion_tokens_details?.reasoning_tokens ?? null;
  return { input: usage.prompt_tokens, output: usage.completion_tokens, reasoning };
}

export function toFault(
  kind: Exclude<Meaning['kind'], 'text'>,
  reason: ProviderFault,
  said = '',
  [what, wayOut]: readonly [string, string] = ADVICE[reason],
): Meaning {
  return { kind, reason, detail: `${what}${said ? ` (${said})` : ''}. ${wayOut}` };
}
