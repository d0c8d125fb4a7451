import { groupBy } from '../../collections.ts';
import type { Change, TestVerdict } from '../../formats/change.ts';
import type { SuiteTry } from '../../formats/suite.ts';
import { COMMAND } from '../../judge/gate/ids.ts';
import { splitPatch } from '../../judge/suite/patch.ts';
import { type Tests, testsOf } from '../../judge/suite/tries.ts';
import type { ListedTest } from '../suite.ts';

/** The reasons for which a test is about the base's version of it, and not the head's. */
const OF_BASE_TESTS = ['expectation-changed', 'test-weakened'];

/** The first of the widest tries on one of the change's trees, if it was tried. */
export function mainTry({ tries, trees }: Change, name: keyof Change['trees']): SuiteTry | undefined {
  const some = tries.filter(({ tree, selection }) => tree === trees[name] && !selection?.ids);
  return some.find(({ selection }) => !selection?.files) ?? some[0];
}

function testsOn(change: Change, name: keyof Change['trees']): Tests {
  return testsOf(mainTry(change, name) ?? { files: [] }, change.suite.only);
}

/** The head's tests that give no verdict, each with the reason why. */
export function uncountedTests(change: Change): ListedTest[] {
  const { checks, findings, suite } = change;
  const counted = new Set(checks.map(({ id }) => id));
  const known = new Set(suite.knownFailures);
  const listed = (id: string, status: ListedTest['status'], reason: string): ListedTest[] =>
    counted.has(id) ? [] : [{ id, status, reason, counts: false }];
  const skipped =
    checks.length > 0 ? [...testsOn(change, 'head').values()].filter(({ status }) => status === 'skipped') : [];
  return [
    ...findings.alreadyFailing.flatMap((id) =>
      listed(id, 'failed', known.has(id) ? 'known-failure' : 'allowed-failure'),
    ),
    ...findings.flaky.flatMap((id) => listed(id, 'failed', 'flaky')),
    ...skipped.flatMap(({ id }) => listed(id, 'skipped', 'skipped')),
  ];
}

/** Every test that counts, with what the runner said of those that did not pass, and then every other. */
export function listChangeTests(change: Change): ListedTest[] {
  const outputs = new Map(failuresOf(change).flatMap(({ ids, output }) => (ids[0] ? [[ids[0], output]] : [])));
  const counted = change.checks.map((check) => ({ ...check, counts: true, output: outputs.get(check.id) }));
  return [...counted, ...uncountedTests(change)];
}

/** Tests that did not pass for one cause. */
export interface Failure extends Pick<TestVerdict, 'status' | 'reason'> {
  ids: string[];
  /** The file that did not load, or `COMMAND`, where that is the cause. */
  place?: string;
  /** What the runner said. */
  output?: string;
}

/** The tests that count and did not pass. Those of a file that did not load are one failure, which says the cause once. */
export function failuresOf(change: Change): Failure[] {
  const base = testsOn(change, 'base');
  const [onHead, onMixture] = (['head', 'baseTestsOnHead'] as const).map((name) => causesIn(mainTry(change, name)));
  const failures = change.checks
    .filter(({ status }) => status !== 'passed')
    .map(({ id, status, reason }) => {
      const causeOf = OF_BASE_TESTS.includes(reason) ? onMixture : onHead;
      return { id, status, reason, ...causeOf?.(id, base.get(id)?.file ?? '') };
    });
  const kindOf = (reason: string): string => (OF_BASE_TESTS.includes(reason) ? reason : '');
  const groups = groupBy(failures, ({ id, place, reason }) => (place ? `${kindOf(reason)}\0${place}` : `\0\0${id}`));
  return [...groups.values()].map((group) => {
    const { status, reason, place, output } = group[0];
    return { ids: group.map(({ id }) => id), status, reason, place, output };
  });
}

function causesIn(each: SuiteTry | undefined): (id: string, file: string) => Pick<Failure, 'place' | 'output'> {
  const outputs = new Map(each?.outputs.map(({ id, text }) => [id, text]));
  const tests = testsOf(each ?? { files: [] });
  return (id, file) => {
    if (id === COMMAND) return { output: each?.log };
    const broken = [id, file].find((path) => tests.get(path)?.isBrokenFile);
    if (broken) return { place: broken, output: outputs.get(broken) };
    const isUnreached = each && !each.finished && !tests.has(id);
    return isUnreached ? { place: COMMAND, output: each.outputs[0]?.text ?? each.log } : { output: outputs.get(id) };
  };
}

/** The edits to the tests that a person is asked about: those to these tests' files, or else all of them. */
export function questionedEdits(change: Change): string {
  const { findings, testPaths, diff } = change;
  const ids = [...findings.expectationsChanged, ...findings.weakened];
  if (ids.length === 0) return '';
  const base = testsOn(change, 'base');
  const files = new Set(ids.map((id) => base.get(id)?.file ?? ''));
  const paths = [...files].every((file) => testPaths.includes(file)) ? files : new Set(testPaths);
  return splitPatch(diff.patch)
    .flatMap(({ from = '', to = '', text }) => (paths.has(from) || paths.has(to) ? text : []))
    .join('');
}
