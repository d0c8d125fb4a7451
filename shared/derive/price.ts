import * as z from 'zod/mini';
import { Time } from '../formats/common.ts';
import { Rates } from '../formats/run.ts';
import { formatUsd, parseUsd } from '../money.ts';

const MILLION = 1_000_000n;
const FRESH_MS = 24 * 60 * 60 * 1000;

/** USD for a million tokens. `readAt` is when the provider listed it, or `null` when the operator stated it. */
export const Price = z.extend(Rates, { readAt: z.nullable(Time) });
export type Price = z.infer<typeof Price>;

export interface Tokens {
  input: number;
  output: number;
  /** The part of `input` that the provider had cached. */
  cached?: number;
  /** The part of `input` that it wrote to its cache, and the part of that which it keeps for an hour. */
  written?: number;
  writtenLong?: number;
}

/** For amounts that a format has already checked. */
export function toPico(usd: string): bigint {
  const pico = parseUsd(usd);
  if (pico === null) throw new Error(`${usd} is not an amount of dollars.`);
  return pico;
}

/** In picodollars, rounded up. */
export function costOf({ input, output, cached = 0, written = 0, writtenLong = 0 }: Tokens, price: Rates): bigint {
  const total =
    BigInt(input - cached - written) * toPico(price.input) +
    BigInt(cached) * toPico(price.cached ?? price.input) +
    BigInt(written - writtenLong) * toPico(price.written ?? price.input) +
    BigInt(writtenLong) * longWritePrice(price) +
    BigInt(output) * toPico(price.output);
  return (total + MILLION - 1n) / MILLION;
}

/** Anthropic bills a cache that lasts an hour at twice the price of input. */
function longWritePrice({ input, written }: Rates): bigint {
  if (written === undefined) return toPico(input);
  return 2n * toPico(input) > toPico(written) ? 2n * toPico(input) : toPico(written);
}

/** What a call reserves. All of its input may be written to the cache, which never costs less than other input. */
export function mostCostOf(worst: Tokens, price: Rates): bigint {
  return costOf({ ...worst, written: worst.input }, price);
}

/** Anthropic and OpenAI bill a write to their cache at a quarter more than input, so that holds unless one is stated. */
export function withCacheWrites(price: Price): Price {
  return { ...price, written: price.written ?? formatUsd((5n * toPico(price.input) + 3n) / 4n) };
}

export function ratesOf({ readAt: _, ...rates }: Price): Rates {
  return rates;
}

export function isStale({ readAt }: Price): boolean {
  return readAt !== null && Date.now() - Date.parse(readAt) > FRESH_MS;
}
