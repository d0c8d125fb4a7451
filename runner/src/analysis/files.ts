import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { diffLines } from 'diff';
import type { Edit, PlannedChange } from '../../../shared/formats/analysis.ts';
import { type Hunk, hunksBetween } from '../runners/syntax/compare.ts';
import { mentioned, type Names, namesOf, wordsOf } from '../runners/syntax/names.ts';
import { grammarOf, type Splice } from '../runners/syntax/parse.ts';
import { type Probe, probeOf } from '../runners/syntax/probes.ts';
import { statementsOf } from '../runners/syntax/statements.ts';
import { Source, type Span } from '../runners/syntax/tree.ts';

const DOCUMENTS = /\.(md|markdown|rst|adoc)$/i;
const KNOWN_DOCUMENTS =
  /(^|\/)(readme|changelog|changes|history|news|licen[cs]e|copying|authors|contributing|notice)(\.(md|rst|txt|adoc))?$|(^|\/)docs?\/.*\.(md|mdx|rst|adoc|txt|png|svg|jpe?g|gif)$/i;
/** A file of data with more hunks is one change, as a generated one would use up the budget. */
const MOST_DATA_HUNKS = 5;
const DIFF_MS = 1000;
/** It is no valid start of a file in any format. */
const GARBLED = '\0\u0001"\'({[<: reached\n';

/** A changed file. A version is `undefined` where there is none, and `null` where it is no text. */
export interface ChangedFile {
  path: string;
  before: string | null | undefined;
  after: string | null | undefined;
  /** The head's syntax, and its lines that the base lacks. */
  source?: Source;
  newLines?: Set<number>;
}

/** A change, with what is needed to try it. */
export interface Change extends PlannedChange {
  file: ChangedFile;
  undo: Edit[];
  hunks: Hunk[];
  names?: Names;
  probes: Probe[];
}

export function toText(bytes: Buffer): string | null {
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : null;
}

export function toEdits(path: string, splices: Splice[]): Edit[] {
  return splices.map(({ start, end, text }) => ({ path, splice: { start, end, text } }));
}

export function isDocument(path: string, holdsCode: (folder: string) => boolean): boolean {
  // A page among the code may be a template that it reads.
  return (
    KNOWN_DOCUMENTS.test(path) ||
    (DOCUMENTS.test(path) && (!path.includes('/') || !holdsCode(path.split('/')[0] ?? '')))
  );
}

/** The whole of a file as one change. */
export function wholeFile(file: ChangedFile, untried?: Change['untried']): Change {
  const { path, after } = file;
  const lines: Change['lines'] = [1, Math.max(1, (after ?? '').replace(/\n$/, '').split('\n').length)];
  const probes = grammarOf(path) ? [] : garbling(file);
  return {
    path,
    lines,
    ...(after === undefined && { removed: true }),
    untried,
    file,
    undo: [{ path }],
    hunks: [],
    probes,
  };
}

function garbling({ after }: ChangedFile): Probe[] {
  return after ? [{ raise: { start: 0, end: after.length, text: GARBLED } }] : [];
}

/** Parts a file's difference into changes. */
export async function changesIn(file: ChangedFile, untried?: Change['untried']): Promise<Change[]> {
  const { path, before = '', after } = file;
  if (after === undefined) return [await deletion(file, untried)];
  const runs = before === null || after === null ? undefined : lineRuns(before, after);
  if (!runs?.length || before === null || after === null) return [wholeFile(file, untried)];
  const ofLines = (kind?: Change['untried']): Change[] =>
    runs.map(({ undo, ...place }) => ({ ...wholeFile(file, kind), ...place, undo: toEdits(path, [undo]) }));
  const [old, source] = untried ? [] : await Promise.all([Source.read(path, before), Source.read(path, after)]);
  if (old === null || source === null) return ofLines('does-not-parse');
  if (!old || !source) {
    const isLayout = before.replaceAll('\r\n', '\n').trimEnd() === after.replaceAll('\r\n', '\n').trimEnd();
    const kind = isLayout ? 'cosmetic' : untried;
    return file.before === undefined || runs.length > MOST_DATA_HUNKS ? [wholeFile(file, kind)] : ofLines(kind);
  }
  file.source = source;
  file.newLines = new Set(
    runs.flatMap(({ lines: [first, last], removed }) =>
      removed ? [] : Array.from({ length: last - first + 1 }, (_, index) => first + index),
    ),
  );
  const hunks = hunksBetween(old, source);
  const changes = joinRuns(hunks.map((hunk) => ofHunk(file, hunk, old, source)));
  const oldLines = hunks.flatMap((hunk) => hunk.old.map((span) => old.linesOf(span)));
  const isCode = ({ lines, was }: LineRun): boolean =>
    changes.some((change) => overlap(change.lines, lines)) || oldLines.some((each) => overlap(each, was));
  // Beside changed code, a blank line is no change of its own.
  const isBlank = ({ undo }: LineRun): boolean => (undo.text + source.textOf(undo)).trim() === '';
  const cosmetic = runs
    .filter((run) => !isCode(run) && !(changes.length > 0 && isBlank(run)))
    .map(({ lines, removed }) => ({ ...wholeFile(file, 'cosmetic'), lines, removed }));
  return [...changes, ...cosmetic].toSorted((a, b) => a.lines[0] - b.lines[0]);
}

/** Whatever imported a deleted file needs it back when that import is undone. */
async function deletion(file: ChangedFile, untried: Change['untried']): Promise<Change> {
  const old = file.before ? await Source.read(file.path, file.before) : undefined;
  if (!old) return wholeFile(file, untried);
  const defined = statementsOf(old, old.root).flatMap(({ name }) => name ?? []);
  const removes = [...defined, ...wordsOf(posix.parse(file.path).name)];
  const none = { binds: [], declares: [], uses: [], isExport: false };
  const names = {
    ...none,
    unbinds: removes,
    removes,
    used: mentioned(old, [old.root]),
    isShared: true,
    isDeclaration: true,
  };
  return { ...wholeFile(file, untried), names };
}

function ofHunk(file: ChangedFile, hunk: Hunk, old: Source, source: Source): Change {
  const leaves = source.leavesIn(hunk.now);
  const [first, last] = [leaves[0], leaves.at(-1)];
  const span: Span =
    first && last ? { start: first.start, end: last.end } : { start: hunk.now.start, end: hunk.now.start };
  const lastLine = source.lineAt(source.text.trimEnd().length);
  return {
    path: file.path,
    lines: source.linesOf(span).map((line) => Math.min(line, lastLine)) as Change['lines'],
    ...(!first && { removed: true }),
    file,
    undo: toEdits(file.path, hunk.undo ? [hunk.undo] : []),
    hunks: [hunk],
    names: namesOf(hunk, old, source),
    probes: [probeOf(source, hunk) ?? []].flat(),
  };
}

/** Statements on neighbouring lines of one function are one change, though they stand in different blocks. */
function joinRuns(changes: Change[]): Change[] {
  const joined: Change[] = [];
  const isPlain = ({ hunks }: Change): boolean =>
    hunks.every(({ sort, of, within }) => within && (sort === 'other' || of?.now.sort === 'other'));
  for (const change of changes.toSorted((a, b) => a.lines[0] - b.lines[0])) {
    const last = joined.at(-1);
    const isNext = last && change.lines[0] <= last.lines[1] + (change.removed || !last.removed ? 1 : 0);
    if (!isNext || !isPlain(last) || !isPlain(change) || last.hunks[0]?.within?.now !== change.hunks[0]?.within?.now) {
      joined.push(change);
      continue;
    }
    const shown = [last, change].filter(({ removed }) => !removed).flatMap(({ lines }) => lines);
    Object.assign(last, {
      lines: shown.length > 0 ? [Math.min(...shown), Math.max(...shown)] : last.lines,
      removed: last.removed && change.removed,
      undo: [...last.undo, ...change.undo],
      hunks: [...last.hunks, ...change.hunks],
      names: joinNames(last.names as Names, change.names as Names),
      probes: last.probes.length > 0 && change.probes.length > 0 ? [...last.probes, ...change.probes] : [],
    });
  }
  return joined;
}

function joinNames(one: Names, other: Names): Names {
  const lists = (['binds', 'unbinds', 'declares', 'removes', 'uses', 'used'] as const).map((key) => [
    key,
    [...one[key], ...other[key]],
  ]);
  const [isShared, isDeclaration] = [one.isShared || other.isShared, one.isDeclaration && other.isDeclaration];
  return { ...one, ...Object.fromEntries(lists), isShared, isDeclaration };
}

interface LineRun extends Pick<Change, 'lines' | 'removed'> {
  /** Its lines in the base. The last comes before the first where there are none. */
  was: [number, number];
  undo: Splice;
}

/** `undefined` where the two differ too much to be compared in time. */
function lineRuns(before: string, after: string): LineRun[] | undefined {
  const parts = diffLines(before, after, { timeout: DIFF_MS });
  const lastLine = Math.max(1, after.replace(/\n$/, '').split('\n').length);
  const runs: LineRun[] = [];
  let [oldLine, line, at] = [1, 1, 0];
  let open: LineRun | undefined;
  for (const { added, removed, count, value } of parts ?? []) {
    if (!added && !removed) open = undefined;
    else if (!open) {
      const place = Math.min(line, lastLine);
      open = {
        lines: [place, place],
        removed: true,
        was: [oldLine, oldLine - 1],
        undo: { start: at, end: at, text: '' },
      };
      runs.push(open);
    }
    if (open && added) Object.assign(open, { lines: [line, line + count - 1], removed: undefined });
    if (!added) oldLine += count;
    if (!removed) [line, at] = [line + count, at + value.length];
    if (open) [open.was[1], open.undo.end, open.undo.text] = [oldLine - 1, at, open.undo.text + (removed ? value : '')];
  }
  return parts && runs;
}

export function overlap([first, last]: [number, number], [from, to]: [number, number]): boolean {
  return from <= to && first <= to && from <= last;
}
