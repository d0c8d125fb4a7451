import { FINAL_REFUSALS, PASSING_REFUSALS, STOPS_CAMPAIGN } from '../../../shared/derive/advice.ts';
import { isOverrun } from '../../../shared/derive/charge.ts';
import { type Delivery, LATEST_RULES, type ParsedReply, readDelivery } from '../../../shared/derive/delivery.ts';
import type { Tokens } from '../../../shared/derive/price.ts';
import { toChatBody, worstTokens } from '../../../shared/derive/request.ts';
import type { Message } from '../../../shared/derive/wording/message.ts';
import { type CallRecord, toReservation } from '../journal/calls.ts';
import type { Campaign } from '../journal/campaigns.ts';
import type { Journal } from '../journal/journal.ts';
import type { Stop } from '../journal/records.ts';
import { notify } from '../system/events.ts';
import { providerLabel } from './endpoint.ts';
import type { Model, Sending } from './model.ts';
import type { RunAccount } from './run-account.ts';
import type { StopController } from './stop-controller.ts';

const MOST_FAILURES_IN_A_ROW = 10;

const NEVER_HEARD: Delivery = {
  ...{ status: null, requestId: null, retryAfter: null, body: null, ms: null },
  fault: { kind: 'interrupted', detail: '' },
};

/** A request that is to be sent, from the built-in repairer or from an agent. */
export interface Outgoing extends Sending {
  run: string;
  attempt: number;
  /** The body as it is recorded. */
  request: string;
  worst: Tokens;
  /** The limits of its own run. */
  account?: RunAccount;
  /** Asked while it waits its turn. */
  isWanted?(): boolean;
  /** Stores the body within the step that reserves the call, and returns what stands for it. */
  store?(): string;
}

/** A call that is stored and settled. */
export interface Sent {
  delivery: Delivery;
  reading: ParsedReply;
}

/** Reads a call's response: by the rules that settled it, or by the latest if none has yet. */
export function readCall({ settings }: Campaign, entry: CallRecord, delivery: Delivery): ParsedReply {
  const provider = settings.calling && providerLabel(settings.calling.endpoint);
  const rules = entry.settled ? entry.settled.rules : LATEST_RULES;
  const { request, protocol } = entry;
  return readDelivery(delivery, rules, { request, protocol, provider, policy: settings.policy });
}

/** The one place where a campaign's requests leave: reserve, send, store, settle. */
export class Meter {
  readonly #inFlight = new Set<Promise<Sent>>();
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

  get stop(): Stop | null {
    return this.halt.stop;
  }

  get isWaiting(): boolean {
    return this.#inFlight.size > 0;
  }

  /** What a call's stored response means. */
  read(entry: CallRecord | undefined): ParsedReply | null {
    return entry?.delivery ? readCall(this.campaign, entry, entry.delivery) : null;
  }

  /** The built-in repairer's request. */
  toOutgoing(run: string, attempt: number, messages: Message[]): Outgoing | null {
    const { policy, calling } = this.campaign.settings;
    if (!this.model || !calling) return null;
    const body = toChatBody(calling.endpoint, policy, messages);
    return { run, attempt, body, request: this.model.toRequest(body), worst: worstTokens(messages, policy) };
  }

  /** Makes one call, or returns the limit that refused it. `null` once the campaign has stopped, or nobody wants it. */
  async call(outgoing: Outgoing): Promise<Sent | Stop | null> {
    const { model, campaign, halt } = this;
    while (model && !halt.stop && outgoing.isWanted?.() !== false) {
      // The first call goes alone, so that a wrong key or model is reported once.
      const room = this.#hasHeardBack ? (campaign.settings.calling?.parallel ?? 1) : 1;
      const entry = this.#inFlight.size < room ? this.#reserve(outgoing) : null;
      if (entry) return 'id' in entry ? this.#track(this.#send(model, entry, outgoing)) : entry;
      await Promise.race(this.#inFlight);
    }
    return null;
  }

  /** Settles a call that an earlier process left. Without a stored reply, nobody can know whether it was served. */
  recover(entry: CallRecord): CallRecord {
    if (!entry.delivery) this.journal.calls.store(entry, NEVER_HEARD);
    return this.#settle(entry, entry.delivery ?? NEVER_HEARD).entry;
  }

  /** `null` means to wait: a call in flight may yet give back most of its reservation. */
  #reserve(outgoing: Outgoing): CallRecord | Stop | null {
    const { account, worst, request } = outgoing;
    const { usd } = toReservation(worst, this.campaign.settings.calling?.price ?? null);
    const own = account?.objection(usd, request.length);
    if (own) return account?.isWaiting ? null : own;
    const entry = this.journal.calls.reserve(this.campaign, outgoing);
    if ('id' in entry) account?.reserve(entry);
    else if (this.isWaiting) return null;
    else this.halt.stopAsking(entry);
    return entry;
  }

  async #track(sending: Promise<Sent>): Promise<Sent> {
    this.#inFlight.add(sending);
    try {
      return await sending;
    } finally {
      this.#inFlight.delete(sending);
    }
  }

  async #send(model: Model, reserved: CallRecord, outgoing: Outgoing): Promise<Sent> {
    const { request, account } = outgoing;
    const delivery = await model.send(outgoing, this.halt.signals.waiting);
    this.journal.calls.store(reserved, delivery);
    const { entry, reading } = this.#settle({ ...reserved, request }, delivery);
    account?.settle(entry);
    this.#hasHeardBack = true;
    const stop = this.#stopFor(reading);
    if (stop) this.halt.stopAsking(stop);
    return { delivery, reading };
  }

  #settle(entry: CallRecord, delivery: Delivery): { entry: CallRecord; reading: ParsedReply } {
    const reading = readCall(this.campaign, entry, delivery);
    const settled = this.journal.calls.settle(entry, delivery, reading, Boolean(this.campaign.settings.policy.agent));
    if (reading.ignored && !this.#hasWarned) {
      this.#hasWarned = true;
      notify('The server ignores --thinking off: the model thought. Each such call is recorded so.');
    }
    if (isOverrun(entry, reading)) this.halt.stopAsking(toOverrun(entry, reading));
    return { entry: { ...entry, delivery, settled }, reading };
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
