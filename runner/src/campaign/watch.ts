import { messageOf } from '../../../shared/text.ts';
import type { Campaign } from '../journal/campaigns.ts';
import type { Journal } from '../journal/journal.ts';
import type { Meter } from '../metering/meter.ts';
import type { StopController } from '../metering/stop-controller.ts';
import { notify } from '../system/events.ts';

const TICK_MS = 1000;
/** A timer can fire a moment early, and that moment must not buy a resumed campaign another call. */
const TIMER_SLACK_MS = 50;

const INTERRUPTED = { reason: 'interrupted', message: 'The campaign was interrupted.' };

/** Keeps the cap on wall time, which adds up over every process that works on a campaign. Returns a cleanup function. */
export function watchClock(journal: Journal, campaign: Campaign, halt: StopController): () => void {
  const startedAt = performance.now();
  const used = (): number => campaign.ms + performance.now() - startedAt;
  const { seconds } = campaign.settings.caps;
  const expire = (): void => {
    const message = `The campaign has used its ${seconds} s. Resume with a higher --max-seconds.`;
    halt.stopWaiting({ reason: 'cap-seconds', message }, new DOMException(message, 'TimeoutError'));
  };
  const left = seconds === null ? null : seconds * 1000 - campaign.ms;
  if (left !== null && left <= TIMER_SLACK_MS) expire();
  const deadline = left === null ? undefined : setTimeout(expire, Math.max(0, left));
  const ticks = setInterval(() => {
    try {
      journal.campaigns.saveTime(campaign.id, used());
    } catch (error) {
      halt.stopChecking({ reason: 'journal-failed', message: messageOf(error) });
    }
  }, TICK_MS);
  return () => {
    clearTimeout(deadline);
    clearInterval(ticks);
    journal.campaigns.saveTime(campaign.id, used());
  };
}

/**
 * A reply on its way is paid for, so an interruption waits for it, up to the call's own deadline. A second signal ends
 * the process. Returns a cleanup function.
 */
export function watchSignal(signal: AbortSignal, halt: StopController, meter: Meter): () => void {
  const interrupt = (): void => {
    halt.stopChecking(INTERRUPTED);
    if (meter.isWaiting) notify('Stopping once the replies on their way are stored. A second Ctrl-C gives them up.');
  };
  if (signal.aborted) interrupt();
  signal.addEventListener('abort', interrupt);
  return () => signal.removeEventListener('abort', interrupt);
}
