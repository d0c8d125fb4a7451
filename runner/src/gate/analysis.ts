import type { Analysis } from '../../../shared/formats/analysis.ts';
import type { Change } from '../../../shared/formats/change.ts';
import { baselineOfChange } from '../../../shared/judge/analysis/baseline.ts';
import { COMMAND } from '../../../shared/judge/gate/ids.ts';
import { sidesOf, type TriedChange } from '../../../shared/judge/gate/sides.ts';
import { isGood } from '../../../shared/judge/suite/tries.ts';
import { analyse } from '../analysis/analyse.ts';
import type { AnalysisOptions } from '../analysis/options.ts';
import type { SuiteRunner } from '../suites/tries.ts';

/** Analyses a change that passed, against the old code with the head's tests. */
export function analyseChange(
  change: TriedChange & Pick<Change, 'findings' | 'testPaths'>,
  runner: SuiteRunner,
  options: AnalysisOptions,
): Promise<Analysis> {
  const { trees, findings, testPaths, dependencies } = change;
  const { head, headTestsOnBase, ids } = sidesOf(change);
  const baseline = baselineOfChange(change, findings);
  return analyse({
    ...{ ...options, runner, testPaths, baseline },
    trees: { old: trees.headTestsOnBase, head: trees.head },
    dependencies: dependencies?.files,
    main: head.main,
    watched: head.where((test) => test.id !== COMMAND && (isGood(test) || baseline.isFlaky(test.id))),
    failuresOnOld: (id) => headTestsOnBase?.timesOf(id, 'failed') ?? 0,
    nameOf: ids.nameOf,
  });
}
