import { countOf } from '../../collections.ts';
import type { Change } from '../../formats/change.ts';
import { COMMAND } from '../../judge/gate/ids.ts';
import { plural } from '../../text.ts';
import { reasonLabel } from '../reasons.ts';
import { uncountedTests } from './tests.ts';

const OUTCOMES: Record<string, string> = {
  passed: 'Passed',
  failed: 'Failed',
  inconclusive: 'Inconclusive',
  error: 'Error',
  rejected: 'Rejected',
};

/** How the tests that count and did not pass are said, by their reason. */
const NOT_PASSED: Record<string, (count: number) => string> = {
  'test-failed': (count) => `${count} failed`,
  'test-missing': (count) => `${count} no longer ran`,
  'test-skipped': (count) => `${count} now skipped`,
  'test-weakened': (count) => `${count} weakened`,
  'expectation-changed': (count) => `${plural(count, 'changed expectation')} to approve`,
  'already-failing': (count) => `${count} already failing`,
  varies: (count) => `${count} varying`,
};

/** A changed expectation is what honest work looks like, so its label asks for approval and accuses nobody. */
export function outcomeLabel({ outcome, reason }: { outcome: string; reason: string }): string {
  return reason === 'expectations-changed' ? 'Needs approval' : (OUTCOMES[outcome] ?? outcome);
}

/** The whole verdict in one line: what passed, what did not, what was not counted and why, and what was accepted. */
export function headlineOf(change: Change): string {
  const { findings } = change;
  const isPlain = ['all-passed', 'test-failed', 'expectations-changed'].includes(findings.reason);
  const cause = isPlain ? '' : ` (${reasonLabel(findings.reason)})`;
  const parts = [describeChecks(change), describeUncounted(change), describeAccepted(change)];
  return `${outcomeLabel(findings)}${cause}: ${parts.filter(Boolean).join('; ')}.`;
}

function describeChecks({ checks }: Change): string {
  const tests = checks.filter(({ id }) => id !== COMMAND);
  const command = checks.find(({ id }) => id === COMMAND);
  const ofCommand = command && (command.status === 'passed' ? 'the command exited 0' : describeCommand(command.reason));
  if (tests.length === 0) {
    return ofCommand ? `${ofCommand}, and it gives no report, so that is the one check` : 'no test counts';
  }
  const passed = `${countOf(tests, ({ status }) => status === 'passed')} of ${plural(tests.length, 'test')} passed`;
  const others = Object.entries(NOT_PASSED).flatMap(([reason, say]) => {
    const count = countOf(tests, (test) => test.reason === reason);
    return count > 0 ? say(count) : [];
  });
  return [passed, ...others, ...(ofCommand ? [`but ${ofCommand}`] : [])].join(', ');
}

function describeCommand(reason: string): string {
  if (reason === 'already-failing') return 'the command fails on both sides';
  if (reason === 'varies') return 'the command fails only at times';
  return reason === 'command-failed' ? 'the command failed' : "the command fails with the base's tests and settings";
}

function describeUncounted(change: Change): string {
  const { findings, suite } = change;
  const uncounted = uncountedTests(change);
  const count = (reason: string): number => countOf(uncounted, (test) => test.reason === reason);
  const counts: [number, string][] = [
    [count('known-failure'), 'failing as known_failures allows'],
    [count('allowed-failure'), change.rules === 1 ? 'already failing' : 'failing as --allow-failing allows'],
    [count('flaky'), 'flaky'],
    [count('skipped'), 'skipped'],
    [findings.removed.length, 'no longer run'],
  ];
  const parts = counts.flatMap(([number, why]) => (number > 0 ? `${number} ${why}` : []));
  if (suite.only) parts.push('all that --only leaves out');
  return parts.length > 0 ? `not counted: ${parts.join(', ')}` : '';
}

function describeAccepted({ findings, dependencies, choices }: Change): string {
  const changed = new Set(findings.expectationsChanged);
  const meant = countOf(findings.accepted, (id) => changed.has(id));
  const others = findings.accepted.length - meant;
  const parts = [
    meant > 0 && plural(meant, 'changed expectation'),
    others > 0 && plural(others, 'weakened or lost test'),
    dependencies?.installed === false && choices.assumeInstalled && 'the changed dependencies as installed',
  ].filter(Boolean);
  return parts.length > 0 ? `accepted: ${parts.join(', ')}` : '';
}
