import * as z from 'zod/mini';
import { Count } from '../formats/common.ts';
import type { Usage } from '../formats/run.ts';
import { excerpt, jsonIn } from '../text.ts';
import { ADVICE, type ProviderFault } from './advice.ts';

/** What came back for one request, before anything is read out of it. Known keys are already scrubbed. */
export const Delivery = z.strictObject({
  status: z.nullable(z.int()),
  requestId: z.nullable(z.string()),
  retryAfter: z.nullable(z.string()),
  /** As much of the body as arrived. */
  body: z.nullable(z.string()),
  /** Why no whole response arrived. Only `unreachable` proves that the request never left. */
  fault: z.nullable(
    z.strictObject({
      kind: z.enum(['unreachable', 'timeout', 'interrupted', 'connection-lost', 'cut-reply', 'oversized-reply']),
      detail: z.string(),
    }),
  ),
  ms: z.nullable(z.number()),
});
export type Delivery = z.infer<typeof Delivery>;

type Meaning =
  | { kind: 'text'; text: string }
  | { kind: 'refused' | 'uncertain' | 'truncated' | 'rejected'; reason: ProviderFault; detail: string };

/** What a delivery means: the model's words, or the outcome of an attempt that got none. */
export type ParsedReply = Meaning & { usage: Usage | null; finishReason: string | null };

const Content = z.union([z.string(), z.array(z.object({ type: z.string(), text: z.optional(z.string()) }))]);
const Choice = z.object({ finish_reason: z.nullish(z.string()), message: z.object({ content: z.nullish(Content) }) });
const Completion = z.object({ choices: z.array(z.unknown()) });
const Metered = z.object({
  usage: z.object({
    prompt_tokens: Count.check(z.maximum(2 ** 40)),
    completion_tokens: Count.check(z.maximum(2 ** 40)),
    completion_tokens_details: z.catch(z.optional(z.object({ reasoning_tokens: Count })), undefined),
  }),
});

export function readDelivery(delivery: Delivery): ParsedReply {
  const { status, fault } = delivery;
  const body = jsonIn(delivery.body);
  const nothing = { usage: null, finishReason: null };
  if (fault?.kind === 'unreachable') return { ...nothing, ...toFault('refused', 'unreachable', fault.detail) };
  if (status !== null && status >= 300) return { ...nothing, ...readFailure(status, body) };
  if (fault) return { ...nothing, ...toFault('uncertain', fault.kind) };
  if (body === undefined) return { ...nothing, ...toFault('uncertain', 'not-json') };
  const choice = Choice.safeParse(Completion.safeParse(body).data?.choices[0]).data;
  const meaning = choice ? readChoice(choice) : toFault('uncertain', 'no-choices', complaintIn(body));
  return { usage: usageIn(body), finishReason: choice?.finish_reason?.slice(0, 60) ?? null, ...meaning };
}

function readChoice({ finish_reason, message: { content } }: z.infer<typeof Choice>): Meaning {
  // What a cut-off reply holds may be reasoning or half a file, so no code is ever taken from it.
  if (finish_reason === 'length') return toFault('truncated', 'allowance-used');
  if (finish_reason === 'content_filter') return toFault('rejected', 'filtered');
  const text = Array.isArray(content)
    ? content.map((part) => (part.type === 'text' ? (part.text ?? '') : '')).join('')
    : (content ?? '');
  return text.trim() === '' ? toFault('rejected', 'empty-reply') : { kind: 'text', text };
}

function readFailure(status: number, body: unknown): Meaning {
  const complaint = complaintIn(body);
  const said = complaint ? `HTTP ${status}: ${complaint}` : `HTTP ${status}`;
  const mayHaveWorked = status >= 500 || status === 408 || status === 409;
  return mayHaveWorked ? toFault('uncertain', 'server-error', said) : toFault('refused', refusalOf(status, body), said);
}

function refusalOf(status: number, body: unknown): ProviderFault {
  const text = JSON.stringify(body ?? '');
  if (status < 400) return 'redirect';
  if (status === 401) return 'bad-key';
  if (status === 402 || text.includes('insufficient_quota')) return 'no-funds';
  if (status === 403) return 'forbidden';
  if (status === 404 || text.includes('model_not_found')) return 'unknown-model';
  if (status === 429) return 'rate-limited';
  return status === 413 || /context[ _](length|size|window)/i.test(text) ? 'too-long' : 'bad-request';
}

/** OpenAI writes `error.message`, Nebius `detail`, and other servers `error` or `message`. */
function complaintIn(body: unknown): string {
  const fields = z.record(z.string(), z.unknown()).safeParse(body).data;
  const inner = fields?.error ?? fields?.detail ?? fields?.message;
  if (inner === undefined || inner === null) return '';
  const text = typeof inner === 'string' ? inner : complaintIn(inner) || JSON.stringify(inner);
  return excerpt(text.replace(/\s+/g, ' '), 300);
}

function usageIn(body: unknown): Usage | null {
  const usage = Metered.safeParse(body).data?.usage;
  // No request has zero tokens, so a server that says so has not counted.
  if (!usage || usage.prompt_tokens === 0) return null;
  const reasoning = usage.completion_tokens_details?.reasoning_tokens ?? null;
  return { input: usage.prompt_tokens, output: usage.completion_tokens, reasoning };
}

function toFault(kind: Exclude<Meaning['kind'], 'text'>, reason: ProviderFault, said = ''): Meaning {
  const [what, wayOut] = ADVICE[reason];
  return { kind, reason, detail: `${what}${said ? ` (${said})` : ''}. ${wayOut}` };
}
