import type { Recorded } from '../replay/replay-all.ts';

const EACH_KIND = 3;

/** A few runs of each kind that a newcomer should see: references, corrections, passes and failures. */
export function chooseRuns(runs: Recorded[]): Recorded[] {
  const counts = new Map<string, number>();
  return runs.filter(({ run }) => {
    const executed = run.attempts.filter(({ execution }) => execution);
    // A check that ran into its time limit would make the demo wait for it again.
    const isSlow = executed.some(({ execution }) => execution?.results.some(({ reason }) => reason === 'time'));
    if (executed.length === 0 || isSlow) return false;
    const isCorrected = executed.some(({ kind }) => kind === 'correction');
    const kind = `${run.origin} ${run.outcome} ${isCorrected}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return (counts.get(kind) ?? 0) <= EACH_KIND;
  });
}
