import * as z from 'zod/mini';
import type { Usage } from '../../formats/run.ts';
import { excerpt, jsonIn } from '../../text.ts';
import { ADVICE_2, CERTIFICATE_ERROR, type ProviderFault } from '../advice.ts';
import { wasCut } from './cut-prompt.ts';
import { Completion, Content, complaintIn, textOf, toFault } from './parts.ts';
import { isEventStream, joinStream } from './stream.ts';
import type { Asked, Delivery, Meaning, ParsedReply } from './types.ts';
import { usageIn } from './usage.ts';

const Text = z.catch(z.nullish(z.string()), null);
const Choice = z.object({
  finish_reason: z.nullish(z.string()),
  error: z.optional(z.unknown()),
  message: z.nullish(
    z.object({
      content: z.nullish(Content),
      refusal: Text,
      reasoning: Text,
      reasoning_content: Text,
      tool_calls: z.catch(z.nullish(z.array(z.unknown())), null),
    }),
  ),
});
type Choice = z.infer<typeof Choice>;
const Failure = z.object({ error: z.union([z.string().check(z.minLength(1)), z.looseObject({})]) });
const CodedFailure = z.object({ error: z.object({ code: z.union([z.int(), z.string()]) }) });

/** Servers give these causes under several statuses, so their words are read first. */
const REFUSALS_BY_WORDS: [ProviderFault, RegExp][] = [
  ['budget-exhausted', /budget_exceeded|budget has been exceeded|ExceededBudget|key limit exceeded/i],
  ['no-funds', /insufficient_quota|credit balance is too low/i],
  ['bad-key', /API_KEY_INVALID|API key (not valid|expired)|(incorrect|pass a valid) API key/i],
  ['moderated', /flagged_input|was flagged|"content_filter"|content_policy_violation/i],
  ['unknown-model', /model_not_found|not a valid model id|model not exist/i],
];
const REFUSALS_BY_STATUS: Record<number, ProviderFault> = {
  401: 'bad-key',
  402: 'no-funds',
  403: 'forbidden',
  404: 'unknown-model',
  413: 'too-long',
  429: 'rate-limited',
};
const OVERFLOW =
  /context[ _](length|size|window|limit)|(prompt|input) is too long|maximum prompt length|input token count.*exceeds/i;

export function readByRules2(delivery: Delivery, asked: Asked): ParsedReply {
  return readCompletion(delivery, bodyOf(delivery.body), asked);
}

/** `body` is the delivery's, as one chat completion. */
export function readCompletion(delivery: Delivery, body: unknown, asked: Asked): ParsedReply {
  const { status, fault } = delivery;
  const nothing = { usage: null, finishReason: null };
  if (fault?.kind === 'unreachable') return { ...nothing, ...readUnreachable(fault.detail) };
  if (status !== null && status >= 300) return { ...nothing, ...readFailure(status, body) };
  if (fault) return { ...nothing, ...faultOf('uncertain', fault.kind) };
  if (body === undefined) return { ...nothing, ...faultOf('uncertain', 'not-json') };
  const usage = usageIn(body);
  const choice = Choice.safeParse(Completion.safeParse(body).data?.choices[0]).data;
  const finishReason = choice?.finish_reason?.slice(0, 60) ?? null;
  const counted = {
    usage,
    finishReason,
    ...(ignoresThinking(asked, choice, usage) && { ignored: 'thinking' as const }),
  };
  if (Failure.safeParse(body).success) return { ...counted, ...readInnerFailure(body, !choice && !usage) };
  if (choice?.error || finishReason === 'error') return { ...counted, ...readInnerFailure(choice, false) };
  if (!choice?.message) return { ...counted, ...faultOf('uncertain', 'no-choices', complaintIn(body)) };
  if (isEventStream(delivery.body) && !finishReason && !usage)
    return { ...nothing, ...faultOf('uncertain', 'cut-reply') };
  if (usage && wasCut(asked, body, usage)) {
    return { ...counted, ...faultOf('refused', 'prompt-cut', `it read ${usage.input} tokens`) };
  }
  return { ...counted, ...readChoice(choice) };
}

/** The response as one JSON value. A stream's pieces are joined, and Gemini's error is taken out of its array. */
export function bodyOf(text: string | null): unknown {
  if (isEventStream(text)) return joinStream(text);
  const body = jsonIn(text);
  return Array.isArray(body) ? (body[0] ?? body) : body;
}

function faultOf(kind: Exclude<Meaning['kind'], 'text'>, reason: ProviderFault, said = ''): Meaning {
  return toFault(kind, reason, said, ADVICE_2[reason]);
}

function readUnreachable(cause: string): Meaning {
  const advice = CERTIFICATE_ERROR.test(cause) ? ADVICE_2.certificate : ADVICE_2.unreachable;
  return toFault('refused', 'unreachable', cause, advice);
}

function readChoice({ finish_reason: finish, message }: Choice): Meaning {
  if (finish === 'abort' || finish === 'insufficient_system_resource') return faultOf('uncertain', 'aborted', finish);
  if (finish === 'refusal' || message?.refusal?.trim()) {
    return faultOf('refused', 'model-refused', excerpt((message?.refusal ?? '').replace(/\s+/g, ' '), 300));
  }
  if (finish?.startsWith('content_filter')) return faultOf('refused', 'filtered');
  // What a cut-off reply holds may be reasoning or half a file, so no code is ever taken from it.
  if (finish === 'length') return faultOf('truncated', 'allowance-used');
  const text = textOf(message?.content);
  return text.trim() === '' && !message?.tool_calls?.length
    ? faultOf('rejected', 'empty-reply')
    : { kind: 'text', text };
}

/** An error inside HTTP 200. Its code stands for a status only where nothing shows that the model began. */
function readInnerFailure(holder: unknown, isUnbegun: boolean): Meaning {
  const code = Number(CodedFailure.safeParse(holder).data?.error.code);
  if (isUnbegun && code >= 400 && isRefusal(code)) return readFailure(code, holder, `error ${code} inside HTTP 200`);
  const { error } = holder as { error?: unknown };
  return faultOf('uncertain', 'provider-error', complaintIn({ error }));
}

function isRefusal(status: number): boolean {
  return status < 500 && status !== 408 && status !== 409;
}

function readFailure(status: number, body: unknown, where = `HTTP ${status}`): Meaning {
  const complaint = complaintIn(body);
  const said = complaint ? `${where}: ${complaint}` : where;
  if (status === 503 && /^loading model/i.test(complaint)) return faultOf('refused', 'model-loading', said);
  if (!isRefusal(status)) return faultOf('uncertain', 'server-error', said);
  return faultOf('refused', refusalOf(status, JSON.stringify(body ?? '')), said);
}

function refusalOf(status: number, text: string): ProviderFault {
  if (status < 400) return 'redirect';
  const named = REFUSALS_BY_WORDS.find(([, words]) => words.test(text))?.[0];
  return named ?? REFUSALS_BY_STATUS[status] ?? (OVERFLOW.test(text) ? 'too-long' : 'bad-request');
}

/** Many servers hide a model's thinking, so only its presence proves anything. */
function ignoresThinking({ policy }: Asked, choice: Choice | undefined, usage: Usage | null): boolean {
  const { reasoning, reasoning_content, content } = choice?.message ?? {};
  const shown = reasoning || reasoning_content || /^\s*<think>([^<]*)/.exec(textOf(content))?.[1] || '';
  return policy.thinking === 'off' && (shown.trim() !== '' || (usage?.reasoning ?? 0) > 0);
}
