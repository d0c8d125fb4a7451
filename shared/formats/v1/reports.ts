import * as z from 'zod/mini';
import { Count, Digest, Id, Time } from './common.ts';
import { Runtime, Status } from './result.ts';

/** One test of a task's checks. It holds counts and names only, so it is published even when sealed. */
export const Finding = z.strictObject({
  rule: z.enum([
    'reference-passes',
    'reference-repeats',
    'start-fails',
    'near-miss-fails',
    'memoriser-fails',
    'covered',
    'mutants-checked',
  ]),
  /** The near miss or requirement that it is about. */
  subject: z.optional(z.string()),
  result: z.enum(['held', 'broken', 'inconclusive', 'skipped']),
  passed: z.optional(Count),
  total: z.optional(Count),
});

export const Survivor = z.strictObject({ file: z.string(), line: z.int(), operator: z.string(), diff: z.string() });

/**
 * A mutant is `caught` by a failed check, `stalled` when it outran a shortened time limit (so it is not known to fail
 * the task's own), or `inconclusive` when the sandbox lost a check. The rest of `total` survived.
 */
export const MutantCounts = z.strictObject({
  total: Count,
  caught: Count,
  stalled: z.optional(Count),
  inconclusive: Count,
});

export const Validation = z.strictObject({
  task: z.string(),
  private: z.boolean(),
  contract: Digest,
  at: Time,
  runner: z.string(),
  runtime: Runtime,
  valid: z.boolean(),
  findings: z.array(Finding),
  /** `null` when mutation was off, or there was no passing reference to mutate. */
  mutants: z.nullable(MutantCounts),
  /** Absent when withheld. */
  survivors: z.optional(z.array(Survivor)),
});

export const Probe = z.strictObject({
  id: z.string(),
  title: z.string(),
  result: z.enum(['held', 'leaked', 'inconclusive']),
  /** Whether the same probe saw its canary when it was handed one. Without that, `held` would mean nothing. */
  control: z.boolean(),
  detail: z.string(),
});

/** The isolation probes of one sandbox, as `doctor` ran them. */
export const ProbeReport = z.strictObject({ at: Time, runner: z.string(), runtime: Runtime, probes: z.array(Probe) });

/** The record of one replay: a bundle's proposals executed again, and compared with what it says. */
export const Receipt = z.strictObject({
  run: Id,
  bundle: Digest,
  at: Time,
  runner: z.string(),
  runtime: Runtime,
  result: z.enum(['agrees', 'differs', 'inconclusive']),
  compared: Count,
  withheld: Count,
  /** Attempt 0 is the starting code. */
  differences: z.array(z.strictObject({ attempt: Count, check: z.string(), recorded: Status, replayed: Status })),
});
