import { chargeOf, toCallFacts, worthOf } from '../../../shared/derive/charge.ts';
import type { ParsedReply } from '../../../shared/derive/delivery.ts';
import { Delivery, LATEST_RULES } from '../../../shared/derive/delivery.ts';
import { mostCostOf, Price, ratesOf, type Tokens } from '../../../shared/derive/price.ts';
import { Call } from '../../../shared/formats/run.ts';
import { formatUsd } from '../../../shared/money.ts';
import type { Database } from '../system/database.ts';
import type { Budget, Reservation, Spending } from './budget.ts';
import type { Campaign } from './campaigns.ts';
import type { Stop } from './records.ts';
import type { Runs } from './runs.ts';

/** One request, in its three steps: reserved before it is sent, delivered as it came, settled once it is read. */
export interface CallRecord extends Reservation {
  id: number;
  campaign: string;
  run: string;
  attempt: number;
  at: string;
  price: Price | null;
  /** Its body, or for an agent's call the places of its parts among the attempt's bodies. */
  request: string;
  /** `null` for chat completions. */
  protocol: string | null;
  delivery: Delivery | null;
  settled: Call | null;
}

type Stored = 'usd' | 'price' | 'delivery' | 'settled';
type Row = Omit<CallRecord, Stored> & Record<Stored, string | null>;

function toEntry(row: Row): CallRecord {
  return {
    ...row,
    usd: row.usd === null ? null : BigInt(row.usd),
    price: row.price === null ? null : Price.parse(JSON.parse(row.price)),
    delivery: row.delivery === null ? null : Delivery.parse(JSON.parse(row.delivery)),
    settled: row.settled === null ? null : Call.parse(JSON.parse(row.settled)),
  };
}

export function toReservation(worst: Tokens, price: Price | null): Reservation {
  return { tokens: worst.input + worst.output, usd: price && mostCostOf(worst, price) };
}

export class Calls {
  constructor(
    private readonly database: Database,
    private readonly budget: Budget,
    private readonly runs: Runs,
  ) {}

  ofAttempt(run: string, attempt: number): CallRecord[] {
    const sql = 'SELECT * FROM calls WHERE run = ? AND attempt = ? ORDER BY id';
    return this.database.all<Row>(sql, run, attempt).map(toEntry);
  }

  /** Commits a call's worst case, or names the limit that forbids it. Only a reserved call may be sent. */
  reserve(
    campaign: Campaign,
    call: { run: string; attempt: number; request: string; worst: Tokens; protocol?: string; store?(): string },
  ): CallRecord | Stop {
    const { caps, calling } = campaign.settings;
    const price = calling?.price ?? null;
    const wanted = toReservation(call.worst, price);
    return this.database.durableStep(() => {
      const objection = this.budget.objection(campaign.account, caps, calling?.isPaid ?? false, wanted);
      if (objection) return objection;
      this.database.run(
        'INSERT INTO calls (campaign, run, attempt, at, tokens, usd, price, request, protocol) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
        ...[campaign.id, call.run, call.attempt, new Date().toISOString(), wanted.tokens],
        ...[wanted.usd?.toString() ?? null, price && JSON.stringify(price), call.store?.() ?? call.request],
        call.protocol === 'chat' ? null : (call.protocol ?? null),
      );
      this.budget.post(campaign.id, { calls: 1, tokens: wanted.tokens, reserved: wanted.usd ?? 0n, estimated: 0n });
      const row = this.database.get<Row>('SELECT * FROM calls WHERE id = last_insert_rowid()') as Row;
      // An agent's many calls have their own times, and would drown its run's events.
      if (!call.store) this.runs.note(call.run, 'requested', call.attempt);
      return toEntry(row);
    });
  }

  store(entry: CallRecord, delivery: Delivery): void {
    this.database.durableStep(() =>
      this.database.run('UPDATE calls SET delivery = ? WHERE id = ?', JSON.stringify(delivery), entry.id),
    );
  }

  /** Replaces the reservation by what the call is known to have used. */
  settle(entry: CallRecord, delivery: Delivery, reading: ParsedReply, isAgents: boolean): Call {
    const change = changeOf(entry, reading);
    const call: Call = {
      at: entry.at,
      ms: delivery.ms,
      status: delivery.status,
      requestId: delivery.requestId,
      ...toCallFacts(reading),
      reservedUsd: entry.usd === null ? null : formatUsd(entry.usd),
      chargedUsd: entry.usd === null ? null : formatUsd(entry.usd + change.reserved + change.estimated),
      ...(entry.protocol && { protocol: entry.protocol }),
      rules: LATEST_RULES,
      ...(entry.price && { price: ratesOf(entry.price) }),
    };
    this.database.step(() => {
      this.database.run('UPDATE calls SET settled = ? WHERE id = ?', JSON.stringify(call), entry.id);
      this.budget.post(entry.campaign, change);
      if (!isAgents) this.runs.note(entry.run, call.reason === 'answered' ? 'replied' : 'no-reply', entry.attempt);
    });
    return call;
  }
}

function changeOf(entry: CallRecord, reading: ParsedReply): Spending {
  const released = { calls: 0, tokens: -entry.tokens, reserved: -(entry.usd ?? 0n), estimated: 0n };
  const charge = chargeOf(entry, reading);
  // A refusal costs nothing, and still counts as a call if it reached the provider.
  if (charge === 'nothing') return { ...released, calls: toCallFacts(reading).reason === 'unreachable' ? -1 : 0 };
  if (charge === 'reservation') return { calls: 0, tokens: 0, reserved: 0n, estimated: 0n };
  const estimated = entry.price ? worthOf(charge, entry.price) : 0n;
  return { ...released, tokens: charge.input + charge.output - entry.tokens, estimated };
}
