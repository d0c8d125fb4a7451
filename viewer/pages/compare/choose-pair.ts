import { compareEntrants } from '../../../shared/present/statistics/compare.ts';
import type { Entrant } from '../../../shared/present/statistics/entrants.ts';
import { sharedTasks } from '../../../shared/present/statistics/ranking.ts';
import { ordered } from '../../data/ordered.ts';

/** Each pair is compared in full, so only the largest campaigns are tried. */
const MOST_TRIED = 8;

export type Pair = [Entrant, Entrant];

/**
 * Fills in the sides that a link leaves open: two models if any share a task, comparable if any are. Of those, a pair
 * that solved something has more to show than a larger one that solved nothing.
 */
export function choosePair(entrants: Entrant[], a?: Entrant, b?: Entrant): Pair | undefined {
  if (a && b) return [a, b];
  const given = a ?? b;
  const sizeOf = (entrant: Entrant): number => (given ? sharedTasks([given, entrant]).size : entrant.runs.length);
  const largest = entrants
    .filter((entrant) => entrant !== given)
    .map((entrant) => ({ entrant, isModel: entrant.kind === 'model', size: sizeOf(entrant) }))
    .sort((x, y) => Number(y.isModel && y.size > 0) - Number(x.isModel && x.size > 0) || y.size - x.size)
    .slice(0, MOST_TRIED)
    .map(({ entrant }) => entrant);
  const pairs = largest.flatMap((one, index): Pair[] => {
    if (given) return [a ? [a, one] : [one, given]];
    return largest.slice(index + 1).map((other) => [one, other]);
  });
  return ordered(
    pairs.map((pair) => ({ pair, ...compareEntrants(...pair) })),
    ({ pairs }) => pairs.total > 0,
    ({ pair }) => pair.filter(({ kind }) => kind === 'model').length,
    ({ comparable }) => comparable,
    ({ differences }) => differences.every(({ group }) => group !== 'contracts'),
    ({ pairs }) => pairs.both + pairs.onlyA + pairs.onlyB > 0,
    ({ pairs }) => pairs.total,
  )[0]?.pair;
}
