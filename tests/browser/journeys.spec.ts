import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { patchdesk, REPOSITORY, scratch } from '../support/cli.ts';
import { flipByte } from '../support/forge.ts';
import { CORRECTED, FAILED } from './support/fixture.ts';
import { WAYS } from './support/hands.ts';
import { withLargeIndex } from './support/large-index.ts';
import { MODEL } from './support/publish.ts';
import { button, downloaded, expect, expectAnswers, link, test, title } from './support/test.ts';

const TASK = join(REPOSITORY, 'runner/tasks', CORRECTED.task);

let large: string | undefined;

for (const way of WAYS) {
  test.describe(way.name, () => {
    test.use(way.options);

    test('a judge goes from the start to a failed check, its correction and the download', async ({
      page,
      visit,
      fixture,
    }) => {
      const { press } = way.hands(page);
      await visit();
      const repair = page.getByRole('region', { name: 'A repair that passed' });
      await expect(repair).toContainText('after it was told what failed');
      await press(link(repair, 'Open this run'));
      await press(button(page, /blank-middle-page, Attempt 1:\s*failed/));

      const detail = page.locator('.detail');
      await expect(detail).toBeInViewport();
      await expect(detail.locator('.expected')).toHaveText("['d', 'e']");
      await expect(detail.locator('.expected mark')).toHaveText("'e'");
      await expect(detail.locator('.observed')).toHaveText("['d']");
      await expect(detail.getByRole('row', { name: "fetch('p3')" })).toContainText('never made');

      await press(button(page, /blank-middle-page, Attempt 2 \(correction\):\s*fixed/));
      await expect(detail.locator('.observed')).toHaveText("['d', 'e']");
      await press(link(page, 'Only the correction'));
      await expect(page.locator('pd-diff del')).toContainText(['not page["items"]']);

      const zip = await downloaded(page, () => press(button(page, 'Download bundle')));
      const cwd = scratch({ [zip.name]: zip.bytes });
      const verified = await patchdesk(['verify', zip.name, '--key', fixture.signer.fingerprint], { cwd });
      expect(verified.code, verified.stdout).toBe(0);
    });

    test('a reviewer verifies, pins a key, meets a tampered bundle and exports a patch', async ({
      page,
      visit,
      host,
      fixture,
    }) => {
      const { press, type } = way.hands(page);
      const [good, tampered] = [fixture.run(CORRECTED), fixture.run(FAILED)];
      await visit('verify');
      await press(button(page, 'Verify everything'));
      await expect(page.getByRole('main')).toContainText('no problems');
      await expectAnswers(page, { intact: 'Yes', bound: 'Yes', signed: 'Yes, key not pinned', complete: 'Yes' });
      await type(page.getByLabel('Fingerprint from the publisher'), fixture.signer.fingerprint);
      await press(button(page, /^Pin$/));
      await expectAnswers(page, { signed: 'Yes, by a key you pinned' });
      await expect(page.getByRole('note')).toHaveCount(0);

      host.evidence = fixture.copyEvidence();
      flipByte(join(host.evidence, tampered.bundle, 'run.json'));
      await press(link(page, /^Runs$/));
      await press(page.locator(`a[href$="${tampered.bundle}"]`));
      await expect(title(page)).toHaveText('This run failed verification');
      await expect(page.getByRole('alert')).toContainText('run.json');

      await press(link(page, /^Runs$/));
      await press(page.locator(`a[href$="${good.bundle}"]`));
      await expectAnswers(page, { intact: 'Yes', verdicts: 'Yes', signed: 'Yes, by a key you pinned' });
      const patch = await downloaded(page, () => press(button(page, 'Download patch')));
      const cwd = scratch();
      cpSync(join(TASK, 'start'), cwd, { recursive: true });
      execFileSync('git', ['apply'], { cwd, input: patch.bytes });
      expect(readFileSync(join(cwd, 'client.py'), 'utf8')).toBe(
        readFileSync(join(TASK, 'reference/client.py'), 'utf8'),
      );

      await press(page.getByRole('radio', { name: 'Accept' }));
      await type(page.getByLabel('Note'), 'Take it.');
      const review = await downloaded(page, () => press(button(page, 'Download decision')));
      expect(JSON.parse(review.text)).toMatchObject({
        bundle: good.bundle,
        attempt: 2,
        decision: 'accept',
        note: 'Take it.',
      });
    });

    test('an operator filters 10,000 runs', async ({ page, visit, host, fixture }) => {
      const { press, type, choose } = way.hands(page);
      large ??= await withLargeIndex(fixture.evidence, 10_000, fixture.signer);
      host.evidence = large;
      await visit('runs');
      const found = page.getByRole('status');
      await expect(found).toHaveText('10,000 runs');
      await expect(page.locator('tbody tr')).toHaveCount(25);
      await expect(page.getByRole('alert')).toHaveCount(0);

      await choose(page.getByLabel('Model', { exact: true }), MODEL);
      const byModel = fixture.runs.filter(({ summary }) => summary.model === MODEL);
      await expect(found).toHaveText(`${byModel.length} of 10,000 runs`);
      await choose(page.getByLabel('Outcome', { exact: true }), 'Checks failed');
      await type(page.getByRole('searchbox'), 'order export');
      await expect(found).toHaveText('1 of 10,000 runs');

      const { bundle } = fixture.run({ ...CORRECTED, approach: 'single' });
      const csv = await downloaded(page, () => press(button(page, 'Download CSV')));
      expect(csv.text.trim().split('\r\n')).toEqual([expect.stringMatching(/^run,/), expect.stringContaining(bundle)]);
      await press(link(page, 'The order export stops'));
      await expect(page.locator('.outcome')).toContainText('10 of 11 checks passed');
      const bundles = host.asked.flatMap((path) => /^evidence\/([0-9a-f]{64})\//.exec(path)?.[1] ?? []);
      expect(new Set(bundles)).toEqual(new Set([bundle]));
    });
  });
}

test('the keys search, move, open and explain themselves, and can be turned off', async ({ page, visit }) => {
  await visit('guide');
  await expect(title(page)).toHaveText('Guide');
  await page.keyboard.press('/');
  await expect(page.getByRole('searchbox')).toBeFocused();
  await page.keyboard.type('link-header');
  const rows = page.locator('tbody a');
  await expect(rows).toHaveCount(2);
  await button(page, 'Download CSV').focus();
  for (const key of 'jjk') await page.keyboard.press(key);
  await expect(rows.first()).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(title(page)).toHaveText('Only the first page of issues is listed');

  await page.keyboard.press('?');
  await page.getByRole('dialog').getByLabel('Use single-key shortcuts').uncheck();
  await page.keyboard.press('Escape');
  await page.keyboard.press('?');
  await expect(page.getByRole('dialog')).toBeHidden();
});
