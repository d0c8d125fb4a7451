import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** These only end a test that hangs. Speed is measured in tests/bench/. */
export const TIMEOUTS = { testTimeout: 180_000, hookTimeout: 180_000 };

/** A test must not see the starting results of an earlier one. */
export const ENV = { PATCHDESK_CACHE: 'off' };

export const GLOBAL_SETUP = ['tests/support/temporary-folder.ts'];

export default defineConfig({
  test: {
    ...TIMEOUTS,
    env: ENV,
    globalSetup: GLOBAL_SETUP,
    include: ['tests/**/*.test.ts'],
    exclude: ['tests/slow/**'],
    provide: { sandboxes: ['wasm', 'docker'], isSlowSet: false },
    // Many tests wait for a container, a time limit or a retry, so there are more workers than cores.
    maxWorkers: Math.min(2 * availableParallelism(), 8),
  },
});
