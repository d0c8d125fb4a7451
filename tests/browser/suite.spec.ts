import { join } from 'node:path';
import { patchdesk, scratch } from '../support/cli.ts';
import { FIX, ON_DOCKER, PYTEST, SUITE_ENV, shop, WRONG } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';
import { benchmark, importing, toJsonLines } from '../support/swebench.ts';
import { expectAccessible } from './support/axe.ts';
import { expectRepairFirst } from './support/position.ts';
import { expect, link, test } from './support/test.ts';

test.skip(!hasSuites, 'Suites cannot run here.');

/** Checks these edits against a suite task, and publishes the run. Returns the evidence folder. */
async function publishCheck(edits: Record<string, string>, ...publishing: string[]): Promise<string> {
  const project = shop({ 'tests/test_net.py': FIX['tests/test_net.py'] });
  const cwd = scratch({
    'floor/task.toml': `format = 2\ntitle = "Floor"\nrequest = "Floor at zero."
[project]\nrepository = ${JSON.stringify(project.folder)}\ncommit = "${project.first}"\n[suite]\ncommand = "${PYTEST}"\n`,
  });
  project.commit(edits);
  await patchdesk(['check', 'floor', '--source', project.folder, '--save', ...ON_DOCKER], { cwd, env: SUITE_ENV });
  await patchdesk(['publish', ...publishing], { cwd, env: SUITE_ENV });
  return join(cwd, 'evidence');
}

test('a saved check of a suite task is a run, which shows what failed and what ran', async ({ page, visit, host }) => {
  host.evidence = await publishCheck({ 'src/shop/net.py': WRONG, 'tests/test_other.py': '' });
  await visit('runs');
  await expect(page.locator('.runs')).toContainText("reported by the project's test runner");
  await link(page, 'Floor').click();
  await expectRepairFirst(page);
  await expect(page.locator('.first-failure')).toContainText(/test_subtracts.*assert 5 == 3/s);
  await expect(page.locator('.patch-file')).toHaveText([/return max\(0, gross\)/, /ran without this change/]);
  await page.getByText('Every run of the command').click();
  await expect(page.getByRole('rowheader', { name: 'The patch' }).first()).toBeVisible();
  await expectAccessible(page, 'suite');
});

test('a pass of a suite task shows its analysis in the diff, where each language is coloured', async ({
  page,
  visit,
  host,
}) => {
  const unused = {
    'tools/fee.ts': 'export const fee = (gross: number) => gross / 10;\n',
    'tools/fee.go': 'package tools\n\nfunc Fee() int { return 1 }\n',
    'tools/fee.rs': 'pub fn fee() -> i32 { 1 }\n',
    'tools/Fee.java': 'class Fee { int fee() { return 1; } }\n',
  };
  host.evidence = await publishCheck({ ...FIX, ...unused });
  await visit('runs');
  await link(page, 'Floor').click();
  await expect(page.locator('#step-patch')).toContainText('7 changes: 1 tested, 6 never run');
  for (const path of ['src/shop/net.py', ...Object.keys(unused)]) {
    const file = page.locator(`[data-path="${path}"]`);
    if ((await file.getAttribute('open')) === null) await file.locator('summary').first().click();
    await expect(file.locator('.token-keyword').first()).toBeVisible();
    await expect(file.getByRole('note').first()).toContainText(path in unused ? 'No test executes it' : 'test_floor');
  }
});

test('a sealed suite keeps its ids and statuses, and withholds its tries', async ({ page, visit, host }) => {
  host.evidence = await publishCheck(FIX, '--seal');
  await visit('runs');
  await link(page, 'Floor').click();
  await expect(page.locator('.effects')).toContainText(/Fixed \(1\)\s*tests\/test_net.py::test_floor/);
  await expect(page.locator('#step-evidence')).toContainText('Withheld');
  await expect(page.getByText('Every run of the command')).toHaveCount(0);
  await expectRepairFirst(page);
  await expect(page.locator('.first-failure')).toContainText(/Starting code.*test_floor/s);
  await expectAccessible(page, 'suite-sealed');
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
