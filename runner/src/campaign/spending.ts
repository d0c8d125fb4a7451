import { formatUsd } from '../../../shared/money.ts';
import { hasJournal, withJournal } from '../journal/journal.ts';
import type { Caps } from '../journal/records.ts';
import type { Workspace } from '../system/workspace.ts';
import { toUsed, type Used } from './result.ts';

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
