import { FIRST_PAGE_KB, firstPageScripts } from './support/first-page.ts';
import { CORRECTED } from './support/fixture.ts';
import { withLargeIndex } from './support/large-index.ts';
import { button, downloaded, expect, expectAnswers, link, openQuestions, test } from './support/test.ts';
import { publishManyChecks } from './support/unusual.ts';

test(`the first page verifies a run with at most ${FIRST_PAGE_KB} KB of script`, async ({ page, host, fixture }) => {
  const scripts = await firstPageScripts(page, host, fixture.site);
  const total = scripts.reduce((sum, { kb }) => sum + kb, 0);
  expect(total).toBeGreaterThan(0);
  expect(total, JSON.stringify(scripts)).toBeLessThanOrEqual(FIRST_PAGE_KB);
});

// A page stays responsive by holding a bounded part of a large record, and that is what these tests count.

test('a link to one of 10,000 runs fetches that run, and the index only when asked', async ({
  page,
  visit,
  host,
  fixture,
}) => {
  const { bundle } = fixture.run(CORRECTED);
  host.evidence = await withLargeIndex(fixture.evidence, 10_000, fixture.signer);
  await visit(`run/${bundle}`);
  await expectAnswers(page, { intact: 'Yes', verdicts: 'Yes', complete: 'Not checked' });
  const evidence = host.asked.filter(
    (path) => path.startsWith('evidence/') && !path.startsWith('evidence/index/heads'),
  );
  expect(evidence.filter((path) => !path.includes(bundle))).toEqual([]);
  await expect(page.locator('.verification > summary')).toContainText('but it was not checked against a whole index');
  await openQuestions(page);
  await button(page, 'Read the whole index').click();
  await expectAnswers(page, { complete: 'Yes' });

  await link(page, /^Runs$/).click();
  await link(page, 'Next').click();
  await expect(page.getByText('Page 2 of 400')).toBeVisible();
  await link(page, /^Compare$/).click();
  await expect(page.getByRole('heading', { name: 'Task by task' })).toBeVisible();
  expect(await page.locator('*').count()).toBeLessThan(10_000);
});

test('5,000 checks in one attempt are listed a part at a time, with the failure open', async ({
  page,
  visit,
  host,
}) => {
  const { evidence, bundle } = await publishManyChecks(5000);
  host.evidence = evidence;
  await visit(`run/${bundle}`);
  await expect(page.locator('.outcome')).toContainText('4,999 of 5,000 checks passed');
  await expect(page.locator('.detail .observed')).toHaveText('12');
  const rows = page.locator('tr.check');
  await expect(rows).toHaveCount(101);
  await button(page, 'Show more (4,899 checks left)').click();
  await expect(rows).toHaveCount(201);
  await link(page, 'Not passing (1)').click();
  await expect(rows).toHaveText([/check-5000/]);
});

test('a 2 MB value and a long line of source show a marked excerpt, and offer the exact bytes', async ({
  page,
  visit,
  fixture,
}) => {
  await visit(`run/${fixture.run({ task: 'values' }).bundle}?check=huge`);
  const observed = page.locator('.observed');
  await expect(observed).toContainText(/Excerpt: characters 1 to 3,000 of 2,000,008/);
  expect((await page.content()).length).toBeLessThan(200_000);
  const value = await downloaded(page, () => button(observed, 'Download the exact bytes').click());
  expect(value.text === `'${'x'.repeat(1e6)}NEEDLE${'x'.repeat(1e6)}'`).toBe(true);
  const line = await downloaded(page, () => button(page, /Excerpt: download all/).click());
  expect(line.text).toBe(`# ${'long '.repeat(2000)}`);
});
