import type { Approach, Origin } from '../../../shared/formats/run.ts';
import type { Journal } from '../journal/journal.ts';
import { tryLock } from '../journal/lock.ts';
import { type CampaignResult, resultOf } from './result.ts';

export interface CampaignStatus extends CampaignResult {
  state: 'running' | 'stopped' | 'finished' | 'closed';
  createdAt: string;
  origin: Origin;
  approach: Approach;
}

export async function statusOf(journal: Journal, name: string): Promise<CampaignStatus> {
  const { id, createdAt, settings } = journal.campaigns.find(name);
  const { runs, ...result } = resultOf(journal, id);
  const state = result.finished ? (result.closed ? 'closed' : 'finished') : await idleOrRunning(journal, id);
  return { ...result, state, createdAt, origin: settings.origin, approach: settings.policy.approach, runs };
}

async function idleOrRunning(journal: Journal, id: string): Promise<'running' | 'stopped'> {
  const lock = await tryLock(journal.lockPath(id));
  lock?.release();
  return lock ? 'stopped' : 'running';
}
