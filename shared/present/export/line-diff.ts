import { diffArrays } from 'diff';
import { firstIndex } from '../../collections.ts';

export interface DiffLine {
  mark: ' ' | '-' | '+';
  text: string;
}

/** Finding the shortest diff costs the square of its length, so the search ends here. */
const MOST_EDITS = 200;

/** The shortest diff where that is short. A longer one is cut at lines that each side has once, and is still correct. */
export function diffLines(before: string[], after: string[]): DiffLine[] {
  const shortest = toShortest(before, after);
  if (shortest) return shortest;
  let [from, to] = [0, 0];
  return [...commonLines(before, after), [before.length, after.length] as const].flatMap(([old, fresh]) => {
    const [removed, added] = [before.slice(from, old), after.slice(to, fresh)];
    [from, to] = [old + 1, fresh + 1];
    return [...(toShortest(removed, added) ?? toReplaced(removed, added)), ...marked(' ', before.slice(old, old + 1))];
  });
}

function marked(mark: DiffLine['mark'], lines: string[]): DiffLine[] {
  return lines.map((text) => ({ mark, text }));
}

function toReplaced(before: string[], after: string[]): DiffLine[] {
  return [...marked('-', before), ...marked('+', after)];
}

function toShortest(before: string[], after: string[]): DiffLine[] | undefined {
  if (before.length === 0 || after.length === 0) return toReplaced(before, after);
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  return parts?.flatMap(({ added, removed, value }) => marked(added ? '+' : removed ? '-' : ' ', value));
}

/** The places of the lines that occur once, and -1 for the others. */
function placesOf(lines: string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [at, line] of lines.entries()) places.set(line, places.has(line) ? -1 : at);
  return places;
}

interface Link {
  pair: [number, number];
  previous: Link | undefined;
}

/** The longest run of unique lines that both sides have in the same order, by patience sorting. */
function commonLines(before: string[], after: string[]): [number, number][] {
  const inAfter = placesOf(after);
  const piles: Link[] = [];
  for (const [line, old] of placesOf(before)) {
    const fresh = inAfter.get(line) ?? -1;
    if (old < 0 || fresh < 0) continue;
    const pile = firstIndex(piles, ({ pair }) => pair[1] > fresh);
    piles[pile] = { pair: [old, fresh], previous: piles[pile - 1] };
  }
  const pairs: [number, number][] = [];
  for (let link = piles.at(-1); link; link = link.previous) pairs.push(link.pair);
  return pairs.reverse();
}
