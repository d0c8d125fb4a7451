import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { LaunchOptions } from '@playwright/test';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

const DISABLED = [
  // Each new window would start renderers for an address bar that nobody sees.
  ...['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'InitialWebUI', 'SpareRendererForSitePerProcess'],
  // This list replaces Playwright's, so it repeats the part of that which these tests need.
  ...['HttpsUpgrades', 'HttpsFirstBalancedModeAutoEnable', 'PaintHolding', 'DestroyProfileOnBrowserClose'],
  ...['AvoidUnnecessaryBeforeUnloadCheckSync', 'MediaRouter', 'OptimizationHints', 'NetworkTimeServiceQuerying'],
];

/** A name that is not localhost, so a page served under it is no secure context. It resolves to this machine. */
export const PLAIN_HOST = 'viewer.test';

/** The Chromium of PATCHDESK_CHROMIUM, or one on PATH. `undefined` leaves Playwright to use its own. */
export function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
  return process.env.PATCHDESK_CHROMIUM || onPath;
}

export function launchOptions(args: string[] = []): LaunchOptions {
  const executablePath = findChromium();
  return {
    // The channel selects Playwright's whole browser. Its headless shell is a different program.
    ...(executablePath ? { executablePath } : { channel: 'chromium' }),
    args: [
      `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1`,
      '--no-proxy-server',
      '--disable-gpu',
      `--disable-features=${DISABLED}`,
      ...args,
    ],
  };
}
