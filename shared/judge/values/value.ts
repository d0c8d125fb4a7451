/** A Python value, as the host knows it. */
export type Value =
  | { kind: 'none' }
  | { kind: 'bool'; value: boolean }
  | { kind: 'int'; value: bigint }
  | { kind: 'float'; value: number }
  | { kind: 'complex'; real: number; imag: number }
  | { kind: 'decimal'; text: string }
  | Text
  /** One character of `value` for each byte. */
  | { kind: 'bytes' | 'bytearray'; value: string }
  | { kind: 'list' | 'tuple' | 'set' | 'frozenset'; items: Value[] }
  | { kind: 'dict'; entries: [Value, Value][] }
  | ({ kind: 'object' } & CallValue)
  | { kind: 'opaque'; type: string };

export interface Text {
  kind: 'str';
  value: string;
  /** Offsets at which Python holds two lone surrogates that JavaScript would read as one character. */
  splits?: number[];
}

export interface CallValue {
  name: string;
  args: Value[];
  kwargs: [string, Value][];
}

/** Text that is not a literal. */
export class ValueError extends Error {}

export const NONE: Value = { kind: 'none' };

export function toInt(value: bigint | number): Value {
  return { kind: 'int', value: BigInt(value) };
}

/** Returns `null` in place of a `ValueError`. For text that a candidate or a stranger's evidence supplied. */
export function orNull<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof ValueError) return null;
    throw error;
  }
}
