import { messageOf } from '../../../shared/text.ts';
import './native.ts';
import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { resolve } from 'node:path';
import { type ReadResult, type Source, tooLarge } from '../../../shared/evidence/sources/source.ts';
import { codeOf } from '../system/errors.ts';

const NOT_A_FILE: ReadResult = { kind: 'failed', code: 'not-a-file', detail: 'It is a link, or not a plain file.' };

/** Without O_NONBLOCK, opening a named pipe would wait for ever. Windows has neither flag. */
const FLAGS = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

/** A folder on disk, in which no link is followed. Reads are synchronous: for small files that is several times faster. */
export function folderSource(folder: string): Source {
  const root = resolve(folder);
  let lastPlain = '';
  const isPlainFolder = (path: string): boolean => {
    if (path === '' || path === lastPlain) return true;
    if (!isPlainFolder(parentOf(path)) || lstatSync(`${root}/${path}`).isSymbolicLink()) return false;
    lastPlain = path;
    return true;
  };
  return {
    async read(path, { limit }) {
      try {
        return isPlainFolder(parentOf(path)) ? readPlainFile(`${root}/${path}`, limit) : NOT_A_FILE;
      } catch (error) {
        const code = codeOf(error) ?? '';
        if (code === 'ENOENT' || code === 'ENOTDIR') return { kind: 'missing' };
        if (['ELOOP', 'EISDIR', 'ENXIO', 'EMLINK'].includes(code)) return NOT_A_FILE;
        return { kind: 'failed', code: 'not-loaded', detail: `It could not be read (${code || messageOf(error)}).` };
      }
    },
    async list(path) {
      try {
        const entries = isPlainFolder(path) ? readdirSync(`${root}/${path}`, { withFileTypes: true }) : [];
        return entries.map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }));
      } catch (error) {
        if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
        throw error;
      }
    },
  };
}

function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

function readPlainFile(path: string, limit: number): ReadResult {
  if (!constants.O_NOFOLLOW && lstatSync(path).isSymbolicLink()) return NOT_A_FILE;
  const descriptor = openSync(path, FLAGS);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return NOT_A_FILE;
    if (stats.size > limit) return tooLarge(limit);
    const bytes = Buffer.allocUnsafe(stats.size);
    let length = 0;
    for (let read = 1; read > 0 && length < bytes.length; length += read) {
      read = readSync(descriptor, bytes, length, bytes.length - length, length);
    }
    return { kind: 'found', bytes: bytes.subarray(0, length) };
  } finally {
    closeSync(descriptor);
  }
}
