import { plural } from '../../text.ts';
import { SUITE_WITNESS } from '../labels.ts';
import type { Comparison } from './compare.ts';
import type { Difference } from './differences.ts';
import type { EntrantKind } from './entrants.ts';
import { type Interval, SIGNIFICANCE } from './estimates.ts';
import type { Figures, Rate } from './figures.ts';
import type { Cost, RankedRow } from './ranking.ts';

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

export function nameOf({ model, agent, kind }: Pick<Figures, 'model' | 'agent' | 'kind'>): string {
  const name = agent ? `${agent} with ${model}` : model;
  return kind === 'model' ? name : `${name} (${KIND_LABELS[kind]})`;
}

/** The mark that ties a row to its point in a chart. */
export function letterOf(index: number): string {
  return index < 26 ? String.fromCharCode(65 + index) : String(index + 1);
}

/** To three digits, so that a small cost never reads as none. */
export function describeDollars(usd: number): string {
  const digits = usd.toLocaleString('en', { maximumSignificantDigits: 3 });
  return `$${/\.\d$/.test(digits) ? `${digits}0` : digits}`;
}

const UNKNOWN_COSTS: Record<NonNullable<Cost['unknown']>, string> = {
  'no-calls': 'no call recorded',
  'no-price': 'no price',
  'partly-priced': 'partly priced',
};

export function describePrice({ usdPerTask, unknown = 'no-price' }: Cost): string {
  return usdPerTask === null ? UNKNOWN_COSTS[unknown] : describeDollars(usdPerTask);
}

export function describeCost(cost: Cost): string {
  const price = cost.usdPerTask === null ? `cost unknown (${describePrice(cost)})` : `${describePrice(cost)} a task`;
  return cost.tokensPerTask === null ? price : `${price}, ${cost.tokensPerTask.toLocaleString('en')} tokens a task`;
}

/** What a reader must know before quoting a ranking. */
export function notesOn(rows: RankedRow[]): string[] {
  const [first, second] = rows.filter(({ rank }) => rank !== null);
  const notes = [
    first &&
      second &&
      first.rank !== second.rank &&
      first.solved.low <= second.solved.high &&
      'The intervals of the first two overlap, so their order may be chance.',
    second && 'The tasks are the same; settings and limits may differ.',
    rows.some(({ suite }) => suite) && `Results of suites are ${SUITE_WITNESS}.`,
    rows.some(({ solved }) => solved.inconclusive > 0) && 'An inconclusive task counts as not solved.',
    rows.some(({ approach }) => approach === 'sample') && 'The best of several answers is chosen by the hidden checks.',
    rows.some(({ runs, solved }) => runs > solved.total) && 'A task with several runs is solved if any of them passed.',
  ];
  return notes.filter((note) => typeof note === 'string');
}

export const GROUP_LABELS: Record<Difference['group'], string> = {
  subject: 'what is compared',
  contracts: 'tasks',
  policy: 'settings',
  runtime: 'runtimes',
  limits: 'limits',
};

/** The differences in plain words. Their JSON keeps the names that scripts read. */
export function describeDifferences(comparison: Comparison): Difference[] {
  return comparison.differences.map((difference) => {
    if (difference.aspect === 'contracts') return { ...difference, aspect: 'versions of a task' };
    if (difference.aspect !== 'approach') return difference;
    return { ...difference, a: comparison.a.approachLabel, b: comparison.b.approachLabel };
  });
}

export function describeComparability({ comparable, differences }: Comparison): string {
  if (comparable) return 'Comparable: tasks, settings, runtimes and limits agree.';
  const groups = new Set(differences.flatMap(({ group }) => (group === 'subject' ? [] : GROUP_LABELS[group])));
  return `Not like for like: their ${new Intl.ListFormat('en-GB').format(groups)} are not the same.`;
}

export function describeVerdict({ verdict, p, pairs }: Comparison): { title: string; detail: string } {
  if (p === null) {
    return { title: 'Nothing to pair', detail: 'No task was decided on both sides in the same version.' };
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
    changed.length > 0 && `Not paired, as each side ran another version: ${plural(changed.length, 'task')}.`,
    pairs.inconclusive > 0 &&
      `Left out of the test as inconclusive on one side or both: ${pairs.inconclusive} of ${plural(pairs.total, 'pair')}.`,
    robust === false && 'The lead would not hold if every inconclusive task went against it.',
    cutShort.a + cutShort.b > 0 &&
      `Runs that count as not passed though one of their attempts was inconclusive: ${cutShort.a} of A, ${cutShort.b} of B.`,
  ];
  return caveats.filter((caveat) => caveat !== false);
}
