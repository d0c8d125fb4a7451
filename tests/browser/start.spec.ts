import { join } from 'node:path';
import { REPOSITORY } from '../support/cli.ts';
import { dropRun } from '../support/forge.ts';
import { expectAccessible } from './support/axe.ts';
import { DESKTOP, PHONE } from './support/hands.ts';
import { MODEL } from './support/publish.ts';
import { button, downloaded, expect, expectAnswers, link, test } from './support/test.ts';

const [REPAIR, NEAR_MISS] = [{ name: 'A repair that passed' }, { name: /^A patch that/ }];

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
  await expectAccessible(page, 'start');
});

test('where no model made a repair, Start shows a reference and says so', async ({ page, visit, host, fixture }) => {
  host.evidence = fixture.copyEvidence();
  for (const { bundle, summary } of fixture.runs) {
    if (bundle && summary.outcome === 'passed' && ['live', 'imported'].includes(summary.origin)) {
      await dropRun(host.evidence, bundle, fixture.signer, { fromPlan: true });
    }
  }
  await visit();
  await expect(page.getByRole('region', REPAIR)).toContainText(/Reference demonstration.*No model was asked/s);
});

test('the totals do not wait for a bundle', async ({ page, visit, host }) => {
  host.intercept = (path) => (path.endsWith('run.json') ? new Promise(() => {}) : undefined);
  await visit();
  await expect(page.locator('.totals')).toContainText(MODEL);
  await expect(page.getByRole('region', REPAIR)).toHaveCount(0);
});

test.describe('on the published evidence', () => {
  test.beforeEach(({ host }) => {
    host.evidence = join(REPOSITORY, 'evidence');
  });

  test('Start shows a real model’s changed code on the first screen, or the first two of a phone', async ({
    page,
    visit,
  }) => {
    await visit();
    const repair = page.getByRole('region', REPAIR);
    await expect(repair).toContainText('Live model');
    await expect(page.getByRole('region', NEAR_MISS)).toContainText('It passed every public example. Caught by');
    for (const [viewport, screens] of [
      [PHONE, 2],
      [DESKTOP, 1],
    ] as const) {
      await page.setViewportSize(viewport);
      const line = await repair.locator('ins').first().boundingBox();
      expect(line && line.y + line.height).toBeLessThanOrEqual(screens * viewport.height);
    }
  });

  test('Start shows a gated change, and the input on which its untested line matters', async ({ page, visit }) => {
    await visit();
    const card = page.getByRole('region', { name: 'What green tests missed' });
    await expect(card).toContainText(/\[:12\].*label\('a{13}'\).*'A{13}'.*'A{12}'.*3 of 3/s);
    await link(card, 'shop.py:6').click();
    await expect(page.locator(':focus')).toContainText('Changes behaviour with no test');
    await page.getByText('As a test to paste').click();
    await expect(page.getByText('def test_label_as_changed')).toBeVisible();
  });

  test('the two-minute tour works as written', async ({ page, visit }) => {
    await visit('guide/try');
    await link(page, 'start page').click();
    await page.getByRole('region', NEAR_MISS).getByRole('link', { name: 'Open this run' }).click();
    await expect(page.locator('.first-failure dt')).toHaveText(['Input', 'Expected', 'Observed']);
    await expect(page.locator('.first-failure dd').last()).toBeInViewport();
    await expect(page.locator('pd-diff :is(ins, del)').first()).toBeInViewport();
    await page.locator('#step-patch summary', { hasText: /prompt/i }).click();
    await expect(page.locator('#step-patch')).toContainText('Requirements');
    const zip = await downloaded(page, () => button(page, 'Download bundle').click());
    await link(page, /^Verify$/).click();
    await page
      .locator('input[type=file]')
      .first()
      .setInputFiles({ name: zip.name, mimeType: 'application/zip', buffer: zip.bytes });
    await expectAnswers(page, { intact: 'Yes', bound: 'Yes', verdicts: 'Yes' });
  });
});
