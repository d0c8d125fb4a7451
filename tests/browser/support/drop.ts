import type { Page } from '@playwright/test';

/** Drops files or folders from the disk, as the operating system does. */
export async function drop(page: Page, ...paths: string[]): Promise<void> {
  const zone = page.locator('.drop-zone');
  await zone.scrollIntoViewIfNeeded();
  const { x = 0, y = 0 } = (await zone.boundingBox()) ?? {};
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await session.send('Input.dispatchDragEvent', { type, x: x + 20, y: y + 20, data });
  }
}
