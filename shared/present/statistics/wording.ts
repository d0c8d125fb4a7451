import { plural } from '../../text.ts';
import type { Comparison } from './compare.ts';
import type { EntrantKind } from './entrants.ts';
import { type Interval, SIGNIFICANCE } from './estimates.ts';
import type { Figures, Rate } from './figures.ts';

const KIND_LABELS: Record<EntrantKind, string> = {
  model: 'model',
  baseline: 'baseline, no model',
  scripted: 'scripted, no model',
};

/** Rounding never turns some into none, or most into all. */
export function percent(share: number): string {
  if (share > 0 && share < 0.0005) return '<0.1%';
  return share < 1 && share >= 0.9995 ? '>99.9%' : `${(share * 100).toFixed(1)}%`;
}

export function describeRate({ count, total }: Rate): string {
  return total === 0 ? '0 of 0' : `${count} of ${total} (${percent(count / total)})`;
}

export function describeInterval({ low, high }: Interval): string {
  return `${percent(low)} to ${percent(high)}`;
}

export function nameOf({ model, kind }: Pick<Figures, 'model' | 'kind'>): string {
  return kind === 'model' ? model : `${model} (${KIND_LABELS[kind]})`;
}

export function describeComparability({ comparable, differences }: Comparison): string {
  if (comparable) return 'Comparable: contracts, policy, runtime and limits agree.';
  const groups = new Set(differences.flatMap(({ group }) => (group === 'subject' ? [] : group)));
  return `Not like for like: they differ in ${new Intl.ListFormat('en-GB').format(groups)}.`;
}

export function describeVerdict({ verdict, p, pairs }: Comparison): { title: string; detail: string } {
  if (p === null) {
    return { title: 'Nothing to pair', detail: 'No task was decided on both sides under the same contract.' };
  }
  const value = p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(Math.abs(p - SIGNIFICANCE) < 0.001 ? 5 : 3)}`;
  const decided = plural(pairs.total - pairs.inconclusive, 'paired task');
  const counts = `Of ${decided}, A alone solved ${pairs.onlyA} and B alone ${pairs.onlyB}`;
  const detail = `${counts} (exact McNemar test, ${value}).`;
  if (verdict === 'not-distinguishable') {
    return { title: 'A and B are not distinguishable', detail: `${detail} That does not show that they are equal.` };
  }
  return { title: verdict === 'a-ahead' ? 'A solves more tasks than B' : 'B solves more tasks than A', detail };
}

/** What a reader must know before quoting the verdict. */
export function caveatsOf({ comparable, differences, pairs, p, robust, changed, cutShort }: Comparison): string[] {
  const differs = (aspect: string): boolean => differences.some((each) => each.aspect === aspect);
  const caveats = [
    !comparable && p !== null && 'The conditions differ, so the result may be due to them.',
    differs('model') &&
      differs('approach') &&
      'Model and approach both differ, so the result belongs to neither alone.',
    changed.length > 0 && `Not paired, as the contract differs: ${plural(changed.length, 'task')}.`,
    pairs.inconclusive > 0 &&
      `Left out of the test as inconclusive on one side or both: ${pairs.inconclusive} of ${plural(pairs.total, 'pair')}.`,
    robust === false && 'The lead would not hold if every inconclusive task went against it.',
    cutShort.a + cutShort.b > 0 &&
      `Runs that count as not passed though one of their attempts was inconclusive: ${cutShort.a} of A, ${cutShort.b} of B.`,
  ];
  return caveats.filter((caveat) => caveat !== false);
}
