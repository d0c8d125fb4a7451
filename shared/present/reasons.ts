import type { Probe } from '../formats/probes.ts';
import type { CheckReason } from '../formats/result.ts';
import type { Finding } from '../formats/validation.ts';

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
  'not-run': 'not run',
  'test-failed': 'test failed',
  'test-skipped': 'test skipped',
  'test-missing': 'test missing or not reached',
  'test-weakened': 'fails as the base wrote it',
  tampered: 'the test runner was tampered with',
  varies: 'varies from try to try',
};

export const PROBE_LABELS: Record<Probe['result'], string> = {
  held: 'blocked',
  leaked: 'got through',
  inconclusive: 'inconclusive',
};

/** Any reason code in words. */
export function reasonLabel(reason: string): string {
  return Object.hasOwn(REASON_LABELS, reason) ? REASON_LABELS[reason as CheckReason] : reason.replaceAll('-', ' ');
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
