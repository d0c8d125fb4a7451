import { selectAttempt } from '../../../../shared/judge/outcome.ts';
import type { Entrant } from '../../../../shared/present/statistics/entrants.ts';
import { isPassed, isUndecided, runsByTask } from '../../../../shared/present/statistics/task-results.ts';
import { messageOf } from '../../../../shared/text.ts';
import type { Catalog } from '../../publish/catalog.ts';
import type { Published } from './published.ts';

export interface VerdictDifference {
  task: string;
  published: boolean;
  /** `null` where no verdict was reached here, which contradicts nothing. */
  resolved: boolean | null;
  outcome: string;
  reason: string;
  run: string;
  /** Those that failed; for a pass, those that it fixed; for a task's fault, those that the reference fails. */
  tests: string[];
  /** Why the tests are not known. */
  unread?: string;
}

/** An entrant's verdicts beside published ones. */
export interface Audit {
  compared: number;
  agreed: number;
  differences: VerdictDifference[];
  /** Tasks that were run here and have no published verdict, and the reverse. */
  unpublished: string[];
  notRun: string[];
}

export async function audit(catalog: Catalog, entrant: Entrant, { verdicts, otherwise }: Published): Promise<Audit> {
  const runs = runsByTask(entrant).map((all) => all.find(isPassed) ?? all.find(isUndecided) ?? all[0]);
  const [differences, unpublished]: [VerdictDifference[], string[]] = [[], []];
  for (const run of runs) {
    const { task, effective } = run;
    const [published, resolved] = [verdicts.get(task) ?? otherwise, isUndecided(run) ? null : isPassed(run)];
    if (published === undefined) unpublished.push(task);
    if (published === undefined || published === resolved) continue;
    const about = { task, published, resolved, outcome: effective?.outcome ?? 'not-run', run: effective?.id ?? run.id };
    const reason = effective?.attempts.findLast(({ outcome }) => outcome === effective.outcome)?.reason ?? 'no-record';
    differences.push({ ...about, reason, ...(effective ? await testsBehind(catalog, effective.id) : { tests: [] }) });
  }
  const [compared, tasks] = [runs.length - unpublished.length, new Set(runs.map(({ task }) => task))];
  const notRun = [...verdicts.keys()].filter((id) => !tasks.has(id));
  return { compared, agreed: compared - differences.length, differences, unpublished, notRun };
}

async function testsBehind(catalog: Catalog, id: string): Promise<Pick<VerdictDifference, 'tests' | 'unread'>> {
  try {
    const { start, attempts } = await catalog.readRun(catalog.findRun(id));
    const { outcome, execution } = selectAttempt(attempts);
    if (outcome === 'passed') return { tests: execution?.suite?.findings.fixed ?? [] };
    const failed = execution?.results.flatMap(({ id, status }) => (status === 'passed' ? [] : id));
    return { tests: start?.suite?.findings.referenceFails ?? failed ?? [] };
  } catch (error) {
    return { tests: [], unread: messageOf(error) };
  }
}
