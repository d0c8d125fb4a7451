import type { CallValue, Text, Value } from './value.ts';

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };
// A fixed list, not a Unicode property: contracts are made from this text, and must not change with Node's tables.
const UNPRINTABLE_TEXT =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what it escapes
  /[\\'"\u0000-\u001f\u007f-\u00a0\u00ad\u061c\u1680\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ud800-\udfff\ufeff\ufffe\uffff]/gu;
const UNPRINTABLE_BYTES = /[\\'"]|[^ -~]/g;

/** Writes a value as Python's `repr` would. `parseValue` reads it back unchanged. */
export function formatValue(value: Value): string {
  switch (value.kind) {
    case 'none':
      return 'None';
    case 'bool':
      return value.value ? 'True' : 'False';
    case 'int':
      return value.value.toString();
    case 'float':
      return formatFloat(value.value);
    case 'complex':
      return `complex(${formatFloat(value.real)}, ${formatFloat(value.imag)})`;
    case 'decimal':
      return `Decimal('${value.text}')`;
    case 'str':
      return quote(piecesOf(value), UNPRINTABLE_TEXT);
    case 'bytes':
      return `b${quote([value.value], UNPRINTABLE_BYTES)}`;
    case 'bytearray':
      return `bytearray(b${quote([value.value], UNPRINTABLE_BYTES)})`;
    case 'list':
      return `[${formatItems(value.items)}]`;
    case 'tuple':
      return `(${formatItems(value.items)}${value.items.length === 1 ? ',' : ''})`;
    case 'set':
      return value.items.length === 0 ? 'set()' : `{${formatItems(value.items)}}`;
    case 'frozenset':
      return value.items.length === 0 ? 'frozenset()' : `frozenset({${formatItems(value.items)}})`;
    case 'dict':
      return `{${value.entries.map((entry) => entry.map(formatValue).join(': ')).join(', ')}}`;
    case 'object':
      return formatCall(value);
    case 'opaque':
      return `<${value.type}>`;
  }
}

export function formatCall({ name, args, kwargs }: CallValue): string {
  const named = kwargs.map(([keyword, value]) => `${keyword}=${formatValue(value)}`);
  return `${name}(${[...args.map(formatValue), ...named].join(', ')})`;
}

/** Text as a Python string literal. */
export function formatText(text: string): string {
  return formatValue({ kind: 'str', value: text });
}

function formatItems(items: Value[]): string {
  return items.map(formatValue).join(', ');
}

function formatFloat(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  if (Math.abs(value) >= 1e16 || Math.abs(value) < 1e-4) return value.toExponential().replace(/e(.)(\d)$/, 'e$10$2');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function piecesOf({ value, splits = [] }: Text): string[] {
  return [0, ...splits].map((start, index) => value.slice(start, splits[index]));
}

function quote(pieces: string[], unprintable: RegExp): string {
  const whole = pieces.join('');
  const mark = whole.includes("'") && !whole.includes('"') ? '"' : "'";
  const toEscape = (character: string): string => {
    if (character === "'" || character === '"') return character === mark ? `\\${mark}` : character;
    const hex = character.charCodeAt(0).toString(16);
    return ESCAPES[character] ?? (hex.length <= 2 ? `\\x${hex.padStart(2, '0')}` : `\\u${hex.padStart(4, '0')}`);
  };
  return mark + pieces.map((piece) => piece.replace(unprintable, toEscape)).join('') + mark;
}
