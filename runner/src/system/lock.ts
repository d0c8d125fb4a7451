import { setTimeout as sleep } from 'node:timers/promises';
import { Database, isBusy } from './database.ts';
import { StoppedError } from './errors.ts';

const RETRY_MS = 200;

export interface Lock {
  release(): void;
}

/**
 * Takes a lock that the operating system frees when its holder dies, however it dies. SQLite's own file lock is that
 * on every platform, so this holds a write transaction open on an empty database. Returns `null` while another has it.
 */
export async function tryLock(path: string): Promise<Lock | null> {
  const database = await Database.open(path, 0);
  try {
    database.script('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
  } catch (error) {
    database.close();
    if (isBusy(error)) return null;
    throw error;
  }
  return {
    release() {
      database.script('ROLLBACK');
      database.close();
    },
  };
}

export async function waitForLock(path: string, signal: AbortSignal, onWait: () => void): Promise<Lock> {
  for (let tries = 0; !signal.aborted; tries++) {
    const lock = await tryLock(path);
    if (lock) return lock;
    // `status` takes the lock briefly, so one failed try is not reported.
    if (tries === 1) onWait();
    await sleep(RETRY_MS);
  }
  throw new StoppedError('Stopped while waiting for the other process.');
}
