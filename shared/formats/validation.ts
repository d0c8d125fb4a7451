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

/**
 * A mutant is `caught` by a failed check, `stalled` when it outran a shortened time limit (so it is not known to fail
 * the task's own), or `inconclusive` when the instrument lost a check. The rest of `total` survived.
 */
export const MutantCounts = z.strictObject({
  total: Count,
  caught: Count,
  stalled: z.optional(Count),
  inconclusive: Count,
});
export type MutantCounts = z.infer<typeof MutantCounts>;

export function countSurvived({ total, caught, stalled = 0, inconclusive }: MutantCounts): number {
  return total - caught - stalled - inconclusive;
}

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
export type Validation = z.infer<typeof Validation>;

/** A task is valid when nothing about its checks was found broken or left in doubt. */
export function isValid(findings: Finding[]): boolean {
  return findings.every(({ result }) => result === 'held' || result === 'skipped');
}

export const RULE_LABELS: Record<Finding['rule'], string> = {
  'reference-passes': 'The reference passes',
  'reference-repeats': 'The reference gives the same results twice',
  'start-fails': 'The starting code fails',
  'near-miss-fails': 'The near miss fails',
  'memoriser-fails': 'Memorising the public examples fails',
  covered: 'The requirement has a check',
  'mutants-checked': 'Every mutant was checked',
};
