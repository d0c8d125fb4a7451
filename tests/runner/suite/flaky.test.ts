import { describe, expect, test } from 'vitest';
import { scratch } from '../../support/cli.ts';
import { FIXED, ON_HOST, shop } from '../../support/shop.ts';
import { hasSuites } from '../../support/suites.ts';

const LUCK = 'tests/test_luck.py::test_luck';

/** A test that counts its own runs, apart for the starting code and the patch, and passes where `rule` holds. */
const luckyTest = (rule: string) => `import itertools, os
from shop.net import net

def test_luck():
    patched = net(1, 2) == 0
    for turn in itertools.count():
        try:
            os.mkdir(os.path.join(${JSON.stringify(scratch())}, f"{patched}-{turn}"))
            break
        except FileExistsError:
            pass
    assert ${rule}
`;

async function gate(files, patch = FIXED) {
  const project = shop(files);
  project.write({ 'src/shop/net.py': patch });
  return (await project.gate(...ON_HOST, '--json')).json();
}

describe.skipIf(!hasSuites)('a test that fails with the patch', () => {
  test('is flaky, and does not count, if it varies on both sides', async () => {
    const result = await gate({ 'tests/test_luck.py': luckyTest('turn % 2 == patched') });
    expect(result).toMatchObject({ outcome: 'passed', flaky: [LUCK], regressed: [], total: 4 });
  });

  test('is inconclusive if it varies on the base, and never passes with the patch', async () => {
    const result = await gate({ 'tests/test_luck.py': luckyTest('not patched and turn % 2 == 0') });
    expect(result).toMatchObject({ outcome: 'inconclusive', reason: 'varies', flaky: [] });
  });

  test('is inconclusive if it varies with the patch alone', async () => {
    const result = await gate({ 'tests/test_luck.py': luckyTest('not patched or turn > 0') });
    expect(result).toMatchObject({ outcome: 'inconclusive', reason: 'varies', flaky: [], regressed: [] });
  });

  test('is a regression, and not flaky, if it only needs the tests before it', async () => {
    const ordered =
      'from shop.net import net\nseen = []\ndef test_first():\n    seen.append(net(1, 2))\ndef test_luck():\n    assert seen == [-1]\n';
    const result = await gate({ 'tests/test_luck.py': ordered });
    expect(result).toMatchObject({ outcome: 'failed', flaky: [], regressed: [LUCK] });
  });
});
