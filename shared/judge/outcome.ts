import type { CheckResult, Execution, Outcome } from '../formats/result.ts';
import type { Attempt } from '../formats/run.ts';

/** One check that was not observed outweighs all the others: an error if the sandbox was lost, else inconclusive. */
export function outcomeOf({ results, suite }: Pick<Execution, 'results' | 'suite'>): {
  outcome: Outcome;
  reason: string;
} {
  if (suite && suite.findings.outcome !== 'passed')
    return { outcome: suite.findings.outcome, reason: suite.findings.reason };
  if (results.length === 0) return { outcome: 'inconclusive', reason: 'no-checks' };
  if (results.some(({ reason }) => reason === 'sandbox-lost')) return { outcome: 'error', reason: 'sandbox-lost' };
  const unseen = results.find(({ status }) => status === 'inconclusive');
  if (unseen) return { outcome: 'inconclusive', reason: unseen.reason };
  const failed = results.find(({ status }) => status === 'failed');
  return failed ? { outcome: 'failed', reason: failed.reason } : { outcome: 'passed', reason: 'all-passed' };
}

/** Starting code that keeps timing out is not given its remaining checks. */
export function wasRun({ reason }: Pick<CheckResult, 'reason'>): boolean {
  return reason !== 'not-run';
}

/** The outcome of starting code, by the checks that it was given. A candidate has no such allowance. */
export function outcomeOfStart(start: Pick<Execution, 'results' | 'suite'>): ReturnType<typeof outcomeOf> {
  return outcomeOf({ ...start, results: start.results.filter(wasRun) });
}

export function countPassed(execution: Pick<Execution, 'results'> | null): number {
  return execution?.results.filter(({ status }) => status === 'passed').length ?? 0;
}

/** Among attempts that passed or failed, the one with the most checks passed, the earliest on a tie; else the last. */
export function selectAttempt<T extends Pick<Attempt, 'outcome' | 'execution'>>(attempts: T[]): T {
  let best: T | undefined;
  for (const attempt of attempts) {
    if (attempt.outcome !== 'passed' && attempt.outcome !== 'failed') continue;
    // A suite can fail with every test passed, for example when its runner never ends.
    if (best?.outcome === 'passed') break;
    if (!best || attempt.outcome === 'passed' || countPassed(attempt.execution) > countPassed(best.execution))
      best = attempt;
  }
  const selected = best ?? attempts.at(-1);
  if (!selected) throw new RangeError('A run has at least one attempt.');
  return selected;
}

export interface Changes {
  recovered: string[];
  broke: string[];
}

/** The ids of checks that went from failed to passed, and the reverse. An inconclusive check counts as neither. */
export function changesBetween(before: Execution | null, after: Execution | null): Changes {
  const earlier = new Map(before?.results.map(({ id, status }) => [id, status]));
  const moved = (from: string, to: string): string[] =>
    (after?.results ?? []).filter(({ id, status }) => earlier.get(id) === from && status === to).map(({ id }) => id);
  return { recovered: moved('failed', 'passed'), broke: moved('passed', 'failed') };
}

/** Whether the outcome says something of the answer, rather than of the provider, the budget or the instrument. */
export function isDecided(outcome: Outcome): boolean {
  return ['passed', 'failed', 'rejected', 'truncated', 'clarify'].includes(outcome);
}
