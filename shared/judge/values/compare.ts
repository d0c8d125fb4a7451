import type { Match } from '../../formats/task.ts';
import { formatValue } from './format.ts';
import { keyOf, typeOf } from './key.ts';
import { isWithin } from './number.ts';
import { type Partners, pairNear } from './pairing.ts';
import type { Value } from './value.ts';

/** Where two values first differ. A side is absent where only the other has an item. */
export interface Difference {
  /** The path to it in Python, such as `[2]['id']`. Empty for the value itself. */
  path: string;
  expected?: Value;
  observed?: Value;
}

export interface MatchOptions {
  match?: Match;
  tolerance?: number;
}

interface Rule {
  sameness: 'exact' | 'equal';
  tolerance: number;
}

/** `null` when the observed value matches the expected one. */
export function firstDifference(
  expected: Value,
  observed: Value,
  { match, tolerance = 0 }: MatchOptions = {},
): Difference | null {
  const rule: Rule = { sameness: match === 'equal' ? 'equal' : 'exact', tolerance };
  if (match === 'unordered' && 'items' in expected && 'items' in observed && expected.kind === observed.kind) {
    return compareMembers(expected.items, observed.items, rule);
  }
  return compare(expected, observed, rule);
}

function compare(expected: Value, observed: Value, rule: Rule): Difference | null {
  const here = { path: '', expected, observed };
  if (typeOf(expected, rule.sameness) !== typeOf(observed, rule.sameness)) return here;
  if ('items' in expected && 'items' in observed) {
    const isOrdered = expected.kind === 'list' || expected.kind === 'tuple';
    return (isOrdered ? compareSequences : compareMembers)(expected.items, observed.items, rule);
  }
  if (expected.kind === 'dict' && observed.kind === 'dict') {
    const keyed = (key: Value): string | null => keyOf(key, rule.sameness);
    return compareEntries(expected.entries, observed.entries, keyed, (key) => `[${formatValue(key)}]`, rule);
  }
  if (expected.kind === 'object' && observed.kind === 'object') {
    // A date's or an enum's arguments say which one it is. They are not measurements, so no tolerance applies.
    if (compareSequences(expected.args, observed.args, { ...rule, tolerance: 0 })) return here;
    return compareEntries(expected.kwargs, observed.kwargs, String, (name) => `.${name}`, rule);
  }
  const key = keyOf(expected, rule.sameness);
  if (key !== null && key === keyOf(observed, rule.sameness)) return null;
  const hasSlack = rule.tolerance > 0 && expected.kind !== 'bool' && observed.kind !== 'bool';
  return hasSlack && isWithin(expected, observed, rule.tolerance) ? null : here;
}

function compareAt(
  step: () => string,
  expected: Value | undefined,
  observed: Value | undefined,
  rule: Rule,
): Difference | null {
  const difference = expected && observed ? compare(expected, observed, rule) : { path: '', expected, observed };
  return difference && { ...difference, path: step() + difference.path };
}

function compareSequences(expected: Value[], observed: Value[], rule: Rule): Difference | null {
  for (let index = 0; index < Math.max(expected.length, observed.length); index++) {
    const difference = compareAt(() => `[${index}]`, expected[index], observed[index], rule);
    if (difference) return difference;
  }
  return null;
}

function compareEntries<Key>(
  expected: [Key, Value][],
  observed: [Key, Value][],
  identify: (key: Key) => string | null,
  toStep: (key: Key) => string,
  rule: Rule,
): Difference | null {
  const rest = new Map<unknown, [Key, Value]>(observed.map((entry) => [identify(entry[0]) ?? entry, entry]));
  // Only nan keys can share an identity. Count them, so that two never pass for one.
  const [twin] = rest.size < observed.length && expected.length !== observed.length ? observed : [];
  for (const [key, value] of expected) {
    const identity = identify(key);
    const difference = compareAt(() => toStep(key), value, rest.get(identity)?.[1], rule);
    if (difference) return difference;
    rest.delete(identity);
  }
  const extra = rest.values().next().value ?? twin;
  return extra ? { path: toStep(extra[0]), observed: extra[1] } : null;
}

function compareMembers(expected: Value[], observed: Value[], rule: Rule): Difference | null {
  const same = pairByKey(expected, observed, rule);
  const isNear = (one: Value, other: Value): boolean => !compare(one, other, rule);
  const partners =
    rule.tolerance > 0 ? pairNear({ expected, observed, tolerance: rule.tolerance, isNear }, same) : same;
  const paired = new Set(partners.values());
  const missing = expected.find((_, index) => !paired.has(index));
  const extra = observed.find((_, index) => !partners.has(index));
  return missing || extra ? { path: '', expected: missing, observed: extra } : null;
}

function pairByKey(expected: Value[], observed: Value[], { sameness }: Rule): Partners {
  const waiting = new Map<string | null, number[]>();
  for (const [index, item] of expected.entries()) {
    const key = keyOf(item, sameness);
    if (key !== null && !waiting.get(key)?.push(index)) waiting.set(key, [index]);
  }
  const partners: Partners = new Map();
  for (const [index, item] of observed.entries()) {
    const partner = waiting.get(keyOf(item, sameness))?.pop();
    if (partner !== undefined) partners.set(index, partner);
  }
  return partners;
}
