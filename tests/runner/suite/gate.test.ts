import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { patchdesk, scratch } from '../../support/cli.ts';
import { FIX, FIXED, ON_DOCKER, ON_HOST, PYTEST, SUITE_ENV, shop, TESTS, WRONG } from '../../support/shop.ts';
import { hasSuites, SUITE_IMAGE } from '../../support/suites.ts';

const SUBTRACTS = 'tests/test_net.py::test_subtracts';
const FLOOR = 'tests/test_net.py::test_floor';

const digestsOf = (folder: string) =>
  execFileSync('sh', ['-c', 'find . -type f | sort | xargs sha256sum'], { cwd: folder, encoding: 'utf8' });

describe.skipIf(!hasSuites)('the gate', () => {
  test('says when there is no change to gate', async () => {
    expect((await shop().gate(...ON_HOST)).stderr).toContain('The head has no change from the base');
  });

  test('passes a commit, shows its new test as fixed, caches the base, and its record verifies', async () => {
    const project = shop({
      'tests/test_old.py': 'def test_old():\n    assert False\n',
      'patchdesk.toml': '[suite]\nknown_failures = ["tests/test_old.py::test_old"]\n',
    });
    const head = project.commit(FIX, 'Floor at zero');
    const first = await project.gate(...ON_DOCKER, '--head', 'HEAD', '--require-fix', '--json', '--save');
    expect(first.json()).toMatchObject({
      ...{ outcome: 'passed', fixed: [FLOOR], regressed: [], passed: 5, total: 5, cached: false },
      ...{
        alreadyFailing: ['tests/test_old.py::test_old'],
        setAside: ['tests/test_net.py'],
        base: project.first,
        head,
      },
    });
    expect(first.json().checks).toContainEqual(
      expect.objectContaining({ id: 'tests/test_net.py::test_no_fee[no thing]', status: 'passed' }),
    );
    expect(first.code).toBe(0);

    const second = await project.gate(...ON_DOCKER, '--markdown', join(project.folder, '.patchdesk/pr.md'));
    expect(second.stdout).toMatch(/^Passed: 5 of 5 tests passed; not counted: 1 failing as known_failures allows\./);
    expect(second.stdout).toContain("The base's results: cached");
    expect(second.stdout).not.toContain('test_other');
    const markdown = readFileSync(join(project.folder, '.patchdesk/pr.md'), 'utf8').replaceAll('\\', '');
    for (const text of ['Floor at zero', project.first, head, PYTEST, SUITE_IMAGE, FLOOR, 'Already failing']) {
      expect(markdown).toContain(text);
    }

    expect((await project.run('publish')).code).toBe(0);
    expect((await project.run('verify', 'evidence', '--json')).json().problems).toEqual([]);
  });

  test("gates uncommitted and untracked changes, and changes nothing of the user's", async () => {
    const project = shop();
    project.write({ 'src/shop/net.py': 'from shop.floor import net\n', 'src/shop/floor.py': WRONG });
    project.git('add', 'src/shop/net.py');
    const before = digestsOf(project.folder);
    const result = await project.gate(...ON_HOST, '--json');
    expect(result.json()).toMatchObject({
      outcome: 'failed',
      reason: 'test-failed',
      regressed: [SUBTRACTS],
      runtime: { sandbox: 'host' },
    });
    expect(result.json().checks.find(({ id }) => id === SUBTRACTS).output).toContain('assert 5 == 3');
    expect(result.code).toBe(1);
    expect(digestsOf(project.folder)).toBe(before);
  });

  test('shows the edit that hides a regression, and accepts it only when asked', async () => {
    const project = shop();
    project.write({ 'src/shop/net.py': WRONG, 'tests/test_net.py': TESTS.replace('== 3', '>= 3') });
    const refused = await project.gate(...ON_HOST);
    expect(refused.stdout).toMatch(/^Failed \(tests weakened\): 3 of 4 tests passed, 1 weakened\./);
    expect(refused.stdout).toContain('+    assert net(5, 2) >= 3');
    expect(refused.stdout.trimEnd().split('\n').at(-1)).toContain(`--accept-test '${SUBTRACTS}'`);
    const accepted = (await project.gate(...ON_HOST, '--accept-test', SUBTRACTS, '--json')).json();
    expect(accepted).toMatchObject({ outcome: 'passed', weakened: [SUBTRACTS], accepted: [SUBTRACTS] });
  });

  test("takes its settings from the base's patchdesk.toml, and the merge base as its base", async () => {
    const project = shop({ 'patchdesk.toml': `\ufeff[suite]\r\ncommand = "${PYTEST} tests/test_net.py"\r\n` });
    project.git('switch', '--quiet', '--create', 'work');
    project.commit({
      'src/shop/net.py': FIXED,
      'patchdesk.toml': '[suite]\ncommand = "true"\n',
      'requirements.txt': 'six\n',
    });
    project.git('switch', '--quiet', 'main');
    project.commit({ 'tests/test_net.py': 'broken(' });
    const flags = [
      '--base',
      'main',
      '--head',
      'work',
      '--only',
      'no_fee',
      '--require-fix',
      '--assume-installed',
      '--json',
    ];
    expect((await project.run('check', ...flags, ...ON_HOST)).json()).toMatchObject({
      ...{ outcome: 'failed', reason: 'no-fix-shown', total: 2, base: project.first },
      ...{ command: `${PYTEST} tests/test_net.py`, dependencies: { files: ['requirements.txt'], installed: false } },
    });
  });

  test.each([
    ['collects nothing', { 'tests/test_net.py': '', 'tests/test_other.py': '' }, [], 'no-tests', 'collects no test'],
    ['cannot start', { 'tests/conftest.py': 'import absent_package\n' }, [], 'start-unfinished', 'absent_package'],
    ['hangs', {}, ['--suite', 'sleep 60', '--seconds', '0.5'], 'start-unfinished', 'stopped after 0.5 s'],
    [
      'writes broken JUnit',
      {},
      ['--suite', 'echo "<testsuite><test" > r.xml', '--junit-from', 'r.xml'],
      'start-unfinished',
      'r.xml',
    ],
  ])("a suite that %s is the task's error", async (_, files, flags, reason, cause) => {
    const project = shop(files);
    project.write({ 'src/shop/net.py': FIXED });
    const result = await project.gate(...ON_HOST, ...flags, '--json');
    expect(result.json()).toMatchObject({ outcome: 'error', reason, detail: expect.stringContaining(cause) });
    expect(result.code).toBe(3);
  });

  test('names the cause and the way out of a bad repository', async () => {
    const project = shop();
    project.commit(FIX);
    const refusal = async (result) => {
      expect((await result).code).toBe(2);
      return (await result).stderr;
    };
    expect(await refusal(project.run('check', '--base', 'nowhere', ...ON_HOST))).toContain(
      '--base nowhere: this repository has no such commit',
    );
    const shallow = scratch();
    project.git('clone', '--quiet', '--depth=1', `file://${project.folder}`, shallow);
    expect(await refusal(project.gate('--repo', shallow, ...ON_HOST))).toContain('git fetch --unshallow');
    expect(await refusal(patchdesk(['check', '--base', 'main'], { env: SUITE_ENV }))).toContain('Run this in a clone');

    project.git('update-index', '--add', '--cacheinfo', `160000,${'a'.repeat(40)},vendor/lib`);
    project.git('commit', '--quiet', '--message', 'Add a submodule');
    const onSubmodule = ['check', '--base', 'HEAD', '--head', 'HEAD', '--suite', PYTEST, ...ON_HOST];
    expect(await refusal(project.run(...onSubmodule))).toMatch(/vendor\/lib is a submodule.*--exclude vendor\/lib/);
    expect((await project.run(...onSubmodule, '--exclude', 'vendor/lib')).code).toBe(0);

    const large = shop({
      '.gitattributes': '*.bin filter=lfs\n',
      'a.bin': 'version https://git-lfs.github.com/spec/v1\nsize 1\n',
    });
    expect(await refusal(large.gate(...ON_HOST))).toContain('a.bin is kept in Git LFS');
  });

  test('rejects a link that leads out of the copy, and a sandbox that runs no suite says so', async () => {
    const project = shop();
    expect((await project.gate('--sandbox', 'wasm', '--json')).json()).toMatchObject({
      outcome: 'error',
      reason: 'no-suites',
    });
    symlinkSync('../../../outside', join(project.folder, 'src/shop/link'));
    expect((await project.gate(...ON_HOST, '--json')).json()).toMatchObject({
      outcome: 'rejected',
      reason: 'link-outside',
    });
  });
});
