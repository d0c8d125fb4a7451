import * as z from 'zod';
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
  ]),
  /** The near miss or requirement that it is about. */
  subject: z.string().optional(),
  result: z.enum(['held', 'broken', 'inconclusive', 'skipped']),
  passed: Count.optional(),
  total: Count.optional(),
});
export type Finding = z.infer<typeof Finding>;

export const Survivor = z.strictObject({ file: z.string(), line: z.int(), operator: z.string(), diff: z.string() });
export type Survivor = z.infer<typeof Survivor>;

export const Validation = z.strictObject({
  task: z.string(),
  private: z.boolean(),
  contract: Digest,
  at: Time,
  runner: z.string(),
  runtime: Runtime,
  valid: z.boolean(),
  findings: z.array(Finding),
  /** `null` when mutation was off. */
  mutants: z.strictObject({ total: Count, caught: Count, inconclusive: Count }).nullable(),
  /** Absent when withheld. */
  survivors: z.array(Survivor).optional(),
});
export type Validation = z.infer<typeof Validation>;

/** A task is valid when nothing about its checks was found broken or left in doubt. */
export function isValid(findings: Finding[]): boolean {
  return findings.every(({ result }) => result === 'held' || result === 'skipped');
}
