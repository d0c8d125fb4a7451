import { isUtf8 } from 'node:buffer';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, isProjectPath } from '../../../shared/formats/common.ts';
import type { Terms } from '../../../shared/formats/task.ts';
import { toPlainText } from '../../../shared/text.ts';
import { InputError } from '../system/errors.ts';
import { decodeAsSaved } from '../system/text.ts';

export const PROJECT_LIMITS = { files: 2000, bytes: 8 * 1024 * 1024 };

/** What tools leave in a folder. It is no part of a project, and must not change a contract. */
export const LITTER = /^(__pycache__|\.git|\.DS_Store|Thumbs\.db|desktop\.ini|\.(mypy|pytest|ruff)_cache|.*\.pyc)$/;

/** A link could lead out of the task's folder, and so send a stranger's choice of file to a model. */
export function assertNoLink(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new InputError(`${path}: a task may hold no links. Put a copy there.`);
  }
}

/** A project's files as they were saved. Text stands for its UTF-8. */
export type SavedFiles = Record<string, string | Uint8Array>;

/** Reads every file below a folder. */
export function readSavedProject(root: string): SavedFiles {
  const files: SavedFiles = {};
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
    files[path.normalize()] = readFileSync(full);
  };
  visit('');
  return files;
}

/** Code is read as Python and a model's reply would give it. Every other file is data. */
function isCode(path: string, editable: string[]): boolean {
  return path.endsWith('.py') || editable.includes(path);
}

/** Whether plain text is a copy of the task's file. Checks get the task's own bytes, however the copy was saved. */
export function isSameText({ files }: Terms, path: string, plain: string): boolean {
  return Object.hasOwn(files, path) && toPlainText(files[path] ?? '') === plain;
}

/** `folder` names the file's place in an error. */
export function toSavedText(saved: SavedFiles, path: string, folder: string): string {
  const content = saved[path] ?? '';
  return typeof content === 'string' ? content : decodeAsSaved(content, join(folder, path));
}

export interface StartingFiles {
  files: Files;
  /** Data files that are not UTF-8 text, in base64. */
  binary: Files;
  /** Editable files that were saved otherwise than `files` has them. */
  originals: Files;
}

/** Code gets LF line ends and no byte order mark, and data keeps its bytes. */
export function toStartingFiles(saved: SavedFiles, editable: string[], folder: string): StartingFiles {
  const start: StartingFiles = { files: {}, binary: {}, originals: {} };
  for (const [path, content] of Object.entries(saved)) {
    const bytes = Buffer.from(content);
    if (isCode(path, editable)) {
      const text = toSavedText(saved, path, folder);
      const plain = toPlainText(text);
      start.files[path] = plain;
      if (editable.includes(path) && text !== plain) start.originals[path] = text;
    } else if (isUtf8(bytes) && !bytes.includes(0)) start.files[path] = bytes.toString();
    else start.binary[path] = bytes.toString('base64');
  }
  return start;
}
