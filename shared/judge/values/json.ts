import { toDict } from './construct.ts';
import { MAX_DEPTH, readItems } from './parse.ts';
import { Scanner } from './scanner.ts';
import { NONE, type Value, ValueError } from './value.ts';

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/y;
const WORD = /[\w.+-]+/y;

/** Reads JSON text with every number kept exactly, as a decimal. Throws `ValueError`. */
export function parseJsonValue(text: string): Value {
  try {
    JSON.parse(text);
    return read(new Scanner(text), 0);
  } catch (error) {
    throw new ValueError(`not JSON: ${(error as Error).message}`);
  }
}

function read(scanner: Scanner, depth: number): Value {
  if (depth > MAX_DEPTH) scanner.fail(`nested more than ${MAX_DEPTH} deep`);
  const readNext = (): Value => read(scanner, depth + 1);
  if (scanner.take('[')) return { kind: 'list', items: readItems(scanner, ']', readNext) };
  if (scanner.take('{')) {
    const readEntry = (): [Value, Value] => {
      const key = readNext();
      scanner.expect(':');
      return [key, readNext()];
    };
    return toDict(readItems(scanner, '}', readEntry));
  }
  const token = (scanner.match(STRING) ?? scanner.match(WORD) ?? scanner.fail('expected a value'))[0];
  if (token.startsWith('"')) return { kind: 'str', value: JSON.parse(token) };
  if (token === 'true' || token === 'false') return { kind: 'bool', value: token === 'true' };
  return token === 'null' ? NONE : { kind: 'decimal', text: token };
}
