import { countOf } from '../../../shared/collections.ts';
import type { Change } from '../../../shared/formats/change.ts';
import { COMMAND } from '../../../shared/judge/gate/ids.ts';
import { type Concern, concernOf, summarizeAnalysis } from '../../../shared/present/analysis.ts';
import { mainTry } from '../../../shared/present/change/tests.ts';
import { reasonLabel } from '../../../shared/present/reasons.ts';
import { count, counted } from '../../ui/format.ts';
import type { Tone } from '../../ui/states.ts';

/** A reviewer's question, answered with no more than the record shows. */
export interface Answer {
  tone: Tone;
  lead: string;
  detail: string;
}

const answer = (tone: Tone, lead: string, ...sentences: (string | false)[]): Answer => ({
  tone,
  lead,
  detail: sentences.filter(Boolean).join(' '),
});

function notKnown({ findings }: Change): Answer {
  return answer('warn', 'Not known', `Cause: ${reasonLabel(findings.reason)}.`);
}

function describeAccepted({ findings }: Change, ids: string[]): [isAll: boolean, string | false] {
  const accepted = new Set(findings.accepted);
  const total = countOf(ids, (id) => accepted.has(id));
  const isAll = total === ids.length;
  return [isAll, total > 0 && `${isAll ? 'That' : `For ${count(total)}, that`} was accepted.`];
}

export function whatBroke(change: Change): Answer {
  const { reason, regressed, weakened, expectationsChanged } = change.findings;
  if (reason === 'dependencies-changed') return notKnown(change);
  // Rules 1 list a weakened test as regressed too.
  const broken = [...new Set([...regressed, ...weakened, ...expectationsChanged])];
  if (broken.length === 0) return withNothingBroken(change);
  const [isAccepted, accepted] = describeAccepted(change, broken);
  const said = `${count(broken.length)} of the base’s tests ${broken.length === 1 ? 'does' : 'do'} not pass on the new code.`;
  if (broken.length === expectationsChanged.length) return answer('warn', 'It changes behaviour', said, accepted);
  return answer(isAccepted ? 'warn' : 'bad', 'Yes', said, accepted);
}

function withNothingBroken(change: Change): Answer {
  const { findings, checks, suite } = change;
  const { outcome, reason, alreadyFailing, flaky } = findings;
  if (reason === 'command-failed') return answer('bad', 'The test command fails', 'No failed test accounts for that.');
  if (reason === 'test-failed') {
    const failed = countOf(checks, (check) => check.reason === reason);
    return answer('bad', counted(failed, 'test fails', 'tests fail'), 'None that fails was passing on the base.');
  }
  const failing =
    alreadyFailing.length > 0 && `${counted(alreadyFailing.length, 'test fails', 'tests fail')} on both sides.`;
  if (reason === 'already-failing') return answer('warn', 'Not known', failing, 'That may hide a break.');
  if (outcome !== 'passed' && reason !== 'no-fix-shown') return notKnown(change);
  if (checks.every(({ id }) => id === COMMAND)) return answer('good', 'The command exits 0', 'It reports no tests.');
  const gaps = [
    failing,
    flaky.length > 0 && `${counted(flaky.length, 'flaky test does', 'flaky tests do')} not count.`,
    suite.only !== undefined && 'Only a part of the suite counts.',
  ];
  return gaps.some(Boolean)
    ? answer('warn', 'No test that counts broke', ...gaps)
    : answer('good', 'No test broke', 'None that passed on the base fails on the new code.');
}

export function whatItFixes(change: Change): Answer {
  const { findings, checks, rules } = change;
  const { fixed, added, reason } = findings;
  const more =
    added.length > 0 && `${counted(added.length, 'test needs', 'tests need')} a name that the old code lacks.`;
  if (fixed.length > 0) {
    const said = `${fixed.length === 1 ? 'It passes' : 'They pass'} on the new code, and not on the old.`;
    return answer('good', counted(fixed.length, 'test'), said, more);
  }
  if (checks.length === 0 || reason === 'tampered' || reason === 'dependencies-changed') return notKnown(change);
  // Rules 1 always made this try, which a sealed record withholds.
  if (rules > 1 && !mainTry(change, 'headTestsOnBase'))
    return answer('plain', 'Not known', 'The head’s tests were not run on the old code.');
  return answer('plain', 'No fix is shown', more || 'No test shows a fault of the old code that the new code mends.');
}

export function whatWasEdited(change: Change): Answer {
  const { findings, testPaths, rules } = change;
  const { outcome, weakened, expectationsChanged, removed } = findings;
  const questioned = [...weakened, ...expectationsChanged];
  const [isAccepted, accepted] = describeAccepted(change, questioned);
  const lost = removed.length > 0 && `${counted(removed.length, 'test is', 'tests are')} no longer run.`;
  const lead = testPaths.length > 0 ? `Yes, in ${counted(testPaths.length, 'file')}` : 'No test file changed';
  if (questioned.length > 0) {
    // Rules 1 did not tell a weakened test from a changed expectation.
    const hidden = rules === 1 ? 'changed or lost' : 'weakened or lost';
    return answer(
      weakened.length > 0 && !isAccepted ? 'bad' : 'warn',
      lead,
      weakened.length > 0 && `${counted(weakened.length, 'failing test was', 'failing tests were')} ${hidden}.`,
      expectationsChanged.length > 0 &&
        `${counted(expectationsChanged.length, 'test expects', 'tests expect')} something else now.`,
      accepted,
      lost,
    );
  }
  if (lost) return answer('warn', lead, lost);
  if (testPaths.length === 0)
    return answer('good', lead, 'No changed file counts as a test, test data or a runner’s settings.');
  return answer(
    'info',
    lead,
    outcome === 'passed' ? 'The edits hide no failure among the tests that ran.' : 'The diff marks them.',
  );
}

export function whatIsChecked({ analysis, findings }: Change): Answer {
  if (!analysis) {
    const why = findings.outcome === 'passed' ? 'It was gated with no analysis.' : 'The analysis follows a pass.';
    return answer('plain', 'Not measured', why);
  }
  const concerns = analysis.changes.map(concernOf);
  const total = (...some: Concern[]): number => countOf(concerns, (each) => some.includes(each));
  const [unchecked, said] = [total('differs', 'untested', 'not-run'), `${summarizeAnalysis(analysis)}.`];
  if (unchecked > 0)
    return answer(
      total('differs') > 0 ? 'bad' : 'warn',
      `${counted(unchecked, 'change is', 'changes are')} not checked`,
      said,
    );
  if (total('unknown') > 0) return answer('warn', 'Not known for all', said);
  if (total('tested', 'weak') === 0) return answer('plain', 'No code changed', said);
  const gaps = total('weak') > 0 && 'Some small faults in them would go unnoticed.';
  return answer(gaps ? 'info' : 'good', 'Every change is tested', said, gaps);
}
