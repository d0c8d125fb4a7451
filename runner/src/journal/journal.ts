import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '../system/database.ts';
import { waitForLock } from '../system/lock.ts';
import { createState, type Workspace } from '../system/workspace.ts';
import { Agents } from './agents.ts';
import { Budget } from './budget.ts';
import { Calls } from './calls.ts';
import { Campaigns } from './campaigns.ts';
import { Runs } from './runs.ts';
import { prepareSchema } from './schema.ts';
import { Visits } from './visits.ts';

const BUSY_WAIT_MS = 60_000;

/** The durable record of a workspace's campaigns. Several processes may hold it open at once. */
export interface Journal {
  campaigns: Campaigns;
  runs: Runs;
  calls: Calls;
  agents: Agents;
  budget: Budget;
  visits: Visits;
  /** Makes several writes one step: after a crash, all of them are there or none. */
  atomically<T>(work: () => T): T;
  /** The file whose lock a process holds while it works on a campaign. */
  lockPath(name: string): string;
  close(): void;
}

function pathOf(workspace: Workspace): string {
  return join(workspace.state, 'journal.db');
}

export function hasJournal(workspace: Workspace): boolean {
  return existsSync(pathOf(workspace));
}

export async function openJournal(workspace: Workspace): Promise<Journal> {
  const lockPath = (name: string): string => join(workspace.state, 'locks', name);
  createState(workspace);
  const database = await Database.open(pathOf(workspace), BUSY_WAIT_MS);
  // SQLite does not wait its turn when two processes switch a new file to write-ahead logging.
  const lock = await waitForLock(lockPath('journal'), AbortSignal.timeout(BUSY_WAIT_MS), () => {});
  try {
    prepareSchema(database);
  } catch (error) {
    database.close();
    throw error;
  } finally {
    lock.release();
  }
  const runs = new Runs(database);
  const budget = new Budget(database);
  return {
    campaigns: new Campaigns(database),
    runs,
    calls: new Calls(database, budget, runs),
    agents: new Agents(database),
    budget,
    visits: new Visits(database),
    atomically: (work) => database.durableStep(work),
    lockPath,
    close: () => database.close(),
  };
}

export async function withJournal<T>(workspace: Workspace, work: (journal: Journal) => T | Promise<T>): Promise<T> {
  const journal = await openJournal(workspace);
  try {
    return await work(journal);
  } finally {
    journal.close();
  }
}
