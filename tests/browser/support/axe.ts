import { join } from 'node:path';
import type { Page } from '@playwright/test';
import axe from 'axe-core';
import { DESKTOP, expectNoSidewaysScroll, PHONE } from './hands.ts';
import { expect } from './test.ts';

const WCAG_22_AA = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'];

/** Both themes and both widths, in two passes: the colours do not depend on the width. */
const LOOKS = [
  { colorScheme: 'dark', viewport: PHONE },
  { colorScheme: 'light', viewport: DESKTOP },
] as const;

/** Holds the page as it stands to WCAG 2.2 AA. With PATCHDESK_SCREENSHOTS set, it also saves pictures in that folder. */
export async function expectAccessible(page: Page, name: string): Promise<void> {
  await expect(page.locator('.loading')).toHaveCount(0);
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  for (const { colorScheme, viewport } of LOOKS) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    const violations = await page.evaluate(async (tags) => {
      // At the top, no sticky bar lies over a control.
      scrollTo(0, 0);
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
        runOnly: tags,
        resultTypes: ['violations'],
        preload: false,
      });
      return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    }, WCAG_22_AA);
    const folder = process.env.PATCHDESK_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage: true });
    expect.soft(violations, `${name}, ${colorScheme}`).toEqual([]);
    await expectNoSidewaysScroll(page);
  }
}
