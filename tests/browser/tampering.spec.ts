import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../shared/digest.ts';
import type { Entry } from '../../shared/evidence/index/format.ts';
import {
  claimPassed,
  dropRun,
  flipByte,
  forgeRun,
  forger,
  inventObservations,
  rewriteIndex,
} from '../support/forge.ts';
import { expectAccessible } from './support/axe.ts';
import { CORRECTED, FAILED } from './support/fixture.ts';
import { button, expect, expectAnswers, test, title, verifyEverything } from './support/test.ts';

const REGRESSION = { task: 'regression' };

test('one changed byte in any file of a bundle names that file, and nothing of the run is shown', async ({
  page,
  visit,
  host,
  fixture,
}) => {
  const { bundle, summary } = fixture.run(CORRECTED);
  host.evidence = fixture.copyEvidence();
  // The browser now keeps good copies, which must not hide what the host serves.
  await visit(`run/${bundle}`);
  await expect(title(page)).toHaveText(summary.title);

  const names = readdirSync(join(host.evidence, bundle));
  expect(names.length).toBeGreaterThanOrEqual(8);
  for (const name of names) {
    const file = join(host.evidence, bundle, name);
    const published = readFileSync(file);
    flipByte(file);
    await page.reload();
    await expect(title(page), name).toHaveText('This run failed verification');
    const alert = page.getByRole('alert');
    await expect(alert).toContainText(`${bundle}/${name}`);
    if (name !== 'manifest.dsse.json') {
      await expect(alert).toContainText(await sha256(published));
      await expect(alert).toContainText(await sha256(readFileSync(file)));
    }
    expect(await page.content()).not.toMatch(/order export|fetch_all|blank-middle-page|checks passed/);
    writeFileSync(file, published);
  }
});

test('the start page and the task page show nothing from a damaged run', async ({ page, visit, host, fixture }) => {
  host.evidence = fixture.copyEvidence();
  for (const facts of [CORRECTED, REGRESSION]) flipByte(join(host.evidence, fixture.run(facts).bundle, 'task.json'));
  await visit();
  await expect(page.getByRole('alert')).toContainText('task.json');
  await expect(page.locator('.checks')).toHaveCount(0);
  await visit('task/regression');
  await expect(page.getByRole('alert')).toContainText('task.json');
  await expect(page.locator('pd-source')).toHaveCount(0);
});

test('a deleted hidden file does not pass as withheld', async ({ page, visit, host, fixture, guard }) => {
  guard.allowFailedRequests();
  const { bundle } = fixture.run(FAILED);
  host.evidence = fixture.copyEvidence();
  rmSync(join(host.evidence, bundle, 'hidden.json'));
  await visit(`run/${bundle}`);
  await expect(title(page)).toHaveText('This run failed verification');
  await expect(page.getByRole('row', { name: 'hidden.json' })).toContainText('missing');
  await expectAccessible(page, 'run-refused');
});

test('a changed index lists no run, and says why', async ({ page, visit, host, fixture }) => {
  host.evidence = fixture.copyEvidence();
  const segments = join(host.evidence, 'index/segments');
  for (const name of readdirSync(segments)) flipByte(join(segments, name));
  await visit('runs');
  await expect(page.getByRole('alert')).toContainText('The index failed verification');
  await expect(page.getByText('No runs can be shown')).toBeVisible();
  await expectAccessible(page, 'index-refused');
});

test('a forger who turns failed into passed is caught by recomputing', async ({ page, visit, host, fixture }) => {
  host.evidence = fixture.copyEvidence();
  const forged = await forgeRun(host.evidence, fixture.run(REGRESSION).bundle, claimPassed);
  await visit(`run/${forged}`);
  await expect(title(page)).toHaveText('This run failed verification');
  await expectAnswers(page, { intact: 'Yes', bound: 'Yes', verdicts: 'No' });
  await expect(button(page, 'Show it anyway')).toHaveCount(0);
  await visit('verify');
  await expect(await verifyEverything(page)).toContainText(forged);
  await expectAnswers(page, { intact: 'Yes', verdicts: 'No' });
});

test('a forger who also rewrites the observations is caught by the pinned key', async ({
  page,
  visit,
  host,
  fixture,
}) => {
  host.evidence = fixture.copyEvidence();
  const forged = await forgeRun(host.evidence, fixture.run(REGRESSION).bundle, inventObservations);
  await visit(`run/${forged}?key=${fixture.signer.fingerprint}`);
  await expectAnswers(page, { verdicts: 'Yes', signed: 'Yes, key not pinned' });
  await expect(page.getByText('Signer does not match this link')).toBeVisible();

  await visit('verify');
  await page.getByLabel('Fingerprint from the publisher').fill(fixture.signer.fingerprint);
  await button(page, /^Pin$/).click();
  await expect(await verifyEverything(page)).toContainText(`signed by ${forger.fingerprint}`);
  await expectAnswers(page, { signed: 'No' });
  await visit('runs');
  await expect(page.getByText('A key that you have not pinned signed this index')).toBeVisible();
  await visit(`run/${forged}`);
  await expect(title(page)).toHaveText('This run is not trusted');
  await expectAccessible(page, 'run-untrusted');
  await button(page, 'Show it anyway').click();
  await expect(page.getByRole('alert')).toContainText('not a key that you pinned');
  await expect(page.getByText('Verified in this browser')).toHaveCount(0);
});

test('a forger who drops a failed run is caught by the plan', async ({ page, visit, host, fixture }) => {
  host.evidence = fixture.copyEvidence();
  await dropRun(host.evidence, fixture.run(FAILED).bundle, fixture.signer);
  await visit();
  await expect(page.getByRole('alert')).toContainText('1 planned run is missing');
  await visit('verify');
  await expect(await verifyEverything(page)).toContainText(fixture.run(FAILED).summary.id);
  await expectAnswers(page, { intact: 'Yes', complete: 'No' });
});

test('one who rewrites the plan too is caught by the head that the browser remembers', async ({
  page,
  visit,
  host,
  fixture,
}) => {
  await visit('verify');
  await expect(page.getByText('This browser now remembers the index')).toBeVisible();
  host.evidence = fixture.copyEvidence();
  await dropRun(host.evidence, fixture.run(FAILED).bundle, fixture.signer, { fromPlan: true });

  const warning = page.getByRole('alert').filter({ hasText: 'History was rewritten' });
  await visit('runs');
  await expect(warning).toBeVisible();
  await visit('verify');
  await expect(warning).toBeVisible();
  await verifyEverything(page);
  await expectAnswers(page, { intact: 'Yes', complete: 'No' });
  await expectAccessible(page, 'history-rewritten');

  await button(page, 'Accept the new history').click();
  await expect(warning).toHaveCount(0);
  await page.reload();
  await expect(page.getByText('The index extends the one')).toBeVisible();
});

test('an index that has only grown raises no warning', async ({ page, visit, host, fixture }) => {
  await visit('verify');
  await expect(page.getByText('This browser now remembers the index')).toBeVisible();
  host.evidence = fixture.copyEvidence();
  const grow = (entries: Entry[]) => [...entries, ...entries.filter(({ kind }) => kind === 'validation')];
  await rewriteIndex(host.evidence, grow, fixture.signer);
  await page.reload();
  await expect(page.getByText('The index extends the one')).toBeVisible();
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('a fingerprint in a link pins nothing', async ({ page, visit, fixture }) => {
  await visit(`run/${fixture.run(FAILED).bundle}?key=${fixture.signer.fingerprint}`);
  await expect(page.getByText('Signer matches this link')).toBeVisible();
  await expectAnswers(page, { signed: 'Yes, key not pinned' });
});
