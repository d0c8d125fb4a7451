import type { Listed } from '../../shared/evidence/index/format.ts';
import type { AttemptSummary, RunSummary } from '../../shared/formats/run.ts';
import { link } from './route.ts';

/** The value of the filter `agent` for a model that was asked directly. */
export const NO_AGENT = 'none';

export function selectedAttempt(summary: RunSummary): AttemptSummary | undefined {
  return summary.attempts[summary.selected - 1];
}

/** The share of checks that the selected attempt passed. */
export function shareOf(summary: RunSummary): number {
  const attempt = selectedAttempt(summary);
  return attempt?.total ? attempt.passed / attempt.total : 0;
}

/** A record is linked by its bundle's id, which also names its bytes. One without a bundle is linked by its own id. */
export function recordLink({ kind, bundle, summary }: Listed): string {
  return link([kind, bundle ?? summary.id]);
}
