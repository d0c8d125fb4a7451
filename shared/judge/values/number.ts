import type { Value } from './value.ts';

/** The number `digits × 10 ** exponent`, with no trailing zero in `digits`. */
interface Finite {
  digits: string;
  exponent: bigint;
}
export type Exact = Finite | 'nan' | 'inf' | '-inf';

const FINITE = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,20}))?$/i;
const NOT_FINITE = /^[+-]?(inf|infinity|s?nan\d*)$/i;
/** Beyond this gap in magnitude, lining two numbers up would cost more than it could tell. */
const MAX_SHIFT = 10_000n;

export function isDecimalText(text: string): boolean {
  return FINITE.test(text) || NOT_FINITE.test(text);
}

/** The exact value of a real number of any type, or `null` for other values. */
export function toExact(value: Value): Exact | null {
  if (value.kind === 'bool') return fromText(value.value ? '1' : '0');
  if (value.kind === 'int') return fromText(value.value.toString());
  if (value.kind === 'decimal') return fromText(value.text);
  if (value.kind === 'float') return fromFloat(value.value);
  return value.kind === 'complex' && value.imag === 0 ? fromFloat(value.real) : null;
}

function fromText(text: string): Exact {
  const found = FINITE.exec(text);
  if (!found) return /nan/i.test(text) ? 'nan' : text.startsWith('-') ? '-inf' : 'inf';
  const [, sign, whole = '', fraction = '', exponent = '0'] = found;
  const digits = (whole + fraction).replace(/^0+/, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  if (end === 0) return { digits: '0', exponent: 0n };
  return {
    digits: (sign === '-' ? '-' : '') + digits.slice(0, end),
    exponent: BigInt(exponent) + BigInt(digits.length - end - fraction.length),
  };
}

function fromFloat(value: number): Exact {
  if (!Number.isFinite(value)) return fromText(String(value));
  let doublings = 0;
  let scaled = value;
  for (; !Number.isInteger(scaled); scaled *= 2) doublings++;
  return fromText(`${BigInt(scaled) * 5n ** BigInt(doublings)}e-${doublings}`);
}

/** Whether two numbers differ by no more than the tolerance. Only two floats are compared in floating point. */
export function isWithin(a: Value, b: Value, tolerance: number): boolean {
  if (a.kind === 'float' && b.kind === 'float') return Math.abs(a.value - b.value) <= tolerance;
  if (a.kind === 'complex' && b.kind === 'complex') return Math.hypot(a.real - b.real, a.imag - b.imag) <= tolerance;
  const numbers = [toExact(a), toExact(b), fromText(String(tolerance))];
  if (!numbers.every((number) => number !== null && typeof number === 'object')) return false;
  const least = BigInt(Math.min(...numbers.map(({ exponent }) => Number(exponent))));
  if (numbers.some(({ exponent }) => exponent < least || exponent - least > MAX_SHIFT)) return false;
  const [x = 0n, y = 0n, allowed = 0n] = numbers.map(
    ({ digits, exponent }) => BigInt(digits) * 10n ** (exponent - least),
  );
  return (x > y ? x - y : y - x) <= allowed;
}
