import { EMPTY_PATCH, NO_PREDICTION } from '../../../../shared/derive/unchecked.ts';
import type { CountedRun, Entrant } from '../../../../shared/present/statistics/entrants.ts';
import { isPassed, runsByTask } from '../../../../shared/present/statistics/task-results.ts';

type Kind = 'resolved' | 'unresolved' | 'empty_patch' | 'error' | 'incomplete';

/** The harness counts a patch that it could not apply, or could not judge, as an error. */
function kindOf({ effective }: CountedRun): Kind {
  const reason = effective?.attempts.at(-1)?.reason;
  if (!effective || reason === NO_PREDICTION || effective.outcome === 'not-run') return 'incomplete';
  if (reason === EMPTY_PATCH) return 'empty_patch';
  return effective.outcome === 'passed' ? 'resolved' : effective.outcome === 'failed' ? 'unresolved' : 'error';
}

/** The report that SWE-bench's harness writes at the end of an evaluation. */
export function toHarnessReport(entrant: Entrant): Record<string, number | string[]> {
  const runs = runsByTask(entrant).map((all) => all.find(isPassed) ?? all[0]);
  const idsOf = (...kinds: Kind[]): string[] =>
    runs.flatMap((run) => (kinds.includes(kindOf(run)) ? run.task : [])).sort();
  const lists = Object.entries({
    submitted: idsOf('resolved', 'unresolved', 'empty_patch', 'error'),
    completed: idsOf('resolved', 'unresolved'),
    resolved: idsOf('resolved'),
    unresolved: idsOf('unresolved'),
    empty_patch: idsOf('empty_patch'),
    error: idsOf('error'),
  });
  return {
    total_instances: runs.length,
    ...Object.fromEntries(lists.map(([name, ids]) => [`${name}_instances`, ids.length])),
    ...Object.fromEntries(lists.map(([name, ids]) => [`${name}_ids`, ids])),
    incomplete_ids: idsOf('incomplete'),
    schema_version: 2,
  };
}
