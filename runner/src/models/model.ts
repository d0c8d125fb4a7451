import * as z from 'zod';

export interface Message {
  role: 'user' | 'assistant';
  content: string;
}

/** What came back for one request, before anything is read out of it. Known keys are already scrubbed. */
export const Delivery = z.strictObject({
  status: z.int().nullable(),
  requestId: z.string().nullable(),
  retryAfter: z.string().nullable(),
  /** As much of the body as arrived. */
  body: z.string().nullable(),
  /** Why no whole response arrived. Only `unreachable` proves that the request never left. */
  fault: z
    .strictObject({
      kind: z.enum(['unreachable', 'timeout', 'interrupted', 'connection-lost', 'cut-reply', 'oversized-reply']),
      detail: z.string(),
    })
    .nullable(),
  ms: z.number().nullable(),
});
export type Delivery = z.infer<typeof Delivery>;

export interface Model {
  /** The request body for a conversation, as it is recorded. */
  toRequest(messages: Message[]): string;
  /** Sends one request, once. A failure is a `Delivery` too, so this never throws. */
  send(messages: Message[], signal: AbortSignal): Promise<Delivery>;
}
