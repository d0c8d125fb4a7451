import type { AnalysisTry, Seen, TriedAnalysis } from '../../formats/analysis.ts';
import type { Baseline } from './baseline.ts';

/** What the tries of one undoing show. An `open` one lacks a try that there was no time for. */
export type Undoing =
  | { kind: 'noticed'; tests: string[]; times: number }
  | { kind: 'unnoticed'; isWhole: boolean }
  | { kind: 'unclear'; cause: string }
  | { kind: 'open'; needs: 'whole' }
  | { kind: 'open'; needs: 'repeat' | 'control'; tests: string[] };

/** A runner may stop at its first failure, or crash on one. The failures that it reported until then are real. */
const EXITS = ['finished', 'stopped', 'command-failed'];

export function isClean({ end, passed, failed, unreached }: Seen): boolean {
  return end === 'finished' && passed > 0 && failed.length + unreached === 0;
}

function hasFailures({ end, failed }: Seen): boolean {
  return EXITS.includes(end) && failed.length > 0;
}

/** Why a try in which no test failed does not show that all pass. */
function causeOf({ end }: Seen): string {
  if (end === 'time') return 'time-limit';
  return end === 'finished' || end === 'stopped' ? 'does-not-load' : end;
}

/** Reads tries against the controls, which ran on the head as it is. */
export class TryReader {
  constructor(
    private readonly analysis: Pick<TriedAnalysis, 'tries' | 'selections'>,
    private readonly baseline: Baseline,
  ) {}

  get #controls(): AnalysisTry[] {
    return this.analysis.tries.filter(({ kind, end }) => kind === 'control' && EXITS.includes(end));
  }

  /** Those of some tests that never failed on the head. */
  steady(tests: string[]): string[] {
    const failed = new Set(this.#controls.flatMap((each) => each.failed));
    return tests.filter((id) => !failed.has(id) && !this.baseline.isFlaky(id));
  }

  /** `tries` have the same edits. Each that follows the first with a failure ran the tests that failed there. */
  undoing(tries: AnalysisTry[]): Undoing {
    const at = tries.findIndex(hasFailures);
    const [first, last] = [tries[at], tries.at(-1)];
    if (!first) {
      const isGuess = last?.selection !== undefined && this.analysis.selections[last.selection]?.guess;
      if (!last || (isGuess && isClean(last))) return { kind: 'open', needs: 'whole' };
      const isWhole = last.selection === undefined;
      return isClean(last) ? { kind: 'unnoticed', isWhole } : { kind: 'unclear', cause: causeOf(last) };
    }
    const alike = tries.filter(
      (each, index) => EXITS.includes(each.end) && (index >= at || each.selection === first.selection),
    );
    const tests = this.steady(first.failed.filter((id) => alike.every(({ failed }) => failed.includes(id))));
    if (tests.length === 0) return { kind: 'unclear', cause: 'flaky' };
    // A test may fail apart from its neighbours, whatever the code does.
    const isControlled = this.#controls.some(({ selection }) => selection === first.selection);
    if (first.selection !== undefined && !isControlled) return { kind: 'open', needs: 'control', tests };
    // The old code lacks this change too, so a failure there is a second one.
    const twice = alike.length > 1 ? tests : tests.filter(this.baseline.failsOnOld);
    return twice.length > 0
      ? { kind: 'noticed', tests: twice, times: alike.length }
      : { kind: 'open', needs: 'repeat', tests };
  }

  /** `caught`, `survived`, or why it is neither. */
  mutant(each: AnalysisTry): string {
    if (hasFailures(each)) return this.steady(each.failed).length > 0 ? 'caught' : 'flaky';
    return isClean(each) ? 'survived' : causeOf(each);
  }

  /** Whether a run of the whole suite showed that nothing executes a change, and none showed that something does. */
  isUnreached(change: number): boolean {
    const about = this.analysis.tries.filter(
      ({ kind, changes }) => ['coverage', 'raise'].includes(kind) && changes.includes(change),
    );
    return (
      about.some((each) => isClean(each) && each.selection === undefined) &&
      !about.some(({ reached }) => reached?.includes(change))
    );
  }
}
