import type { SuiteTry } from '../../../../shared/formats/suite.ts';
import type { Task } from '../../../../shared/formats/task.ts';
import { type TreeResults, testsOf, whyUnsound } from '../../../../shared/judge/suite/tries.ts';
import { judgeSuite, type Tried, toSuiteResults } from '../../../../shared/judge/suite/verdict.ts';
import { plural } from '../../../../shared/text.ts';
import type { SuiteRunner } from '../../suites/tries.ts';

/** Tries for a test that passed on the starting code, on each side. A test that never passed is tried once more. */
const REGRESSION_TRIES = 2;
/** Further tries on the starting code, once a test has been seen both to pass and to fail. */
const SEARCH_TRIES = 8;

export interface Rerun {
  task: Task;
  start: Tried;
  /** Each new try is added to its `tries`. */
  own: Tried & { tries: SuiteTry[] };
  /** The runners for the starting code and for the candidate, which differ if its dependencies were installed. */
  runners: { start: SuiteRunner; candidate: SuiteRunner };
  signal?: AbortSignal;
}

/** Runs again the tests that decide the outcome by failing, until the tries show whether they fail by chance. */
export async function rerunFailures(rerun: Rerun): Promise<void> {
  const { task, start, own, runners, signal } = rerun;
  const { findings, results } = judgeSuite(task, start, own);
  if (findings.reason === 'tampered' || results.length === 0) return;
  const all = toSuiteResults(task, start, own);
  const failed = results.filter(({ status }) => status === 'failed').map(({ id }) => id);
  const failedOn = (tree: TreeResults, ids: string[]): string[] =>
    ids.filter((id) => tree.tests.get(id)?.status === 'failed' && !tree.tests.get(id)?.isBrokenFile);

  async function again(tree: TreeResults, times: number, ids?: string[]): Promise<SuiteTry[]> {
    const runner = tree === all.start ? runners.start : runners.candidate;
    const label = `Trying ${ids ? plural(ids.length, 'test') : 'the suite'} again`;
    const selection = ids ? { ids, files: filesOf(tree, ids) } : tree.main.selection;
    const tries = Array.from({ length: times }, () => runner.run(tree.main.tree, { label, selection, signal }));
    const made = await Promise.all(tries);
    own.tries.push(...made);
    return made;
  }

  async function settle(tree: TreeResults, ids: string[]): Promise<void> {
    if (ids.length === 0 || whyUnsound(tree.main)) return;
    const known = ids.filter((id) => all.start.tests.has(id));
    const isRegression = known.some((id) => all.start.tests.get(id)?.status === 'passed');
    const [onCandidate, onStart] = await Promise.all([
      again(tree, isRegression ? REGRESSION_TRIES : 1, ids),
      again(all.start, isRegression ? REGRESSION_TRIES : 0, known),
    ]);
    const sides = [differsIn(tree, onCandidate), differsIn(all.start, onStart)];
    const doubtful = ids.filter((id) => sides.some((differs) => differs(id)));
    const isUnsettled = (): boolean => {
      const now = toSuiteResults(task, start, own).start;
      return doubtful.some((id) => all.start.tests.has(id) && !now.varies(id));
    };
    for (let tries = 0; tries < SEARCH_TRIES && isUnsettled(); tries += 2) await again(all.start, 2, known);
    const verdicts = new Map(judgeSuite(task, start, own).results.map(({ id, status }) => [id, status]));
    // It differs alone, every time. Whether it needs its neighbours or fails by chance, only the same run can tell.
    if (doubtful.some((id) => verdicts.get(id) === 'failed')) await again(tree, 1);
  }

  if (all.patched !== all.start) await settle(all.patched, failedOn(all.patched, failed));
}

function filesOf({ tests }: TreeResults, ids: string[]): string[] | undefined {
  const files = [...new Set(ids.map((id) => tests.get(id)?.file ?? ''))];
  return files.includes('') ? undefined : files;
}

function differsIn({ tests }: TreeResults, tries: SuiteTry[]): (id: string) => boolean {
  const later = tries.map((each) => testsOf(each));
  return (id) => later.some((again) => again.get(id)?.status !== tests.get(id)?.status);
}
