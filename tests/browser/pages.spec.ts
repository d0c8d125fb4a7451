import { join } from 'node:path';
import { scratch } from '../support/cli.ts';
import { expectAccessible } from './support/axe.ts';
import { button, expect, link, test, title } from './support/test.ts';

test('a task shows its terms, its editable source and the validation of its checks', async ({ page, visit }) => {
  await visit('tasks');
  await expect(page.getByRole('row', { name: 'cursor-pagination' })).toContainText('Validated');
  await expectAccessible(page, 'tasks');
  await link(page, 'The order export stops').click();
  await expect(page.locator('pd-source')).toContainText(/client\.py.*Editable.*def fetch_all/s);
  await expect(page.getByText('9 more are hidden')).toBeVisible();
  await expect(page.getByRole('row', { name: 'stops-at-blank-page' })).toContainText('yes');
  await expect(page).toHaveTitle(/^The order export stops.* · Task/);
  await expect(page.getByRole('main')).toContainText('from client import');
  const nearMiss = page
    .getByRole('listitem')
    .filter({ has: page.getByRole('heading', { name: 'stops-at-blank-page' }) });
  await expect(nearMiss).toContainText('Caught by blank-middle-page');
  await expect(nearMiss.locator('ins')).toContainText(['not page["items"]']);
  await expectAccessible(page, 'task');
});

test('Tasks searches and sorts', async ({ page, visit }) => {
  await visit('tasks');
  const rows = page.locator('tbody tr');
  await link(page, 'Sort by Model runs').click();
  await expect(rows.first().locator('[data-label="Model runs"]')).toHaveText('2');
  await link(page, 'Sort by Model runs').click();
  await expect(rows.first().locator('[data-label="Model runs"]')).toHaveText('0');
  await page.getByRole('searchbox').fill('Validated');
  await expect(rows).toHaveText([/cursor-pagination/]);
});

test('the Guide states the limits and links to feedback; a static site shows how to go live', async ({
  page,
  visit,
}) => {
  await visit('guide/limits');
  await expect(page.getByText('Finite checks prove no correctness')).toBeInViewport();
  await expect(link(page, 'Tell this site’s operator')).toHaveAttribute('href', 'mailto:feedback@example.invalid');
  await expect(page.getByRole('term').filter({ hasText: 'Failure id' })).toBeAttached();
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
