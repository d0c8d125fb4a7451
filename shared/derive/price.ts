import * as z from 'zod/mini';
import { Time } from '../formats/common.ts';
import { Rates } from '../formats/run.ts';
import { parseUsd } from '../money.ts';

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
}

/** For amounts that a format has already checked. */
export function toPico(usd: string): bigint {
  const pico = parseUsd(usd);
  if (pico === null) throw new Error(`${usd} is not an amount of dollars.`);
  return pico;
}

/** In picodollars, rounded up. */
export function costOf({ input, output, cached = 0 }: Tokens, price: Rates): bigint {
  const total =
    BigInt(input - cached) * toPico(price.input) +
    BigInt(cached) * toPico(price.cached ?? price.input) +
    BigInt(output) * toPico(price.output);
  return (total + MILLION - 1n) / MILLION;
}

export function ratesOf({ readAt: _, ...rates }: Price): Rates {
  return rates;
}

export function isStale({ readAt }: Price): boolean {
  return readAt !== null && Date.now() - Date.parse(readAt) > FRESH_MS;
}
