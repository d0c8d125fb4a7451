import { lstatSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { sumOf } from '../../../shared/collections.ts';

export interface Kept {
  bytes: number;
  /** In milliseconds since 1970. */
  usedAt: number;
}

/** Another process may still be working with what was used since then. */
const SPARED_MS = 6 * 3600 * 1000;

/** Those to drop, the longest unused first, so that the rest fit. */
export function oldestOver<T extends Kept>(all: T[], mostBytes: number, now = Date.now()): T[] {
  let excess = sumOf(all, ({ bytes }) => bytes) - mostBytes;
  return all
    .toSorted((a, b) => a.usedAt - b.usedAt)
    .filter(({ bytes, usedAt }) => {
      if (excess <= 0 || now - usedAt < SPARED_MS) return false;
      excess -= bytes;
      return true;
    });
}

/** Holds a folder of the cache to a size, by dropping whole entries. */
export function trimFolder(folder: string, mostBytes: number): void {
  const entries = readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const found = lstatSync(path, { throwIfNoEntry: false });
    return found ? { path, bytes: bytesOf(path), usedAt: found.mtimeMs } : [];
  });
  for (const { path } of oldestOver(entries, mostBytes)) rmSync(path, { recursive: true, force: true });
}

export function markUsed(path: string): void {
  try {
    utimesSync(path, new Date(), new Date());
  } catch {
    // A cache that cannot be written is not trimmed either.
  }
}

/** Another process may be writing or removing it. */
function bytesOf(path: string): number {
  try {
    const found = lstatSync(path);
    return found.isDirectory() ? sumOf(readdirSync(path), (name) => bytesOf(join(path, name))) : found.size;
  } catch {
    return 0;
  }
}
