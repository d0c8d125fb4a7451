import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** These only end a test that hangs. Speed is measured in tests/bench/. */
export const TIMEOUTS = { testTimeout: 180_000, hookTimeout: 180_000 };

/** A test must not see the starting results of an earlier one. */
export const ENV = { PATCHDESK_CACHE: 'off' };

export const GLOBAL_SETUP = ['tests/support/temporary-folder.ts'];

/** What `npm run test:slow` runs in place of `npm test`. */
export const SLOW_FILES = [
  'tests/slow/**/*.test.ts',
  'tests/pins/interface.test.ts',
  'tests/runner/{conversion,doctor}.test.ts',
  'tests/runner/{docker,environments,live,nebius}/*.test.ts',
  'tests/runner/campaign/{several,stopping}.test.ts',
  'tests/runner/suite/{flaky,task}.test.ts',
];

export default defineConfig({
  test: {
    ...TIMEOUTS,
    env: ENV,
    globalSetup: GLOBAL_SETUP,
    include: ['tests/**/*.test.ts'],
    exclude: SLOW_FILES,
    provide: { sandboxes: ['wasm', 'docker'], isSlowSet: false },
    // Many tests wait for a container, a time limit or a retry, so there are more workers than cores.
    maxWorkers: Math.min(2 * availableParallelism(), 8),
  },
});
