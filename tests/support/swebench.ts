import { patchdesk, scratch } from './cli.ts';
import { repositoryOf } from './repository.ts';
import { SUITE_ENV } from './shop.ts';
import { SUITE_IMAGE } from './suites.ts';

const FAULTY = `def net(balance, fee):
    return balance - fee


def label(amount):
    return "%d EUR" % amount


def double(amount):
    return 2 * amount
`;
const FIXED = FAULTY.replace('balance - fee', 'max(0, balance - fee)');

const PYTEST_STYLE = `import pytest
from shop.money import label, net

@pytest.mark.parametrize("amount", [1, 2], ids=["in euros", "in more euros"])
def test_label(amount):
    assert label(amount).endswith("EUR")
`;
const DJANGO_STYLE = `import unittest
from shop.money import label, net

class MoneyTests(unittest.TestCase):
    def test_label(self):
        """A label names its currency."""
        self.assertEqual(label(1), "1 EUR")
`;
const FLOOR = '\ndef test_floor():\n    assert net(1, 2) == 0\n';

/** Takes labels and flags as Django's runtests.py does. */
const RUNTESTS = `import sys, unittest
labels = [word for word in sys.argv[1:] if not word.startswith("-") and not word.isdigit()]
unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromNames(labels))
`;

/** A runner with the names that our reporter attaches to in sympy's. */
const OWN_RUNNER = `import runpy, sys

class Printer:
    def ignore(self, *args):
        pass
    test_pass = test_xpass = test_fail = test_exception = import_error = test_skip = test_xfail = ignore
    entering_test = entering_filename = leaving_filename = ignore

class SymPyTests:
    _reporter = Printer()

    def matches(self, function):
        return True

    def test_file(self, path):
        for name, function in runpy.run_path(path).items():
            if name.startswith("test_") and self.matches(function):
                self._reporter.entering_test(function)
                try:
                    function()
                except Exception:
                    self._reporter.test_fail(sys.exc_info())
                else:
                    self._reporter.test_pass()

    def test(self, paths):
        for path in paths:
            self.test_file(path)
`;
const BIN_TEST = `import sys
from sympy.testing.runtests import SymPyTests
SymPyTests().test([word for word in sys.argv[1:] if word.endswith(".py")])
`;

export function patchOf(project: ReturnType<typeof repositoryOf>, changes: Record<string, string>) {
  project.write(changes);
  const patch = project.git('diff');
  project.git('checkout', '--', '.');
  return patch;
}

/** A small repository with one instance in each of SWE-bench's styles of id, and patches for them. */
export function benchmark() {
  const files = {
    'shop/__init__.py': '',
    'shop/money.py': FAULTY,
    'tests/test_money.py': PYTEST_STYLE,
    'tests/test_double.py':
      'from shop.money import double\n\ndef test_double():\n    assert double(2) == 4\n\ndef test_old():\n    assert False\n',
    'tests/runtests.py': RUNTESTS,
    'tests/money/__init__.py': '',
    'tests/money/tests.py': DJANGO_STYLE,
    'shop/tests/test_first.py':
      'from shop.money import label, net\n\ndef test_label():\n    assert label(1) == "1 EUR"\n',
    'shop/tests/test_second.py': 'def test_label():\n    pass\n',
    'sympy/__init__.py': '',
    'sympy/testing/__init__.py': '',
    'sympy/testing/runtests.py': OWN_RUNNER,
    'bin/test': BIN_TEST,
  };
  const project = repositoryOf(files);
  const adding = (additions: Partial<typeof files>) =>
    patchOf(
      project,
      Object.fromEntries(
        Object.entries(additions).map(([path, text]) => [path, files[path as keyof typeof files] + text]),
      ),
    );
  const code = (text: string) => patchOf(project, { 'shop/money.py': text });
  const patches = {
    right: code(FIXED),
    breaksLabel: code(FIXED.replace('EUR', 'USD')),
    breaksDouble: code(FIXED.replace('2 * amount', '3 * amount')),
    idle: code(`${FAULTY}# Nothing.\n`),
  };
  const instanceOf = (name: string, test_patch: string, FAIL_TO_PASS: string[], PASS_TO_PASS: string[]) => ({
    ...{ instance_id: `acme__shop-${name}`, repo: 'acme/shop', base_commit: project.first, patch: patches.right },
    ...{ problem_statement: 'A fee must not take a balance below zero.', hints_text: 'marker-of-hints' },
    ...{ test_patch, FAIL_TO_PASS, PASS_TO_PASS },
  });
  const instances = {
    pytest: instanceOf(
      'pytest',
      adding({ 'tests/test_money.py': FLOOR }),
      ['tests/test_money.py::test_floor'],
      ['tests/test_money.py::test_label[in', '[100%]'],
    ),
    bare: instanceOf(
      'bare',
      adding({ 'shop/tests/test_first.py': FLOOR, 'shop/tests/test_second.py': '# Touched.\n' }),
      ['test_floor'],
      ['test_label'],
    ),
    django: instanceOf(
      'django',
      adding({ 'tests/money/tests.py': '\n    def test_floor(self):\n        self.assertEqual(net(1, 2), 0)\n' }),
      ['test_floor (money.tests.MoneyTests)'],
      ['A label names its currency.'],
    ),
  };
  return { project, patches, instances };
}

export const toJsonLines = (records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** A workspace whose folder `tasks` holds the imported instances. */
export async function importing(
  instances: object[],
  clone: string,
  files: Record<string, string> = {},
  image = SUITE_IMAGE,
) {
  const cwd = scratch({ 'instances.jsonl': toJsonLines(instances), ...files });
  const cli = (...args: string[]) => patchdesk(args, { cwd, env: SUITE_ENV });
  const imported = await cli(
    'import',
    'swebench',
    'instances.jsonl',
    '--out',
    'tasks',
    '--repo',
    `acme/shop=${clone}`,
    '--image',
    image,
  );
  if (imported.code !== 0) throw new Error(imported.stderr);
  return { cwd, cli };
}

/** A script in the form that the benchmark publishes, with a test patch whose lines look like set-up. */
export function evalScript(setUp: string[], tests: string) {
  return [
    ...['#!/bin/bash', 'set -uxo pipefail', 'source /opt/miniconda3/bin/activate', 'conda activate testbed'],
    ...['cd /testbed', 'git config --global --add safe.directory /testbed', 'git status', 'git show'],
    ...[`git checkout ${'a'.repeat(40)} test_a.py`, "git apply -v - <<'EOF_1'", ' export LINE=of the patch', 'EOF_1'],
    ...[...setUp, ": '>>>>> Start Test Output'", tests, 'SWEBENCH_TEST_EXIT_CODE=$?', ": '>>>>> End Test Output'"],
    ...[`git checkout ${'a'.repeat(40)} test_a.py`, ''],
  ].join('\n');
}
