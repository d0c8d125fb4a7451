import { expect, onTestFinished, test, vi } from 'vitest';
import { declaresDependencies } from '../../../runner/src/environments/dependencies.ts';
import { installSettings } from '../../../runner/src/environments/image/install-settings.ts';

test("an install gets the registry of pnpm's own variable, and its password is known as a secret", () => {
  const registry = 'https://ci:hush-three-1234@mirror.invalid/';
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('pnpm_config_registry', registry);
  const { env, secrets } = installSettings('/setup');
  expect(env.pnpm_config_registry).toBe(registry);
  expect(secrets).toContain('hush-three-1234');
});

test.each(['.pnpmfile.cjs', '.pnpmfile.mjs'])('%s decides what is installed', (path) => {
  expect(declaresDependencies(path)).toBe(true);
});
