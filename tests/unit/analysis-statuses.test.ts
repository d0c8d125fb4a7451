import { expect, test } from 'vitest';
import { findAnalysisMismatch } from '../../shared/evidence/analysis.ts';
import type { AnalysisTry, TriedAnalysis } from '../../shared/formats/analysis.ts';
import type { Baseline } from '../../shared/judge/analysis/baseline.ts';
import { judgeAnalysis, requireTested } from '../../shared/judge/analysis/statuses.ts';
import { analysisToMarkdown, analysisToText } from '../../shared/present/analysis.ts';

const baseline: Baseline = {
  isOwn: (id) => id === 'new',
  failsOnOld: (id) => id === 'new',
  isFlaky: (id) => id === 'lucky',
};
const made = (kind: AnalysisTry['kind'], rest: Partial<AnalysisTry> = {}): AnalysisTry => ({
  ...{ kind, changes: kind === 'control' ? [] : [0], edits: [{ path: kind }] },
  ...{ end: 'finished', passed: 3, failed: [], unreached: 0, ms: 1, ...rest },
});
const tried = (
  tries: AnalysisTry[],
  plan: TriedAnalysis['plan'] = [{ path: 'a.py', lines: [1, 1] }],
): TriedAnalysis => ({
  ...{ plan, tries, searches: [] },
  selections: [{ files: ['t.py'] }, { files: ['t.py'], guess: true }],
});
const fails = (id: string, rest = {}) => made('undo', { failed: [id], ...rest });
const unreached = made('coverage', { reached: [] });

test.each<[string, AnalysisTry[], string]>([
  ['no try', [], 'unknown out-of-time'],
  ['all pass', [made('undo')], 'untested'],
  ['a test that fails on the old code too', [fails('new')], 'tested own'],
  ['one failure of another test', [fails('old')], 'unknown out-of-time'],
  ['two failures of it', [fails('old'), fails('old')], 'tested old'],
  ['a failure, and then a pass', [fails('new'), made('undo')], 'unknown flaky'],
  ['a pass, and then a failure', [made('undo'), fails('new')], 'unknown flaky'],
  ['a test that fails on the head too', [fails('new'), made('control', { failed: ['new'] })], 'unknown flaky'],
  ['a test that the gate saw vary', [fails('lucky'), fails('lucky')], 'unknown flaky'],
  ['a failure among few tests, with no control', [fails('new', { selection: 0 })], 'unknown out-of-time'],
  ['the same with one', [fails('new', { selection: 0 }), made('control', { selection: 0 })], 'tested own'],
  ['a pass of tests that were only guessed', [made('undo', { selection: 1 })], 'unknown out-of-time'],
  ['a test that coverage missed', [made('undo', { selection: 0 }), fails('new')], 'tested own'],
  ['a missing name', [made('undo', { unreached: 1 })], 'unknown does-not-load'],
  [
    'a missing name, and then emptying',
    [made('undo', { unreached: 1 }), made('empty', { failed: ['new'] })],
    'tested own',
  ],
  ['a hang after a failure', [fails('new', { end: 'time' })], 'unknown time-limit'],
  ['a flood', [fails('new', { end: 'output-limit' })], 'unknown output-limit'],
  ['a command that fails with no report', [made('undo', { end: 'no-report', passed: 0 })], 'unknown no-report'],
  ['no coverage of it', [unreached], 'not-run'],
  ['no coverage of it in a run that failed', [{ ...unreached, failed: ['old'] }, made('undo')], 'untested'],
  ['no coverage, and a failure all the same', [unreached, fails('new')], 'tested own'],
  [
    'no coverage, and a failure of a whole batch',
    [unreached, made('undo-all', { failed: ['old'] })],
    'unknown out-of-time',
  ],
  ['a raise that nothing comes to', [made('undo'), made('raise')], 'not-run'],
  ['a raise that stops the tests', [made('undo'), made('raise', { end: 'stopped' })], 'untested'],
])('%s', (_, tries, expected) => {
  const [change] = judgeAnalysis(tried(tries), baseline);
  expect([change?.status, change?.cause ?? change?.noticedBy].filter(Boolean).join(' ')).toBe(expected);
});

test('a mutant that does not build or end is neither caught nor a survivor', () => {
  const ends = [{}, { failed: ['old'] }, { unreached: 3, passed: 0 }, { end: 'time', failed: ['old'] }];
  const mutants = ends.map((rest, index) =>
    made('mutant', { mutation: { line: index + 1, from: '<', to: '<=' }, ...rest }),
  );
  expect(judgeAnalysis(tried([fails('new'), ...mutants]), baseline)[0]).toMatchObject({
    survivors: [{ line: 1 }],
    caught: 1,
    undecided: [{ cause: 'does-not-load' }, { cause: 'time-limit' }],
  });
});

test('a declaration has the best status of what it serves, and a circle of them has none', () => {
  const serving = (...serves: number[]) => ({
    path: 'a.py',
    lines: [1, 1] as [number, number],
    ...(serves.length > 0 && { serves }),
  });
  const plan = [serving(), serving(), serving(0, 1), serving(2), serving(5), serving(4)];
  const changes = judgeAnalysis(tried([made('undo'), fails('new', { changes: [1] })], plan), baseline);
  expect(changes.map(({ status }) => status)).toEqual(['untested', 'tested', 'tested', 'tested', 'unknown', 'unknown']);
  expect([changes, changes.slice(1), changes.slice(1, 4)].map((some) => requireTested(some)[0])).toEqual([
    'failed',
    'inconclusive',
    'passed',
  ]);
});

test('a verifier finds a status that the tries do not give, and a file that is left out', () => {
  const record = tried([made('undo')]);
  const analysis = { ...record, seconds: 30, ms: 1, changes: judgeAnalysis(record, baseline) };
  const patch = (path: string) => `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-a\n+b\n`;
  expect(findAnalysisMismatch(analysis, baseline, patch('a.py') + patch('t.py'), ['t.py'])).toBeNull();
  expect(findAnalysisMismatch(analysis, baseline, patch('b.py'), [])).toMatch(/leaves out b.py/);
  const changes = analysis.changes.map((change) => ({ ...change, status: 'tested' as const }));
  expect(findAnalysisMismatch({ ...analysis, changes }, baseline, patch('a.py'), [])).toMatch(/do not give/);
});

test('ten changes are shown, the worst first, and their text stays text', () => {
  const plan = Array.from({ length: 12 }, (_, line) => ({
    path: '<b>.py',
    lines: [line + 1, line + 1] as [number, number],
  }));
  const record = tried(
    plan.map((_, index) => (index < 11 ? fails('new', { changes: [index] }) : made('undo', { changes: [index] }))),
    plan,
  );
  record.searches.push({ change: 11, inputs: 5, difference: { call: 'f(1)', without: '1', with: '2' } });
  const analysis = { ...record, seconds: 30, ms: 1, changes: judgeAnalysis(record, baseline) };
  const text = analysisToText(analysis);
  expect(text).toMatch(
    /^12 changes: 11 tested, 1 changes behaviour with no test\.\nCHANGES BEHAVIOUR WITH NO TEST {2}<b>\.py:12\n/,
  );
  expect([text.match(/^TESTED/gm)?.length, text.endsWith('And 2 more; --json lists all.')]).toEqual([9, true]);
  expect(analysisToMarkdown(analysis)).not.toContain('<b>');
});
