import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gitText, ifRefused } from './git.ts';
import type { Repository, Snapshot, TreeEntry } from './repository.ts';

/** A tree as a checkout would hold it: with the bytes that git's attributes and filters give, and with its submodules. */
export async function checkedOut(repository: Repository, tree: string): Promise<Snapshot> {
  const { replaced, added } = await differences(repository, tree, '');
  return repository.snapshot(await repository.edit(tree, replaced, added));
}

async function differences(
  repository: Repository,
  tree: string,
  prefix: string,
): Promise<{ replaced: string[]; added: TreeEntry[] }> {
  const inProject = (entry: TreeEntry): TreeEntry => ({ ...entry, path: prefix + entry.path });
  const added = (await repository.converted(tree)).map(inProject);
  const replaced: string[] = [];
  for (const link of (await repository.list(tree)).filter(({ mode }) => mode === '160000').map(inProject)) {
    const inner = await treeOfSubmodule(repository, link);
    if (!inner) continue;
    const below = await differences(repository, inner, `${link.path}/`);
    const files = (await repository.list(inner)).map((entry) => ({ ...entry, path: `${link.path}/${entry.path}` }));
    replaced.push(link.path);
    added.push(...files.filter(({ path }) => !below.replaced.includes(path)), ...below.added);
  }
  return { replaced, added };
}

/** The tree of a submodule's commit, if the clone has it. Nothing is fetched. */
export async function treeOfSubmodule(repository: Repository, { path, id }: TreeEntry): Promise<string | null> {
  const { source } = repository;
  if (!source) return null;
  const places: [folder: string, gitPath: string][] = [[source, `modules/${path}/objects`]];
  if (existsSync(join(source, path, '.git'))) places.push([join(source, path), 'objects']);
  for (const [folder, gitPath] of places) {
    const objects = await gitText(folder, ['rev-parse', '--git-path', gitPath]).catch(ifRefused(null));
    if (objects && existsSync(resolve(folder, objects))) repository.borrow(resolve(folder, objects));
  }
  return repository.treeOf(id).catch(ifRefused(null));
}
