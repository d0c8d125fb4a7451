import { expect, test } from 'vitest';
import { patchdesk } from '../../support/cli.ts';
import { ON_HOST, PYTEST, SUITE_ENV, shop } from '../../support/shop.ts';
import { hasSuites } from '../../support/suites.ts';

const SEES = `import os


def test_sees():
    assert sorted(name for name, value in os.environ.items() if value == "canary") == ["SHOP_MODE"]
`;
const PLANTED = Object.fromEntries(['GH_PAT', 'SMTP_PASS', 'PGPASSWORD', 'SHOP_MODE'].map((name) => [name, 'canary']));

test.runIf(hasSuites)("on the host, the base's settings name the variables, and a patch can name no more", async () => {
  const project = shop({ 'patchdesk.toml': '[suite]\nenv = ["SHOP_MODE"]\n', 'tests/test_sees.py': SEES });
  project.write({ 'patchdesk.toml': '[suite]\nenv = ["SHOP_MODE", "GH_PAT"]\n' });
  const { stdout, code } = await patchdesk(['check', '--base', 'HEAD', '--suite', PYTEST, ...ON_HOST], {
    cwd: project.folder,
    env: { ...SUITE_ENV, ...PLANTED },
  });
  expect([code, stdout]).toEqual([0, expect.stringContaining('5 of 5 tests passed')]);
});

test('a value in place of a name is refused', async () => {
  const { code, stderr } = await shop({ 'patchdesk.toml': '[suite]\nenv = ["MODE=fast"]\n' }).gate(...ON_HOST);
  expect([code, stderr]).toEqual([2, expect.stringContaining("a variable's name, without a value")]);
});
