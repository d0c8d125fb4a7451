import { toDict } from './construct.ts';
import { readItems, readValue } from './parse.ts';
import { Scanner } from './scanner.ts';
import { type CallValue, type Value, ValueError } from './value.ts';

interface Parameter {
  name: string;
  kind: 'positional' | 'keyword' | 'rest' | 'named-rest';
  fallback?: Value;
}

export interface Signature {
  name: string;
  parameters: Parameter[];
}

/** Reads a method of `api`, such as `async fetch(cursor, *, limit=100)`. Throws `ValueError`. */
export function parseSignature(text: string): Signature {
  const scanner = new Scanner(text);
  scanner.match(/async\s+/y);
  const name = scanner.name() ?? scanner.fail('expected a method name');
  scanner.expect('(');
  let kind: Parameter['kind'] = 'positional';
  const parameters = readItems(scanner, ')', (): Parameter[] => {
    if (scanner.take('/')) return [];
    if (scanner.take('**')) return [{ name: scanner.name() ?? scanner.fail('expected a name'), kind: 'named-rest' }];
    if (scanner.take('*')) {
      kind = 'keyword';
      const rest = scanner.name();
      return rest === null ? [] : [{ name: rest, kind: 'rest' }];
    }
    const parameter = scanner.name() ?? scanner.fail('expected a parameter name');
    if (scanner.peek() === ':') scanner.fail('a signature takes no annotations');
    return [{ name: parameter, kind, fallback: scanner.take('=') ? readValue(scanner, 0) : undefined }];
  }).flat();
  scanner.end();
  return { name, parameters };
}

/** Binds every parameter to its value, as Python would. Throws `ValueError` when the arguments do not fit. */
export function bindCall({ name, parameters }: Signature, call: CallValue): Value {
  const args = [...call.args];
  const kwargs = new Map(call.kwargs);
  const refuse = (problem: string): never => {
    throw new ValueError(`${name}() ${problem}`);
  };
  const take = (parameter: Parameter): Value => {
    if (parameter.kind === 'rest') return { kind: 'tuple', items: args.splice(0) };
    if (parameter.kind === 'named-rest') {
      const entries = [...kwargs].map(([key, value]): [Value, Value] => [{ kind: 'str', value: key }, value]);
      kwargs.clear();
      return toDict(entries);
    }
    const byPlace = parameter.kind === 'positional' ? args.shift() : undefined;
    const byName = kwargs.get(parameter.name);
    kwargs.delete(parameter.name);
    if (byPlace && byName) refuse(`is given ${parameter.name} twice`);
    return byPlace ?? byName ?? parameter.fallback ?? refuse(`needs ${parameter.name}`);
  };
  const bound = parameters.map((parameter): [string, Value] => [parameter.name, take(parameter)]);
  if (args.length > 0) refuse('is given too many arguments');
  for (const unknown of kwargs.keys()) refuse(`has no parameter ${unknown}`);
  return { kind: 'object', name, args: [], kwargs: bound };
}
