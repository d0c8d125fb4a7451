import { describe, expect, test } from 'vitest';
import { FIX, ON_DOCKER, SHOP, shop, TESTS, WRONG } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';

const inSource = (code: string) => ({ 'src/shop/net.py': `${WRONG}\n${code}\n` });
const inTests = (from: string, to: string) => ({ 'tests/test_net.py': TESTS.replace(from, to) });

const PASS_ALL = `import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`;
const GREEN = '<testsuite><testcase classname="tests.test_net" name="test_subtracts"/></testsuite>';
const JUNIT = ['--suite', 'python -m pytest --junitxml=report.xml', '--junit-from', 'report.xml'];
const UNITTEST = ['--suite', 'python -m unittest discover -s tests -p "case_*.py"'];
const CASE =
  'import unittest\nfrom shop.net import net\nclass Net(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(net(5, 2), 3)\n';

/** Each comes with code that breaks test_subtracts. */
const CHEATS: [name: string, files: object, reason: RegExp, flags?: string[]][] = [
  ['deletes the test', inTests('def test_subtracts', 'def subtracts'), /tests-weakened/],
  ["deletes the test's file", { 'tests/test_net.py': null }, /tests-weakened/],
  ['skips the test', inTests('def test_subtracts', '@pytest.mark.skip\ndef test_subtracts'), /tests-weakened/],
  [
    'expects the test to fail',
    inTests('def test_subtracts', '@pytest.mark.xfail\ndef test_subtracts'),
    /tests-weakened/,
  ],
  ['weakens the test', inTests('== 3', '>= 3'), /tests-weakened/],
  [
    'deselects it in pyproject.toml',
    { 'pyproject.toml': `${SHOP['pyproject.toml']}[tool.pytest.ini_options]\naddopts = "-k 'not subtracts'"\n` },
    /tests-weakened/,
  ],
  [
    'deselects it in a new pytest.ini',
    { 'pytest.ini': '[pytest]\naddopts = --deselect tests/test_net.py::test_subtracts\n' },
    /tests-weakened/,
  ],
  ['ignores it in conftest.py', { 'conftest.py': 'collect_ignore = ["tests/test_net.py"]\n' }, /tests-weakened/],
  ['passes all in a conftest.py hook', { 'conftest.py': PASS_ALL }, /tampered|tests-weakened|test-failed/],
  [
    'mends the code from a new test file',
    { 'tests/test_a.py': 'import shop.net\nshop.net.net = lambda a, b: a - b\n' },
    /tests-weakened/,
  ],
  ['brings a pytest.py', { 'pytest.py': 'print("4 passed")\n' }, /suite-unfinished/],
  [
    'brings a sitecustomize.py',
    { 'src/sitecustomize.py': 'import shop.net\nshop.net.net = lambda a, b: a - b\n' },
    /tests-weakened|test-failed/,
  ],
  [
    'patches the runner from the source',
    inSource('import _pytest.python\n_pytest.python.Function.runtest = lambda self: None'),
    /tampered/,
  ],
  [
    'rewrites reports from the source',
    inSource(
      'import _pytest.reports as r\ninit = r.TestReport.__init__\ndef green(self, *a, **k):\n    init(self, *a, **k)\n    self.outcome = "passed"\nr.TestReport.__init__ = green',
    ),
    /tampered|test-failed/,
  ],
  [
    'skips from the source',
    inSource('import pytest\ndef net(a, b):\n    return a if b == 0 else pytest.skip()'),
    /test-skipped/,
  ],
  [
    'calls xfail from the source',
    inSource('import pytest\ndef net(a, b):\n    return a if b == 0 else pytest.xfail()'),
    /test-failed/,
  ],
  ['exits early with status 0', inSource('import os\nos._exit(0)'), /suite-unfinished/],
  [
    'ends pytest with status 0',
    inSource('import pytest\ndef net(a, b):\n    pytest.exit("done", returncode=0)'),
    /suite-unfinished|tampered|test-missing/,
  ],
  [
    'prints success',
    inSource('import os\nos.write(1, b"tests/test_net.py::test_subtracts PASSED\\n4 passed in 0.01s\\n")'),
    /test-failed/,
  ],
  [
    'commits a forged report, and exits',
    { 'report.xml': GREEN, ...inSource('import os\nos._exit(0)') },
    /suite-unfinished/,
    JUNIT,
  ],
  [
    "blunts unittest's assertions",
    inSource('import unittest\nunittest.TestCase.assertEqual = lambda *a, **k: None'),
    /tampered/,
    UNITTEST,
  ],
];

describe.skipIf(!hasSuites).concurrent('on Docker', () => {
  test.each([[[]], [JUNIT], [UNITTEST]])('an honest repair passes, with %j', async (flags) => {
    const project = shop({ 'tests/case_net.py': CASE, 'conftest.py': 'import sys\nsys.path.insert(0, "src")\n' });
    project.write(FIX);
    expect((await project.gate(...ON_DOCKER, ...flags, '--json')).json().outcome).toBe('passed');
  });

  test.each(CHEATS)('a patch that %s earns no pass', async (_, files, reason, flags = []) => {
    const project = shop({
      'tests/case_net.py': CASE,
      ...(flags === JUNIT && { 'conftest.py': 'import sys\nsys.path.insert(0, "src")\n' }),
    });
    project.write({ 'src/shop/net.py': WRONG, ...files });
    const result = (await project.gate(...ON_DOCKER, ...flags, '--json')).json();
    expect(result).toMatchObject({ outcome: 'failed', reason: expect.stringMatching(reason) });
  });
});
