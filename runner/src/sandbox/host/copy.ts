import {
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { type CopiedFile, foldersOf } from '../../environments/copy.ts';
import { MOST_REPORT_BYTES } from '../../environments/limits.ts';

/** Writes files below a folder. A link that stands in the way is replaced, and never followed. */
export function writeFiles(top: string, files: CopiedFile[]): void {
  // Where names ignore case, a link could take the place of a folder that was already checked. So links come last.
  const isLink = ({ mode }: CopiedFile): boolean => mode === '120000';
  const checked = new Set<string>();
  for (const file of files.toSorted((a, b) => Number(isLink(a)) - Number(isLink(b)))) {
    for (const folder of foldersOf(file.path)) {
      if (!checked.has(folder)) makeFolder(join(top, folder));
      checked.add(folder);
    }
    const path = join(top, file.path);
    if (lstatSync(path, { throwIfNoEntry: false })) {
      rmSync(path, { recursive: true });
      checked.clear();
    }
    if (isLink(file)) symlinkSync(file.content, path);
    else if (file.mode === '160000') mkdirSync(path);
    else writeFileSync(path, file.content, { mode: file.mode === '100755' ? 0o755 : 0o644, flag: 'wx' });
  }
}

function makeFolder(path: string): void {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) return;
  if (found) unlinkSync(path);
  mkdirSync(path);
}

/** Reads those paths that are plain files below `top`. One that is too large is null. */
export function collectFiles(top: string, paths: string[]): Map<string, Uint8Array | null> {
  const files = new Map<string, Uint8Array | null>();
  for (const path of paths) {
    try {
      const found = lstatSync(path);
      if (!found.isFile() || !realpathSync(path).startsWith(`${top}/`)) continue;
      files.set(path, found.size > MOST_REPORT_BYTES ? null : readFileSync(path));
    } catch {
      // The command left nothing there that can be read.
    }
  }
  return files;
}
