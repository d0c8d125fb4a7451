import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { sha256 } from '../../shared/digest.ts';
import { REPOSITORY, scratch } from '../support/cli.ts';
import { flipByte } from '../support/forge.ts';
import { expectAccessible } from './support/axe.ts';
import { PLAIN_HOST } from './support/chromium.ts';
import { CORRECTED, FAILED } from './support/fixture.ts';
import type { Reply } from './support/host.ts';
import { commandsIn } from './support/publish.ts';
import { button, downloaded, expect, expectAnswers, link, test, title, verifyEverything } from './support/test.ts';

const ALL_YES = { intact: 'Yes', bound: 'Yes', verdicts: 'Yes', signed: 'Yes, key not pinned', complete: 'Yes' };

test('a run verifies under a sub-path of a host with gzip and no Range, and its view survives a reload', async ({
  page,
  visit,
  fixture,
}) => {
  await visit(`run/${fixture.run(CORRECTED).summary.id}`);
  await expectAnswers(page, ALL_YES);
  await button(page, /two-pages, Starting code/).click();
  await link(page, 'Split').click();
  await page.reload();
  await expect(page.locator('.detail')).toContainText('Starting code');
  await expect(page.locator('.code.split .token-keyword').first()).toBeVisible();
});

const FAILURES: Record<string, Reply> = {
  'a web page in place of a file': { status: 200, type: 'text/html', body: '<!doctype html><title>Home</title>' },
  'a server error': { status: 503, body: 'Try later' },
};

for (const [name, reply] of Object.entries(FAILURES)) {
  test(`${name} is "could not load", not tampering`, async ({ page, visit, host, fixture, guard }) => {
    guard.allowFailedRequests();
    host.intercept = (path) => (path.endsWith('/run.json') ? reply : undefined);
    await visit(`run/${fixture.run(FAILED).bundle}`);
    await expect(title(page)).toHaveText('Could not load this run');
    await expectAnswers(page, { intact: 'Not checked', verdicts: 'Not checked' });
    await expect(page.getByRole('alert')).toHaveCount(0);
    host.intercept = undefined;
    await button(page, 'Try again').click();
    await expectAnswers(page, ALL_YES);

    host.intercept = (path) => (path.endsWith('heads.txt') ? reply : undefined);
    await visit('runs');
    await expect(page.getByText('Could not load the whole index')).toBeVisible();
    await expect(page.getByRole('alert')).toHaveCount(0);
  });
}

test('plain HTTP off localhost, which has no crypto.subtle, still verifies and still refuses', async ({
  page,
  host,
  fixture,
}) => {
  const { bundle } = fixture.run(FAILED);
  const site = host.url.replace('127.0.0.1', PLAIN_HOST);
  await page.goto(`${site}#/run/${bundle}`);
  expect(await page.evaluate(() => 'subtle' in crypto)).toBe(false);
  await expectAnswers(page, ALL_YES);

  host.evidence = fixture.copyEvidence();
  flipByte(join(host.evidence, bundle, 'run.json'));
  await page.reload();
  await expect(title(page)).toHaveText('This run failed verification');
  await link(page, 'Go to Verify').click();
  await expect(await verifyEverything(page)).toContainText('1 problem');
});

test('index.html opened from disk explains itself, and offers the single file', async ({ page, fixture, guard }) => {
  guard.allowFailedRequests();
  await page.goto(pathToFileURL(join(fixture.site, 'index.html')).href);
  await expect(page.getByRole('main')).toHaveCSS('opacity', '1');
  await expect(page.getByRole('main')).toContainText('patchdesk site DIR --single-file');
  await expectAccessible(page, 'from-disk');
});

test('the single file opens from disk, verifies, highlights and exports', async ({ page, fixture }) => {
  const file = join(scratch(), 'review.html');
  await commandsIn(fixture.folder, fixture.seed)('site', file, '--single-file');
  const requests: string[] = [];
  page.on('request', (request) => request.url().startsWith('file:') && requests.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await link(page, 'Open this run').first().click();
  await expectAnswers(page, ALL_YES);
  await expect(page.locator('.token-keyword').first()).toBeVisible();
  expect((await downloaded(page, () => button(page, 'Download patch').click())).text).toContain('+++ b/client.py');
  await link(page, /^Verify$/).click();
  await expect(await verifyEverything(page)).toContainText('no problems');
  expect(requests).toHaveLength(1);
});

test('line ends that git changed are named as such, and still fail', async ({ page, visit, host, fixture }) => {
  const { bundle } = fixture.run(FAILED);
  host.evidence = fixture.copyEvidence();
  const file = join(host.evidence, bundle, 'SHA256SUMS');
  writeFileSync(file, readFileSync(file, 'utf8').replaceAll('\n', '\r\n'));
  await visit(`run/${bundle}`);
  await expect(title(page)).toHaveText('This run failed verification');
  await expect(page.getByRole('alert')).toContainText('core.autocrlf');
});

test('evidence in the frozen format of version 1 verifies, and each of its runs opens', async ({
  page,
  visit,
  host,
}) => {
  host.evidence = join(REPOSITORY, 'tests/frozen/evidence-v1');
  await visit('verify');
  await expect(await verifyEverything(page)).toContainText('no problems');
  await link(page, /^Runs$/).click();
  const runs = page.locator('tbody a');
  await expect(runs.first()).toBeVisible();
  for (const run of await runs.all()) {
    await run.click();
    await expect(page.getByText(/Verified in this browser|Its files are not published/)).toBeVisible();
    await page.goBack();
  }
});

test('a bundle from a newer version says so', async ({ page, visit, host, fixture, guard }) => {
  guard.allowFailedRequests();
  host.evidence = fixture.copyEvidence();
  const manifest = JSON.parse(readFileSync(join(host.evidence, fixture.run(FAILED).bundle, 'manifest.json'), 'utf8'));
  const newer = JSON.stringify({ ...manifest, predicate: { ...manifest.predicate, format: 4 } });
  const bundle = await sha256(newer);
  mkdirSync(join(host.evidence, bundle));
  writeFileSync(join(host.evidence, bundle, 'manifest.json'), newer);
  await visit(`run/${bundle}`);
  await expect(title(page)).toHaveText('This run needs a newer viewer');
});

test('the page’s policy forbids inline script, eval and other origins', async ({ page, visit }) => {
  await visit();
  const policy = await page.locator('meta[http-equiv=Content-Security-Policy]').getAttribute('content');
  const directives = policy?.split('; ').map((directive) => directive.split(' ')) ?? [];
  expect(directives).toContainEqual(['default-src', "'none'"]);
  expect(new Set(directives.flatMap(([, ...sources]) => sources))).toEqual(new Set(["'none'", "'self'"]));
});

test('the highlighter and the walkthrough load only when they are needed', async ({ page, visit, host }) => {
  await visit();
  await link(page, 'Try it in two minutes').click();
  const play = button(page, 'Watch a recorded walkthrough');
  await expect(play).toBeVisible();
  expect(host.asked.filter((path) => /highlighter|walkthrough/.test(path))).toEqual([]);

  await play.click();
  await expect(page.getByText('A recording of this viewer')).toBeVisible();
  const video = page.locator('video');
  await expect.poll(() => video.evaluate((element: HTMLVideoElement) => element.duration)).toBeGreaterThan(50);
  await link(page, /^Tasks$/).click();
  await link(page, 'Doubling is off').click();
  await expect.poll(() => host.asked.some((path) => path.includes('highlighter'))).toBe(true);
});
