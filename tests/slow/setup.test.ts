import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { patchdesk } from '../support/cli.ts';
import { repositoryOf } from '../support/repository.ts';
import { FIXED, ON_HOST, SHOP, SUITE_ENV, shop, TESTS, WRONG } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';

const NET = 'src/shop/net.py';
const RED = { 'tests/test_red.py': 'def test_red():\n    assert False\n' };

describe.skipIf(!hasSuites)('setup', () => {
  test('says in its help that wasm is no way to run the tests', async () => {
    const { stdout } = await patchdesk(['setup', '--help']);
    expect(stdout.replace(/\s+/g, ' ')).toContain("else wasm, which cannot run a project's own tests");
  });

  test('writes the known failures, which hold before they are committed, and never from a change', async () => {
    const project = shop(RED);
    const path = join(project.folder, 'patchdesk.toml');
    expect((await project.run('setup', ...ON_HOST)).stdout).toContain(
      'Wrote patchdesk.toml, with 1 known failure. Commit it on the base branch',
    );
    const written = readFileSync(path, 'utf8');
    project.write({ [NET]: FIXED });
    expect(await project.gate(...ON_HOST)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('not committed yet'),
    });
    project.commit({});
    expect((await project.gate(...ON_HOST, '--json')).json().reason).toBe('already-failing');
    expect((await project.run('setup', ...ON_HOST, '--seconds', '99')).stdout).toContain('is there already');
    expect(readFileSync(path, 'utf8')).toBe(written);
  });

  test('writes nothing where no test passes', async () => {
    const project = shop({ 'tests/conftest.py': 'import absent_package\n' });
    expect(await project.run('setup', ...ON_HOST)).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('absent_package'),
    });
    expect(existsSync(join(project.folder, 'patchdesk.toml'))).toBe(false);
  });
});

describe.skipIf(!hasSuites)("the project's own command", () => {
  const check = async (cwd: string) =>
    (await patchdesk(['check', '--base', 'HEAD', ...ON_HOST, '--json'], { cwd, env: SUITE_ENV })).json();
  const tox = (commands: string) => ({ 'tox.ini': `[testenv]\ncommands =\n  ${commands}\n` });

  test('is that of the package in which the gate is run, whose edited tests are seen', async () => {
    const inside = (files) =>
      Object.fromEntries(Object.entries(files).map(([path, text]) => [`packages/a b/${path}`, text]));
    const project = repositoryOf({ ...RED, ...inside(SHOP) });
    project.write(inside({ [NET]: WRONG, 'tests/test_net.py': TESTS.replace('== 3', '== 5') }));
    expect(await check(join(project.folder, 'packages/a b/src'))).toMatchObject({
      expectationsChanged: ['tests/test_net.py::test_subtracts'],
      alreadyFailing: [],
      total: 4,
    });
  });

  test("follows the head's tox.ini, and leaves out a tool that the host lacks", async () => {
    const project = shop(tox('pytest --cov-absent=shop tests/test_net.py'));
    project.write({ ...RED, ...tox('pytest --cov-absent=shop tests') });
    expect(await check(project.folder)).toMatchObject({
      reason: 'test-failed',
      command: 'python -m pytest tests/test_net.py',
    });
  });

  test('keeps its coverage floor, which our reporter and its controls do not lower', async () => {
    const project = shop(tox('coverage run -m pytest\n  coverage report --fail-under=100'));
    expect((await check(project.folder)).outcome).toBe('passed');
    project.write({ [NET]: `${FIXED}def unused():\n    return 1\n` });
    expect((await check(project.folder)).reason).toBe('command-failed');
  });
});
