import { firstDifference } from './values/compare.ts';
import { parseCall } from './values/parse.ts';
import { bindCall, parseSignature } from './values/signature.ts';
import { orNull, type Value, ValueError } from './values/value.ts';

/** A call on `api` with every parameter named. Throws `ValueError` when it fits no declared method. */
export function toBoundCall(api: string[], text: string): Value {
  const call = parseCall(text);
  const signature = api.map(parseSignature).find(({ name }) => name === call.name);
  if (!signature) throw new ValueError(`api declares no method ${call.name}`);
  return bindCall(signature, call);
}

/** Whether two calls bind the same values, so that `fetch(cursor=None)` is `fetch(None)`. */
export function isSameCall(api: string[], expected: string, made: string): boolean {
  if (expected === made) return true;
  return orNull(() => firstDifference(toBoundCall(api, expected), toBoundCall(api, made)) === null) ?? false;
}
