import { posix } from 'node:path';
import { pythonSources } from '../../system/installation.ts';
import type { DifferenceJob, Suspect } from '../seam.ts';

export const PACKAGE = '_patchdesk_differences';

/** The files of runner/python/differential and its job, by their paths in a sandbox's folder. */
export function installed(folder: string, job: object): Record<string, string> {
  const { 'sitecustomize.py': start = '', ...own } = pythonSources('differential');
  const modules = { ...own, 'values.py': pythonSources('harness')['values.py'] ?? '' };
  return {
    ...Object.fromEntries(Object.entries(modules).map(([path, text]) => [`${folder}/${PACKAGE}/${path}`, text])),
    [`${folder}/sitecustomize.py`]: start,
    [`${folder}/job.json`]: JSON.stringify(job),
  };
}

/** A change as the Python side knows it, from the folder in which the tests run. */
export function placeOf({ change, path, lines, after }: Suspect, { suite }: DifferenceJob): object {
  return { change, path: posix.relative(`/${suite.suite.folder ?? ''}`, `/${path}`), lines, isRemoval: !after.trim() };
}

export function secondsLeft({ deadline }: DifferenceJob): number {
  return (deadline - performance.now()) / 1000;
}
