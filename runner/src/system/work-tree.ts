import { gitText } from './git.ts';
import { matcherOf } from './patterns.ts';
import type { Repository } from './repository.ts';

/** The files of a work tree's `tree` that its last commit lacks, or `undefined` if all of it is committed. */
export async function untrackedIn(
  repository: Repository,
  top: string,
  tree: string,
  exclude: string[] = [],
): Promise<string[] | undefined> {
  const committed = await repository.treeOf(await gitText(top, ['rev-parse', 'HEAD']));
  if (tree === committed) return undefined;
  const isExcluded = matcherOf(exclude);
  const known = new Set((await repository.list(committed)).map(({ path }) => path));
  return (await repository.list(tree)).flatMap(({ path }) => (known.has(path) || isExcluded(path) ? [] : path));
}
