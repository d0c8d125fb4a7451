import { join } from 'node:path';
import { scratch } from '../support/cli.ts';
import { dropRun } from '../support/forge.ts';
import { expectAccessible } from './support/axe.ts';
import { CORRECTED } from './support/fixture.ts';
import { MODEL } from './support/publish.ts';
import { button, expect, link, test, title } from './support/test.ts';

test('Start counts every attempt, and keeps demonstrations out of a model’s figures', async ({
  page,
  visit,
  fixture,
}) => {
  await visit();
  const attempts = fixture.runs.flatMap(({ summary }) => summary.attempts).length;
  await expect(page.getByText(`${fixture.runs.length} runs made ${attempts} attempts`)).toBeVisible();
  const [models, demonstrations] = [page.locator('.totals tbody').first(), page.locator('.totals tbody').last()];
  await expect(models.getByRole('rowheader')).toContainText([MODEL, 'recorded-model']);
  await expect(models).not.toContainText('demonstration');
  await expect(demonstrations).toContainText('Reference demonstration');
  await expect(page.locator('.checks .recovered')).toHaveText([/blank-middle-page/]);
  await expectAccessible(page, 'start');
});

test('where no model corrected a repair, Start shows the reference and says so', async ({
  page,
  visit,
  host,
  fixture,
}) => {
  host.evidence = fixture.copyEvidence();
  await dropRun(host.evidence, fixture.run(CORRECTED).bundle, fixture.signer, { fromPlan: true });
  await visit();
  const feature = page.getByRole('region', { name: 'Faulty code, and its reference repair' });
  await expect(feature).toContainText('not a model’s answer');
  await expect(feature.getByRole('heading', { level: 3 })).toHaveText(['Starting code', 'Reference']);
});

test('Runs sorts, and says when nothing matches', async ({ page, visit, fixture }) => {
  await visit('runs');
  await expect(page.locator('tbody tr')).toHaveCount(fixture.runs.length);
  await expectAccessible(page, 'runs');
  await link(page, 'Sort by Checks passed').click();
  await expect(page.locator('tbody tr').first()).toContainText('All listed checks passed');
  await page.getByRole('searchbox').fill('no such words');
  await expect(page.getByText('No run matches')).toBeVisible();
  await link(page, 'Clear filters').click();
  await expect(page.getByRole('searchbox')).toHaveValue('');
  await expect(page.locator('tbody tr')).toHaveCount(fixture.runs.length);
});

test('a task shows its terms, its editable source and the validation of its checks', async ({ page, visit }) => {
  await visit('tasks');
  await expect(page.getByRole('row', { name: 'cursor-pagination' })).toContainText('Validated');
  await expectAccessible(page, 'tasks');
  await link(page, 'The order export stops').click();
  await expect(page.locator('pd-source')).toContainText(/client\.py.*Editable.*def fetch_all/s);
  await expect(page.getByText('9 more are hidden')).toBeVisible();
  await expect(page.getByRole('row', { name: 'stops-at-blank-page' })).toContainText('held');
  await expectAccessible(page, 'task');
});

test('the Guide states the limits and links to feedback; a static site shows how to go live', async ({
  page,
  visit,
}) => {
  await visit('guide/limits');
  await expect(page.getByText('Finite checks prove no correctness')).toBeInViewport();
  await expect(link(page, 'Tell this site’s operator')).toHaveAttribute('href', 'mailto:feedback@example.invalid');
  await expectAccessible(page, 'guide');
  await link(page, 'Try a repair').click();
  await expect(page.locator('pd-command')).toContainText('patchdesk serve --live');
  await expect(button(page, 'Generate patch')).toHaveCount(0);
  await expectAccessible(page, 'try-static');
  await button(page, 'Shortcuts').click();
  await expectAccessible(page, 'help');
});

test('a link that leads nowhere says so', async ({ page, visit, guard }) => {
  guard.allowFailedRequests();
  const titles = {
    nowhere: 'No such page',
    'task/none': 'No such task',
    'run/none': 'No such run',
    [`run/${'0'.repeat(64)}`]: 'No such run',
  };
  for (const [route, words] of Object.entries(titles)) {
    await visit(route);
    await expect(title(page), route).toHaveText(words);
  }
  await expectAccessible(page, 'no-such-run');
  await visit('runs?in=forgotten');
  await expect(page.getByText('this browser no longer has it')).toBeVisible();
  await link(page, /^Runs$/).click();
  await expect(title(page)).toHaveText('Runs');
});

test('a site with nothing published says how to publish', async ({ page, visit, host, guard }) => {
  guard.allowFailedRequests();
  host.evidence = join(scratch(), 'evidence');
  for (const route of ['compare', 'tasks', 'runs', '']) {
    await visit(route);
    await expect(page.locator('.empty'), route).toContainText('patchdesk publish');
    await expect(page.getByRole('alert')).toHaveCount(0);
  }
  await expectAccessible(page, 'empty');
});
