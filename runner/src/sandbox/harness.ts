import { hash } from 'node:crypto';
import { canonicalJson } from '../../../shared/digest.ts';
import { pythonSources } from '../system/installation.ts';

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

/** The files of the Python package `_patchdesk`, by their path in it. */
export function harnessSources(): Record<string, string> {
  return pythonSources('harness');
}

export function harnessDigest(): string {
  return hash('sha256', canonicalJson(harnessSources()));
}
