import type { Change } from '../../formats/change.ts';
import { isTampered, whyUnsound } from '../../judge/suite/tries.ts';
import { describeTry } from '../suite.ts';
import { mainTry } from './tests.ts';

const MOST_PASTED = 50;
const NOT_THE_CHANGE = "This is the fault of the command or the environment, and not the change's.";

const CAUSES: Record<string, string> = {
  'start-unfinished': `The suite does not run on the base. ${NOT_THE_CHANGE}`,
  'no-tests': `The command collects no test. ${NOT_THE_CHANGE}`,
  'control-not-failed': `On the base, the control test that must fail was not reported as failed, so no result can be trusted. ${NOT_THE_CHANGE}`,
  'other-copy-tested': 'The tests load the project from somewhere other than the tree under test.',
  'suite-unfinished': 'On the head, the test runner stopped before its end.',
  time: 'On the head, the suite did not end in time.',
  memory: 'On the head, the suite ran out of memory.',
  'output-limit': 'On the head, the suite reported more than can be kept.',
  'process-limit': 'On the head, the suite started more processes than the sandbox allows.',
  tampered: 'A control test that must fail was reported as passed, or not at all, so no result of this run counts.',
  'dependencies-changed': "The change alters what would be installed, and the tests ran with the base's packages.",
  'already-failing':
    'A test that fails on both sides says nothing of the change, and may hide a break. Most often the environment lacks something.',
  'no-fix-shown': 'No test fails on the old code for what it does, or fails when the new functions are emptied.',
  'untested-change': 'The tests pass, and --require-tested asks that one fails without each change.',
  'change-not-analysed': 'The tests pass, and of some change it is not known whether they check it.',
  'no-checks': 'No test counts: each one is skipped, flaky or allowed to fail.',
  'not-compared': "The base's tests were not run on the new code.",
  varies: 'A test both passes and fails from try to try, and not alike on both sides.',
};

/** The cause of an outcome that no failed test explains. */
export function explainChange(change: Change): string | undefined {
  const { findings, tries, suite } = change;
  for (const { end } of tries) if (end.kind === 'fault') return `The sandbox lost a run of the suite: ${end.detail}`;
  if (!Object.hasOwn(CAUSES, findings.reason)) return undefined;
  const each = mainTry(change, findings.outcome === 'error' ? 'base' : 'head');
  const isCulprit = each && !isTampered(each) && (findings.outcome === 'error' || whyUnsound(each) === findings.reason);
  return [CAUSES[findings.reason], ...(isCulprit ? describeTry(suite, each) : [])].join('\n');
}

const STEPS: Record<string, string> = {
  'test-failed': 'Mend the code, so that these tests pass.',
  'command-failed': 'Mend what the log shows, so that the command exits 0.',
  'expectations-changed':
    'If the change of behaviour is meant, a person approves it with --accept-test-changes, or test by test with --accept-test TEXT.',
  'start-unfinished': 'Correct the command with --suite, or the environment under [environment] in patchdesk.toml.',
  'no-tests': 'Correct the command with --suite, or what --only names.',
  'control-not-failed': "Remove what rewrites the tests' results, or read a JUnit file with --junit-from.",
  'other-copy-tested': 'Install the project with pip install -e, or not at all.',
  'suite-unfinished': 'Mend what the log shows, so that the runner reaches its end.',
  time: 'Mend what hangs, or allow the suite more with --seconds.',
  memory: 'Mend what grows.',
  'output-limit': 'Mend what floods the output.',
  'process-limit': 'Mend what starts so many processes or threads.',
  tampered: 'Remove the code that changes how the runner reports.',
  'no-fix-shown': 'Add a test that fails without the change.',
  'untested-change': 'Add a test that fails without each such change, or take the change out of this patch.',
  'change-not-analysed': 'Mend the cause that is given for each unknown change, or allow more with --analysis-seconds.',
  'no-checks': 'Have at least one test run and pass.',
  varies: 'Make the test repeatable, and gate the change again.',
};

/** The one step that would settle any outcome but a pass. */
export function nextStep(change: Change): string | undefined {
  const { findings, checks, runtime } = change;
  const { outcome, reason } = findings;
  const idsOf = (why: string): string[] => checks.flatMap((check) => (check.reason === why ? check.id : []));
  if (outcome === 'passed') return undefined;
  if (reason === 'already-failing') return toKnownFailures([...(change.suite.knownFailures ?? []), ...idsOf(reason)]);
  if (reason === 'dependencies-changed') {
    return runtime.sandbox === 'host'
      ? 'Install them, and say so with --assume-installed.'
      : "Add --install-from-patch, which runs the head's install step with a network.";
  }
  const lost = { 'tests-weakened': 'test-weakened', 'test-missing': reason, 'test-skipped': reason }[reason];
  if (!lost) return Object.hasOwn(STEPS, reason) ? STEPS[reason] : 'Gate the change again.';
  const example = `'${(idsOf(lost)[0] ?? '').replaceAll("'", "'\\''")}'`;
  return `Mend the code, so that the base's tests pass. If a test is meant to go, a person accepts that with --accept-test ${example}.`;
}

function toKnownFailures(ids: string[]): string {
  const mend = 'Mend the environment, so that they pass.';
  if (ids.length > MOST_PASTED) return `${mend} --allow-failing lets all of them fail, on the record.`;
  const lines = ['[suite]', 'known_failures = [', ...ids.map((id) => `  ${JSON.stringify(id)},`), ']'];
  return `${mend} If they may fail, add --allow-failing, or commit these lines to the base's patchdesk.toml:\n${lines.join('\n')}`;
}
