import { hash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, StoppedError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';

/** A lock that is not renewed for this long counts as abandoned, even if its process is on another host. */
const ABANDONED_MS = 5 * 60_000;
const HOST = hash('sha256', hostname()).slice(0, 8);

const ownTickets = new Set<string>();

export interface PublishLock {
  /** Renews the lock. Throws if another publisher has taken it over. */
  renew(): void;
  release(): void;
}

export function isTicket(name: string): boolean {
  return name.startsWith('lock_');
}

/**
 * Each contender leaves a ticket and then looks for others. Whoever sees none holds the lock. Tickets are never
 * reused, so clearing a dead process's ticket cannot take the lock from a living one.
 *
 * `system/lock.ts` cannot serve here. Its file must stay for good, and an evidence folder is published as it stands. It
 * also holds between hosts only where the file system passes locks on, while a ticket needs only a shared folder.
 */
export async function acquireLock(folder: string): Promise<PublishLock> {
  const name = `lock_${HOST}_${process.pid}_${randomUUID()}`;
  const ticket = join(folder, name);
  ownTickets.add(name);
  for (let round = 0; !tryTicket(folder, name); round++) {
    if (round === 20) notify(`Waiting for another publisher, whose ticket is in ${folder}.`);
    await sleep(20 + Math.random() * 100);
  }
  return {
    renew() {
      try {
        utimesSync(ticket, new Date(), new Date());
      } catch {
        throw new StoppedError('Another publisher took over while this one stood still. Run the command again.');
      }
    },
    release() {
      rmSync(ticket, { force: true });
      ownTickets.delete(name);
      try {
        rmdirSync(folder);
      } catch {
        // The next publisher is in it already.
      }
    },
  };
}

function tryTicket(folder: string, name: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, name), '');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false;
    throw error;
  }
  const others = readdirSync(folder).filter((each) => isTicket(each) && each !== name);
  const dead = others.filter((each) => !isAlive(folder, each));
  for (const each of dead) rmSync(join(folder, each), { force: true });
  if (dead.length === others.length) return true;
  rmSync(join(folder, name), { force: true });
  return false;
}

function isAlive(folder: string, name: string): boolean {
  const [, host, pid] = name.split('_');
  const stats = statSync(join(folder, name), { throwIfNoEntry: false });
  if (!stats || Date.now() - stats.mtimeMs > ABANDONED_MS) return false;
  if (host !== HOST) return true;
  if (Number(pid) === process.pid) return ownTickets.has(name);
  try {
    return Number(pid) > 0 && process.kill(Number(pid), 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
