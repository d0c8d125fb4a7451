import type { Comparison } from '../../../../shared/present/statistics/compare.ts';
import { listNames } from '../../../../shared/present/statistics/differences.ts';
import {
  caveatsOf,
  describeComparability,
  describeDifferences,
  describeVerdict,
  GROUP_LABELS,
} from '../../../../shared/present/statistics/wording.ts';
import { entrantSection, solvedSection, usageSection } from './report-sections.ts';
import type { Section } from './sections.ts';

export function comparisonSections(comparison: Comparison): Section[] {
  const sides = [
    { ...comparison.a, label: 'A' },
    { ...comparison.b, label: 'B' },
  ];
  const { title, detail } = describeVerdict(comparison);
  return [
    entrantSection(sides),
    differenceSection(comparison),
    solvedSection(sides),
    usageSection(sides),
    pairSection(comparison),
    { title, notes: [detail, ...caveatsOf(comparison)] },
  ];
}

function differenceSection(comparison: Comparison): Section {
  const body = describeDifferences(comparison).map(({ group, aspect, a, b }) => [GROUP_LABELS[group], aspect, a, b]);
  return {
    title: describeComparability(comparison),
    rows: body.length === 0 ? undefined : [['kind', 'what differs', 'A', 'B'], ...body],
  };
}

function pairSection({ pairs, solvedOnlyBy }: Comparison): Section {
  const rows = [
    ['pairs', 'both solved', 'A alone', 'B alone', 'neither', 'inconclusive'],
    [pairs.total, pairs.both, pairs.onlyA, pairs.onlyB, pairs.neither, pairs.inconclusive],
  ];
  const notes = [
    ...(pairs.onlyA > 0 ? [`A alone: ${listNames(solvedOnlyBy.a)}.`] : []),
    ...(pairs.onlyB > 0 ? [`B alone: ${listNames(solvedOnlyBy.b)}.`] : []),
  ];
  return { title: 'Paired by task', rows, notes };
}
