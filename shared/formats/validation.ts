import * as z from 'zod/mini';
import { Runtime } from './observation.ts';
import * as v1 from './v1/reports.ts';

export const Finding = z.extend(v1.Finding, {});
export type Finding = z.infer<typeof Finding>;
export const Survivor = z.extend(v1.Survivor, {});
export type Survivor = z.infer<typeof Survivor>;

/** A repair that is nearly right, as a diff from the starting code, with the first of the checks that it failed. */
export const NearMiss = z.strictObject({ name: z.string(), diff: z.string(), caughtBy: z.array(z.string()) });
export type NearMiss = z.infer<typeof NearMiss>;
export const MutantCounts = z.extend(v1.MutantCounts, {});
export type MutantCounts = z.infer<typeof MutantCounts>;

export const Validation = z.extend(v1.Validation, {
  runtime: Runtime,
  findings: z.array(Finding),
  mutants: z.nullable(MutantCounts),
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
