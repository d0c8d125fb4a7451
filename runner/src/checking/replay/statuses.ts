import type { Change } from '../../../../shared/formats/change.ts';
import type { Receipt } from '../../../../shared/formats/receipt.ts';
import type { Execution, Status } from '../../../../shared/formats/result.ts';

export type Pair = Receipt['differences'][number];
type Verdict = Pick<Change, 'findings' | 'checks'>;

/** A suite can fail with every test passed, so its own verdict is compared too, under this name. */
const THE_SUITE = '(the suite)';

export function pairExecutions(attempt: number, recorded: Execution, replayed: Execution): Pair[] {
  const [before, now] = [recorded, replayed].map(({ results, suite }) =>
    statusesOf(results, results.length > 0 ? suite?.findings.outcome : undefined),
  ) as [Map<string, Status>, Map<string, Status>];
  // A sealed run's hidden checks are not executed. A suite's test that is gone or new is a difference.
  return pair(attempt, [...now.keys(), ...(recorded.suite ? before.keys() : [])], before, now);
}

/** Today's rules can give a change of rules 1 another outcome from the same tests. That settles nothing either way. */
export function pairVerdicts(recorded: Verdict & Pick<Change, 'rules'>, replayed: Verdict): Pair[] {
  const before = statusesOf(recorded.checks, recorded.findings.outcome);
  const now = statusesOf(replayed.checks, replayed.findings.outcome);
  if (recorded.rules === 1 && now.get(THE_SUITE) !== before.get(THE_SUITE)) now.set(THE_SUITE, 'inconclusive');
  return pair(1, [...now.keys(), ...before.keys()], before, now);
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
