import { join } from 'node:path';
import { REPOSITORY } from '../support/cli.ts';
import { expectAccessible } from './support/axe.ts';
import { CORRECTED } from './support/fixture.ts';
import { MODEL } from './support/publish.ts';
import { expect, link, test, title } from './support/test.ts';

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

test('Back returns to the reader’s place, and undoes one filter at a time', async ({ page, visit, fixture }) => {
  await visit('runs');
  const rows = page.locator('tbody tr');
  const last = rows
    .nth(fixture.runs.length - 1)
    .getByRole('link')
    .first();
  await last.scrollIntoViewIfNeeded();
  const place = await page.evaluate(() => scrollY);
  expect(place).toBeGreaterThan(300);
  await last.click();
  await expect(title(page)).not.toHaveText('Runs');
  await page.goBack();
  await expect.poll(() => page.evaluate(() => scrollY)).toBe(place);

  await page.getByLabel('Origin').selectOption('live');
  await page.getByRole('searchbox').pressSequentially('cursor');
  await expect(rows).toHaveCount(2);
  await page.goBack();
  await expect(page.getByRole('searchbox')).toHaveValue('');
  await expect(rows).toHaveCount(fixture.runs.filter(({ summary }) => summary.origin === 'live').length);
  await page.goBack();
  await expect(page.getByLabel('Origin')).toHaveValue('');
  await expect(rows).toHaveCount(fixture.runs.length);
});

test('search finds each row by any words that it shows', async ({ page, visit, fixture }) => {
  await visit('runs');
  const rows = page.locator('tbody tr');
  await expect(rows).toHaveCount(fixture.runs.length);
  const texts = await rows.allInnerTexts();
  for (const words of [
    'Needs review',
    'Asked a question',
    'Reference demonstration',
    'with one correction',
    'Sealed',
  ]) {
    const showing = texts.filter((text) => text.includes(words));
    expect(showing.length, words).toBeGreaterThan(0);
    await page.getByRole('searchbox').fill(words);
    await expect.poll(() => rows.allInnerTexts(), words).toEqual(expect.arrayContaining(showing));
    await expect(rows).not.toHaveCount(fixture.runs.length);
  }
});

test('a count of attempts on Start leads to runs that say how many they hold', async ({ page, visit }) => {
  await visit();
  const failed = link(page.getByRole('row', { name: MODEL }), /failed/);
  const count = Number.parseInt(await failed.innerText(), 10);
  await failed.click();
  await expect(page.getByRole('main').getByRole('status')).toContainText(
    `runs without an agent, holding ${count} attempts with the outcome “failed”`,
  );
});

test('a search for a score finds the runs with that score, and no others', async ({ page, visit, host }) => {
  host.evidence = join(REPOSITORY, 'evidence');
  await visit('runs?q=9+of+9');
  await expect(page.getByRole('status')).toContainText(/^\s*13 of \d+ runs\s*$/);
  await expect(page.locator('tbody tr')).toHaveText(Array(13).fill(/\b9 of 9\b/));
});

test('a control that takes itself away hands the focus to its neighbour', async ({ page, visit, host, fixture }) => {
  await visit(`run/${fixture.run(CORRECTED).bundle}`);
  await link(page, 'Only the correction').press('Enter');
  await expect(page.getByLabel('Against')).toBeFocused();
  host.evidence = join(REPOSITORY, 'evidence');
  await visit('runs?page=6');
  await expect(page.getByText('Page 6 of 7')).toBeVisible();
  await link(page, 'Next').press('Enter');
  await expect(link(page, 'Previous')).toBeFocused();
});

test('a reload returns to the reader’s place', async ({ page, visit, fixture }) => {
  await visit('runs');
  await expect(page.locator('tbody tr')).toHaveCount(fixture.runs.length);
  await page.evaluate(() => scrollTo(0, 321));
  await page.reload();
  await expect.poll(() => page.evaluate(() => scrollY)).toBe(321);
});
