import { changesOf } from '../../suites/changes.ts';
import type { SuiteProject } from '../../suites/project.ts';
import { toolFolderFinder } from '../../system/tool-folders.ts';

/** A patch that was made with `git add --all` may hold a virtual environment, whose links would have it rejected. */
export async function withoutToolFolders(
  { repository, start }: SuiteProject,
  tree: string,
): Promise<{ tree: string; folders: string[] }> {
  const added = (await changesOf(repository, start, tree)).flatMap(({ path, before }) => (before ? [] : path));
  const tracked = (await repository.list(start)).map(({ path }) => path);
  const folderOf = toolFolderFinder(added, tracked);
  const made = added.filter(folderOf);
  const folders = [...new Set(made.flatMap((path) => folderOf(path) ?? []))];
  return { tree: made.length > 0 ? await repository.edit(tree, made, []) : tree, folders };
}
