import type { Change, ChangeFindings, ChangeOutcome, TestVerdict } from '../../formats/change.ts';
import { requireTested } from '../analysis/statuses.ts';
import { isGood, isTampered, type ReportedTest } from '../suite/tries.ts';
import { type Fate, judgeBaseTests } from './edits.ts';
import { judgeFixes, showsFix } from './fixes.ts';
import { COMMAND } from './ids.ts';
import { type Sides, sidesOf, type TriedChange } from './sides.ts';

export type ChangeVerdict = Pick<Change, 'findings' | 'checks'>;

type Lists = Omit<ChangeFindings, 'outcome' | 'reason'>;

/** The verdicts so far. A test that does not count has none. */
interface Tally {
  checks: Map<string, TestVerdict>;
  lists: Lists;
}

/** The reason of a test that did not pass, with the outcome and the reason that it gives the change, the gravest first. */
const CONCLUSIONS: [test: string, outcome: ChangeOutcome, reason: string][] = [
  ['test-failed', 'failed', 'test-failed'],
  ['command-failed', 'failed', 'command-failed'],
  ['test-missing', 'failed', 'test-missing'],
  ['test-skipped', 'failed', 'test-skipped'],
  ['test-weakened', 'failed', 'tests-weakened'],
  ['expectation-changed', 'failed', 'expectations-changed'],
  ['varies', 'inconclusive', 'varies'],
  ['already-failing', 'inconclusive', 'already-failing'],
];

/** The one place where a change's tries become a verdict. The gate decides with it, and verifiers decide again. */
export function judgeChange(change: TriedChange): ChangeVerdict {
  for (const { end } of change.tries) {
    if (end.kind === 'fault') return withoutChecks(end.fault === 'sandbox-lost' ? 'error' : 'inconclusive', end.fault);
  }
  const sides = sidesOf(change);
  const fault = findSuiteFault(sides);
  if (fault) return withoutChecks('error', fault);
  if ([sides.head, sides.baseTestsOnHead].some((side) => side?.tries.some(isTampered))) {
    return withoutChecks('failed', 'tampered');
  }
  const tally: Tally = { checks: new Map(), lists: noLists() };
  judgeHeadTests(change, sides, tally);
  const fates = judgeBaseTests(sides);
  for (const [id, fate] of fates) takeFate(change, id, fate, tally);
  const edited = new Set(change.editedTests);
  const fixes = judgeFixes(sides, (id) => edited.has(id) || fates.get(id) === 'expectation-changed');
  const checks = [...tally.checks.values()];
  const [outcome, reason] = conclude(change, sides, checks, showsFix(sides, fixes));
  return { findings: { outcome, reason, ...tally.lists, ...fixes }, checks };
}

export function noLists(): Lists {
  return {
    fixed: [],
    added: [],
    regressed: [],
    expectationsChanged: [],
    weakened: [],
    accepted: [],
    flaky: [],
    alreadyFailing: [],
    removed: [],
  };
}

function withoutChecks(outcome: ChangeOutcome, reason: string): ChangeVerdict {
  return { findings: { outcome, reason, ...noLists() }, checks: [] };
}

/** A base whose suite does not run is the fault of the command or the environment, unless the head mends it. */
function findSuiteFault({ base, head }: Sides): string | null {
  if (base.unsound === 'other-copy-tested') return base.unsound;
  if (base.unsound === 'tampered') return 'control-not-failed';
  const [before = [], after = []] = [base, head].map((side) => side.where(({ id }) => id !== COMMAND));
  if (head.main.reporter === null && head.statusOf(COMMAND) === 'passed') return null;
  if (!head.unsound && after.some(isGood)) return null;
  if (base.main.reporter === null) return base.statusOf(COMMAND) === 'passed' ? null : 'start-unfinished';
  if (base.unsound || (before.length > 0 && before.every(({ isBrokenFile }) => isBrokenFile)))
    return 'start-unfinished';
  return before.length + after.length === 0 ? 'no-tests' : null;
}

/** Whether a person has said that a test may fail on both sides. */
export function isExcused({ suite, choices }: Pick<Change, 'suite' | 'choices'>): (id: string) => boolean {
  const known = new Set(suite.knownFailures);
  return (id) => choices.allowFailing || known.has(id);
}

function judgeHeadTests(change: TriedChange, sides: Sides, { checks, lists }: Tally): void {
  const { base, head } = sides;
  const [mayFail, edited] = [isExcused(change), new Set(change.editedTests)];
  const note = (id: string, status: TestVerdict['status'], reason: string): void =>
    void checks.set(id, { id, status, reason });
  for (const { id, status } of head.where((test) => counts(test, sides))) {
    if (status !== 'failed') note(id, 'passed', 'as-expected');
    else if (head.varies(id) && base.varies(id)) lists.flaky.push(id);
    else if (head.varies(id) || base.varies(id)) note(id, 'inconclusive', 'varies');
    else if (base.statusOf(id) === 'failed' && !edited.has(id)) {
      lists.alreadyFailing.push(id);
      if (!mayFail(id)) note(id, 'inconclusive', 'already-failing');
    } else {
      note(id, 'failed', id === COMMAND ? 'command-failed' : 'test-failed');
      if (base.statusOf(id) === 'passed' && id !== COMMAND) lists.regressed.push(id);
    }
  }
}

/** The command is a check of its own where it fails unexplained, or where there is no report. */
function counts({ id, status }: ReportedTest, sides: Sides): boolean {
  const { head } = sides;
  if (id !== COMMAND) return status !== 'skipped';
  return head.unsound ? failsBeforeTests(sides) : status === 'failed' || head.main.reporter === null;
}

/** A step such as a linter or a build failed on the head, and the runner never started. */
function failsBeforeTests({ head: { main } }: Sides): boolean {
  return main.reporter === null && main.end.kind === 'exited' && main.end.code !== 0;
}

function takeFate({ choices }: TriedChange, id: string, fate: Fate, { checks, lists }: Tally): void {
  if (fate === 'removed' || fate === 'flaky') lists[fate].push(id);
  else if (fate === 'varies') checks.set(id, { id, status: 'inconclusive', reason: fate });
  else {
    const list = fate === 'expectation-changed' ? 'expectationsChanged' : 'weakened';
    lists[fate === 'expectation-changed' || fate === 'test-weakened' ? list : 'regressed'].push(id);
    const isAccepted =
      choices.acceptTests.some((text) => id.includes(text)) ||
      (choices.acceptTestChanges && fate === 'expectation-changed');
    if (isAccepted) lists.accepted.push(id);
    else checks.set(id, { id, status: 'failed', reason: fate });
  }
}

function conclude(
  { choices, dependencies, analysis }: TriedChange,
  sides: Sides,
  checks: TestVerdict[],
  hasFix: boolean,
): [ChangeOutcome, string] {
  // Any failure may come from the packages that are missing, so none is laid on the change.
  if (dependencies && !dependencies.installed && !choices.assumeInstalled) {
    return ['inconclusive', 'dependencies-changed'];
  }
  if (sides.head.unsound) return ['failed', failsBeforeTests(sides) ? 'command-failed' : sides.head.unsound];
  const reasons = new Set(checks.map(({ reason }) => reason));
  const [, outcome, reason] = CONCLUSIONS.find(([test]) => reasons.has(test)) ?? [];
  if (outcome && reason) return [outcome, reason];
  if (!sides.baseTestsOnHead || !sides.headTestsOnBase) return ['inconclusive', 'not-compared'];
  if (checks.length === 0) return ['inconclusive', 'no-checks'];
  if (choices.requireFix && !hasFix) return ['failed', 'no-fix-shown'];
  return choices.requireTested ? requireTested(analysis?.changes) : ['passed', 'all-passed'];
}
