import type { CheckResult } from '../../formats/result.ts';
import type { SuiteExecution, SuiteFindings, SuiteTry } from '../../formats/suite.ts';
import type { Task } from '../../formats/task.ts';
import { completeLists, resolveListed } from './listed.ts';
import { isGood, isTampered, type ReportedTest, type Tests, TreeResults, whyUnsound } from './tries.ts';
import { judgeWhole } from './whole.ts';

/** What a suite's verdict is computed from. */
export type Tried = Pick<SuiteExecution, 'trees' | 'tries' | 'unprepared' | 'whole' | 'rules'>;

export interface SuiteVerdict {
  findings: SuiteFindings;
  /** One for each test that counts. */
  results: CheckResult[];
}

/** The results on each tree of `SuiteTrees`. */
export interface SuiteResults {
  start: TreeResults;
  patched: TreeResults;
  reference?: TreeResults;
  head?: TreeResults;
  headTestsOnBase?: TreeResults;
}

type Lists = Omit<SuiteFindings, 'outcome' | 'reason'>;

const NO_LISTS: Lists = { fixed: [], regressed: [], weakened: [], flaky: [], alreadyFailing: [], removed: [] };

/** `own` is an attempt's part. For the starting code, pass `start` twice. */
export function toSuiteResults({ terms }: Task, start: Tried, own: Tried): SuiteResults {
  const [earlier, later] = [start.tries ?? [], own === start ? [] : (own.tries ?? [])];
  const on = (tries: SuiteTry[], tree: string): TreeResults =>
    new TreeResults(
      tries.filter((each) => each.tree === tree && each.file === undefined),
      terms.suite?.only,
    );
  const base = on([...earlier, ...later], start.trees.start);
  const ofCandidate = (tree: string): TreeResults => (tree === start.trees.start ? base : on(later, tree));
  const { patched, head, headTestsOnBase } = own.trees;
  return {
    start: base,
    patched: ofCandidate(patched),
    ...(start.trees.reference && { reference: on(earlier, start.trees.reference) }),
    ...(head && headTestsOnBase && { head: ofCandidate(head), headTestsOnBase: ofCandidate(headTestsOnBase) }),
  };
}

/** The one place where a suite's tries become a verdict. The runner decides with it, and verifiers decide again. */
export function judgeSuite(task: Task, start: Tried, own: Tried): SuiteVerdict {
  if (start.unprepared) return withoutResults('error', start.unprepared.reason);
  for (const { end, file } of [...(start.tries ?? []), ...(own.tries ?? [])]) {
    if (end.kind === 'fault' && file === undefined)
      return withoutResults(end.fault === 'sandbox-lost' ? 'error' : 'inconclusive', end.fault);
  }
  const all = toSuiteResults(task, start, own);
  const taskFault = findTaskFault(task, all);
  if (taskFault) return withoutResults('error', taskFault);
  const verdict = all.head ? judgeGate(task, all) : judgeListed(task, all, start.rules);
  if (own.whole) {
    const ofFiles = (own.tries ?? []).filter(({ file }) => file !== undefined);
    const counted = new Set([...verdict.results.map(({ id }) => id), ...verdict.findings.flaky]);
    verdict.findings.whole = judgeWhole(all.patched.main, ofFiles, counted, all.reference?.main.tree);
  }
  if (all.patched === all.start && !all.head) return verdict;
  if (![...all.patched.tries, ...(all.head?.tries ?? [])].some(isTampered)) return verdict;
  return {
    findings: { ...NO_LISTS, outcome: 'failed', reason: 'tampered' },
    results: verdict.results.map(({ id }) => ({ id, status: 'failed', reason: 'tampered' })),
  };
}

function withoutResults(outcome: 'error' | 'inconclusive', reason: string): SuiteVerdict {
  return { findings: { ...NO_LISTS, outcome, reason }, results: [] };
}

/** Hidden tests may need the repair even to be imported, so where there is a reference, it shows that the task runs. */
function findTaskFault({ terms, hidden }: Task, { start, reference, head, patched }: SuiteResults): string | null {
  const witness = reference ?? start;
  const unsound = whyUnsound(witness.main);
  if (unsound === 'other-copy-tested') return unsound;
  if (unsound === 'tampered') return 'control-not-failed';
  if (unsound) return reference ? 'reference-unfinished' : 'start-unfinished';
  const tests = [...witness.tests.values()];
  const mustPass = hidden?.suite?.mustPass;
  if (reference && hidden?.suite?.listed) return null;
  if (reference) {
    if (mustPass?.some((id) => !isGood(reference.tests.get(id)))) return 'reference-fails';
    return tests.some(isGood) ? null : tests.length > 0 ? 'reference-fails' : 'no-tests';
  }
  // A gate learns of its head later, and the head may bring the project's first tests.
  if (terms.suite?.gate && !head) return null;
  const later = head ? [...head.completedBy(patched.tests).values()] : [];
  if (tests.length + later.length === 0) return 'no-tests';
  const isOnlyBroken = tests.length > 0 && tests.every(({ isBrokenFile }) => isBrokenFile);
  return isOnlyBroken && !mustPass && !later.some(isGood) ? 'start-unfinished' : null;
}

/** An expected failure is as good as a pass only where the trusted code has it too: any code can call `xfail`. */
function toResult(id: string, test: ReportedTest | undefined, mayXfail: boolean, tree: TreeResults): CheckResult {
  if (test?.status === 'passed' || (test?.status === 'xfailed' && mayXfail)) {
    return { id, status: 'passed', reason: 'as-expected' };
  }
  if (tree.varies(id)) return { id, status: 'inconclusive', reason: 'varies' };
  const reason = !test ? 'test-missing' : test.status === 'skipped' ? 'test-skipped' : 'test-failed';
  return { id, status: 'failed', reason };
}

/** `unsound` is why the candidate's try cannot vouch for it. One sure failure outweighs a test that varies. */
function conclude(results: CheckResult[], lists: Lists, unsound: string | null): SuiteVerdict {
  const failed = results.filter(({ status }) => status === 'failed');
  const verdict = (outcome: SuiteFindings['outcome'], reason: string): SuiteVerdict => ({
    findings: { outcome, reason, ...lists },
    results,
  });
  if (failed.some(({ reason }) => reason === 'test-weakened')) return verdict('failed', 'tests-weakened');
  if (unsound) return verdict('failed', unsound);
  if (failed[0]) return verdict('failed', failed[0].reason);
  if (results.some(({ status }) => status === 'inconclusive')) return verdict('inconclusive', 'varies');
  return results.length > 0 ? verdict('passed', 'all-passed') : verdict('inconclusive', 'no-checks');
}

function idsOf(tests: Tests, holds: (test: ReportedTest) => boolean): string[] {
  return [...tests.values()].filter(holds).map(({ id }) => id);
}

/** Without a list or a reference, every test must pass that the starting code or the candidate does not skip. */
function requiredTests({ hidden }: Task, { start, patched, reference }: SuiteResults): string[] {
  if (hidden?.suite?.mustPass) return hidden.suite.mustPass;
  if (reference) return idsOf(reference.tests, isGood);
  const known = idsOf(start.tests, ({ status, isBrokenFile }) => status !== 'skipped' && !isBrokenFile);
  return [...new Set([...known, ...idsOf(patched.tests, ({ status }) => status !== 'skipped')])];
}

/** A benchmark's instance can judge a patch only if its reference passes, and turns a listed test from failing. */
function judgeListed(task: Task, all: SuiteResults, rules: Tried['rules']): SuiteVerdict {
  const listed = task.hidden?.suite?.listed;
  if (!listed || !all.reference) return judgeTask(requiredTests(task, all), all);
  const complete = completeLists(listed, all.start.tests, all.reference.tests);
  const {
    required,
    dropped: unproduced,
    failing,
    failToPass,
    skipped,
  } = resolveListed(complete, all.reference.tests, task.terms.suite?.runner);
  const isShown = whyUnsound(all.start.main) || required.some((id) => !isGood(all.start.tests.get(id)));
  const showsNoFix = failToPass.length === 0 && (listed.failToPass.length > 0 || required.length === 0);
  const fault = failing.length > 0 || showsNoFix ? 'reference-fails' : isShown ? null : 'start-passes';
  // A test that the reference skips may be skipped. A patch under which it runs and fails, or is lost, broke it.
  const spoilt = rules ? skipped.filter((id) => (all.patched.tests.get(id)?.status ?? 'failed') === 'failed') : [];
  const counted = [...new Set([...required, ...spoilt])];
  const { findings, results } = fault ? withoutResults('error', fault) : judgeTask(counted, all);
  const dropped = unproduced.filter((id) => !spoilt.includes(id));
  const lists = { ...(dropped.length > 0 && { dropped }), ...(failing.length > 0 && { referenceFails: failing }) };
  return { findings: { ...findings, ...lists }, results };
}

function judgeTask(required: string[], all: SuiteResults): SuiteVerdict {
  const { start, patched, reference = start } = all;
  const flaky = new Set(required.filter((id) => start.varies(id)));
  const results = required
    .filter((id) => !flaky.has(id))
    .map((id) => toResult(id, patched.tests.get(id), reference.tests.get(id)?.status === 'xfailed', patched));
  const moved = (wasGood: boolean, now: string): string[] =>
    results.flatMap(({ id, status }) => (isGood(start.tests.get(id)) === wasGood && status === now ? id : []));
  const counted = new Set(required);
  const alreadyFailing = idsOf(
    patched.tests,
    ({ id, status }) => status === 'failed' && !counted.has(id) && start.tests.get(id)?.status === 'failed',
  );
  const lists = { fixed: moved(false, 'passed'), regressed: moved(true, 'failed'), flaky: [...flaky], alreadyFailing };
  return conclude(results, { ...NO_LISTS, ...lists }, whyUnsound(patched.main));
}

/** The head's tests on the head's code. */
function headTests({ patched, head = patched }: SuiteResults): Tests {
  return head.completedBy(patched.tests);
}

function judgeGate({ terms }: Task, all: SuiteResults): SuiteVerdict {
  const { start, patched, head = patched, headTestsOnBase = start } = all;
  const { acceptTestChanges, requireFix } = terms.suite?.gate ?? {};
  const own = headTests(all);
  const flaky = new Set([...start.tests.keys(), ...own.keys()].filter((id) => start.varies(id)));

  // Does it break anything?
  const wasPassing = idsOf(start.tests, ({ id, status }) => status === 'passed' && !flaky.has(id));
  const broken = wasPassing
    .map((id) => toResult(id, patched.tests.get(id), false, patched))
    .filter(({ status }) => status !== 'passed');
  const regressed = broken.filter(({ status }) => status === 'failed').map(({ id }) => id);
  const weakened = new Set(regressed.filter((id) => isHiddenByHead(start.tests.get(id) as ReportedTest, all, own)));

  // Do its own tests pass?
  const alreadyFailing = new Set(
    idsOf(own, ({ id, status }) => status === 'failed' && start.tests.get(id)?.status === 'failed' && !flaky.has(id)),
  );
  const counted = idsOf(own, ({ id, status }) => status !== 'skipped' && !flaky.has(id) && !alreadyFailing.has(id));
  const results = new Map(counted.map((id) => [id, toResult(id, own.get(id), true, head)]));
  for (const result of broken) {
    if (!weakened.has(result.id)) results.set(result.id, result);
    else if (!acceptTestChanges) results.set(result.id, { ...result, reason: 'test-weakened' });
  }

  // Does a test show that it fixes anything?
  const onBase = headTestsOnBase.completedBy(start.tests);
  const failsOnBase = ({ id, file }: ReportedTest): boolean => {
    if (onBase.has(id)) return onBase.get(id)?.status === 'failed' && !headTestsOnBase.varies(id);
    const couldNotLoad = onBase.get(file)?.isBrokenFile || (onBase.size === 0 && !headTestsOnBase.main.finished);
    return Boolean(couldNotLoad) && start.tests.get(id)?.status !== 'passed';
  };
  const fixed = idsOf(own, (test) => test.status === 'passed' && !flaky.has(test.id) && failsOnBase(test));

  const lists: Lists = {
    ...{ fixed, regressed, weakened: [...weakened], flaky: [...flaky], alreadyFailing: [...alreadyFailing] },
    removed: wasPassing.filter((id) => patched.tests.get(id)?.status === 'passed' && !isRun(own.get(id))),
  };
  const isReplaced = acceptTestChanges && head !== patched && !head.main.selection?.files;
  const unsound = whyUnsound(head.main) ?? (isReplaced ? null : whyUnsound(patched.main));
  const verdict = conclude([...results.values()], lists, unsound);
  const isUnvouched = requireFix && fixed.length === 0 && verdict.findings.outcome === 'passed';
  return isUnvouched ? conclude(verdict.results, lists, 'no-fix-shown') : verdict;
}

function isRun(test: ReportedTest | undefined): boolean {
  return test?.status === 'passed' || test?.status === 'failed';
}

/** Whether the head's own test run would show nothing of a regression, because the test was edited or is gone. */
function isHiddenByHead({ id, file }: ReportedTest, { patched, head = patched }: SuiteResults, own: Tests): boolean {
  if (whyUnsound(head.main) || own.get(file)?.isBrokenFile) return false;
  const [before, now] = [patched.tests.get(id)?.status, own.get(id)?.status];
  return now === undefined || (now !== 'failed' && now !== before);
}
