import { groupBy } from '../../collections.ts';
import { canonicalJson } from '../../digest.ts';
import type { AnalysedChange, AnalysisTry, ChangeStatus, TriedAnalysis } from '../../formats/analysis.ts';
import type { Baseline } from './baseline.ts';
import { isClean, TryReader } from './tries.ts';

type Finding = Omit<AnalysedChange, 'path' | 'lines' | 'removed'>;

/** An `unknown` change may be a tested one, so it stands before those that are known not to be. */
const BEST_FIRST: ChangeStatus[] = ['tested', 'unknown', 'untested', 'not-run'];
const OUT_OF_TIME: Finding = { status: 'unknown', cause: 'out-of-time' };

/** The one place where an analysis's tries become statuses. The runner decides with it, and verifiers decide again. */
export function judgeAnalysis(analysis: TriedAnalysis, baseline: Baseline): AnalysedChange[] {
  const { plan, tries, searches } = analysis;
  const reader = new TryReader(analysis, baseline);
  const about = groupBy(tries, ({ changes }) => String(changes[0]));
  const triesOf = (change: number, ...kinds: string[]): AnalysisTry[] =>
    about.get(String(change))?.filter(({ kind }) => kinds.includes(kind)) ?? [];
  const own = plan.map(({ untried }, change): Finding => {
    if (untried) return untried === 'cosmetic' ? { status: untried } : { status: 'unknown', cause: untried };
    const batch = tries.findLast(({ kind, changes }) => kind === 'undo-all' && changes.includes(change));
    return judgeUndoing(change, triesOf(change, 'undo', 'empty'), batch, reader, baseline);
  });
  return plan.map(({ path, lines, removed }, change) => {
    const finding = throughServed(change, analysis, own);
    const { inputs, difference, note } = searches.find((search) => search.change === change) ?? {};
    const searched = finding.status === 'untested' || finding.status === 'not-run' ? { inputs, difference, note } : {};
    return withoutGaps({
      path,
      lines,
      removed,
      ...finding,
      ...judgeMutants(triesOf(change, 'mutant'), reader),
      ...searched,
    });
  });
}

/** Each further way of undoing a change was tried as the one before showed nothing, so the last decides. */
function judgeUndoing(
  change: number,
  tries: AnalysisTry[],
  batch: AnalysisTry | undefined,
  reader: TryReader,
  baseline: Baseline,
): Finding {
  const last = tries.at(-1);
  const isUnreached = reader.isUnreached(change);
  if (!last) return isUnreached && (!batch || isClean(batch)) ? { status: 'not-run' } : OUT_OF_TIME;
  const undoing = reader.undoing(tries.filter(({ edits }) => canonicalJson(edits) === canonicalJson(last.edits)));
  const how = { emptied: last.kind === 'empty' || undefined, together: last.changes.slice(1) };
  if (undoing.kind === 'noticed') {
    const { tests } = undoing;
    const noticedBy = tests.every(baseline.isOwn) ? 'own' : tests.some(baseline.isOwn) ? 'both' : 'old';
    return { status: 'tested', tests, noticedBy, ...how };
  }
  if (isUnreached && (undoing.kind !== 'open' || undoing.needs === 'whole'))
    return { status: 'not-run', together: how.together };
  if (undoing.kind === 'open') return OUT_OF_TIME;
  return undoing.kind === 'unnoticed' ? { status: 'untested', ...how } : { status: 'unknown', cause: undoing.cause };
}

function throughServed(change: number, { plan }: TriedAnalysis, own: Finding[]): Finding {
  const served = new Set([change]);
  for (const each of served) {
    if (own[each]?.status === 'unknown') for (const next of plan[each]?.serves ?? []) served.add(next);
  }
  const ends = [...served].filter((each) => own[each]?.status !== 'unknown' || !plan[each]?.serves);
  const rank = (each: number): number => BEST_FIRST.indexOf(own[each]?.status ?? 'cosmetic');
  const [best = change] = ends.filter((each) => rank(each) >= 0).toSorted((a, b) => rank(a) - rank(b));
  const finding = own[best] as Finding;
  return best === change ? finding : { ...finding, emptied: undefined, together: plan[change]?.serves };
}

function judgeMutants(tries: AnalysisTry[], reader: TryReader): Partial<Finding> {
  const judged = tries.flatMap((each) =>
    each.mutation ? { mutation: each.mutation, result: reader.mutant(each) } : [],
  );
  const inOrder = judged.toSorted((a, b) => a.mutation.line - b.mutation.line);
  return {
    survivors: inOrder.flatMap(({ mutation, result }) => (result === 'survived' ? mutation : [])),
    caught: judged.length > 0 ? judged.filter(({ result }) => result === 'caught').length : undefined,
    undecided: inOrder.flatMap(({ mutation, result: cause }) =>
      cause === 'caught' || cause === 'survived' ? [] : { ...mutation, cause },
    ),
  };
}

function withoutGaps(change: AnalysedChange): AnalysedChange {
  const isGap = (value: unknown): boolean => value === undefined || (Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(change).filter(([, value]) => !isGap(value))) as AnalysedChange;
}

/** What `--require-tested` makes of a pass. */
export function requireTested(changes: AnalysedChange[] | undefined): ['passed' | 'failed' | 'inconclusive', string] {
  const has = (...statuses: ChangeStatus[]): boolean =>
    changes?.some(({ status }) => statuses.includes(status)) ?? false;
  if (has('untested', 'not-run')) return ['failed', 'untested-change'];
  return !changes || has('unknown') ? ['inconclusive', 'change-not-analysed'] : ['passed', 'all-passed'];
}
