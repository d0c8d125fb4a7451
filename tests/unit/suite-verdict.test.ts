import { expect, test } from 'vitest';
import { selectAttempt } from '../../shared/judge/outcome.ts';
import { findUnpatchedFile, splitPatch } from '../../shared/judge/suite/patch.ts';
import { judgeSuite } from '../../shared/judge/suite/verdict.ts';

const tried = (tree: string, file: object, more = {}) => ({
  ...{ tree, end: { kind: 'exited', code: 0 }, reporter: 'pytest', finished: true, control: 'failed' },
  ...{ files: [{ path: 't.py', ms: 1, ...file }], outputs: [], log: '', ms: 1, ...more },
});

/** A task whose reference passes a and b, and whose starting code passes only a. */
function judge(file: object, more = {}, { reference = { passed: ['a', 'b'] } as object, hidden = {} } = {}) {
  const start = {
    trees: { start: 's', patched: 's', reference: 'r' },
    tries: [tried('s', { passed: ['a'], failed: ['b', 'c'] }), tried('r', reference)],
  };
  const task = { terms: { suite: {} }, hidden: { suite: hidden } };
  return judgeSuite(task, start, { trees: { start: 's', patched: 'p' }, tries: [tried('p', file, more)] }).findings;
}

const ALL = { passed: ['a', 'b'] };

test('what passes with the reference must pass, and nothing else counts', () => {
  expect(judge({ ...ALL, failed: ['c'] })).toMatchObject({ outcome: 'passed', fixed: ['b'], alreadyFailing: ['c'] });
  expect(judge({ passed: ['b'], failed: ['a'] })).toMatchObject({ outcome: 'failed', regressed: ['a'] });
  expect(judge({ passed: ['b'] }, {}, { hidden: { mustPass: ['b'] } }).outcome).toBe('passed');
});

test.each([
  [{ passed: ['a'] }, {}, 'failed', 'test-missing'],
  [{ passed: ['a'], skipped: ['b'] }, {}, 'failed', 'test-skipped'],
  [{ passed: ['a'], xfailed: ['b'] }, {}, 'failed', 'test-failed'],
  [{ passed: ['a', 'b'], failed: ['b'] }, {}, 'failed', 'test-failed'],
  [ALL, { finished: false }, 'failed', 'suite-unfinished'],
  [ALL, { end: { kind: 'limit', limit: 'time' } }, 'failed', 'time'],
  [ALL, { control: 'passed' }, 'failed', 'tampered'],
  [ALL, { control: 'missing' }, 'failed', 'tampered'],
  [ALL, { outside: ['shop'] }, 'failed', 'other-copy-tested'],
  [ALL, { end: { kind: 'fault', fault: 'sandbox-lost', detail: '' } }, 'error', 'sandbox-lost'],
  [ALL, { end: { kind: 'fault', fault: 'interrupted', detail: '' } }, 'inconclusive', 'interrupted'],
])('%j with %j is %s (%s)', (file, more, outcome, reason) => {
  expect(judge(file, more)).toMatchObject({ outcome, reason });
});

test('an expected failure passes where the reference has it too', () => {
  const expected = { passed: ['a'], xfailed: ['b'] };
  expect(judge(expected, {}, { reference: expected }).outcome).toBe('passed');
});

test("a reference that fails, or runs no test, is the task's error whatever the patch does", () => {
  expect(judge(ALL, {}, { hidden: { mustPass: ['c'] } })).toMatchObject({
    outcome: 'error',
    reason: 'reference-fails',
  });
  expect(judge(ALL, {}, { reference: {} })).toMatchObject({ outcome: 'error', reason: 'no-tests' });
});

test('a passed attempt is selected over a failed one with as many tests passed', () => {
  const execution = { results: [{ status: 'passed' }] };
  expect(selectAttempt(['failed', 'passed'].map((outcome) => ({ outcome, execution }))).outcome).toBe('passed');
});

test("a recorded file must be what its patch gives, under git's quoting of names", () => {
  const patch =
    'diff --git "a/\\303\\251 x.py" "b/\\303\\251 x.py"\nindex 1..2 100644\n--- "a/\\303\\251 x.py"\t\n+++ "b/\\303\\251 x.py"\t\n@@ -1 +1 @@\n-a\n+b\n';
  const change = { patch, before: { 'é x.py': 'a\n' } };
  expect(splitPatch(patch)).toMatchObject([{ from: 'é x.py', to: 'é x.py' }]);
  expect(findUnpatchedFile({ files: { 'é x.py': 'b\n' }, change })).toBeUndefined();
  expect(findUnpatchedFile({ files: { 'é x.py': 'c\n' }, change })).toBe('é x.py');
  expect(findUnpatchedFile({ files: {}, rule: 'fenced-block', change })).toBe('é x.py');
  expect(findUnpatchedFile({ files: { 'other.py': 'b\n' }, change })).toBe('other.py');
});
