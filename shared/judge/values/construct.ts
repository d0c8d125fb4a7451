import { keyOf } from './key.ts';
import { isDecimalText } from './number.ts';
import { type CallValue, NONE, toInt, type Value, ValueError } from './value.ts';

const MICROSECONDS = {
  days: 864e8,
  seconds: 1e6,
  microseconds: 1,
  milliseconds: 1e3,
  minutes: 6e7,
  hours: 36e8,
  weeks: 6048e8,
};
const DATE = ['year', 'month', 'day'];
const TIME = ['hour', 'minute', 'second', 'microsecond'];

export const UTC: Value = { kind: 'object', name: 'timezone', args: [toTimedelta(0n)], kwargs: [] };

/** Returns a call's canonical value, so that two spellings of the same date or set compare as equal. */
export function construct(call: CallValue): Value {
  return toBuiltIn(call) ?? toTemporal(call) ?? { kind: 'object', ...call };
}

/** Drops repeated members, as a Python set does. */
export function distinct(items: Value[]): Value[] {
  const members = new Map<string | Value, Value>();
  for (const item of items) {
    const key = keyOf(item, 'equal') ?? { ...item };
    if (!members.has(key)) members.set(key, item);
  }
  return [...members.values()];
}

/** Keeps the first key and the last value of a repeated entry, as a Python dict does. */
export function toDict(entries: [Value, Value][]): Value {
  const members = new Map<string | Value, [Value, Value]>();
  for (const [key, value] of entries) {
    const identity = keyOf(key, 'equal') ?? { ...key };
    members.set(identity, [members.get(identity)?.[0] ?? key, value]);
  }
  return { kind: 'dict', entries: [...members.values()] };
}

function toBuiltIn({ name, args, kwargs }: CallValue): Value | null {
  const [first, second] = args;
  if (kwargs.length > 0 || args.length > 2) return null;
  if (name === 'complex' && isReal(first) && (second === undefined || isReal(second))) {
    return { kind: 'complex', real: Number(first.value), imag: Number(second?.value ?? 0) };
  }
  if (second) return null;
  if (name === 'set' || name === 'frozenset') {
    return !first || 'items' in first ? { kind: name, items: distinct(first?.items ?? []) } : null;
  }
  if (name === 'bytearray' && (!first || first.kind === 'bytes')) return { kind: name, value: first?.value ?? '' };
  if (name === 'float' && first?.kind === 'str') return toFloat(first.value);
  if (name === 'Decimal' && (first?.kind === 'str' || first?.kind === 'int')) return toDecimal(String(first.value));
  return null;
}

function isReal(value: Value | undefined): value is Extract<Value, { kind: 'int' | 'float' }> {
  return value?.kind === 'int' || value?.kind === 'float';
}

function toFloat(text: string): Value {
  if (!isDecimalText(text)) throw new ValueError(`float('${text.slice(0, 40)}') is not a number`);
  return { kind: 'float', value: Number(text.replace(/inf(inity)?/i, 'Infinity')) };
}

function toDecimal(text: string): Value {
  if (!isDecimalText(text)) throw new ValueError(`Decimal('${text.slice(0, 40)}') is not a number`);
  return { kind: 'decimal', text };
}

function toTemporal(call: CallValue): Value | null {
  if (call.name === 'date') return toMoment(call, DATE);
  if (call.name === 'time') return toMoment(call, TIME);
  if (call.name === 'datetime') return toMoment(call, [...DATE, ...TIME]);
  if (call.name === 'timezone') return { kind: 'object', ...call, args: call.args.slice(0, 1) };
  if (call.name !== 'timedelta') return null;
  const fields = byName(call, Object.keys(MICROSECONDS));
  let total = 0n;
  for (const [unit, factor] of Object.entries(MICROSECONDS)) {
    const amount = fields?.get(unit) ?? toInt(0);
    if (!fields || !isReal(amount) || !Number.isFinite(Number(amount.value) * factor)) return null;
    total += amount.kind === 'int' ? amount.value * BigInt(factor) : BigInt(Math.round(amount.value * factor));
  }
  return toTimedelta(total);
}

function toTimedelta(microseconds: bigint): Value {
  const day = BigInt(MICROSECONDS.days);
  const rest = ((microseconds % day) + day) % day;
  const fields = { days: (microseconds - rest) / day, seconds: rest / 1_000_000n, microseconds: rest % 1_000_000n };
  const kwargs = Object.entries(fields).flatMap(([unit, amount]): [string, Value][] =>
    amount ? [[unit, toInt(amount)]] : [],
  );
  return { kind: 'object', name: 'timedelta', args: kwargs.length > 0 ? [] : [toInt(0)], kwargs };
}

function toMoment(call: CallValue, names: string[]): Value | null {
  const fields = byName(call, [...names, 'tzinfo', 'fold']);
  if (!fields) return null;
  const args = names.map((name) => fields.get(name) ?? toInt(0));
  const isZero = (value: Value | undefined): boolean => value?.kind === 'int' && value.value === 0n;
  // As in Python's repr, seconds and microseconds are written only where they count.
  while (args.length > names.indexOf('minute') + 1 && names !== DATE && isZero(args.at(-1))) args.pop();
  const zone = fields.get('tzinfo') ?? NONE;
  return { kind: 'object', name: call.name, args, kwargs: zone.kind === 'none' ? [] : [['tzinfo', zone]] };
}

/** `null` when the arguments do not fit: the class is then the user's own, under a standard name. */
function byName({ args, kwargs }: CallValue, names: string[]): Map<string, Value> | null {
  if (args.length > names.length || kwargs.some(([name]) => names.indexOf(name) < args.length)) return null;
  return new Map([...args.map((value, index): [string, Value] => [names[index] ?? '', value]), ...kwargs]);
}
