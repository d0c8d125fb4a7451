import { hash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isPrivate, writeAtomically } from '../../system/atomic.ts';
import { cacheFolder } from '../../system/installation.ts';

/** Several installations and versions of Node may share the folder. */
const MOST_KEPT = 6;
const DIGEST_LENGTH = 64;

/** A started interpreter's memory, and the version of Python that it runs. */
export interface CachedSnapshot {
  python: string;
  memory: Uint8Array;
}

function pathOf(key: string): string {
  return join(cacheFolder(), `python-${key}.snapshot`);
}

/** Returns nothing for a file that is missing, damaged or open to other users. The snapshot is then made again. */
export function readSnapshot(key: string): CachedSnapshot | undefined {
  try {
    if (!isPrivate(statSync(pathOf(key)))) return undefined;
    const file = readFileSync(pathOf(key));
    const body = file.subarray(DIGEST_LENGTH);
    if (file.toString('latin1', 0, DIGEST_LENGTH) !== hash('sha256', body)) return undefined;
    const lineEnd = body.indexOf('\n');
    const [storedKey, python = ''] = body.toString('latin1', 0, lineEnd).split(' ');
    return storedKey === key ? { python, memory: body.subarray(lineEnd + 1) } : undefined;
  } catch {
    return undefined;
  }
}

/** Returns whether the snapshot was saved. Without it the next command only starts more slowly. */
export function saveSnapshot(key: string, { python, memory }: CachedSnapshot): boolean {
  try {
    mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
    const body = Buffer.concat([Buffer.from(`${key} ${python}\n`), memory]);
    writeAtomically(pathOf(key), Buffer.concat([Buffer.from(hash('sha256', body)), body]));
    chmodSync(pathOf(key), 0o600);
    removeOldSnapshots();
    return true;
  } catch {
    return false;
  }
}

function removeOldSnapshots(): void {
  const snapshots = readdirSync(cacheFolder())
    .filter((name) => /^python-\w+\.snapshot$/.test(name))
    .map((name) => join(cacheFolder(), name))
    .map((path) => ({ path, madeAt: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.madeAt - a.madeAt);
  for (const { path } of snapshots.slice(MOST_KEPT)) rmSync(path, { force: true });
}
