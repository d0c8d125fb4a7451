// The rules of release 1.0.0. Stored calls are read again by them, so they never change.
import * as z from 'zod/mini';
import { jsonIn } from '../../text.ts';
import type { ProviderFault } from '../advice.ts';
import { Completion, Content, complaintIn, plainUsageIn, textOf, toFault } from './parts.ts';
import type { Delivery, Meaning, ParsedReply } from './types.ts';

const Choice = z.object({ finish_reason: z.nullish(z.string()), message: z.object({ content: z.nullish(Content) }) });

export function readByRules1(delivery: Delivery): ParsedReply {
  const { status, fault } = delivery;
  const body = jsonIn(delivery.body);
  const nothing = { usage: null, finishReason: null };
  if (fault?.kind === 'unreachable') return { ...nothing, ...toFault('refused', 'unreachable', fault.detail) };
  if (status !== null && status >= 300) return { ...nothing, ...readFailure(status, body) };
  if (fault) return { ...nothing, ...toFault('uncertain', fault.kind) };
  if (body === undefined) return { ...nothing, ...toFault('uncertain', 'not-json') };
  const choice = Choice.safeParse(Completion.safeParse(body).data?.choices[0]).data;
  const meaning = choice ? readChoice(choice) : toFault('uncertain', 'no-choices', complaintIn(body));
  return { usage: plainUsageIn(body), finishReason: choice?.finish_reason?.slice(0, 60) ?? null, ...meaning };
}

function readChoice({ finish_reason, message: { content } }: z.infer<typeof Choice>): Meaning {
  if (finish_reason === 'length') return toFault('truncated', 'allowance-used');
  if (finish_reason === 'content_filter') return toFault('rejected', 'filtered');
  const text = textOf(content);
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
