import { defineConfig } from '@playwright/test';
import { launchOptions } from './tests/browser/support/chromium.ts';

/** What `npm run test:slow` runs in place of `npm test`. */
const SLOW_FILES = '{agent,gate,hosting,journeys,live,scrolling,suite,visitor,witnesses}.spec.ts';

export default defineConfig({
  testDir: 'tests/browser',
  projects: [
    { name: 'quick', testMatch: '*.spec.ts', testIgnore: SLOW_FILES },
    { name: 'slow', testMatch: SLOW_FILES },
  ],
  globalSetup: './tests/browser/support/setup.ts',
  workers: 2,
  fullyParallel: true,
  // These only end a test that hangs. Speed is measured in tests/bench/.
  timeout: 240_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: { launchOptions: launchOptions(), actionTimeout: 30_000 },
});
