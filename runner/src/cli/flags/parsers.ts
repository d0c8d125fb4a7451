import { InvalidArgumentError } from 'commander';

/** Reads a flag as a whole number within bounds. */
export function wholeNumber(least: number, most: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`It must be a whole number ${range}.`);
  };
}

/** Reads a flag as a decimal number within bounds. */
export function decimalNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = /^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It must be a number from ${least} to ${most}.`);
  };
}

/** Reads a flag that names signers, and may be repeated. */
export function addFingerprints(text: string, earlier: string[] = []): string[] {
  const keys = text
    .toLowerCase()
    .split(',')
    .map((key) => key.trim().replace(/^sha256:/, ''));
  if (keys.every((key) => /^[0-9a-f]{64}$/.test(key))) return [...earlier, ...keys];
  throw new InvalidArgumentError('A fingerprint is 64 hex digits, as publish and verify print it after "Signer".');
}
