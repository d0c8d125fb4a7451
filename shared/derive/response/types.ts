import * as z from 'zod/mini';
import type { Call, Policy } from '../../formats/run.ts';
import type { ProviderFault } from '../advice.ts';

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

export type Meaning =
  | { kind: 'text'; text: string }
  | { kind: 'refused' | 'uncertain' | 'truncated' | 'rejected'; reason: ProviderFault; detail: string };

/** What a delivery means: the model's words, or the outcome of an attempt that got none. */
export type ParsedReply = Meaning & Pick<Call, 'usage' | 'finishReason' | 'ignored'>;

/** What a response is read against: the request's body, and the provider and policy that the run records. */
export interface Asked {
  request: string;
  provider: string | null;
  policy: Pick<Policy, 'thinking'>;
  /** Absent for chat completions. */
  protocol?: string | null;
}
