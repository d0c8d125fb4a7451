import { posix } from 'node:path';
import { textsOf } from '../../environments/dependencies.ts';
import type { Snapshot } from '../../system/repository.ts';

const DECLARATION = /#\[cfg\(test\)\]\s*(?:#\[[^\]]*\]\s*)*(?:pub(?:\([^)]*\))?\s+)?mod\s+(\w+)\s*;/g;

/** Those of some files that lie in a module which is built only for tests, as with `#[cfg(test)] mod helpers;`. */
export async function testModules(paths: string[], project: Snapshot): Promise<string[]> {
  const sources = paths.filter((path) => path.endsWith('.rs'));
  const folderOf = (parent: string): string => parent.replace(/(^|\/)(lib|main|mod)\.rs$|\.rs$/, '');
  const isParent = (parent: string): boolean =>
    parent.endsWith('.rs') && sources.some((path) => path.startsWith(folderOf(parent)));
  const parents = await textsOf(project, project.entries.map(({ path }) => path).filter(isParent));
  const modules = [...parents].flatMap(([parent, text]) =>
    [...text.matchAll(DECLARATION)].map(([, name = '']) => posix.join(folderOf(parent), name)),
  );
  return sources.filter((path) => modules.some((module) => path === `${module}.rs` || path.startsWith(`${module}/`)));
}
