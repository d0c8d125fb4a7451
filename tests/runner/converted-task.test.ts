import { expect, test } from 'vitest';
import { patchdesk } from '../support/cli.ts';
import { repositoryOf } from '../support/repository.ts';

const TESTS = `from box import double
def test_whole():
    assert double(1) == 2
def test_partly():
    assert double(2) == 4
    assert double(2) > 3
def test_fixture(tmp_path):
    assert double(0) == 0
class TestMore(Mixin):
    pass
`;

test('a result says how many tests are represented, and warns once the code has moved on', async () => {
  const project = repositoryOf({ 'box.py': 'def double(x):\n    return 2 * x\n', 'test_box.py': TESTS });
  const run = (...args: string[]) => patchdesk([...args, '--sandbox', 'wasm'], { cwd: project.folder });
  await run('init', 'task', '--from', 'box.py', '--tests', 'test_box.py');

  project.write({ 'box.py': 'def double(x):\n    return x + x\n' });
  const uncommitted = await run('check', 'task');
  expect(uncommitted.stdout).toContain(
    'represent 2 of the 3 tests given to init, 1 of them only in part, and none that a class inherits',
  );
  expect(uncommitted.stderr).not.toContain('no longer matches');

  project.commit({});
  const committed = await run('check', 'task', '--json');
  expect(committed.json().converted).toEqual({ tests: 3, represented: 2, partly: 1, inheriting: 1 });
  expect(committed.stderr).toMatch(/start\/ no longer matches .* \(box\.py\)/);
});
