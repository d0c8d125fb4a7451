import type { Locator, Page } from '@playwright/test';
import { expect } from './test.ts';

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };

const MOST_TABS = 250;

/** How a person works the page. */
export interface Hands {
  press(target: Locator): Promise<void>;
  type(target: Locator, text: string): Promise<void>;
  /** Chooses the option of a menu whose label begins with these words. */
  choose(menu: Locator, label: string): Promise<void>;
}

export async function expectNoSidewaysScroll(page: Page): Promise<void> {
  const beyond = await page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
  expect(beyond, 'pixels beyond the right edge').toBeLessThanOrEqual(0);
}

function pointer(page: Page, how: 'click' | 'tap'): Hands {
  return {
    async press(target) {
      await target.waitFor();
      await expectNoSidewaysScroll(page);
      await target[how]();
    },
    type: (target, text) => target.fill(text),
    async choose(menu, label) {
      const value = await menu.locator('option', { hasText: label }).first().getAttribute('value');
      await menu.selectOption(value);
    },
  };
}

function keyboard(page: Page): Hands {
  const reach = async (target: Locator): Promise<void> => {
    for (let tabs = 0; tabs < MOST_TABS; tabs++) {
      const key = await target.evaluate((element) => {
        const from = document.activeElement ?? document.body;
        if (from === element) return null;
        return from.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING ? 'Tab' : 'Shift+Tab';
      });
      if (!key) return expect(target).toBeInViewport();
      await page.keyboard.press(key);
    }
    throw new Error(`The Tab key does not reach ${target}.`);
  };
  const type = async (target: Locator, text: string): Promise<void> => {
    await reach(target);
    await page.keyboard.type(text);
  };
  return {
    async press(target) {
      await reach(target);
      await page.keyboard.press((await target.getAttribute('type')) === 'radio' ? 'Space' : 'Enter');
    },
    type,
    choose: type,
  };
}

export const WAYS = [
  { name: 'by mouse', options: { viewport: DESKTOP }, hands: (page: Page) => pointer(page, 'click') },
  { name: 'by keyboard', options: { viewport: DESKTOP }, hands: keyboard },
  {
    name: 'by touch at 360 px',
    options: { viewport: PHONE, hasTouch: true },
    hands: (page: Page) => pointer(page, 'tap'),
  },
];
