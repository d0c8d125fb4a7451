import type { Analysis } from '../../../../shared/formats/analysis.ts';
import type { SuiteExecution } from '../../../../shared/formats/suite.ts';
import type { Task } from '../../../../shared/formats/task.ts';
import { baselineOfTask } from '../../../../shared/judge/analysis/baseline.ts';
import { isGood } from '../../../../shared/judge/suite/tries.ts';
import { type Tried, toSuiteResults } from '../../../../shared/judge/suite/verdict.ts';
import { analyse } from '../../analysis/analyse.ts';
import type { AnalysisOptions } from '../../analysis/options.ts';
import { changesOf } from '../../suites/changes.ts';
import type { SuiteRunner } from '../../suites/tries.ts';

export interface PassedPatch {
  task: Task;
  /** The starting code without the task's tests. */
  bare: string;
  start: Tried;
  own: SuiteExecution;
}

/** Analyses a patch that passed, by the task's own tests. */
export async function analysePatch(
  patch: PassedPatch,
  runner: SuiteRunner,
  options: AnalysisOptions,
): Promise<Analysis> {
  const { task, bare, start, own } = patch;
  const results = toSuiteResults(task, start, own);
  const baseline = baselineOfTask(results);
  return analyse({
    ...{ ...options, runner, baseline },
    trees: { old: own.trees.start, head: own.trees.patched },
    testPaths: (await changesOf(runner.repository, bare, own.trees.start)).map(({ path }) => path),
    dependencies: own.dependencies?.files,
    main: results.patched.main,
    watched: [...results.patched.tests.values()].filter((test) => isGood(test) || baseline.isFlaky(test.id)),
    failuresOnOld: (id) => Number(results.start.tests.get(id)?.status === 'failed'),
    nameOf: (id) => id,
  });
}
