import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { patchdesk, scratch } from '../support/cli.ts';
import { reportOf } from '../support/reporters.ts';
import { repositoryOf } from '../support/repository.ts';
import { FAULTY, FIXED, ON_HOST, PYTEST, SUITE_ENV, shop } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';

const CASE = `import unittest
from net import net
class Net(unittest.TestCase):
    def test_it(self):
        self.assertEqual(net(5, 2), 3)
`;
/** It fails a run in the way that pytest-cov does below its threshold. */
const THRESHOLD = `import pathlib, pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtestloop(session):
    yield
    session.testsfailed += pathlib.Path("src/shop/uncovered.py").exists()
`;

describe.skipIf(!hasSuites).concurrent('the gate', () => {
  test('prints no line of a test that a workflow would obey', async () => {
    const project = shop();
    project.write({ 'tests/test_loud.py': 'def test_it():\n    print("::error::obey me")\n    assert False\n' });
    const { stdout, stderr } = await project.gate(...ON_HOST);
    expect(stdout).toContain('error::obey me');
    expect(stdout + stderr).not.toMatch(/^\s*::error/m);
  });

  test('passes a right fix beside a virtual environment that git does not ignore', async () => {
    const project = shop();
    project.write({ 'src/shop/net.py': FIXED, 'made/pyvenv.cfg': '' });
    symlinkSync('/usr/bin/python3', join(project.folder, 'made/python'));
    expect((await project.gate(...ON_HOST, '--json')).json()).toMatchObject({ outcome: 'passed' });
  });

  test('says that a repository has no commit', async () => {
    const cwd = scratch();
    execFileSync('git', ['init', '--quiet'], { cwd });
    const { stderr } = await patchdesk(['check', '--base', 'main', ...ON_HOST], { cwd, env: SUITE_ENV });
    expect(stderr).toContain('no commit yet');
  });

  test('refuses a conflict, and takes what is being merged for the base', async () => {
    const project = shop();
    const main = project.commit({ 'notes é.txt': 'one\n' });
    project.git('switch', '--quiet', '--create', 'work', project.first);
    project.commit({ 'notes é.txt': 'two\n' });
    expect(() => project.git('merge', 'main')).toThrow();
    const gate = () => project.run('check', '--base', 'main', ...ON_HOST, '--json');
    expect(await gate()).toMatchObject({ code: 2, stderr: expect.stringContaining('notes é.txt has a conflict') });
    project.write({ 'notes é.txt': 'both\n' });
    project.git('add', '--all');
    expect((await gate()).json()).toMatchObject({ outcome: 'passed', base: main });
  });

  test('finds tests that stand in test.py alone', async () => {
    const project = repositoryOf({ 'net.py': FAULTY, 'test.py': CASE });
    project.write({ 'net.py': FIXED });
    const result = await patchdesk(['check', '--base', 'main', ...ON_HOST, '--json'], {
      cwd: project.folder,
      env: SUITE_ENV,
    });
    expect(result.json()).toMatchObject({ outcome: 'passed', total: 1 });
  });

  test('names the test that hangs', async () => {
    const project = shop({ 'tests/test_a.py': 'import time\ndef test_waits():\n    time.sleep(600)\n' });
    const { detail } = (await project.gate(...ON_HOST, '--seconds', '10', '--json')).json();
    expect(detail).toContain('stopped during tests/test_a.py::test_waits');
  });
});

describe.skipIf(!hasSuites).concurrent('a report', () => {
  test("takes an editable install's import hook for no copy of the project", async () => {
    const site = join(scratch(), 'site-packages');
    mkdirSync(join(site, 'shop-1.dist-info'), { recursive: true });
    const files = {
      '__editable___shop_1_finder.py': '',
      'shop-1.dist-info/RECORD': '__editable___shop_1_finder.py,,\n',
      'shop-1.dist-info/direct_url.json': '{"url": "file:///testbed", "dir_info": {"editable": true}}',
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(site, name), text);
    const project = {
      'pyproject.toml': '[project]\nname = "shop"\n',
      'test_a.py': `import sys\nsys.path.append("${site}")\nimport __editable___shop_1_finder\ndef test_a(): pass\n`,
    };
    const { statuses, outside } = await reportOf(project, PYTEST);
    expect({ statuses, outside }).toEqual({ statuses: { 'test_a.py::test_a': 'passed' }, outside: undefined });
  });

  test("keeps a plugin's failure in the exit status of a whole run, and of no narrowed one", async () => {
    const files = { 'conftest.py': THRESHOLD, 'src/shop/uncovered.py': '', 'test_a.py': 'def test_a(): pass\n' };
    expect((await reportOf(files, PYTEST)).end).toEqual({ kind: 'exited', code: 1 });
    expect((await reportOf(files, PYTEST, { selection: { files: ['test_a.py'] } })).end.code).toBe(0);
  });

  test("files Go's tests under their package, by which a failed build is named too", async () => {
    const xml = `<testsuites>
      <testsuite name="shop/a"><testcase classname="shop/a" name="TestNet"/></testsuite>
      <testsuite name="shop/b"><testcase classname="shop/b" name="[build failed]"><error/></testcase></testsuite>
    </testsuites>`;
    const { files } = await reportOf({ 'a/net_test.go': '', 'made.xml': xml }, 'cp made.xml r.xml', { junit: 'r.xml' });
    expect(files).toMatchObject([
      { path: 'shop/a', passed: ['shop/a::TestNet'] },
      { path: 'shop/b', broken: true },
    ]);
  });
});
