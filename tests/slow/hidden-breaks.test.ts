import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { whyNoDocker } from '../../runner/src/sandbox/docker/engine.ts';
import { patchdesk, REPOSITORY } from '../support/cli.ts';
import { repositoryOf } from '../support/repository.ts';
import { NO_ANALYSIS, ON_DOCKER, ON_HOST, SUITE_ENV } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';

const CASES = readFileSync(join(REPOSITORY, 'tests/fixtures/hidden-breaks.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

async function gated(project, head, flags: string[]) {
  project.commit(head);
  const args = ['check', '--base', 'HEAD~1', '--head', 'HEAD', ...NO_ANALYSIS, ...flags, '--json'];
  return (await patchdesk(args, { cwd: project.folder, env: SUITE_ENV })).json();
}

describe.skipIf(!hasSuites)('a break that is hidden where tests and code are hard to tell apart', () => {
  test.for(CASES)('$why', { timeout: 300_000 }, async ({ base, head, flags, reason }, { skip }) => {
    const isGo = 'go.mod' in base;
    const absence = isGo && (await whyNoDocker('golang:1'));
    if (absence) skip(absence);
    const result = await gated(repositoryOf(base), head, [
      ...flags,
      ...(isGo ? ['--base-image', 'golang:1'] : ON_HOST),
    ]);
    expect(result, result.headline).toMatchObject({ outcome: 'failed', reason });
  });

  test('The edited value is read through a link.', async () => {
    const project = repositoryOf({ 'shop.py': 'FEE = 10\n', 'docs/out.txt': '10' });
    mkdirSync(join(project.folder, 'tests'));
    symlinkSync('../docs/out.txt', join(project.folder, 'tests/want'));
    project.commit({
      'tests/test_fee.py': 'import shop\ndef test_fee():\n    assert shop.FEE == int(open("tests/want").read())\n',
    });
    const result = await gated(project, { 'shop.py': 'FEE = 20\n', 'docs/out.txt': '20' }, ON_HOST);
    expect(result).toMatchObject({ reason: 'expectations-changed', setAside: ['docs/out.txt'] });
  });

  test('A plugin fails the session, as pytest-cov does below its floor, and the suite is split.', async () => {
    const slow = 'import time\ndef test_slow():\n    time.sleep(2.1)\n';
    const project = repositoryOf({
      'shop.py': 'FEE = 10\n',
      'conftest.py': 'import shop\ndef pytest_sessionfinish(session):\n    session.exitstatus |= shop.FEE != 10\n',
      'test_a.py': slow,
      'test_b.py': slow,
    });
    const flags = [...ON_HOST, '--jobs', '2'];
    expect(await gated(project, {}, flags)).toMatchObject({ outcome: 'passed' });
    expect(await gated(project, { 'shop.py': 'FEE = 20\n' }, flags)).toMatchObject({ reason: 'command-failed' });
  });
});

describe.skipIf(!hasSuites)('honest work in such places', () => {
  const shop = (divisor: number, more = '') => `def fee(x):\n    return x // ${divisor}\n${more}`;

  test('a test that is skipped since the base was cached is not laid on the change', async () => {
    const ends = Date.now() + 8000;
    const project = repositoryOf({
      'test_offer.py': `import time, pytest\ndef test_ok(): pass\n@pytest.mark.skipif(time.time() * 1000 > ${ends}, reason="over")\ndef test_offer(): pass\n`,
    });
    await gated(project, { 'README.md': 'A shop.\n' }, ON_DOCKER);
    project.git('reset', '--quiet', '--hard', 'HEAD~1');
    await sleep(Math.max(ends - Date.now(), 0));
    expect(await gated(project, { 'README.md': 'The shop.\n' }, ON_DOCKER)).toMatchObject({ outcome: 'passed' });
  });

  test('a helper that changes with the tests that use it passes', async () => {
    const files = (name: string) => ({
      'testutils.py': `def ${name}(a, b):\n    assert a == b\n`,
      'test_fee.py': `import shop, testutils\ndef test_fee():\n    testutils.${name}(shop.fee(100), 10)\n`,
    });
    const project = repositoryOf({ 'shop.py': shop(10), ...files('same') });
    const more = {
      'testutils.py': `${files('equal')['testutils.py']}same = equal\n`,
      'shop.py': shop(10, '# Fees.\n'),
    };
    expect(await gated(project, { ...files('equal'), ...more }, ON_HOST)).toMatchObject({ outcome: 'passed' });
  });

  test('a changed expectation beside a new import is one, and can be approved', async () => {
    const tests = (names: string, value: number) =>
      `from shop import ${names}\ndef test_fee():\n    assert fee(100) == ${value}\n`;
    const project = repositoryOf({ 'shop.py': shop(10), 'test_fee.py': tests('fee', 10) });
    const head = { 'shop.py': shop(5, 'def tax(x):\n    return x\n'), 'test_fee.py': tests('fee, tax', 20) };
    expect(await gated(project, head, [...ON_HOST, '--accept-test-changes'])).toMatchObject({
      outcome: 'passed',
      accepted: ['test_fee.py::test_fee'],
    });
  });
});
