import * as z from 'zod/mini';
import { Time, Usd } from '../formats/common.ts';
import { parseUsd } from '../money.ts';

const MILLION = 1_000_000n;
const FRESH_MS = 24 * 60 * 60 * 1000;

/** USD for a million tokens. `readAt` is when the provider listed it, or `null` when the operator stated it. */
export const Price = z.strictObject({ input: Usd, output: Usd, readAt: z.nullable(Time) });
export type Price = z.infer<typeof Price>;

export interface Tokens {
  input: number;
  output: number;
}

/** For amounts that a format has already checked. */
export function toPico(usd: string): bigint {
  const pico = parseUsd(usd);
  if (pico === null) throw new Error(`${usd} is not an amount of dollars.`);
  return pico;
}

/** In picodollars, rounded up. */
export function costOf(tokens: Tokens, price: Pick<Price, 'input' | 'output'>): bigint {
  const total = BigInt(tokens.input) * toPico(price.input) + BigInt(tokens.output) * toPico(price.output);
  return (total + MILLION - 1n) / MILLION;
}

export function isStale({ readAt }: Price): boolean {
  return readAt !== null && Date.now() - Date.parse(readAt) > FRESH_MS;
}
