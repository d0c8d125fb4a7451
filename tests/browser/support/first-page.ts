import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import type { Host } from './host.ts';

export const FIRST_PAGE_KB = 70;

/** The gzipped size of every script that the start page loads, up to the moment when it shows a verified run. */
export async function firstPageScripts(page: Page, host: Host, site: string) {
  // The run is derived after it is shown. Holding that code back proves that the page does not wait for it.
  await page.route('**/derive-*.js', () => {});
  await page.goto(host.url);
  await page.locator('.answers').waitFor();
  const scripts = host.asked.filter((path) => path.endsWith('.js'));
  return scripts.map((path) => ({ path, kb: gzipSync(readFileSync(join(site, path))).length / 1000 }));
}
