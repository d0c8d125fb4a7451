import type { Outcome } from '../formats/result.ts';
import type { Approach, Origin, Policy } from '../formats/run.ts';

export const OUTCOME_LABELS: Record<Outcome, string> = {
  passed: 'All listed checks passed',
  failed: 'Checks failed',
  rejected: 'Proposal rejected',
  truncated: 'Needs review',
  clarify: 'Asked a question',
  inconclusive: 'Needs review',
  uncertain: 'Needs review',
  refused: 'Needs review',
  'not-run': 'Needs review',
  error: 'Execution error',
};

export const ORIGIN_LABELS: Record<Origin, string> = {
  live: 'Live model',
  replay: 'Replayed answer',
  imported: 'Imported answer',
  reference: 'Reference demonstration',
  scripted: 'Scripted demonstration',
};

/** An approach in words, since the flag's value `correct` reads like a verdict. The policy gives it its number. */
export function approachLabel(approach: Approach, policy?: Pick<Policy, 'samples' | 'corrections'>): string {
  if (approach === 'single') return 'one answer';
  if (approach === 'sample') return `best of ${policy?.samples ?? 'several'}`;
  if (!policy) return 'with correction';
  return policy.corrections === 1 ? 'with one correction' : `with up to ${policy.corrections} corrections`;
}

/** Who saw a check's result. A suite is the weaker witness. */
export const SUITE_WITNESS = "reported by the project's test runner";
export const CALL_WITNESS = "compared outside the patch's process";
