import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { disclose, retract } from '../../runner/src/publish/amend.ts';
import { verifyPlace } from '../../runner/src/publish/verify.ts';
import { signBundle } from '../../shared/evidence/bundle/pack.ts';
import type { Answers } from '../../shared/evidence/problems.ts';
import { scratch } from '../support/cli.ts';
import { operator, publishRuns } from '../support/evidence.ts';
import { dropRun, flipByte, forger, rewriteIndex, writeFiles } from '../support/forge.ts';
import { sampleRun } from '../support/sample-runs.ts';
import { CORRECTED } from './support/fixture.ts';
import { withLargeIndex } from './support/large-index.ts';
import { smallEvidence } from './support/small-evidence.ts';
import { button, expect, expectAnswers, link, test, title, verifyEverything } from './support/test.ts';

// The host lets a browser cache every file for ten minutes. Nothing here may intercept requests in the browser,
// because that turns its cache off.

const VERIFIED = 'Verified in this browser';
const WORDS = { yes: /^Yes/, no: /^No$/, partly: /^Partly$/, unknown: /^Not checked$/ };

test.beforeEach(({ guard }) => guard.allowFailedRequests());

/** Follows a link in the open tab, with no reload. */
async function follow(page: Page, route: string): Promise<void> {
  await page.evaluate((hash) => location.assign(hash), `#/${route}`);
}

async function expectSameAnswers(page: Page, answers: Answers, name: string): Promise<void> {
  for (const [question, answer] of Object.entries(answers)) {
    await expect(page.locator(`[data-question=${question}] dd`).first(), `${name}: ${question}`).toHaveText(
      WORDS[answer],
    );
  }
}

test('a run that was changed or deleted after it was read fails, is named, and has its row marked', async ({
  page,
  visit,
  host,
}) => {
  const { evidence, failed, passed, task } = await smallEvidence();
  host.evidence = evidence;
  await visit(`run/${failed}`);
  await expect(page.getByText(VERIFIED)).toBeVisible();
  await visit(`run/${failed}`);
  await expect(page.getByText(VERIFIED)).toBeVisible();
  expect(
    host.asked.filter((path) => /^assets\/index.*js$/.test(path)),
    'the browser does cache',
  ).toHaveLength(1);

  flipByte(join(evidence, failed, 'run.json'));
  await page.reload();
  await expect(title(page)).toHaveText('This run failed verification');
  await expect(page.getByRole('main')).toContainText(`a run of ${task} by sample-model, with the outcome failed`);
  await link(page, /^Runs$/).click();
  const marked = page.getByRole('row').filter({ hasText: 'Failed verification' });
  await expect(marked.getByRole('link')).toHaveAttribute('href', `#/run/${failed}`);

  await follow(page, `run/${passed}`);
  await expect(page.getByText(VERIFIED)).toBeVisible();
  rmSync(join(evidence, passed), { recursive: true });
  await page.reload();
  await expect(title(page)).toHaveText('This run failed verification');

  await visit('verify');
  await expect(await verifyEverything(page)).toContainText(`a run of ${task} by sample-model, with the outcome passed`);
  await link(page, /^Runs$/).click();
  await expect(marked).toHaveCount(2);
});

test('Verify everything sees a history that was rewritten under an open tab, and remembers the heads that it reads', async ({
  page,
  visit,
  host,
}) => {
  const { workspace, evidence, failed } = await smallEvidence();
  host.evidence = evidence;
  await visit('verify');
  await expect(page.getByText('This browser now remembers the index')).toBeVisible();
  const earlier = join(scratch(), 'evidence');
  cpSync(evidence, earlier, { recursive: true });
  await publishRuns(workspace, [await sampleRun('later', { campaign: 'second' })]);
  await expect(await verifyEverything(page)).toContainText(/lists 3 runs. The index extends.*no problems/s);

  const warning = page.getByRole('alert').filter({ hasText: 'History was rewritten' });
  host.evidence = earlier;
  await page.reload();
  await expect(warning).toBeVisible();

  host.evidence = evidence;
  await page.reload();
  await expect(page.getByText('The index extends the one')).toBeVisible();
  await dropRun(evidence, failed, operator, { fromPlan: true });
  await expect(await verifyEverything(page)).toContainText(/does not extend.*1 problem/s);
  await expectAnswers(page, { intact: 'Yes', complete: 'No' });
  await expect(warning).toBeVisible();
});

test('an open tab follows a disclosure, a retraction and a new run, and accuses nobody', async ({
  page,
  visit,
  host,
}) => {
  const { workspace, evidence, passed, failed } = await smallEvidence({ seal: true });
  host.evidence = evidence;
  await visit(`run/${passed}`);
  await expectAnswers(page, { verdicts: 'Partly' });
  await link(page, /^Runs$/).click();
  await expect(page.getByRole('status')).toHaveText('2 runs');

  await disclose(workspace, ['good'], operator);
  await follow(page, `run/${passed}`);
  await expectAnswers(page, { intact: 'Yes', verdicts: 'Yes' });

  await retract(workspace, ['bad'], 'It quotes a customer.', operator);
  await follow(page, `run/${failed}`);
  await expect(page.getByText('It quotes a customer.')).toBeVisible();

  await publishRuns(workspace, [await sampleRun('later', { campaign: 'second' })]);
  await follow(page, 'run/later');
  await expect(page.getByText(VERIFIED)).toBeVisible();
  await link(page, /^Runs$/).click();
  await expect(page.getByRole('status')).toHaveText('3 runs');
  await expect(page.getByRole('alert')).toHaveCount(0);
});

for (const route of ['run/bad', 'verify']) {
  test(`a retraction that comes while ${route} is being read is no fault`, async ({ page, visit, host }) => {
    const { workspace, evidence, failed } = await smallEvidence();
    host.evidence = evidence;
    let retraction: Promise<unknown> | undefined;
    host.intercept = async (path) => {
      if (path.includes(failed)) retraction ??= retract(workspace, ['bad'], 'It quotes a customer.', operator);
      return retraction?.then(() => undefined);
    };
    await visit(route);
    if (route === 'verify') await expect(await verifyEverything(page)).toContainText(/no problems.*1 retracted/s);
    else await expect(page.getByText('It quotes a customer.')).toBeVisible();
  });
}

test('a run that the whole index lacks is not trusted', async ({ page, visit, host }) => {
  const { evidence, failed } = await smallEvidence();
  host.evidence = evidence;
  await rewriteIndex(
    evidence,
    (entries) => entries.filter((each) => each.kind !== 'run' || each.bundle !== failed),
    operator,
  );
  await visit(`run/${failed}`);
  await expect(title(page)).toHaveText('This run is not trusted');
  await expect(page.getByRole('alert')).toContainText('No index lists this bundle.');
  await expectSameAnswers(page, (await verifyPlace(page.url())).answers, 'unlisted');
  await expectAnswers(page, { complete: 'No' });
});

test('a head that is not found is a missing file, and no rewritten history', async ({ page, visit, host }) => {
  await visit('verify');
  await expect(page.getByText('This browser now remembers the index')).toBeVisible();
  host.intercept = (path) => (path.includes('index/heads/') ? { status: 404, body: '' } : undefined);
  await page.reload();
  await expect(await verifyEverything(page)).toContainText('The file is missing.');
  await expect(page.getByRole('alert')).toHaveText([/The index failed verification/]);
});

test('a 503 accuses nobody and counts nothing, on any page', async ({ page, visit, host, fixture }) => {
  const failing = (pattern: RegExp) => (path: string) => (pattern.test(path) ? { status: 503, body: '' } : undefined);
  const expectPage = async (route: string, words: string): Promise<void> => {
    await follow(page, route);
    await expect(page.getByRole('main'), route).toContainText(words);
    await expect(page.getByRole('alert'), route).toHaveCount(0);
  };
  host.intercept = failing(/run\.json$/);
  await visit();
  await expectPage('', 'The record chosen for this page could not be read');
  await expectPage('task/regression', 'The run that holds this task could not be read');

  host.intercept = failing(/heads\.txt$/);
  await expectPage('runs', 'Could not load the index again, so this is an earlier one');
  await expect(page.getByRole('status')).toHaveText(`${fixture.runs.length} runs`);
  await page.reload();
  await expectPage('task/regression', 'Could not look up this task');
  await expectPage(`run/${fixture.run(CORRECTED).summary.id}`, 'Could not look up this run');
  await expectPage('compare', 'No runs can be shown');
  await expectPage('verify', 'The index could not be read in full');
  await expect(await verifyEverything(page)).not.toContainText(/lists 0|problem/);

  host.intercept = undefined;
  await expectPage('runs', `${fixture.runs.length} runs`);
  await expect(page.getByText('Could not load')).toHaveCount(0);
});

test('a pin in one tab holds in another at once', async ({ page, visit, host, context, fixture }) => {
  await visit(`run/${fixture.run(CORRECTED).bundle}`);
  await expect(page.getByText(VERIFIED)).toBeVisible();
  const other = await context.newPage();
  await other.goto(`${host.url}#/verify`);
  await other.getByLabel('Fingerprint from the publisher').fill(forger.fingerprint);
  await button(other, /^Pin$/).click();
  await expect(title(page)).toHaveText('This run is not trusted');
  await button(other, 'Unpin this key').click();
  await expect(page.getByText(VERIFIED)).toBeVisible();
});

test('a changed note of disclosure or signature file gives the answers of the command', async ({
  page,
  visit,
  host,
}) => {
  const { workspace, evidence, passed: disclosed, failed: sealed } = await smallEvidence({ seal: true });
  await disclose(workspace, ['good'], operator);
  const sign = (signer: typeof operator, seal: boolean) => (file: string, bundle: string) => {
    const files = { 'manifest.json': readFileSync(join(file, '../manifest.json'), 'utf8') };
    writeFiles(join(file, '..'), Object.entries(signBundle({ bundle, files }, signer, seal)));
  };
  const changes: [bundle: string, name: string, change: (file: string, bundle: string) => void][] = [
    [disclosed, 'disclosed.txt', (file) => flipByte(file)],
    [disclosed, 'disclosed.txt', (file) => rmSync(file)],
    [disclosed, 'manifest.dsse.json', (file) => writeFileSync(file, '{}')],
    [sealed, 'manifest.dsse.json', (file) => flipByte(file)],
    [sealed, 'manifest.dsse.json', (file) => rmSync(file)],
    [sealed, 'manifest.dsse.json', sign(operator, false)],
    [sealed, 'manifest.dsse.json', sign(forger, true)],
  ];
  for (const [number, [bundle, name, change]] of changes.entries()) {
    host.evidence = join(scratch(), 'evidence');
    cpSync(evidence, host.evidence, { recursive: true });
    change(join(host.evidence, bundle, name), bundle);
    const { answers } = await verifyPlace(join(host.evidence, bundle));
    expect(Object.values(answers), `case ${number}`).toContain('no');
    expect((await verifyPlace(`${host.url}#/run/${bundle}`)).answers, `case ${number}`).toEqual(answers);
    await visit(`run/${bundle}`);
    await expectSameAnswers(page, answers, `case ${number}`);
    await link(page, 'Go to Verify').click();
    await verifyEverything(page);
    await expectSameAnswers(page, (await verifyPlace(host.evidence)).answers, `case ${number}, everything`);
  }
});

test('a large index is read for a run that another key signed', async ({ page, visit, host, fixture }) => {
  const { bundle } = fixture.run(CORRECTED);
  host.evidence = await withLargeIndex(fixture.evidence, 1001, fixture.signer);
  const files = { 'manifest.json': readFileSync(join(host.evidence, bundle, 'manifest.json'), 'utf8') };
  writeFiles(join(host.evidence, bundle), Object.entries(signBundle({ bundle, files }, forger)));
  await visit(`run/${bundle}`);
  await expectAnswers(page, { signed: 'No', complete: 'Yes' });
});
