import * as z from 'zod/mini';
import { Count, Digest, Time } from './common.ts';
import { Runtime } from './observation.ts';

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
export type Finding = z.infer<typeof Finding>;

export const Survivor = z.strictObject({ file: z.string(), line: z.int(), operator: z.string(), diff: z.string() });
export type Survivor = z.infer<typeof Survivor>;

/** A repair that is nearly right, as a diff from the starting code, with the first of the checks that it failed. */
export const NearMiss = z.strictObject({ name: z.string(), diff: z.string(), caughtBy: z.array(z.string()) });
export type NearMiss = z.infer<typeof NearMiss>;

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
export type MutantCounts = z.infer<typeof MutantCounts>;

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
  /** Published in one file with the survivors, so that sealing withholds both. */
  nearMisses: z.optional(z.array(NearMiss)),
});
export type Validation = z.infer<typeof Validation>;

export function countSurvived({ total, caught, stalled = 0, inconclusive }: MutantCounts): number {
  return total - caught - stalled - inconclusive;
}

/** A task is valid when nothing about its checks was found broken or left in doubt. */
export function isValid(findings: Finding[]): boolean {
  return findings.every(({ result }) => result === 'held' || result === 'skipped');
}
