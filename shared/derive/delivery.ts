import type { Call } from '../formats/run.ts';
import { SERVED_REFUSALS } from './advice.ts';
import { readByRules1 } from './response/rules-1.ts';
import { readByRules2 } from './response/rules-2.ts';
import { readByRules3 } from './response/rules-3.ts';
import { type Asked, Delivery, type ParsedReply } from './response/types.ts';

export { type Asked, Delivery, type ParsedReply };

/** The number of the rules by which a new call is read. A call that records none was read by rules 1. */
export const LATEST_RULES = 3;

export function readDelivery(delivery: Delivery, rules: Call['rules'], asked: Asked): ParsedReply {
  if (rules === undefined) return readByRules1(delivery);
  return rules === 2 ? readByRules2(delivery, asked) : readByRules3(delivery, asked);
}

/** Whether the provider turned the request away before any work, so that it costs nothing. */
export function wasDeclined(reading: ParsedReply): boolean {
  return reading.kind === 'refused' && !SERVED_REFUSALS.includes(reading.reason);
}
