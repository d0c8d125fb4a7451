import * as z from 'zod';
import { HttpRequest } from '../../../shared/formats/observation.ts';

/** The endings that a check's own process may report. It can never claim a fault of the instrument. */
const Failure = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('raised'),
    phase: z.enum(['setup', 'call']),
    types: z.array(z.string().max(400)).min(1).max(100),
    message: z.string().max(32 * 1024),
    file: z.string().max(1024).optional(),
    line: z.int().optional(),
  }),
  z.strictObject({ kind: z.literal('exited'), code: z.int().min(0).max(255) }),
  z.strictObject({ kind: z.literal('limit'), limit: z.enum(['time', 'memory', 'output']) }),
]);

const Returned = z.strictObject({ kind: z.literal('returned'), value: z.string() });

const Message = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('call'), call: z.string() }),
  z.strictObject({ kind: z.literal('request'), request: HttpRequest }),
  z.strictObject({ kind: z.literal('sleep'), seconds: z.number().nonnegative() }),
  /** Sent once before the call and once after it. */
  z.strictObject({ kind: z.literal('watched'), values: z.array(z.string()) }),
  z.strictObject({ kind: z.literal('end'), end: z.discriminatedUnion('kind', [Returned, Failure]) }),
  /** The harness gives the check up from within the candidate's call, and waits to be stopped. */
  z.strictObject({ kind: z.literal('abort'), end: Failure }),
]);
export type Message = z.infer<typeof Message>;

/** Reads one line from the candidate's process. Null if it is not a message of the harness. */
export function parseMessage(line: string): Message | null {
  try {
    return Message.safeParse(JSON.parse(line)).data ?? null;
  } catch {
    return null;
  }
}
