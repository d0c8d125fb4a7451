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
import { devNull } from 'node:os';
import { join } from 'node:path';
import { git } from '../system/git.ts';
import { foldersOf } from '../system/patterns.ts';
import type { CopiedFile } from './copy.ts';
import { MOST_REPORT_BYTES } from './limits.ts';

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

/** Makes the copy a repository of one commit, for tests that call git. None of the user's settings or hooks apply. */
export async function commitCopy(root: string, files: CopiedFile[]): Promise<void> {
  const env = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const input = files.flatMap(({ path, mode }) => (mode === '160000' ? [] : `${path}\0`)).join('');
  const settings = ['user.name=patchdesk', 'user.email=patchdesk@localhost', 'maintenance.auto=false', 'gc.auto=0'];
  await git(root, ['init', '--quiet', '--template='], { env });
  await git(root, ['-c', 'core.looseCompression=0', 'update-index', '--add', '-z', '--stdin'], { env, input });
  await git(root, [...settings.flatMap((each) => ['-c', each]), 'commit', '-q', '--allow-empty', '-m', 'Start'], {
    env,
  });
}
