import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { FIX, ON_HOST, shop, TESTS, WRONG } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';
import { benchmark, importing, toJsonLines } from '../support/swebench.ts';
import { expectAccessible } from './support/axe.ts';
import { expectRepairFirst } from './support/position.ts';
import { button, downloaded, expect, expectAnswers, link, test } from './support/test.ts';

test.skip(!hasSuites, 'Suites cannot run here.');

/** Gates the working tree, publishes the run, and returns its bundle. */
async function publishGate(project, flags: string[] = [], publishing: string[] = []) {
  const { run } = (await project.gate(...ON_HOST, ...flags, '--save', '--json', '--author', 'a contributor')).json();
  await project.run('publish', ...publishing);
  return (await project.run('export', run, '--json')).json().bundle;
}

test('a gate shows what ran, what regressed, and the edit that hides it', async ({ page, visit, host }) => {
  const project = shop({ 'tests/test_old.py': 'def test_old():\n    assert False\n' });
  const broken = 'def test_markup():\n    assert "<img src=x onerror=alert(1)>" == ""\n';
  const head = project.commit(
    { 'src/shop/net.py': WRONG, 'tests/test_net.py': TESTS.replace('== 3', '>= 3'), 'tests/test_new.py': broken },
    'Floor at zero',
  );
  const bundle = await publishGate(project);
  host.evidence = join(project.folder, 'evidence');
  await visit(`run/${bundle}`);
  await expectAnswers(page, { intact: 'Yes', verdicts: 'Yes' });
  await expect(page.locator('.outcome')).toContainText("reported by the project's test runner");
  await expect(page.locator('pd-run-page > header .badge').first()).toHaveText('Gated change');
  expect((await project.run('export', bundle, '--format', 'markdown')).stdout).toContain('Origin: Gated change');
  await expectRepairFirst(page);
  await expect(page.locator('.first-failure')).toContainText(/test_subtracts.*assert 5 == 3/s);
  for (const text of [project.first, head, 'python -m pytest -q', "the user's own interpreter"]) {
    await expect(page.locator('pd-suite-tests')).toContainText(text);
  }
  await expect(page.locator('.effects')).toContainText(/Regressed \(1\).*Already failing/s);
  await expect(page.locator('pd-text[name="edit.patch"]')).toContainText('+    assert net(5, 2) >= 3');
  await expect(page.locator('pd-suite-tests')).toContainText('<img src=x onerror=alert(1)>');
  await expect(page.locator('pd-diff').first()).toContainText('return max(0, gross)');
  await page.getByText('Every run of the command').click();
  await expectAccessible(page, 'gate');

  const { bytes } = await downloaded(page, () => button(page, 'Download patch').click());
  execFileSync('git', ['apply', '--reverse', '--check'], { cwd: project.folder, input: bytes });
  await visit('runs');
  await expect(page.locator('.runs')).toContainText("reported by the project's test runner");
  await visit(`run/${bundle}`);
  await page.locator('pd-run-page > header p a').first().click();
  await expect(page.locator('pd-task-page')).toContainText(project.first);
});

test('a sealed suite keeps its ids and statuses, and withholds its tries', async ({ page, visit, host }) => {
  const project = shop();
  project.write(FIX);
  const bundle = await publishGate(project, [], ['--seal']);
  host.evidence = join(project.folder, 'evidence');
  await visit(`run/${bundle}`);
  await expect(page.locator('.effects')).toContainText(/Fixed \(1\)\s*tests\/test_net.py::test_floor/);
  await expect(page.locator('pd-suite-tests')).toContainText('Withheld');
  await expect(page.getByText('Every run of the command')).toHaveCount(0);
  await expectRepairFirst(page);
  await expect(page.locator('.first-failure')).toContainText(/Base.*test_floor/s);
  await expectAccessible(page, 'gate-sealed');
});

test('20,000 tests and 200 files open with the failure first, and the rest on demand', async ({
  page,
  visit,
  host,
}) => {
  const report = `from shop.net import net
cases = [f'<testcase classname="many" name="case {n}"/>' for n in range(19999)]
cases.append('<testcase classname="many" name="last">%s</testcase>' % ('' if net(5, 2) == 3 else '<failure message="five is not three"/>'))
open('report.xml', 'w').write('<testsuite>%s</testsuite>' % ''.join(cases))
`;
  const filesOf = (text: string) =>
    Object.fromEntries(Array.from({ length: 195 }, (_, n) => [`src/part${n % 10}/file${n}.py`, `x = ${text}${n}\n`]));
  const project = shop({
    ...filesOf('1'),
    'many.py': report,
    'old.txt': 'a\nb\nc\n',
    'gone.txt': 'gone\n',
    'run.sh': 'true\n',
  });
  project.write({
    ...filesOf('2'),
    'src/shop/net.py': WRONG,
    'old.txt': null,
    'new.txt': 'a\nb\nc\n',
    'gone.txt': null,
    'logo.bin': Uint8Array.of(0, 1),
  });
  chmodSync(join(project.folder, 'run.sh'), 0o755);
  const bundle = await publishGate(project, ['--suite', 'python many.py', '--junit-from', 'report.xml']);
  host.evidence = join(project.folder, 'evidence');
  await visit(`run/${bundle}`);
  await expectRepairFirst(page);
  const tests = page.locator('pd-suite-tests');
  await expect(tests.locator('details').first()).toContainText('five is not three');
  await tests.getByText('19,999 passed').click();
  await tests.getByLabel('Find a test').fill('case 19998');
  await expect(tests.getByRole('listitem')).toHaveCount(1);
  expect(await page.locator('*').count()).toBeLessThan(5000);

  const files = page.getByRole('navigation', { name: 'Changed files' });
  await expect(files).toContainText('200 files');
  for (const [name, text] of [
    ['file194.py', 'x = 2194'],
    ['new.txt', 'Renamed from old.txt'],
    ['logo.bin', 'A binary file'],
    ['run.sh', '100755'],
    ['gone.txt', 'Deleted'],
  ]) {
    await link(files, name).click();
    await expect(page.locator('.suite-patch > .stack')).toContainText(text);
  }
  await expect(page.locator('pd-diff')).not.toContainText('line break');
  await expectAccessible(page, 'gate-large');
});

test('a pass that breaks the rest of the suite says so beside its verdict', async ({ page, visit, host }) => {
  const { project, patches, instances } = benchmark();
  const prediction = { instance_id: instances.pytest.instance_id, model_patch: patches.breaksDouble };
  const { cwd, cli } = await importing([instances.pytest], project.folder, {
    'preds.jsonl': toJsonLines([prediction]),
  });
  const ran = await cli('run', 'tasks', '--answers', 'preds.jsonl', '--whole-suite', '--sandbox', 'docker', '--json');
  await cli('publish');
  host.evidence = join(cwd, 'evidence');
  await visit(`run/${ran.json().runs[0].bundle}`);
  await expect(page.locator('.outcome')).toContainText(
    /All listed checks passed.*It breaks 1 test outside the listed checks: tests\/test_double.py::test_double/s,
  );
});
