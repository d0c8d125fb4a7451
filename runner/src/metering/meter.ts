import { FINAL_REFUSALS, PASSING_REFUSALS, STOPS_CAMPAIGN } from '../../../shared/derive/advice.ts';
import { isOverrun } from '../../../shared/derive/charge.ts';
import { type Delivery, LATEST_RULES, type ParsedReply, readDelivery } from '../../../shared/derive/delivery.ts';
import type { Message } from '../../../shared/derive/prompt-1/prompt.ts';
import { worstTokens } from '../../../shared/derive/request.ts';
import type { CallRecord } from '../journal/calls.ts';
import type { Campaign } from '../journal/campaigns.ts';
import type { Journal } from '../journal/journal.ts';
import type { Stop } from '../journal/records.ts';
import { notify } from '../system/events.ts';
import type { Model } from './chat.ts';
import { providerLabel } from './endpoint.ts';
import type { StopController } from './stop-controller.ts';

const MOST_FAILURES_IN_A_ROW = 10;

const NEVER_HEARD: Delivery = {
  ...{ status: null, requestId: null, retryAfter: null, body: null, ms: null },
  fault: { kind: 'interrupted', detail: '' },
};

/** The attempt for which an answer is wanted. */
export interface Turn {
  run: string;
  number: number;
  messages(): Message[];
}

/** Reads a call's response: by the rules that settled it, or by the latest if none has yet. */
export function readCall({ settings }: Campaign, entry: CallRecord, delivery: Delivery): ParsedReply {
  const provider = settings.calling && providerLabel(settings.calling.endpoint);
  const rules = entry.settled ? entry.settled.rules : LATEST_RULES;
  return readDelivery(delivery, rules, { request: entry.request, provider, policy: settings.policy });
}

/** The one place where a campaign's requests leave: reserve, send, store, settle. */
export class Meter {
  readonly #inFlight = new Set<Promise<void>>();
  #hasHeardBack = false;
  #hasWarned = false;
  #failuresInARow = 0;

  /** With no model, as when a campaign is being closed, it only settles what was sent before. */
  constructor(
    private readonly journal: Journal,
    private readonly campaign: Campaign,
    private readonly model: Model | null,
    private readonly halt: StopController,
  ) {}

  get isWaiting(): boolean {
    return this.#inFlight.size > 0;
  }

  /** What a call's stored response means. */
  read(entry: CallRecord | undefined): ParsedReply | null {
    return entry?.delivery ? readCall(this.campaign, entry, entry.delivery) : null;
  }

  /** Makes one call, unless the campaign has stopped. Returns the limit that refused it, if one did. */
  async call(turn: Turn): Promise<Stop | null> {
    const { model, journal, campaign, halt } = this;
    while (model && !halt.stop) {
      // The first call goes alone, so that a wrong key or model is reported once.
      if (this.#hasHeardBack || !this.isWaiting) {
        const messages = turn.messages();
        const request = model.toRequest(messages);
        const worst = worstTokens(messages, campaign.settings.policy);
        const entry = journal.calls.reserve(campaign, { run: turn.run, attempt: turn.number, request, worst });
        if ('id' in entry) return this.#track(this.#send(model, entry, messages));
        // A call in flight may yet give back most of its reservation.
        if (!this.isWaiting) {
          halt.stopAsking(entry);
          return entry;
        }
      }
      await Promise.race(this.#inFlight);
    }
    return null;
  }

  /** Settles a call that an earlier process left. Without a stored reply, nobody can know whether it was served. */
  recover(entry: CallRecord): void {
    if (!entry.delivery) this.journal.calls.store(entry, NEVER_HEARD);
    this.#settle(entry, entry.delivery ?? NEVER_HEARD);
  }

  async #track(sending: Promise<void>): Promise<null> {
    this.#inFlight.add(sending);
    try {
      await sending;
      return null;
    } finally {
      this.#inFlight.delete(sending);
    }
  }

  async #send(model: Model, entry: CallRecord, messages: Message[]): Promise<void> {
    const delivery = await model.send(messages, this.halt.signals.waiting);
    this.journal.calls.store(entry, delivery);
    const reading = this.#settle(entry, delivery);
    this.#hasHeardBack = true;
    const stop = this.#stopFor(reading);
    if (stop) this.halt.stopAsking(stop);
  }

  #settle(entry: CallRecord, delivery: Delivery): ParsedReply {
    const reading = readCall(this.campaign, entry, delivery);
    this.journal.calls.settle(entry, delivery, reading);
    if (reading.ignored && !this.#hasWarned) {
      this.#hasWarned = true;
      notify('The server ignores --thinking off: the model thought. Each such call is recorded so.');
    }
    if (isOverrun(entry, reading)) this.halt.stopAsking(toOverrun(entry, reading));
    return reading;
  }

  #stopFor(reading: ParsedReply): Stop | null {
    if (reading.kind !== 'refused' && reading.kind !== 'uncertain') {
      this.#failuresInARow = 0;
      return null;
    }
    const isWaitedOut = PASSING_REFUSALS.includes(reading.reason) && this.campaign.settings.calling?.retryRefused;
    if (isWaitedOut || FINAL_REFUSALS.includes(reading.reason)) return null;
    if (STOPS_CAMPAIGN.includes(reading.reason)) return { reason: reading.reason, message: reading.detail };
    if (++this.#failuresInARow < MOST_FAILURES_IN_A_ROW) return null;
    const message = `${MOST_FAILURES_IN_A_ROW} calls in a row gave no reply. The last one: ${reading.detail}`;
    return { reason: 'provider-failing', message };
  }
}

function toOverrun({ tokens }: CallRecord, { usage }: ParsedReply): Stop {
  const used = `${usage?.input} input and ${usage?.output} output tokens${usage?.usd ? `, and $${usage.usd},` : ''}`;
  return {
    reason: 'overrun',
    message:
      `The provider reports ${used} for a call that reserved ${tokens} in all, so the caps cannot be trusted. ` +
      'Before you resume, check --price, and that the server keeps thinking and answer within --max-output-tokens.',
  };
}
