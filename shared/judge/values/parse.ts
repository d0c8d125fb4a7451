import { construct, distinct, toDict, UTC } from './construct.ts';
import { Scanner } from './scanner.ts';
import { type CallValue, NONE, type Value } from './value.ts';

export const MAX_DEPTH = 400;

const RADIX_INT = /0(?:x[0-9a-f_]+|o[0-7_]+|b[01_]+)/iy;
const NUMBER = /(\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(e[+-]?\d+)?(j)?/iy;
const OPAQUE = /<([^<>\n]*)>/y;

const CONSTANTS = new Map<string, Value>([
  ['None', NONE],
  ['True', { kind: 'bool', value: true }],
  ['False', { kind: 'bool', value: false }],
  ['nan', { kind: 'float', value: Number.NaN }],
  ['inf', { kind: 'float', value: Number.POSITIVE_INFINITY }],
  ['utc', UTC],
  ['UTC', UTC],
]);

/** Reads a Python literal. Throws `ValueError`. */
export function parseValue(text: string): Value {
  const scanner = new Scanner(text);
  const value = readTuple(scanner, '', 0);
  scanner.end();
  return value;
}

/** Reads `name(arguments)`, where every argument is a literal. Throws `ValueError`. */
export function parseCall(text: string): CallValue {
  const scanner = new Scanner(text);
  const name = scanner.name() ?? scanner.fail('expected a method name');
  scanner.expect('(');
  const call = readArguments(scanner, name, 0);
  scanner.end();
  return call;
}

export function readValue(scanner: Scanner, depth: number): Value {
  if (depth > MAX_DEPTH) scanner.fail(`nested more than ${MAX_DEPTH} deep`);
  const next = scanner.peek();
  if (/[\d.+-]/.test(next)) return readSum(scanner, depth);
  if (scanner.take('[')) return { kind: 'list', items: readItems(scanner, ']', () => readValue(scanner, depth + 1)) };
  if (scanner.take('(')) return scanner.take(')') ? { kind: 'tuple', items: [] } : readTuple(scanner, ')', depth + 1);
  if (scanner.take('{')) return readBraces(scanner, depth + 1);
  if (next === '<') return { kind: 'opaque', type: scanner.match(OPAQUE)?.[1] ?? scanner.fail('unexpected <') };
  return scanner.string() ?? readNamed(scanner, depth);
}

/** Reads items up to a closing token, which may follow a comma. An empty token is the end of the text. */
export function readItems<T>(scanner: Scanner, close: string, readItem: () => T): T[] {
  const items: T[] = [];
  while (scanner.peek() !== close) {
    items.push(readItem());
    if (!scanner.take(',')) break;
  }
  scanner.expect(close);
  return items;
}

function readTuple(scanner: Scanner, close: string, depth: number): Value {
  const first = readValue(scanner, depth);
  if (!scanner.take(',')) {
    scanner.expect(close);
    return first;
  }
  return { kind: 'tuple', items: [first, ...readItems(scanner, close, () => readValue(scanner, depth))] };
}

function readBraces(scanner: Scanner, depth: number): Value {
  const keys: Value[] = [];
  const entries: [Value, Value][] = [];
  readItems(scanner, '}', () => {
    const key = readValue(scanner, depth);
    if (scanner.take(':')) entries.push([key, readValue(scanner, depth)]);
    else keys.push(key);
    if (keys.length > 0 && entries.length > 0) scanner.fail('a dict needs a value for each key');
  });
  return keys.length > 0 ? { kind: 'set', items: distinct(keys) } : toDict(entries);
}

/** A signed number, or a complex one written as a sum. */
function readSum(scanner: Scanner, depth: number): Value {
  const left = readSigned(scanner, depth);
  if (!/[+-]/.test(scanner.peek())) return left;
  const right = readSigned(scanner, depth);
  if ((left.kind !== 'int' && left.kind !== 'float') || right.kind !== 'complex') scanner.fail('a sum is no literal');
  return { kind: 'complex', real: Number(left.value), imag: right.imag };
}

function readSigned(scanner: Scanner, depth: number): Value {
  const isNegative = scanner.take('-');
  if (!isNegative) scanner.take('+');
  const value = readNumber(scanner) ?? readNamed(scanner, depth);
  if (value.kind === 'int') return isNegative ? { kind: 'int', value: -value.value } : value;
  if (value.kind === 'float') return isNegative ? { kind: 'float', value: -value.value } : value;
  if (value.kind === 'complex') return isNegative ? { ...value, real: -value.real, imag: -value.imag } : value;
  return scanner.fail('a sign needs a number');
}

function readNumber(scanner: Scanner): Value | null {
  const found = scanner.match(RADIX_INT) ?? scanner.match(NUMBER);
  if (!found) return null;
  const [whole, mantissa, exponent, imaginary] = found;
  if (/_(?![0-9a-f])|\._/i.test(whole)) scanner.fail('a misplaced underscore');
  const digits = whole.replaceAll('_', '');
  if (imaginary) return { kind: 'complex', real: 0, imag: Number(digits.slice(0, -1)) };
  if (exponent || mantissa?.includes('.')) return { kind: 'float', value: Number(digits) };
  if (/^0+[1-9]/.test(digits)) scanner.fail(`an integer cannot start with 0; for text, write '${digits}'`);
  return { kind: 'int', value: BigInt(digits) };
}

function readNamed(scanner: Scanner, depth: number): Value {
  let name = scanner.name() ?? scanner.fail(`expected a value but found ${scanner.peek() || 'the end'}`);
  const isDotted = scanner.peek() === '.';
  while (scanner.take('.')) name = scanner.name() ?? scanner.fail('expected a name');
  if (scanner.take('(')) return construct(readArguments(scanner, name, depth + 1));
  return CONSTANTS.get(name) ?? scanner.fail(`${name} is not a literal (${adviceOn(name, isDotted)})`);
}

function adviceOn(name: string, isDotted: boolean): string {
  if (isDotted) return 'write an enum member as a call with its value, such as Color(1)';
  if (/^(true|false|null|none)$/.test(name)) return 'Python writes True, False and None';
  return `for text, write '${name}'`;
}

function readArguments(scanner: Scanner, name: string, depth: number): CallValue {
  const args: Value[] = [];
  const kwargs = new Map<string, Value>();
  readItems(scanner, ')', () => {
    const keyword = scanner.keyword();
    if (keyword === null && kwargs.size > 0) scanner.fail('a positional argument follows a named one');
    if (keyword !== null && kwargs.has(keyword)) scanner.fail(`${keyword} is given twice`);
    const value = readValue(scanner, depth);
    if (keyword === null) args.push(value);
    else kwargs.set(keyword, value);
  });
  return { name, args, kwargs: [...kwargs] };
}
