import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { ENV, GLOBAL_SETUP, SLOW_FILES, TIMEOUTS } from './vitest.config.ts';

/** The files of `npm test` that call a helper. */
function filesCalling(helper: string) {
  return readdirSync('tests', { recursive: true, encoding: 'utf8' })
    .map((path) => `tests/${path.replaceAll('\\', '/')}`)
    .filter((path) => path.endsWith('.test.ts') && !path.startsWith('tests/slow/'))
    .filter((path) => readFileSync(path, 'utf8').includes(`${helper}(`));
}

function project(name: string, include: string[], sandboxes: string[]) {
  return { test: { ...TIMEOUTS, env: ENV, maxConcurrency: 2, name, include, provide: { sandboxes, isSlowSet: true } } };
}

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: GLOBAL_SETUP,
    projects: [
      project('slow', [...SLOW_FILES, ...filesCalling('soakRuns')], ['wasm', 'docker', 'nebius']),
      project('nebius', filesCalling('onEachSandbox'), ['nebius']),
    ],
  },
});
