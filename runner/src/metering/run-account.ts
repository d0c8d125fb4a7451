import { describeEnding } from '../../../shared/derive/agent/ending.ts';
import { condenseReply } from '../../../shared/derive/agent/trajectory.ts';
import { toPico } from '../../../shared/derive/price.ts';
import { protocolOf } from '../../../shared/derive/protocols/registry.ts';
import type { AgentPolicy } from '../../../shared/formats/agent.ts';
import type { CallRecord } from '../journal/calls.ts';
import type { Stop } from '../journal/records.ts';

/** A bundle's file holds 64 MiB, and escaping can double a text. */
const MOST_RECORD_BYTES = 24 * 1024 * 1024;

/** What one run of an agent has used, over all its attempts. Only the process that holds the campaign changes it. */
export class RunAccount {
  #calls = 0;
  #usd = 0n;
  #bytes: number;
  #inFlight = 0;

  constructor(
    private readonly limits: AgentPolicy['limits'],
    earlier: CallRecord[],
    bodyBytes: number,
  ) {
    this.#bytes = bodyBytes;
    for (const call of earlier) {
      this.reserve(call);
      this.settle(call);
    }
  }

  /** Whether a call in flight may yet give back most of its reservation. */
  get isWaiting(): boolean {
    return this.#inFlight > 0;
  }

  /** The limit of the run that one more call could break, if there is one. */
  objection(usd: bigint | null, bytes: number): Stop | null {
    const { limits } = this;
    const isTooDear = limits.usd !== null && (usd === null || this.#usd + usd > toPico(limits.usd));
    const reason =
      (this.#calls >= limits.calls && 'max-run-calls') ||
      (isTooDear && 'max-run-usd') ||
      (this.#bytes + bytes > MOST_RECORD_BYTES && 'max-run-bytes');
    return reason ? { reason, message: describeEnding(reason) ?? '' } : null;
  }

  reserve({ usd }: CallRecord): void {
    this.#calls += 1;
    this.#inFlight += 1;
    this.#usd += usd ?? 0n;
  }

  settle({ usd, settled, delivery, protocol }: CallRecord): void {
    this.#inFlight -= 1;
    this.#usd += toPico(settled?.chargedUsd ?? '0') - (usd ?? 0n);
    this.addBytes(Buffer.byteLength(condenseReply(protocolOf({ protocol }), delivery?.body ?? null) ?? ''));
  }

  addBytes(bytes: number): void {
    this.#bytes += bytes;
  }
}
