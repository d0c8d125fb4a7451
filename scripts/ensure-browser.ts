// The browser tests use the Chromium of PATCHDESK_CHROMIUM, or one on PATH. With neither, this gets Playwright's own.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { findChromium } from '../tests/browser/support/chromium.ts';

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

const found = findChromium();
if (found && !existsSync(found)) fail(`PATCHDESK_CHROMIUM names ${found}, and there is no such file.`);
if (!found) {
  // Playwright downloads nothing when it already has this build.
  const playwright = createRequire(import.meta.url).resolve('@playwright/test/cli');
  const { status } = spawnSync(process.execPath, [playwright, 'install', '--no-shell', 'chromium'], {
    stdio: 'inherit',
  });
  if (status !== 0)
    fail("Playwright's Chromium could not be installed. Put a Chromium on PATH, or set PATCHDESK_CHROMIUM.");
}
