import { patchdesk, scratch } from './cli.ts';
import { repositoryOf } from './repository.ts';
import { HOST_ENV, SUITE_IMAGE } from './suites.ts';

export const PYTEST = 'python -m pytest -q';

export const FAULTY = 'def net(gross, fee):\n    return gross - fee\n';
export const FIXED = 'def net(gross, fee):\n    return max(0, gross - fee)\n';
/** It floors at zero, and forgets the fee. */
export const WRONG = 'def net(gross, fee):\n    return max(0, gross)\n';

export const TESTS = `import pytest
from shop.net import net


def test_subtracts():
    assert net(5, 2) == 3


@pytest.mark.parametrize("gross", [0, 7], ids=["no thing", "some"])
def test_no_fee(gross):
    assert net(gross, 0) == gross
`;
export const FLOOR_TEST = '\n\ndef test_floor():\n    assert net(1, 2) == 0\n';

export const SHOP = {
  'src/shop/__init__.py': '',
  'src/shop/net.py': FAULTY,
  'tests/test_net.py': TESTS,
  'tests/test_other.py': 'def test_other():\n    assert True\n',
  'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\n',
};
export const FIX = { 'src/shop/net.py': FIXED, 'tests/test_net.py': TESTS + FLOOR_TEST };

/** Starting results are cached here, and never for the user who runs the tests. */
export const SUITE_ENV = { ...HOST_ENV, XDG_CACHE_HOME: scratch() };
export const ON_DOCKER = ['--sandbox', 'docker', '--image', SUITE_IMAGE];
export const ON_HOST = ['--sandbox', 'host'];
/** For the tests that are about the verdict. A later flag overrides it. */
export const NO_ANALYSIS = ['--analysis-seconds', '0'];

/** A small project with a fault, and the command that gates its working tree against its first commit. */
export function shop(files = {}) {
  const repository = repositoryOf({ ...SHOP, ...files });
  const run = (...args: string[]) => patchdesk(args, { cwd: repository.folder, env: SUITE_ENV });
  const gate = (...flags: string[]) =>
    run(
      'check',
      '--base',
      repository.first,
      ...(flags.includes('--suite') ? [] : ['--suite', PYTEST]),
      ...NO_ANALYSIS,
      ...flags,
    );
  return { ...repository, run, gate };
}
