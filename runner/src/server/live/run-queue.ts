import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { STOPS_CAMPAIGN } from '../../../../shared/derive/advice.ts';
import { canonicalJson } from '../../../../shared/digest.ts';
import { messageOf } from '../../../../shared/text.ts';
import { type CampaignContext, conduct } from '../../campaign/conduct.ts';
import { lockCampaign } from '../../campaign/start.ts';
import type { CampaignSettings, RunResult, Stop } from '../../journal/records.ts';
import { OPERATOR, type Visit } from '../../journal/visits.ts';
import { notify } from '../../system/events.ts';
import { forOperator, forVisitors, withoutResume } from './privacy.ts';
import type { ListedTask, Readiness } from './readiness.ts';
import { noSandbox, Refused } from './refused.ts';

const PAUSE_MS = 30_000;
const LONGEST_OUTAGE_MS = 600_000;
const OUTAGE_POLL_MS = 2000;
const MOST_OUTAGES_A_RUN = 3;

/** Works through the accepted runs in order. Each is a campaign of its own, which ends with its one bundle. */
export class RunQueue {
  readonly #limit: LimitFunction;
  readonly #working = new Set<Promise<void>>();
  readonly #stopping = new AbortController();
  /** A fault that the next run would meet too. While it holds, runs that leave the queue end with it, unsent. */
  #pause: { stop: Stop; until: number } | null = null;
  /** While the sandbox is down: whether it comes back. */
  #outage: Promise<boolean> | null = null;

  constructor(
    private readonly context: CampaignContext,
    private readonly readiness: Readiness,
  ) {
    this.#limit = pLimit(readiness.settings.calling.parallel);
  }

  /** Why no new run should join: the last one showed that it would fail too. */
  get objection(): Refused | null {
    if (this.#stopping.signal.aborted) return new Refused(503, 'stopping', 'The workspace is shutting down.');
    const reason = this.#pausedBy?.reason;
    if (reason === 'overrun')
      return new Refused(503, 'budget', 'The provider used more than was reserved, so calls are stopped.');
    if (reason && STOPS_CAMPAIGN.includes(reason))
      return new Refused(503, 'model', "The model's server has just refused a call. Try again in a minute.");
    return reason || this.#outage ? noSandbox() : null;
  }

  add(visit: Visit): void {
    const work = this.#limit(() => this.#work(visit))
      .catch((error) => notify(`Campaign ${visit.campaign} is left for the next start: ${messageOf(error)}`))
      .finally(() => this.#working.delete(work));
    this.#working.add(work);
  }

  /** Stores the replies on their way, and leaves the rest for the next start. */
  async close(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#working);
  }

  get #pausedBy(): Stop | null {
    return this.#pause && Date.now() < this.#pause.until ? this.#pause.stop : null;
  }

  async #work({ campaign: id, visitor }: Visit): Promise<void> {
    await this.#outage;
    const { signal } = this.#stopping;
    if (signal.aborted) return;
    const { journal } = this.context;
    const context = { ...this.context, signal, redact: visitor === OPERATOR ? forOperator : forVisitors };
    const lock = await lockCampaign(journal, id, signal);
    try {
      const { settings, isClosed } = journal.campaigns.find(id);
      if (!isClosed && hasSameTerms(settings, this.readiness.settings)) await this.#conduct(context, id);
      if (signal.aborted || journal.runs.unfinished(id).length === 0) return;
      // A visitor cannot resume, so a run that stopped early is recorded as it stands.
      journal.campaigns.close(id);
      await conduct({ ...context, connection: null }, id);
    } finally {
      lock.release();
    }
  }

  /** A reply that the sandbox could not check is stored, and is checked when the sandbox is back. */
  async #conduct(context: CampaignContext, id: string): Promise<void> {
    const { campaigns, runs } = context.journal;
    campaigns.saveSettings(id, this.readiness.settings);
    for (let outages = 0; outages <= MOST_OUTAGES_A_RUN; outages++) {
      if (this.#pausedBy) return campaigns.saveStop(id, this.#pausedBy);
      await conduct(context, id);
      const { stop } = campaigns.find(id);
      if (!stop) return;
      notify(withoutResume(stop.message));
      if (stop.reason === 'overrun') this.#pauseFor(stop, Number.POSITIVE_INFINITY);
      if (STOPS_CAMPAIGN.includes(stop.reason)) this.#pauseFor(stop, PAUSE_MS);
      const [{ task, attempts, bundle }] = runs.results(id) as [RunResult];
      if (bundle !== null || attempts.at(-1)?.outcome !== 'error') return;
      this.#outage ??= this.#waitForSandbox(campaigns.task(id, task), stop);
      if (!(await this.#outage)) return;
    }
  }

  async #waitForSandbox(task: ListedTask, stop: Stop): Promise<boolean> {
    const { signal } = this.#stopping;
    const deadline = Date.now() + LONGEST_OUTAGE_MS;
    let isBack = false;
    do {
      await sleep(OUTAGE_POLL_MS, undefined, { signal }).catch(() => {});
      isBack = !signal.aborted && (await this.readiness.sandboxFault(task)) === null;
    } while (!isBack && !signal.aborted && Date.now() < deadline);
    if (!isBack) this.#pauseFor(stop, PAUSE_MS);
    this.#outage = null;
    return isBack;
  }

  #pauseFor(stop: Stop, ms: number): void {
    const until = Date.now() + ms;
    if (until > (this.#pause?.until ?? 0)) this.#pause = { stop, until };
  }
}

/** A run that was accepted before a restart goes on only with the model and policy that its plan names. */
function hasSameTerms(then: CampaignSettings, now: CampaignSettings): boolean {
  const termsOf = ({ policy, calling }: CampaignSettings): string =>
    // A run keeps its own reader and prompt.
    canonicalJson([{ ...policy, reader: null, prompt: null }, calling?.endpoint.provider, calling?.endpoint.model]);
  return termsOf(then) === termsOf(now);
}
