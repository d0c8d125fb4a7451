import { isSameJson } from '../digest.ts';
import type { Analysis } from '../formats/analysis.ts';
import type { Baseline } from '../judge/analysis/baseline.ts';
import { judgeAnalysis } from '../judge/analysis/statuses.ts';
import { splitPatch } from '../judge/suite/patch.ts';
import { excerpt } from '../text.ts';

/** Says where an analysis does not follow from its tries, or leaves out a changed file that holds no tests. */
export function findAnalysisMismatch(
  analysis: Analysis,
  baseline: Baseline,
  patch: string,
  testPaths: string[],
): string | null {
  const known = new Set([...analysis.plan.map(({ path }) => path), ...testPaths]);
  const left = splitPatch(patch).find(({ from, to }) => (to ?? from) !== undefined && !known.has(to ?? from ?? ''));
  if (left) return `has an analysis that leaves out ${excerpt(left.to ?? left.from ?? '', 200)}`;
  const judged = judgeAnalysis(analysis, baseline);
  return isSameJson(judged, analysis.changes)
    ? null
    : 'has statuses of changes that the tries of its analysis do not give';
}
