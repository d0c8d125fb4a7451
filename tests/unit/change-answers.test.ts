import { describe, expect, test } from 'vitest';
import type { Change, ChangeFindings, TestVerdict } from '../../shared/formats/change.ts';
import { COMMAND } from '../../shared/judge/gate/ids.ts';
import { whatBroke, whatItFixes, whatWasEdited } from '../../viewer/pages/change/answers.ts';

const PASSING: TestVerdict[] = [{ id: 'a', status: 'passed', reason: 'as-expected' }];
const LISTS = [
  ...['fixed', 'added', 'regressed', 'expectationsChanged', 'weakened'],
  ...['accepted', 'flaky', 'alreadyFailing', 'removed'],
];

/** As much of a change as its answers read. */
function changeWith(findings: Partial<ChangeFindings>, rest: Partial<Change> = {}): Change {
  const lists = Object.fromEntries(LISTS.map((name) => [name, []]));
  return {
    ...{ rules: 2, suite: {}, trees: {}, tries: [], testPaths: [], checks: PASSING },
    findings: { outcome: 'passed', reason: 'all-passed', ...lists, ...findings },
    ...rest,
  } as Change;
}

describe('whether a change broke anything', () => {
  test.each([
    ['error', 'start-unfinished'],
    ['inconclusive', 'varies'],
    ['inconclusive', 'already-failing'],
    ['inconclusive', 'not-compared'],
    ['failed', 'time'],
    ['failed', 'tampered'],
  ] as const)('is not known after %s (%s)', (outcome, reason) => {
    expect(whatBroke(changeWith({ outcome, reason }))).toMatchObject({ tone: 'warn', lead: 'Not known' });
  });

  test('lays no failure on a change whose packages were not installed', () => {
    const change = changeWith({ outcome: 'inconclusive', reason: 'dependencies-changed', regressed: ['a'] });
    expect(whatBroke(change).lead).toBe('Not known');
  });

  test('names what a pass leaves out', () => {
    expect(whatBroke(changeWith({ alreadyFailing: ['b'], flaky: ['c', 'd'] }))).toEqual({
      tone: 'warn',
      lead: 'No test that counts broke',
      detail: '1 test fails on both sides. 2 flaky tests do not count.',
    });
  });

  test('claims no test where there is only an exit status', () => {
    const checks: TestVerdict[] = [{ id: COMMAND, status: 'passed', reason: 'as-expected' }];
    expect(whatBroke(changeWith({}, { checks })).lead).toBe('The command exits 0');
  });

  test('accuses nobody of a changed expectation', () => {
    const change = changeWith({ outcome: 'failed', reason: 'expectations-changed', expectationsChanged: ['a'] });
    expect(whatBroke(change)).toMatchObject({ tone: 'warn', lead: 'It changes behaviour' });
    expect(whatWasEdited(change)).toMatchObject({ tone: 'warn', detail: '1 test expects something else now.' });
  });

  test('says how much was accepted', () => {
    const change = changeWith({ outcome: 'failed', reason: 'test-failed', regressed: ['a', 'b'], accepted: ['a'] });
    expect(whatBroke(change)).toMatchObject({
      tone: 'bad',
      detail: expect.stringContaining('For 1, that was accepted.'),
    });
  });
});

test('a fix is not denied where the old code was never tried', () => {
  expect(whatItFixes(changeWith({ outcome: 'failed', reason: 'test-failed' })).lead).toBe('Not known');
});

test('edits to the tests are cleared only by a pass', () => {
  const detailAfter = (findings: Partial<ChangeFindings>): string =>
    whatWasEdited(changeWith(findings, { testPaths: ['test_a.py'] })).detail;
  expect(detailAfter({})).toContain('hide no failure');
  expect(detailAfter({ outcome: 'inconclusive', reason: 'not-compared' })).not.toContain('hide no failure');
});
