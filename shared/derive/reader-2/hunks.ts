import { excerpt } from '../../text.ts';
import { Rejection } from '../rejection.ts';
import { elisionIn, toElided } from './elision.ts';
import { indentOf } from './python.ts';

export interface HunkLine {
  mark: ' ' | '-' | '+';
  text: string;
}

/** One change, from a diff, a `*** Begin Patch` or a SEARCH/REPLACE block. */
export interface Hunk {
  lines: HunkLine[];
  /** Lines of the file that it follows, such as its class and function. */
  anchors: string[];
  /** Where it says that it starts, from 1. */
  line?: number;
  isAtEnd?: boolean;
  isSearch?: boolean;
}

export interface FileEdit {
  name?: string;
  oldName?: string;
  isNew?: boolean;
  hunks: Hunk[];
}

/** A file's lines, with an index, so that finding a hunk does not cost the whole file. */
interface Indexed {
  lines: string[];
  /** The numbers of the lines that are not blank, and for each trimmed text its places in that list. */
  filled: number[];
  places: Map<string, number[]>;
}

interface Change {
  start: number;
  end: number;
  lines: string[];
}

function toIndexed(lines: string[]): Indexed {
  const filled = lines.flatMap((line, at) => (line.trim() ? at : []));
  const places = new Map<string, number[]>();
  for (const [place, at] of filled.entries()) {
    const key = lines[at]?.trim() ?? '';
    if (!places.get(key)?.push(place)) places.set(key, [place]);
  }
  return { lines, filled, places };
}

/** Each hunk must fit one place. Blank lines, trailing space and an even change of indentation may differ. */
export function applyHunks(path: string, text: string, hunks: Hunk[]): string {
  let file = toIndexed(text === '' ? [] : text.replace(/\n$/, '').split('\n'));
  let changes: Change[] = [];
  const taken = new Set<number>();
  const settle = (): void => {
    file = toIndexed(withChanges(file.lines, changes));
    changes = [];
    taken.clear();
  };
  const distinct = [...new Map(hunks.map((hunk) => [JSON.stringify(hunk), hunk])).values()];
  for (const [index, whole] of distinct.entries()) {
    for (const hunk of splitAtElisions(path, file, whole)) {
      let change = locate(file, hunk, changes.at(-1)?.end ?? 0);
      // A hunk may build on those before it.
      if (changes.length > 0 && (typeof change === 'string' || spanOf(change).some((at) => taken.has(at)))) {
        settle();
        change = locate(file, hunk, 0);
      }
      if (typeof change === 'string')
        throw new Rejection(
          'bad-diff',
          `${hunk.isSearch ? 'SEARCH block' : 'Hunk'} ${index + 1} of ${path} does not apply: ${change}.`,
        );
      changes.push(change);
      for (const at of spanOf(change)) taken.add(at);
    }
  }
  const lines = withChanges(file.lines, changes);
  return lines.join('\n') + (lines.length > 0 && (text === '' || text.endsWith('\n')) ? '\n' : '');
}

function spanOf({ start, end }: Change): number[] {
  return Array.from({ length: end - start }, (_, offset) => start + offset);
}

function withChanges(lines: string[], changes: Change[]): string[] {
  let next = 0;
  const changed = changes
    .toSorted((a, b) => a.start - b.start || a.end - b.end)
    .flatMap((change) => {
      const kept = lines.slice(next, change.start);
      next = Math.max(next, change.end);
      return [...kept, ...change.lines];
    });
  return [...changed, ...lines.slice(next)];
}

/** An elision in the context, or on both sides of a replacement, parts two changes. One that replaces code is refused. */
function splitAtElisions(path: string, file: Indexed, hunk: Hunk): Hunk[] {
  const count = (mark: string): number => hunk.lines.filter((line) => line.mark === mark && line.text.trim()).length;
  const isShorter = count('+') <= count('-');
  const isGap = ({ text }: HunkLine): boolean => {
    const mark = file.places.has(text.trim()) ? null : elisionIn(text);
    return mark === 'dots' || (mark === 'words' && isShorter);
  };
  const gaps = hunk.lines.filter(isGap);
  const [first] = gaps;
  if (!first) return [hunk];
  const piecesOf = (lines: HunkLine[]): HunkLine[][] => {
    const pieces: HunkLine[][] = [[]];
    for (const line of lines) isGap(line) ? pieces.push([]) : pieces.at(-1)?.push(line);
    return pieces;
  };
  const [old = [], fresh = []] = ['-', '+'].map((mark) => piecesOf(hunk.lines.filter((line) => line.mark === mark)));
  const isClear = hunk.isSearch ? old.length === fresh.length : gaps.every(({ mark }) => mark === ' ');
  if (!isClear && count('-') === 0) return [hunk];
  if (!isClear) throw toElided(path, first.text);
  const pieces = hunk.isSearch ? old.map((lines, at) => [...lines, ...(fresh[at] ?? [])]) : piecesOf(hunk.lines);
  const changing = pieces.filter((lines) => lines.some(({ mark }) => mark !== ' '));
  if (changing.some((lines) => lines.every(({ mark }) => mark === '+'))) throw toElided(path, first.text);
  return changing.map((lines) => ({ ...hunk, lines, line: undefined }));
}

/** The change that a hunk makes, or why it has no place. `after` is where the hunk before it ended. */
function locate(file: Indexed, hunk: Hunk, after: number): Change | string {
  const wanted = hunk.lines.filter(({ mark, text }) => mark !== '+' && text.trim());
  if (wanted.length === 0) return insert(file, hunk);
  const lists = wanted.map(({ text }) => file.places.get(text.trim()) ?? []);
  const rarest = lists.reduce((best, list, at) => (list.length < (lists[best]?.length ?? 0) ? at : best), 0);
  const lineAt = (place: number): string | undefined => file.lines[file.filled[place] ?? -1];
  const fits = (lists[rarest] ?? [])
    .map((place) => place - rarest)
    .filter((place) => wanted.every(({ text }, at) => lineAt(place + at)?.trim() === text.trim()))
    .flatMap((place) => {
      const shift = shiftOf(
        hunk,
        wanted,
        wanted.map((_, at) => lineAt(place + at) ?? ''),
      );
      return shift ? { ...toChange(file, hunk, file.filled[place] ?? 0, shift.move), isExact: shift.isExact } : [];
    });
  if (fits.length === 0) {
    const absent = lists[rarest]?.length === 0 ? wanted[rarest]?.text : undefined;
    const cause = absent
      ? `the file has no line ${JSON.stringify(excerpt(absent, 200))}`
      : 'its lines are not in the file in that order and depth';
    return (hunk.isSearch && replaceWithinLines(file, hunk)) || cause;
  }
  const narrow = (list: typeof fits, test: (fit: (typeof fits)[number]) => boolean): typeof fits =>
    list.some(test) ? list.filter(test) : list;
  let left = narrow(fits, ({ isExact }) => isExact);
  if (left.length > 1) {
    const anchor = findAnchor(file, hunk.anchors);
    left = narrow(left, ({ start }) => start + 1 === hunk.line);
    if (hunk.isAtEnd) left = left.slice(-1);
    if (anchor !== undefined) left = narrow(left, (fit) => fit === left.find(({ start }) => start >= anchor));
    if (!hunk.isSearch) left = narrow(left, ({ start }) => start >= after);
  }
  return left.length === 1 && left[0] ? left[0] : `its lines are in ${left.length} places of the file`;
}

function findAnchor({ lines }: Indexed, anchors: string[]): number | undefined {
  let at = -1;
  for (const anchor of anchors) {
    const starts = (line: string): boolean =>
      line.trim().startsWith(anchor) && !/\w\w/.test(line.trim().slice(anchor.length - 1, anchor.length + 1));
    at = lines.findIndex((line, index) => index > at && starts(line));
    if (at < 0) break;
  }
  return at < 0 ? undefined : at;
}

/** A hunk that quotes nothing goes where its number or anchor says. An empty SEARCH adds to the end. */
function insert(file: Indexed, hunk: Hunk): Change | string {
  const anchor = findAnchor(file, hunk.anchors);
  const last = hunk.isSearch || hunk.isAtEnd || file.filled.length === 0 ? file.lines.length : undefined;
  const start = hunk.line === undefined ? (anchor === undefined ? last : anchor + 1) : Math.max(0, hunk.line - 1);
  if (start === undefined || start > file.lines.length) return 'it quotes no line of the file';
  return toChange(file, hunk, start, (text) => text, false);
}

/** How to indent new lines, where the hunk's lines stand at another depth than the file's. `null` if they do so unevenly. */
function shiftOf(
  hunk: Hunk,
  wanted: HunkLine[],
  found: string[],
): { move: (text: string) => string; isExact: boolean } | null {
  const pairs = wanted.map(({ mark, text }, at) => ({ mark, given: indentOf(text), own: indentOf(found[at] ?? '') }));
  const same = { move: (text: string) => text, isExact: pairs.every(({ given, own }) => given === own) };
  // A context line whose mark was forgotten has given up a space for it.
  if (pairs.every(({ mark, given, own }) => given === own || (mark === ' ' && own === ` ${given}`))) return same;
  const removed = pairs.filter(({ mark }) => mark === '-');
  const judged = removed.length > 0 ? removed : pairs;
  const { given, own } = judged.reduce((least, pair) => (pair.given.length < least.given.length ? pair : least));
  const move = (text: string): string => {
    const depth = indentOf(text).length + own.length - given.length;
    return text.trim() ? (own + given).charAt(0).repeat(Math.max(0, depth)) + text.trimStart() : text;
  };
  if (!judged.every((pair) => move(`${pair.given}x`) === `${pair.own}x`)) return null;
  const first = hunk.lines.find(({ mark, text }) => mark === '+' && text.trim());
  return first && indentOf(first.text) === judged[0]?.own ? same : { move, isExact: false };
}

function toChange(
  { lines: old }: Indexed,
  hunk: Hunk,
  first: number,
  move: (text: string) => string,
  looksBack = true,
): Change {
  const isBlank = (at: number): boolean => old[at]?.trim() === '';
  let start = first;
  for (const { mark, text } of looksBack ? hunk.lines : []) {
    if (mark === '+') continue;
    if (text.trim() || !isBlank(start - 1)) break;
    start--;
  }
  const lines: string[] = [];
  let [end, previous] = [start, ''];
  for (const { mark, text } of hunk.lines) {
    if (mark === '+') lines.push(move(text));
    else if (text.trim() || isBlank(end)) {
      for (; text.trim() && isBlank(end); end++) if (mark !== '-' || previous !== '-') lines.push(old[end] ?? '');
      if (mark === ' ') lines.push(old[end] ?? '');
      end++;
    }
    previous = mark;
  }
  return { start, end, lines };
}

/** A SEARCH text may start or end within a line, if it is there exactly once, and not as part of a longer word. */
function replaceWithinLines({ lines }: Indexed, hunk: Hunk): Change | undefined {
  const [search = '', replacement] = ['-', '+'].map((side) =>
    hunk.lines
      .filter(({ mark }) => mark === side)
      .map(({ text }) => text)
      .join('\n'),
  );
  const [before, after, ...more] = lines.join('\n').split(search);
  if (before === undefined || after === undefined || more.length > 0) return undefined;
  if (/\w\w/.test(before.slice(-1) + search[0]) || /\w\w/.test(search.slice(-1) + after.charAt(0))) return undefined;
  const head = before.split('\n');
  const text = `${head.at(-1)}${replacement}${after.split('\n', 1)[0]}`;
  return { start: head.length - 1, end: head.length - 1 + search.split('\n').length, lines: text.split('\n') };
}
