import type { Call, Rates, Usage } from '../formats/run.ts';
import { type ParsedReply, wasDeclined } from './delivery.ts';
import { costOf, toPico } from './price.ts';

/** What was set aside for a call before it was sent. `usd` is in picodollars. */
interface Reserved {
  tokens: number;
  usd: bigint | null;
  price: Rates | null;
}

/** In picodollars: usage at the price, and anything above that which the provider says that it charged. */
export function worthOf(usage: Usage, price: Rates): bigint {
  const counted = costOf(usage, price);
  const surcharge = toPico(usage.usd ?? '0') - counted;
  return surcharge > 0n ? counted + surcharge : counted;
}

export function isOverrun({ tokens, usd, price }: Reserved, { usage }: ParsedReply): boolean {
  if (!usage) return false;
  return usage.input + usage.output > tokens || (price !== null && usd !== null && worthOf(usage, price) > usd);
}

/** What a call is charged: nothing, its reservation, or its usage. The runner settles by it, and verification too. */
export function chargeOf(
  reserved: Reserved,
  reading: ParsedReply,
): 'nothing' | 'reservation' | NonNullable<Call['usage']> {
  if (wasDeclined(reading)) return 'nothing';
  const staysCharged = reading.kind === 'uncertain' && !isOverrun(reserved, reading);
  return !reading.usage || staysCharged ? 'reservation' : reading.usage;
}

/** The members of a call's record that are read out of its response. */
export function toCallFacts(reading: ParsedReply): Pick<Call, 'reason' | 'finishReason' | 'usage' | 'ignored'> {
  const reason = reading.kind === 'refused' || reading.kind === 'uncertain' ? reading.reason : 'answered';
  return {
    reason,
    finishReason: reading.finishReason,
    usage: reading.usage,
    ...(reading.ignored && { ignored: reading.ignored }),
  };
}
