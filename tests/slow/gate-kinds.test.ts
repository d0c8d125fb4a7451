import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { patchdesk, scratch } from '../support/cli.ts';
import { FAULTY, FIXED, FLOOR_TEST, ON_DOCKER, ON_HOST, shop, TESTS, WRONG } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';

const NET = 'src/shop/net.py';
const UNITTEST = 'python -m unittest discover -s tests -p "case_*.py"';
const caseOf = (body: string) => `import unittest\nfrom shop.net import net\nclass Net(unittest.TestCase):\n${body}`;

async function gated(base, head, ...flags: string[]) {
  const project = shop(base);
  project.write(head);
  return (await project.gate(...ON_HOST, '--json', ...flags)).json();
}

describe.skipIf(!hasSuites)('the gate', () => {
  test('tries a cached failure again before it excuses anything', async () => {
    const project = shop({
      'tests/test_other.py': 'from shop.net import net\ndef test_it():\n    assert net(1, 2) == -1\n',
    });
    const env = { XDG_CACHE_HOME: scratch() };
    const gate = () =>
      patchdesk(['check', '--base', 'HEAD', ...ON_DOCKER, '--allow-failing', '--json'], { cwd: project.folder, env });
    await gate();
    const folder = join(env.XDG_CACHE_HOME, 'patchdesk/suites');
    const [cached] = readdirSync(folder).map((name) => join(folder, name));
    const known = JSON.parse(readFileSync(cached, 'utf8'));
    const files = known.files.map(({ passed, ...file }) => ({
      ...file,
      [file.path.includes('other') ? 'failed' : 'passed']: passed,
    }));
    writeFileSync(cached, JSON.stringify({ ...known, files }));
    project.write({ [NET]: FIXED });
    expect((await gate()).json()).toMatchObject({ outcome: 'failed', regressed: ['tests/test_other.py::test_it'] });
  });

  test('caches the base on the host, until the head shows that the machine may have changed', async () => {
    const marker = join(scratch(), 'offline');
    const project = shop({
      'tests/test_other.py': `import os, pytest\n@pytest.mark.skipif(os.path.exists("${marker}"), reason="")\ndef test_it():\n    pass\n`,
    });
    project.write({ [NET]: FIXED });
    const gate = async () => (await project.gate(...ON_HOST, '--analysis-seconds', '0', '--json')).json();
    expect(await gate()).toMatchObject({ outcome: 'passed', cached: false });
    expect(await gate()).toMatchObject({ outcome: 'passed', cached: true });
    writeFileSync(marker, '');
    expect(await gate()).toMatchObject({ outcome: 'passed', cached: false });
  });

  test("lets no namesake or failing subtest of unittest's hide another", async () => {
    const twice = `${caseOf('    def test_it(self):\n        self.assertEqual(net(1, 2), self.want)\n')}
def load_tests(*_):
    cases = [Net("test_it"), Net("test_it")]
    cases[0].want, cases[1].want = 9, -1
    return unittest.TestSuite(cases)
`;
    const table = caseOf(
      '    def test_it(self):\n        for want in 9, -1:\n            with self.subTest(want=want):\n                self.assertEqual(net(1, 2), want)\n',
    );
    const { outcome, checks } = await gated(
      { 'tests/case_a.py': twice, 'tests/case_b.py': table },
      { [NET]: FIXED },
      '--suite',
      UNITTEST,
      '--allow-failing',
    );
    expect(outcome).toBe('failed');
    expect(checks.filter(({ counts }) => counts).map(({ id }) => id)).toEqual([
      'case_a.Net.test_it #2',
      'case_b.Net.test_it (subtest want=-1)',
    ]);
  });

  test('keeps the exit status of a script around unittest, whose tests all pass', async () => {
    const script =
      'import sys, unittest\nfrom shop.net import net\nunittest.main("tests.case_a", exit=False)\nsys.exit(net(1, 2) == 0)\n';
    const base = { 'run.py': script, 'tests/case_a.py': caseOf('    def test_it(self):\n        pass\n') };
    expect(await gated(base, { [NET]: FIXED }, '--suite', 'python run.py')).toMatchObject({ reason: 'command-failed' });
  });

  test('says a renamed function once, and asks for approval', async () => {
    const many = (name: string) =>
      `import pytest\nfrom shop.net import ${name}\n@pytest.mark.parametrize("n", range(200))\ndef test_it(n):\n    assert ${name}(n, 0) == n\n`;
    const project = shop({ [NET]: `${FAULTY}old = net\n`, 'tests/test_many.py': many('old') });
    project.write({ [NET]: `${FAULTY}new = net\n`, 'tests/test_many.py': many('new') });
    const { stdout } = await project.gate(...ON_HOST);
    expect(stdout).toMatch(/^Needs approval: 4 of 204 tests passed, 200 changed expectations to approve\./);
    expect(stdout).toContain("tests/test_many.py (200 tests): the base's version does not load on the new code");
    expect(stdout).not.toContain('test_it[');
  });

  test('counts as fixed neither a test that misses a name, nor those that a new one spoiled', async () => {
    const base = {
      'tests/state.py': 'held = []\n',
      'tests/test_z.py': 'import state\ndef test_old():\n    assert not state.held\n',
    };
    const spoiling =
      'import state\nfrom shop import net\ndef test_spoils():\n    state.held.append(1)\n    assert net.net(1, 2) == 0\n    state.held.clear()\ndef test_after():\n    assert not state.held\ndef test_name():\n    assert net.ONE == 1\n';
    expect(await gated(base, { [NET]: `${FIXED}ONE = 1\n`, 'tests/test_s.py': spoiling })).toMatchObject({
      outcome: 'passed',
      fixed: ['tests/test_s.py::test_spoils'],
      added: ['tests/test_s.py::test_name'],
    });
  });

  test('runs a JUnit suite three times for one regression beside one new test', async () => {
    const tally = scratch();
    const suite = `mktemp -p ${tally}; python -m pytest --junitxml=r.xml`;
    const result = await gated(
      {},
      { [NET]: WRONG, 'tests/test_net.py': TESTS + FLOOR_TEST },
      '--suite',
      suite,
      '--junit-from',
      'r.xml',
    );
    expect([result.reason, readdirSync(tally).length]).toEqual(['test-failed', 3]);
  });

  test('prints known_failures lines that settle it', async () => {
    const base = {
      'tests/test_red.py':
        'import pytest\n@pytest.mark.parametrize("a", [\'"\\\\\'])\ndef test_red(a):\n    assert False\n',
    };
    const { next } = await gated(base, { [NET]: FIXED });
    const settings = next.slice(next.indexOf('[suite]'));
    expect((await gated({ ...base, 'patchdesk.toml': settings }, { [NET]: FIXED })).outcome).toBe('passed');
  });
});
