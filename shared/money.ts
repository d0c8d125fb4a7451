const DECIMALS = 12;
const SCALE = 10n ** BigInt(DECIMALS);

/** Reads decimal dollars as whole picodollars. Returns `null` for anything else, finer amounts included. */
export function parseUsd(text: string): bigint | null {
  const match = /^(\d{1,9})?(?:\.(\d+))?$/.exec(text);
  if (!match || text === '') return null;
  const fraction = (match[2] ?? '').replace(/0+$/, '');
  if (fraction.length > DECIMALS) return null;
  return BigInt(match[1] ?? 0) * SCALE + BigInt(fraction.padEnd(DECIMALS, '0'));
}

/** Writes picodollars as exact decimal dollars, with no trailing zeros. */
export function formatUsd(pico: bigint): string {
  if (pico < 0n) return `-${formatUsd(-pico)}`;
  const fraction = (pico % SCALE).toString().padStart(DECIMALS, '0').replace(/0+$/, '');
  return fraction ? `${pico / SCALE}.${fraction}` : `${pico / SCALE}`;
}

/** Adds the amounts that are known. With none known, the sum is unknown too. */
export function sumUsd(amounts: (string | null)[]): string | null {
  const known = amounts.flatMap((amount) => (amount === null ? [] : (parseUsd(amount) ?? [])));
  return known.length === 0 ? null : formatUsd(known.reduce((sum, amount) => sum + amount));
}
