import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, InputError } from './errors.ts';

/** Calls `write` with a temporary path beside `path`, and removes whatever it leaves there. */
function withDraft<T>(path: string, write: (draft: string) => T): T {
  const draft = join(dirname(resolve(path)), `.${basename(resolve(path))}.${randomBytes(6).toString('hex')}.tmp`);
  fs.mkdirSync(dirname(draft), { recursive: true });
  try {
    return write(draft);
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

/** Writes or replaces a file. It appears whole or not at all, and a private file stays private. */
export function writeAtomically(path: string, data: string | Uint8Array): void {
  const existing = fs.statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new InputError(`${path} is a folder. Name a file to write.`);
  // A device or a pipe, such as /dev/stdout, cannot be replaced.
  if (existing && !existing.isFile()) {
    fs.writeFileSync(path, data);
    return;
  }
  withDraft(path, (draft) => {
    fs.writeFileSync(draft, data, { mode: existing?.mode });
    fs.renameSync(draft, path);
  });
}

/** Creates a file whole and flushed to disk. Returns false if it exists, so only one of two processes wins. */
export function createOnce(path: string, text: string, mode: number): boolean {
  return withDraft(path, (draft) => {
    fs.writeFileSync(draft, text, { mode, flush: true });
    try {
      fs.linkSync(draft, path);
    } catch (error) {
      if (codeOf(error) === 'EEXIST' || fs.existsSync(path)) return false;
      // Some file systems have no hard links.
      fs.renameSync(draft, path);
    }
    if (process.platform !== 'win32') flushFolder(dirname(path));
    return true;
  });
}

function flushFolder(folder: string): void {
  const descriptor = fs.openSync(folder, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function assertVacant(folder: string): void {
  if (fs.existsSync(folder) && !(fs.statSync(folder).isDirectory() && fs.readdirSync(folder).length === 0)) {
    throw new InputError(`${folder} already exists and is not an empty folder. Name a new one.`);
  }
}

/** Makes a new folder of files, by their paths within it. It appears whole or not at all. */
export function writeFolderAtomically(folder: string, files: Iterable<[string, string | Uint8Array]>): void {
  assertVacant(folder);
  withDraft(folder, (draft) => {
    fs.mkdirSync(draft);
    for (const [path, data] of files) {
      fs.mkdirSync(dirname(join(draft, path)), { recursive: true });
      fs.writeFileSync(join(draft, path), data);
    }
    if (fs.existsSync(folder)) fs.rmdirSync(folder);
    fs.renameSync(draft, folder);
  });
}

const WRITABLE_BY_OTHERS = 0o022;

/** Whoever can write to a cache decides what its reader runs or believes. */
export function isPrivate({ uid, mode }: fs.Stats): boolean {
  return process.getuid === undefined || (uid === process.getuid() && (mode & WRITABLE_BY_OTHERS) === 0);
}
