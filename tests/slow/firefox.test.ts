import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, launch, type Page } from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Host, startHost } from '../browser/support/host.ts';
import { smallEvidence } from '../browser/support/small-evidence.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { flipByte } from '../support/forge.ts';

// Playwright drives only its own build of Firefox. Puppeteer drives a stock one, over WebDriver BiDi.
const FIREFOX = spawnSync('sh', ['-c', 'command -v firefox-esr'], { encoding: 'utf8' }).stdout?.trim();
const ALL_YES = ['Yes', 'Yes', 'Yes', 'Yes, key not pinned', 'Yes'];
const PATIENCE = { timeout: 60_000 };

describe.skipIf(!FIREFOX)('in Firefox', () => {
  const downloads = scratch();
  const faults: unknown[] = [];
  let browser: Browser;
  let page: Page;
  let host: Host;
  let made: Awaited<ReturnType<typeof smallEvidence>>;

  const textsOf = (selector: string) => page.$$eval(selector, (all) => all.map((each) => each.textContent?.trim()));
  const expectText = (text: string) =>
    expect.poll(async () => (await textsOf('main')).join(), PATIENCE).toContain(text);
  const expectAnswers = (answers: string[]) =>
    expect.poll(() => textsOf('[data-question] dd:first-of-type'), PATIENCE).toEqual(answers);
  const press = async (selector: string, text: string) => {
    const place = async () => (await textsOf(selector)).findIndex((each) => each?.includes(text));
    await expect.poll(place, { ...PATIENCE, message: text }).not.toBe(-1);
    await (await page.$$(selector))[await place()]?.click();
  };
  const openFirstRun = async () => {
    await press('nav a', 'Runs');
    await press('tbody a', '');
  };

  beforeAll(async () => {
    made = await smallEvidence();
    const cwd = made.workspace.folder;
    for (const target of [['site'], ['review.html', '--single-file']]) {
      expect((await patchdesk(['site', ...target], { cwd })).code).toBe(0);
    }
    host = await startHost(join(cwd, 'site'));
    browser = await launch({
      browser: 'firefox',
      executablePath: FIREFOX,
      // Without names, Firefox's own services reach no other host.
      extraPrefsFirefox: {
        'network.dns.disabled': true,
        'browser.download.folderList': 2,
        'browser.download.dir': downloads,
      },
    });
    page = await browser.newPage();
    page.on('pageerror', (error) => faults.push(error));
  });

  afterAll(async () => {
    await browser?.close();
    await host?.close();
    expect(faults).toEqual([]);
  });

  test('a site opens and verifies, and a byte that was changed since then fails', async () => {
    await page.goto(host.url);
    await openFirstRun();
    await expectText('Verified in this browser');
    await expectAnswers(ALL_YES);
    await press('nav a', 'Verify');
    await press('button', 'Verify everything');
    await expectText('no problems');

    host.evidence = join(scratch(), 'evidence');
    cpSync(made.evidence, host.evidence, { recursive: true });
    flipByte(join(host.evidence, made.passed, 'run.json'));
    await press('button', 'Verify everything');
    await expectText('1 problem');
    await page.evaluate((hash) => location.assign(hash), `#/run/${made.passed}`);
    await expectText('This run failed verification');
  });

  test('the single file opens from disk, verifies, and exports a bundle that the command verifies', async () => {
    await page.goto(pathToFileURL(join(made.workspace.folder, 'review.html')).href);
    await openFirstRun();
    await expectText('Verified in this browser');
    await expectAnswers(ALL_YES);
    await press('button', 'Download bundle');
    const saved = () => readdirSync(downloads).map((name) => join(downloads, name));
    const isSaved = (path: string) => path.endsWith('.zip') && readFileSync(path).length > 0;
    await expect.poll(() => saved().map(isSaved), PATIENCE).toEqual([true]);
    expect((await patchdesk(['verify', ...saved(), '--json'])).json()).toMatchObject({ intact: true, signed: true });
    await press('nav a', 'Verify');
    await press('button', 'Verify everything');
    await expectText('no problems');
  });
});
