import { toPico } from '../../../../shared/derive/price.ts';
import type { LiveState } from '../../../../shared/live.ts';
import { formatUsd } from '../../../../shared/money.ts';
import type { Account } from '../../journal/budget.ts';
import type { Journal } from '../../journal/journal.ts';
import { worstCaseOf } from '../../metering/estimate.ts';
import type { LoadedTask } from '../../tasks/load.ts';
import type { LiveConfig, LiveSettings } from './flags.ts';
import { noPrice, Refused } from './refused.ts';

/** All live runs of a workspace share their caps on dollars, calls and tokens, across restarts. */
export const LIVE_ACCOUNT = 'live';
const DAY_MS = 24 * 60 * 60 * 1000;

/** Says whether one more run fits the allowances, the queue and the budget. It counts from the journal alone. */
export class Admission {
  constructor(
    private readonly journal: Journal,
    private readonly config: LiveConfig,
    private readonly settings: () => LiveSettings,
  ) {}

  left(visitor: string): LiveState['left'] {
    const { visits } = this.journal;
    const { total, visitor: each } = this.config.allowances;
    return {
      total: total === null ? null : Math.max(0, total - visits.count()),
      visitor: each === null ? null : Math.max(0, each - visits.countOf(visitor, new Date(Date.now() - DAY_MS))),
    };
  }

  budget(): LiveState['budget'] {
    const { budget } = this.journal;
    const { caps, calling } = this.settings();
    const { usd, calls, tokens } = caps;
    const used = budget.ofAccount(LIVE_ACCOUNT);
    const ceiling = calling.isPaid ? budget.ceiling() : null;
    const unspent = (cap: bigint, { counted }: Account): string => formatUsd(cap > counted ? cap - counted : 0n);
    return {
      usd: usd === null ? null : { cap: usd, left: unspent(toPico(usd), used) },
      ceiling: ceiling === null ? null : { cap: formatUsd(ceiling), left: unspent(ceiling, budget.ofWorkspace()) },
      calls: calls === null ? null : { cap: calls, left: Math.max(0, calls - used.calls) },
      tokens: tokens === null ? null : { cap: tokens, left: Math.max(0, tokens - used.tokens) },
    };
  }

  objection(visitor: string, loaded: LoadedTask): Refused | null {
    const left = this.left(visitor);
    if (left.total === 0) return new Refused(429, 'allowance', "This workspace's allowance of runs is used up.");
    if (left.visitor === 0) return new Refused(429, 'visitor-allowance', 'You have used your runs for these 24 hours.');
    const waiting = this.journal.visits.unfinished();
    if (waiting.length >= this.config.allowances.queue) {
      return new Refused(429, 'queue-full', 'Too many runs are waiting. Try again in a few minutes.');
    }
    const promised = waiting.flatMap(({ campaign, task }) => {
      const listed = this.config.tasks.find((each) => each.task.id === task);
      return listed ? { campaign, listed } : [];
    });
    return this.#overBudget(loaded, promised);
  }

  /** A run is accepted only if its worst case fits beside those of the runs before it. */
  #overBudget(loaded: LoadedTask, promised: { campaign: string; listed: LoadedTask }[]): Refused | null {
    const { budget } = this.journal;
    const { policy, caps, calling } = this.settings();
    const tasks = [...promised.map(({ listed }) => listed.task), loaded.task];
    const worst = worstCaseOf(tasks, policy, calling.price);
    let { calls } = worst;
    const wanted = {
      tokens: worst.tokens.input + worst.tokens.output,
      usd: worst.usd === null ? null : toPico(worst.usd),
    };
    // What a running one has used is in the account already.
    for (const used of promised.map(({ campaign }) => budget.ofCampaign(campaign))) {
      calls -= used.calls;
      wanted.tokens -= used.tokens;
      if (wanted.usd !== null) wanted.usd -= used.counted;
    }
    const stop = budget.objection(LIVE_ACCOUNT, caps, calling.isPaid, wanted, calls);
    if (!stop) return null;
    if (stop.reason === 'ceiling' && wanted.usd === null) return noPrice();
    const limit = stop.reason === 'ceiling' ? 'patchdesk budget --ceiling' : stop.reason.replace('cap-', '--max-');
    const wayOut = this.config.isPublic ? '' : ` Raise it with ${limit}.`;
    return new Refused(402, 'budget', `What is left of the budget does not cover this run's worst case.${wayOut}`);
  }
}
