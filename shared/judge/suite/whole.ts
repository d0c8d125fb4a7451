import { groupBy } from '../../collections.ts';
import type { SuiteTry, WholeFindings } from '../../formats/suite.ts';
import { isGood, isTampered, type Tests, testsOf, whyUnsound } from './tries.ts';

/** A finding needs this many tries of its file on each side, all of which agree. */
export const AGREEING_TRIES = 2;

/** A runner that crashed has shown something of the patch. One that we stopped has not. */
export function isComplete(each: SuiteTry): boolean {
  return each.end.kind === 'exited' && !isTampered(each) && !each.outside?.length;
}

export function showsFailure(each: SuiteTry): boolean {
  return isComplete(each) && (!each.finished || each.files.some(({ failed, broken }) => failed?.length || broken));
}

/** The tests that pass in every try with the reference, and in every try with the patch fail or cannot be reached. */
export function brokenTests(patched: SuiteTry[], reference: SuiteTry[], counted: Set<string>): string[] {
  if (patched.length === 0 || !patched.every(showsFailure) || reference.some(whyUnsound)) return [];
  const [first = new Map(), ...others]: Tests[] = reference.map((each) => testsOf(each));
  const failing = patched.map((each) => {
    const [tests, isCut] = [testsOf(each), !each.finished || each.files.some(({ broken }) => broken)];
    return (id: string): boolean => (tests.has(id) ? tests.get(id)?.status === 'failed' : isCut);
  });
  const passes = (id: string): boolean => [first, ...others].every((tests) => tests.get(id)?.status === 'passed');
  return [...first.keys()].filter((id) => !counted.has(id) && passes(id) && failing.every((fails) => fails(id)));
}

/** What the tries of single files show. `main` is the patch's try of the task's own command. */
export function judgeWhole(
  main: SuiteTry,
  tries: SuiteTry[],
  counted: Set<string>,
  referenceTree?: string,
): WholeFindings {
  const covered = new Set(main.files.map(({ path }) => path).filter(Boolean));
  const passed = new Set<string>();
  const [broke, unfinished]: [string[], string[]] = [[], []];
  const notePassed = (each: SuiteTry): void => {
    for (const test of testsOf(each).values()) if (isGood(test) && !counted.has(test.id)) passed.add(test.id);
  };
  notePassed(main);
  for (const [file, all] of groupBy(tries, ({ file = '' }) => file)) {
    const [patched, reference] = [true, false].map((isOwn) => all.filter(({ tree }) => (tree === main.tree) === isOwn));
    const [first] = patched ?? [];
    if (!first || !patched || !reference) continue;
    const isAgreed = patched.length >= AGREEING_TRIES && reference.length >= AGREEING_TRIES;
    const found = isAgreed ? brokenTests(patched, reference, counted) : [];
    broke.push(...found);
    // A patch that is the reference has nothing to be compared with.
    const isCompared =
      !showsFailure(first) || main.tree === referenceTree || (reference.length > 0 && !reference.some(whyUnsound));
    if (isComplete(first) && isCompared) {
      covered.add(file);
      notePassed(first);
    } else {
      covered.delete(file);
      unfinished.push(file);
    }
  }
  return { broke: [...new Set(broke)], covered: covered.size, passed: passed.size, unfinished };
}
