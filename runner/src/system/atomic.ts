import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from './errors.ts';

function besides(path: string): string {
  return join(dirname(resolve(path)), `.${basename(resolve(path))}.${randomBytes(4).toString('hex')}.tmp`);
}

/** The file appears whole or not at all. */
export function writeAtomically(path: string, data: string | Uint8Array): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new InputError(`${path} is a folder. Name a file to write.`);
  // A device or a pipe, such as /dev/stdout, cannot be replaced.
  if (existing && !existing.isFile()) {
    writeFileSync(path, data);
    return;
  }
  const draft = besides(path);
  mkdirSync(dirname(draft), { recursive: true });
  try {
    writeFileSync(draft, data);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

export function assertVacant(folder: string): void {
  if (existsSync(folder) && !(statSync(folder).isDirectory() && readdirSync(folder).length === 0)) {
    throw new InputError(`${folder} already exists and is not an empty folder. Name a new one.`);
  }
}

/** Makes a new folder of files, by their paths within it. It appears whole or not at all. */
export function writeFolderAtomically(folder: string, files: Iterable<[string, string | Uint8Array]>): void {
  assertVacant(folder);
  const draft = besides(folder);
  try {
    mkdirSync(draft, { recursive: true });
    for (const [path, data] of files) {
      mkdirSync(dirname(join(draft, path)), { recursive: true });
      writeFileSync(join(draft, path), data);
    }
    if (existsSync(folder)) rmdirSync(folder);
    renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
