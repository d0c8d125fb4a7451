import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { TIMEOUTS } from './vitest.config.ts';

/** The files whose tests `npm test` runs on wasm and docker. */
const sandboxTests = readdirSync('tests', { recursive: true, encoding: 'utf8' })
  .map((path) => `tests/${path.replaceAll('\\', '/')}`)
  .filter((path) => path.endsWith('.test.ts') && !path.startsWith('tests/slow/'))
  .filter((path) => readFileSync(path, 'utf8').includes('onEachSandbox('));

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          ...TIMEOUTS,
          name: 'slow',
          include: ['tests/slow/**/*.test.ts'],
          provide: { sandboxes: ['wasm', 'docker', 'nebius'] },
        },
      },
      { test: { ...TIMEOUTS, name: 'nebius', include: sandboxTests, provide: { sandboxes: ['nebius'] } } },
    ],
  },
});
