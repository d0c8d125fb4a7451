import { join } from 'node:path';
import { expect, test } from 'vitest';
import { patchdesk, REPOSITORY, scratch } from '../support/cli.ts';
import { repositoryOf } from '../support/repository.ts';

const DOCTESTS = `"""
>>> double(1)
2
"""
def double(x):
    """
    >>> double(2)
    4
    >>> double
    <function double>
    """
    return 2 * x
def half(x):
    """
    >>> half(2)  # doctest: +SKIP
    1
    """
`;

test('a result says how many doctests are represented, and warns once the code has moved on', async () => {
  const project = repositoryOf({ 'box.py': DOCTESTS });
  const run = (...args: string[]) => patchdesk([...args, '--sandbox', 'wasm'], { cwd: project.folder });
  await run('init', 'task', '--from', 'box.py');

  project.write({ 'box.py': 'def double(x):\n    return x + x\n' });
  const uncommitted = await run('check', 'task');
  expect(uncommitted.stdout).toContain('represent 2 of the 3 tests given to init, 1 of them only in part.');
  expect(uncommitted.stderr).not.toContain('no longer matches');

  project.commit({});
  const committed = await run('check', 'task', '--json');
  expect(committed.json().converted).toEqual({ tests: 3, represented: 2, partly: 1, inheriting: 0 });
  expect(committed.stderr).toMatch(/start\/ no longer matches .* \(box\.py\)/);
});

test('a task that was made of a test file still checks, with its note, and its run verifies', async () => {
  const cwd = scratch();
  const task = join(REPOSITORY, 'tests/fixtures/converted');
  const checked = await patchdesk(['check', task, '--source', join(task, 'reference'), '--save', '--sandbox', 'wasm'], {
    cwd,
  });
  expect(checked).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(
      'represent 2 of the 3 tests given to init, 1 of them only in part, and none that a class inherits',
    ),
  });
  await patchdesk(['publish'], { cwd });
  const verified = (await patchdesk(['verify', '--json'], { cwd })).json();
  expect(verified).toMatchObject({ verdicts: true, problems: [] });
  const exported = await patchdesk(
    ['export', /Saved as run (\S+)\./.exec(checked.stderr)?.[1] ?? '', '--format', 'markdown'],
    { cwd },
  );
  expect(exported.stdout).toContain('represent 2 of the 3 tests');
});
