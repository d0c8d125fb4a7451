import { firstIndex } from '../../collections.ts';
import { keyOf } from './key.ts';
import type { Value } from './value.ts';

/** For each observed item that has a partner, the index of that expected item. */
export type Partners = Map<number, number>;

export interface Members {
  expected: Value[];
  observed: Value[];
  tolerance: number;
  isNear: (expected: Value, observed: Value) => boolean;
}

/** The observed items in the order of their positions, and for each expected item the stretch that could be near it. */
interface Windows {
  order: number[];
  spans: { index: number; at: number; from: number; to: number }[];
}

/** Past this many comparisons for each item, the search does not start again from the equal items. */
const EFFORT = 64;
const LARGEST = 1e290;

/**
 * Closeness is not transitive, so an early pairing may have to give way: this is bipartite matching. Every way through
 * gives the same verdict. Starting from the `same` items names the items that a person would, so it is preferred.
 */
export function pairNear(members: Members, same: Partners): Partners {
  const { expected, observed } = members;
  if (same.size === expected.length) return same;
  const windows = toWindows(members);
  const swept = sweep(members, windows);
  if (swept.size === expected.length && swept.size === observed.length) return swept;
  if (search(members, windows, same, 20_000 + EFFORT * expected.length)) return same;
  // On a line, the sweep cannot be bettered.
  const isLine = [...expected, ...observed].every(({ kind }) => kind === 'float');
  if (!isLine) search(members, windows, swept, Infinity);
  return swept;
}

function toWindows({ expected, observed, tolerance }: Members): Windows {
  const sorted = observed.map((item, index) => ({ index, at: positionOf(item).at })).sort((a, b) => a.at - b.at);
  const spans = expected.map((item, index) => {
    const { at, weight, size } = positionOf(item);
    const radius = weight * tolerance * (1 + 1e-9) + size * 1e-12;
    return {
      index,
      at,
      from: firstIndex(sorted, (each) => each.at >= at - radius),
      to: firstIndex(sorted, (each) => each.at > at + radius),
    };
  });
  return { order: sorted.map(({ index }) => index), spans };
}

/** Gives each expected item, from the least, the least observed item that is near it and still free. */
function sweep({ expected, observed, isNear }: Members, { order, spans }: Windows): Partners {
  const partners: Partners = new Map();
  let low = 0;
  for (const { index, from, to } of spans.toSorted((a, b) => a.at - b.at)) {
    for (low = Math.max(low, from); partners.has(order[low] ?? -1); ) low++;
    for (let place = low; place < to; place++) {
      const other = order[place] ?? -1;
      if (partners.has(other) || !isNear(expected[index] as Value, observed[other] as Value)) continue;
      partners.set(other, index);
      break;
    }
  }
  return partners;
}

/** Adds to `partners` until an expected item can have none. Returns false if the effort runs out first. */
function search(
  { expected, observed, isNear }: Members,
  { order, spans }: Windows,
  partners: Partners,
  effort: number,
): boolean {
  const paired = new Set(partners.values());
  let left = effort;
  for (const root of expected.keys()) {
    if (paired.has(root)) continue;
    const seen = new Set<number>();
    const visit = (index: number): { index: number; near: number[]; tried: number } => {
      const window = order.slice(spans[index]?.from, spans[index]?.to);
      left -= window.length;
      const near = window.filter((at) => !seen.has(at) && isNear(expected[index] as Value, observed[at] as Value));
      for (const at of near) seen.add(at);
      near.sort((a, b) => a - b);
      const free = near.find((at) => !partners.has(at));
      return { index, near: free === undefined ? near : [free], tried: 0 };
    };
    const path = [visit(root)];
    for (let step = path[0]; step; step = path.at(-1)) {
      if (left < 0) return false;
      const next = step.near[step.tried++];
      if (next === undefined) path.pop();
      else if (partners.has(next)) path.push(visit(partners.get(next) ?? -1));
      else break;
    }
    if (path.length === 0) break;
    for (const { index, near, tried } of path) partners.set(near[tried - 1] ?? -1, index);
  }
  return true;
}

/**
 * One number for a value: a weighted sum of its numbers and of hashes of its texts. Two values that are near differ
 * in it by at most `weight` tolerances. `size` bounds its rounding error.
 */
function positionOf(value: Value): { at: number; weight: number; size: number } {
  const position = { at: 0, weight: 0, size: 0 };
  const add = (number: number, weight: number, isMeasured = true): void => {
    const term = weight * Math.max(-LARGEST, Math.min(LARGEST, number || 0));
    position.at += term;
    position.size += Math.abs(term);
    if (isMeasured) position.weight += weight;
  };
  const walk = (each: Value, weight: number): void => {
    const under = (key: string, part: Value): void => walk(part, weight * (0.5 + hashOf(key) / 2 ** 33));
    if (each.kind === 'list' || each.kind === 'tuple')
      for (const [at, item] of each.items.entries()) under(`${at}`, item);
    else if ('items' in each) for (const item of each.items) walk(item, weight);
    else if (each.kind === 'dict') for (const [key, item] of each.entries) under(keyOf(key, 'equal') ?? '', item);
    else if (each.kind === 'object')
      for (const [key, item] of [...each.args.entries(), ...each.kwargs]) under(`${key}`, item);
    else if (each.kind === 'decimal') add(Number(each.text.replace(/inf(inity)?/i, 'Infinity')), weight);
    else if (each.kind === 'complex') add(each.real, weight);
    else if (!('value' in each)) return;
    else if (typeof each.value === 'string') add(hashOf(each.value), weight, false);
    else add(Number(each.value), weight);
  };
  walk(value, 1);
  return position;
}

function hashOf(text: string): number {
  let hash = 2166136261;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 2654435761) ^ (hash >>> 15);
  return hash >>> 0;
}
