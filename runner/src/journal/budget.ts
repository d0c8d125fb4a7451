import { toPico } from '../../../shared/derive/price.ts';
import { formatUsd } from '../../../shared/money.ts';
import type { Database } from '../system/database.ts';
import type { Caps, Stop } from './records.ts';

/** Dollars are whole picodollars. Tokens and dollars count a call at its reservation until its usage is known. */
export interface Spending {
  calls: number;
  tokens: number;
  /** Held for calls in flight, and for those whose usage never became known. */
  reserved: bigint;
  /** Reported usage at the stated price. */
  estimated: bigint;
}

export interface Account extends Spending {
  /** From the provider's invoice, where the operator has entered one. */
  billed: bigint | null;
  /** What the ceiling counts: reserved plus estimated, or the billed amount where that is more. */
  counted: bigint;
}

/** The most that one call can use. `usd` is `null` where no price is known. */
export interface Reservation {
  tokens: number;
  usd: bigint | null;
}

interface Row {
  calls: number;
  tokens: number;
  reserved: string;
  estimated: string;
  billed: string | null;
}

const NOTHING: Account = { calls: 0, tokens: 0, reserved: 0n, estimated: 0n, billed: null, counted: 0n };

function addRow(sum: Account, row: Row): Account {
  const [reserved, estimated, billed] = [BigInt(row.reserved), BigInt(row.estimated), BigInt(row.billed ?? 0)];
  return {
    calls: sum.calls + row.calls,
    tokens: sum.tokens + row.tokens,
    reserved: sum.reserved + reserved,
    estimated: sum.estimated + estimated,
    billed: row.billed === null ? sum.billed : (sum.billed ?? 0n) + billed,
    counted: sum.counted + (billed > reserved + estimated ? billed : reserved + estimated),
  };
}

export class Budget {
  constructor(private readonly database: Database) {}

  ofCampaign(id: string): Account {
    return this.#sum('WHERE id = ?', id);
  }

  ofAccount(account: string): Account {
    return this.#sum('WHERE account = ?', account);
  }

  ofWorkspace(): Account {
    return this.#sum('');
  }

  ceiling(): bigint | null {
    const row = this.database.get<{ value: string }>("SELECT value FROM workspace WHERE name = 'ceiling'");
    return row ? BigInt(row.value) : null;
  }

  setCeiling(pico: bigint | null): void {
    this.database.durableStep(() => {
      this.database.run("DELETE FROM workspace WHERE name = 'ceiling'");
      if (pico !== null) this.database.run("INSERT INTO workspace VALUES ('ceiling', ?)", String(pico));
    });
  }

  setBilled(campaign: string, pico: bigint): void {
    const sql = 'UPDATE campaigns SET billed = ? WHERE id = ?';
    this.database.durableStep(() => this.database.run(sql, String(pico), campaign));
  }

  /** The limit that these calls could break, if there is one. */
  objection(account: string, caps: Caps, isPaid: boolean, wanted: Reservation, calls = 1): Stop | null {
    const used = this.ofAccount(account);
    if (caps.calls !== null && used.calls + calls > caps.calls) {
      return capReached('calls', `${used.calls} of ${caps.calls} calls are used`);
    }
    if (caps.tokens !== null && used.tokens + wanted.tokens > caps.tokens) {
      return capReached('tokens', `${used.tokens} of ${caps.tokens} tokens are used, and ${wanted.tokens} more may be`);
    }
    const tooDear = caps.usd === null ? null : overspend(used.counted, toPico(caps.usd), wanted.usd);
    if (tooDear) return capReached('usd', tooDear);
    const ceiling = isPaid ? this.ceiling() : null;
    const overCeiling = ceiling === null ? null : overspend(this.ofWorkspace().counted, ceiling, wanted.usd);
    if (!overCeiling) return null;
    const message = `The workspace's ceiling allows no further call: ${overCeiling}.`;
    return { reason: 'ceiling', message: `${message} Change it with patchdesk budget --ceiling USD, then resume.` };
  }

  /** Adds to a campaign's totals, within the step that reserves or settles a call. */
  post(campaign: string, change: Spending): void {
    const now = this.ofCampaign(campaign);
    const counts = [now.calls + change.calls, now.tokens + change.tokens];
    const amounts = [now.reserved + change.reserved, now.estimated + change.estimated].map(String);
    const sql = 'UPDATE campaigns SET calls = ?, tokens = ?, reserved = ?, estimated = ? WHERE id = ?';
    this.database.run(sql, ...counts, ...amounts, campaign);
  }

  #sum(where: string, ...parameters: string[]): Account {
    const sql = `SELECT calls, tokens, reserved, estimated, billed FROM campaigns ${where}`;
    return this.database.all<Row>(sql, ...parameters).reduce(addRow, NOTHING);
  }
}

function overspend(used: bigint, limit: bigint, wanted: bigint | null): string | null {
  if (wanted === null) return 'no price is known, so no limit in dollars can be kept';
  if (used + wanted <= limit) return null;
  return `$${formatUsd(used)} of $${formatUsd(limit)} is used, and $${formatUsd(wanted)} more may be`;
}

function capReached(cap: 'calls' | 'tokens' | 'usd', fact: string): Stop {
  return {
    reason: `cap-${cap}`,
    message: `The cap allows no further call: ${fact}. Resume with a higher --max-${cap}.`,
  };
}
