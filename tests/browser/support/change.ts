import type { Locator, Page } from '@playwright/test';
import { DESKTOP, PHONE } from './hands.ts';
import { expect, link } from './test.ts';

export const BROKE = 'Did it break anything?';
export const FIXES = 'What does it fix?';
export const EDITED = 'Were tests edited?';
export const CHECKED = 'Which lines do the tests check?';

export function answerTo(page: Page, question: string): Locator {
  return page.locator('.questions > li').filter({ hasText: question });
}

export async function expectQuestionsFirst(page: Page): Promise<void> {
  for (const viewport of [PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    for (const question of [BROKE, FIXES, EDITED, CHECKED]) {
      await expect(link(page, question)).toBeInViewport({ ratio: 1 });
      await expect(answerTo(page, question).locator('.status')).toBeInViewport({ ratio: 1 });
    }
  }
}
