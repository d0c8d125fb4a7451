import pLimit, { type LimitFunction } from 'p-limit';
import { STOPS_CAMPAIGN } from '../../../../shared/derive/advice.ts';
import { canonicalJson } from '../../../../shared/digest.ts';
import { messageOf } from '../../../../shared/text.ts';
import { type CampaignContext, conduct } from '../../campaign/conduct.ts';
import { lockCampaign } from '../../campaign/start.ts';
import type { CampaignSettings, Stop } from '../../journal/records.ts';
import { notify } from '../../system/events.ts';
import type { LiveSettings } from './flags.ts';
import { Refused } from './refused.ts';

const PAUSE_MS = 30_000;

/** Works through the accepted runs in order. Each is a campaign of its own, which ends with its one bundle. */
export class RunQueue {
  readonly #limit: LimitFunction;
  readonly #working = new Set<Promise<void>>();
  readonly #stopping = new AbortController();
  #pausedUntil = 0;
  #overrun: Stop | null = null;

  constructor(
    private readonly context: CampaignContext,
    private readonly settings: () => LiveSettings,
  ) {
    this.#limit = pLimit(settings().calling.parallel);
  }

  /** Why no new run should join: the last one showed that it would fail too. */
  get objection(): Refused | null {
    if (this.#stopping.signal.aborted) return new Refused(503, 'stopping', 'The workspace is shutting down.');
    if (this.#overrun)
      return new Refused(503, 'budget', 'The provider used more than was reserved, so calls are stopped.');
    if (Date.now() >= this.#pausedUntil) return null;
    return new Refused(503, 'model', "The model's server has just refused a call. Try again in a minute.");
  }

  add(campaign: string): void {
    const work = this.#limit(() => this.#work(campaign))
      .catch((error) => notify(`Campaign ${campaign} is left for the next start: ${messageOf(error)}`))
      .finally(() => this.#working.delete(work));
    this.#working.add(work);
  }

  /** Stores the replies on their way, and leaves the rest for the next start. */
  async close(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#working);
  }

  async #work(id: string): Promise<void> {
    const { signal } = this.#stopping;
    if (signal.aborted) return;
    const { journal } = this.context;
    const lock = await lockCampaign(journal, id, signal);
    try {
      const { settings, isClosed } = journal.campaigns.find(id);
      if (!isClosed && !this.#overrun && hasSameTerms(settings, this.settings())) {
        journal.campaigns.saveSettings(id, this.settings());
        await conduct({ ...this.context, signal }, id);
        this.#learn(journal.campaigns.find(id).stop);
      }
      if (signal.aborted || journal.runs.unfinished(id).length === 0) return;
      // A visitor cannot resume, so a run that stopped early is recorded as it stands.
      journal.campaigns.close(id);
      await conduct({ ...this.context, connection: null, signal }, id);
    } finally {
      lock.release();
    }
  }

  #learn(stop: Stop | null): void {
    if (!stop) return;
    notify(stop.message);
    if (stop.reason === 'overrun') this.#overrun = stop;
    if (STOPS_CAMPAIGN.includes(stop.reason)) this.#pausedUntil = Date.now() + PAUSE_MS;
  }
}

/** A run that was accepted before a restart goes on only with the model and policy that its plan names. */
function hasSameTerms(then: CampaignSettings, now: CampaignSettings): boolean {
  const termsOf = ({ policy, calling }: CampaignSettings): string =>
    canonicalJson([policy, calling?.endpoint.provider, calling?.endpoint.model]);
  return termsOf(then) === termsOf(now);
}
