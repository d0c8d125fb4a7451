import type { Approach, Origin } from '../../../shared/formats/run.ts';
import { formatUsd } from '../../../shared/money.ts';
import { hasJournal, type Journal, withJournal } from '../journal/journal.ts';
import { tryLock } from '../journal/lock.ts';
import type { Caps } from '../journal/records.ts';
import type { Workspace } from '../workspace.ts';
import { type CampaignResult, resultOf, toUsed, type Used } from './result.ts';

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

export interface BudgetOverview extends Used {
  ceilingUsd: string | null;
  /** What the ceiling counts: for each campaign, reserved plus estimated, or the billed amount where that is more. */
  countedUsd: string;
  /** Those that call a model. */
  campaigns: (Used & { campaign: string; model: string; priced: boolean; paid: boolean; caps: Caps })[];
}

const NOTHING_USED = { calls: 0, tokens: 0, reservedUsd: '0', estimatedUsd: '0', billedUsd: null };

/** The workspace's spending. It makes no journal where there is none. */
export async function readBudget(workspace: Workspace): Promise<BudgetOverview> {
  if (!hasJournal(workspace)) return { ...NOTHING_USED, ceilingUsd: null, countedUsd: '0', campaigns: [] };
  return withJournal(workspace, ({ budget, campaigns }) => {
    const [total, ceiling] = [budget.ofWorkspace(), budget.ceiling()];
    return {
      ...toUsed(total),
      ceilingUsd: ceiling === null ? null : formatUsd(ceiling),
      countedUsd: formatUsd(total.counted),
      campaigns: campaigns.list().flatMap(({ id, settings: { calling, caps } }) => {
        if (!calling) return [];
        const terms = { model: calling.endpoint.model, priced: calling.price !== null, paid: calling.isPaid, caps };
        return { campaign: id, ...terms, ...toUsed(budget.ofCampaign(id)) };
      }),
    };
  });
}
