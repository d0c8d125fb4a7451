import type { Locator, Page } from '@playwright/test';
import { DESKTOP, PHONE } from './hands.ts';
import { expect } from './test.ts';

function bottomOf(target: Locator): Promise<number> {
  return target.evaluate((element) => element.getBoundingClientRect().bottom + scrollY);
}

/** Holds a run's first changed line and first failure to the first screen, or to the first two on a phone. */
export async function expectRepairFirst(page: Page): Promise<void> {
  for (const [viewport, screens] of [
    [PHONE, 2],
    [DESKTOP, 1],
  ] as const) {
    await page.setViewportSize(viewport);
    for (const selector of ['pd-diff :is(ins, del)', '.first-failure code']) {
      const target = page.locator(selector).first();
      await expect(target).toBeVisible();
      expect(await bottomOf(target), `${selector} at ${viewport.width} px`).toBeLessThanOrEqual(
        screens * viewport.height,
      );
    }
  }
  const words = await page.locator('#step-patch > h2').evaluate((heading) => {
    const range = document.createRange();
    range.selectNodeContents(heading);
    return range.getBoundingClientRect().right;
  });
  const controls = await page.locator('#step-patch > .controls').all();
  for (const each of controls) expect((await each.boundingBox())?.x, 'beside the heading').toBeGreaterThan(words);
}
