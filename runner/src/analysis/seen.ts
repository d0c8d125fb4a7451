import type { Seen } from '../../../shared/formats/analysis.ts';
import type { Selection, SuiteTry } from '../../../shared/formats/suite.ts';
import { isGood, type ReportedTest, testsOf, whyUnsound } from '../../../shared/judge/suite/tries.ts';
import { wordsOf } from '../runners/syntax/names.ts';

const MOST_FAILED = 20;

/** What a try is read against. */
export interface Reading {
  /** The try on the head that gave the verdict. */
  main: SuiteTry;
  /** The tests that pass there, or are flaky. */
  watched: ReportedTest[];
  /** The name under which the verdict knows a test. */
  nameOf(id: string): string;
  /** Whether the patch brings or takes away a name. */
  isOwnName(name: string): boolean;
}

/** Cuts a report down to what it shows of the tests that pass on the head. */
export function toSeen(report: SuiteTry, selection: Selection | undefined, reading: Reading): Seen {
  const { main, watched, nameOf } = reading;
  const ms = Math.round(report.ms);
  if (main.reporter === null && report.end.kind === 'exited') {
    const hasPassed = report.end.code === 0;
    return { end: hasPassed ? 'finished' : 'no-report', passed: Number(hasPassed), failed: [], unreached: 0, ms };
  }
  const known = new Set(watched.map(({ id }) => id));
  const reported = [...testsOf(report).values()];
  const tests = new Map(reported.map((test) => [nameOf(test.id), test]));
  const [files, ids] = [selection?.files, selection?.ids].map((some) => some && new Set(some));
  const expected = watched.filter(({ id, file }) => (files?.has(file) ?? true) && (ids?.has(id) ?? true));
  const [onHead, lacks] = [testsOf(main), lackingIn(report, reading)];
  const broken = reported.filter(({ id, isBrokenFile }) => isBrokenFile && !onHead.has(id));
  const ran = new Set(reported.map(({ file }) => file));
  const failing = reported.filter(
    ({ id, status, isBrokenFile }) => status === 'failed' && !isBrokenFile && known.has(nameOf(id)),
  );
  // A test that only the edit brings, as a table may have another row, must not pass unseen either.
  const strangers = reported.filter(
    ({ id, status, isBrokenFile }) =>
      status === 'failed' && !isBrokenFile && !onHead.has(id) && !known.has(nameOf(id)) && !id.includes(' (subtest '),
  );
  const isUnreached = ({ id, file }: ReportedTest): boolean => {
    const test = tests.get(id);
    // A table of tests may be made from the changed code, and then has other rows.
    if (!test) return !report.finished || broken.length > 0 || !ran.has(file);
    return test.status === 'skipped' || (test.status === 'failed' && lacks(test.id));
  };
  return {
    end: endOf(
      report,
      main,
      reported.some(({ status }) => status === 'failed'),
    ),
    passed: expected.filter(({ id }) => isGood(tests.get(id))).length,
    failed: [...new Set(failing.flatMap(({ id }) => (lacks(id) ? [] : nameOf(id))))].toSorted().slice(0, MOST_FAILED),
    unreached: Math.max(expected.filter(isUnreached).length, broken.length) + strangers.length,
    ms,
  };
}

/** A missing name that the patch has nothing to do with is a fault of the old code, which the change mends. */
function lackingIn({ files, outputs }: SuiteTry, { isOwnName }: Reading): (id: string) => boolean {
  const lacking = new Set(files.flatMap((file) => file.lacking ?? []));
  const said = new Map(outputs.map(({ id, text }) => [id, text]));
  return (id) => {
    const errors = said.get(id)?.match(/\b\w*Error\b.*: .*/g) ?? [];
    const isOwn = (pattern: RegExp): boolean =>
      errors.some((line) => pattern.test(line) && wordsOf(line).some(isOwnName));
    if (!lacking.has(id)) return isOwn(/^(Reference|UnboundLocal)Error/);
    return errors.length === 0 || isOwn(/./) || errors.some((line) => /import|module|package/i.test(line));
  };
}

function endOf(report: SuiteTry, main: SuiteTry, hasFailures: boolean): string {
  const { end } = report;
  if (end.kind === 'fault') return end.fault;
  // A runner that crashes never comes to the control test.
  const isCut = end.kind === 'exited' && !report.finished && report.control !== 'passed';
  const unsound = isCut ? 'stopped' : whyUnsound(report);
  if (unsound) return unsound;
  const failsOnHead = main.end.kind === 'exited' && main.end.code !== 0;
  return end.kind === 'exited' && end.code !== 0 && !hasFailures && !failsOnHead ? 'command-failed' : 'finished';
}
