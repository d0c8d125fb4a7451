import { posix } from 'node:path';
import { sumOf } from '../../../shared/collections.ts';
import { InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import { foldersOf } from '../system/patterns.ts';
import type { Snapshot, TreeEntry } from '../system/repository.ts';
import { GIGABYTE, MOST_FILES, MOST_TREE_BYTES } from './limits.ts';

/** Something to write into a copy, by its path from the copy's root. */
export interface CopiedFile {
  path: string;
  mode: TreeEntry['mode'];
  content: Buffer;
}

/** What running a project leaves in it, whatever its .gitignore says. */
export const LITTER = /(^|\/)(\.git|__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis)(\/|$)|\.pyc$/i;

const MOST_LINK_HOPS = 40;

/**
 * The entries that go into a copy. Tracked bytecode is left out, as Python would run it in place of its source. So is a
 * link that leads out of the project.
 */
export async function entriesToCopy(tree: Snapshot): Promise<TreeEntry[]> {
  assertFits(tree.entries);
  assertPaths(tree.entries);
  const links = tree.entries.filter(({ mode }) => mode === '120000');
  const targets = new Map((await readFiles(tree, links)).map(({ path, content }) => [path, content.toString()]));
  const leaving = new Set([...targets.keys()].filter((path) => leadsOutside(path, targets)));
  for (const path of leaving) notify(`The link ${JSON.stringify(path)} leads out of the project, so it is not copied.`);
  return tree.entries.filter(({ path }) => !leaving.has(path) && !/(^|\/)__pycache__(\/.*\.pyc)?$/is.test(path));
}

export async function readFiles(tree: Snapshot, entries: TreeEntry[]): Promise<CopiedFile[]> {
  const blobs = entries.filter(({ mode }) => mode !== '160000');
  const contents = await tree.read(blobs);
  const byId = new Map(blobs.map(({ id }, index) => [id, contents[index]]));
  return entries.map(({ path, mode, id }) => ({ path, mode, content: byId.get(id) ?? Buffer.alloc(0) }));
}

/** Turns the argument of `Environment.put` into files, by their path from the folder above `root` and `scratch`. */
export function toPutFiles(files: Record<string, string | Uint8Array>, root: string, scratch: string): CopiedFile[] {
  return Object.entries(files).map(([given, content]) => {
    const path = posix.normalize(given);
    if (!path.startsWith(`${root}/`) && !path.startsWith(`${scratch}/`)) {
      throw new InputError(`${JSON.stringify(given)} is outside the project's copy. Name a path inside it.`);
    }
    return { path: posix.relative(posix.dirname(root), path), mode: '100644', content: Buffer.from(content) };
  });
}

function assertFits(entries: TreeEntry[]): void {
  const bytes = sumOf(entries, ({ size }) => size);
  if (entries.length <= MOST_FILES && bytes <= MOST_TREE_BYTES) return;
  throw new InputError(
    `The project tracks ${entries.length} files of ${(bytes / GIGABYTE).toFixed(2)} GB in all. A copy holds at most ` +
      `${MOST_FILES} files and ${MOST_TREE_BYTES / GIGABYTE} GB. Keep large data out of the repository.`,
  );
}

/** Git stores a tree with any names in it, and refuses the harmful ones only when it checks them out. */
function assertPaths(entries: TreeEntry[]): void {
  const paths = new Set(entries.map(({ path }) => path));
  const bad = entries.find(
    ({ path }) => /(^|\/)(\.{0,2}|\.git)(\/|$)|\0/i.test(path) || foldersOf(path).some((folder) => paths.has(folder)),
  );
  if (bad) throw new InputError(`The path ${JSON.stringify(bad.path)} cannot stand in a project's copy. Remove it.`);
}

/** Follows a link as the system would, through the tree's other links. */
function leadsOutside(link: string, targets: Map<string, string>): boolean {
  const reached: string[] = [];
  const ahead = link.split('/');
  for (let hops = 0; ahead.length > 0 && hops <= MOST_LINK_HOPS; ) {
    const name = ahead.shift() as string;
    if (name === '..' && reached.pop() === undefined) return true;
    if (/^\.{0,2}$/.test(name)) continue;
    const target = targets.get([...reached, name].join('/'));
    if (target === undefined) {
      reached.push(name);
      continue;
    }
    if (/^(\/|$)|\0/.test(target)) return true;
    ahead.unshift(...target.split('/'));
    hops += 1;
  }
  return false;
}
