import { countOf } from '../../collections.ts';
import { isDecided } from '../../judge/outcome.ts';
import { type Difference, differencesBetween } from './differences.ts';
import type { Entrant } from './entrants.ts';
import { mcNemarExact, SIGNIFICANCE } from './estimates.ts';
import { type Figures, toFigures } from './figures.ts';
import { isUndecided, type Pairing, pairTasks } from './task-results.ts';

export interface Comparison extends Pick<Pairing, 'changed' | 'unshared'> {
  a: Figures;
  b: Figures;
  /** Contracts, policy, runtime and limits agree. Model and approach may differ: they are the subject. */
  comparable: boolean;
  differences: Difference[];
  /** Tasks under one contract. A pair is `inconclusive`, and stays out of the test, when either side is. */
  pairs: { total: number; both: number; onlyA: number; onlyB: number; neither: number; inconclusive: number };
  /** The exact McNemar test, two-sided. `null` when no pair was decided. */
  p: number | null;
  verdict: 'a-ahead' | 'b-ahead' | 'not-distinguishable' | 'nothing-to-pair';
  /** Whether the leader stays ahead if every inconclusive task goes against it. `null` with no leader. */
  robust: boolean | null;
  /** Runs that count as not passed, though one of their later attempts was never decided. */
  cutShort: { a: number; b: number };
  /** The paired tasks that one side solved and the other did not. */
  solvedOnlyBy: { a: string[]; b: string[] };
}

/** The one comparison behind `patchdesk compare` and the viewer's Compare page. */
export function compareEntrants(first: Entrant, second: Entrant): Comparison {
  const [a, b] = [toFigures(first), toFigures(second)];
  const pairing = pairTasks(a.tasks, b.tasks);
  const differences = differencesBetween(first, second, pairing);
  const where = (ofA: string, ofB: string): string[] =>
    pairing.pairs.filter((pair) => pair.a.state === ofA && pair.b.state === ofB).map((pair) => pair.a.task);
  const solvedOnlyBy = { a: where('solved', 'unsolved'), b: where('unsolved', 'solved') };
  const pairs = {
    total: pairing.pairs.length,
    both: where('solved', 'solved').length,
    onlyA: solvedOnlyBy.a.length,
    onlyB: solvedOnlyBy.b.length,
    neither: where('unsolved', 'unsolved').length,
    inconclusive: countOf(pairing.pairs, (pair) => [pair.a.state, pair.b.state].includes('inconclusive')),
  };
  return {
    a,
    b,
    comparable: differences.every(({ group }) => group === 'subject'),
    differences,
    pairs,
    ...test(pairs, pairing),
    cutShort: { a: countCutShort(first), b: countCutShort(second) },
    solvedOnlyBy,
    changed: pairing.changed,
    unshared: pairing.unshared,
  };
}

function test(pairs: Comparison['pairs'], pairing: Pairing): Pick<Comparison, 'p' | 'verdict' | 'robust'> {
  if (pairs.total === pairs.inconclusive) return { p: null, verdict: 'nothing-to-pair', robust: null };
  const p = mcNemarExact(pairs.onlyA, pairs.onlyB);
  if (p >= SIGNIFICANCE) return { p, verdict: 'not-distinguishable', robust: null };
  const [leader, other] = pairs.onlyA > pairs.onlyB ? (['a', 'b'] as const) : (['b', 'a'] as const);
  const won = Math.max(pairs.onlyA, pairs.onlyB);
  const lostAtWorst = countOf(
    pairing.pairs,
    (pair) => pair[leader].state !== 'solved' && pair[other].state !== 'unsolved',
  );
  return { p, verdict: `${leader}-ahead`, robust: won > lostAtWorst && mcNemarExact(won, lostAtWorst) < SIGNIFICANCE };
}

function countCutShort({ runs }: Entrant): number {
  return countOf(runs, (run) => {
    if (isUndecided(run) || run.effective?.outcome === 'passed') return false;
    return run.effective?.attempts.some(({ outcome }) => !isDecided(outcome)) ?? false;
  });
}
