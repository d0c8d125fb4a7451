import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, isProjectPath } from '../../../shared/formats/common.ts';
import { toPlainText } from '../../../shared/text.ts';
import { InputError } from '../system/errors.ts';
import { readSavedText } from '../system/text.ts';

export const PROJECT_LIMITS = { files: 2000, bytes: 8 * 1024 * 1024 };

/** What tools leave in a folder. It is no part of a project, and must not change a contract. */
export const LITTER = /^(__pycache__|\.git|\.DS_Store|Thumbs\.db|desktop\.ini|\.(mypy|pytest|ruff)_cache|.*\.pyc)$/;

/** A link could lead out of the task's folder, and so send a stranger's choice of file to a model. */
export function assertNoLink(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new InputError(`${path}: a task may hold no links. Put a copy there.`);
  }
}

/** Reads every file below a folder, as it was saved. */
export function readSavedProject(root: string): Files {
  const files: Files = {};
  const left = { ...PROJECT_LIMITS };
  const visit = (path: string): void => {
    const full = join(root, path);
    assertNoLink(full);
    const entry = lstatSync(full);
    if (entry.isDirectory()) {
      const names = readdirSync(full).filter((name) => !LITTER.test(name));
      for (const name of names.sort()) visit(path ? `${path}/${name}` : name);
      return;
    }
    if (!entry.isFile() || !isProjectPath(path))
      throw new InputError(`${full}: a project holds plain files with portable names.`);
    left.files -= 1;
    left.bytes -= entry.size;
    if (left.files < 0 || left.bytes < 0) {
      throw new InputError(`${root}: a project holds at most ${PROJECT_LIMITS.files} files and 8 MiB. Leave some out.`);
    }
    // macOS may store an accent in a name as two characters.
    files[path.normalize()] = readSavedText(full);
  };
  visit('');
  return files;
}

export function toPlainFiles(saved: Files): Files {
  return Object.fromEntries(Object.entries(saved).map(([path, text]) => [path, toPlainText(text)]));
}
