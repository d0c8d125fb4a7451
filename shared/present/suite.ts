import type { CheckResult, Execution } from '../formats/result.ts';
import type { Proposal } from '../formats/run.ts';
import type { Suite, SuiteExecution, SuiteTry } from '../formats/suite.ts';
import type { Task } from '../formats/task.ts';
import { changesBetween, countPassed } from '../judge/outcome.ts';
import { isTampered, type ReportedTest, whyUnsound } from '../judge/suite/tries.ts';
import { type SuiteResults, toSuiteResults } from '../judge/suite/verdict.ts';
import { plural } from '../text.ts';
import { CALL_WITNESS, OUTCOME_LABELS, SUITE_WITNESS } from './labels.ts';
import { reasonLabel } from './reasons.ts';
import { listNames } from './statistics/differences.ts';

const LOG_LINES = 15;

/** The tries on each tree, or `null` where they are withheld or the sandbox lost one. */
export function resultsOf(task: Task, start: Execution | null, execution: Execution): SuiteResults | null {
  const [before, own] = [start?.suite, execution.suite];
  return before?.tries && own?.tries && !before.unprepared
    ? toSuiteResults(task, before, execution === start ? before : own)
    : null;
}

/** The verdict in a line. */
export function describeSuiteVerdict(
  execution: Execution,
  { outcome, reason }: { outcome: keyof typeof OUTCOME_LABELS; reason: string },
): string {
  const total = execution.results.length;
  const isPlain = ['all-passed', 'test-failed'].includes(reason);
  const cause = isPlain ? '' : ` (${reasonLabel(reason)})`;
  const count =
    total === 0 ? 'no test counts' : `${countPassed(execution)} of ${plural(total, 'test')} passed, ${SUITE_WITNESS}`;
  return `${OUTCOME_LABELS[outcome]}${cause}: ${count}.`;
}

/** What ran, as labelled texts. */
export function suiteFacts(
  { terms, repository }: Pick<Task, 'terms' | 'repository'>,
  execution: Execution | null,
  proposal: Proposal | null,
): [string, string][] {
  const { suite, project, outline } = terms;
  const { sandbox, image, imageDigest } = execution?.runtime ?? {};
  const { commit, fuzz } = proposal?.change ?? {};
  const facts: [string, string | undefined | false][] = [
    ['Repository', repository],
    ['Base', project?.commit],
    ['Head', commit],
    ['Command', suite?.command],
    ['Only', suite?.only?.join(', ')],
    ['Left out', project?.exclude?.join(', ')],
    ['Sandbox', sandbox === 'host' ? "none: the user's own interpreter and packages" : sandbox],
    [
      'Image',
      image &&
        `${image}${suite?.environment.install?.length ? ', with the packages installed' : ''}${imageDigest ? ` (${imageDigest.slice(0, 19)})` : ''}`,
    ],
    ['Applied loosely', fuzz],
    ['Whole suite', execution?.suite && describeWhole(execution.suite)],
    [
      'Witness',
      SUITE_WITNESS + (outline.length > 0 ? `, and ${plural(outline.length, 'call check')} ${CALL_WITNESS}` : ''),
    ],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

function describeWhole({ whole, findings }: SuiteExecution): string | undefined {
  if (!whole || !findings.whole) return undefined;
  const { covered, passed, broke } = findings.whole;
  const ran = `${covered} of ${plural(whole.files, 'test file')} ran, the nearest first, with an allowance of ${whole.seconds} s`;
  return `${ran}. Of the tests outside the verdict, ${passed} passed and the patch broke ${broke.length}.`;
}

/** What the patch fixed and broke, among both kinds of check. */
export function suiteChanges(
  { terms }: Task,
  start: Execution | null,
  execution: Execution | null,
): { fixed: string[]; regressed: string[] } {
  const calls = execution && { ...execution, results: execution.results.slice(0, terms.outline.length) };
  const { recovered, broke } = changesBetween(start, calls);
  const { fixed = [], regressed = [] } = execution?.suite?.findings ?? {};
  return { fixed: [...recovered, ...fixed], regressed: [...broke, ...regressed] };
}

/** The lists of tests and files that a reader should know of. Empty ones are left out. */
export function suiteLists(task: Task, start: Execution | null, execution: Execution): [string, string[]][] {
  const { suite } = execution;
  if (!suite) return [];
  const { fixed, regressed } = suiteChanges(task, start, execution);
  const { flaky, alreadyFailing, removed, whole, dropped = [], referenceFails = [] } = suite.findings;
  const lists: [string, string[]][] = [
    ['Fixed', fixed],
    ['Regressed', regressed],
    ['Outside the verdict: pass with the reference, and fail with the patch', whole?.broke ?? []],
    ['Files of the whole suite that could not be compared', whole?.unfinished ?? []],
    ['Listed, and failing with the reference', referenceFails],
    ['Dropped, as the reference does not produce or pass them either', dropped],
    ['Flaky, so not counted', flaky],
    ['Already failing, so not counted', alreadyFailing],
    ['Still passing, but no longer run', removed],
    ['Set aside, as they are protected', suite.setAside],
    [
      `Changed dependencies, ${suite.dependencies?.installed ? 'installed' : 'not installed'}`,
      suite.dependencies?.files ?? [],
    ],
  ];
  return lists.filter(([, items]) => items.length > 0);
}

/** The tests that count and did not pass, each with what the runner said of it or of its file. */
export function suiteFailures(
  task: Task,
  start: Execution | null,
  execution: Execution,
): (CheckResult & { output?: string })[] {
  const all = resultsOf(task, start, execution);
  const tries = all?.patched.main.outputs ?? [];
  const outputs = new Map(tries.map(({ id, text }) => [id, text]));
  const fileOf = (id: string): string => (all?.reference?.tests.get(id) ?? all?.start.tests.get(id))?.file ?? '';
  return execution.results
    .slice(task.terms.outline.length)
    .filter(({ status, reason }) => status !== 'passed' && reason !== 'tampered')
    .map((result) => ({ ...result, output: outputs.get(result.id) ?? outputs.get(fileOf(result.id)) }));
}

/** Every test that the candidate's run reported, whether or not it counts. */
function reportedTests(task: Task, start: Execution | null, execution: Execution): ReportedTest[] {
  const all = resultsOf(task, start, execution);
  return all ? [...all.patched.tests.values()] : [];
}

/** A check or a test as lists show it. One that does not count has the runner's own status. */
export interface ListedTest {
  id: string;
  status: 'passed' | 'failed' | 'inconclusive' | 'skipped';
  reason: string;
  counts: boolean;
  output?: string;
}

/** Every check that counts, and then every other test that was reported. */
export function listTests(task: Task, start: Execution | null, execution: Execution | null): ListedTest[] {
  if (!execution) return [];
  const outputs = new Map(suiteFailures(task, start, execution).map(({ id, output }) => [id, output]));
  const counted = new Set(execution.results.map(({ id }) => id));
  const others = reportedTests(task, start, execution).filter(({ id }) => !counted.has(id));
  return [
    ...execution.results.map(({ id, status, reason }) => ({
      id,
      status,
      reason,
      counts: true,
      output: outputs.get(id),
    })),
    ...others.map(({ id, status }) => ({
      id,
      status: status === 'xfailed' ? ('passed' as const) : status,
      reason: 'not-counted',
      counts: false,
    })),
  ];
}

const TASK_FAULT = "This is the task's fault, and not the patch's.";
const EXPLANATIONS: Record<string, string> = {
  'start-unfinished': `The suite does not run on the starting code. Correct the command or the environment. ${TASK_FAULT}`,
  'reference-unfinished': `The suite does not run with the reference. Correct the command or the environment. ${TASK_FAULT}`,
  'reference-fails': `Tests that must pass do not pass with the reference. ${TASK_FAULT}`,
  'start-passes': `The starting code already passes every listed test. ${TASK_FAULT}`,
  'no-tests': `The command collects no test. Correct it, or what --only names. ${TASK_FAULT}`,
  'control-not-failed': `Without any patch, the control test that must fail was not reported as failed, so no result can be trusted. ${TASK_FAULT}`,
  'other-copy-tested':
    'The tests load the project from somewhere other than the tree under test. Install it with pip install -e, or not at all.',
  'suite-unfinished': 'With the patch, the test runner stopped before its end.',
  time: 'With the patch, the suite did not end in time.',
  memory: 'With the patch, the suite ran out of memory.',
  'output-limit': 'With the patch, the suite reported more than can be kept.',
  'process-limit': 'With the patch, the suite started more processes than the sandbox allows.',
  tampered: 'A control test that must fail was reported as passed, or not at all, so no result of this run counts.',
  'no-checks': 'No test counts: each one is skipped, flaky or already failing.',
  varies: 'A test both passes and fails with the patch, and was not seen to vary without it.',
};

/** The cause of an outcome that no failed test explains, with the way out. */
export function explainSuite(task: Task, start: Execution | null, execution: Execution): string | undefined {
  const { findings, tries: own = [], unprepared } = execution.suite ?? {};
  if (unprepared) return `${unprepared.detail}\nNothing ran, so this says nothing of the patch.`;
  const tries = findings?.outcome === 'failed' ? own : [...(start?.suite?.tries ?? []).toReversed(), ...own];
  for (const { end, file } of tries)
    if (end.kind === 'fault' && file === undefined) return `The sandbox lost a run of the suite: ${end.detail}`;
  const reason = findings?.reason ?? '';
  if (!Object.hasOwn(EXPLANATIONS, reason)) return undefined;
  if (findings?.referenceFails) return `${EXPLANATIONS[reason]} They are: ${listNames(findings.referenceFails)}.`;
  const isQuiet = ['start-passes', 'varies'].includes(reason);
  const culprit = tries.find(whyUnsound) ?? (findings?.outcome === 'error' ? tries[0] : undefined);
  return [EXPLANATIONS[reason], ...(culprit && !isQuiet ? describeTry(task.terms.suite, culprit) : [])].join('\n');
}

/** What a try that could not vouch for its tree said. */
export function describeTry(suite: Pick<Suite, 'seconds'> | undefined, each: SuiteTry): string[] {
  const { end, problem, outside, outputs, log } = each;
  if (outside?.length) return [`Loaded from elsewhere: ${outside.slice(0, 5).join(', ')}`];
  if (isTampered(each)) return [];
  const isLate = end.kind === 'limit' && end.limit === 'time';
  const said = (each.finished && outputs[0]?.text) || log;
  return [
    ...(problem ? [problem] : []),
    ...(isLate ? [`It was stopped after ${suite?.seconds} s, which seconds under [suite] sets.`] : []),
    ...said
      .trimEnd()
      .split('\n')
      .slice(-LOG_LINES)
      .flatMap((line) => (line.trim() ? `  | ${line}` : [])),
  ];
}
