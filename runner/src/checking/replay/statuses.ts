import { groupBy } from '../../../../shared/collections.ts';
import type { AnalysedChange, Analysis, Mutation } from '../../../../shared/formats/analysis.ts';
import type { Change } from '../../../../shared/formats/change.ts';
import type { Receipt } from '../../../../shared/formats/receipt.ts';
import type { Execution, Status } from '../../../../shared/formats/result.ts';
import { describeMutation, placeOf } from '../../../../shared/present/analysis.ts';

export type Pair = Receipt['differences'][number];
type Verdict = Pick<Change, 'findings' | 'checks' | 'analysis'>;

/** A suite can fail with every test passed, so its own verdict is compared too, under this name. */
const THE_SUITE = '(the suite)';

export function pairExecutions(attempt: number, recorded: Execution, replayed: Execution): Pair[] {
  const [before, now] = [recorded, replayed].map(({ results, suite }) =>
    statusesOf(results, results.length > 0 ? suite?.findings.outcome : undefined),
  ) as [Map<string, Status>, Map<string, Status>];
  // A sealed run's hidden checks are not executed. A suite's test that is gone or new is a difference.
  const tests = pair(attempt, [...now.keys(), ...(recorded.suite ? before.keys() : [])], before, now);
  return [...tests, ...pairAnalyses(attempt, recorded.suite?.analysis, replayed.suite?.analysis)];
}

/** Today's rules can give a change of rules 1 another outcome from the same tests. That settles nothing either way. */
export function pairVerdicts(recorded: Verdict & Pick<Change, 'rules'>, replayed: Verdict): Pair[] {
  const before = statusesOf(recorded.checks, recorded.findings.outcome);
  const now = statusesOf(replayed.checks, replayed.findings.outcome);
  if (recorded.rules === 1 && now.get(THE_SUITE) !== before.get(THE_SUITE)) now.set(THE_SUITE, 'inconclusive');
  return [
    ...pair(1, [...now.keys(), ...before.keys()], before, now),
    ...pairAnalyses(1, recorded.analysis, replayed.analysis),
  ];
}

/** Each status and each survivor is a claim, which a replay upholds, contradicts, or has no time for. */
function pairAnalyses(attempt: number, recorded: Analysis | undefined, replayed: Analysis | undefined): Pair[] {
  const byPlace = (analysis?: Analysis): Map<string, AnalysedChange[]> => groupBy(analysis?.changes ?? [], placeOf);
  const again = byPlace(replayed);
  const claim = (check: string, holds: boolean | undefined): Pair => ({
    ...{ attempt, check, recorded: 'passed' },
    replayed: holds === undefined ? 'inconclusive' : holds ? 'passed' : 'failed',
  });
  return [...byPlace(recorded)].flatMap(([place, changes]) =>
    changes.flatMap(({ status, survivors = [] }, index) => {
      if (status === 'unknown') return [];
      const now = again.get(place)?.[index];
      const tried = replayed?.tries.filter(({ changes: [about = -1] }) => replayed.changes[about] === now) ?? [];
      const survives = (mutation: Mutation): boolean | undefined => {
        const isIt = (each: Mutation | undefined): boolean =>
          !!each && describeMutation(each) === describeMutation(mutation);
        if (now?.survivors?.some(isIt)) return true;
        return now?.undecided?.some(isIt) || !tried.some((each) => isIt(each.mutation)) ? undefined : false;
      };
      return [
        claim(`${place} is ${status}`, now && now.status !== 'unknown' ? now.status === status : undefined),
        ...survivors.map((mutation) =>
          claim(`${place}: no test notices ${describeMutation(mutation)}`, survives(mutation)),
        ),
      ];
    }),
  );
}

function pair(attempt: number, ids: string[], before: Map<string, Status>, now: Map<string, Status>): Pair[] {
  return [...new Set(ids)].map((check) => ({
    attempt,
    check,
    recorded: before.get(check) ?? 'inconclusive',
    replayed: now.get(check) ?? 'inconclusive',
  }));
}

function statusesOf(
  results: { id: string; status: Status }[],
  outcome: Status | 'error' | undefined,
): Map<string, Status> {
  const statuses = new Map(results.map(({ id, status }) => [id, status]));
  return outcome ? statuses.set(THE_SUITE, outcome === 'error' ? 'inconclusive' : outcome) : statuses;
}

/** A check that was recorded as inconclusive claimed nothing, so no status of the replay contradicts it. */
export function resultOf(differences: Pair[]): Receipt['result'] {
  const claims = differences.filter(({ recorded }) => recorded !== 'inconclusive');
  if (claims.some(({ replayed }) => replayed !== 'inconclusive')) return 'differs';
  return claims.length > 0 ? 'inconclusive' : 'agrees';
}
