import { toExact } from './number.ts';
import type { Value } from './value.ts';

/** `identity` is `exact`, except that an opaque object is known by its type. Fingerprints use it. */
export type Sameness = 'exact' | 'equal' | 'identity';

/** A key that two values share only if they are the same. Returns `null` for a value that equals nothing. */
export function keyOf(value: Value, sameness: Sameness): string | null {
  switch (value.kind) {
    case 'none':
      return 'None';
    case 'str':
      return JSON.stringify(value.value) + (value.splits ?? '');
    case 'bytes':
    case 'bytearray':
      return typeOf(value, sameness) + JSON.stringify(value.value);
    case 'list':
    case 'tuple':
      return join(value.kind, keysOf(value.items, sameness));
    case 'set':
    case 'frozenset':
      return join(typeOf(value, sameness), keysOf(value.items, sameness).sort());
    case 'dict':
      return join('dict', value.entries.map((entry) => join('', keysOf(entry, sameness))).sort());
    case 'object': {
      const fields = value.kwargs.map(([name, field]) => join(`${name}=`, [keyOf(field, sameness)]));
      return join(`@${value.name}`, [...keysOf(value.args, sameness), ...fields.sort()]);
    }
    case 'opaque':
      return sameness === 'identity' ? `<${value.type}>` : null;
    default:
      return numberKey(value, sameness);
  }
}

/** Values of two types never match. */
export function typeOf(value: Value, sameness: Sameness): string {
  if (value.kind === 'object') return `@${value.name}`;
  if (sameness !== 'equal') return value.kind;
  if (value.kind === 'frozenset') return 'set';
  if (value.kind === 'bytearray') return 'bytes';
  return ['bool', 'int', 'float', 'decimal', 'complex'].includes(value.kind) ? 'number' : value.kind;
}

function numberKey(value: Value, sameness: Sameness): string | null {
  if (value.kind === 'complex' && value.imag !== 0) {
    const parts = [value.real, value.imag].map((part): Value => ({ kind: 'float', value: part }));
    return join('complex', keysOf(parts, sameness));
  }
  // Within one type, the shortest text already tells any two numbers apart, and it is far cheaper.
  if (sameness !== 'equal' && (value.kind === 'int' || value.kind === 'float')) return `${value.kind}${value.value}`;
  const exact = toExact(value);
  if (exact === null || (exact === 'nan' && sameness === 'equal')) return null;
  return typeOf(value, sameness) + (typeof exact === 'string' ? exact : `${exact.digits}e${exact.exponent}`);
}

function keysOf(values: Value[], sameness: Sameness): (string | null)[] {
  return values.map((value) => keyOf(value, sameness));
}

function join(type: string, keys: (string | null)[]): string | null {
  return keys.includes(null) ? null : `${type}(${keys.join(',')})`;
}
