import { isUnseen } from '../../../shared/derive/policy.ts';
import type { Approach, AttemptSummary, Origin } from '../../../shared/formats/run.ts';
import { isDecided } from '../../../shared/judge/outcome.ts';
import { formatUsd } from '../../../shared/money.ts';
import { plural } from '../../../shared/text.ts';
import type { Account } from '../journal/budget.ts';
import { hasJournal, type Journal, withJournal } from '../journal/journal.ts';
import type { Caps, RunResult, Stop } from '../journal/records.ts';
import { Exit } from '../system/errors.ts';
import { tryLock } from '../system/lock.ts';
import type { Workspace } from '../system/workspace.ts';

export interface Used {
  calls: number;
  tokens: number;
  reservedUsd: string;
  estimatedUsd: string;
  billedUsd: string | null;
}

/** How a whole campaign stands. It is what `run --json` and `resume --json` print. */
export interface CampaignResult {
  campaign: string;
  /** Whether every run has its bundle. */
  finished: boolean;
  closed: boolean;
  stopped: Stop | null;
  /** `null` for recorded answers. */
  used: (Used & { priced: boolean }) | null;
  runs: RunResult[];
}

function toUsed({ calls, tokens, reserved, estimated, billed }: Account): Used {
  const billedUsd = billed === null ? null : formatUsd(billed);
  return { calls, tokens, reservedUsd: formatUsd(reserved), estimatedUsd: formatUsd(estimated), billedUsd };
}

export function resultOf(journal: Journal, id: string): CampaignResult {
  const { settings, isClosed, stop } = journal.campaigns.find(id);
  const runs = journal.runs.results(id);
  const finished = runs.every(({ bundle }) => bundle !== null);
  // A stop that came after the last run took nothing away, except that an overrun puts the totals in doubt.
  const stopped = finished && !isClosed && stop?.reason !== 'overrun' ? null : stop;
  const used = settings.calling && {
    ...toUsed(journal.budget.ofCampaign(id)),
    priced: settings.calling.price !== null,
  };
  return { campaign: id, finished, closed: isClosed, stopped, used, runs };
}

/** Each planned run, or its latest verification where it has one. */
export function latestResults(runs: RunResult[]): RunResult[] {
  return [...new Map(runs.map((run) => [run.follows ?? run.id, run])).values()];
}

/** The finished runs that the instrument, and not the answer, left without a verdict on some attempt. */
export function unverified(runs: RunResult[]): RunResult[] {
  return latestResults(runs).filter(({ bundle, attempts }) => bundle !== null && attempts.some(isUnseen));
}

export function exitStatusOf({ finished, stopped, runs }: CampaignResult): number {
  const isGood = finished && !stopped && latestResults(runs).every(({ outcome }) => isDecided(outcome));
  return isGood ? Exit.good : Exit.inconclusive;
}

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

function describeAttempt({
  outcome,
  reason,
  passed,
  total,
  recovered,
  broke,
  repeats,
  wholeSuite,
}: AttemptSummary): string {
  if (outcome !== 'passed' && outcome !== 'failed') return outcome === 'clarify' ? outcome : `${outcome} (${reason})`;
  if (wholeSuite) {
    const { broke, covered, files } = wholeSuite;
    return `${passed}/${total} (breaks ${plural(broke, 'other test')}; ${covered} of ${plural(files, 'file')} ran)`;
  }
  if (repeats) return `${passed}/${total} (repeated)`;
  return `${passed}/${total}${recovered === undefined ? '' : ` (recovered ${recovered}, broke ${broke})`}`;
}

export function describeAttempts({ attempts, decision, follows, stop }: RunResult): string {
  const isAgentsEnd = attempts.at(-1)?.agent?.end === stop && attempts.at(-1)?.reason !== stop;
  const verdict = decision?.made && `${decision.made === decision.expected ? 'right' : 'wrong'} decision`;
  return [attempts.map(describeAttempt).join(', '), verdict, isAgentsEnd && stop, follows && `follows ${follows}`]
    .filter(Boolean)
    .join('; ');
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
