import { groupBy } from '../../collections.ts';
import { isGood, type ReportedTest } from '../suite/tries.ts';
import { COMMAND, familyOf } from './ids.ts';
import { onOldCode, placesOf, type Side, type Sides } from './sides.ts';

const SUBTEST = / \(subtest .*/s;

/** What became of one of the base's tests that the head's own run does not fail. */
export type Fate =
  | 'expectation-changed'
  | 'test-weakened'
  | 'test-missing'
  | 'test-skipped'
  | 'test-failed'
  | 'varies'
  | 'flaky'
  | 'removed';

/** Judges the base's tests on the new code, one at a time. Tests of which there is nothing to say are left out. */
export function judgeBaseTests(sides: Sides): Map<string, Fate> {
  const { base, head, baseTestsOnHead: trial } = sides;
  if (!trial) return new Map();
  const isRenamed = renamedByCode(base, trial);
  const known = [...base.tests.values(), ...trial.where(({ id }) => !base.tests.has(id))];
  const fates = new Map<string, Fate>();
  const hidden: ReportedTest[] = [];
  for (const test of known.filter(({ id }) => id !== COMMAND && head.statusOf(id) !== 'failed')) {
    const { id, file } = test;
    const [before, now] = [base.statusOf(id), trial.statusOf(id)];
    const isLost = now === undefined && !trial.couldNotRun(file);
    const holds = now === 'passed' || (before !== 'passed' && now !== 'failed' && (now !== undefined || isLost));
    if (holds || (isLost && (isRenamed(test) || sides.ids.isUnstable(id)))) {
      if (before === 'passed' && !isGood(head.tests.get(id)) && !sides.ids.isUnstable(id)) fates.set(id, 'removed');
    } else if (before === 'skipped' && now === undefined) {
      // It never ran, so it has no verdict to lose.
    } else if (trial.varies(id)) fates.set(id, base.varies(id) ? 'flaky' : 'varies');
    else if (isHiddenByEdits(test, trial, head)) hidden.push(test);
    else if (before === 'passed')
      fates.set(id, now === 'skipped' ? 'test-skipped' : now === 'xfailed' ? 'test-failed' : 'test-missing');
  }
  // A file or a folder that cannot load is spoken for by its tests.
  const files = new Set(hidden.flatMap(({ file, isBrokenFile }) => (isBrokenFile ? [] : placesOf(file))));
  const blamed = hidden.filter(({ id, isBrokenFile }) => !isBrokenFile || !files.has(id));
  if (hidesCommandFailure(sides, trial, blamed.length > 0)) blamed.push(base.tests.get(COMMAND) as ReportedTest);
  const hasSuccessor = successorsIn(sides, blamed);
  for (const test of blamed) {
    const now = head.tests.get(test.id);
    const isMeant = base.statusOf(test.id) === 'failed' || (now ? tellsCodesApart(sides, now) : hasSuccessor(test));
    fates.set(test.id, isMeant ? 'expectation-changed' : 'test-weakened');
  }
  return fates;
}

function isHiddenByEdits({ id, file }: ReportedTest, trial: Side, head: Side): boolean {
  if (trial === head || head.couldNotRun(file)) return false;
  return trial.statusOf(id) === 'failed' || trial.couldNotRun(file) || head.statusOf(id) === 'passed';
}

/** Whether one of the head's tests passes on the new code, and not on the old. */
function tellsCodesApart(sides: Sides, test: ReportedTest): boolean {
  const old = onOldCode(sides, test);
  if (test.status !== 'passed' || !old) return false;
  if (test.id === COMMAND) return old.statusOf(COMMAND) !== 'passed' || old.where(isFailed).length > 0;
  // A file that imports one new name fails to load on the old code, whatever its other tests check.
  const neededOnlyNames =
    sides.baseTestsOnHead?.failsOnResult(test.id) && sides.newNamesOnBase?.wasEver(test.id, 'passed');
  return !old.wasEver(test.id, 'passed') && !neededOnlyNames;
}

const isFailed = ({ status }: ReportedTest): boolean => status === 'failed';

/** The code can name a test, through its parameters. One that is replaced or drops out of a table has not failed. */
function renamedByCode(base: Side, trial: Side): (test: ReportedTest) => boolean {
  const byFile = (from: Side, other: Side): Map<string, ReportedTest[]> =>
    groupBy(
      from.where(({ id, status }) => !other.tests.has(id) && status !== 'skipped' && status !== 'failed'),
      ({ file }) => file,
    );
  const [lost, gained] = [byFile(base, trial), byFile(trial, base)];
  const tables = new Set(trial.where(isGood).map(({ id }) => familyOf(id)));
  return ({ id, file }) =>
    (gained.get(file)?.length ?? 0) >= (lost.get(file)?.length ?? 0) || (id.endsWith(']') && tables.has(familyOf(id)));
}

/** A test whose expected value stands in its id, or whose file moved, goes on under another id. Each needs its own. */
function successorsIn(sides: Sides, blamed: ReportedTest[]): (test: ReportedTest) => boolean {
  const { base, head, headTestsOnBase } = sides;
  const keyOf = ({ id }: ReportedTest): string => familyOf(id.replace(SUBTEST, ' (subtest)')).replace(/^.*?::/s, '');
  const gone = groupBy(
    blamed.filter(({ id }) => !head.tests.has(id)),
    keyOf,
  );
  // A subtest has an id only where it fails, so those that tell the codes apart are seen on the old code alone.
  const isMendedSubtest = ({ id }: ReportedTest): boolean =>
    SUBTEST.test(id) && head.statusOf(id.replace(SUBTEST, '')) === 'passed';
  const fresh = groupBy(
    [
      ...head.where((test) => !base.tests.has(test.id) && tellsCodesApart(sides, test)),
      ...(headTestsOnBase?.where(isMendedSubtest) ?? []),
    ],
    keyOf,
  );
  return (test) => (fresh.get(keyOf(test))?.length ?? 0) >= (gone.get(keyOf(test))?.length ?? 1);
}

/**
 * Whether only edits to the tests keep the command from failing. New code may miss a coverage floor without its new
 * tests, so where our own reporter saw no failure, the question is put to the head with the base's settings.
 */
function hidesCommandFailure(sides: Sides, trial: Side, hasCulprit: boolean): boolean {
  const { head, baseSettingsOnHead } = sides;
  if (head.statusOf(COMMAND) === 'failed' || trial.statusOf(COMMAND) !== 'failed') return false;
  if (trial.unsound) return !hasCulprit;
  return !seesHooks(trial) || baseSettingsOnHead?.statusOf(COMMAND) === 'failed';
}

/** A JUnit file may leave out a failed hook, which our own reporters give as a failed test. */
export function seesHooks({ main }: Side): boolean {
  return main.reporter !== null && main.reporter !== 'junit';
}
