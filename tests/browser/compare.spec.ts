import { expectAccessible } from './support/axe.ts';
import { CORRECTED } from './support/fixture.ts';
import { PHONE } from './support/hands.ts';
import { commandsIn } from './support/publish.ts';
import { expect, link, test } from './support/test.ts';

test('Compare names what differs, and gives the figures of patchdesk compare', async ({ page, visit, fixture }) => {
  const [a, b] = [CORRECTED, { ...CORRECTED, approach: 'single' } as const].map(
    (facts) => fixture.run(facts).summary.campaign,
  );
  const { stdout } = await commandsIn(fixture.folder, fixture.seed)('compare', `${a}`, `${b}`);
  await visit(`compare?a=${a}&b=${b}`);
  await expect(page.locator('pd-command')).toContainText(`patchdesk compare ${a} ${b}`);
  await expect(page.getByRole('list', { name: 'What differs' })).toContainText(/Approach.*payment-total-unit-missing/s);
  for (const figure of ['not distinguishable', 'p = 1.000', '1 of 4 (25.0%)', '4.6% to 69.9%', '0.0% to 56.1%']) {
    await expect(page.getByRole('main')).toContainText(figure);
    expect(stdout).toContain(figure);
  }
  const usage = page.getByRole('group', { name: 'Usage of each campaign' }).getByRole('row').nth(1);
  await expect(usage.getByRole('cell')).toContainText(['1 of 4', '4', '6', '6', '600', '120']);
  await expectAccessible(page, 'compare');

  await page.getByLabel('Campaign A').selectOption(`${b}`);
  await link(page, 'A and B differ').click();
  await page.reload();
  await expect(page.locator('pd-command')).toContainText(`patchdesk compare ${b} ${a}`);
  const row = page.getByRole('row', { name: 'cursor-pagination' });
  await expect(row.getByRole('cell')).toHaveText(['unsolved', 'solved']);
  await link(row, 'unsolved').click();
  await expect(page.locator('.outcome')).toContainText('Checks failed');
});

test('Compare ranks all who ran the shared tasks as patchdesk report does, and reads on a phone', async ({
  page,
  visit,
  fixture,
}) => {
  const campaigns = [CORRECTED, { ...CORRECTED, approach: 'single' } as const, { origin: 'reference' } as const].map(
    (facts) => fixture.run(facts).summary.campaign,
  );
  const { stdout } = await commandsIn(fixture.folder, fixture.seed)('report', ...campaigns.slice(0, 2));
  await page.setViewportSize(PHONE);
  await visit('compare');
  const ranked = page.getByRole('region', { name: 'Ranked on the same 3 tasks' });
  await expect(ranked.locator('tbody tr')).toHaveText([
    /1.*with one correction.*1 of 3 \(33\.3%\)\s+6\.1% to 79\.2%.*no price\s+200 tokens/s,
    /2.*one answer.*0 of 3 \(0\.0%\)\s+0\.0% to 56\.1%.*no price\s+120 tokens/s,
  ]);
  expect(stdout).toMatch(/Ranked on the same 3 tasks\n.*\n.*1 of 3 \(33\.3%\) +6\.1% to 79\.2% +0 +no price +200/);
  const chart = ranked.getByRole('img', { name: /A: loopback-model solved 1 of 3.*cost unknown \(no price\)/ });
  await expect(chart.locator('.point line')).toHaveCount(2);
  await expect(ranked).toContainText('Tokens a task, as no price is known');
  await expect(page.getByRole('group', { name: 'Result of each task' }).getByRole('rowheader')).toHaveCount(3);
  const cutOff = await page
    .locator('.scroll')
    .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length);
  expect(cutOff).toBe(0);

  await page.getByLabel('Campaign B').selectOption(`${campaigns[2]}`);
  await expect(page.locator('.ranking tbody tr')).toHaveText([/^\s*1/, /^\s*2/, /not ranked.*baseline, no model/s]);
});
