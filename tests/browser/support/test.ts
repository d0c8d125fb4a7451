import { readFile } from 'node:fs/promises';
import { test as base, expect, type Locator, type Page } from '@playwright/test';
import type { Question } from '../../../shared/evidence/problems.ts';
import { FIXTURE_VARIABLE, type Fixture, openFixture } from './fixture.ts';
import { type Host, startHost } from './host.ts';

export { expect };

interface Guard {
  /** Chromium logs an error for each request that fails. A test that makes one fail says so. */
  allowFailedRequests(): void;
}

interface Tools {
  host: Host;
  guard: Guard;
  /** Loads the site afresh at a link such as `runs?q=x`. */
  visit(route?: string): Promise<void>;
}

export const test = base.extend<Tools, { fixture: Fixture }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  fixture: [async ({}, use) => use(await openFixture(process.env[FIXTURE_VARIABLE] ?? '')), { scope: 'worker' }],

  host: async ({ fixture }, use) => {
    const host = await startHost(fixture.site);
    await use(host);
    await host.close();
  },

  visit: async ({ page, host }, use) => {
    await use(async (route = '') => {
      if (page.url() !== 'about:blank') await page.goto('about:blank');
      await page.goto(`${host.url}#/${route}`);
    });
  },

  // Every test fails on a request to another origin, a console error, an uncaught exception or a dialog.
  guard: [
    async ({ page }, use) => {
      const faults: string[] = [];
      let origin = '';
      let mayFail = false;
      page.on('request', (request) => {
        const url = new URL(request.url());
        if (request.isNavigationRequest() && ['http:', 'file:'].includes(url.protocol)) origin ||= url.origin;
        if (url.origin !== origin && url.protocol !== 'data:') faults.push(`A request to ${url}`);
      });
      page.on('console', (message) => {
        const isExcused = mayFail && /Failed to load resource|blocked by CORS policy/.test(message.text());
        if (message.type() === 'error' && !isExcused) faults.push(`${message.text()} (${message.location().url})`);
      });
      page.on('pageerror', (error) => faults.push(String(error.stack)));
      page.on('dialog', (dialog) => {
        faults.push(`A dialog: ${dialog.message()}`);
        void dialog.dismiss();
      });
      await use({
        allowFailedRequests() {
          mayFail = true;
        },
      });
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

export function title(page: Page): Locator {
  return page.getByRole('heading', { level: 1 });
}

export function button(page: Page | Locator, name: string | RegExp): Locator {
  return page.getByRole('button', { name });
}

export function link(page: Page | Locator, name: string | RegExp): Locator {
  return page.getByRole('link', { name });
}

/** Holds the page's first answer to each of these questions. */
export async function expectAnswers(page: Page, answers: Partial<Record<Question, string>>): Promise<void> {
  for (const [question, answer] of Object.entries(answers)) {
    await expect(page.locator(`[data-question=${question}] dd`).first(), question).toHaveText(answer);
  }
}

export async function downloaded(page: Page, act: () => Promise<unknown>) {
  const [download] = await Promise.all([page.waitForEvent('download'), act()]);
  const bytes = await readFile(await download.path());
  return { name: download.suggestedFilename(), bytes, text: bytes.toString() };
}

export async function verifyEverything(page: Page): Promise<Locator> {
  await button(page, 'Verify everything').click();
  const result = page.getByRole('region', { name: 'This site’s evidence' });
  await expect(result).toContainText(/bundles? read/);
  return result;
}

/** Opens a run's sentence on verification to its five questions. */
export async function openQuestions(page: Page): Promise<void> {
  await page.locator('.verification > summary').click();
}
