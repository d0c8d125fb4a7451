import { foldersOf } from '../../system/patterns.ts';
import type { Snapshot, TreeEntry } from '../../system/repository.ts';
import { bytecodeOf } from '../bytecode.ts';
import { quote } from '../command.ts';
import { type CopiedFile, readFiles } from '../copy.ts';
import { ROOT } from './layout.ts';

/** What turns one tree into another in a container. */
export interface Changes {
  /** By their path from the container's root. */
  files: CopiedFile[];
  /** Shell commands to run at the project's root, once the files are there. */
  removals: string;
}

export function plainFile(absolutePath: string, content: string | Buffer): CopiedFile {
  return { path: absolutePath.slice(1), mode: '100644', content: Buffer.from(content) };
}

/** Only `wanted` entries that differ from those `held` are read from the tree. */
export async function changesBetween(held: TreeEntry[], wanted: TreeEntry[], tree: Snapshot): Promise<Changes> {
  const before = new Map(held.map((entry) => [entry.path, entry]));
  const paths = new Set(wanted.map(({ path }) => path));
  const folders = new Set(wanted.flatMap(({ path }) => foldersOf(path)));
  const changed = wanted.filter(({ path, id, mode }) => before.get(path)?.id !== id || before.get(path)?.mode !== mode);
  // Unpacking has already replaced a file that became a folder, and a folder that became a file or a link.
  const isReplaced = (path: string): boolean => folders.has(path) || foldersOf(path).some((above) => paths.has(above));
  const gone = held.map(({ path }) => path).filter((path) => !paths.has(path) && !isReplaced(path));
  // A folder that is left empty would still be imported, as a namespace package.
  const emptied = [...new Set(gone.flatMap(foldersOf))].filter((folder) => !folders.has(folder));
  const outdated = [...gone, ...changed.map(({ path }) => path)];
  const removals = [
    ...inCalls('rm -rf', [...gone.map(quote), ...bytecodeOf(outdated, paths)]),
    ...inCalls(
      'rm -rf',
      emptied.map((folder) => quote(`${folder}/__pycache__`)),
    ),
    ...inCalls('rmdir 2>/dev/null', emptied.sort().reverse().map(quote)).map((call) => `${call} || true`),
  ];
  const files = (await readFiles(tree, changed)).map((file) => ({ ...file, path: `${ROOT.slice(1)}/${file.path}` }));
  return { files, removals: removals.join('\n') };
}

const WORDS_A_CALL = 200;

export function inCalls(program: string, words: string[]): string[] {
  return Array.from({ length: Math.ceil(words.length / WORDS_A_CALL) }, (_, call) =>
    [program, '--', ...words.slice(call * WORDS_A_CALL, (call + 1) * WORDS_A_CALL)].join(' '),
  );
}
