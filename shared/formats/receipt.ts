import * as z from 'zod/mini';
import { Count, Digest, Id, Time } from './common.ts';
import { Runtime } from './observation.ts';
import { Status } from './result.ts';

/** The record of one replay: a bundle's proposals executed again, and compared with what it says. */
export const Receipt = z.strictObject({
  /** The id of the run, or of the gated change. */
  run: Id,
  bundle: Digest,
  at: Time,
  runner: z.string(),
  runtime: Runtime,
  result: z.enum(['agrees', 'differs', 'inconclusive']),
  compared: Count,
  withheld: Count,
  /** Attempt 0 is the starting code. A gated change has attempt 1 alone. */
  differences: z.array(z.strictObject({ attempt: Count, check: z.string(), recorded: Status, replayed: Status })),
});
export type Receipt = z.infer<typeof Receipt>;
