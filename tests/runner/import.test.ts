import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { knownChecks } from '../../shared/formats/task.ts';
import { patchdesk, scratch } from '../support/cli.ts';

const PROBLEM = {
  task_id: 'Python/900',
  entry_point: 'half',
  prompt: 'def twice(x):\n    return 2 * x\n\n\ndef half(x):\n    """Half of x."""\n',
  canonical_solution: '    return x / 2\n',
  buggy_solution: '    return x // 2\n',
  example_test: 'def check(half):\n    assert half(1) == 0.5\ncheck(half)',
  test: `def check(half):
    assert True
    for n in (1, 2 * 2):
        assert half(n) == n / 2
    assert abs(half(0.2) - 0.1) < 1e-6
    assert not half(0)
    found = half(3)
    assert twice(found) > 2
check(half)`,
};
const importFrom = (cwd) =>
  patchdesk(['import', 'humanevalfix', 'set.jsonl', '--out', 'out', '--sandbox', 'wasm'], { cwd });

test('each executed assert becomes a check', async () => {
  const cwd = scratch({ 'set.jsonl': `\ufeff${JSON.stringify(PROBLEM)}\r\n\r\n` });
  expect((await importFrom(cwd)).code).toBe(0);
  const { task, reference } = await loadTask(join(cwd, 'out/Python-900'));
  expect(knownChecks(task)).toMatchObject([
    { call: 'half(1)', returns: '0.5', match: 'equal', public: true },
    { call: 'half(4)', returns: '2.0', public: false },
    { call: 'half(0.2)', returns: '0.1', tolerance: 1e-6 },
    { call: 'bool(half(0))', returns: 'False' },
    { call: 'bool(twice(half(3)) > 2)', returns: 'True', setup: 'def twice(x):\n    return 2 * x' },
  ]);
  expect(reference['solution.py']).toBe(PROBLEM.prompt + PROBLEM.canonical_solution);
  expect(task.terms.function).toBeUndefined();
});

test('a bad line is named, and nothing is written', async () => {
  const broken = { ...PROBLEM, task_id: 'Python/901', test: 'def check(' };
  const cwd = scratch({ 'set.jsonl': [PROBLEM, broken].map((row) => JSON.stringify(row)).join('\n') });
  const { code, stderr } = await importFrom(cwd);
  expect(stderr).toMatch(/set\.jsonl:2: the test of Python\/901 cannot be converted/);
  expect([code, existsSync(join(cwd, 'out'))]).toEqual([2, false]);
});
