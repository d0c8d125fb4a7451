import { createTwoFilesPatch } from 'diff';
import type { Change } from '../../shared/formats/change.ts';
import type { SuiteTry } from '../../shared/formats/suite.ts';
import { judgeChange } from '../../shared/judge/gate/verdict.ts';

const [BASE, HEAD] = ['a'.repeat(40), 'b'.repeat(40)];
const BEFORE = 'def add(a, b):\n    return a + b\n';
export const ADDS = 'tests/test_add.py::test_adds';

function tryOn(tree: string, passes: boolean, log: string): SuiteTry {
  return {
    tree,
    end: { kind: 'exited', code: passes ? 0 : 1 },
    reporter: 'pytest',
    finished: true,
    control: 'failed',
    files: [{ path: 'tests/test_add.py', ms: 1, [passes ? 'passed' : 'failed']: [ADDS] }],
    outputs: passes ? [] : [{ id: ADDS, text: log }],
    log,
    ms: 1,
  };
}

/** A change to one file, with made-up tries of one test and the verdict that they give. */
export function sampleChange(
  id: string,
  { passes = true, after = 'def add(a, b):\n    return b + a\n', log = '' } = {},
): Change {
  const hunks = createTwoFilesPatch('a/add.py', 'b/add.py', BEFORE, after).replace(/^=+\n/, '');
  const gated = {
    id,
    repository: 'https://example.org/sums.git',
    title: 'Swap the operands',
    author: 'a contributor',
    base: 'c'.repeat(40),
    head: 'd'.repeat(40),
    runner: '1.0.0',
    startedAt: '2026-01-31T09:00:00.000Z',
    finishedAt: '2026-01-31T09:00:01.000Z',
    rules: 2 as const,
    suite: { command: 'pytest', seconds: 60, environment: {} },
    choices: {
      acceptTestChanges: false,
      acceptTests: [],
      allowFailing: false,
      assumeInstalled: false,
      requireFix: false,
    },
    runtime: { sandbox: 'host' as const, python: '3.12.0', engine: 'host', harness: 'none' },
    diff: { patch: `diff --git a/add.py b/add.py\n${hunks}`, before: { 'add.py': BEFORE }, after: { 'add.py': after } },
    trees: { base: BASE, head: HEAD, baseTestsOnHead: HEAD, headTestsOnBase: BASE },
    testPaths: [],
    editedTests: [],
    tries: [tryOn(BASE, true, ''), tryOn(HEAD, passes, log)],
  };
  return { ...gated, ...judgeChange(gated) };
}
