import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Database, isBusy } from './database.ts';
import { codeOf, StoppedError } from './errors.ts';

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

export function isTicket(name: string): boolean {
  return name.startsWith('lock_');
}

/**
 * The same lock for a folder in which no file may stay. Each contender locks a ticket of its own, and whoever then finds
 * no other that is locked has the folder. Tickets are never reused, so clearing a dead one takes nothing from the living.
 */
export async function lockFolder(folder: string, onWait: () => void): Promise<Lock> {
  for (let tries = 0; ; tries++) {
    const lock = await tryTicket(folder);
    if (lock) return lock;
    if (tries === 10) onWait();
    await sleep(Math.random() * RETRY_MS);
  }
}

async function tryTicket(folder: string): Promise<Lock | null> {
  const name = `lock_${randomUUID()}`;
  const ticket = join(folder, name);
  // Made first, since SQLite would create the file in a folder that its last holder may just have removed.
  if (!createIn(folder, ticket)) return null;
  const own = await tryTicketLock(ticket);
  const release = (): void => {
    rmSync(ticket, { force: true });
    own?.release();
    try {
      rmdirSync(folder);
    } catch {
      // The next contender is in it already.
    }
  };
  // Another may have taken this ticket for a dead one in the moment before it was locked.
  if (own && existsSync(ticket) && (await clearOthers(folder, name))) return { release };
  release();
  return null;
}

/** Removes the tickets of the dead, and returns whether no other is left. */
async function clearOthers(folder: string, own: string): Promise<boolean> {
  for (const name of readdirSync(folder).filter((each) => isTicket(each) && each !== own)) {
    const dead = await tryTicketLock(join(folder, name));
    if (!dead) return false;
    rmSync(join(folder, name), { force: true });
    dead.release();
  }
  return true;
}

/** SQLite fails on a file that is removed while it opens it. That ticket is another contender's business. */
function tryTicketLock(path: string): Promise<Lock | null> {
  return tryLock(path).catch((error) => (existsSync(path) ? Promise.reject(error) : null));
}

function createIn(folder: string, path: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(path, '');
    return true;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false;
    throw error;
  }
}
