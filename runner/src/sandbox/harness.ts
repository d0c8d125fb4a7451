import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { canonicalJson } from '../../../shared/digest.ts';
import { installedPath } from '../system/installation.ts';

/** The environment that every sandbox starts Python in, so that a check behaves alike on every machine. */
export const HARNESS_ENV: Record<string, string> = {
  HOME: '/tmp',
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  PYTHONHASHSEED: '0',
  PYTHONUTF8: '1',
  PYTHONDONTWRITEBYTECODE: '1',
  PYTHONNOUSERSITE: '1',
};

let sources: Record<string, string> | undefined;

/** The files of the Python package `_patchdesk`, by their path in it. */
export function harnessSources(): Record<string, string> {
  const folder = installedPath('python', 'harness');
  sources ??= Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith('.py'))
      .sort()
      .map((path) => [path.replaceAll(sep, '/'), readFileSync(join(folder, path), 'utf8').replaceAll('\r\n', '\n')]),
  );
  return sources;
}

export function harnessDigest(): string {
  return hash('sha256', canonicalJson(harnessSources()));
}
