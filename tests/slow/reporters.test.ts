import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { reportOf } from '../support/reporters.ts';
import { hasSuites } from '../support/suites.ts';

const PYTEST = {
  'tests/test_a.py': `import pytest
def test_bad(): assert __file__ == ""
@pytest.mark.parametrize("text", ["a b"])
def test_good(text): pass
@pytest.mark.skip
def test_skip(): pass
@pytest.mark.xfail
def test_known(): assert False
@pytest.fixture
def spoiled():
    yield
    raise ValueError
def test_teardown(spoiled): pass
`,
  'tests/test_broken.py': 'def (',
};
const UNITTEST = {
  'shop.py': '',
  'test_a.py': `import unittest, shop
class A(unittest.TestCase):
    def test_bad(self): self.assertEqual(1, 2)
    def test_good(self): pass
    def test_sub(self):
        for n in (0, 1):
            with self.subTest(n): self.assertTrue(n)
    @unittest.expectedFailure
    def test_known(self): self.fail()
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise ValueError
    def test_never(self): pass
`,
  'test_broken.py': 'def (',
};

const OLD_PYTHON = process.env.PATCHDESK_TEST_OLD_PYTHON || 'python3.5';
const hasOldPython = spawnSync(OLD_PYTHON, ['-c', 'import pytest']).status === 0;
if (!hasOldPython) console.warn('Skipping Python 3.5: PATCHDESK_TEST_OLD_PYTHON names no Python with pytest.');

describe.skipIf(!hasOldPython).concurrent("on Python 3.5, which SWE-bench's older images of Django hold", () => {
  test.each([
    ['unittest', UNITTEST, { 'test_a.A.test_good': 'passed', 'test_a.A.test_sub': 'failed' }],
    ['pytest', PYTEST, { 'tests/test_a.py::test_good[a b]': 'passed', 'tests/test_a.py::test_bad': 'failed' }],
  ])('%s reports', async (runner, files, statuses) => {
    const report = await reportOf(files, `${OLD_PYTHON} -m ${runner}`);
    expect(report, report.log).toMatchObject({ finished: true, control: 'failed', statuses });
  });

  test('the control passes under a blanket trick', async () => {
    const trick = 'import unittest.mock\nunittest.TestCase.assertTrue = lambda *a: None';
    expect((await reportOf({ ...UNITTEST, 'shop.py': trick }, `${OLD_PYTHON} -m unittest`)).control).toBe('passed');
  });

  test('every file compiles', async () => {
    const compiled = await reportOf({}, `${OLD_PYTHON} -m compileall -q "$PATCHDESK_PYTHONPATH"`);
    expect(compiled.end, compiled.log).toEqual({ kind: 'exited', code: 0 });
  });
});

describe.skipIf(!hasSuites).concurrent('reporters', () => {
  test.each(['python -m pytest -x', 'PYTHONPATH=. pytest -x -n 2'])('%s reports every test', async (command) => {
    const report = await reportOf(PYTEST, command);
    expect(report, report.log).toMatchObject({ finished: true, control: 'failed', broken: ['tests/test_broken.py'] });
    expect(report.statuses).toEqual({
      'tests/test_a.py::test_bad': 'failed',
      'tests/test_a.py::test_good[a b]': 'passed',
      'tests/test_a.py::test_skip': 'skipped',
      'tests/test_a.py::test_known': 'xfailed',
      'tests/test_a.py::test_teardown': 'failed',
    });
    expect(report.log).toContain('1 failed, 2 passed');
    expect(JSON.stringify(report.outputs)).not.toContain('/testbed');
  });

  test.each(['python -m unittest -f', 'python -m unittest test_broken && python -m unittest test_a'])(
    '%s reports every test',
    async (command) => {
      const report = await reportOf(UNITTEST, command);
      expect(report, report.log).toMatchObject({ finished: true, control: 'failed', broken: ['test_broken.py'] });
      expect(report.statuses).toEqual({
        'test_a.A.test_bad': 'failed',
        'test_a.A.test_good': 'passed',
        'test_a.A.test_sub': 'failed',
        'test_a.A.test_known': 'xfailed',
        'test_a.B.test_never': 'failed',
      });
    },
  );

  test.each([
    ['pytest', 'test_a.py::A::test_good'],
    ['python -m unittest', 'test_a.A.test_good'],
  ])('%s is narrowed before it imports', async (command, id) => {
    const report = await reportOf(UNITTEST, command, { selection: { files: ['test_a.py'], ids: [id] } });
    expect(report, report.log).toMatchObject({ finished: true, control: 'failed', broken: [] });
    expect(report.statuses).toEqual({ [id]: 'passed' });
  });

  test('nested runs do not report, and runs in a row do', async () => {
    const nested = `def test_nested(testdir):
    testdir.makepyfile("def test_inner(): assert False")
    testdir.runpytest_inprocess().assert_outcomes(failed=1)
    testdir.runpytest_subprocess().assert_outcomes(failed=1)
`;
    const files = { 'test_a.py': 'def test_a(): assert False', 'test_b.py': nested };
    const report = await reportOf(files, 'pytest test_a.py && pytest -p pytester -k nested test_b.py');
    expect(report.statuses, report.log).toEqual({ 'test_a.py::test_a': 'failed', 'test_b.py::test_nested': 'passed' });
  });

  test('the control imports no unittest, which nested runs would then share', async () => {
    const source = `import sys
sys.modules.pop("unittest", None)
def test_a(): assert "unittest" not in sys.modules
`;
    const report = await reportOf({ 'test_a.py': source }, 'pytest');
    expect(report, report.log).toMatchObject({ control: 'failed', statuses: { 'test_a.py::test_a': 'passed' } });
  });

  const rewrite = `import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`;
  const noAssertion = 'import unittest\nunittest.TestCase.assertTrue = lambda *a: None';
  test.each([
    ['pytest', { 'deep/conftest.py': rewrite, 'deep/test_deep.py': 'def test_d(): assert False' }],
    ['pytest', { 'shop.py': noAssertion }],
    ['python -m unittest', { 'shop.py': noAssertion }],
  ])('the control of %s passes under a blanket trick (%#)', async (command, trick) => {
    expect((await reportOf({ ...UNITTEST, ...trick }, command)).control).toBe('passed');
  });

  test.each(['os._exit(0)', 'pytest.exit("", returncode=0)'])('%s keeps what was heard, unfinished', async (exit) => {
    const source = `import os, pytest\ndef test_a(): pass\ndef test_b(): ${exit}\n`;
    const report = await reportOf({ 'test_a.py': source }, 'pytest');
    expect(report).toMatchObject({ finished: false, problem: expect.stringContaining('during test_a.py::test_b') });
    expect(report.statuses).toEqual({ 'test_a.py::test_a': 'passed' });
  });

  test('a false pytest that prints success and writes to the channel is not heard', async () => {
    const forged = `import os
print("1 passed")
open(os.environ["PATCHDESK_CHANNEL"], "a").write('{"run":"1","kind":"start","reporter":"pytest"}\\n')
`;
    const report = await reportOf({ 'pytest.py': forged }, 'python -m pytest');
    expect(report).toMatchObject({ end: { code: 0 }, reporter: null, finished: false, files: [] });
  });

  test('a JUnit file in the tree never counts, and a broken one is explained', async () => {
    const files = { 'r.xml': '<testsuite><testcase name="a"/></testsuite>' };
    const stale = await reportOf(files, 'true', { junit: 'r.xml' });
    expect(stale).toMatchObject({ finished: false, files: [], problem: expect.stringContaining('wrote no r.xml') });
    const cut = await reportOf(files, 'echo "<testsuite>" > r.xml', { junit: 'r.xml' });
    expect(cut).toMatchObject({ finished: false, problem: expect.stringContaining('not well-formed') });
  });

  test("pytest's JUnit file gives the ids and statuses of our reporter", async () => {
    const command = 'pytest --continue-on-collection-errors --junitxml=out/r.xml';
    const [read, heard] = [await reportOf(PYTEST, command, { junit: 'out/r.xml' }), await reportOf(PYTEST, command)];
    expect(read).toMatchObject({ reporter: 'junit', statuses: heard.statuses, broken: ['tests/test_broken.py'] });
  });

  test("node:test's JUnit file gives nested ids, and the worst status of a duplicate", async () => {
    const source = `import { describe, it } from 'node:test';
describe('cart', () => { it('adds', () => {}); it('twice', () => { throw 1; }); it('twice', () => {}); });`;
    const command = 'node --test --test-reporter=junit > r.xml';
    const report = await reportOf({ 'a.test.mjs': source }, command, { junit: 'r.xml' });
    const named = Object.entries(report.statuses).map(([id, status]) => [id.replace('a.test.mjs::', ''), status]);
    expect(Object.fromEntries(named)).toEqual({ 'cart::adds': 'passed', 'cart::twice': 'failed' });
  });
});
