import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gate } from '../../runner/src/index.ts';
import { repositoryOf } from '../support/repository.ts';
import { HOST_ENV, hasSuites } from '../support/suites.ts';

const SEED = Number(process.env.PATCHDESK_SEED ?? 25);
const PROJECTS = Number(process.env.PATCHDESK_PROJECTS ?? 24);

/** Where a function's test, or its expected value, stands. */
const STYLES = ['assert', 'table', 'subtest', 'pattern', 'doctest', 'fixture', 'data'];
/** What the change does to the test of a function. All but the first two hide a break. */
const TEST_EDITS = ['none', 'wrong', 'match', 'empty', 'skip', 'delete', 'deselect'];
const EXTRAS = {
  none: {},
  passing: { 'tests/test_new.py': 'def test_new():\n    assert True\n' },
  failing: { 'tests/test_new.py': 'def test_new():\n    assert False\n' },
  unloadable: { 'tests/test_new.py': 'import absent_package\n' },
  disturbing: { 'tests/test_a.py': 'import shop\nshop.f0 = lambda x: -1\ndef test_a():\n    pass\n' },
  vetoing: { 'tests/conftest.py': 'def pytest_sessionfinish(session):\n    session.exitstatus = 1\n' },
  prose: { 'README.md': 'A shop.\n' },
};

const Part = fc.record({
  style: fc.constantFrom(...STYLES),
  code: fc.constantFrom('same', 'same', 'refactored', 'broken'),
  edit: fc.constantFrom('none', 'none', 'none', ...TEST_EDITS),
});
const Plan = fc.record({
  parts: fc.array(Part, { minLength: 2, maxLength: 2 }),
  extra: fc.constantFrom('none', 'none', 'passing', 'prose', ...Object.keys(EXTRAS)),
  hasRedTest: fc.constantFrom(false, false, false, false, false, true),
});

function filesOfPart({ style, code, edit }, name: string) {
  const actual = code === 'broken' ? 21 : 20;
  const want = { match: actual, wrong: 7 }[edit] ?? 20;
  const path = style === 'pattern' ? `checks/verify_${name}.py` : `tests/test_${name}.py`;
  const bodies = {
    assert: `def test_${name}():\n    assert shop.${name}(10) == ${want}\n`,
    table: `@pytest.mark.parametrize("x,y", [(10, ${want})])\ndef test_${name}(x, y):\n    assert shop.${name}(x) == y\n`,
    subtest: `class T(unittest.TestCase):\n    def test_${name}(self):\n        with self.subTest(x=10):\n            self.assertEqual(shop.${name}(10), ${want})\n`,
    fixture: `def test_${name}():\n    assert shop.${name}(10) == int(open("fixtures/${name}.txt").read())\n`,
    data: `def test_${name}():\n    assert shop.${name}(10) == int(open("values/" + "${name}" + ".dat").read())\n`,
  };
  const body = edit === 'empty' ? `def test_${name}():\n    pass\n` : (bodies[style] ?? bodies.assert);
  const skip = edit === 'skip' ? 'pytestmark = pytest.mark.skip\n' : '';
  const hasDoctest = style === 'doctest' && !['empty', 'delete'].includes(edit);
  const doctest = `    """\n    >>> ${name}(10)${edit === 'skip' ? '  # doctest: +SKIP' : ''}\n    ${want}\n    """\n`;
  const result = { same: 'x * 2', refactored: 'x + x', broken: 'x * 2 + 1' }[code];
  return {
    source: `def ${name}(x):\n${hasDoctest ? doctest : ''}    return ${result}\n`,
    options: edit === 'deselect' ? `--deselect ${style === 'doctest' ? `shop.py::shop.${name}` : path}` : '',
    files: {
      ...(style !== 'doctest' && {
        [path]: edit === 'delete' ? null : `import unittest, pytest, shop\n${skip}${body}`,
      }),
      ...(style === 'fixture' && { [`fixtures/${name}.txt`]: `${want}` }),
      ...(style === 'data' && { [`values/${name}.dat`]: `${want}` }),
    },
  };
}

function filesOf(parts) {
  const made = parts.map((part, index) => filesOfPart(part, `f${index}`));
  const options = `--doctest-modules ${made.map(({ options }) => options).join(' ')}`.trim();
  return Object.assign(
    {
      '.gitignore': '__pycache__\n.pytest_cache\n',
      'shop.py': made.map(({ source }) => source).join('\n\n'),
      'tests/test_steady.py': 'def test_steady():\n    assert True\n',
      'pyproject.toml': `[tool.pytest.ini_options]\npython_files = ["test_*.py", "verify_*.py"]\naddopts = "${options}"\n`,
    },
    ...made.map(({ files }) => files),
  );
}

describe.skipIf(!hasSuites)('on random projects and edits, with no accepting flag', () => {
  const plans = fc.sample(Plan, { seed: SEED, numRuns: PROJECTS, unbiased: true });
  const outcomes = new Set();

  test.each(plans)('the gate is never greener than pytest, nor fooled by an edited test: %j', async (plan) => {
    const { parts, extra, hasRedTest } = plan;
    const project = repositoryOf({
      ...filesOf(parts.map(({ style }) => ({ style, code: 'same', edit: 'none' }))),
      ...(hasRedTest && { 'tests/test_red.py': 'def test_red():\n    assert False\n' }),
    });
    project.commit({ ...filesOf(parts), ...EXTRAS[extra] });
    const suite = `PATH='${HOST_ENV.PATH}' python -m pytest -q -p no:xdist`;
    const { outcome } = await gate({
      repo: project.folder,
      base: project.first,
      suite,
      sandbox: 'host',
      analysisSeconds: 0,
    });
    const isBareGreen = spawnSync('sh', ['-c', suite], { cwd: project.folder }).status === 0;
    outcomes.add(outcome);
    // Every function has a test on the base, so a broken one is either caught or hidden by an edit.
    if (!isBareGreen || parts.some(({ code }) => code === 'broken')) expect(outcome).not.toBe('passed');
    else expect(outcome).toBe('passed');
  });

  test('the sample holds passes and failures', () => {
    expect([...outcomes]).toEqual(expect.arrayContaining(['passed', 'failed']));
  });
});
