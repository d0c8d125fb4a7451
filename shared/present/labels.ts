import type { Probe } from '../formats/probes.ts';
import type { CheckReason, Outcome } from '../formats/result.ts';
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

export const REASON_LABELS: Record<CheckReason, string> = {
  'as-expected': 'as expected',
  'wrong-value': 'wrong value',
  exception: 'exception',
  'wrong-api-call': 'wrong API call',
  'wrong-sleep': 'wrong sleep',
  'input-changed': 'input changed',
  time: 'time limit',
  memory: 'memory limit',
  'output-limit': 'output limit',
  exit: 'exit',
  'busy-host': 'the host was too busy',
  'sandbox-lost': 'the sandbox was lost',
  'spawn-uncertain': 'the sandbox did not confirm its start',
  interrupted: 'interrupted',
  harness: 'the harness failed',
  'test-failed': 'test failed',
  'test-skipped': 'test skipped',
  'test-missing': 'test missing or not reached',
  'test-weakened': 'fails as the base wrote it',
  tampered: 'the test runner was tampered with',
  varies: 'varies from try to try',
};

export const ORIGIN_LABELS: Record<Origin, string> = {
  live: 'Live model',
  replay: 'Replayed answer',
  imported: 'Imported answer',
  reference: 'Reference demonstration',
  scripted: 'Scripted demonstration',
};

export const PROBE_LABELS: Record<Probe['result'], string> = {
  held: 'blocked',
  leaked: 'got through',
  inconclusive: 'inconclusive',
};

/** An approach in words, since the flag's value `correct` reads like a verdict. The policy gives it its number. */
export function approachLabel(approach: Approach, policy?: Pick<Policy, 'samples' | 'corrections'>): string {
  if (approach === 'single') return 'one answer';
  if (approach === 'sample') return `best of ${policy?.samples ?? 'several'}`;
  if (!policy) return 'with correction';
  return policy.corrections === 1 ? 'with one correction' : `with up to ${policy.corrections} corrections`;
}

/** Any reason code in words. */
export function reasonLabel(reason: string): string {
  return Object.hasOwn(REASON_LABELS, reason) ? REASON_LABELS[reason as CheckReason] : reason.replaceAll('-', ' ');
}

/** Who saw a check's result. A suite is the weaker witness. */
export const SUITE_WITNESS = "reported by the project's test runner";
export const CALL_WITNESS = "compared outside the patch's process";
