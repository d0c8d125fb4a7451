import { grammarOf, loadParsers } from '../runners/syntax/parse.ts';
import type { PathChange } from '../suites/changes.ts';
import type { Runners } from './trial.ts';

/** Reruns and the analysis each begin with so many tries at once. */
const FIRST_TRIES = 2;

/** While a try's tests run, begins what follows them: reruns after a failure, or the analysis of some changes. */
export function gettingReady(
  { head: runner, jobs }: Runners,
  tree: string,
  analysed: PathChange[],
): (hasFailure: boolean) => void {
  const grammars = analysed.flatMap(({ path }) => grammarOf(path) ?? []);
  // A runner that stays needs one environment for each job, and no further one in hand.
  const standBy = async (): Promise<void> =>
    runner.standBy((await runner.mayReuse(tree)) ? Math.min(jobs, FIRST_TRIES) : FIRST_TRIES);
  let hasBegun = false;
  return (hasFailure) => {
    if (hasBegun || (!hasFailure && grammars.length === 0)) return;
    hasBegun = true;
    // What fails here fails again where it is needed, and is told there.
    void Promise.allSettled([standBy(), loadParsers(grammars)]);
  };
}
