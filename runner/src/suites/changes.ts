import type { Repository, TreeEntry } from '../system/repository.ts';

/** A path whose entry differs between two trees. */
export interface PathChange {
  path: string;
  before?: TreeEntry;
  after?: TreeEntry;
}

export async function changesOf(repository: Repository, from: string, to: string): Promise<PathChange[]> {
  const byPath = async (tree: string): Promise<Map<string, TreeEntry>> =>
    new Map((await repository.list(tree)).map((entry) => [entry.path, entry]));
  const [before, after] = await Promise.all([byPath(from), byPath(to)]);
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((path) => ({ path, before: before.get(path), after: after.get(path) }))
    .filter(({ before, after }) => before?.id !== after?.id || before?.mode !== after?.mode)
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Returns `tree` with the given paths as `source` has them, or lacks them. */
export async function withPathsOf(
  repository: Repository,
  tree: string,
  source: string,
  paths: string[],
): Promise<string> {
  const wanted = new Set(paths);
  const entries = (await repository.list(source)).filter(({ path }) => wanted.has(path));
  return repository.edit(tree, paths, entries);
}
