import type { AttemptSummary, RunSummary } from '../../shared/formats/run.ts';

export function selectedAttempt(summary: RunSummary): AttemptSummary | undefined {
  return summary.attempts[summary.selected - 1];
}

/** The share of checks that the selected attempt passed. */
export function shareOf(summary: RunSummary): number {
  const attempt = selectedAttempt(summary);
  return attempt?.total ? attempt.passed / attempt.total : 0;
}
