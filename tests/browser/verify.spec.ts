import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { patchdesk, scratch } from '../support/cli.ts';
import { flipByte } from '../support/forge.ts';
import { expectAccessible } from './support/axe.ts';
import { drop } from './support/drop.ts';
import { CORRECTED, FAILED } from './support/fixture.ts';
import { commandsIn } from './support/publish.ts';
import { smallEvidence } from './support/small-evidence.ts';
import { button, downloaded, expect, expectAnswers, link, test, title, verifyEverything } from './support/test.ts';

test('Verify everything works in a worker, shows its progress and counts what it did', async ({
  page,
  visit,
  host,
  fixture,
}) => {
  const bundles = fixture.runs.filter(({ state }) => state === 'published' || state === 'sealed');
  let release = (): void => {};
  const held = new Promise<undefined>((resolve) => {
    release = () => resolve(undefined);
  });
  host.intercept = (path) => (path.includes(fixture.run(FAILED).bundle) ? held : undefined);
  await visit('verify');
  await button(page, 'Verify everything').click();
  await expect(page.getByText(new RegExp(`^\\d+ of ${bundles.length} bundles verified`))).toBeVisible();
  expect(page.workers()).toHaveLength(1);
  await button(page, 'Stop').click();
  await expect.poll(() => page.workers().length).toBe(0);

  release();
  const result = await verifyEverything(page);
  await expect(result).toContainText(`${bundles.length} bundles read`);
  await expect(result).toContainText('3 withheld and not recomputed), no problems');
  await expectAnswers(page, { intact: 'Yes', bound: 'Yes', verdicts: 'Partly', complete: 'Yes' });
  await expectAccessible(page, 'verify');
});

test('a downloaded zip, once dropped, opens like any run and outlasts a reload', async ({
  page,
  visit,
  host,
  fixture,
}) => {
  const { bundle, summary } = fixture.run(CORRECTED);
  await visit(`run/${bundle}`);
  const zip = await downloaded(page, () => button(page, 'Download bundle').click());
  await link(page, /^Verify$/).click();
  host.asked.length = 0;
  await drop(page, join(scratch({ [zip.name]: zip.bytes }), zip.name));
  await expectAnswers(page, { intact: 'Yes', verdicts: 'Yes', complete: 'Not checked' });
  await expect(page.getByRole('row', { name: 'run.json' })).toContainText('intact');
  await expectAccessible(page, 'verify-dropped');
  await link(page, 'Open the run').click();
  await page.reload();
  await expect(title(page)).toHaveText(summary.title);
  await expect(page.getByText(`You are reading ${zip.name}`)).toBeVisible();
  expect(host.asked.filter((path) => path.includes(bundle))).toEqual([]);
});

test('a dropped bundle folder with one changed byte names the file', async ({ page, visit, fixture }) => {
  const folder = join(fixture.copyEvidence(), fixture.run(FAILED).bundle);
  flipByte(join(folder, 'task.json'));
  await visit('verify');
  await drop(page, folder);
  await expectAnswers(page, { intact: 'No' });
  await expect(page.getByRole('row', { name: 'task.json' })).toContainText('changed');
  await link(page, 'Open the bundle').click();
  await expect(title(page)).toHaveText('This run failed verification');
});

test('a chosen evidence folder has all the pages of a site', async ({ page, visit, fixture }) => {
  await visit('verify');
  await page.getByLabel('Choose a folder').setInputFiles(fixture.evidence);
  await expect(page.getByRole('region', { name: 'The evidence that you dropped' })).toContainText('no problems');
  await link(page, 'Open its runs').click();
  await expect(page.getByRole('status')).toHaveText(`${fixture.runs.length} runs`);
  await link(page, 'Doubling is off').click();
  await expectAnswers(page, { intact: 'Yes', complete: 'Yes' });
  await expect(page.getByText('You are reading evidence')).toBeVisible();
});

test('what is not evidence, and a mistyped fingerprint, are refused with the cause', async ({
  page,
  visit,
  fixture,
}) => {
  await visit('verify');
  await page
    .getByLabel('Choose a file')
    .setInputFiles({ name: 'notes.zip', mimeType: 'application/zip', buffer: Buffer.from('notes') });
  await expect(page.getByRole('alert')).toContainText(/zip/);
  await drop(page, scratch({ 'a.txt': 'a', 'b.txt': 'b' }));
  await expect(page.getByRole('alert')).toContainText('holds neither a bundle');
  await drop(page, join(fixture.site, 'index.html'));
  await expect(page.getByRole('alert')).toContainText('For a site, give its whole folder');
  await drop(page, join(fixture.evidence, fixture.run(FAILED).bundle, 'manifest.json'));
  await expect(page.getByRole('alert')).toContainText('Drop the folder that holds it');
  await page.getByLabel('Fingerprint from the publisher').fill('abc');
  await button(page, /^Pin$/).click();
  await expect(page.getByText('A fingerprint is 64 hexadecimal digits.')).toBeVisible();
});

test('a site and a single-file site can be dropped, and a page from disk explains a folder that it may not read', async ({
  page,
  fixture,
}) => {
  const file = join(scratch(), 'review.html');
  await commandsIn(fixture.folder, fixture.seed)('site', file, '--single-file');
  await page.goto(`${pathToFileURL(file)}#/verify`);
  await drop(page, fixture.site);
  await expect(page.getByRole('alert')).toContainText('opened from disk read a dropped folder. Use “Choose a folder”');
  const result = page.getByRole('region', { name: 'The evidence that you dropped' });
  await page.getByLabel('Choose a folder').setInputFiles(fixture.site);
  await expect(result).toContainText('no problems');
  await drop(page, file);
  await expect(page.getByText('You are reading review.html')).toBeVisible();
  await expect(result).toContainText('no problems');
});

test('the command for a folder’s dropped contents verifies all of them', async ({ page, visit }) => {
  const { evidence, passed, failed } = await smallEvidence();
  flipByte(join(evidence, [passed, failed].sort()[1], 'run.json'));
  await visit('verify');
  const names = readdirSync(evidence).filter((name) => !name.startsWith('.'));
  await drop(page, ...names.sort().map((name) => join(evidence, name)));
  await expectAnswers(page, { intact: 'No' });
  const command = await page.locator('pd-command pre').first().innerText();
  expect(command).toBe('patchdesk verify .');
  expect((await patchdesk(command.split(' ').slice(1), { cwd: evidence })).code).toBe(1);
});

test('only a later visit is said to extend an earlier one', async ({ page, visit }) => {
  await visit('runs');
  await expect(page.locator('tbody tr').first()).toBeVisible();
  await link(page, /^Verify$/).click();
  await expect(await verifyEverything(page)).toContainText('This browser now remembers the index');
  await page.reload();
  await expect(page.getByText('extends the one that this browser saw here before')).toBeVisible();
});

test('a changed segment of the index is not excused as a failed download', async ({ page, visit, host }) => {
  const { evidence } = await smallEvidence();
  const segments = join(evidence, 'index/segments');
  flipByte(join(segments, readdirSync(segments)[0]));
  host.evidence = evidence;
  await visit('verify');
  const result = await verifyEverything(page);
  await expect(result.locator('[data-question=intact]')).toContainText('a file that it needs did not verify');
  await expect(result).not.toContainText('does not mean it was changed');
});
