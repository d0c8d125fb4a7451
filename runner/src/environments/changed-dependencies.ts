import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import type { Snapshot } from '../system/repository.ts';
import { declaresDependencies } from './dependencies.ts';

/** The files by whose change something else would be installed. */
export async function changedDependencies(before: Snapshot, after: Snapshot, _: EnvironmentSpec): Promise<string[]> {
  const [old, now] = [before, after].map(({ entries }) => new Map(entries.map(({ path, id }) => [path, id])));
  const paths = new Set([...before.entries, ...after.entries].map(({ path }) => path));
  return [...paths].filter((path) => declaresDependencies(path) && old?.get(path) !== now?.get(path));
}
